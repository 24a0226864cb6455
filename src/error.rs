//! Why a job could not be done. Every message names the file and the cause.

/// A reason that bootdiff could not read, learn or write something.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A log, folder or archive could not be read as a kube-apiserver's log.
    #[error("{name}: {cause}")]
    Log {
        /// The path as given, with `!` before each member of an archive.
        name: String,
        /// What was wrong, and what to do.
        cause: String,
    },
    /// A baseline could not be read or edited.
    #[error("{name}{}: {cause}", line.map(|line| format!(":{line}")).unwrap_or_default())]
    Baseline {
        /// The baseline's path or name.
        name: String,
        /// The line at fault, counted from 1.
        line: Option<usize>,
        /// What was wrong, and what to do.
        cause: String,
    },
    /// A run is no model for a baseline, or cannot be judged.
    #[error("{name}: {cause}")]
    Unfit {
        /// The run's name.
        name: String,
        /// What the run lacks.
        cause: String,
    },
    /// The runs are too unlike each other for one baseline.
    #[error("{cause}")]
    Mixed {
        /// How they differ.
        cause: String,
        /// The paths of the runs, in groups that are alike.
        groups: Vec<Vec<String>>,
    },
    /// A file could not be written. What it held before is untouched.
    #[error("{name}: {cause}")]
    Write {
        /// The file's path.
        name: String,
        /// What was wrong, and what to do.
        cause: String,
    },
}

impl Error {
    pub(crate) fn log(name: &str, cause: impl ToString) -> Self {
        Self::Log { name: name.to_owned(), cause: cause.to_string() }
    }

    pub(crate) fn baseline(name: &str, line: Option<usize>, cause: impl ToString) -> Self {
        Self::Baseline { name: name.to_owned(), line, cause: cause.to_string() }
    }

    pub(crate) fn unfit(name: &str, cause: impl ToString) -> Self {
        Self::Unfit { name: name.to_owned(), cause: cause.to_string() }
    }
}
