//! The outcome of a whole command. A report's heading and the exit status both come from this one value.

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::Severity;

/// The outcome of the command. It agrees with the exit status.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum CommandOutcome {
    /// Exit status 0, with nothing to look at.
    Pass,
    /// Exit status 0, with something that is less severe than `--fail-on`.
    Warn,
    /// Exit status 1.
    Fail,
    /// Exit status 2: some input could not be read.
    Error,
}

impl CommandOutcome {
    /// `fails_on` is `None` for `--fail-on never`. `errors` are the inputs that could not be read.
    pub fn new(worst: Option<Severity>, fails_on: Option<Severity>, errors: &[String]) -> Self {
        if !errors.is_empty() {
            Self::Error
        } else if fails_on.is_some() && worst >= fails_on {
            Self::Fail
        } else if worst >= Some(Severity::Warning) {
            Self::Warn
        } else {
            Self::Pass
        }
    }
}
