//! The word that opens a verdict or a row, with the tone in which each format shows it.

use std::fmt;

use crate::compare::Verdict;
use crate::model::Severity;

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
    /// In place of a verdict, where some input could not be read.
    pub const UNREAD: Self = Self { word: "ERROR", tone: Some(Tone::Bad) };

    pub fn of(verdict: Verdict) -> Self {
        let (word, tone) = match verdict {
            Verdict::Pass => ("PASS", Tone::Good),
            Verdict::Warn => ("WARN", Tone::Doubtful),
            Verdict::Fail => ("FAIL", Tone::Bad),
        };
        Self { word, tone: Some(tone) }
    }

    pub fn of_severity(severity: Severity) -> Self {
        let (word, tone) = match severity {
            Severity::Info => ("info", None),
            Severity::Warning => ("warning", Some(Tone::Doubtful)),
            Severity::Error => ("error", Some(Tone::Bad)),
        };
        Self { word, tone }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.word)
    }
}
