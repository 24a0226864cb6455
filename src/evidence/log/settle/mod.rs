//! Works out all that depends on position: time zero, the starts, and what belongs to which.

mod clock_steps;
pub(crate) mod inferred;
mod logged;
mod milestones;
pub(crate) mod problems;
mod stalls;
mod starts;
pub(crate) mod timeline;
