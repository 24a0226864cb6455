//! Writes files so that none is ever lost or half-written.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::Error;
use crate::input::describe;

pub(super) fn error(path: &Path, cause: impl ToString) -> Error {
    Error::Write { name: path.to_string_lossy().into_owned(), cause: cause.to_string() }
}

/// Refuses an output that is one of the inputs, under any name.
pub(super) fn ensure_apart(
    output: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<(), Error> {
    let is_it = |input: &Path| input.is_file() && same_file::is_same_file(output, input).unwrap_or(false);
    if output.is_file() && inputs.into_iter().any(|input| is_it(input.as_ref())) {
        return Err(error(output, "it is one of the inputs, and would be lost; name another file to write"));
    }
    Ok(())
}

pub(super) fn replace(path: &Path, text: &str) -> Result<(), Error> {
    write(path, text, true).map_err(|cause| error(path, format!("cannot write it: {}", describe(&cause))))
}

pub(super) fn create(path: &Path, text: &str) -> Result<(), Error> {
    write(path, text, false).map_err(|cause| match cause.kind() {
        io::ErrorKind::AlreadyExists => error(
            path,
            "it exists; pass --force to replace it, or take changes into it with `bootdiff accept`",
        ),
        _ => error(path, format!("cannot write it: {}", describe(&cause))),
    })
}

/// Writes beside the file and renames. A link stays a link, and the file keeps its mode.
fn write(path: &Path, text: &str, may_replace: bool) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A device or a pipe, such as /dev/stdout, cannot be renamed over.
    if existing.as_ref().is_some_and(|about| !about.is_file()) {
        return fs::write(path, text);
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| PathBuf::from(path));
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let open = |temporary: &Path| fs::File::create_new(temporary);
    // Its errors name the temporary file, which would only confuse.
    let mut file = tempfile::Builder::new()
        .prefix(".bootdiff-")
        .suffix(".tmp")
        .make_in(folder, open)
        .map_err(|error| io::Error::from(error.kind()))?;
    file.write_all(text.as_bytes())?;
    if let Some(about) = existing {
        file.as_file().set_permissions(about.permissions())?;
    }
    file.as_file().sync_all()?;
    (if may_replace { file.persist(&target) } else { file.persist_noclobber(&target) })
        .map(drop)
        .map_err(|failure| failure.error)
}
