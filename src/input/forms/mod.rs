//! The syntax of each form that a line or a document can have, with a file for each form.

pub(super) mod documents;
pub(super) mod fields;
pub(super) mod lines;
pub(super) mod records;
pub(super) mod wrappers;
