//! Strips the wrappers from a block's lines, and summarises their records by origin.
//!
//! A `scanner` unwraps each line, as the file's `layout` says. The `router` picks the `assembler` of the line's
//! origin, which joins continuation lines and adds each record to that origin's summary. `streams` merges the
//! summaries of all blocks.

mod assembler;
pub(super) mod layout;
pub(super) mod non_log;
mod router;
pub(super) mod scanner;
pub(super) mod streams;
