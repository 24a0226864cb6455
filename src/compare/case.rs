//! A baseline and what it is compared with, which is a run or another baseline. Detectors look at nothing else.

use std::cell::OnceCell;
use std::time::Duration;

use itertools::Itertools;
use jiff::civil::Date;

use super::alignment::Alignment;
use super::contents::Contents;
use super::lookups::Lookups;
use super::renames;
use crate::baseline::Baseline;
use crate::kubernetes::{Component, Release};
use crate::model::pattern::matches;
use crate::model::thresholds::ENOUGH_RUNS;
use crate::model::{
    Components, Finding, Health, Object, ObjectChange, ObjectDiff, ObjectId, ObjectSet, Problem, ProblemKind,
    RightsChange, Run, Scope, Standing,
};

/// How runs are judged.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct CompareOptions {
    /// How much is judged. A baseline's own `scope: restart` holds whatever this says.
    pub scope: Scope,
    /// The day by which waivers expire, if not today in UTC.
    pub today: Option<Date>,
    /// How long the run has gone on, when it is followed and its log is silent.
    pub(crate) now: Option<Duration>,
    /// Keeps both sides' milestones, for a unified diff.
    pub(crate) sequences: bool,
}

impl CompareOptions {
    pub(crate) fn today(self) -> Date {
        self.today.unwrap_or_else(|| jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date())
    }
}

pub(super) struct Case<'a> {
    pub baseline: &'a Baseline,
    pub found: &'a Contents<'a>,
    /// `None` where two baselines are compared.
    pub run: Option<&'a Run>,
    pub scope: Scope,
    /// How far the run has got: its last record, or later while it is followed in silence.
    pub now: Duration,
    pub aligned: Alignment<'a>,
    pub expected: ObjectSet,
    pub objects: ObjectDiff,
    pub lookups: Lookups<'a>,
    /// Worked out on first use, since a healthy run never needs the components' names.
    components: OnceCell<Components>,
    pub titles: Vec<String>,
}

impl<'a> Case<'a> {
    pub fn new(
        baseline: &'a Baseline,
        found: &'a Contents<'a>,
        run: Option<&'a Run>,
        options: CompareOptions,
    ) -> Self {
        let scope = options.scope.max(baseline.scope);
        let mut aligned = Alignment::new(baseline, found, scope);
        if baseline.stock.is_none() {
            aligned.substitute(renames::versions(found, &aligned));
        }
        aligned.substitute(renames::services(baseline, &aligned));
        let now = found.end.max(options.now.unwrap_or_default());
        let expected = baseline.object_set();
        let objects = match run {
            Some(_) => ObjectDiff::new(&expected, &found.objects),
            None => ObjectDiff::between_baselines(&expected, &found.objects),
        };
        Self {
            baseline,
            found,
            run,
            expected,
            scope,
            now,
            aligned,
            objects,
            lookups: Lookups::default(),
            components: OnceCell::new(),
            titles: baseline.stage_titles(),
        }
    }

    /// The number of required things that the run's sources could show.
    pub fn required(&self) -> usize {
        self.aligned.required
            + self.matched_objects()
            + self.objects.missing.iter().filter(|id| id.summary().is_none()).count()
    }

    pub fn matched(&self) -> usize {
        self.aligned.pairs.len() + self.matched_objects()
    }

    /// A Deployment is counted as its workload.
    fn matched_objects(&self) -> usize {
        self.objects.pairs.iter().map(|pair| &pair.old).filter(|id| id.summary().is_none()).dedup().count()
    }

    pub fn run_objects(&self) -> impl Iterator<Item = &'a Object> + use<'a> {
        self.run.into_iter().flat_map(Run::all_objects)
    }

