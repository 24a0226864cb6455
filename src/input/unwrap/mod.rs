//! Takes the wrappers off a block's lines, and folds their records by origin.

mod assembler;
pub(super) mod layout;
pub(super) mod non_log;
mod router;
pub(super) mod scanner;
pub(super) mod streams;
