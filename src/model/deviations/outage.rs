//! How an apiserver failed or restarted.

use std::time::Duration;

use crate::model::Problem;

/// A time in which one apiserver did not serve.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Outage {
    /// The apiserver's name, if the run has several.
    pub member: Option<String>,
    pub starts: usize,
    /// How many restarts the baseline expects.
    pub planned: usize,
    pub recovery: Recovery,
    pub shutdown: Shutdown,
    /// The problems that show why it failed: the underlying problem, and then the fatal error.
    pub reasons: Vec<Problem>,
    /// If no problem shows why, the last error that it logged shortly before its end.
    pub last_error: Option<Problem>,
    pub from: Duration,
    /// `Duration::MAX` if it did not come back.
    pub to: Duration,
    /// `scope: restart` expects restarts, so this outage is the cause of nothing.
    pub is_routine: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Recovery {
    StayedDown,
    CrashLoop,
    CameBack,
}

/// How the process ended. Of several starts, it is the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Shutdown {
    Graceful,
    /// With no message, after it had served.
    Killed,
    /// With a fatal error, or before it served.
    Failed,
}
