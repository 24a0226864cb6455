//! The wording that all formats share. Nothing here is escaped.

use itertools::Itertools;

use super::items;
use super::presentation::Presentation;
use crate::compare::{Deviation, Pointer, RunReport, Verdict};
use crate::model::{Severity, words};
use crate::render::label::Label;
use crate::series::Group;

/// With more runs than this, those with the same verdict are listed together.
pub(super) const SCREENFUL: usize = 40;
pub(super) const GROUP_HEADER: [&str; 4] = ["Group", "Runs", "Version", "Compared with the first group"];
const NOT_IN_A_LOG: &str = "Images, CRD schemas and pod health are not visible in an apiserver log.";

pub(super) fn heading(report: &Presentation<'_>) -> String {
    if let Some(groups) = report.groups {
        return format!(
            "{} in {}",
            words::count(report.runs.len(), "run"),
            words::count(groups.len(), "group")
        );
    }
    match (&report.runs[..], report.runs.iter().map(|run| &run.against).all_equal_value()) {
        ([run], _) => format!("{} against {}", run.name, run.against),
        (runs, Ok(against)) => format!("{} runs against {against}", runs.len()),
        ([], _) => "No run could be read".to_owned(),
        (runs, _) if runs.iter().any(|run| run.chosen_by.is_some()) => {
            let counts = runs.iter().map(|run| &run.against).sorted().dedup_with_count();
            let shares = counts.map(|(count, against)| format!("{count} against {against}")).join("; ");
            format!("{} runs: {shares}", runs.len())
        }
        (runs, _) => format!("{} runs against stock Kubernetes", runs.len()),
    }
}

/// `2 errors, 1 warning`.
pub(super) fn counts(run: &RunReport) -> String {
    let counts = [(Severity::Error, "error"), (Severity::Warning, "warning")]
        .map(|(severity, noun)| (run.count(severity), noun));
    counts
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| words::count(count, noun))
        .join(", ")
}

pub(super) fn run_outcome(run: &RunReport) -> String {
    [counts(run), run.checked()].into_iter().filter(|part| !part.is_empty()).join("; ")
}

/// The report's last line: a label, and the text that follows it.
pub(super) fn outcome(report: &Presentation<'_>) -> (Label, String) {
    let with = |verdict| report.runs.iter().filter(|run| run.verdict == verdict).count();
    let text = match &report.runs[..] {
        [run] => run_outcome(run),
        runs if report.timing.is_some() && report.verdict() == Verdict::Pass => {
            format!("all {} runs have what the old side has", runs.len())
        }
        runs => format!(
            "{} failed, {} warned and {} passed, of {} runs",
            with(Verdict::Fail),
            with(Verdict::Warn),
            with(Verdict::Pass),
            runs.len()
        ),
    };
    let slower = report.slowdowns().filter(|row| !row.is_whole()).map(|row| &row.stage).collect_vec();
    let text = match report.slowdowns().next() {
        Some(whole) if slower.is_empty() => format!("{} got slower; {text}", whole.wait),
        Some(_) => format!("{} got slower; {text}", words::some(slower, 3)),
        None => text,
    };
    let text = match report.errors.len() {
        0 => text,
        unread => format!("{} could not be read; of the rest, {text}", words::count(unread, "input")),
    };
    (Label::from(report.outcome), text)
}

/// Every note once.
pub(super) fn notes(report: &Presentation<'_>) -> Vec<String> {
    const MOST: usize = 20;
    let run_notes = report.runs.iter().flat_map(|run| &run.notes).unique().collect_vec();
    let more = (run_notes.len() > MOST)
        .then(|| format!("the JSON report has {} more notes", run_notes.len() - MOST));
    let notes = report.notes.iter().chain(run_notes.into_iter().take(MOST)).chain(&more);
    let notes = notes.map(|note| format!("Note: {note}.")).collect_vec().into_iter();
    let lacks_images = !report.runs.iter().all(|run| run.compares_images);
    notes.chain((report.timing.is_some() && lacks_images).then(|| NOT_IN_A_LOG.to_owned())).collect()
}

/// The folder that all runs are in, which need not be repeated in a long list.
pub(super) fn shared_folder(runs: &[RunReport]) -> &str {
    let first = runs.first().filter(|_| runs.len() > SCREENFUL).map_or("", |run| run.name.as_str());
    let mut folders = first.rmatch_indices('/').map(|(at, _)| &first[..=at]);
    folders.find(|folder| runs.iter().all(|run| run.name.starts_with(folder))).unwrap_or_default()
}