    pub fn object(&self, id: &ObjectId) -> Option<&'a Object> {
        self.run?.object(id)
    }

    /// The rights that came or went with a finding about a role or a binding.
    pub fn rights_changed<'f>(&'f self, finding: &'f Finding) -> Vec<RightsChange<'f>> {
        match (finding.object_change(), &finding.object) {
            (Some(ObjectChange::Field(change)), Some(id)) => self.found.objects.rights_changed_by(id, change),
            (Some(ObjectChange::Unexpected), Some(id)) => {
                Vec::from_iter(self.found.objects.rights_bound_by(id, true))
            }
            (Some(ObjectChange::Missing(_)), Some(id)) => {
                Vec::from_iter(self.expected.rights_bound_by(id, false))
            }
            _ => Vec::new(),
        }
    }

    /// The `--window`, if it left some of the run out.
    pub fn window(&self) -> Option<Duration> {
        self.run?.sources.cut_by_window
    }

    pub fn stopped_at(&self) -> Option<Duration> {
        self.run?.stopped_at()
    }

    /// Whether a log shows how the apiserver was started. It is true where two baselines are compared.
    pub fn shows_a_start(&self) -> bool {
        self.run.is_none_or(Run::shows_a_start)
    }

    /// The health of each object for which a source shows one.
    pub fn healths(&self) -> impl Iterator<Item = &'a Health> {
        self.run_objects().filter_map(|object| object.health.as_ref())
    }

    /// Whether there is no baseline of the user's, and no log to compare with the stock one.
    pub fn checks_only_health(&self) -> bool {
        self.is_stock() && self.required() == 0
    }

    pub fn is_stock(&self) -> bool {
        self.baseline.stock.is_some()
    }

    /// The baseline's release and the run's, if they are different minor releases.
    pub fn other_minor_release(&self) -> Option<(Release, Release)> {
        let new = self.found.release()?;
        let is_other = self.baseline.releases().all(|old| old.series() != new.series());
        Some((self.baseline.releases().max().filter(|_| is_other)?, new))
    }

    /// Each of the baseline's releases that is another minor release than the run's, paired with the run's.
    pub fn minor_release_changes(&self) -> impl Iterator<Item = (Release, Release)> {
        let pairs = self.baseline.releases().filter_map(|old| Some((old, self.found.release()?)));
        pairs.filter(|(old, new)| old.series() != new.series())
    }

    /// Whether the baseline's runs were enough to show how healthy ones vary.
    pub fn has_enough_golden_runs(&self) -> bool {
        self.baseline.learned_from.is_none_or(|runs| runs >= ENOUGH_RUNS)
    }

    /// Whether a problem is over at the end of the run. Only three kinds count as lasting: one that stops work, the
    /// failure of an aggregated API that the baseline requires, and a denial that the baseline does not know.
    pub fn standing(&self, problem: &Problem) -> Standing {
        let must_not_last = match problem.kind {
            ProblemKind::Apiservice => self
                .baseline
                .required()
                .any(|(_, entry)| entry.kind.is_group() && matches(entry.subject, &problem.subject)),
            ProblemKind::Denied => !self.baseline.known_problems.iter().any(|known| known.describes(problem)),
            _ => false,
        };
        self.run.map_or(Standing::Over, |run| match must_not_last {
            true => run.standing_of_any(problem, self.now),
            false => run.standing(problem, self.now),
        })
    }

    /// Whether the log ends while healthy runs could still be waiting for this stage.
    pub fn ends_before(&self, stage: usize) -> bool {
        let (from, until) = self.aligned.due(stage);
        until == Duration::MAX
            && self.baseline.stages[stage].takes.is_some_and(|takes| self.now < from + takes.max)
    }

    pub fn components(&self) -> &Components {
        self.components.get_or_init(|| {
            let mut components = Components::from_runs(self.run);
            let listed = self.found.objects.objects.iter().filter(|(id, it)| {
                !it.component.is_empty() && id.kind.listed_as().addon(&id.subject()).is_some()
            });
            components.name_objects(listed.map(|(id, it)| (id, Component::exactly(&it.component))));
            self.baseline.name_components(&mut components);
            components
        })
    }

    /// `None` for what is Kubernetes' own.
    pub fn component(&self, finding: &Finding) -> Option<Component> {
        self.components().component_of(finding.kind()?, finding.subject())
    }

    /// Groups missing things by stage, and joins the stages that lack the same component. `gaps` is in stage
    /// order.
    pub fn by_component<'f>(&self, gaps: &[&'f Finding]) -> Vec<Vec<&'f Finding>> {
        const COMPARED: usize = 8;
        let mut groups: Vec<(Vec<Component>, Vec<&Finding>)> = Vec::new();
        for stage in gaps.chunk_by(|a, b| a.stage == b.stage) {
            let own: Vec<_> =
                stage.iter().filter_map(|gap| self.component(gap)).unique().take(COMPARED).collect();
            let is_shared = |known: &[Component]| {
                known.iter().take(COMPARED).any(|a| own.iter().any(|b| a.is_related(b)))
            };
            match groups.iter_mut().find(|(known, _)| is_shared(known)) {
                Some((known, gaps)) => {
                    known.extend(own);
                    gaps.extend(stage);
                }
                None => groups.push((own, stage.to_vec())),
            }
        }
        groups.into_iter().map(|(_, gaps)| gaps).collect()
    }
}
