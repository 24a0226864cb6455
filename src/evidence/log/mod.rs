//! The apiserver's own log.
//!
//! `messages` says what each record means. A `summary` folds those events in constant memory, and
//! `settle` works out all that depends on position.

pub(super) mod clock;
mod example;
mod flags;
mod jumps;
pub(super) mod messages;
mod sightings;

pub(super) mod settle;
pub(crate) mod summary;
