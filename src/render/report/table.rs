//! A report for a terminal.

use itertools::Itertools;

use super::distinct::{DistinctDeviation, distinct};
use super::phrases::SCREENFUL;
use super::presentation::Presentation;
use super::{phrases, timing};
use crate::compare::{Report, RunReport, Verdict};
use crate::model::{Severity, words};
use crate::render::grid::{Grid, GridRow};
use crate::render::label::{Label, Tone};
use crate::render::terminal::{Style, wrap};
use crate::series::{Group, StageTiming};

/// Below this width, Expected and Found go under the summary.
const WIDE: usize = 110;
/// Below this width, the deviation's type goes before its summary, and the list of runs has fewer columns.
const NARROW: usize = 64;
/// A longer value goes under the summary too, and not into Expected or Found.
const LONGEST_VALUE: usize = 22;
/// Names in a list, unless all are asked for.
const MOST_NAMES: usize = 300;
const MOST_ITEMS: usize = 24;

pub(super) fn render(report: &Presentation<'_>, style: Style) -> String {
    if report.runs.is_empty() {
        return String::new();
    }
    let folder = phrases::shared_folder(&report.runs);
    let mut parts = vec![style.paragraph(&phrases::heading(report))];
    parts.extend(report.groups.map(|all| groups(all, style)));
    // In `diff` and `fleet` each row names its runs, so a list of all runs would only repeat them.
    let rows_name_runs = report.timing.is_some() || report.groups.is_some();
    if report.runs.len() > 1 && (!rows_name_runs || style.verbose) {
        parts.push(runs(report, folder, style));
    }
    let shared = distinct(report);
    if !shared.is_empty() {
        parts.push(deviations(&shared, (report.runs.len() > 1).then_some(folder), style));
    }
    parts.extend(report.timing.filter(|rows| !rows.is_empty()).map(|rows| times(rows, style)));

    let mut end: String = phrases::notes(report).iter().map(|note| style.paragraph(note)).collect();
    let (label, outcome) = phrases::outcome(report);
    end += &style.last_line(label, &outcome);
    if let Some(command) = &report.accept {
        end += &style.command("If this is intended:", command);
    }
    parts.push(end);
    parts.join(if parts.len() > 2 { "\n" } else { "" })
}

fn runs(report: &Report, folder: &str, style: Style) -> String {
    let with = |verdict| report.runs.iter().filter(move |run| run.verdict == verdict);
    // Each verdict gets a line per run while they all fit a screen, the worst first.
    let has_lines = |verdict| {
        style.verbose || report.runs.iter().filter(|run| run.verdict >= verdict).count() <= SCREENFUL
    };
    let lined = [Verdict::Fail, Verdict::Warn, Verdict::Pass]
        .into_iter()
        .filter(|&verdict| has_lines(verdict))
        .collect_vec();
    let row = |run: &RunReport| {
        let has_room = style.table_width() >= NARROW;
        let version = run.version.as_deref().filter(|_| has_room).unwrap_or_default();
        // A run of dumps alone has no time.
        let through = Some(run.checked_through).filter(|time| has_room && !time.is_zero());
        let through = through.map(words::offset).unwrap_or_default();
        let cells = [
            Label::from(run.verdict).word,
            &run.name[folder.len()..],
            version,
            &phrases::counts(run),
            &through,
        ];
        GridRow { tone: Label::from(run.verdict).tone, ..GridRow::new(cells) }
    };
    let rows = report.runs.iter().filter(|run| lined.contains(&run.verdict)).map(row).collect_vec();
    let mut text = if folder.is_empty() { String::new() } else { style.paragraph(&format!("In {folder}")) };
    if !rows.is_empty() {
        text += &Grid::new(&["Verdict", "Run", "Version", "Deviations", "Through"], 1, rows).render(style);
    }
    for verdict in
        [Verdict::Fail, Verdict::Warn, Verdict::Pass].into_iter().filter(|verdict| !lined.contains(verdict))
    {
        let names = with(verdict).map(|run| &run.name[folder.len()..]).collect_vec();
        if !names.is_empty() {
            let (label, count) = (Label::from(verdict), names.len());
            let names = match report.runs.len() - count {
                0 => "all runs".to_owned(),
                others if others < count && others <= MOST_NAMES => "all other runs".to_owned(),
                _ => words::some(names, MOST_NAMES),
            };
            let lead = format!(" {} ({count}) ", style.label(label));
            text += &(wrap(&names, style.table_width(), &lead, "   ") + "\n");
        }
    }
    text
}

