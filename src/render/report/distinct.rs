//! Each deviation once, with the runs that have it.

use std::borrow::Cow;
use std::cmp::Reverse;

use indexmap::IndexMap;
use itertools::Itertools;

use crate::compare::{Deviation, Report};
use crate::model::words;

/// One deviation and the runs that have it.
pub(super) struct DistinctDeviation<'a> {
    /// The deviation of the worst run, with ranges where the runs' numbers differ.
    pub deviation: Cow<'a, Deviation>,
    /// The worst first.
    pub runs: Vec<&'a str>,
    /// The runs that do not have it, if those are much fewer.
    exceptions: Option<Vec<&'a str>>,
    /// The deviation's times or counts differ among the runs.
    varies: bool,
}

impl DistinctDeviation<'_> {
    /// `in 2 runs: a, b`, or `in 59 runs: all but c`. The names are shown without `folder`.
    pub fn runs_in_words(&self, folder: &str, most: usize) -> String {
        let names = |runs: &[&str]| words::some(runs.iter().map(|name| &name[folder.len()..]), most);
        let count = words::count(self.runs.len(), "run");
        let runs = match self.exceptions.as_deref() {
            Some([]) => format!("in all {count}"),
            Some(exceptions) => format!("in {count}: all but {}", names(exceptions)),
            None => format!("in {count}: {}", names(&self.runs)),
        };
        if self.varies {
            format!("{runs}; the details are of the worst, {}", names(&self.runs[..1]))
        } else {
            runs
        }
    }
}

/// Each distinct deviation once: the worst first, and then the most widespread.
pub(super) fn distinct(report: &Report) -> Vec<DistinctDeviation<'_>> {
    let mut alike = IndexMap::<_, Vec<_>>::new();
    for (number, run) in report.runs.iter().enumerate() {
        for deviation in &run.deviations {
            alike.entry(deviation.identity()).or_default().push((number, deviation));
        }
    }
    let shared = alike.into_values().map(|alike| shared(report, alike));
    shared.sorted_by_key(|shared| (Reverse(shared.deviation.severity), Reverse(shared.runs.len()))).collect()
}

/// `alike` has the numbers of the runs, in order, with their deviations.
fn shared<'a>(report: &'a Report, mut alike: Vec<(usize, &'a Deviation)>) -> DistinctDeviation<'a> {
    let (name, all) = (|run: usize| report.runs[run].name.as_str(), report.runs.len());
    let lacks = |run: &usize| alike.binary_search_by_key(run, |(own, _)| *own).is_err();
    let exceptions =
        (alike.len() > 2 && alike.len() * 4 >= all * 3).then(|| (0..all).filter(lacks).map(name).collect());
    alike.sort_by_key(|(_, deviation)| deviation.worst_first());
    let (worst, mildest) = (alike[0].1, alike[alike.len() - 1].1);
    let deviation = match alike.len() {
        1 => Cow::Borrowed(worst),
        _ => Cow::Owned(worst.with_ranges_over(&alike.iter().map(|(_, deviation)| *deviation).collect_vec())),
    };
    let varies = worst.worst_first() != mildest.worst_first();
    DistinctDeviation {
        deviation,
        runs: alike.iter().map(|(run, _)| name(*run)).dedup().collect(),
        exceptions,
        varies,
    }
}
