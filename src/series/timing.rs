//! The table of times in `diff`: each stage's time on both sides, and whether the change is larger than the runs'
//! noise.

use std::time::Duration;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::statistics::spread;
use super::times::{Shift, TimeSample, TimedStage, pooled_noise, remove_host_speed};
use crate::baseline::Baseline;
use crate::compare::{RunReport, StageState};
use crate::model::thresholds::{
    ENOUGH_RUNS, LONE_FACTOR, LONE_WHOLE_FACTOR, SHIFT_FACTOR, SIDES_APART, SLOW_FACTOR, WHOLE_FACTOR,
    WHOLE_MARGIN,
};
use crate::model::{Change, DeviationType, Scope, Severity, Takes, Wait, seconds};

/// To estimate a stage's noise, each run is compared with this many others.
const PAIRED_WITH: usize = 8;

/// One stage's time before and after.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub(crate) struct StageTiming {
    /// The old side's name for the stage. The last row is `total`, the whole bring-up.
    pub stage: String,
    /// The milestones that mark the stage's time.
    pub milestones: Vec<String>,
    /// What was waited for, with the stages at both ends.
    #[schemars(with = "String")]
    pub wait: Wait,
    /// For a slowdown, the object and the phase that took the time in most new runs, if their objects show one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub holdup: Option<String>,
    /// The median on the old side; for a baseline, the middle of its range.
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub old: Duration,
    /// The same on the new side.
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub new: Duration,
    pub verdict: Speed,
    /// `warning` for a slowdown that enough runs show, and otherwise `info`.
    pub severity: Severity,
    /// If the time changed, how many of the new side's runs are nearer to the new time than to the old.
    pub runs: Option<usize>,
    /// How many of the new side's runs have a time for this stage.
    pub of: usize,
    /// The index among the old side's stages. It has no meaning for the whole bring-up.
    #[serde(skip)]
    pub index: usize,
    /// From the quickest to the slowest run of each side.
    #[serde(skip)]
    pub ranges: [Takes; 2],
    /// The sides have enough runs to show how much a time varies by chance.
    #[serde(skip)]
    pub has_enough_runs: bool,
}

impl StageTiming {
    /// What took the time: the object and its phase where they are known, and otherwise the wait.
    pub fn cause(&self) -> String {
        self.holdup.clone().unwrap_or_else(|| self.wait.to_string())
    }

    pub fn is_whole(&self) -> bool {
        self.wait == Wait::Whole
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Speed {
    Slower,
    Faster,
    /// Within noise, or moved only as much as all other stages did.
    Same,
}

/// The times of one side of a `diff`.
pub(super) struct SideTimes<'a> {
    /// Each run, judged against the old side's stages. A baseline has one report, with its typical times.
    pub reports: &'a [RunReport],
    /// Present if the side is a baseline.
    pub baseline: Option<&'a Baseline>,
}

impl SideTimes<'_> {
    /// Whether the side has enough runs to show how much its times vary.
    fn shows_its_noise(&self) -> bool {
        match self.baseline {
            Some(baseline) => baseline.learned_from.is_none_or(|runs| runs >= ENOUGH_RUNS),
            None => self.reports.len() >= ENOUGH_RUNS as usize,
        }
    }

    fn range(&self, stage: &TimedStage, points: &[TimeSample]) -> Takes {
        let learned = self.baseline.and_then(|baseline| {
            let stages = baseline.stages.iter().zip(baseline.stage_titles());
            let matching = stages.filter(|(_, title)| stage.is_whole() || *title == stage.title);
            matching.filter_map(|(stage, _)| stage.takes).reduce(Takes::plus)
        });
        let times = points.iter().map(|point| Duration::from_secs_f64(point.seconds));
        learned
            .or_else(|| times.map(|time| Takes { min: time, max: time }).reduce(Takes::union))
            .unwrap_or_default()
    }
}

