//! What sort of thing a finding or a waiver is about.

use std::fmt;

use serde::{Serialize, Serializer};
use strum::IntoStaticStr;

use crate::model::{Kind, ProblemKind};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Topic {
    /// A milestone or an object.
    Milestone(Kind),
    Problem(ProblemKind),
    /// Any problem. Only a waiver says this.
    #[strum(serialize = "problem")]
    Problems,
    /// A service's fixed cluster IP.
    Address,
    #[strum(serialize = "feature-gates")]
    Gates,
    Deadline,
    Stage,
    Process,
    /// The sources that a run has.
    Evidence,
}

impl Topic {
    /// The name in JSON and in a row's id.
    pub fn name(self) -> &'static str {
        match self {
            Self::Milestone(kind) => kind.into(),
            Self::Problem(kind) => kind.into(),
            other => other.into(),
        }
    }

    /// What a sentence calls it. For example, what a baseline lists as a `definition` is a CRD.
    pub fn noun(self) -> &'static str {
        self.kind().map_or(self.name(), Kind::noun)
    }

    pub fn kind(self) -> Option<Kind> {
        match self {
            Self::Milestone(kind) => Some(kind),
            _ => None,
        }
    }

    /// Whether a selector with this topic reaches things of the other.
    pub fn covers(self, other: Self) -> bool {
        match (self, other) {
            (Self::Milestone(a), Self::Milestone(b)) => a.family() == b.family(),
            (Self::Problems, Self::Problem(_))
            | (Self::Milestone(Kind::Service), Self::Address)
            | (Self::Milestone(Kind::Webhook), Self::Problem(ProblemKind::Webhook)) => true,
            _ => self == other,
        }
    }
}

impl fmt::Display for Topic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Serialize for Topic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
