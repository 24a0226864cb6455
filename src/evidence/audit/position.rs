//! When and where an event was logged.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use crate::model::Place;

/// Ordered by time, so that the order of lines and files changes nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    pub time: Timestamp,
    pub file: u32,
    pub line: u64,
}

impl Position {
    pub fn shift(&mut self, files: u32, lines: u64) {
        self.file += files;
        self.line += lines;
    }
}

/// The earlier of two, of which either may be unknown.
pub(super) fn earlier<T: Ord>(a: Option<T>, b: Option<T>) -> Option<T> {
    a.into_iter().chain(b).min()
}

/// Turns positions into a run's times and places.
pub(crate) struct Timeframe {
    /// The run's time zero.
    pub zero: Timestamp,
    /// The end of the window. Later creations and deletions are ignored.
    pub until: Timestamp,
    /// Each file's name, where the run has several.
    pub files: Vec<Option<Arc<str>>>,
}

impl Timeframe {
    pub fn at(&self, time: Timestamp) -> Duration {
        time.duration_since(self.zero).try_into().unwrap_or_default()
    }

    pub fn place(&self, position: Position) -> Place {
        Place {
            line: position.line,
            file: self.files.get(position.file as usize).cloned().flatten(),
            ..Place::default()
        }
    }
}