/// The cells under [`GROUP_HEADER`].
pub(super) fn group(group: &Group, most: usize) -> [String; 4] {
    let odd = if group.odd.is_empty() { String::new() } else { format!(" ({} odd)", group.odd.len()) };
    [
        group.name.clone(),
        format!("{}{odd}", group.runs.len()),
        words::some(&group.versions, 3),
        group.difference.summary(most),
    ]
}

/// A group and how it differs, for a format that has no table.
pub(super) fn group_sentence(group: &Group) -> String {
    const MOST: usize = 20;
    let about = [words::count(group.runs.len(), "run")].iter().chain(&group.versions).join(", ");
    match group.difference.summary(MOST) {
        summary if summary.is_empty() => format!("{} ({about})", group.name),
        summary => format!("{} ({about}), compared with the largest group, {summary}", group.name),
    }
}

/// `In edge: edge-01, edge-02`.
pub(super) fn members(group: &Group, most: usize) -> String {
    format!("In {}: {}", group.name, words::some(&group.clusters, most))
}

/// The Line column. It is empty where the run has several files, since a number alone would not say which.
pub(super) fn line_cell(deviation: &Deviation) -> String {
    if deviation.pointer.file.is_some() {
        return String::new();
    }
    // Where the log has lost its line ends, only the clock time finds the record.
    let place = match deviation.clock.filter(|_| deviation.shares_line) {
        Some(clock) => Some(clock.time_of_day()),
        None => deviation.pointer.line.map(|line| line.to_string()),
    };
    let after = if deviation.pointer.is_before { "after " } else { "" };
    place.map(|place| format!("{after}{place}")).unwrap_or_default()
}

/// The record that shows it, as `logged Mar 3 10:00:04.120: …`.
pub(super) fn record(deviation: &Deviation) -> Option<String> {
    let record = deviation.record.as_deref()?.split_whitespace().join(" ");
    let when =
        deviation.clock.map(|clock| format!(" {} {}", clock.day(), clock.time_of_day())).unwrap_or_default();
    Some(format!(
        "{}{when}: {record}",
        if deviation.pointer.is_before { "last before it, logged" } else { "logged" }
    ))
}

/// `in audit.log, line 12`.
pub(super) fn place(pointer: &Pointer, file: &str) -> Option<String> {
    pointer.line.map(|_| format!("in {file}, {}", line_in_words(pointer)))
}

pub(super) fn line_in_words(pointer: &Pointer) -> String {
    pointer
        .line
        .map(|line| format!("{}line {line}", if pointer.is_before { "after " } else { "" }))
        .unwrap_or_default()
}

/// `expected 1.4s to 3.1s, found 52.2s`.
pub(super) fn expected_and_found(deviation: &Deviation) -> Option<String> {
    let parts = [("expected", &deviation.expected), ("found", &deviation.found)];
    Some(parts.into_iter().filter_map(|(word, text)| Some(format!("{word} {}", text.as_ref()?))).join(", "))
        .filter(|text| !text.is_empty())
}

/// A bundle's paths fill several lines. The pod and the file are enough to find one, and the JSON has it whole.
fn abridged(path: &str) -> String {
    const LONGEST: usize = 100;
    let Some((folders, file)) = path.rsplit_once('/').filter(|_| path.len() > LONGEST) else {
        return path.to_owned();
    };
    let (above, parent) = folders.rsplit_once('/').unwrap_or(("", folders));
    match folders.rsplit('/').find(|folder| folder.contains("apiserver-")) {
        Some(pod) if pod != parent => format!("…/{pod}/…/{parent}/{file}"),
        _ if above.is_empty() => path.to_owned(),
        _ => format!("…/{parent}/{file}"),
    }
}

/// The deviation's place, if the run has several files.
pub(super) fn file_and_line(deviation: &Deviation) -> Option<String> {
    let file = abridged(deviation.pointer.file.as_ref()?);
    match deviation.clock.filter(|_| deviation.shares_line) {
        Some(clock) => Some(format!("in {file}, at {}", clock.time_of_day())),
        None => place(&deviation.pointer, &file),
    }
}

/// What goes under a summary: its items, with at most `most` names in a list, its evidence and its advice.
pub(super) fn details(deviation: &Deviation, most: usize) -> Vec<String> {
    let mut lines = items::lines(deviation, most);
    lines.extend(deviation.evidence.iter().cloned());
    lines.extend(deviation.waived.iter().map(|reason| format!("waived: {reason}")));
    lines.extend(deviation.advice.iter().map(|advice| format!("advice: {advice}")));
    lines
}

/// The id to give to `bootdiff waive`, if the deviation can be waived.
pub(super) fn waiver_id(deviation: &Deviation) -> Option<String> {
    deviation.is_waivable.then(|| format!("id: {}", words::shell(&deviation.id)))
}
