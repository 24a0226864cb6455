//! What an output's path leads to.

use std::fs;
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub(super) enum Destination {
    /// One of this process's descriptors, as /dev/stdout is. Whoever opened it chose where it writes.
    Descriptor(u32),
    Device,
    /// A file or a free name, past any links.
    File(PathBuf),
}

impl Destination {
    pub fn resolve(path: &Path) -> Self {
        let descriptors = fs::canonicalize("/dev/fd").ok();
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            let Ok(folder) = fs::canonicalize(folder_of(&path)) else { break };
            let Some(name) = path.file_name() else { break };
            if Some(&folder) == descriptors.as_ref()
                && let Ok(number) = name.to_string_lossy().parse()
            {
                return Self::Descriptor(number);
            }
            let link = fs::read_link(&path);
            path = folder.join(link.as_deref().unwrap_or(name.as_ref()));
            if link.is_err() {
                break;
            }
        }
        if path.metadata().is_ok_and(|about| !about.is_file()) { Self::Device } else { Self::File(path) }
    }
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
