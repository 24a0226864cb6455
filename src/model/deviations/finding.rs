//! One way in which one thing deviates. Detectors make findings, and all wording is derived from them.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::model::{
    Count, DeviationType, FieldChange, Kind, Milestone, NotChecked, ObjectChange, ObjectId, Outage, Place,
    Problem, Severity, Takes, Topic, Wait,
};

/// What a finding, or a line of a baseline, is about.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key {
    pub topic: Topic,
    /// The name in the baseline, or else in the run.
    pub subject: String,
}

impl Key {
    pub fn new(topic: Topic, subject: &str) -> Self {
        Self { topic, subject: subject.to_owned() }
    }

    pub fn for_kind(kind: Kind, subject: &str) -> Self {
        Self::new(Topic::Milestone(kind), subject)
    }

    pub fn process() -> Self {
        Self::new(Topic::Process, "kube-apiserver")
    }
}

impl From<&ObjectId> for Key {
    fn from(id: &ObjectId) -> Self {
        Self { topic: Topic::Milestone(id.kind.listed_as()), subject: id.subject() }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Finding {
    pub key: Key,
    pub change: Change,
    /// The object that it is about, by its name in the run if it is there.
    pub object: Option<ObjectId>,
    pub severity: Severity,
    /// The index of the baseline's stage that it concerns.
    pub stage: Option<usize>,
    pub at: Option<Duration>,
    pub place: Option<Place>,
    /// More of the same log could still make it go away.
    pub is_pending: bool,
    /// The index of the baseline's waiver that made it info.
    pub waiver: Option<usize>,
    /// Why its detector made it info. Unlike `severity`, no waiver or override changes this.
    pub info_reason: Option<InfoReason>,
}

/// Why a difference is no fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum InfoReason {
    /// The baseline's sources could not have shown it.
    Untaught,
    /// A stock baseline asks only for what every cluster has.
    Stock,
    /// Too few runs taught the baseline to say how times and order vary.
    FewRuns,
    /// The baseline lists the object as `ready: false`.
    Known,
    /// Healthy runs differ in this way, as with a generated name or a brief error.
    Routine,
    /// The difference comes with another change, which is judged instead, as a new API comes with an upgrade.
    Implied,
    /// `containers[web]: {}` only says that the container is there. It goes when the container gets its first
    /// setting, and comes back when the container loses its last.
    Placeholder,
}

impl Finding {
    pub fn new(key: Key, change: Change, severity: Severity) -> Self {
        Self {
            key,
            change,
            object: None,
            severity,
            stage: None,
            at: None,
            place: None,
            is_pending: false,
            waiver: None,
            info_reason: None,
        }
    }

    pub fn info_if(self, holds: bool, reason: InfoReason) -> Self {
        if holds { Self { severity: Severity::Info, info_reason: Some(reason), ..self } } else { self }
    }

    pub fn in_stage(self, stage: usize) -> Self {
        Self { stage: Some(stage), ..self }
    }

    pub fn shown_by(self, milestone: &Milestone) -> Self {
        self.logged(milestone.at, Some(&milestone.place))
    }

    pub fn logged(self, at: Duration, place: Option<&Place>) -> Self {
        Self { at: Some(at), place: place.cloned(), ..self }
    }

    pub fn pending(self, is_pending: bool) -> Self {
        Self { is_pending, ..self }
    }

    pub fn kind(&self) -> Option<Kind> {
        self.key.topic.kind()
    }

    pub fn subject(&self) -> &str {
        &self.key.subject
    }

    pub fn problem(&self) -> Option<&Problem> {
        match &self.change {
            Change::Problem(problem) => Some(problem),
            _ => None,
        }
    }

    pub fn not_checked(&self) -> Option<&NotChecked> {
        if let Change::NotChecked(not_checked) = &self.change { Some(not_checked) } else { None }
    }

    pub fn object_change(&self) -> Option<&ObjectChange> {
        match &self.change {
            Change::Object(change) => Some(change),
            _ => None,
        }
    }

    pub fn field_change(&self) -> Option<&FieldChange> {
        if let ObjectChange::Field(change) = self.object_change()? { Some(change) } else { None }
    }

