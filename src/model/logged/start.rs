//! One start of an apiserver, and how it ended.

use std::time::Duration;

use crate::model::{Place, Problem};

/// One process, from its start to its end.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Start {
    pub at: Duration,
    /// `None` when the log begins later than the process.
    pub place: Option<Place>,
    pub served: Option<Duration>,
    /// When a graceful stop began.
    pub stopped: Option<Duration>,
    pub fatal: Option<Problem>,
}

impl Start {
    /// Whether the log shows its start, and no serving.
    pub fn never_served(&self) -> bool {
        self.place.is_some() && self.served.is_none()
    }
}
