//! One thing that a status says: a condition, a phase, a flag or an error.

use super::Stated;

/// What a signal or a word means for health, from the best to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Meaning {
    Unknown,
    Good,
    Idle,
    Waiting,
    Bad,
}

/// How much a signal counts. A good signal overrules bad ones of less weight: `Ready=True` overrules `lastError`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Weight {
    /// The signal may be stale or beside the point, as `lastError` may.
    Hint,
    /// The signal is about one part or step, as `DatabaseReady=False` and `phase: Running` are.
    Part,
    /// The signal sums up the object, as `Ready` and `phase: Failed` do.
    Whole,
}

#[derive(Debug)]
pub(super) struct Signal {
    /// A condition's type, or a field's path in the status.
    pub name: String,
    pub value: String,
    pub meaning: Meaning,
    pub weight: Weight,
    pub why: Stated,
}

impl Signal {
    pub fn is_unwell(&self) -> bool {
        self.meaning >= Meaning::Waiting
    }

    /// As a baseline lists it: `Ready`, `Degraded=False` or `phase=Running`.
    pub fn in_baseline(&self) -> String {
        if self.value == "True" { self.name.clone() } else { format!("{}={}", self.name, self.value) }
    }
}
