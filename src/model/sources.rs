//! What a run was read from, and what those sources can show.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{Coverage, Damage, Evidence, EvidenceSet};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct RunSources {
    /// The kinds of source that were looked for.
    pub wanted: EvidenceSet,
    /// The names of the folders, archives and files that make up the run's name.
    pub name_steps: Vec<String>,
    /// The arguments that give this run.
    pub paths: Vec<String>,
    pub coverage: Coverage,
    pub damage: Vec<Damage>,
    /// The window, if it left anything out.
    pub cut_by_window: Option<Duration>,
    /// The time of the last record of the log, and of the audit log, but no later than the window.
    pub source_ends: BTreeMap<Evidence, Duration>,
    /// A hash that is equal for copies of one run.
    pub fingerprint: u64,
}
