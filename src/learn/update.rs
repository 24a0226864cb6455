//! `learn --update`: learns times, counts and known problems again, and adds settings to a baseline that has
//! none.

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;
use rayon::prelude::*;

use super::merge::{self, OnConflict};
use crate::baseline::{Baseline, BaselineFile, Document, Entry, KnownProblem, Stage};
use crate::compare::{CompareOptions, RunReport, StageReport, StageState, judge};
use crate::model::thresholds::{ENOUGH_RUNS, OWN_TIME_MARGIN, OWN_TIME_SHARE};
use crate::model::{Attribute, Change, Components, Expect, Key, ObjectDiff, ObjectId, ObjectSet, Run, Takes};

/// Gives `document` the times and counts of the runs. `learned` is a new baseline of the same runs. An inherited
/// time that is close enough stays, so that the file lists only real differences.
pub(crate) fn update(document: &mut Document, file: &BaselineFile, learned: &Baseline, runs: &[&Run]) {
    let inherited = file.inherited();
    let stages_before = document.stages.clone();
    let mut reports = judge_in_order(document, learned, runs);
    if reports.iter().all(is_out_of_order) {
        sort_stages(document, &reports);
        reports = judge_in_order(document, learned, runs);
    }
    for (index, stage) in document.stages.iter_mut().enumerate() {
        let times = reports
            .iter()
            .filter_map(|report| complete(report, index).filter(|own| own.takes.is_some())?.took);
        let times = times.map(Takes::around).collect_vec();
        let named = |stages: &[Stage]| stages.iter().find(|other| other.name == stage.name).cloned();
        let Some(takes) = times.iter().copied().reduce(Takes::union) else {
            stage.learned_from = named(&stages_before).and_then(|before| before.learned_from);
            // A stage that is empty takes no time. The next stage's new time already includes what it took.
            if index > 0 && stage.lists.is_empty() {
                stage.takes = stage.takes.map(|_| Takes::default());
            }
            continue;
        };
        let is_own = named(&file.own.document.stages).is_some_and(|own| own.takes.is_some());
        let close_enough = named(&inherited.stages)
            .filter(|inherited| !is_own && inherited.learned_from.is_none())
            .and_then(|inherited| inherited.takes)
            .filter(|&inherited| is_close(inherited, takes));
        let has_few_runs =
            close_enough.is_none() && times.len() < reports.len() && times.len() < ENOUGH_RUNS as usize;
        stage.takes = close_enough.or(Some(takes));
        stage.learned_from = has_few_runs.then_some(times.len() as u32);
    }
    document.learned_from = learned.learned_from;
    document.startups.retain(|name, _| learned.startups.is_empty() || inherited.startups.contains_key(name));
    for (name, own) in &learned.startups {
        let close_enough = inherited.startups.get(name).filter(|inherited| {
            is_close(inherited.takes, own.takes) && is_close(inherited.created, own.created)
        });
        document.startups.insert(name.clone(), close_enough.unwrap_or(own).clone());
    }
    add_settings(document, runs);
    update_counts(document, &inherited, learned);
    update_known_problems(document, &inherited, learned, runs);
}

/// Adds settings to a baseline that has objects but no settings. Objects that the baseline does not list yet are
/// left for `accept`.
fn add_settings(document: &mut Document, runs: &[&Run]) {
    if document.objects.is_empty() || !document.settings.is_empty() || !document.settings_of.is_empty() {
        return;
    }
    let mut components = Components::from_runs(runs.iter().copied());
    document.name_components(&mut components);
    let common = merge::common_objects(runs, &components, false);
    let unlisted = ObjectDiff::new(&document.object_set(), &common).extra;
    let staged: HashSet<_> =
        document.entries().map(|entry| Key::for_kind(entry.kind, entry.subject)).collect();
    let is_unlisted = |id: ObjectId| unlisted.binary_search(&id).is_ok() && !staged.contains(&Key::from(&id));
    merge::merge_objects(document, &common, OnConflict::Replace, |id, _| {
        !id.kind.is_derived() && !id.summary().is_some_and(is_unlisted)
    });
    document.set_settings_coverage(&common.coverage);
    name_containers(document, &common);
}

