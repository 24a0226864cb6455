//! Turns an argument into the files to read.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::failure::describe;

pub(crate) const STDIN: &str = "-";

/// A folder or a link that could not be listed.
pub(crate) struct Unlistable {
    pub path: PathBuf,
    pub cause: String,
}

/// The files in a folder, at any depth and in a stable order, or `None` if the path is not a folder.
pub(crate) fn list(
    path: &Path,
    is_wanted: impl Fn(&Path) -> bool,
) -> Option<Vec<Result<PathBuf, Unlistable>>> {
    if path.as_os_str() == STDIN || !path.is_dir() {
        return None;
    }
    // Links can lead to one folder by exponentially many ways, even where they form no loop.
    let mut entered = HashSet::new();
    let walk = WalkDir::new(path).follow_links(true).into_iter().filter_entry(|entry| {
        (entry.depth() == 0 || is_wanted(entry.path()))
            && (!entry.file_type().is_dir()
                || fs::canonicalize(entry.path()).map_or(true, |real| entered.insert(real)))
    });
    let mut files = Vec::new();
    for entry in walk {
        match entry {
            Ok(entry) if entry.file_type().is_file() && !is_unfinished(entry.path()) => {
                files.push(Ok(entry.into_path()))
            }
            Ok(_) => {}
            Err(error) if error.path().is_some_and(is_looping_or_dangling_link) => {}
            Err(error) => {
                let cause = error.io_error().map_or_else(|| error.to_string(), describe);
                files.push(Err(Unlistable { path: error.path().unwrap_or(path).to_owned(), cause }));
            }
        }
    }
    files.sort_by(|a, b| {
        a.as_ref().ok().map(|path| path.as_os_str()).cmp(&b.as_ref().ok().map(|path| path.as_os_str()))
    });
    Some(files)
}

/// Exported trees are full of dangling links, so these are no error.
fn is_looping_or_dangling_link(path: &Path) -> bool {
    path.is_symlink() && (path.is_dir() || !path.exists())
}

/// The kubelet compresses a rotated log into a `.tmp` file, and then renames it.
fn is_unfinished(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "tmp")
}