    pub fn is_missing_or_unwell(&self) -> bool {
        matches!(self.object_change(), Some(ObjectChange::Missing(_) | ObjectChange::Health(_)))
    }

    pub fn outage(&self) -> Option<&Outage> {
        match &self.change {
            Change::NeverServed(outage) | Change::Restart(outage) => Some(outage),
            _ => None,
        }
    }

    /// Whether it is a missing milestone of such a kind, and no waiver covers it.
    pub fn lacks(&self, is_such: impl Fn(Kind) -> bool) -> bool {
        self.change == Change::Missing && self.waiver.is_none() && self.kind().is_some_and(is_such)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Change {
    NeverServed(Arc<Outage>),
    /// An unplanned start. If the finding has no time, it is a death with no start after it.
    Restart(Arc<Outage>),
    /// A restart that the baseline plans did not come.
    NotRestarted {
        planned: Count,
        found: u64,
    },
    NotChecked(Box<NotChecked>),
    /// Nothing after the stage `reached` happened. The finding's own stage was next.
    StoppedEarly {
        reached: usize,
    },
    Missing,
    Unexpected,
    /// The same thing under another name, or in another version.
    Renamed {
        to: String,
        is_generated: bool,
    },
    /// The version, the service range or a fixed address has another value.
    Replaced {
        old: String,
        new: String,
    },
    /// A plugin or an API that came or went with the release itself.
    ByDefault {
        is_added: bool,
    },
    /// A plugin has another place in its chain.
    Moved {
        old: ChainPosition,
        new: ChainPosition,
    },
    /// These members of the cluster lack what others have.
    Disagreed {
        lacking: Vec<String>,
    },
    /// Something about what exists at the end.
    Object(ObjectChange),
    Problem(Box<Problem>),
    Count {
        usual: Count,
        found: u64,
        /// The group's CRDs were deleted and made again.
        is_reinstall: bool,
    },
    /// A stage came before the stages that it `passed`, or else after them.
    Order {
        passed: Vec<usize>,
        is_early: bool,
        involved: Vec<Milestone>,
    },
    /// A stage that began at `from` took too long. If the finding has no stage, the whole bring-up did.
    Slow {
        wait: Wait,
        usual: Takes,
        from: Duration,
        took: Duration,
        late: Vec<Milestone>,
        holdup: Option<crate::model::Holdup>,
    },
    /// A deadline's subject came too late. If the finding has no time, it never came.
    Late {
        by: Duration,
    },
    /// A deadline has passed for something that is missing.
    Overdue {
        by: Duration,
        awaited: Key,
    },
}

impl Finding {
    /// The type under which it is reported, and by which a baseline's `severity` knows it.
    pub fn deviation_type(&self) -> DeviationType {
        match &self.change {
            Change::NeverServed(_) => DeviationType::NeverServed,
            Change::Restart(_) | Change::NotRestarted { .. } => DeviationType::Restart,
            Change::NotChecked(it) if it.why.is_incomplete_log() => DeviationType::Incomplete,
            Change::NotChecked(_) => DeviationType::Unseen,
            Change::StoppedEarly { .. } => DeviationType::StoppedEarly,
            Change::Missing | Change::ByDefault { is_added: false } => DeviationType::Missing,
            Change::Unexpected | Change::ByDefault { is_added: true } => DeviationType::Unexpected,
            Change::Renamed { .. }
            | Change::Replaced { .. }
            | Change::Moved { .. }
            | Change::Disagreed { .. } => DeviationType::Changed,
            Change::Object(change) => change.deviation_type(self.kind()),
            Change::Problem(_) => DeviationType::Problem,
            Change::Count { .. } => DeviationType::Count,
            Change::Order { .. } => DeviationType::Order,
            Change::Slow { .. } | Change::Late { .. } | Change::Overdue { .. } => DeviationType::Slow,
        }
    }
}

/// A plugin's place in the chain of this name.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum ChainPosition {
    FirstIn(String),
    After(String),
    NotIn(String),
}

impl fmt::Display for ChainPosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FirstIn(chain) => write!(f, "first of the {chain} plugins"),
            Self::After(plugin) => write!(f, "after {plugin}"),
            Self::NotIn(chain) => write!(f, "not {chain}"),
        }
    }
}
