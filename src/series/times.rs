//! Each stage's time in each run, with the pace of the run's host taken out.
//!
//! Noise multiplies a wait, so all is done with logarithms. A slow host stretches every stage of a
//! run, and shows as the median ratio of the other stages to their usual times.

use std::time::Duration;

use itertools::Itertools;

use super::statistics::{median, median_without, shift};
use crate::baseline::Baseline;
use crate::model::thresholds::{SETTLED_RUNS, SHIFT_FACTOR, SLOW_MARGIN};
use crate::model::{Scope, WHOLE, Wait};

/// Below this many seconds, a ratio says more about the clock than about the stage.
const SHORTEST: f64 = 0.5;
/// The fewest other stages that show a host's pace.
const MIN_STAGES_FOR_HOST_SPEED: usize = 3;
/// No real wait is steadier than this, though a few runs can happen to agree.
const LEAST_NOISE: f64 = 0.02;
/// A few runs often overstate a stage's own noise, so it has only this weight.
const OWN_NOISE_WEIGHT: f64 = 0.7;

/// A stage that has a time, or the whole bring-up.
#[derive(Debug, Clone)]
pub(super) struct TimedStage {
    /// Among the baseline's stages.
    pub index: usize,
    pub title: String,
    pub milestones: Vec<String>,
    pub wait: Wait,
}

impl TimedStage {
    /// A restart replays the add-ons at once, so only its first stage is a wait.
    pub fn all(baseline: &Baseline, scope: Scope) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for (index, (stage, title)) in baseline.stages.iter().zip(baseline.stage_titles()).enumerate() {
            let timed = stage.lists.entries().filter(|entry| entry.kind.is_timed());
            let milestones = timed.map(|entry| entry.subject.to_owned()).collect_vec();
            if index == 0 || (scope == Scope::Full && !milestones.is_empty()) {
                let wait = all
                    .last()
                    .map_or(Wait::UntilServing, |before| Wait::Between(before.title.clone(), title.clone()));
                all.push(Self { index, title, milestones, wait });
            }
        }
        all
    }

    /// A workload's time to ready, which stands in for a stage where the runs are dumps alone.
    pub fn startup(name: &str) -> Self {
        let name = name.to_owned();
        Self { index: 0, title: name.clone(), milestones: vec![name.clone()], wait: Wait::Ready(name) }
    }

    pub fn whole() -> Self {
        Self { index: 0, title: WHOLE.to_owned(), milestones: Vec::new(), wait: Wait::Whole }
    }

    pub fn is_whole(&self) -> bool {
        self.wait == Wait::Whole
    }
}

/// A stage's time in one run.
#[derive(Debug, Clone, Copy)]
pub(super) struct TimeSample {
    pub run: usize,
    pub seconds: f64,
    /// The logarithm of the time that it would have taken at the usual pace.
    pub level: f64,
}

impl TimeSample {
    pub fn new(run: usize, time: Duration) -> Self {
        Self { run, seconds: time.as_secs_f64(), level: time.as_secs_f64().max(SHORTEST).ln() }
    }
}

/// Takes the pace out of every stage's points, and gives each run's, where enough stages show it.
pub(super) fn remove_host_speed(stages: &mut [Vec<TimeSample>], runs: usize) -> Vec<Option<f64>> {
    let usual = stages.iter().map(|points| median(points.iter().map(|point| point.level))).collect_vec();
    let is_long_enough = |usual: &f64| *usual > SHORTEST.ln();
    let mut ratios = vec![Vec::new(); runs];
    for (points, usual) in stages.iter().zip(&usual) {
        let Some(usual) = usual.filter(is_long_enough) else { continue };
        points.iter().for_each(|point| ratios[point.run].push(point.level - usual));
    }
    ratios.iter_mut().for_each(|ratios| ratios.sort_by(f64::total_cmp));

    for (points, usual) in stages.iter_mut().zip(&usual) {
        let Some(usual) = usual.filter(is_long_enough) else { continue };
        for point in points.iter_mut().filter(|point| ratios[point.run].len() > MIN_STAGES_FOR_HOST_SPEED) {
            let ratios = &ratios[point.run];
            let rank = ratios.partition_point(|ratio| *ratio < point.level - usual);
            point.level -= median_without(ratios, rank);
        }
    }
    ratios
        .into_iter()
        .map(|ratios| median(ratios.iter().copied()).filter(|_| ratios.len() > MIN_STAGES_FOR_HOST_SPEED))
        .collect()
}

/// Each stage's noise: that of the typical stage, or its own where that is clearly more.
pub(super) fn pooled_noise(own: &[Option<f64>]) -> Vec<f64> {
    let pooled = median(own.iter().flatten().copied()).unwrap_or_default().max(LEAST_NOISE);
    own.iter().map(|own| pooled.max(own.unwrap_or_default() * OWN_NOISE_WEIGHT)).collect()
}

/// How a time moved from some runs to others.
#[derive(Debug, Clone, Copy)]
pub(super) struct Shift {
    /// The medians, in seconds.
    pub old: f64,
    pub new: f64,
    /// The logarithm of the factor, with the pace taken out.
    pub level: f64,
    /// The standard error of `level`, for a noise of 1.
    pub error: f64,
}

impl Shift {
    pub fn between(old: &[TimeSample], new: &[TimeSample]) -> Option<Self> {
        let levels = |points: &[TimeSample]| points.iter().map(|point| point.level).collect_vec();
        Some(Self {
            old: median(old.iter().map(|point| point.seconds))?,
            new: median(new.iter().map(|point| point.seconds))?,
            level: shift(&levels(old), &levels(new))?,
            error: (1.0 / old.len() as f64 + 1.0 / new.len() as f64).sqrt(),
        })
    }

    /// Whether it is large enough to report. It must show on the clock too: a fixed timer only seems slower on a faster host.
    pub fn matters(self) -> bool {
        let measured = (self.new.max(SHORTEST) / self.old.max(SHORTEST)).ln() * self.level.signum();
        let seconds = self.old.min(self.new).max(SHORTEST) * self.level.abs().exp_m1();
        self.level.abs() >= SHIFT_FACTOR.ln()
            && measured >= SHIFT_FACTOR.ln() / 4.0
            && seconds >= SLOW_MARGIN.as_secs_f64()
    }

    /// In standard errors.
    pub fn size(self, noise: f64) -> f64 {
        self.level.abs() / (noise * self.error)
    }

    /// How many of these runs are nearer to the new level than to the old.
    pub fn shown_by(self, new: &[TimeSample]) -> usize {
        let halfway = median(new.iter().map(|point| point.level)).unwrap_or_default() - self.level / 2.0;
        new.iter().filter(|point| (point.level - halfway) * self.level > 0.0).count()
    }

    /// Whether it holds in these runs. If there are few, all must agree, because a few retries would be a majority.
    pub fn holds_in(self, new: &[TimeSample]) -> bool {
        new.len() >= 2 * SETTLED_RUNS || self.shown_by(new) * 5 >= new.len() * 4
    }

    pub fn reversed(self) -> Self {
        Self { old: self.new, new: self.old, level: -self.level, ..self }
    }
}