/// A row for each stage that both sides have a time for, and one for the whole.
pub(super) fn table(baseline: &Baseline, sides: [&SideTimes<'_>; 2], scope: Scope) -> Vec<StageTiming> {
    let reports = sides.iter().flat_map(|side| side.reports).collect_vec();
    let points = |time: &dyn Fn(&RunReport) -> Option<Duration>| {
        let times =
            reports.iter().enumerate().filter_map(|(run, report)| Some(TimeSample::new(run, time(report)?)));
        times.collect_vec()
    };
    let mut timed = TimedStage::all(baseline, scope);
    timed.retain(|stage| baseline.stages[stage.index].takes.is_some());
    let mut stages = timed.iter().map(|stage| points(&|report| stage_time(report, stage))).collect_vec();
    remove_host_speed(&mut stages, reports.len());

    let first_new = sides[0].reports.len();
    let own_noise = |points: &Vec<TimeSample>| {
        let pairs = points
            .iter()
            .enumerate()
            .flat_map(|(at, a)| points[at + 1..].iter().take(PAIRED_WITH).map(move |b| (a, b)));
        spread(
            pairs.filter(|(a, b)| (a.run < first_new) == (b.run < first_new)).map(|(a, b)| a.level - b.level),
        )
    };
    let mut noise = pooled_noise(&stages.iter().map(own_noise).collect_vec());
    if scope == Scope::Full && timed.len() > 1 {
        let whole = points(&|report| report.took().filter(|_| !ended_early(report)));
        noise.extend(pooled_noise(&[own_noise(&whole)]));
        stages.push(whole);
        timed.push(TimedStage::whole());
    }

    let rows = timed.into_iter().zip(stages).zip(noise).filter_map(|((stage, points), noise)| {
        let (old, new) = points.split_at(points.partition_point(|point| point.run < first_new));
        row(stage, sides, [old, new], noise)
    });
    rows.collect()
}

fn row(
    stage: TimedStage,
    sides: [&SideTimes<'_>; 2],
    [old, new]: [&[TimeSample]; 2],
    noise: f64,
) -> Option<StageTiming> {
    let shift = Shift::between(old, new)?;
    let ranges = [sides[0].range(&stage, old), sides[1].range(&stage, new)];
    let are_several = old.len() > 1 && new.len() > 1;
    let is_significant = if are_several {
        let holds = if shift.level > 0.0 { shift.holds_in(new) } else { shift.reversed().holds_in(old) };
        holds && shift.size(noise) >= SIDES_APART
    } else {
        let factor = match (sides[0].shows_its_noise(), new.len() >= ENOUGH_RUNS as usize) {
            (false, _) if stage.is_whole() => LONE_WHOLE_FACTOR,
            (true, _) if stage.is_whole() => WHOLE_FACTOR,
            (false, _) => LONE_FACTOR,
            (true, false) => f64::from(SLOW_FACTOR),
            (true, true) => SHIFT_FACTOR,
        };
        let is_small = stage.is_whole()
            && !sides[0].shows_its_noise()
            && (shift.new - shift.old).abs() < WHOLE_MARGIN.as_secs_f64();
        !is_small && is_beyond(shift, ranges[0], factor, stage.is_whole())
    };
    let verdict = match is_significant && shift.matters() {
        false => Speed::Same,
        true if shift.level > 0.0 => Speed::Slower,
        true => Speed::Faster,
    };
    let is_sure = are_several || sides[0].shows_its_noise();
    Some(StageTiming {
        stage: stage.title,
        milestones: stage.milestones,
        index: stage.index,
        wait: stage.wait,
        holdup: None,
        old: Duration::from_secs_f64(shift.old),
        new: Duration::from_secs_f64(shift.new),
        verdict,
        severity: if verdict == Speed::Slower && is_sure { Severity::Warning } else { Severity::Info },
        runs: (verdict != Speed::Same).then(|| shift.shown_by(new)),
        of: new.len(),
        ranges,
        has_enough_runs: is_sure,
    })
}

/// Whether the new time is outside the old range by `factor`. This is used when a side has too few runs to
/// measure noise. The range of the whole bring-up is as wide as all its stages' ranges together, so there the
/// factor counts from the middle.
fn is_beyond(shift: Shift, old: Takes, factor: f64, is_whole: bool) -> bool {
    let end = if shift.level > 0.0 { old.max } else { old.min };
    let to_end =
        (TimeSample::new(0, end).level - TimeSample::new(0, Duration::from_secs_f64(shift.old)).level).abs();
    shift.level.abs() > if is_whole { to_end.max(factor.ln()) } else { to_end + factor.ln() }
}

/// A stage that lacks some of its milestones ends too early, and the next stage then seems too long. Neither has
/// a time to compare, unless it has a `slow` finding even so.
fn stage_time(report: &RunReport, stage: &TimedStage) -> Option<Duration> {
    let took = report.stages.get(stage.index)?.took?;
    let is_short = |index: usize| {
        index > 0 && matches!(report.stages[index].state, StageState::Partial | StageState::Missing)
    };
    let is_slow = || {
        let mut findings = report.deviations.iter().flat_map(|row| &row.findings);
        findings.any(|finding| {
            finding.stage == Some(stage.index) && matches!(finding.change, Change::Slow { .. })
        })
    };
    let is_at_a_gap = is_short(stage.index) || is_short(stage.index.saturating_sub(1));
    (!is_at_a_gap || is_slow()).then_some(took)
}

/// Whether the run ended before the bring-up did. Its short time must not count as a speed-up.
fn ended_early(report: &RunReport) -> bool {
    use DeviationType::{Incomplete, NeverServed, StoppedEarly};
    let mut findings = report.deviations.iter().flat_map(|row| &row.findings);
    let last_listed = report.stages.iter().rfind(|own| own.state != StageState::Unexpected);
    last_listed.is_some_and(|own| own.state == StageState::Unjudged)
        || findings.any(|finding| matches!(finding.deviation_type(), NeverServed | Incomplete | StoppedEarly))
}
