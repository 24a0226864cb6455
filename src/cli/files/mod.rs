//! Writes files so that none is ever lost or half-written. `inputs` knows which files must not be overwritten,
//! `lock` locks a file while it is edited, and `write` writes to a `destination`.

mod destination;
mod inputs;
mod lock;
mod write;

use std::path::Path;

pub(super) use inputs::{Inputs, ensure_distinct};
pub(super) use lock::LockedFile;
pub(super) use write::{Existing, send, write};

use crate::error::Error;

pub(super) fn error(path: &Path, cause: impl ToString) -> Error {
    Error::Write { name: path.to_string_lossy().into_owned(), cause: cause.to_string() }
}
