//! What each message means. A rule sees one record and nothing else.

mod callee;
pub(crate) mod cause;
pub(crate) mod diagnosis;
pub(crate) mod event;
mod fatal_errors;
pub(super) mod message;
mod problems;
pub(super) mod progress;
