//! One file for each command, with its arguments and its `run`.

pub(super) mod accept;
pub(super) mod check;
pub(super) mod collect;
pub(super) mod diff;
pub(super) mod explain;
pub(super) mod fleet;
pub(super) mod learn;
pub(super) mod manual;
pub(super) mod notes;
pub(super) mod parse;
pub(super) mod trend;
pub(super) mod waive;
