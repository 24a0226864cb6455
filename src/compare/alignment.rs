//! Pairs a baseline's entries with a run's milestones.

use std::time::Duration;

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;
use strum::VariantArray;

use super::contents::Contents;
use crate::baseline::{Baseline, Entry};
use crate::model::pattern::SubjectIndex;
use crate::model::pattern::{is_pattern, matches};
use crate::model::{Evidence, Kind, Milestone, Place, Scope};

/// A milestone or a plugin that the baseline requires and the run lacks.
#[derive(Debug, Clone, Copy)]
pub(super) struct Gap<'a> {
    pub stage: usize,
    pub kind: Kind,
    pub subject: &'a str,
}

/// A milestone or a plugin of the run that the baseline does not list.
#[derive(Debug, Clone, Copy)]
pub(super) struct Extra<'a> {
    pub kind: Kind,
    pub subject: &'a str,
    /// For a plugin, this is its admission chain.
    pub milestone: &'a Milestone,
}

impl<'a> Extra<'a> {
    pub fn from_milestone(milestone: &'a Milestone) -> Self {
        Self { kind: milestone.kind, subject: &milestone.subject, milestone }
    }
}

/// A missing and an unexpected milestone that are one thing under a new name or version.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rename<'a> {
    pub old: Gap<'a>,
    pub new: Extra<'a>,
    /// The names differ only in a generated part.
    pub is_generated: bool,
}

/// A required entry, and the first milestone that meets it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pair<'a> {
    pub stage: usize,
    pub entry: Entry<'a>,
    pub milestone: &'a Milestone,
}

/// A stage's first and last timed milestone in the run.
#[derive(Debug, Clone, Copy)]
pub(super) struct Span<'a> {
    pub first: &'a Milestone,
    pub last: &'a Milestone,
}

#[derive(Default)]
pub(super) struct Alignment<'a> {
    pub pairs: Vec<Pair<'a>>,
    /// In the baseline's order, with the plugins first.
    pub gaps: Vec<Gap<'a>>,
    /// In the run's order, with the plugins first.
    pub extras: Vec<Extra<'a>>,
    pub renames: Vec<Rename<'a>>,
    pub spans: Vec<Option<Span<'a>>>,
    pub required: usize,
}

impl<'a> Alignment<'a> {
    pub fn new(baseline: &'a Baseline, found: &'a Contents<'a>, scope: Scope) -> Self {
        let is_judged = |&kind: &Kind| {
            kind.is_staged() && scope.covers(kind) && found.can_show(kind) && baseline.can_show(kind)
        };
        let judged = Kind::VARIANTS.iter().map(|kind| kind.family()).dedup().filter(is_judged).collect_vec();
        let milestones = found
            .milestones
            .iter()
            .filter(|milestone| judged.contains(&milestone.kind.family()))
            .collect_vec();
        let index: HashMap<_, _> = milestones
            .iter()
            .enumerate()
            .map(|(at, milestone)| ((milestone.kind.family(), milestone.subject.as_str()), at))
            .collect();
        let mut is_listed = vec![false; milestones.len()];
        let mut for_patterns = None;
        let mut claim = |entry: &Entry<'_>| {
            let sorted = || {
                let numbered = milestones.iter().enumerate();
                SubjectIndex::new(
                    numbered.map(|(at, milestone)| (milestone.kind, milestone.subject.as_str(), at)),
                )
            };
            let matching = match is_pattern(entry.subject) {
                true => for_patterns.get_or_insert_with(sorted).matching(entry.kind, entry.subject).collect(),
                false => Vec::new(),
            };
            let all = matching.into_iter().chain(index.get(&(entry.kind.family(), entry.subject)).copied());
            all.inspect(|&at| is_listed[at] = true).min().map(|at| milestones[at])
        };

