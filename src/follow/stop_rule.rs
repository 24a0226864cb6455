//! Decides when the wait is over.

use std::time::{Duration, Instant};

use super::Watch;
use crate::compare::{Deviation, Report};
use crate::model::thresholds::PASSING_OBJECT;
use crate::model::{Change, DeviationType, Finding, ObjectChange, ProblemKind, Severity, words};

/// After a failure, the wait goes on for this long while the log grows, so that the rest of the record can
/// arrive.
const GRACE: Duration = Duration::from_millis(300);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Settled,
    Failed,
    TimedOut,
    InputEnded,
    WindowClosed,
    Interrupted,
}

pub(super) struct StopRule<'a> {
    watch: &'a Watch<'a>,
    began: Instant,
    complete_since: Option<Instant>,
    failed_since: Option<Instant>,
}

impl<'a> StopRule<'a> {
    pub fn new(watch: &'a Watch<'a>) -> Self {
        Self { watch, began: Instant::now(), complete_since: None, failed_since: None }
    }

    /// Whether to wait for this row to go away. Anything missing is waited for. A low count, a changed value
    /// and a source that has not appeared are waited for only if they would fail the run.
    fn is_outstanding(&self, deviation: &Deviation, now: Duration) -> bool {
        use DeviationType::{Changed, Count, Unseen};
        let is_minor = matches!(deviation.kind, Count | Changed | Unseen);
        let least = if is_minor { self.watch.stops_on } else { Severity::Warning };
        let is_awaited_failure = self.watch.cluster.is_some() && deviation.severity >= self.watch.stops_on;
        is_awaited_failure || (may_go_away(deviation, now) && deviation.severity >= least)
    }

    pub fn outstanding<'r>(&self, report: &'r Report) -> impl Iterator<Item = &'r Deviation> {
        rows(report).filter(|&(row, now)| self.is_outstanding(row, now)).map(|(row, _)| row)
    }

    fn is_complete(&self, report: &Report) -> bool {
        !report.runs.is_empty() && self.outstanding(report).next().is_none()
    }

    /// `is_all_read` says that every argument has given a run.
    pub fn decide(&mut self, report: &Report, is_all_read: bool, has_grown: bool) -> Option<Ending> {
        // A failure in a log is final, but anything in a live cluster can still change.
        let has_failed = self.watch.cluster.is_none()
            && rows(report).any(|(row, now)| row.severity >= self.watch.stops_on && !may_go_away(row, now));
        let since = |holds: bool, since: Option<Instant>| holds.then(|| since.unwrap_or_else(Instant::now));
        self.failed_since = since(has_failed, self.failed_since);
        self.complete_since =
            since(!has_failed && is_all_read && self.is_complete(report), self.complete_since);
        if self.failed_since.is_some_and(|since| !has_grown || since.elapsed() >= GRACE) {
            Some(Ending::Failed)
        } else if self.complete_since.is_some_and(|since| since.elapsed() >= self.watch.settle) {
            Some(Ending::Settled)
        } else {
            (self.began.elapsed() >= self.watch.timeout).then_some(Ending::TimedOut)
        }
    }

    /// The report's note on why the wait ended.
    pub fn explain(&self, ending: Ending, report: &Report) -> Option<String> {
        let outstanding = if self.is_complete(report) {
            ""
        } else {
            ", and what is listed as missing or unready was still outstanding"
        };
        Some(match ending {
            Ending::Settled if self.watch.cluster.is_some() => return None,
            Ending::Settled => "the log goes on, so something unexpected can still follow".to_owned(),
            Ending::InputEnded if outstanding.is_empty() => return None,
            Ending::InputEnded => "the input ended early, before the bring-up was complete".to_owned(),
            Ending::Failed => format!("stopped waiting at a deviation that waiting cannot mend{outstanding}"),
            Ending::TimedOut => format!("timed out after {}{outstanding}", words::time(self.watch.timeout)),
            Ending::WindowClosed => format!("the window closed{outstanding}"),
            Ending::Interrupted => format!("interrupted{outstanding}"),
        })
    }
}

/// Each row of the report, with the time that its run has reached.
fn rows(report: &Report) -> impl Iterator<Item = (&Deviation, Duration)> {
    report.runs.iter().flat_map(|run| run.deviations.iter().map(|row| (row, run.checked_through)))
}

/// Whether waiting could make the row go away.
fn may_go_away(row: &Deviation, now: Duration) -> bool {
    // A controller may start before its rights are granted, so only a denial that persists is final.
    let denials =
        row.heads().iter().filter_map(Finding::problem).filter(|problem| problem.kind == ProblemKind::Denied);
    if let Some(has_lasted) = denials.map(|denial| denial.persists()).max() {
        return !has_lasted;
    }
    let may_pass = |finding: &Finding| {
        matches!(finding.change, Change::Object(ObjectChange::Unexpected))
            && finding.at.is_some_and(|at| now < at + PASSING_OBJECT)
    };
    row.pending || row.heads().iter().all(may_pass)
}
