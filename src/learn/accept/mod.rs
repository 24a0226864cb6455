//! Changes a baseline so that some runs pass it. What it learned from earlier runs, and what people wrote in it,
//! is kept.

mod inventory;
mod runs;
mod selection;
mod timing;
mod versions;

use std::collections::HashSet;

use itertools::Itertools;
use rayon::prelude::*;

use self::runs::{AcceptedRuns, IndexedRun};
use self::selection::{accept_objects, findings_to_accept};
use self::versions::ensure_one_version;
use super::merge;
use crate::baseline::{Baseline, Document, KnownProblem};
use crate::compare::{CompareOptions, Deviation, RunReport, judge};
use crate::error::Error;
use crate::fitness::{Comparison, Purpose, ensure_fit};
use crate::model::{Change, Components, Count, Kind, Problem, Run, Scope, Topic, Wait};

/// Accepting one deviation can reveal another: for example, a new stage can be out of order. This many rounds are
/// enough.
const ROUNDS: usize = 6;

pub(crate) struct AcceptSummary {
    /// How many rows were accepted.
    pub taken: usize,
    /// The summaries of the rows that remain, such as a missed deadline.
    pub left: Vec<String>,
}

/// Which deviations to accept, and how.
#[derive(Clone, Copy)]
pub(crate) struct AcceptOptions<'a> {
    /// If there are patterns here, only the deviations that match one are accepted.
    pub only: &'a [String],
    /// What was added or removed becomes optional.
    pub is_optional: bool,
    /// Other baselines extend this one and refer to its stages, so a stage that becomes empty is kept.
    pub is_shared: bool,
    /// Accepts a run that is broken or may be incomplete.
    pub force: bool,
    pub compare: CompareOptions,
}

/// Returns the baseline with the runs' deviations accepted.
pub(crate) fn accept(old: &Baseline, runs: &[Run], options: AcceptOptions<'_>) -> Result<Baseline, Error> {
    let scope = options.compare.scope.max(old.scope);
    if !options.is_optional {
        ensure_one_version(old, runs)?;
    }
    let has_deviations = |report: &RunReport| {
        report.deviations.iter().any(|row| !findings_to_accept(row, options.only).is_empty())
    };
    let ensure_fit_and_judge = |run: &Run| {
        let report = judge(Some(old), run, options.compare);
        let purpose = Purpose::Accept { force: options.force };
        ensure_fit(run, scope, purpose, &[Comparison::new(old, &report)]).map(|()| has_deviations(&report))
    };
    let mut needs_accepting: Vec<bool> =
        runs.par_iter().map(ensure_fit_and_judge).collect::<Vec<_>>().into_iter().try_collect()?;

    let (mut baseline, accepted) = (old.clone(), AcceptedRuns::new(runs));
    let mut components = Components::from_runs(runs);
    old.name_components(&mut components);
    let common = merge::common_objects(&runs.iter().collect_vec(), &components, false);
    for _ in 0..ROUNDS {
        let previous = baseline.clone();
        for (indexed, _) in accepted.runs.iter().zip(&needs_accepting).filter(|(_, is_needed)| **is_needed) {
            // What was accepted from the runs before this one may be enough for it too.
            let run = indexed.run;
            let report = judge(Some(&baseline), run, options.compare);
            if has_deviations(&report) {
                baseline = baseline.changed(|baseline| {
                    Acceptor { baseline, run, indexed, accepted: &accepted, report: &report, scope, options }
                        .accept_findings();
                    accept_objects(baseline, &common, &report, options);
                });
            }
        }
        if baseline == previous {
            break;
        }
        needs_accepting = runs
            .par_iter()
            .map(|run| has_deviations(&judge(Some(&baseline), run, options.compare)))
            .collect();
    }
    Ok(baseline)
}

impl AcceptSummary {
    /// Counts the selected rows that the new baseline no longer gives, and lists those that remain.
    pub fn new(old: &Baseline, new: &Baseline, runs: &[Run], options: AcceptOptions<'_>) -> Self {
        let [before, after] = [old, new].map(|baseline| {
            let rows =
                runs.par_iter().flat_map_iter(|run| judge(Some(baseline), run, options.compare).deviations);
            rows.filter(|row| !findings_to_accept(row, options.only).is_empty()).collect::<Vec<_>>()
        });
        let remaining: HashSet<_> = after.iter().map(Deviation::identity).collect();
        let taken = before
            .iter()
            .map(Deviation::identity)
            .filter(|row| !remaining.contains(row))
            .collect::<HashSet<_>>()
            .len();
        let left = after.iter().unique_by(|row| row.identity()).map(|row| row.summary.clone()).collect();
        Self { taken, left }
    }
}

