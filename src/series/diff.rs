//! What `diff` finds: the new side's deviations from the old, and the table of their times.

use std::time::Duration;

use rayon::prelude::*;

use super::holdup::common_holdup;
use super::timing::{self, SideTimes, Speed, StageTiming};
use crate::baseline::Baseline;
use crate::compare::{CompareOptions, Policy, Report, RunReport, between, judge};
use crate::model::thresholds::{SLOW_FACTOR, STALL_FACTOR};
use crate::model::{Change, Finding, Scope, Severity, WHOLE};
use crate::series::Side;

pub(crate) struct Diff {
    pub report: Report,
    pub timing: Vec<StageTiming>,
}

impl Diff {
    /// `golden` is the old side as a baseline.
    pub fn new(golden: &Baseline, old: &Side, new: &Side, options: CompareOptions) -> Self {
        let mut reports = judge_side(golden, new, options);
        let before = judge_side(golden, old, CompareOptions { sequences: false, ..options });
        let scope =
            options.scope.max(golden.scope).max(new.given_baseline().map_or(Scope::Full, |it| it.scope));
        let old_times = SideTimes { reports: &before, baseline: old.given_baseline() };
        let new_times = SideTimes { reports: &reports, baseline: new.given_baseline() };
        let mut timing = timing::table(golden, [&old_times, &new_times], scope);
        for row in timing.iter_mut().filter(|row| row.verdict == Speed::Slower && !row.is_whole()) {
            row.holdup = common_holdup(
                new.runs().iter().zip(&reports),
                (row.index, &row.wait),
                row.old,
                &golden.startups,
            );
        }

        match old {
            Side::Runs { .. } => {
                reports.iter_mut().for_each(|report| report.dismiss(|finding| is_noise(finding, &timing)))
            }
            Side::Baseline { .. } => timing.iter_mut().for_each(|row| apply_policy(golden, row, options)),
        }
        Self { report: Report::new(Some(golden), reports, options), timing }
    }
}

/// The time of the whole bring-up on each side, if it changed significantly.
pub(crate) fn bring_up(
    golden: &Baseline,
    old: &Side,
    new: &Side,
    options: CompareOptions,
) -> Option<(Duration, Duration)> {
    // Dumps alone have no stage times, and judging a large one again would be wasted.
    if golden.stages.iter().all(|stage| stage.takes.is_none()) {
        return None;
    }
    let whole = Diff::new(golden, old, new, options).timing.pop()?;
    (whole.is_whole() && whole.verdict != Speed::Same).then_some((whole.old, whole.new))
}

fn judge_side(golden: &Baseline, side: &Side, options: CompareOptions) -> Vec<RunReport> {
    match side {
        Side::Runs { runs, .. } => runs.par_iter().map(|run| judge(Some(golden), run, options)).collect(),
        Side::Baseline { name, baseline } => {
            vec![RunReport { name: name.clone(), ..between(golden, baseline, options) }]
        }
    }
}

/// Whether a `slow` finding is probably chance. Among many runs and stages, some time is always long. The finding
/// is kept only if the new side is slow there as a whole, or if the time is far longer than any old one.
fn is_noise(finding: &Finding, timing: &[StageTiming]) -> bool {
    let Change::Slow { usual, took, .. } = finding.change else { return false };
    // The table has only stages, so it cannot tell whether a workload's own time is typical.
    if finding.kind().is_some() {
        return finding.severity == Severity::Info && took <= usual.max * STALL_FACTOR;
    }
    let is_typical = |row: &StageTiming| match row.of {
        // If there is one new run and enough old ones, the run is judged as `check` would judge it.
        1 => row.verdict == Speed::Slower || finding.severity > Severity::Info,
        _ => row.verdict == Speed::Slower && (row.is_whole() || row.new > usual.max * SLOW_FACTOR),
    };
    let own = timing.iter().find(|row| finding.stage == Some(row.index).filter(|_| !row.is_whole()));
    took <= usual.max * STALL_FACTOR && !own.is_some_and(is_typical)
}

/// Applies a baseline's waivers, `severity` and `tolerance` to a row of the table of times.
fn apply_policy(baseline: &Baseline, row: &mut StageTiming, options: CompareOptions) {
    if row.severity == Severity::Info {
        return;
    }
    let stage = baseline.stages.get(row.index).filter(|_| !row.is_whole());
    let own = stage.and_then(|stage| stage.tolerance);
    let is_tolerated =
        own.or(baseline.tolerance).is_some_and(|tolerance| row.new <= tolerance.limit(row.ranges[0].max));
    let (policy, name) = (Policy::new(baseline, options.today()), stage.map_or(WHOLE, |stage| &stage.name));
    row.severity = if is_tolerated { Severity::Info } else { policy.severity_of_slower(name, row.severity) };
}
