//! Reads the baselines that `check` is given, as files or as folders.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::file::BaselineFile;
use crate::error::Error;
use crate::input::describe;

/// Reads each file once, in the order given. A folder gives its YAML files, except the abstract ones.
pub(crate) fn read_all(paths: &[PathBuf]) -> Result<Vec<BaselineFile>, Error> {
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            files.extend(in_folder(path)?);
        } else {
            files.push(BaselineFile::read(path)?);
        }
    }
    let name =
        |file: &BaselineFile| file.own.real_path.clone().unwrap_or_else(|| file.own.path.clone().into());
    Ok(files.into_iter().unique_by(name).collect())
}

fn in_folder(folder: &Path) -> Result<Vec<BaselineFile>, Error> {
    let error = |cause: &str| Error::baseline(&folder.to_string_lossy(), None, cause);
    let listing = fs::read_dir(folder).and_then(|entries| entries.map_ok(|entry| entry.path()).try_collect());
    let listing: Vec<PathBuf> = listing.map_err(|cause| error(&describe(&cause)))?;
    let mut files = Vec::new();
    for path in listing.into_iter().filter(|path| is_yaml(path)).sorted() {
        let file = BaselineFile::read_allowing_no_stages(&path)?;
        if !file.baseline.is_abstract {
            file.ensure_has_stages()?;
            files.push(file);
        }
    }
    if files.is_empty() {
        return Err(error(
            "it is a folder with no baseline to judge by; -b takes baselines, and the logs follow them",
        ));
    }
    Ok(files)
}

/// Editors and macOS leave hidden files beside the real ones.
fn is_yaml(path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    (extension == "yaml" || extension == "yml") && !is_hidden && !path.is_dir()
}
