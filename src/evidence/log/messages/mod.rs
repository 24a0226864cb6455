//! What each message means. A rule sees one record and nothing else.

mod callee;
pub(crate) mod cause;
mod deaths;
pub(crate) mod diagnosis;
pub(crate) mod event;
pub(super) mod message;
mod problems;
pub(super) mod progress;
