//! A diff's table of times, in words that every format uses.

use std::time::Duration;

use itertools::Itertools;

use crate::model::thresholds::SHIFT_FACTOR;
use crate::model::words;
use crate::series::{Speed, StageTiming};

pub(super) const HEADER: [&str; 5] = ["Stage", "Old", "New", "Change", "In"];

/// One line of the table.
pub(super) struct TimingLine<'a> {
    pub cells: [String; 5],
    /// The stage, if its time moved.
    pub moved: Option<&'a StageTiming>,
}

/// A line for each stage whose time changed, one for all the others unless `each_stage`, and the total.
pub(super) fn lines(timing: &[StageTiming], each_stage: bool) -> Vec<TimingLine<'_>> {
    let (whole, stages): (Vec<_>, Vec<_>) = timing.iter().partition(|row| row.is_whole());
    let (same, moved): (Vec<_>, Vec<_>) = stages.iter().copied().partition(|row| row.verdict == Speed::Same);
    if each_stage || same.len() < 2 {
        return timing.iter().map(line).collect();
    }
    let name = format!("{} {}", same.len(), if moved.is_empty() { "stages" } else { "other stages" });
    let [old, new]: [Duration; 2] =
        [same.iter().map(|row| row.old).sum(), same.iter().map(|row| row.new).sum()];
    // A stage is judged relative to the others, so on a slower host all can take longer and none be `slower`.
    let have_moved = whole.iter().any(|whole| whole.verdict != Speed::Same)
        && old.max(new) > old.min(new).mul_f64(SHIFT_FACTOR);
    let change =
        if have_moved { format!("{}, all alike", difference(old, new)) } else { no_change(&same).to_owned() };
    let rest =
        TimingLine { cells: [name, words::time(old), words::time(new), change, String::new()], moved: None };
    moved.into_iter().map(line).chain([rest]).chain(whole.into_iter().map(line)).collect_vec()
}

fn line(row: &StageTiming) -> TimingLine<'_> {
    let cells = [
        row.stage.clone(),
        words::time(row.old),
        words::time(row.new),
        change(row),
        runs(row).unwrap_or_default(),
    ];
    TimingLine { cells, moved: (row.verdict != Speed::Same).then_some(row) }
}

pub(super) fn change(row: &StageTiming) -> String {
    if row.verdict == Speed::Same { no_change(&[row]).to_owned() } else { difference(row.old, row.new) }
}

/// What is said of stages that were not found to be slower or faster.
fn no_change(rows: &[&StageTiming]) -> &'static str {
    if rows.iter().any(|row| row.has_enough_runs) { "within noise" } else { "too few runs to tell" }
}

/// `+1m41s (+70%)`.
fn difference(old: Duration, new: Duration) -> String {
    let (sign, by) = (if new > old { '+' } else { '-' }, new.abs_diff(old));
    match by.div_duration_f64(old) * 100.0 {
        percent if percent < 1000.0 => format!("{sign}{} ({sign}{percent:.0}%)", words::time(by)),
        _ => format!("{sign}{}", words::time(by)),
    }
}

pub(super) fn runs(row: &StageTiming) -> Option<String> {
    Some(format!("{} of {} runs", row.runs.filter(|_| row.of > 1)?, row.of))
}

/// For a format that has no table.
pub(super) fn sentence(row: &StageTiming) -> String {
    let runs = runs(row).map(|runs| format!(", in {runs}")).unwrap_or_default();
    let holdup = row.holdup.as_ref().map(|holdup| format!("; {holdup}")).unwrap_or_default();
    format!(
        "{} went from {} to {}: {}{runs}{holdup}",
        row.wait,
        words::time(row.old),
        words::time(row.new),
        change(row)
    )
}
