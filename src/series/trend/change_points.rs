//! Decides whether a stage's times are flat, have steps, or drift. Each model is fitted, and is penalised for its
//! number of parameters.

use std::iter::repeat_n;
use std::ops::Range;

use itertools::Itertools;

use crate::model::thresholds::{DRIFT_RUNS, FEWEST_RUNS, HISTORY_APART, SETTLED_RUNS, SLOW_FACTOR};
use crate::series::statistics::median;
use crate::series::times::{Shift, TimeSample};

/// An outlier is limited to this many standard deviations from the median of its neighbours.
const SPIKE: f64 = 2.5;
const NEIGHBOURS: usize = 5;
const MOST_STEPS: usize = 20;
/// A drift's first and last run are chosen among the boundaries of this many equal parts of the history.
const DRIFT_GRID: usize = 15;

/// A change in a stage's time. The ranges are indexes of samples, not of runs.
#[derive(Debug, Clone)]
pub(super) enum TimeChange {
    Step { before: Range<usize>, after: Range<usize>, shift: Shift },
    Drift { during: Range<usize>, shift: Shift },
}

pub(super) fn time_changes(points: &[TimeSample], noise: f64) -> Vec<TimeChange> {
    if points.len() < SETTLED_RUNS + FEWEST_RUNS {
        return Vec::new();
    }
    let levels = Levels::new(points, noise);
    let cuts = levels.cuts();
    let cost_with_cuts = |cuts: &[usize]| {
        let flat = segments(cuts, points.len())
            .flat_map(|segment| repeat_n(levels.mean(segment.clone()), segment.len()));
        levels.cost(flat, 2 * cuts.len())
    };
    // A few slow runs can make extra cuts look worthwhile, so a single step is also compared with the ramp.
    let one_step = levels.best_cut(0..points.len()).map(|(_, cut)| cost_with_cuts(&[cut]));
    let steps_cost = one_step.into_iter().fold(cost_with_cuts(&cuts), f64::min);
    let ramp_cost = |ramp: &Ramp| levels.cost((0..points.len()).map(|at| ramp.at(at)), ramp.parameters);
    match levels.ramp().filter(|ramp| ramp_cost(ramp) < steps_cost) {
        Some(ramp) => ramp.drift(points, noise).into_iter().collect(),
        None => steps(points, cuts, noise),
    }
}

fn segments(cuts: &[usize], end: usize) -> impl Iterator<Item = Range<usize>> {
    [0].into_iter().chain(cuts.iter().copied()).chain([end]).tuple_windows().map(|(from, to)| from..to)
}

/// Removes the weakest cut that is no significant step, until only significant steps are left.
fn steps(points: &[TimeSample], mut cuts: Vec<usize>, noise: f64) -> Vec<TimeChange> {
    loop {
        let sides = segments(&cuts, points.len()).tuple_windows().filter_map(|(before, after)| {
            let shift = Shift::between(&points[before.clone()], &points[after.clone()])?;
            Some((before, after, shift))
        });
        let sides = sides.collect_vec();
        let insignificant = sides.iter().filter(|(before, after, shift)| {
            !is_step(&points[before.clone()], &points[after.clone()], *shift, noise)
        });
        match insignificant.min_by(|a, b| a.2.size(noise).total_cmp(&b.2.size(noise))) {
            Some((before, ..)) => cuts.retain(|cut| *cut != before.end),
            None => {
                return sides
                    .into_iter()
                    .map(|(before, after, shift)| TimeChange::Step { before, after, shift })
                    .collect();
            }
        }
    }
}

fn is_step(before: &[TimeSample], after: &[TimeSample], shift: Shift, noise: f64) -> bool {
    let holds = |side: &[TimeSample], shift: Shift| {
        shift.holds_in(side)
            && (side.len() >= SETTLED_RUNS || shift.level.abs() > f64::from(SLOW_FACTOR).ln())
    };
    shift.matters()
        && shift.size(noise) >= HISTORY_APART
        && holds(after, shift)
        && holds(before, shift.reversed())
}

/// The samples' levels in standard deviations, with outliers limited. The running sums give any range's mean and
/// variance in constant time.
struct Levels {
    values: Vec<f64>,
    sums: Vec<f64>,
    squares: Vec<f64>,
}

impl Levels {
    fn new(points: &[TimeSample], noise: f64) -> Self {
        let value = |at: usize| {
            let first = at.saturating_sub(NEIGHBOURS / 2).min(points.len() - NEIGHBOURS);
            let near = median(points[first..first + NEIGHBOURS].iter().map(|point| point.level / noise));
            let near = near.unwrap_or_default();
            (points[at].level / noise).clamp(near - SPIKE, near + SPIKE)
        };
        let values = (0..points.len()).map(value).collect_vec();
        let running = |term: fn(f64) -> f64| {
            let sums = values.iter().scan(0.0, |sum, &value| {
                *sum += term(value);
                Some(*sum)
            });
            [0.0].into_iter().chain(sums).collect()
        };
        Self { sums: running(|value| value), squares: running(|value| value * value), values }
    }

    fn mean(&self, Range { start, end }: Range<usize>) -> f64 {
        (self.sums[end] - self.sums[start]) / (end - start) as f64
    }

