//! Makes a baseline from healthy runs.

pub(super) mod fitness;
pub(super) mod generated;
pub(super) mod learner;
pub(super) mod objects;
pub(super) mod stages;
