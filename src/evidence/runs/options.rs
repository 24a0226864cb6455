//! What a user can say about how logs become runs.

use std::sync::atomic::AtomicU64;
use std::time::Duration;

use strum::{EnumMessage, EnumString, IntoStaticStr};

use crate::input::{Exclusion, Location, Reader};
use crate::model::EvidenceSet;

/// Which apiservers are members of one cluster.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, IntoStaticStr, EnumString, EnumMessage)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Merge {
    /// Those that list each other as peers, or share a dump or an audit log, are one run.
    #[default]
    Auto,
    /// Each apiserver is a run of its own.
    None,
    /// All of them are one run.
    All,
    /// Those under one path are one run.
    Each,
}

impl Merge {
    /// Whether the user has said which apiservers are one cluster.
    pub(super) fn is_explicit(self) -> bool {
        matches!(self, Self::All | Self::Each)
    }

    /// A number that is equal for two arguments if their logs may be merged, or count as copies of each other.
    pub(super) fn scope(self, argument: usize) -> usize {
        if self == Self::All { 0 } else { argument }
    }
}

/// How logs become runs.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Which apiservers are members of one cluster.
    pub merge: Merge,
    /// Ignores what happens later than this after a run's first record.
    pub window: Option<Duration>,
    /// The kinds of source to read. A baseline then asks only what these can show.
    pub evidence: EvidenceSet,
    /// Files to leave out. The options are `Copy`, so these must outlive them.
    pub(crate) exclusions: &'static [Exclusion],
}

impl ReadOptions {
    pub(crate) fn reader(self, progress: &AtomicU64) -> Reader<'_> {
        Reader::new(progress).excluding(self.exclusions)
    }

    pub(crate) fn excludes(self, location: &Location) -> bool {
        self.exclusions.iter().any(|exclusion| exclusion.covers(location))
    }
}
