//! Describes why something could not be read.

use std::io;

/// The text of an I/O error, without `(os error 2)`.
pub(crate) fn describe(error: &io::Error) -> String {
    match (error.kind(), error.raw_os_error()) {
        (io::ErrorKind::NotFound, _) => "no such file or folder".to_owned(),
        (io::ErrorKind::IsADirectory, _) => "it is a folder".to_owned(),
        (_, Some(number)) => error.to_string().replace(&format!(" (os error {number})"), "").to_lowercase(),
        (_, None) => error.to_string(),
    }
}

/// An error that already says what is wrong and what to do, so that callers add nothing to it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Explained(String);

pub(super) fn explained(cause: impl Into<String>) -> io::Error {
    io::Error::other(Explained(cause.into()))
}

pub(super) fn is_explained(error: &io::Error) -> bool {
    error.get_ref().is_some_and(|inner| inner.is::<Explained>())
}
