//! What `trend` found, in each format.

mod html;

use itertools::Itertools;

use super::github::{Annotation, commands};
use super::grid::{Grid, GridRow};
use super::junit::{self, CaseStatus, Suite, TestCase};
use super::label::{Label, Tone};
use super::markdown::{table, text, within};
use super::{Format, Render, Style, json, plain};
use crate::compare::Verdict;
use crate::model::{Severity, words};
use crate::series::{Trend, TrendFinding, TrendRun};

/// Below this width, a sparkline goes under its finding.
const WIDE: usize = 90;
/// GitHub refuses a comment over 65,536 characters.
const TABLE_SIZE: usize = 45_000;
const NOTES_SIZE: usize = 7_000;

impl Render for Trend {
    fn render(&self, format: Format, style: Style) -> String {
        match format {
            Format::Table => terminal(self, style),
            Format::Json => json(self),
            Format::Markdown => markdown(self),
            Format::Junit => test_suite(self),
            Format::Github => annotations(self),
            Format::Html => html::render(self),
        }
    }
}

/// `60 runs, Mar 3 to May 1`.
fn heading(trend: &Trend) -> String {
    let runs = words::count(trend.runs.len(), "run");
    let days = [trend.runs.first(), trend.runs.last()].map(|run| run.and_then(|run| run.began));
    match days {
        [Some(first), Some(last)] => {
            format!("{runs}, {}", [first.day(), last.day()].iter().dedup().join(" to "))
        }
        _ => runs,
    }
}

/// The report's last line: a label, and the text that follows it.
fn outcome(trend: &Trend) -> (Label, String) {
    let mut parts = vec![match trend.findings.len() {
        0 if trend.runs.len() < 2 => format!("nothing to compare in {}", heading(trend)),
        0 => format!("no change found in {}", heading(trend)),
        findings => format!("{} in {}", words::count(findings, "finding"), heading(trend)),
    }];
    let failed = trend.runs.iter().filter(|run| run.verdict == Verdict::Fail).count();
    parts.extend((failed > 0).then(|| format!("{failed} failed")));
    if let Some(latest) = trend.runs.last() {
        parts.extend(match latest.verdict {
            Verdict::Fail => Some(format!("so did the latest, {}: {}", latest.name, latest_cause(trend))),
            Verdict::Warn => {
                Some(format!("the latest, {}, has a warning: {}", latest.name, latest_cause(trend)))
            }
            Verdict::Pass => None,
        });
    }
    if !trend.errors.is_empty() {
        parts.push(format!("{} could not be read", words::count(trend.errors.len(), "input")));
    }
    (Label::from(trend.outcome), parts.join("; "))
}

/// Why the latest run is a warning or a failure.
fn latest_cause(trend: &Trend) -> &str {
    match trend.runs.last() {
        Some(TrendRun { cause: Some(cause), .. }) => cause,
        Some(TrendRun { verdict: Verdict::Fail, .. }) => "it broke",
        _ => "there is no other run to compare it with",
    }
}

fn details(finding: &TrendFinding) -> impl Iterator<Item = String> {
    finding.evidence.iter().cloned().chain([format!("first in {}", finding.run)])
}

fn notes(trend: &Trend) -> impl Iterator<Item = String> {
    trend.notes.iter().map(|note| format!("Note: {note}."))
}

fn terminal(trend: &Trend, style: Style) -> String {
    if trend.runs.is_empty() {
        return String::new();
    }
    let is_wide = style.table_width() >= WIDE;
    let row = |finding: &TrendFinding| {
        let (beside, under) =
            if is_wide { (finding.sparkline.as_str(), None) } else { ("", Some(&finding.sparkline)) };
        GridRow {
            details: under.cloned().into_iter().chain(details(finding)).collect(),
            tone: (finding.severity > Severity::Info).then_some(Tone::Doubtful),
            ..GridRow::new([&finding.what, &finding.headline, beside])
        }
    };
    let mut text = String::new();
    if !trend.findings.is_empty() {
        let grid = Grid::new(&["What", "Finding", &heading(trend)], 1, trend.findings.iter().map(row));
        text = grid.with_wide_columns(&[0, 2]).render(style) + "\n";
    }
    text.extend(notes(trend).map(|note| style.paragraph(&note)));
    let (label, outcome) = outcome(trend);
    text + &style.last_line(label, &outcome)
}

fn markdown(trend: &Trend) -> String {
    let (label, outcome) = outcome(trend);
    let mut parts = vec![format!("### bootdiff trend: {label}\n\n{}.\n", text(&outcome))];
    if !trend.findings.is_empty() {
        let row = |finding: &TrendFinding| {
            let lines = [format!("**{}**", text(&finding.headline))]
                .into_iter()
                .chain(details(finding).map(|line| text(&line)));
            [text(&finding.what), lines.collect_vec().join("<br>"), format!("`{}`", finding.sparkline)]
        };
        parts.push(table(["What", "Finding", &heading(trend)], TABLE_SIZE, trend.findings.iter().map(row)));
    }
    let remarks =
        trend.errors.iter().map(|error| format!("Could not read {error}.")).chain(notes(trend)).collect_vec();
    if !remarks.is_empty() {
        parts.push(within(NOTES_SIZE, remarks.iter().map(|remark| format!("- {}\n", text(remark)))));
    }
    parts.join("\n")
}

/// A case for the latest run, and one for each finding.
fn test_suite(trend: &Trend) -> String {
    let failed =
        |kind: &str, message: &str| CaseStatus::Failed { kind: kind.to_owned(), message: plain(message) };
    let latest = TestCase {
        name: "the latest run".to_owned(),
        time: trend.runs.last().and_then(|run| run.took),
        status: match trend.latest_severity() {
            Some(severity) if severity >= trend.fails_on => failed("fail", latest_cause(trend)),
            _ if trend.runs.is_empty() => CaseStatus::Skipped("no run could be read"),
            _ => CaseStatus::Passed,
        },
        text: String::new(),
    };
    let case = |finding: &TrendFinding| TestCase {
        name: plain(&format!("{}: {}", finding.kind, finding.what)),
        time: None,
        status: match finding.severity >= trend.fails_on {
            true => failed(&finding.kind.to_string(), &finding.summary),
            false => CaseStatus::Passed,
        },
        text: [finding.summary.clone()]
            .into_iter()
            .chain(details(finding))
            .map(|line| plain(&line))
            .join("\n  "),
    };
    let cases = [latest].into_iter().chain(trend.findings.iter().map(case)).collect();
    junit::document(
        vec![Suite { name: "trend".to_owned(), baseline: None, time: None, cases }],
        &trend.errors,
    )
}

fn annotations(trend: &Trend) -> String {
    let annotation = |finding: &TrendFinding| Annotation {
        severity: finding.severity,
        properties: String::new(),
        title: format!("bootdiff {}", finding.kind),
        lines: [finding.summary.clone()].into_iter().chain(details(finding)).collect(),
    };
    let latest = trend.latest_severity().zip(trend.runs.last()).map(|(severity, run)| Annotation {
        severity,
        properties: String::new(),
        title: "bootdiff latest run".to_owned(),
        lines: vec![format!("{}: {}", run.name, latest_cause(trend))],
    });
    commands(
        latest.into_iter().chain(trend.findings.iter().map(annotation)).collect(),
        &trend.errors,
        &notes(trend).collect_vec(),
        outcome(trend),
    )
}
