//! Changes a baseline's file in place, for `accept`, `waive` and `learn --update`.

use std::path::Path;

use super::Session;
use super::files::LockedFile;
use crate::baseline::{BaselineFile, Layer};
use crate::error::Error;
use crate::render;

/// A baseline whose file is locked until the edit is finished.
pub(super) struct BaselineEdit {
    pub file: BaselineFile,
    locked: LockedFile,
}

impl BaselineEdit {
    /// Locks the file, and reads it again if another process changed it while the runs were read.
    pub fn begin(earlier: BaselineFile) -> Result<Self, Error> {
        let path = Path::new(&earlier.own.path);
        let locked = LockedFile::lock(path)?;
        let is_stale = path.is_file() && !earlier.is_unchanged_on_disk();
        Ok(Self {
            file: if is_stale { BaselineFile::read_allowing_no_stages(path)? } else { earlier },
            locked,
        })
    }

    /// Prints the change, and makes it unless this is a dry run.
    pub fn finish(self, session: &Session, edited: &Layer, is_dry_run: bool) -> Result<(), Error> {
        let Layer { path, text, .. } = &self.file.own;
        session.print(&render::unified([path, path], text, &edited.text, session.style))?;
        if is_dry_run { Ok(()) } else { self.locked.replace(&edited.text, &session.inputs()) }
    }
}
