//! Whether an output path is a file, a device or a file descriptor.

use std::fs;
use std::path::{Path, PathBuf};

/// The number of symbolic links that Linux follows.
const MOST_LINKS: usize = 40;

pub(super) enum Destination {
    /// One of this process's file descriptors, such as /dev/stdout.
    Descriptor(u32),
    Device,
    /// A regular file or a name that is not in use, with symbolic links resolved.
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