/// `folder` is given for a fleet, whose rows name their runs.
fn deviations(shared: &[DistinctDeviation<'_>], folder: Option<&str>, style: Style) -> String {
    let rows = shared.iter().map(|shared| deviation(shared, folder, style));
    Grid::new(&["Severity", "Deviation", "What", "Expected", "Found", "Line"], 2, rows).render(style)
}

fn deviation(shared: &DistinctDeviation<'_>, folder: Option<&str>, style: Style) -> GridRow {
    let deviation = &*shared.deviation;
    let most = if style.verbose { usize::MAX } else { MOST_ITEMS };
    let values = [&deviation.expected, &deviation.found].map(|value| value.as_deref().unwrap_or_default());
    let values_fit = style.table_width() >= WIDE && values.iter().all(|value| value.len() <= LONGEST_VALUE);

    let mut details = Vec::new();
    if !values_fit && !deviation.summary_has_values {
        details.extend(phrases::expected_and_found(deviation));
    }
    if deviation.severity > Severity::Info || deviation.waived.is_some() || style.verbose {
        details.extend(phrases::details(deviation, most));
    }
    details.extend(phrases::file_and_line(deviation));
    details.extend(phrases::record(deviation).filter(|_| style.verbose));
    details.extend(folder.map(|folder| shared.runs_in_words(folder, most)));

    let (kind, what) = match style.table_width() < NARROW {
        true => (String::new(), format!("{}: {}", deviation.kind, deviation.summary)),
        false => (deviation.kind.to_string(), deviation.summary.clone()),
    };
    let [expected, found] = if values_fit { values } else { ["", ""] };
    let label = Label::for_severity(deviation.severity);
    let cells = [label.word, &kind, &what, expected, found, &phrases::line_cell(deviation)];
    GridRow { details, unwrapped: phrases::waiver_id(deviation), tone: label.tone, ..GridRow::new(cells) }
}

fn times(rows: &[StageTiming], style: Style) -> String {
    let row = |line: timing::TimingLine<'_>| GridRow {
        details: line.moved.filter(|row| !row.is_whole()).map(|row| row.cause()).into_iter().collect(),
        tone: line.moved.map(|row| if row.new > row.old { Tone::Doubtful } else { Tone::Good }),
        ..GridRow::new(line.cells)
    };
    Grid::new(&timing::HEADER, 0, timing::lines(rows, style.verbose).into_iter().map(row))
        .with_wide_columns(&[3])
        .render(style)
}

fn groups(groups: &[Group], style: Style) -> String {
    let (most_items, most_names) =
        if style.verbose { (usize::MAX, usize::MAX) } else { (MOST_ITEMS, SCREENFUL) };
    let rows = groups.iter().map(|group| GridRow::new(phrases::group(group, most_items)));
    let mut text = Grid::new(&phrases::GROUP_HEADER, 3, rows).with_wide_columns(&[0]).render(style) + "\n";
    for group in groups {
        text += &(wrap(&phrases::members(group, most_names), style.table_width(), " ", "   ") + "\n");
    }
    let odd = groups.iter().flat_map(|group| &group.odd).sorted_by_key(|odd| std::cmp::Reverse(odd.verdict));
    let (count, most) = (odd.len(), if style.verbose { usize::MAX } else { SCREENFUL });
    text.extend((count > 0).then_some('\n'));
    for odd in odd.take(most) {
        let lead = format!(" {}  ", style.label(Label::from(odd.verdict)));
        text += &(wrap(&odd.summary, style.table_width(), &lead, "       ") + "\n");
    }
    text.extend((count > most).then(|| format!(" and {} more; -v lists them\n", count - most)));
    text
}