/// Where the runs have exactly the listed images, adds which container runs which.
fn name_containers(document: &mut Document, common: &ObjectSet) {
    for (id, found) in &common.objects {
        let Some(named @ Expect::Is(_)) = found.get(Attribute::Images) else { continue };
        let Some(listed) = document.section_mut(id).get_mut(id) else { continue };
        if matches!(listed.get(Attribute::Images), Some(own @ Expect::Is(_)) if own.admits(named)) {
            listed.set(Attribute::Images.into(), named.clone());
        }
    }
}

/// Judges the runs against the baseline, with the order of every stage enforced.
fn judge_in_order(document: &mut Document, learned: &Baseline, runs: &[&Run]) -> Vec<RunReport> {
    for stage in &mut document.stages {
        stage.learned_from = None;
        stage.has_unknown_order = false;
    }
    let options = CompareOptions { scope: learned.scope, ..CompareOptions::default() };
    let document = &Baseline::from(document.clone());
    runs.par_iter().map(|run| judge(Some(document), run, options)).collect()
}

fn complete(report: &RunReport, stage: usize) -> Option<&StageReport> {
    report.stages.get(stage).filter(|stage| stage.state == StageState::Complete)
}

fn is_out_of_order(report: &RunReport) -> bool {
    let mut findings = report.deviations.iter().flat_map(|row| &row.findings);
    findings.any(|finding| matches!(finding.change, Change::Order { .. }) && finding.waiver.is_none())
}

/// Sorts the stages by when they end. A stage with no time stays after the one before it.
fn sort_stages(document: &mut Document, reports: &[RunReport]) {
    let mut end = std::time::Duration::ZERO;
    let mut keyed = Vec::new();
    for (index, stage) in std::mem::take(&mut document.stages).into_iter().enumerate() {
        let own = reports.iter().filter_map(|report| report.stages.get(index));
        let ends = own.filter_map(|own| Some(own.from + own.took?)).sorted().collect_vec();
        end = ends.get(ends.len() / 2).copied().unwrap_or(end);
        keyed.push(((index > 0, end), stage));
    }
    document.stages = keyed.into_iter().sorted_by_key(|(key, _)| *key).map(|(_, stage)| stage).collect();
}

fn is_close(inherited: Takes, own: Takes) -> bool {
    let slack = OWN_TIME_MARGIN.max(inherited.max.mul_f64(OWN_TIME_SHARE));
    own.max <= inherited.max + slack && inherited.min <= own.max + slack
}

/// A count of `any` is left as it is: a person chose it, or the log does not show counts.
fn update_counts(document: &mut Document, inherited: &Document, learned: &Baseline) {
    let [inherited, learned] = [inherited, learned].map(|document| {
        let counted = document.required().map(|(_, entry)| entry).filter(|entry| !entry.count.is_any());
        counted.map(|entry| ((entry.kind, entry.subject), entry.count)).collect::<HashMap<_, _>>()
    });
    for stage in &mut document.stages {
        let old = stage.lists.clone();
        for entry in old.entries().filter(|entry| !entry.count.is_any()) {
            let name = (entry.kind, entry.subject);
            let Some(&own) = learned.get(&name) else { continue };
            let count =
                inherited.get(&name).copied().filter(|count| count.union(own) == *count).unwrap_or(own);
            if count != entry.count {
                stage.lists.remove(entry.kind, entry.subject);
                stage.lists.insert(Entry { count, ..entry });
            }
        }
    }
}

/// Replaces the known problems that `learn` wrote, and keeps the others. `learn` always writes an exact name and
/// `times`, so an entry with a pattern or without `times` is a person's.
fn update_known_problems(document: &mut Document, inherited: &Document, learned: &Baseline, runs: &[&Run]) {
    let is_kept = |known: &KnownProblem| {
        known.times.is_any() || known.is_pattern() || inherited.known_problems.contains(known)
    };
    let kept = document.known_problems.iter().filter(|known| is_kept(known)).cloned().collect_vec();
    let problems = runs.iter().flat_map(|run| &run.problems);
    let unexcused = problems.filter(|problem| !kept.iter().any(|known| known.excuses(problem))).collect_vec();
    let is_needed = |new: &&KnownProblem| unexcused.iter().any(|problem| new.describes(problem));
    let mut fresh = learned.known_problems.iter().filter(is_needed).cloned().collect_vec();

    document.known_problems.retain_mut(|known| {
        match fresh.iter().position(|new| new.is_about_the_same(known)) {
            Some(index) => {
                *known = fresh.remove(index);
                true
            }
            None => is_kept(known),
        }
    });
    document.known_problems.extend(fresh);
}
