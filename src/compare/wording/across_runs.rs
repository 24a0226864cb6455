//! Words one deviation that several runs have, each with other numbers.

use std::cmp::Reverse;
use std::time::Duration;

use itertools::Itertools;

use super::time;
use crate::compare::report::Deviation;
use crate::model::{Change, words};

impl Deviation {
    /// Sorts the same deviation in several runs, the worst first.
    pub(crate) fn worst_first(&self) -> impl Ord + use<> {
        let head = &self.heads()[0];
        Reverse(match &head.change {
            Change::Slow { usual, took, .. } => (0, took.saturating_sub(usual.max)),
            Change::Late { .. } => (0, head.at.unwrap_or(Duration::MAX)),
            Change::Count { usual, found, .. } => (found.abs_diff(usual.min), Duration::ZERO),
            Change::Problem(problem) => (problem.count, problem.last.saturating_sub(problem.at)),
            _ => (self.heads().len() as u64, Duration::ZERO),
        })
    }

    /// This deviation, the worst of `all`, with ranges in place of its own numbers.
    pub(crate) fn with_ranges_over(&self, all: &[&Self]) -> Self {
        let mut shared = self.clone();
        let mildest = all.last().unwrap_or(&self);
        let heads = || all.iter().map(|deviation| &deviation.heads()[0]);
        let range = |times: Vec<Duration>, show: fn(Duration) -> String| {
            let ends = times.into_iter().minmax().into_option();
            ends.map(|(least, most)| [show(least), show(most)].iter().dedup().join(" to "))
        };
        match &self.heads()[0].change {
            Change::Slow { wait, holdup, .. } => {
                let times = heads().filter_map(|head| match head.change {
                    Change::Slow { usual, took, .. } => Some((took, time::excess(wait, usual, took))),
                    _ => None,
                });
                let (took, longer) = times.unzip();
                shared.found = range(took, words::time);
                // The worst run's summary names its object and phase, and says more than a range.
                if holdup.is_none() {
                    shared.summary =
                        time::slow_summary(wait, &range(longer, words::time).unwrap_or_default());
                }
            }
            Change::Unexpected | Change::Late { .. }
                if self.found.is_some() && heads().all(|head| head.at.is_some()) =>
            {
                shared.found = range(heads().filter_map(|head| head.at).collect(), words::offset)
                    .map(|range| format!("at {range}"));
            }
            _ => {
                if let Some((least, most)) =
                    mildest.found.as_ref().zip(self.found.as_ref()).filter(|(a, b)| a != b)
                {
                    shared.found = Some(format!("from {least} to {most}"));
                    shared.summary_has_values = false;
                }
            }
        }
        shared
    }
}
