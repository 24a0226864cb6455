//! `trend`: what changed in a series of runs, and when.
//!
//! `history` orders and judges the runs. `tracked` finds the runs that have each milestone, object and problem,
//! `presence` decides whether it appeared, disappeared or is flaky, and `inventory` words that. `values` finds
//! changed versions and settings. `stage_times` finds steps and drifts with the statistics in `change_points`.

mod change_points;
mod finding;
mod history;
mod inventory;
mod picture;
mod presence;
mod stage_times;
mod tracked;
mod values;

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use finding::TrendFinding;
pub(crate) use picture::Picture;

use self::history::RunHistory;
use super::CommandOutcome;
use crate::baseline::Baseline;
use crate::compare::{CompareOptions, Verdict};
use crate::model::thresholds::{FEWEST_RUNS, SETTLED_RUNS};
use crate::model::{Run, Severity, WallClock, optional_seconds, words};

/// What `trend` found.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Trend {
    /// The version of this format.
    schema: u32,
    /// How the command came out, as its exit status says.
    pub outcome: CommandOutcome,
    /// The runs, in the order of their clocks.
    pub runs: Vec<TrendRun>,
    /// Steps and drifts first, and then in the order in which they began.
    pub findings: Vec<TrendFinding>,
    /// Limits of the analysis, such as too few runs to find a step.
    pub notes: Vec<String>,
    /// The inputs that could not be read.
    pub errors: Vec<String>,
    /// The lowest severity that counts as a failure in JUnit, which has no warnings.
    #[serde(skip)]
    pub fails_on: Severity,
}

/// One run of a history.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct TrendRun {
    pub name: String,
    /// The clock time of its first record.
    pub began: Option<WallClock>,
    pub version: Option<String>,
    /// The verdict against the baseline. Without a baseline, a run fails only if it is broken or stopped early.
    pub verdict: Verdict,
    /// The summary of its worst deviation, unless it passed.
    pub cause: Option<String>,
    /// The time of the whole bring-up, unless it broke or stopped early.
    #[serde(serialize_with = "optional_seconds")]
    #[schemars(with = "Option<f64>")]
    pub took: Option<Duration>,
}

impl Trend {
    /// `errors` are the inputs that could not be read. `fails_on` is `None` for `--fail-on never`.
    pub fn new(
        runs: &[Run],
        errors: Vec<String>,
        baseline: Option<&Baseline>,
        options: CompareOptions,
        fails_on: Option<Severity>,
    ) -> Self {
        let history = RunHistory::new(runs, baseline, options);
        let changes = inventory::findings(&history);
        let mut findings = stage_times::findings(&history, &changes);
        findings.extend(changes);
        let runs: Vec<_> = history.runs.iter().map(|judged| judged.summary()).collect();
        let worst = findings.iter().map(|finding| finding.severity).chain(latest_severity(&runs)).max();
        Self {
            schema: 1,
            outcome: CommandOutcome::new(worst, fails_on, &errors),
            runs,
            findings,
            notes: notes(&history),
            errors,
            fails_on: fails_on.unwrap_or(Severity::Error),
        }
    }

    pub fn latest_severity(&self) -> Option<Severity> {
        latest_severity(&self.runs)
    }
}

/// The severity of the latest run, or `None` if it passed. A single run is a warning, since nothing was
/// compared.
fn latest_severity(runs: &[TrendRun]) -> Option<Severity> {
    match runs.last()?.verdict {
        Verdict::Fail => Some(Severity::Error),
        Verdict::Warn => Some(Severity::Warning),
        Verdict::Pass => (runs.len() == 1).then_some(Severity::Warning),
    }
}

fn notes(history: &RunHistory<'_>) -> Vec<String> {
    let broken = history.runs.iter().filter(|judged| judged.is_broken()).count();
    let whole = history.runs.iter().filter(|judged| !judged.is_broken());
    let timed = whole
        .filter(|judged| judged.run.served_at().is_some() || !judged.run.startups.all.is_empty())
        .count();
    let mut notes = Vec::new();
    if history.runs.iter().any(|judged| judged.run.began.is_none()) {
        notes.push("not every run has a clock, so they are in the order in which they were given".to_owned());
    }
    if broken > 0 {
        notes.push(format!(
            "the times and contents of {} that broke were left out",
            words::count(broken, "run")
        ));
    }
    let (for_doubling, for_less) = (SETTLED_RUNS + FEWEST_RUNS, 2 * SETTLED_RUNS);
    let runs = words::count(timed, "timed run");
    if timed < for_doubling {
        notes.push(format!(
            "with {runs} there are too few runs to tell a step from noise; it takes {for_doubling} to find a time that doubled, and {for_less} to find a smaller step"
        ));
    } else if timed < for_less {
        notes.push(format!("{runs} can show a time that doubled; a smaller step needs {for_less} runs"));
    }
    notes
}
