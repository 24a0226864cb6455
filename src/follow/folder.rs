//! Follows the files under one argument, as they are created, renamed and removed.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use file_id::{FileId, get_file_id};
use itertools::Itertools;

use super::new_start::{FollowPhase, SkippedPrefix};
use super::tail::Tail;
use crate::error::Error;
use crate::evidence::{FileFacts, is_another_pods};
use crate::input;
use crate::input::{Unlistable, describe};

/// Only the files written last stay open, so that a crowded folder does not use up the descriptors.
const MAX_OPEN: usize = 32;

/// When a file was last written. In comparisons, any log is greater than any audit log or dump.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LastWrite {
    pub is_log: bool,
    pub time: SystemTime,
}

pub(super) struct Folder {
    /// The argument, which may also be a single file, or not exist yet.
    path: PathBuf,
    tails: Vec<Tail>,
    /// The index in `tails` of each file that is still listed or open.
    live: HashMap<FileId, usize>,
    /// The phase with which a newly found file begins.
    phase: FollowPhase,
    unreadable: Vec<Error>,
}

impl Folder {
    pub fn new(path: &Path, wants_new_start: bool) -> Self {
        let phase = if wants_new_start { FollowPhase::NotYetRead } else { FollowPhase::KeepingAll };
        Self { path: path.to_owned(), tails: Vec::new(), live: HashMap::new(), phase, unreadable: Vec::new() }
    }

    pub fn has_seen_nothing(&self) -> bool {
        self.tails.is_empty()
    }

    /// Reads what is new, and says whether anything was.
    pub fn poll(&mut self) -> bool {
        let (mut has_grown, mut open) = (self.track(), Vec::new());
        for index in self.live.values().copied().sorted() {
            let tail = &mut self.tails[index];
            match tail.poll() {
                Ok(has_news) => has_grown |= has_news,
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => {
                    self.unreadable.push(Error::log(&tail.path().to_string_lossy(), describe(&error)))
                }
            }
            open.extend(tail.open_since().map(|written| (tail.has_records(), written, index)));
            if open.len() > MAX_OPEN {
                let least_needed = open.iter().position_min().unwrap_or_default();
                self.tails[open.swap_remove(least_needed).2].close();
            }
        }
        self.phase = match self.phase {
            FollowPhase::KeepingAll => FollowPhase::KeepingAll,
            _ if self.tails.iter().any(Tail::has_new_start) => FollowPhase::StartSeen,
            _ => FollowPhase::AwaitingStart,
        };
        has_grown
    }

    /// Begins to follow new files, and notes those that were renamed or removed. Returns whether a dump was
    /// removed.
    fn track(&mut self) -> bool {
        let mut has_lost = false;
        let listed = self.list();
        let names = listed.iter().map(|(identity, path)| (*identity, path.as_path())).into_group_map();
        self.live.retain(|identity, &mut index| {
            let tail = &mut self.tails[index];
            match names.get(identity) {
                // The file still has its name, and perhaps a second link.
                Some(paths) if paths.contains(&tail.path()) => {}
                Some(paths) => tail.move_to(paths[0]),
                None if tail.is_dump() => {
                    tail.forget();
                    has_lost = true;
                }
                // The file was moved away. Its writer is done with it once the writer has begun a new file.
                None if self.path.is_dir() || tail.path().metadata().is_ok_and(|next| next.len() > 0) => {
                    tail.rotate()
                }
                None => {}
            }
            names.contains_key(identity) || tail.open_since().is_some()
        });
        for (identity, path) in &listed {
            self.live.entry(*identity).or_insert_with(|| {
                self.tails.push(Tail::new(path, SkippedPrefix::new(self.phase)));
                self.tails.len() - 1
            });
        }
        has_lost
    }

    fn list(&mut self) -> Vec<(FileId, PathBuf)> {
        let listing = input::list(&self.path, |path| !is_another_pods(path));
        let only_file = || if self.path.is_file() { vec![Ok(self.path.clone())] } else { Vec::new() };
        let mut files = Vec::new();
        for path in listing.unwrap_or_else(only_file) {
            match path {
                Ok(path) => files.extend(get_file_id(&path).ok().map(|identity| (identity, path))),
                // The kubelet removes folders while they are being listed.
                Err(Unlistable { path, .. }) if !path.exists() => {}
                Err(Unlistable { path, cause }) => {
                    self.unreadable.push(Error::log(&path.to_string_lossy(), cause))
                }
            }
        }
        files
    }

    pub fn last_write(&self) -> Option<LastWrite> {
        let tails = self.tails.iter().filter(|tail| tail.has_records() || tail.has_objects());
        tails.filter_map(|tail| Some(LastWrite { is_log: tail.has_records(), time: tail.written()? })).max()
    }

    pub fn has_new_start(&self) -> bool {
        self.phase == FollowPhase::StartSeen
    }

    /// Whether there is an error that waiting will not fix.
    pub fn has_failed(&self) -> bool {
        !self.unreadable.is_empty()
    }

    pub fn failures(&self) -> Vec<Error> {
        if self.tails.is_empty() && !self.path.exists() {
            return vec![Error::log(&self.path.to_string_lossy(), "it did not appear in the time allowed")];
        }
        self.tails.iter().filter_map(Tail::failure).chain(self.unreadable.clone()).collect()
    }

    pub fn texts(&self) -> Vec<FileFacts> {
        self.tails.iter().flat_map(Tail::texts).collect()
    }
}
