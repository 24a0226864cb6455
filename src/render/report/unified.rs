//! `diff --unified`: both sides as lines, so that every reason for exit status 1 is a line that differs.

use super::presentation::Presentation;
use super::timing;
use crate::compare::{Deviation, RunReport};
use crate::model::{Change, Finding, Kind, ObjectChange, Severity};
use crate::render::plain;
use crate::render::terminal::{Style, unified};
use crate::series::CommandOutcome;

pub(super) fn render(report: &Presentation<'_>, style: Style) -> String {
    report.runs.iter().map(|run| run_diff(report, run, style)).collect()
}

fn run_diff(report: &Presentation<'_>, run: &RunReport, style: Style) -> String {
    let [old, mut new] = run.sequences.clone().unwrap_or_default();
    if report.outcome == CommandOutcome::Fail {
        let has_no_line = |row: &&Deviation| old == new || !row.heads().iter().all(has_a_line);
        let failing = run.deviations.iter().filter(|row| row.severity >= report.fails_on);
        let rows = failing.filter(has_no_line).map(|row| format!("{}: {}", row.kind, row.summary));
        let slower = report.slowdowns().filter(|row| row.severity >= report.fails_on);
        let added: Vec<_> =
            rows.chain(slower.map(|row| format!("slower: {}", timing::sentence(row)))).collect();
        new.extend(added);
    }
    let [old, new] = [old, new].map(|lines| lines.iter().map(|line| plain(line) + "\n").collect::<String>());
    unified([&run.against, &run.name], &old, &new, style)
}

/// Whether the run's `sequences` show this finding. They have no line for a crash or an unready workload, say.
fn has_a_line(finding: &Finding) -> bool {
    match &finding.change {
        _ if finding.severity == Severity::Info => true,
        Change::Missing | Change::Unexpected => finding.kind() != Some(Kind::Resource),
        Change::Object(change) => !matches!(change, ObjectChange::Idle | ObjectChange::Health(_)),
        Change::Renamed { .. } | Change::Replaced { .. } | Change::ByDefault { .. } => true,
        Change::Moved { .. } | Change::Order { .. } => true,
        _ => false,
    }
}
