//! The `accept` command that `check` suggests below a report with deviations.

use itertools::Itertools;

use super::options::InputArgs;
use crate::compare::Report;
use crate::evidence::Merge;
use crate::input::STDIN;
use crate::model::{DeviationType, Finding, ObjectChange, Scope, Severity, Topic, words};

/// With more arguments or runs than this, the command is too long to suggest.
const MOST_SHOWN: usize = 5;

/// `None` if the command would not work, or if the deviations are unlikely to be intended. The runs must be fit.
pub(super) fn accept_command(
    baseline: &str,
    inputs: &InputArgs,
    scope: Scope,
    report: &Report,
) -> Option<String> {
    let is_from_stdin = inputs.paths.iter().any(|path| path.as_os_str() == STDIN);
    let is_too_long = inputs.paths.len() > MOST_SHOWN || report.runs.len() > MOST_SHOWN;
    if is_from_stdin || is_too_long || !is_worth_accepting(report) {
        return None;
    }
    let reading = &inputs.reading;
    let mut command = vec!["bootdiff accept -b".to_owned(), words::shell_path(baseline)];
    match reading.merge {
        Some(Merge::All) => command.push("--merge".to_owned()),
        Some(_) => command.push("--merge=each".to_owned()),
        None => {}
    }
    command.extend(reading.window.map(|window| format!("--window {}s", window.as_secs_f64())));
    command.extend(reading.exclude.iter().map(|glob| format!("--exclude={}", words::shell(glob.as_str()))));
    command.extend(reading.evidence.iter().map(|evidence| format!("--evidence {evidence}")));
    command.extend((scope == Scope::Restart).then(|| "--scope restart".to_owned()));
    command.extend(inputs.paths.iter().map(|path| words::shell_path(&path.to_string_lossy())));
    Some(command.join(" "))
}

fn is_worth_accepting(report: &Report) -> bool {
    let rows = || report.deviations().filter(|row| row.severity > Severity::Info);
    let has_acceptable_item = rows().flat_map(|row| &row.items).any(|item| {
        item.kind != Topic::Deadline && !matches!(item.change, DeviationType::Unready | DeviationType::Unseen)
    });
    let has_one_version = report.runs.iter().map(|run| &run.version).all_equal();
    let has_likely_fault = rows().flat_map(|row| &row.findings).any(is_likely_a_fault);
    has_acceptable_item && has_one_version && !has_likely_fault && report.errors.is_empty()
}

/// `accept` would take a problem that is an error, or a workload with no pods, but these are seldom intended.
fn is_likely_a_fault(finding: &Finding) -> bool {
    (finding.problem().is_some() && finding.severity == Severity::Error)
        || finding.object_change() == Some(&ObjectChange::Idle)
}
