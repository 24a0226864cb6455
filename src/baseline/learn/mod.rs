//! Makes a baseline from healthy runs.

pub(super) mod faults;
pub(super) mod generated;
pub(super) mod learner;
mod likeness;
pub(super) mod objects;
pub(super) mod stages;
