//! One thing that changed in a history.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use strum::Display;

use super::Picture;
use super::history::RunHistory;
use crate::model::{Severity, optional_seconds};

/// One thing that changed in a history.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct TrendFinding {
    #[serde(rename = "type")]
    pub kind: TrendType,
    /// `info` for a change for the better, and otherwise `warning`.
    pub severity: Severity,
    /// The stage, component or problem.
    pub what: String,
    /// `what` and the finding, in one sentence.
    pub summary: String,
    /// The first run that shows the change.
    pub run: String,
    /// The subjects that the finding is about. For a stage, these are the milestones that mark its time.
    pub milestones: Vec<String>,
    /// For a step or a drift, the time before.
    #[serde(serialize_with = "optional_seconds")]
    #[schemars(with = "Option<f64>")]
    pub old: Option<Duration>,
    /// For a step or a drift, the time after.
    #[serde(serialize_with = "optional_seconds")]
    #[schemars(with = "Option<f64>")]
    pub new: Option<Duration>,
    /// More facts about the finding, such as what changed in the same run as a step.
    pub evidence: Vec<String>,
    /// The whole history as one line of characters.
    pub sparkline: String,
    /// The summary without `what`.
    #[serde(skip)]
    pub headline: String,
    /// A short form, for the evidence of a step in the same run.
    #[serde(skip)]
    pub brief: String,
    /// The index of `run`.
    #[serde(skip)]
    pub first: usize,
    #[serde(skip)]
    pub picture: Picture,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum TrendType {
    /// A time changed from one run to the next, and stayed at the new level.
    Step,
    /// A time changed a little in each of many runs.
    Drift,
    /// Something is in some runs and not in others.
    Flaky,
    /// Something is in every run from this one on.
    Appeared,
    /// Something is in no run from this one on.
    Disappeared,
    /// A version or another value changed, or one thing took another's place.
    Changed,
}

impl TrendFinding {
    pub(super) fn new(
        history: &RunHistory<'_>,
        kind: TrendType,
        first: usize,
        [what, headline]: [String; 2],
        picture: Picture,
    ) -> Self {
        Self {
            kind,
            severity: Severity::Warning,
            summary: format!("{what}: {headline}"),
            brief: format!("{what} {kind}"),
            what,
            run: history.runs[first].run.name.clone(),
            milestones: Vec::new(),
            old: None,
            new: None,
            evidence: Vec::new(),
            sparkline: picture.sparkline(history.runs.len()),
            headline,
            first,
            picture,
        }
    }
}
