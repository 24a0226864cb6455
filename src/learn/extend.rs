//! Learns a layer: how some runs differ from the baseline that it extends.

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::merge::{self, OnConflict};
use super::update;
use crate::baseline::{Baseline, BaselineFile, Document, Entry, Names, Stage, combine};
use crate::compare::{CompareOptions, judge};
use crate::model::pattern::{is_pattern, matches};
use crate::model::{Change, Components, Count, Kind, Run, Takes, Topic};

/// The layer with which the runs pass `file`. `file` has only `extends` so far, and `learned` is a complete
/// baseline of those runs.
pub(crate) fn extend(file: &BaselineFile, learned: &Baseline, runs: &[&Run]) -> Document {
    let mut combined = Document::clone(&file.baseline);
    drop_absent(&mut combined, learned);
    let additions = additions(&combined, learned);
    combine(&mut combined, &additions);
    let mut components = Components::from_runs(runs.iter().copied());
    learned.name_components(&mut components);
    combined.name_components(&mut components);
    let knows_faults = learned.all_objects().any(|(_, listed)| listed.may_fail());
    let common = merge::common_objects(runs, &components, knows_faults);
    merge::merge_objects(&mut combined, &common, OnConflict::Replace, |_, _| true);
    drop_contradicted(&mut combined, learned, runs);
    update(&mut combined, file, learned, runs);
    file.layer_for(&combined)
}

/// Finds the entry of a baseline that matches a subject, by its name or by a pattern.
struct EntryLookup<'a> {
    named: HashMap<(Kind, &'a str), (Option<usize>, Entry<'a>)>,
    patterns: Vec<(Option<usize>, Entry<'a>)>,
}

impl<'a> EntryLookup<'a> {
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

    /// Returns the index of the entry's stage, which is `None` for an optional entry, and the entry.
    fn find(&self, wanted: Entry<'_>) -> Option<(Option<usize>, Entry<'a>)> {
        let family = wanted.kind.family();
        let fits = |(_, entry): &&(_, Entry<'_>)| {
            entry.kind.family() == family && matches(entry.subject, wanted.subject)
        };
        self.named.get(&(family, wanted.subject)).or_else(|| self.patterns.iter().find(fits)).copied()
    }
}

/// Removes the required entries that the runs could show and do not have. A stage is removed when its last CRD
/// group or service is.
fn drop_absent(combined: &mut Document, learned: &Baseline) {
    let named: HashSet<_> = learned.entries().map(|entry| (entry.kind.family(), entry.subject)).collect();
    let is_in_runs = |entry: Entry<'_>| {
        let is_match = |&(family, subject): &(Kind, &str)| {
            family == entry.kind.family() && matches(entry.subject, subject)
        };
        named.contains(&(entry.kind.family(), entry.subject))
            || (is_pattern(entry.subject) && named.iter().any(is_match))
    };
    let kinds = combined.entries().map(|entry| entry.kind).unique();
    let shown: HashSet<_> =
        kinds.filter(|&kind| learned.scope.covers(kind) && learned.can_show(kind)).collect();
    let is_timed = |stage: &Stage| stage.lists.entries().any(|entry| entry.kind.is_timed());
    let mut is_first = true;
    combined.stages.retain_mut(|stage| {
        let was_an_install = !std::mem::take(&mut is_first) && is_timed(stage);
        stage.lists.retain(|entry| is_in_runs(entry) || !shown.contains(&entry.kind));
        !was_an_install || is_timed(stage)
    });
    for (name, chain) in combined.admission.chains_mut() {
        chain.retain(|plugin| learned.admission.chain(name).contains(plugin));
    }
}

/// The learned baseline as a layer. It leaves out what the base already has, and uses the base's stage names.
fn additions(base: &Document, learned: &Baseline) -> Document {
    let lookup = EntryLookup::new(base);
    let mut additions = Document::clone(learned);
    // `update` learns the known problems later.
    additions.known_problems.clear();
    if learned.kubernetes.iter().all(|version| base.expects(version)) {
        additions.kubernetes = Names::default();
    }
    additions.optional.lists.retain(|entry| match lookup.find(entry) {
        Some((stage, listed)) => stage.is_some() && listed.subject == entry.subject,
        None => true,
    });
    for (_, chain) in additions.admission.chains_mut() {
        chain.retain(|plugin| !base.allows(Kind::Admission, plugin));
    }

    additions.retain_objects(|_, _| false);

    let base_stages = base.stages.iter().map(|stage| Stage { name: stage.name.clone(), ..Stage::default() });
    additions.stages = base_stages.collect();
    let mut previous = None;
    for (index, stage) in learned.stages.iter().enumerate() {
        let shared = stage
            .lists
            .entries()
            .filter(|entry| entry.kind.is_timed())
            .filter_map(|entry| lookup.find(entry)?.0);
        let same_name = || additions.stages.iter().position(|other| other.name == stage.name);
        let target =
            if index == 0 && !base.stages.is_empty() { Some(0) } else { shared.max().or_else(same_name) };
        let target = target.unwrap_or_else(|| {
            let (name, takes) = (stage.name.clone(), stage.takes.map(|_| Takes::default()));
            additions.stages.push(Stage { name, after: previous.clone(), takes, ..Stage::default() });
            additions.stages.len() - 1
        });
        previous = Some(additions.stages[target].name.clone());
        let unlisted = stage.lists.entries().filter(|&entry| lookup.find(entry).is_none());
        unlisted.for_each(|entry| additions.stages[target].lists.insert(entry));
    }
    additions
}

/// Removes the addresses and ranges that the runs contradict, and takes over their feature gates and restarts.
fn drop_contradicted(combined: &mut Document, learned: &Baseline, runs: &[&Run]) {
    let baseline = Baseline::from(combined.clone());
    let rows = runs.iter().flat_map(|run| judge(Some(&baseline), run, CompareOptions::default()).deviations);
    for finding in rows.flat_map(|row| row.findings).filter(|finding| finding.waiver.is_none()) {
        match (&finding.change, finding.key.topic) {
            (Change::Replaced { .. }, Topic::Address) => _ = combined.addresses.remove(finding.subject()),
            (Change::Replaced { .. }, Topic::Milestone(Kind::ServiceCidr)) => combined.service_cidrs.clear(),
            (Change::Replaced { .. }, Topic::Gates) => {
                combined.feature_gates.clone_from(&learned.feature_gates)
            }
            (Change::Restart(_) | Change::NotRestarted { .. }, _) => {
                combined.restarts = learned.restarts.or(Some(Count::exactly(0)));
            }
            _ => {}
        }
    }
}
