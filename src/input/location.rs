//! Where a file is: a path on disk, and the members that lead to the file through any archives.

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Location {
    /// The path as it was given or listed. A stream has a name such as `stdin` here.
    path: PathBuf,
    /// The member's name in each archive, outermost first. Compression adds no member.
    members: Vec<String>,
}

impl Location {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), members: Vec::new() }
    }

    /// The location of a member of this archive.
    pub fn member(&self, name: &str) -> Self {
        let mut inner = self.clone();
        inner.members.push(name.trim_start_matches("./").to_owned());
        inner
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_in_archive(&self) -> bool {
        !self.members.is_empty()
    }

    /// The names of the folders and archives that lead to the file, and then the file's own name.
    pub fn steps(&self) -> Vec<Cow<'_, str>> {
        let on_disk = self.path.iter().map(|step| step.to_string_lossy());
        // Some zips made on Windows have backslashes.
        let inside = self.members.iter().flat_map(|member| member.split(['/', '\\'])).map(Cow::Borrowed);
        on_disk.chain(inside).filter(|step| !step.is_empty() && step != ".").collect()
    }

    /// The folder or archive that holds this location.
    pub fn parent(mut self) -> Self {
        match self.members.pop() {
            Some(member) => self.members.extend(member.rsplit_once('/').map(|(folder, _)| folder.to_owned())),
            None => _ = self.path.pop(),
        }
        self
    }

    /// The nearest folder or archive that holds both, or the location itself if they are one.
    pub fn shared_with(&self, other: &Self) -> Self {
        if self.path != other.path {
            let shared = self.path.components().zip(other.path.components()).take_while(|(a, b)| a == b);
            return Self::new(shared.map(|(step, _)| step).collect::<PathBuf>());
        }
        let mut shared = Self::new(&self.path);
        for (own, others) in self.members.iter().zip(&other.members) {
            let steps = own.split('/').zip(others.split('/')).take_while(|(a, b)| a == b);
            let folder = steps.map(|(step, _)| step).collect::<Vec<_>>().join("/");
            shared.members.extend((!folder.is_empty()).then_some(folder));
            if own != others {
                break;
            }
        }
        shared
    }
}

/// Shows `archive!member`. This must not be parsed back, since a file's own name may hold a `!` too.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        self.members.iter().try_for_each(|member| write!(f, "!{member}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_in_a_name_is_no_archive() {
        let file = Location::new("wow!/a!b.log");
        assert!(!file.is_in_archive());
        assert_eq!(file.steps(), ["wow!", "a!b.log"]);
        assert_eq!(file.member("./x/y.log").steps(), ["wow!", "a!b.log", "x", "y.log"]);
    }

    #[test]
    fn what_is_shared_ends_at_a_folder_or_an_archive() {
        let archive = Location::new("ci/a.zip");
        let shared = |a: &str, b: &str| archive.member(a).shared_with(&archive.member(b)).to_string();
        assert_eq!(shared("pod/0.log", "pod/0.log.1"), "ci/a.zip!pod");
        assert_eq!(shared("0.log", "1.log"), "ci/a.zip");
        assert_eq!(archive.shared_with(&Location::new("ci/a.log")).to_string(), "ci");
    }
}
