//! The word that opens a verdict or a row, with the tone in which each format shows it.

use std::fmt;

use crate::compare::Verdict;
use crate::model::Severity;
use crate::series::CommandOutcome;

#[derive(Clone, Copy)]
pub(super) enum Tone {
    Bad,
    Doubtful,
    Good,
}

#[derive(Clone, Copy)]
pub(super) struct Label {
    pub word: &'static str,
    pub tone: Option<Tone>,
}

impl Label {
    pub fn for_severity(severity: Severity) -> Self {
        let (word, tone) = match severity {
            Severity::Info => ("info", None),
            Severity::Warning => ("warning", Some(Tone::Doubtful)),
            Severity::Error => ("error", Some(Tone::Bad)),
        };
        Self { word, tone }
    }
}

impl From<CommandOutcome> for Label {
    fn from(outcome: CommandOutcome) -> Self {
        let (word, tone) = match outcome {
            CommandOutcome::Pass => ("PASS", Tone::Good),
            CommandOutcome::Warn => ("WARN", Tone::Doubtful),
            CommandOutcome::Fail => ("FAIL", Tone::Bad),
            CommandOutcome::Error => ("ERROR", Tone::Bad),
        };
        Self { word, tone: Some(tone) }
    }
}

impl From<Verdict> for Label {
    fn from(verdict: Verdict) -> Self {
        Self::from(match verdict {
            Verdict::Pass => CommandOutcome::Pass,
            Verdict::Warn => CommandOutcome::Warn,
            Verdict::Fail => CommandOutcome::Fail,
        })
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.word)
    }
}
