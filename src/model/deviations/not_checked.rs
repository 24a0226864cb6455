//! What a baseline asks that was not checked, and why.

use std::collections::BTreeSet;

use crate::model::{Attribute, Damage, DeviationType, Evidence, Kind, ObjectId, ObjectKind};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct NotChecked {
    pub why: WhyNotChecked,
    /// Empty for an incomplete log, where each milestone that it lacks has a finding of its own.
    pub what: BTreeSet<Check>,
    /// The run shows nothing at all that the baseline asks.
    pub compared_nothing: bool,
}

/// One thing that a baseline asks of a run.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Check {
    /// A deadline, as `workload shop/web`.
    Deadline(String),
    Milestones(Kind),
    Objects(Kind),
    /// An attribute of an object that is there, such as a workload's readiness.
    Attribute(Attribute, ObjectId),
    Settings(ObjectKind),
    /// A type of deviation that the baseline's `severity` makes an error.
    Severity(DeviationType),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum WhyNotChecked {
    /// These files could be read only in part.
    Damaged(Vec<Damage>),
    /// The baseline was learned with these sources, and the run has none of them.
    LacksSources(Vec<Evidence>),
    /// The run's sources do not have it, as when a dump leaves out a kind.
    NotCollected,
    /// The log has no start of the apiserver.
    StartCutOff,
    /// The log has only a later start.
    FirstStartCutOff,
    /// The log announces no API group, as when it was filtered.
    NoGroups,
    /// The apiserver started on an etcd that already had a cluster.
    ExistingCluster,
    /// The log is of one apiserver among this many.
    OneMemberOf(usize),
}

impl NotChecked {
    /// Whether the run proves nothing at all, so that `severity` must not let it pass.
    pub fn is_unusable(&self) -> bool {
        self.compared_nothing || matches!(self.why, WhyNotChecked::Damaged(_))
    }
}

impl From<WhyNotChecked> for NotChecked {
    fn from(why: WhyNotChecked) -> Self {
        Self { why, what: BTreeSet::new(), compared_nothing: false }
    }
}

impl WhyNotChecked {
    /// Whether it is reported as `incomplete`, and not as `unseen`.
    pub fn is_incomplete_log(&self) -> bool {
        !matches!(self, Self::Damaged(_) | Self::LacksSources(_) | Self::NotCollected)
    }

    /// Whether it explains why a milestone of this kind is not in the log.
    pub fn hides(&self, kind: Kind) -> bool {
        match self {
            Self::Damaged(_) | Self::LacksSources(_) | Self::NotCollected => false,
            Self::StartCutOff => true,
            Self::NoGroups => kind == Kind::Api || kind.is_group(),
            Self::FirstStartCutOff | Self::ExistingCluster | Self::OneMemberOf(_) => {
                !kind.about().survives_restart
            }
        }
    }
}
