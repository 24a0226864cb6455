//! A baseline as YAML text: reading it, writing it, and editing it without losing comments.

pub(super) mod edit;
mod emit;
mod lines;
mod outline;
pub(super) mod yaml;
