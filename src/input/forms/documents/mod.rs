//! Tells dumps and audit events from other text, and from what kubectl prints around them.

pub(crate) mod audit;
pub(crate) mod client;
pub(crate) mod dump;
mod keys;
