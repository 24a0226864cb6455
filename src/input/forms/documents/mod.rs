//! How dumps and audit events are told from other text, and from what kubectl prints around them.

pub(crate) mod audit;
pub(crate) mod client;
pub(crate) mod dump;
mod keys;
