//! Learns a layer: how some runs differ from the baseline that it extends.

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::objects::{self, Fitting};
use super::update;
use crate::baseline::{Baseline, BaselineFile, Document, Entry, Names, Stage, combine};
use crate::compare::{CompareOptions, judge};
use crate::model::pattern::{is_pattern, matches};
use crate::model::{Change, Components, Count, Kind, Run, Takes, Topic};

/// The layer that makes `file` fit the runs. `file` has only `extends` so far, and `learned` is a whole
/// baseline of those runs.
pub(crate) fn extend(file: &BaselineFile, learned: &Baseline, runs: &[&Run]) -> Document {
    let mut whole = Document::clone(&file.baseline);
    drop_absent(&mut whole, learned);
    let news = news(&whole, learned);
    combine(&mut whole, &news);
    let mut components = Components::of_runs(runs.iter().copied());
    learned.name_components(&mut components);
    whole.name_components(&mut components);
    let knows_faults = learned.all_objects().any(|(_, listed)| listed.may_fail());
    let common = objects::common_objects(runs, &components, knows_faults);
    objects::fit(&mut whole, &common, Fitting::Replace, |_, _| true);
    drop_contradicted(&mut whole, learned, runs);
    update(&mut whole, file, learned, runs);
    file.layer_for(&whole)
}

/// Finds the entry of a baseline that has a subject, by its name or by a pattern.
struct Listing<'a> {
    named: HashMap<(Kind, &'a str), (Option<usize>, Entry<'a>)>,
    patterns: Vec<(Option<usize>, Entry<'a>)>,
}

impl<'a> Listing<'a> {
    fn new(document: &'a Document) -> Self {
        let required = document.required().map(|(stage, entry)| (Some(stage), entry));
        let all = document.optional.lists.entries().map(|entry| (None, entry)).chain(required).collect_vec();
        Self {
            named: all
                .iter()
                .map(|&(stage, entry)| ((entry.kind.family(), entry.subject), (stage, entry)))
                .collect(),
            patterns: all.into_iter().rev().filter(|(_, entry)| is_pattern(entry.subject)).collect(),
        }
    }

    /// With its stage, unless it is optional.
    fn find(&self, wanted: Entry<'_>) -> Option<(Option<usize>, Entry<'a>)> {
        let family = wanted.kind.family();
        let fits = |(_, entry): &&(_, Entry<'_>)| {
            entry.kind.family() == family && matches(entry.subject, wanted.subject)
        };
        self.named.get(&(family, wanted.subject)).or_else(|| self.patterns.iter().find(fits)).copied()
    }
}

/// Removes the required entries that the runs could show and do not have. A stage is removed with its last
/// add-on.
fn drop_absent(whole: &mut Document, learned: &Baseline) {
    let named: HashSet<_> = learned.entries().map(|entry| (entry.kind.family(), entry.subject)).collect();
    let is_in_runs = |entry: Entry<'_>| {
        let is_match = |&(family, subject): &(Kind, &str)| {
            family == entry.kind.family() && matches(entry.subject, subject)
        };
        named.contains(&(entry.kind.family(), entry.subject))
            || (is_pattern(entry.subject) && named.iter().any(is_match))
    };
    let kinds = whole.entries().map(|entry| entry.kind).unique();
    let shown: HashSet<_> =
        kinds.filter(|&kind| learned.scope.covers(kind) && learned.can_show(kind)).collect();
    let is_timed = |stage: &Stage| stage.lists.entries().any(|entry| entry.kind.is_timed());
    let mut is_first = true;
    whole.stages.retain_mut(|stage| {
        let was_an_install = !std::mem::take(&mut is_first) && is_timed(stage);
        stage.lists.retain(|entry| is_in_runs(entry) || !shown.contains(&entry.kind));
        !was_an_install || is_timed(stage)
    });
    for (name, chain) in whole.admission.chains_mut() {
        chain.retain(|plugin| learned.admission.chain(name).contains(plugin));
    }
}

/// The learned baseline as a layer. It leaves out what the base already has, and uses the base's stage names.
fn news(base: &Document, learned: &Baseline) -> Document {
    let listing = Listing::new(base);
    let mut news = Document::clone(learned);
    // `update` learns the known problems later.
    news.known_problems.clear();
    if learned.kubernetes.iter().all(|version| base.expects(version)) {
        news.kubernetes = Names::default();
    }
    news.optional.lists.retain(|entry| match listing.find(entry) {
        Some((stage, listed)) => stage.is_some() && listed.subject == entry.subject,
        None => true,
    });
    for (_, chain) in news.admission.chains_mut() {
        chain.retain(|plugin| !base.allows(Kind::Admission, plugin));
    }

    news.retain_objects(|_, _| false);

    let homes = base.stages.iter().map(|stage| Stage { name: stage.name.clone(), ..Stage::default() });
    news.stages = homes.collect();
    let mut previous = None;
    for (index, stage) in learned.stages.iter().enumerate() {
        let shared = stage
            .lists
            .entries()
            .filter(|entry| entry.kind.is_timed())
            .filter_map(|entry| listing.find(entry)?.0);
        let namesake = || news.stages.iter().position(|other| other.name == stage.name);
        let home =
            if index == 0 && !base.stages.is_empty() { Some(0) } else { shared.max().or_else(namesake) };
        let home = home.unwrap_or_else(|| {
            let (name, takes) = (stage.name.clone(), stage.takes.map(|_| Takes::default()));
            news.stages.push(Stage { name, after: previous.clone(), takes, ..Stage::default() });
            news.stages.len() - 1
        });
        previous = Some(news.stages[home].name.clone());
        let unlisted = stage.lists.entries().filter(|&entry| listing.find(entry).is_none());
        unlisted.for_each(|entry| news.stages[home].lists.insert(entry));
    }
    news
}

/// Removes the addresses and ranges that the runs contradict, and takes over their feature gates and restarts.
fn drop_contradicted(whole: &mut Document, learned: &Baseline, runs: &[&Run]) {
    let baseline = Baseline::from(whole.clone());
    let rows = runs.iter().flat_map(|run| judge(Some(&baseline), run, CompareOptions::default()).deviations);
    for finding in rows.flat_map(|row| row.findings).filter(|finding| finding.waiver.is_none()) {
        match (&finding.change, finding.key.topic) {
            (Change::Replaced { .. }, Topic::Address) => _ = whole.addresses.remove(finding.subject()),
            (Change::Replaced { .. }, Topic::Milestone(Kind::ServiceCidr)) => whole.service_cidrs.clear(),
            (Change::Replaced { .. }, Topic::Gates) => whole.feature_gates.clone_from(&learned.feature_gates),
            (Change::Restart(_) | Change::NotRestarted { .. }, _) => {
                whole.restarts = learned.restarts.or(Some(Count::exactly(0)));
            }
            _ => {}
        }
    }
}
