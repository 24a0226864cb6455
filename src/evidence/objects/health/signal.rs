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

/// How much a signal counts. One that is good overrules the lighter ones that are not.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Weight {
    /// It may be stale or beside the point, as `lastError` may.
    Hint,
    /// It is about one part or step, as `DatabaseReady=False` and `phase: Running` are.
    Part,
    /// It sums up the object, as `Ready` and `phase: Failed` do.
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
    pub fn sign(&self) -> String {
        if self.value == "True" { self.name.clone() } else { format!("{}={}", self.name, self.value) }
    }
}
