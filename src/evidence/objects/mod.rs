//! The cluster's objects, from dumps and from the bodies in an audit log.
//!
//! `read` reduces one object to a `Snapshot`. `batches` parses a dump's items in parallel with `item`, `dump`
//! collects them, and `answers` works out which kinds and namespaces the dumps cover. `settle` makes a run's objects
//! from the last snapshots, with the rules in `settings` and `health`.

pub(super) mod answers;
pub(super) mod batches;
pub(super) mod dump;
mod health;
mod item;
pub(super) mod read;
pub(super) mod record;
pub(super) mod settings;
pub(super) mod settle;

/// The most objects that one source may hold: twice the pods that Kubernetes supports.
pub(super) const MAX_OBJECTS: usize = 300_000;
