//! Keeps an output from overwriting an input or another output. Files are compared by identity, not by name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use file_id::{FileId, get_file_id};
use itertools::Itertools;

use super::destination::Destination;
use super::error;
use crate::baseline::looks_like_baseline;
use crate::error::Error;
use crate::evidence::{SkipReason, Skipped};
use crate::input::{self, STDIN};

/// The files and folders that a command reads.
#[derive(Default)]
pub(in crate::cli) struct Inputs {
    arguments: HashSet<PathBuf>,
    /// Files in a given folder that may be overwritten, since they are no input: an earlier report or baseline,
    /// say.
    unrelated: HashSet<PathBuf>,
}

impl Inputs {
    pub fn add(&mut self, arguments: impl IntoIterator<Item = impl AsRef<Path>>) {
        self.arguments.extend(arguments.into_iter().map(|path| path.as_ref().to_owned()));
    }

    pub fn mark_unrelated(&mut self, skipped: &[Skipped]) {
        for Skipped { location, reason, .. } in skipped.iter().filter(|file| !file.location.is_in_archive()) {
            if *reason == SkipReason::Unrelated || looks_like_baseline(location.path()) {
                self.unrelated.insert(location.path().to_owned());
            }
        }
    }

    /// Refuses an output that is one of the arguments. This can be checked before anything is read.
    pub fn ensure_not_an_argument(&self, output: &Path) -> Result<(), Error> {
        let named =
            self.arguments.iter().map(|path| if path == STDIN { Path::new("/dev/stdin") } else { path });
        ensure_not_among(output, named)
    }

    /// Also refuses an output that is a file in a given folder. The folder is listed again, since it may have
    /// grown.
    pub(super) fn ensure_not_an_input(&self, output: &Path) -> Result<(), Error> {
        self.ensure_not_an_argument(output)?;
        let listed = self.arguments.iter().filter_map(|folder| input::list(folder, |_| true)).flatten();
        ensure_not_among(output, listed.flatten().filter(|path| !self.unrelated.contains(path)))
    }
}

fn ensure_not_among(output: &Path, mut inputs: impl Iterator<Item = impl AsRef<Path>>) -> Result<(), Error> {
    match identity(output) {
        Some(own) if inputs.any(|input| identity(input.as_ref()) == Some(own)) => {
            Err(error(output, "it is one of the inputs, and would be lost; name another file to write"))
        }
        _ => Ok(()),
    }
}

/// Only a regular file has content to lose.
fn identity(path: &Path) -> Option<FileId> {
    get_file_id(path).ok().filter(|_| path.is_file())
}

/// Refuses two reports that go to the same file, since only the last would be left. Standard output counts as a
/// report.
pub(in crate::cli) fn ensure_distinct(outputs: &[&Path]) -> Result<(), Error> {
    let all = std::iter::once(Path::new("/dev/stdout")).chain(outputs.iter().copied());
    let places = all.map(|path| (path, Destination::resolve(path), identity(path))).collect_vec();
    for ((_, first, first_id), (path, second, second_id)) in places.iter().tuple_combinations() {
        let is_shared = match (first, second) {
            (Destination::File(first), Destination::File(second)) if first == second => true,
            (Destination::File(_), _) | (_, Destination::File(_)) => {
                first_id.is_some() && first_id == second_id
            }
            _ => false,
        };
        if is_shared {
            return Err(error(
                path,
                "two reports would go to it, and one be lost; give each a file of its own",
            ));
        }
    }
    Ok(())
}
