//! The syntax of each form that a line or a document can have, a file for each.

pub(super) mod documents;
pub(super) mod fields;
pub(super) mod lines;
pub(super) mod records;
pub(super) mod wrappers;
