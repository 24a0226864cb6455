//! Says what each log message means. A rule sees one record and nothing else.
//!
//! `progress::read` is the entry point. `progress` has the rules for milestones, and leaves all other records
//! to `problems`.

mod callee;
pub(crate) mod cause;
pub(crate) mod diagnosis;
pub(crate) mod event;
mod fatal_errors;
pub(super) mod message;
mod problems;
pub(super) mod progress;
