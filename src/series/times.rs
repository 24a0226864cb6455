//! Each stage's time in each run, corrected for the speed of the run's host.
//!
//! Noise multiplies a time, so the calculations use logarithms. A slow host makes every stage of a run longer.
//! Its speed is estimated as the median ratio of the other stages' times to their usual times.

use std::time::Duration;

use itertools::Itertools;

use super::statistics::{median, median_without, shift};
use crate::baseline::Baseline;
use crate::model::thresholds::{SETTLED_RUNS, SHIFT_FACTOR, SLOW_MARGIN};
use crate::model::{Scope, WHOLE, Wait};

/// A time below this many seconds is mostly the clock's imprecision, so it is rounded up to this.
const SHORTEST: f64 = 0.5;
/// A host's speed is estimated only from at least this many other stages.
const MIN_STAGES_FOR_HOST_SPEED: usize = 3;
/// The lower limit for noise. No real stage is steadier than this, though a few runs can happen to agree.
const LEAST_NOISE: f64 = 0.02;
/// A few runs often overstate a stage's own noise, so that estimate is multiplied by this.
const OWN_NOISE_WEIGHT: f64 = 0.7;

/// A stage that has a time, or the whole bring-up.
#[derive(Debug, Clone)]
pub(super) struct TimedStage {
    /// The index among the baseline's stages.
    pub index: usize,
    pub title: String,
    pub milestones: Vec<String>,
    pub wait: Wait,
}

impl TimedStage {
    /// After a restart the apiserver logs all add-ons at once, so with `Scope::Restart` only the first stage has
    /// a time.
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

    /// A workload's time to become ready, which is used in place of stages if the runs have only dumps.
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
    /// The logarithm of the time that the stage would have taken on a host of the usual speed.
    pub level: f64,
}

impl TimeSample {
    pub fn new(run: usize, time: Duration) -> Self {
        Self { run, seconds: time.as_secs_f64(), level: time.as_secs_f64().max(SHORTEST).ln() }
    }
}

/// Corrects every sample's `level` for its host's speed. Returns the logarithm of each host's slowness, where
/// enough stages show it.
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

/// How a time changed between two sets of runs.
#[derive(Debug, Clone, Copy)]
pub(super) struct Shift {
    /// The medians, in seconds.
    pub old: f64,
    pub new: f64,
    /// The logarithm of the factor by which the time changed, corrected for the hosts' speeds.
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

    /// Whether the shift is large enough to report. The measured times must have changed too, because after the
    /// correction a fixed timer seems slower on a faster host.
    pub fn matters(self) -> bool {
        let measured = (self.new.max(SHORTEST) / self.old.max(SHORTEST)).ln() * self.level.signum();
        let seconds = self.old.min(self.new).max(SHORTEST) * self.level.abs().exp_m1();
        self.level.abs() >= SHIFT_FACTOR.ln()
            && measured >= SHIFT_FACTOR.ln() / 4.0
            && seconds >= SLOW_MARGIN.as_secs_f64()
    }

    /// The size of the shift in standard errors.
    pub fn size(self, noise: f64) -> f64 {
        self.level.abs() / (noise * self.error)
    }

    /// How many of these runs are nearer to the new level than to the old.
    pub fn shown_by(self, new: &[TimeSample]) -> usize {
        let halfway = median(new.iter().map(|point| point.level)).unwrap_or_default() - self.level / 2.0;
        new.iter().filter(|point| (point.level - halfway) * self.level > 0.0).count()
    }

    /// Whether these runs agree on the shift. In a small set four fifths must, because a few slow runs could
    /// otherwise move the median.
    pub fn holds_in(self, new: &[TimeSample]) -> bool {
        new.len() >= 2 * SETTLED_RUNS || self.shown_by(new) * 5 >= new.len() * 4
    }

    pub fn reversed(self) -> Self {
        Self { old: self.new, new: self.old, level: -self.level, ..self }
    }
}
