//! A source that could be read only in part.

use std::fmt;

use crate::model::Evidence;

/// An audit log or a dump that could be read only in part.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Damage {
    pub evidence: Evidence,
    pub file: String,
    /// What was wrong, and what to do.
    pub cause: String,
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.file, self.cause)
    }
}
