//! The flaws that show only when a run is compared with a baseline, and the faults that a baseline knows.

use hashbrown::HashSet;
use itertools::Itertools;

use super::Unfitness;
use crate::baseline::{Baseline, KnownProblem};
use crate::compare::{Deviation, RunReport, StageState};
use crate::model::pattern::{is_pattern, matches};
use crate::model::thresholds::SCATTERED_STAGES;
use crate::model::{Change, Finding, Health, Kind, ObjectChange, ObjectId, Problem, Severity, WhyNotChecked};

/// A baseline, and its report on the run.
#[derive(Clone, Copy)]
pub(crate) struct Comparison<'a> {
    baseline: &'a Baseline,
    report: &'a RunReport,
    /// The run will replace the baseline, so it may have other sources or another scope.
    pub is_replaced: bool,
}

impl<'a> Comparison<'a> {
    pub fn new(baseline: &'a Baseline, report: &'a RunReport) -> Self {
        Self { baseline, report, is_replaced: false }
    }

    pub fn flaws(&self) -> Vec<Unfitness> {
        let in_rows = self.report.deviations.iter().filter_map(|row| self.flaw_in(row));
        in_rows.chain(self.scattered_services()).chain(self.no_longer_ready()).collect()
    }

    /// The objects that are unwell only by comparison with the baseline, such as one that lost a condition which
    /// held in the golden runs.
    fn no_longer_ready(&self) -> impl Iterator<Item = Unfitness> {
        // A baseline with no path was learned from one of the runs at hand, and the others need not have its
        // conditions.
        let is_saved = self.baseline.path().is_some() && !self.is_replaced;
        let findings = self.report.deviations.iter().flat_map(|row| &row.findings);
        findings.filter(move |it| it.severity == Severity::Error && is_saved).filter_map(|finding| {
            let health =
                finding.object_change()?.health().filter(|it| matches!(it, Health::Waiting { .. }))?;
            let id = finding.object.clone()?;
            Some(Unfitness::Unwell { subject: id.path(), id, health: health.clone() })
        })
    }

    fn flaw_in(&self, row: &Deviation) -> Option<Unfitness> {
        let (summary, against) = (row.summary.clone(), self.name());
        let blocked_something = row.findings.iter().any(|finding| {
            let lacks_object = matches!(finding.object_change(), Some(ObjectChange::Missing(_)));
            finding.lacks(Kind::is_timed) || (lacks_object && finding.waiver.is_none())
        });
        match &row.heads()[0].change {
            Change::Problem(_) | Change::Restart(_) if blocked_something => {
                Some(Unfitness::Blocked { summary })
            }
            Change::StoppedEarly { .. } => Some(Unfitness::StoppedEarly { summary, against }),
            _ if self.is_replaced => None,
            Change::Restart(_) if row.severity > Severity::Info => Some(Unfitness::Restarted { summary }),
            Change::NotChecked(it) if it.why.is_incomplete_log() => {
                Some(Unfitness::Incomplete { summary, advice: row.advice.clone() })
            }
            Change::NotChecked(it) if it.compared_nothing && self.asks_for_something() => {
                Some(Unfitness::NothingInCommon { summary, against })
            }
            Change::NotChecked(it) if matches!(it.why, WhyNotChecked::LacksSources(_)) => {
                Some(Unfitness::FewerSources { summary, against })
            }
            _ => None,
        }
    }

    /// Each member of an HA cluster logs every CRD group, but only the services that it created itself. The first
    /// member's log may never name the other members, so missing services in several stages are the only sign of
    /// them.
    fn scattered_services(&self) -> Option<Unfitness> {
        let unexplained = self.report.deviations.iter().flat_map(Deviation::heads);
        let by_stage = unexplained.filter(|gap| gap.lacks(Kind::is_timed)).into_group_map_by(|gap| gap.stage);
        let lacks_only_services = |(stage, gaps): &(&Option<usize>, &Vec<&Finding>)| {
            stage.is_some_and(|stage| self.report.stages[stage].state == StageState::Partial)
                && gaps.iter().all(|gap| gap.kind() == Some(Kind::Service))
        };
        let stages = by_stage.iter().filter(lacks_only_services).count();
        (stages >= SCATTERED_STAGES).then(|| Unfitness::MayBeOneMember { stages, against: self.name() })
    }

    /// Whether the baseline lists or waives a problem that lasts to the end.
    pub(super) fn knows_problem(&self, problem: &Problem) -> bool {
        // A problem that stops work counts as known only if it was logged no more often than in the golden runs.
        let is_match = |known: &KnownProblem| {
            known.describes(problem) && (!problem.stops_work() || problem.count <= known.times.max)
        };
        self.baseline.known_problems.iter().any(is_match)
            || self.waived().any(|finding| finding.problem() == Some(problem))
    }

    /// A test of whether the baseline has `ready: false` for an object, or waives its health.
    pub(super) fn known_unwell(&self) -> impl Fn(&ObjectId) -> bool {
        let listed =
            self.baseline.all_objects().filter(|(_, expected)| expected.may_fail()).map(|(id, _)| id);
        let (patterns, mut named): (HashSet<_>, HashSet<_>) = listed.partition(|id| is_pattern(&id.path()));
        let waived =
            self.waived().filter(|finding| matches!(finding.object_change(), Some(ObjectChange::Health(_))));
        named.extend(waived.filter_map(|finding| finding.object.as_ref()));
        move |id| {
            named.contains(id)
                || patterns
                    .iter()
                    .any(|pattern| pattern.kind == id.kind && matches(&pattern.path(), &id.path()))
        }
    }

    fn asks_for_something(&self) -> bool {
        self.baseline.required().next().is_some() || self.baseline.all_objects().next().is_some()
    }

    fn waived(&self) -> impl Iterator<Item = &Finding> {
        let findings = self.report.deviations.iter().flat_map(|row| &row.findings);
        findings.filter(|finding| finding.waiver.is_some())
    }

    fn name(&self) -> String {
        self.baseline.path().unwrap_or(&self.baseline.name).to_owned()
    }
}
