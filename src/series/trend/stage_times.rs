//! Findings about steps and drifts in each stage's time, and in the speed of the whole bring-up.

use std::time::Duration;

use itertools::Itertools;
use rayon::prelude::*;

use super::change_points::{TimeChange, time_changes};
use super::finding::TrendType;
use super::history::{RunEnding, RunHistory};
use super::{Picture, TrendFinding};
use crate::compare::StageState;
use crate::model::{Severity, UsualStartup, Wait, words};
use crate::series::holdup::common_holdup;
use crate::series::statistics::spread;
use crate::series::times::{TimeSample, TimedStage, pooled_noise, remove_host_speed};

/// Noise can move a step by this many runs from the change that caused it.
const NEARBY: usize = 2;
const MOST_NEARBY_CHANGES: usize = 5;

/// `changes` are the other findings, which may explain a step.
pub(super) fn findings(history: &RunHistory<'_>, changes: &[TrendFinding]) -> Vec<TrendFinding> {
    let Some(baseline) = &history.baseline else { return Vec::new() };
    let mut timed = TimedStage::all(baseline, history.scope);
    if timed.iter().all(|stage| points(history, stage).is_empty()) {
        timed = baseline.startups.keys().map(|name| TimedStage::startup(name)).collect();
    }
    let mut stages = timed.iter().map(|stage| points(history, stage)).collect_vec();
    let host_speeds = remove_host_speed(&mut stages, history.runs.len());
    let own_noise =
        |points: &[TimeSample]| spread(points.iter().tuple_windows().map(|(a, b)| b.level - a.level));
    let mut noise = pooled_noise(&stages.iter().map(|points| own_noise(points)).collect_vec());

    // The whole bring-up is judged by the median of its stages' ratios, so that a step in one stage is not
    // reported twice.
    let with_speeds = history.runs.iter().zip(host_speeds).enumerate();
    let whole = with_speeds.filter_map(|(run, (judged, host_speed))| {
        Some(TimeSample { level: host_speed?, ..TimeSample::new(run, judged.took()?) })
    });
    let whole = whole.collect_vec();
    noise.extend(pooled_noise(&[own_noise(&whole)]));
    stages.push(whole);
    timed.push(TimedStage::whole());

    let change: Vec<_> =
        stages.par_iter().zip(noise).map(|(points, noise)| time_changes(points, noise)).collect();
    let found = timed.iter().zip(&stages).zip(&change).flat_map(|((stage, points), time_changes)| {
        time_changes.iter().map(|change| finding(history, stage, points, change, changes))
    });
    found.sorted_by_key(|finding| finding.first).collect()
}

fn points(history: &RunHistory<'_>, stage: &TimedStage) -> Vec<TimeSample> {
    let runs = history.runs.iter().enumerate().filter(|(_, judged)| !judged.is_broken());
    let point = runs.filter_map(|(run, judged)| {
        if let Wait::Ready(name) = &stage.wait {
            return Some(TimeSample::new(run, judged.run.startups.slowest_named(name)?.took()));
        }
        let own = judged.report.stages.get(stage.index)?;
        let ended_early = judged.ending == RunEnding::StoppedEarly && own.state != StageState::Complete;
        Some(TimeSample::new(run, own.took.filter(|_| !ended_early)?))
    });
    point.collect()
}

fn finding(
    history: &RunHistory<'_>,
    stage: &TimedStage,
    points: &[TimeSample],
    change: &TimeChange,
    changes: &[TrendFinding],
) -> TrendFinding {
    let (TimeChange::Step { shift, .. } | TimeChange::Drift { shift, .. }) = change;
    let [old, new] = [shift.old, shift.new].map(Duration::from_secs_f64);
    let times = format!("{} to {}", words::time(old), words::time(new));
    let run = |index: usize| points[index].run;
    let (earlier, later) = match change {
        TimeChange::Step { before, after, .. } => (&points[before.clone()], &points[after.clone()]),
        TimeChange::Drift { during, .. } => {
            let third = during.len() / 3;
            (&points[during.start..][..third], &points[during.end - third..during.end])
        }
    };
    let runs = |points: &'_ [TimeSample]| points.iter().map(|point| &history.runs[point.run]).collect_vec();
    let holdup = (shift.level > 0.0 && !stage.is_whole()).then(|| {
        let usual = UsualStartup::learn(runs(earlier).into_iter().map(|judged| &judged.run.startups));
        common_holdup(
            runs(later).into_iter().map(|judged| (judged.run, &judged.report)),
            (stage.index, &stage.wait),
            old,
            &usual,
        )
    });
    let mut evidence = holdup.flatten().into_iter().chain([stage.wait.to_string()]).collect_vec();
    let (kind, first, headline, fitted) = match change {
        TimeChange::Step { before, after, .. } => {
            let first = run(after.start);
            evidence.extend(nearby_change(run(before.end - 1), first, changes));
            let corners = [
                (run(before.start), shift.old),
                (first, shift.old),
                (first, shift.new),
                (run(after.end - 1), shift.new),
            ];
            (TrendType::Step, first, format!("step {}: {times}", history.when(first)), corners.to_vec())
        }
        TimeChange::Drift { during, .. } => {
            let (first, last) = (run(during.start), run(during.end - 1));
            let rate = (shift.level / (last - first) as f64).exp_m1() * 100.0;
            // One significant figure, however long the history.
            let digits = (-rate.abs().log10()).ceil().max(0.0) as usize;
            let corners = (0..=8).map(|eighth| {
                let share = f64::from(eighth) / 8.0;
                (
                    first + ((last - first) as f64 * share) as usize,
                    shift.old * (shift.new / shift.old).powf(share),
                )
            });
            (TrendType::Drift, first, format!("drift of {rate:.digits$}% a run: {times}"), corners.collect())
        }
    };
    let picture =
        Picture::Times { measured: points.iter().map(|point| (point.run, point.seconds)).collect(), fitted };
    TrendFinding {
        severity: if shift.level > 0.0 { Severity::Warning } else { Severity::Info },
        milestones: stage.milestones.clone(),
        old: Some(old),
        new: Some(new),
        evidence,
        ..TrendFinding::new(history, kind, first, [stage.title.clone(), headline], picture)
    }
}

/// The change that came in the same run as a step, or else in a run close to it.
fn nearby_change(before: usize, first: usize, changes: &[TrendFinding]) -> Option<String> {
    let distance = |change: &TrendFinding| {
        (before + 1).saturating_sub(change.first).max(change.first.saturating_sub(first))
    };
    let near = changes.iter().filter(|change| change.kind != TrendType::Flaky && distance(change) <= NEARBY);
    let nearest = near.min_set_by_key(|change| (distance(change), change.first));
    let when = match nearest.first()?.first {
        run if run == first => "in the same run".to_owned(),
        run if run < first => format!("{} earlier", words::count(first - run, "run")),
        run => format!("{} later", words::count(run - first, "run")),
    };
    Some(format!("{when}: {}", words::some(nearest.iter().map(|change| &change.brief), MOST_NEARBY_CHANGES)))
}
