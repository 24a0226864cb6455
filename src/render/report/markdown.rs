//! A report as a pull request's comment.

use itertools::Itertools;

use super::distinct::{DistinctDeviation, distinct};
use super::presentation::Presentation;
use super::{phrases, timing};
use crate::compare::RunReport;
use crate::model::Severity;
use crate::render::label::Label;
use crate::render::markdown::{folded, table, text, within};
use crate::series::Odd;

/// GitHub refuses a comment over 65,536 characters (and a step summary over 1 MiB), so each part has a share of that.
const DEVIATIONS_SIZE: usize = 28_000;
const LIST_SIZE: usize = 7_000;
const SHORT_LIST_SIZE: usize = 4_000;
const MOST_ITEMS: usize = 12;
const MOST_MEMBERS: usize = 40;
/// Longer tables are folded away.
const SHORT: usize = 12;

pub(super) fn render(report: &Presentation<'_>) -> String {
    let (label, outcome) = phrases::outcome(report);
    let mut parts = vec![format!(
        "### bootdiff: {label}\n\n**{}**: {}.\n",
        text(&phrases::heading(report)),
        text(&outcome)
    )];
    let is_fleet = report.runs.len() > 1;
    if let Some(groups) = report.groups {
        parts.push(table(
            phrases::GROUP_HEADER,
            SHORT_LIST_SIZE,
            groups.iter().map(|group| phrases::group(group, MOST_ITEMS).map(|cell| text(&cell))),
        ));
        let members = |group| format!("- {}\n", text(&phrases::members(group, MOST_MEMBERS)));
        parts.push(within(SHORT_LIST_SIZE, groups.iter().map(members)));
        let odd = groups.iter().flat_map(|group| &group.odd).collect_vec();
        let line = |odd: &&Odd| format!("- **{}** {}\n", Label::from(odd.verdict), text(&odd.summary));
        parts.extend((!odd.is_empty()).then(|| within(SHORT_LIST_SIZE, odd.iter().map(line))));
    }
    if is_fleet {
        let row = |run: &RunReport| {
            [
                Label::from(run.verdict).word,
                &run.name,
                run.version.as_deref().unwrap_or_default(),
                &phrases::counts(run),
            ]
            .map(text)
        };
        let rows = report.runs.iter().sorted_by_key(|run| std::cmp::Reverse(run.verdict)).map(row);
        parts.push(folded(
            "All runs",
            report.runs.len() > SHORT,
            table(["Verdict", "Run", "Version", "Deviations"], LIST_SIZE, rows),
        ));
    }
    let shared = distinct(report);
    if !shared.is_empty() {
        let header = ["Severity", "Deviation", "What", "Expected", "Found", "Line"];
        parts.push(table(header, DEVIATIONS_SIZE, shared.iter().map(|shared| deviation(shared, is_fleet))));
    }
    if let Some(rows) = report.timing.filter(|rows| !rows.is_empty()) {
        let line = |line: timing::TimingLine<'_>| {
            let mut cells = line.cells.map(|cell| text(&cell));
            if let Some(row) = line.moved {
                cells[0] = format!("**{}**<br>{}", cells[0], text(&row.cause()));
            }
            cells
        };
        parts.push(table(timing::HEADER, LIST_SIZE, timing::lines(rows, false).into_iter().map(line)));
    }
    let remarks = report
        .errors
        .iter()
        .map(|error| format!("Could not read {error}."))
        .chain(phrases::notes(report))
        .collect_vec();
    if !remarks.is_empty() {
        parts.push(within(LIST_SIZE, remarks.iter().map(|remark| format!("- {}\n", text(remark)))));
    }
    parts.join("\n")
}

fn deviation(shared: &DistinctDeviation<'_>, is_fleet: bool) -> [String; 6] {
    let deviation = &*shared.deviation;
    let mut details = phrases::details(deviation, MOST_ITEMS);
    details.extend(phrases::file_and_line(deviation));
    details.extend(phrases::waiver_id(deviation));
    details.extend(phrases::record(deviation).filter(|_| deviation.severity > Severity::Info));
    details.extend(is_fleet.then(|| shared.runs_in_words("", MOST_ITEMS)));
    let what = std::iter::once(format!("**{}**", text(deviation.summary.trim())))
        .chain(details.iter().map(|detail| text(detail)))
        .join("<br>");
    let [expected, found] =
        [&deviation.expected, &deviation.found].map(|cell| text(cell.as_deref().unwrap_or_default()));
    [
        deviation.severity.to_string(),
        deviation.kind.to_string(),
        what,
        expected,
        found,
        phrases::line_cell(deviation),
    ]
}
