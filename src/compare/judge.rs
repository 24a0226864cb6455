//! The steps from a baseline and a run to a report.

use std::cmp::Reverse;

use hashbrown::HashMap;
use itertools::Itertools;

use super::case::{Case, CompareOptions};
use super::policy::{self, Policy};
use super::report::{self, Report, RunReport, Verdict};
use super::{detect, rows, wording};
use crate::baseline::{Baseline, Entry, stock};
use crate::model::{Attribute, Kind, Run};

/// Compares each run with the baseline, or without one, with the stock baseline of its release.
pub fn compare(baseline: Option<&Baseline>, runs: &[Run], options: CompareOptions) -> Report {
    Report::new(baseline, runs.iter().map(|run| judge(baseline, run, options)).collect(), options)
}

impl Report {
    /// The report on runs that were judged one by one.
    pub(crate) fn new(baseline: Option<&Baseline>, runs: Vec<RunReport>, options: CompareOptions) -> Self {
        Self {
            schema: 1,
            baseline_file: baseline.and_then(Baseline::path).map(str::to_owned),
            notes: baseline
                .map(|baseline| policy::notes(baseline, &runs.iter().collect_vec(), options))
                .unwrap_or_default(),
            runs,
            errors: Vec::new(),
        }
    }
}

pub(crate) fn judge(baseline: Option<&Baseline>, run: &Run, options: CompareOptions) -> RunReport {
    let baseline = baseline.unwrap_or_else(|| stock::nearest(run.release()));
    report(baseline, Compared::Run(run), options)
}

/// How one baseline differs from another.
pub(crate) fn between(old: &Baseline, new: &Baseline, options: CompareOptions) -> RunReport {
    let counts: HashMap<_, _> = new.required().map(|(_, it)| ((it.kind, it.subject), it.count)).collect();
    let old = old.changed(|old| {
        old.deadlines.clear();
        // What is optional on the new side is not missing.
        for (_, chain) in old.admission.chains_mut() {
            chain.retain(|plugin| !new.allows(Kind::Admission, plugin));
        }
        for stage in &mut old.stages {
            stage.lists.retain(|entry| !new.allows(entry.kind, entry.subject));
            // A count is no change if both sides' ranges allow it.
            for entry in stage.lists.clone().with_kind(Kind::Crd) {
                let shared = counts.get(&(entry.kind, entry.subject)).filter(|new| new.overlaps(entry.count));
                shared.into_iter().for_each(|&count| stage.lists.insert(Entry { count, ..entry }));
            }
        }
    });
    let options = CompareOptions { scope: options.scope.max(new.scope), ..options };
    report(&old, Compared::Baseline(new), options)
}

enum Compared<'a> {
    Run(&'a Run),
    Baseline(&'a Baseline),
}

/// Applies the baseline's `redact` patterns around the comparison. The run's settings must be hidden before it,
/// since the baseline has them hidden. The messages that rows quote are hidden after it.
fn report(baseline: &Baseline, compared: Compared<'_>, options: CompareOptions) -> RunReport {
    let mut report = match compared {
        Compared::Run(run) => {
            let run = &*baseline.redacted(run);
            judge_case(Case::new(baseline, &run.into(), Some(run), options), options)
        }
        Compared::Baseline(new) => judge_case(Case::new(baseline, &new.into(), None, options), options),
    };
    if let Some(redactor) = baseline.redactor() {
        report.deviations.iter_mut().for_each(|deviation| deviation.redact(redactor));
        report.sequences.iter_mut().flatten().flatten().for_each(|line| redactor.hide(line));
    }
    report
}

fn judge_case(case: Case<'_>, options: CompareOptions) -> RunReport {
    let policy = Policy::new(case.baseline, options.today());

    let mut findings = policy.apply(detect::differences(&case));
    findings.extend(policy.apply(detect::conclusions(&case, &findings)));
    let verdict = Verdict::from_worst(findings.iter().map(|finding| finding.severity).max());

    let rows = rows::group(&case, &findings);
    let mut deviations = rows.iter().map(|row| wording::deviation(&case, row)).collect_vec();
    deviations.sort_by_key(|deviation| (Reverse(deviation.severity), deviation.kind));
    // A followed run is watched up to now, even if its sources are silent.
    let earliest_end =
        case.run.and_then(|run| run.sources.source_ends.values().min()).filter(|_| options.now.is_none());
    let checked_through = earliest_end.copied().unwrap_or(case.now);
    let (required, matched) = if case.checks_only_health() {
        (case.healths().count(), case.healths().filter(|health| health.is_well()).count())
    } else {
        (case.required(), case.matched())
    };
    RunReport {
        name: case.found.name.to_owned(),
        verdict,
        version: case.found.version.map(str::to_owned),
        against: wording::against(&case),
        baseline_file: case.baseline.path().map(str::to_owned),
        chosen_by: None,
        checked_through,
        required,
        matched,
        checks_only_health: case.checks_only_health(),
        sources: case.found.evidence.to_vec(),
        deviations,
        stages: report::stages(&case),
        notes: wording::notes(&case),
        compares_images: case.objects.pairs.iter().any(|pair| {
            let sides = [&case.expected.objects[&pair.old], &case.found.objects.objects[&pair.new]];
            sides.iter().all(|side| side.get(Attribute::Images).is_some())
        }),
        installs: report::installs(&case),
        incidents: report::incidents(&case),
        sequences: options.sequences.then(|| report::sequences(&case, &findings)),
    }
}