    /// How badly a model fits, plus its penalty. Each run's error is limited, so that a few slow runs cannot
    /// decide which model wins.
    fn cost(&self, fitted: impl Iterator<Item = f64>, parameters: usize) -> f64 {
        let misses = self.values.iter().zip(fitted).map(|(value, fitted)| (value - fitted).abs().min(SPIKE));
        misses.map(|miss| miss * miss).sum::<f64>() + self.penalty(parameters)
    }

    /// The sum of squares about the mean.
    fn sum_of_squares(&self, Range { start, end }: Range<usize>) -> f64 {
        self.squares[end]
            - self.squares[start]
            - (self.sums[end] - self.sums[start]).powi(2) / (end - start) as f64
    }

    /// How much better a model must fit to justify this many more parameters.
    fn penalty(&self, parameters: usize) -> f64 {
        parameters as f64 * 1.5 * (self.values.len() as f64).ln()
    }

    fn best_cut(&self, window: Range<usize>) -> Option<(f64, usize)> {
        let whole = self.sum_of_squares(window.clone());
        let gain = |cut: usize| {
            whole - self.sum_of_squares(window.start..cut) - self.sum_of_squares(cut..window.end)
        };
        let cuts = window.start + FEWEST_RUNS..=window.end.checked_sub(FEWEST_RUNS)?;
        cuts.map(|cut| (gain(cut), cut)).max_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Also searches halves, quarters and so on, since a step up and a step back can hide each other.
    fn best_cut_within(&self, segment: Range<usize>) -> Option<(f64, usize)> {
        let lengths = std::iter::successors(Some(segment.len()), |length| Some(length / 2));
        let windows = lengths.take_while(|length| *length >= 2 * FEWEST_RUNS).flat_map(|length| {
            let last = segment.end - length;
            (segment.start..last).step_by(length / 2).chain([last]).map(move |start| start..start + length)
        });
        windows.filter_map(|window| self.best_cut(window)).max_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Binary segmentation: cuts where that gains most, while the gain exceeds the penalty.
    fn cuts(&self) -> Vec<usize> {
        let mut cuts = Vec::new();
        while cuts.len() < MOST_STEPS {
            let candidates =
                segments(&cuts, self.values.len()).filter_map(|segment| self.best_cut_within(segment));
            match candidates.max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((gain, cut)) if gain > self.penalty(2) => {
                    cuts.insert(cuts.partition_point(|&other| other < cut), cut)
                }
                _ => break,
            }
        }
        cuts
    }

    /// The best ramp: a line that is flat, then rises or falls, and is then flat again.
    fn ramp(&self) -> Option<Ramp> {
        let count = self.values.len();
        let knots = (0..=DRIFT_GRID).map(|knot| knot * count / DRIFT_GRID).dedup();
        let spans = knots.collect_vec().into_iter().tuple_combinations().map(|(start, end)| start..end);
        let ramps = spans.filter(|during| during.len() >= DRIFT_RUNS).map(|during| self.fit(during));
        ramps.max_by(|a, b| a.gain.total_cmp(&b.gain))
    }

    /// Fits a ramp over these samples by least squares.
    fn fit(&self, during: Range<usize>) -> Ramp {
        let count = self.values.len();
        let share = |at: usize| share(&during, at);
        let mean = (0..count).map(share).sum::<f64>() / count as f64;
        let (mut variation, mut covariation) = (0.0, 0.0);
        for (at, value) in self.values.iter().enumerate() {
            variation += (share(at) - mean).powi(2);
            covariation += (share(at) - mean) * value;
        }
        // A ramp is charged one extra parameter, so that a step wins where both fit. A step is more likely, and
        // points to one run.
        let parameters = 2 + usize::from(during.start > 0) + usize::from(during.end < count);
        let rise = covariation / variation;
        Ramp {
            base: self.mean(0..count) - rise * mean,
            rise,
            error: variation.sqrt().recip(),
            gain: rise * covariation - self.penalty(parameters),
            parameters,
            during,
        }
    }
}

/// How far through a span a run is, from 0 to 1.
fn share(during: &Range<usize>, at: usize) -> f64 {
    (at.clamp(during.start, during.end - 1) - during.start) as f64 / (during.len() - 1) as f64
}

/// A fitted ramp. `base` and `rise` are in standard deviations.
struct Ramp {
    during: Range<usize>,
    base: f64,
    rise: f64,
    error: f64,
    /// How much better the ramp fits than a flat line, less the penalty for its parameters.
    gain: f64,
    parameters: usize,
}

impl Ramp {
    fn at(&self, at: usize) -> f64 {
        self.base + self.rise * share(&self.during, at)
    }

    fn drift(self, points: &[TimeSample], noise: f64) -> Option<TimeChange> {
        let (level, during) = (self.rise * noise, &points[self.during.clone()]);
        let measured = Shift::between(&during[..during.len() / 3], &during[during.len() * 2 / 3..])?;
        // The median of the first or last third lies a sixth of the way in, so extrapolate from there to the
        // ends.
        let beyond = (level / 6.0).exp();
        let shift =
            Shift { old: measured.old / beyond, new: measured.new * beyond, level, error: self.error };
        let is_measured = (measured.new - measured.old) * level > 0.0
            && (measured.new / measured.old).ln().abs() >= level.abs() / 4.0;
        let is_real = is_measured && shift.matters() && shift.size(noise) >= HISTORY_APART;
        is_real.then_some(TimeChange::Drift { during: self.during, shift })
    }
}
