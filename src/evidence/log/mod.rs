//! Reads the apiserver's own log.
//!
//! `messages` turns each record into an event. A `summary` collects the events in constant memory: for each
//! distinct event, its `sightings` and one `example`. Once the whole log is read, `settle` puts the events in
//! order and makes a run of them.

pub(super) mod clock;
mod example;
mod flags;
mod jumps;
pub(super) mod messages;
mod sightings;

pub(super) mod settle;
pub(crate) mod summary;
