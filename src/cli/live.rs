//! Shows the progress of `check --follow` on stderr: a checklist on a terminal, and otherwise a line for each
//! stage.

use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::Session;
use crate::compare::{Deviation, Report, RunReport, StageReport, StageState};
use crate::error::Error;
use crate::evidence::Gathered;
use crate::follow;
use crate::follow::{Progress, Watch};
use crate::model::{Run, Takes, words};
use crate::render::plain;

pub(super) fn follow(session: &Session, watch: &Watch<'_>) -> (Report, Vec<Error>) {
    let is_interrupted = Arc::new(AtomicBool::new(false));
    // SIGHUP is not handled, so that `nohup` still works.
    for signal in [SIGINT, SIGTERM] {
        if let Err(error) = signal_hook::flag::register(signal, Arc::clone(&is_interrupted)) {
            session.complain(&format!("an interrupt will not print a report: {error}"));
        }
    }
    let (report, gathered) = match io::stderr().is_terminal() {
        true => follow_with_checklist(watch, &is_interrupted),
        false => follow_with_lines(session, watch, &is_interrupted),
    };
    session.print_notices(&gathered);
    (report, gathered.errors)
}

/// Prints a line for each completed stage and each thing that is waited for, for a CI log.
fn follow_with_lines(
    session: &Session,
    watch: &Watch<'_>,
    is_interrupted: &AtomicBool,
) -> (Report, Gathered<Run>) {
    let mut printed_stages = HashSet::new();
    let mut printed_rows = HashSet::new();
    let mut last_waiting = String::new();
    follow::follow(watch, is_interrupted, |progress| {
        let runs = &progress.report.runs;
        if let Some(line) = waiting_line(progress, watch).filter(|line| *line != last_waiting) {
            session.tell(&line);
            last_waiting = line;
        }
        for run in runs {
            let in_run = if runs.len() > 1 { format!(" in {}", run.name) } else { String::new() };
            for stage in &run.stages {
                if let Some(end) = completed_at(stage)
                    && printed_stages.insert((run.name.clone(), stage.name.clone()))
                {
                    session.tell(&format!("stage {} done at {}{in_run}", stage.name, words::offset(end)));
                }
            }
        }
        let has_all_stages = !runs.iter().flat_map(|run| &run.stages).any(is_awaited);
        if has_all_stages || watch.cluster.is_some() {
            for row in progress.outstanding.iter().filter(|row| printed_rows.insert(row.id.clone())) {
                session.tell(&format!("Waiting while {}", row.summary));
            }
        }
    })
}

fn follow_with_checklist(watch: &Watch<'_>, is_interrupted: &AtomicBool) -> (Report, Gathered<Run>) {
    let display = ProgressBar::new_spinner().with_style(
        ProgressStyle::with_template("{msg}").unwrap_or_else(|_| ProgressStyle::default_spinner()),
    );
    let outcome = follow::follow(watch, is_interrupted, |progress| {
        let text = screen(progress, watch);
        if text != display.message() {
            display.set_message(text);
        }
    });
    display.finish_and_clear();
    outcome
}

fn is_awaited(stage: &StageReport) -> bool {
    matches!(stage.state, StageState::Missing | StageState::Partial)
}

/// When a stage was completed.
fn completed_at(stage: &StageReport) -> Option<Duration> {
    stage.took.filter(|_| stage.state == StageState::Complete).map(|took| stage.from + took)
}

fn screen(progress: &Progress<'_>, watch: &Watch<'_>) -> String {
    // Of several runs, only the one that is furthest behind is shown.
    let slowest = progress.report.runs.iter().min_by_key(|run| run.matched);
    let mut lines = slowest.map_or_else(Vec::new, |run| checklist(run, &progress.outstanding, watch));
    lines.extend(waiting_line(progress, watch));
    let done = slowest
        .filter(|_| watch.cluster.is_none())
        .map_or(0, |run| listed_stages(run).map_while(completed_at).count());
    let (width, height) = terminal_size::terminal_size_of(io::stderr())
        .map_or((80, 24), |(width, height)| (width.0.into(), height.0.into()));
    // On a short screen, the stages that are done scroll away first.
    let hidden = lines.len().saturating_sub(usize::max(height, 3) - 2).min(done);
    let fitted: Vec<String> = lines[hidden..]
        .iter()
        .map(|line| plain(line).chars().take(usize::max(width, 2) - 1).collect())
        .collect();
    fitted.join("\n")
}

/// The message to show while there is no input.
fn waiting_line(progress: &Progress<'_>, watch: &Watch<'_>) -> Option<String> {
    if let Some(error) = progress.cluster_error {
        return Some(format!("Waiting for {error}"));
    }
    let awaited = if progress.awaits_start { "next start" } else { "log" };
    let places = words::some(watch.paths.iter().map(|path| path.display()), 3);
    progress.report.runs.is_empty().then(|| format!("Waiting for kube-apiserver's {awaited} in {places}"))
}

/// The stages that have a line in the checklist.
fn listed_stages(run: &RunReport) -> impl Iterator<Item = &StageReport> {
    run.stages.iter().filter(|stage| !matches!(stage.state, StageState::Unexpected | StageState::Unjudged))
}

fn checklist(run: &RunReport, awaited: &[&Deviation], watch: &Watch<'_>) -> Vec<String> {
    // `--cluster` sees only the cluster's current state, so it has no stages to list.
    let stages: Vec<_> = listed_stages(run).filter(|_| watch.cluster.is_none()).collect();
    let current = stages.iter().position(|stage| stage.state != StageState::Complete);
    let mut lines: Vec<_> = stages
        .iter()
        .enumerate()
        .map(|(index, stage)| match completed_at(stage) {
            Some(end) => format!(" ✓ {} ({})", stage.name, words::offset(end)),
            None if Some(index) != current => format!(" · {}", stage.name),
            None if index == 0 => format!(" ▸ {}: waiting for it to serve", stage.name),
            None => format!(" ▸ {}: waiting for {}", stage.name, words::some(&stage.awaits, 2)),
        })
        .collect();

    let now = Duration::from_secs(run.checked_through.as_secs());
    let is_unfinished = |stage: &&&StageReport| stage.state != StageState::Complete;
    let outlook = match current {
        Some(current) => {
            let rest: Duration =
                stages.iter().filter(is_unfinished).filter_map(|stage| stage.takes).map(Takes::middle).sum();
            match (stages[current].from + rest).checked_sub(now) {
                Some(left) => {
                    format!("usually about {} left", whole_seconds(left + Duration::from_secs(1)))
                }
                None => "taking longer than usual".to_owned(),
            }
        }
        None => match awaited {
            [] => "all there; watching a little longer".to_owned(),
            rows => format!("waiting while {}", words::some(rows.iter().map(|row| &row.summary), 1)),
        },
    };
    lines.push(if watch.cluster.is_some() { outlook } else { format!("+{}: {outlook}", whole_seconds(now)) });
    lines
}

/// A time without tenths of a second, which would flicker.
fn whole_seconds(time: Duration) -> String {
    match time.as_secs() {
        seconds @ ..60 => format!("{seconds}s"),
        seconds => words::time(Duration::from_secs(seconds)),
    }
}
