//! A report as JUnit XML: a suite for each run, and a case for each stage.

use itertools::Itertools;

use super::presentation::Presentation;
use super::{phrases, timing};
use crate::compare::{Deviation, RunReport, StageReport, StageState};
use crate::model::{DeviationType, Severity};
use crate::render::junit::{CaseStatus, Suite, TestCase, document};
use crate::render::plain;
use crate::series::StageTiming;

pub(super) fn render(report: &Presentation<'_>) -> String {
    let runs = report.runs.iter().map(|run| suite(run, report.fails_on));
    document(runs.chain(report.timing.map(|rows| times(rows, report.fails_on))).collect(), &report.errors)
}

fn times(rows: &[StageTiming], fails_on: Severity) -> Suite {
    let case = |row: &StageTiming| {
        let text = plain(&timing::sentence(row));
        let status = match row.severity >= fails_on {
            true => CaseStatus::Failed { kind: "slower".to_owned(), message: text.clone() },
            false => CaseStatus::Passed,
        };
        TestCase { name: plain(&row.stage), time: Some(row.new), status, text }
    };
    Suite { name: "timing".to_owned(), baseline: None, time: None, cases: rows.iter().map(case).collect() }
}

fn suite(run: &RunReport, fails_on: Severity) -> Suite {
    let stages = run.stages.iter().filter(|stage| stage.state != StageState::Unexpected).collect_vec();
    let mut cases = Vec::new();
    for stage in &stages {
        let own = run
            .deviations
            .iter()
            .filter(|deviation| deviation.stage.as_ref() == Some(&stage.name))
            .collect_vec();
        let mut case =
            TestCase { time: stage.took, ..case(&format!("stage {}", stage.name), &own, fails_on) };
        if let (CaseStatus::Passed, Some(why)) = (&case.status, why_skipped(stage, run)) {
            case.status = CaseStatus::Skipped(why);
        }
        cases.push(case);
    }
    let others = run
        .deviations
        .iter()
        .filter(|deviation| !stages.iter().any(|stage| deviation.stage.as_ref() == Some(&stage.name)));
    cases.extend(others.map(|deviation| {
        case(&format!("{}: {}", deviation.kind, deviation.summary), &[deviation], fails_on)
    }));
    Suite {
        name: plain(&run.name),
        baseline: Some(plain(&run.against)),
        time: Some(run.checked_through),
        cases,
    }
}

/// Why a stage that has no failure of its own did not pass either.
fn why_skipped(stage: &StageReport, run: &RunReport) -> Option<&'static str> {
    match stage.state {
        StageState::Unjudged => Some("not judged"),
        // A stage with no time has only objects, and the run may lack the source that shows them.
        StageState::Complete => {
            (stage.took.is_none() && run.deviations.iter().any(is_unseen)).then_some("not checked")
        }
        _ => Some("not all of it happened"),
    }
}

fn is_unseen(deviation: &Deviation) -> bool {
    deviation.kind == DeviationType::Unseen
}

fn case(name: &str, deviations: &[&Deviation], fails_on: Severity) -> TestCase {
    let status = match deviations.first().filter(|worst| worst.severity >= fails_on) {
        Some(worst) => CaseStatus::Failed { kind: worst.kind.to_string(), message: plain(&worst.summary) },
        None if deviations.iter().copied().any(is_unseen) => CaseStatus::Skipped("not checked"),
        None => CaseStatus::Passed,
    };
    TestCase {
        name: plain(name),
        time: None,
        status,
        text: deviations.iter().copied().map(describe).join("\n"),
    }
}

fn describe(deviation: &Deviation) -> String {
    let line = phrases::place(&deviation.pointer, deviation.pointer.file.as_deref().unwrap_or("the log"));
    let details = phrases::expected_and_found(deviation)
        .into_iter()
        .chain(phrases::details(deviation, usize::MAX))
        .chain(phrases::waiver_id(deviation))
        .chain(line)
        .chain(phrases::record(deviation));
    std::iter::once(format!("{} {}: {}", deviation.severity, deviation.kind, deviation.summary))
        .chain(details)
        .map(|line| plain(&line))
        .join("\n  ")
}
