//! How an apiserver failed or restarted.

use std::time::Duration;

use crate::model::Problem;

/// A time in which one apiserver did not serve.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Outage {
    /// Given where the run has several.
    pub member: Option<String>,
    pub starts: usize,
    /// How many of them the baseline expects, the first aside.
    pub planned: usize,
    pub course: Course,
    pub manner: Manner,
    /// The problems that show why it failed: what it suffered from and then its fatal error.
    pub reasons: Vec<Problem>,
    /// If no problem shows why, the last error that it logged shortly before its end.
    pub last_error: Option<Problem>,
    pub from: Duration,
    /// `Duration::MAX` if it did not come back.
    pub to: Duration,
    /// The scope expects restarts, so it explains nothing.
    pub is_routine: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Course {
    StayedDown,
    CrashLoop,
    CameBack,
}

/// How the worst of some processes ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Manner {
    Graceful,
    /// With no word, after it had served.
    Killed,
    /// With a fatal error, or before it served.
    Failed,
}
