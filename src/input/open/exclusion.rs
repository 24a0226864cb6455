//! The globs of `--exclude`.

use std::str::FromStr;

use glob::{MatchOptions, Pattern};

use crate::input::location::Location;

/// A glob that may match from any folder or archive of a location on. Its `*` stays within one name.
#[derive(Debug, Clone)]
pub(crate) struct Exclusion(Pattern);

impl FromStr for Exclusion {
    type Err = String;

    fn from_str(glob: &str) -> Result<Self, String> {
        let glob = glob.trim_start_matches("./").trim_end_matches('/');
        if glob.is_empty() {
            return Err("write a name or a glob, as in 'coverage*' or 'node-2/**/*.gz'".to_owned());
        }
        Pattern::new(glob).map(Self).map_err(|error| error.msg.to_owned())
    }
}

impl Exclusion {
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    /// A glob that matches the last `count` steps of a location.
    pub fn glob_for(location: &Location, count: usize) -> String {
        let steps = location.steps();
        Pattern::escape(&steps[steps.len().saturating_sub(count)..].join("/"))
    }

    /// Whether the glob matches this file or folder, or a folder above it within an archive. The caller tests
    /// each folder on disk itself, so that the folders above an argument do not count.
    pub fn covers(&self, location: &Location) -> bool {
        const BY_NAME: MatchOptions = MatchOptions {
            case_sensitive: true,
            require_literal_separator: true,
            require_literal_leading_dot: false,
        };
        let steps = location.steps();
        let on_disk = Location::new(location.path()).steps().len();
        let first_end = steps.len().min(on_disk + 1);
        // A match is limited to 16 steps, since a member's name can have thousands.
        let is_named = |end: usize| {
            (end.saturating_sub(16)..end)
                .any(|start| self.0.matches_with(&steps[start..end].join("/"), BY_NAME))
        };
        (first_end..=steps.len()).any(is_named) || self.0.matches_with(&location.to_string(), BY_NAME)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(glob: &str, location: &Location) -> bool {
        glob.parse::<Exclusion>().unwrap().covers(location)
    }

    #[test]
    fn a_glob_begins_at_any_folder() {
        let file = Location::new("/ci/coverage-job/node/old.tar.gz");
        for glob in ["*.gz", "old.*", "node/*.gz", "./node/old.tar.gz", "ci/**/*.gz", "/ci/*/node/old.tar.gz"]
        {
            assert!(covers(glob, &file), "{glob}");
        }
        for glob in ["coverage*", "*coverage*", "ci/*.gz", "old"] {
            assert!(!covers(glob, &file), "{glob}");
        }
    }

    #[test]
    fn a_folder_in_an_archive_takes_its_members_along() {
        let member = Location::new("all.zip").member("node/tmp/a[1].log");
        for glob in ["tmp/", "node", "all.zip!node/tmp/*.log", &Exclusion::glob_for(&member, 1)] {
            assert!(covers(glob, &member), "{glob}");
        }
        assert!(!covers("*.zip", &member));
    }
}
