//! The runs in the order of their clocks, each judged against the given baseline or the stages of the latest
//! runs.

use std::time::Duration;

use itertools::Itertools;
use rayon::prelude::*;

use super::TrendRun;
use crate::baseline::Baseline;
use crate::compare::{CompareOptions, Deviation, RunReport, Verdict, judge};
use crate::fitness::{self, Comparison, Purpose, Unfitness};
use crate::learn::{LearnOptions, learn_against};
use crate::model::{Components, DeviationType, Kind, Run, Scope, WallClock};
use crate::series::contents::{is_restart_among_first_starts, scope_for_runs};

/// Without a baseline, the stages are learned from this many latest runs, less those with fewer milestones than
/// the median.
const LATEST: usize = 16;

pub(super) struct RunHistory<'a> {
    pub runs: Vec<JudgedRun<'a>>,
    /// The baseline that was given, or else one that was learned from the latest runs.
    pub baseline: Option<Baseline>,
    pub has_given_baseline: bool,
    pub components: Components,
    pub scope: Scope,
}

/// One run of the history, with its report.
pub(super) struct JudgedRun<'a> {
    pub run: &'a Run,
    pub report: RunReport,
    pub verdict: Verdict,
    pub ending: RunEnding,
    /// The run would fail with any baseline, or with none.
    failed_by_itself: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum RunEnding {
    Complete,
    /// The run stopped early. The stages that it reached are timed as usual.
    StoppedEarly,
    /// The run is broken, so neither its times nor what it lacks count.
    Broken,
}

impl<'a> RunHistory<'a> {
    pub fn new(runs: &'a [Run], given: Option<&Baseline>, options: CompareOptions) -> Self {
        let runs = in_clock_order(runs);
        let scope = given.map_or_else(
            || scope_for_runs(runs.iter().copied(), options.scope),
            |baseline| options.scope.max(baseline.scope),
        );
        let latest = latest_complete(&runs, scope);
        let baseline = given.cloned().or_else(|| {
            let options = LearnOptions { scope, allow_mixed: true, ..LearnOptions::default() };
            Some(learn_against(&[], &latest, &options).ok()?.baseline)
        });

        let options = CompareOptions { scope, ..options };
        let reports: Vec<_> = runs.par_iter().map(|run| judge(baseline.as_ref(), run, options)).collect();
        let mut has_gone_further = given.is_some();
        let runs = runs.into_iter().zip(reports).map(|(run, report)| {
            let comparison = baseline.as_ref().map(|baseline| Comparison::new(baseline, &report));
            let flaws = fitness::flaws(run, scope, comparison.as_slice());
            let stopped = flaws.iter().any(|flaw| matches!(flaw, Unfitness::StoppedEarly { .. }));
            let ending = match stopped && has_gone_further {
                _ if is_broken(run, scope, &flaws, given.is_some()) => RunEnding::Broken,
                true => RunEnding::StoppedEarly,
                false => RunEnding::Complete,
            };
            // An early run that lacks the last stages did not stop early if no run before it had them: those
            // components were added later.
            has_gone_further |= ending == RunEnding::Complete && !stopped;
            // An object that is not well or a request that is denied at the end fails the run, but its times and
            // contents still count.
            let failed_by_itself =
                ending != RunEnding::Complete || flaws.iter().any(|flaw| flaw.subject().is_some());
            let verdict = match given {
                Some(_) => report.verdict,
                None if failed_by_itself => Verdict::Fail,
                None => Verdict::Pass,
            };
            JudgedRun { run, report, verdict, ending, failed_by_itself }
        });
        let mut components = Components::from_runs(latest);
        given.inspect(|baseline| baseline.name_components(&mut components));
        Self { runs: runs.collect(), components, baseline, has_given_baseline: given.is_some(), scope }
    }

    pub fn component(&self, kind: Kind, subject: &str) -> String {
        self.components.name_of(kind, subject)
    }

    /// `on Apr 6`, or `in run 12` if it has no clock.
    pub fn when(&self, index: usize) -> String {
        let began = self.runs[index].run.began;
        began.map_or_else(|| format!("in run {}", index + 1), |began| format!("on {}", began.day()))
    }
}

impl JudgedRun<'_> {
    pub fn is_broken(&self) -> bool {
        self.ending == RunEnding::Broken
    }

    pub fn took(&self) -> Option<Duration> {
        self.report.took().filter(|_| self.ending == RunEnding::Complete)
    }

    /// Why the run did not pass. With no baseline from the user, only what broke the run counts.
    pub fn cause(&self) -> Option<&Deviation> {
        use DeviationType::{Incomplete, NeverServed, Problem, Restart, StoppedEarly, Unready};
        let rows = || self.report.deviations.iter().filter(|_| self.verdict != Verdict::Pass);
        let breaks = |row: &&Deviation| {
            matches!(row.kind, NeverServed | Incomplete | Restart | StoppedEarly | Problem | Unready)
        };
        rows().find(|row| self.failed_by_itself && breaks(row)).or_else(|| rows().next())
    }

    pub fn summary(&self) -> TrendRun {
        TrendRun {
            name: self.run.name.clone(),
            began: self.run.began,
            version: self.run.version.clone(),
            verdict: self.verdict,
            cause: self.cause().map(|row| row.summary.clone()),
            took: self.took(),
        }
    }
}

fn in_clock_order(runs: &[Run]) -> Vec<&Run> {
    let clocks: Option<Vec<WallClock>> = runs.iter().map(|run| run.began).collect();
    match clocks {
        Some(clocks) => {
            let timed = WallClock::offsets(&clocks).into_iter().zip(runs);
            timed.sorted_by_key(|(offset, run)| (*offset, &run.name)).map(|(_, run)| run).collect()
        }
        None => runs.iter().collect(),
    }
}

fn is_broken(run: &Run, scope: Scope, flaws: &[Unfitness], has_baseline: bool) -> bool {
    is_restart_among_first_starts(run, scope)
        || !flaws.iter().all(|flaw| Purpose::Trend { has_baseline }.tolerates(flaw))
}

/// The latest runs that did not stop early. A run that did would make the last stages optional, and they would
/// have no times.
fn latest_complete<'a>(runs: &[&'a Run], scope: Scope) -> Vec<&'a Run> {
    let size = |run: &Run| run.milestones.iter().filter(|milestone| milestone.kind.is_timed()).count();
    let is_whole = |run: &Run| !is_broken(run, scope, &fitness::flaws(run, scope, &[]), false);
    let latest = runs.iter().rev().filter(|run| is_whole(run)).take(LATEST).collect_vec();
    let usual = latest.iter().map(|run| size(run)).sorted().nth(latest.len() / 2).unwrap_or_default();
    latest.into_iter().filter(|run| size(run) >= usual).copied().collect()
}
