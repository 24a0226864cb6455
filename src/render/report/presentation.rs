//! A report, with what its command adds to it.

use std::ops::Deref;

use schemars::JsonSchema;
use serde::Serialize;

use crate::compare::Report;
use crate::model::Severity;
use crate::series::{CommandOutcome, Group, StageTiming};

/// What `check`, `diff` and `fleet` found.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Report")]
pub(crate) struct Presentation<'a> {
    #[serde(flatten)]
    pub report: &'a Report,
    /// How the command came out, as its exit status says.
    pub outcome: CommandOutcome,
    /// For `diff`, the stages that both sides have a time for, and then the whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timing: Option<&'a [StageTiming]>,
    /// For `fleet`, the groups of like runs, the largest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<&'a [Group]>,
    /// The command that would accept the deviations.
    #[serde(skip)]
    pub accept: Option<String>,
    /// The least severity that a format with no warnings shows as a failure.
    #[serde(skip)]
    pub fails_on: Severity,
}

impl<'a> Presentation<'a> {
    pub fn new(report: &'a Report, fails_on: Option<Severity>) -> Self {
        Self {
            report,
            outcome: CommandOutcome::new(
                report.deviations().map(|row| row.severity).max(),
                fails_on,
                &report.errors,
            ),
            timing: None,
            groups: None,
            accept: None,
            fails_on: fails_on.unwrap_or(Severity::Error),
        }
    }

    /// The report of `diff`, in which a stage that got slower counts as a deviation does.
    pub fn with_timing(report: &'a Report, timing: &'a [StageTiming], fails_on: Option<Severity>) -> Self {
        let deviations = report.deviations().map(|row| row.severity);
        let worst = deviations.chain(timing.iter().map(|row| row.severity)).max();
        let outcome = CommandOutcome::new(worst, fails_on, &report.errors);
        Self { timing: Some(timing), outcome, ..Self::new(report, fails_on) }
    }

    pub(super) fn slowdowns(&self) -> impl Iterator<Item = &StageTiming> {
        self.timing.into_iter().flatten().filter(|row| row.severity > Severity::Info)
    }
}

impl Deref for Presentation<'_> {
    type Target = Report;

    fn deref(&self) -> &Report {
        self.report
    }
}