        let mut aligned = Self {
            pairs: Vec::with_capacity(milestones.len()),
            spans: vec![None; baseline.stages.len()],
            required: usize::from(
                found.milestones_of(Kind::Serving).next().is_some() || found.has_any(&[Evidence::Log]),
            ),
            ..Self::default()
        };
        aligned.plugins(baseline, found);
        if let Some(serving) = found.milestones_of(Kind::Serving).next() {
            aligned.pair(0, Entry::new(Kind::Serving, &serving.subject), serving);
        }
        for (stage, entry) in baseline.required().filter(|(_, entry)| judged.contains(&entry.kind.family())) {
            aligned.required += 1;
            match claim(&entry) {
                Some(milestone) => aligned.pair(stage, entry, milestone),
                None => aligned.gaps.push(Gap { stage, kind: entry.kind, subject: entry.subject }),
            }
        }
        baseline.optional.lists.entries().for_each(|entry| _ = claim(&entry));
        // An audit log without bodies does not show a service's address, so a listed one may be headless.
        let services = baseline.objects.keys().filter(|id| id.kind.listed_as() == Kind::Service);
        let (patterns, names): (HashSet<_>, HashSet<_>) =
            services.map(|id| id.path()).partition(|it| is_pattern(it));
        let may_be_headless = |Milestone { kind, value, subject, .. }: &Milestone| {
            *kind == Kind::Service
                && value.is_none()
                && (names.contains(subject) || patterns.iter().any(|pattern| matches(pattern, subject)))
        };
        let unlisted = milestones
            .iter()
            .zip(is_listed)
            .filter(|(milestone, is_listed)| !is_listed && !may_be_headless(milestone));
        aligned.extras.extend(unlisted.map(|(milestone, _)| Extra::from_milestone(milestone)));
        aligned
    }

    fn plugins(&mut self, baseline: &'a Baseline, found: &'a Contents<'a>) {
        if baseline.admission.plugins().next().is_none() || !found.can_show(Kind::Admission) {
            return;
        }
        let chains = found.milestones_of(Kind::Admission).collect_vec();
        let is_loaded = |plugin: &&String| chains.iter().any(|chain| chain.values().contains(plugin));
        let absent = baseline.admission.plugins().filter(|plugin| !is_loaded(plugin)).unique();
        self.gaps.extend(absent.map(|plugin| Gap { stage: 0, kind: Kind::Admission, subject: plugin }));

        let is_listed =
            |plugin: &str| baseline.has(Kind::Admission, plugin) || baseline.allows(Kind::Admission, plugin);
        let loaded = chains.iter().flat_map(|&milestone| {
            milestone.values().iter().map(move |plugin| Extra {
                kind: Kind::Admission,
                subject: plugin,
                milestone,
            })
        });
        self.extras.extend(loaded.filter(|extra| !is_listed(extra.subject)).unique_by(|extra| extra.subject));
    }

    fn pair(&mut self, stage: usize, entry: Entry<'a>, milestone: &'a Milestone) {
        self.pairs.push(Pair { stage, entry, milestone });
        if entry.kind.is_timed() || entry.kind == Kind::Serving {
            self.extend_span(stage, milestone);
        }
    }

    fn extend_span(&mut self, stage: usize, milestone: &'a Milestone) {
        let span = self.spans[stage].get_or_insert(Span { first: milestone, last: milestone });
        span.first = std::cmp::min_by_key(span.first, milestone, |milestone| milestone.at);
        span.last = std::cmp::max_by_key(span.last, milestone, |milestone| milestone.at);
    }

    /// Takes each renamed pair out of the gaps and extras, and counts it for its stage.
    pub fn substitute(&mut self, renames: Vec<Rename<'a>>) {
        let names: HashSet<_> = renames
            .iter()
            .flat_map(|Rename { old, new, .. }| [(old.kind, old.subject), (new.kind, new.subject)])
            .collect();
        self.gaps.retain(|gap| !names.contains(&(gap.kind, gap.subject)));
        self.extras.retain(|extra| !names.contains(&(extra.kind, extra.subject)));
        for rename in renames.iter().filter(|rename| rename.old.kind.is_timed()) {
            self.extend_span(rename.old.stage, rename.new.milestone);
        }
        self.renames.extend(renames);
    }

    /// A stage's CRD groups and services, which are what it is timed by.
    pub fn timed(&self, stage: usize) -> impl Iterator<Item = &'a Milestone> {
        let is_wanted = move |pair: &&Pair<'_>| pair.stage == stage && pair.entry.kind.is_timed();
        self.pairs.iter().filter(is_wanted).map(|pair| pair.milestone)
    }

    /// The unexpected CRD groups and services, in their order.
    pub fn timed_extras(&self) -> impl Iterator<Item = &'a Milestone> {
        self.extras.iter().filter(|extra| extra.kind.is_timed()).map(|extra| extra.milestone)
    }

    /// The last timed milestone of the stages before this one.
    pub fn before(&self, stage: usize) -> Option<&'a Milestone> {
        self.spans[..stage].iter().flatten().map(|span| span.last).max_by_key(|milestone| milestone.at)
    }

    /// When a stage's time begins: at the end of the stages before it, or later if another stage or an unexpected
    /// install came between.
    pub fn begins(&self, stage: usize) -> Duration {
        let before = self.before(stage).map_or(Duration::ZERO, |milestone| milestone.at);
        let Some(own) = self.spans[stage].filter(|_| stage > 0) else { return before };
        let overtaking = self.spans[stage + 1..].iter().flatten().map(|span| span.last);
        let ahead = overtaking
            .chain(self.timed_extras())
            .map(|milestone| milestone.at)
            .filter(|&at| at < own.first.at);
        ahead.fold(before, Duration::max).min(own.last.at)
    }

    /// The last line of the log before what a stage lacks was due.
    pub fn place_due(&self, stage: usize) -> Option<&'a Place> {
        self.spans[stage]
            .map(|span| span.last)
            .or_else(|| self.before(stage))
            .map(|milestone| &milestone.place)
    }

    /// The time in which a stage was due: from the end of the stage before it to the start of the next that
    /// happened.
    pub fn due(&self, stage: usize) -> (Duration, Duration) {
        let from = self.before(stage).map_or(Duration::ZERO, |milestone| milestone.at);
        let later = self.spans[stage + 1..].iter().flatten().map(|span| span.first.at);
        (from, later.filter(|&at| at > from).min().unwrap_or(Duration::MAX))
    }
}
