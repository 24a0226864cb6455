//! The cluster's objects. `read` reduces one, from a dump or an audit event, to a snapshot; `dump` folds
//! a text of them and `answers` tells what dumps can show; `settle` makes a run's objects of the last
//! snapshots. `health` has the rules by which an object of any kind is judged.

pub(super) mod answers;
pub(super) mod batches;
pub(super) mod dump;
mod health;
pub(super) mod read;
pub(super) mod record;
pub(super) mod settings;
pub(super) mod settle;

/// The most objects that one source may hold: twice the pods that Kubernetes supports.
pub(super) const MAX_OBJECTS: usize = 300_000;
