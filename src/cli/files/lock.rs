//! A file that is locked while it is read, changed and written back, so that no other change is lost.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use file_id::get_file_id;

use super::{Existing, Inputs, error, write};
use crate::error::Error;
use crate::input::describe;

pub(in crate::cli) struct LockedFile {
    path: PathBuf,
    /// The file's content when it was locked, if it was a regular file.
    before: Option<Vec<u8>>,
    _lock: Option<File>,
}

impl LockedFile {
    /// Waits until no other bootdiff process has the file locked. Read the file only after this.
    pub fn lock(path: &Path) -> Result<Self, Error> {
        let taken = wait_for_lock(path).and_then(|lock| Ok((lock, content(path)?)));
        let (lock, before) = taken.map_err(|cause| error(path, describe(&cause)))?;
        Ok(Self { path: path.to_owned(), before, _lock: lock })
    }

    /// Writes the new text, unless the file changed since it was locked. A text editor ignores the lock.
    pub fn replace(self, text: &str, inputs: &Inputs) -> Result<(), Error> {
        if content(&self.path).map_err(|cause| error(&self.path, describe(&cause)))? != self.before {
            return Err(error(
                &self.path,
                "it was changed meanwhile, so nothing was written; run this again",
            ));
        }
        let existing = if self.before.is_some() { Existing::Replaced } else { Existing::Refused };
        write(&self.path, text, existing, inputs)
    }
}

fn content(path: &Path) -> io::Result<Option<Vec<u8>>> {
    path.is_file().then(|| fs::read(path)).transpose()
}

fn wait_for_lock(path: &Path) -> io::Result<Option<File>> {
    while path.is_file() {
        let (identity, file) = (get_file_id(path)?, File::open(path)?);
        // Some file systems have no locks.
        if file.lock().is_err() {
            break;
        }
        // The process that had the lock may have replaced the file, and then the new file must be locked.
        if get_file_id(path)? == identity {
            return Ok(Some(file));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_made_meanwhile_is_kept() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let locked = LockedFile::lock(file.path()).unwrap();
        fs::write(file.path(), "by hand").unwrap();
        assert!(locked.replace("by bootdiff", &Inputs::default()).is_err());
        assert_eq!(fs::read_to_string(file.path()).unwrap(), "by hand");
    }
}
