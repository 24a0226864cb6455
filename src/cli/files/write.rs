//! Writes a file atomically, or writes to a stream.

use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::path::Path;

use super::destination::{Destination, folder_of};
use super::{Inputs, error};
use crate::error::Error;
use crate::input::describe;

/// What to do if the file exists.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::cli) enum Existing {
    Replaced,
    Refused,
}

/// Every command writes to a path from its arguments through this function.
pub(in crate::cli) fn write(
    path: &Path,
    text: &str,
    existing: Existing,
    inputs: &Inputs,
) -> Result<(), Error> {
    inputs.ensure_not_an_input(path)?;
    let written = match Destination::resolve(path) {
        Destination::Descriptor(1) => send(io::stdout(), text),
        Destination::Descriptor(2) => send(io::stderr(), text),
        Destination::Descriptor(_) | Destination::Device => {
            File::options().append(true).open(path).and_then(|stream| send(stream, text))
        }
        Destination::File(target) => rename_into_place(&target, text, existing),
    };
    written.map_err(|cause| match cause.kind() {
        io::ErrorKind::AlreadyExists => error(
            path,
            "it exists; keep what people wrote in it with `learn --update` or `accept`, or pass --force to replace it",
        ),
        _ => error(path, format!("cannot write it: {}", describe(&cause))),
    })
}

/// A closed pipe is not an error, as in `bootdiff parse x | head`.
pub(in crate::cli) fn send(mut stream: impl Write, text: &str) -> io::Result<()> {
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

fn rename_into_place(target: &Path, text: &str, existing: Existing) -> io::Result<()> {
    // tempfile's errors name the temporary file, which would confuse the user, so only their kind is kept.
    let mut file = tempfile::Builder::new()
        .prefix(".bootdiff-")
        .suffix(".tmp")
        .make_in(folder_of(target), |temporary| File::create_new(temporary))
        .map_err(|error| io::Error::from(error.kind()))?;
    if let Ok(old) = target.metadata() {
        keep_owner(file.as_file(), &old);
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    let persisted = match existing {
        Existing::Replaced => file.persist(target),
        Existing::Refused => file.persist_noclobber(target),
    };
    persisted.map(drop).map_err(|failure| failure.error)
}

/// Only root may change a file's owner, but anyone may change its group to one of their own.
#[cfg(unix)]
fn keep_owner(file: &File, old: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};

    _ = fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &Metadata) {}
