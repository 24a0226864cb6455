//! A report, and each run in it.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use super::deviation::Deviation;
use super::installs::Install;
use super::stages::{Incident, StageReport};
use crate::error::Error;
use crate::model::{Evidence, Finding, Severity, WhyNotChecked, seconds, words};

/// What `check` and `diff` found.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Report {
    /// The version of this format.
    pub schema: u32,
    /// The path of the baseline, if it is a file.
    pub baseline_file: Option<String>,
    /// In the order of the arguments, and by name within one.
    pub runs: Vec<RunReport>,
    /// What concerns all runs, such as a waiver that has expired.
    pub notes: Vec<String>,
    /// The inputs that could not be read.
    pub errors: Vec<String>,
}

impl Report {
    /// The worst verdict of any run.
    pub fn verdict(&self) -> Verdict {
        self.runs.iter().map(|run| run.verdict).max().unwrap_or(Verdict::Pass)
    }

    pub(crate) fn deviations(&self) -> impl Iterator<Item = &Deviation> {
        self.runs.iter().flat_map(|run| &run.deviations)
    }

    pub(crate) fn reaches(&self, severity: Option<Severity>) -> bool {
        severity.is_some_and(|severity| self.deviations().any(|deviation| deviation.severity >= severity))
    }
}

/// How a run came out, by its worst deviation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Nothing, or only info.
    Pass,
    /// A warning.
    Warn,
    /// An error.
    Fail,
}

impl Verdict {
    pub(crate) fn from_worst(worst: Option<Severity>) -> Self {
        match worst {
            Some(Severity::Error) => Self::Fail,
            Some(Severity::Warning) => Self::Warn,
            Some(Severity::Info) | None => Self::Pass,
        }
    }
}

/// Why one of several baselines judged a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Choice {
    /// The baseline's `clusters` name the run.
    Pin,
    /// The run differs least from this baseline. A run that lost a whole add-on may fit a smaller one.
    Nearest,
}

/// One run against one baseline.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct RunReport {
    /// The run's name.
    pub name: String,
    /// How it came out.
    pub verdict: Verdict,
    /// The run's Kubernetes version.
    pub version: Option<String>,
    /// What it was compared with, in words.
    pub against: String,
    /// The path of that baseline, if it is a file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline_file: Option<String>,
    /// Why it was that baseline, if there were several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) chosen_by: Option<Choice>,
    /// The time up to which it was checked.
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub checked_through: Duration,
    /// How many milestones the baseline requires.
    pub required: usize,
    /// How many of those the run has.
    pub matched: usize,
    /// One for each cause, the worst first.
    pub deviations: Vec<Deviation>,
    /// The baseline's stages, with the run's times.
    pub(crate) stages: Vec<StageReport>,
    /// What the log could not show.
    pub notes: Vec<String>,
    /// `required` counts the objects that have a health, and `matched` those that are well.
    #[serde(skip)]
    pub(crate) checks_only_health: bool,
    #[serde(skip)]
    pub(crate) sources: Vec<Evidence>,
    /// Both the run and the baseline show images.
    #[serde(skip)]
    pub(crate) compares_images: bool,
    #[serde(skip)]
    pub(crate) incidents: Vec<Incident>,
    #[serde(skip)]
    pub(crate) installs: Vec<Install>,
    /// The milestones of the baseline and of the run, as lines to diff.
    #[serde(skip)]
    pub(crate) sequences: Option<[Vec<String>; 2]>,
}

impl RunReport {
    /// What was checked, from which sources, and what was not.
    pub(crate) fn checked(&self) -> String {
        let has = |source| self.sources.contains(&source);
        let sources = words::and(self.sources.iter().map(|source| match source {
            Evidence::Log => "the log",
            Evidence::Audit => "the audit log",
            Evidence::Objects => "dumps",
        }));
        let ([one, several], unchecked) =
            match (has(Evidence::Log), has(Evidence::Audit), has(Evidence::Objects)) {
                _ if self.required == 0 => return "nothing could be compared".to_owned(),
                _ if self.checks_only_health => (["object", "objects"], "; only health was checked"),
                (_, false, false) => (["milestone", "milestones"], "; objects and health were not checked"),
                (false, false, true) => (["object", "objects"], "; the apiserver's start was not checked"),
                _ => (["milestone or object", "milestones and objects"], ""),
            };
        let through = Some(self.checked_through).filter(|time| !time.is_zero());
        let through = through.map(|time| format!(" through {}", words::offset(time))).unwrap_or_default();
        let things = if self.required == 1 { one } else { several };
        format!("{} {things} checked{through} in {sources}{unchecked}", self.required)
    }

    /// From the first record to the last milestone of any stage.
    pub(crate) fn took(&self) -> Option<Duration> {
        self.stages.iter().filter_map(|stage| Some(stage.from + stage.took?)).max()
    }

    /// Drops each row whose findings are all noise. `fleet` can tell that from the other runs.
    pub(crate) fn dismiss(&mut self, is_noise: impl Fn(&Finding) -> bool) {
        self.deviations.retain(|row| !row.findings.iter().all(&is_noise));
        self.verdict = Verdict::from_worst(self.deviations.iter().map(|row| row.severity).max());
    }

    /// The audit logs and dumps that could be read only in part.
    pub(crate) fn unreadable(&self) -> impl Iterator<Item = Error> {
        let findings = self.deviations.iter().flat_map(|row| &row.findings);
        let damaged = findings.filter_map(Finding::not_checked).flat_map(|it| match &it.why {
            WhyNotChecked::Damaged(files) => &files[..],
            _ => &[],
        });
        damaged.map(|damage| Error::log(&damage.file, &damage.cause))
    }

    pub(crate) fn count(&self, severity: Severity) -> usize {
        self.deviations.iter().filter(|deviation| deviation.severity == severity).count()
    }
}