struct Acceptor<'a> {
    baseline: &'a mut Document,
    run: &'a Run,
    indexed: &'a IndexedRun<'a>,
    /// All the runs that are being accepted. What only some of them have becomes optional.
    accepted: &'a AcceptedRuns<'a>,
    report: &'a RunReport,
    scope: Scope,
    options: AcceptOptions<'a>,
}

impl Acceptor<'_> {
    fn accept_findings(&mut self) {
        let (mut added, stages) = (Vec::new(), self.baseline.stages.clone());
        for row in &self.report.deviations {
            for finding in findings_to_accept(row, self.options.only) {
                let subject = finding.subject();
                match (&finding.change, finding.key.topic) {
                    (Change::Disagreed { .. } | Change::NotChecked(_) | Change::Object(_), _) => {}
                    (_, Topic::Milestone(Kind::Admission)) => self.accept_plugin(subject),
                    (Change::Replaced { .. }, Topic::Address) => self.accept_address(subject),
                    (Change::Replaced { new, .. }, Topic::Milestone(Kind::Version)) => {
                        self.accept_version(new)
                    }
                    (Change::Replaced { .. }, Topic::Gates) => {
                        self.baseline.feature_gates =
                            Some(self.run.feature_gates.iter().sorted().cloned().collect());
                    }
                    (Change::Restart(_) | Change::NotRestarted { .. }, _) => self.accept_restarts(),
                    (Change::Replaced { .. }, _) => {
                        self.baseline.service_cidrs = self
                            .run
                            .milestones_of(Kind::ServiceCidr)
                            .map(|range| range.subject.clone())
                            .sorted()
                            .collect()
                    }
                    (Change::Missing | Change::ByDefault { is_added: false }, topic) => {
                        topic.kind().into_iter().for_each(|kind| self.remove(kind, subject))
                    }
                    (Change::Unexpected | Change::ByDefault { is_added: true }, topic) => {
                        added.extend(topic.kind().map(|kind| {
                            (kind, subject, row.findings.iter().all(|it| it.info_reason.is_some()))
                        }))
                    }
                    (Change::Renamed { to, is_generated }, topic) => topic
                        .kind()
                        .into_iter()
                        .for_each(|kind| self.rename(kind, subject, to, *is_generated)),
                    (Change::Count { found, .. }, _) => self.widen_count(subject, *found),
                    (Change::Slow { wait: Wait::Whole, .. }, _) => self.widen_all_times(),
                    (Change::Slow { took, .. }, _) => self.widen_time(subject, *took),
                    (Change::Order { .. }, _) => self.reorder(subject),
                    (Change::Problem(problem), _) => self.accept_problem(problem),
                    // The milestones that a `stopped-early` row lists have findings of their own.
                    (Change::StoppedEarly { .. } | Change::Moved { .. }, _) => {}
                    // Only a person may change a deadline. A run that never served is unfit, and was refused
                    // already.
                    (Change::Late { .. } | Change::Overdue { .. }, _) => {}
                    (Change::NeverServed(_), _) => {}
                }
            }
        }
        self.add(&added);
        if !self.options.is_shared {
            self.drop_emptied_stages(&stages);
        }
    }

    fn accept_restarts(&mut self) {
        let found = self.accepted.runs.iter().map(|own| Count::exactly(own.run.graceful_restarts()));
        let kept = self.options.is_optional.then(|| self.baseline.restarts.unwrap_or(Count::exactly(0)));
        self.baseline.restarts = found.chain(kept).reduce(Count::union);
    }

    fn accept_problem(&mut self, problem: &Problem) {
        let Some(mut new) = KnownProblem::excusing(problem) else { return };
        match self.baseline.known_problems.iter_mut().find(|known| known.describes(problem)) {
            Some(known) => known.times = known.times.union(new.times),
            None => {
                // The earlier runs did not have this problem.
                new.times.min = 0;
                self.baseline.known_problems.push(new);
            }
        }
    }
}
