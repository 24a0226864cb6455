//! A run: one apiserver's history, or one cluster's, as its log shows it.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    ClockStep, Coverage, Damage, Deletion, Denial, Evidence, EvidenceSet, Kind, Milestone, Object, ObjectId,
    Place, Problem, Sighting, Start, WallClock, seconds,
};
use crate::kubernetes::Release;

/// One apiserver's history. Times count from its first record.
#[derive(Debug, Clone, Default, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Run {
    /// The file or folder, and the pod where that holds several.
    pub name: String,
    /// The kinds of source that it is known from.
    pub evidence: Vec<Evidence>,
    /// The Kubernetes version, if the log has its `Version:` line.
    pub version: Option<String>,
    /// How many process starts the log shows.
    pub starts: usize,
    /// Whether the log begins with a start.
    pub from_start: bool,
    /// The clock time from which all other times count, if any record has a time.
    pub began: Option<WallClock>,
    /// The time of the last record.
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub end: Duration,
    /// In the order in which they first happened.
    pub milestones: Vec<Milestone>,
    /// What exists at the end, by kind and subject.
    pub(crate) objects: Vec<Object>,
    /// What is installed, with its settings as `attributes`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    pub(crate) settings: Vec<Object>,
    /// What was made and deleted again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    pub(crate) deletions: Vec<Deletion>,
    /// The refused requests that were never allowed afterwards. The repeated ones are problems too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    pub denials: Vec<Denial>,
    /// Folded by cause, in the order in which they began.
    pub problems: Vec<Problem>,
    /// The requests that were traced for being slow.
    pub slow_requests: SlowRequests,
    /// The feature gates that the log says were set, as `Name=false`. It names only those that are GA or deprecated.
    pub feature_gates: Vec<String>,
    /// What was cut or folded while reading.
    pub notes: Vec<String>,
    /// The kinds of source that were looked for.
    #[serde(skip)]
    pub(crate) wanted: EvidenceSet,
    /// The folders, archives and files that its name is made of.
    #[serde(skip)]
    pub(crate) name_steps: Vec<String>,
    /// The arguments that give this run.
    #[serde(skip)]
    pub(crate) paths: Vec<String>,
    #[serde(skip)]
    pub(crate) members: Vec<Member>,
    #[serde(skip)]
    pub(crate) datastore: Datastore,
    /// The most apiservers that the cluster had at once.
    #[serde(skip)]
    pub(crate) peers: usize,
    #[serde(skip)]
    pub(crate) rosters: Vec<Roster>,
    #[serde(skip)]
    pub(crate) disagreements: Vec<Disagreement>,
    /// Failed etcd dials that serving followed. They are no problem, but can explain a slow start.
    #[serde(skip)]
    pub(crate) etcd_waits: Vec<Problem>,
    /// These are already taken out of all times.
    #[serde(skip)]
    pub(crate) clock_steps: Vec<ClockStep>,
    #[serde(skip)]
    pub(crate) coverage: Coverage,
    #[serde(skip)]
    pub(crate) damage: Vec<Damage>,
    /// The window, if it left anything out.
    #[serde(skip)]
    pub(crate) cut_by_window: Option<Duration>,
    /// The time of the last record of the log, and of the audit log, but no later than the window.
    #[serde(skip)]
    pub(crate) source_ends: BTreeMap<Evidence, Duration>,
    #[serde(skip)]
    pub(crate) startups: super::Startups,
    /// Equal for copies of one log.
    #[serde(skip)]
    pub(crate) fingerprint: u64,
}

impl Run {
    /// The clock time of something that happened `at` after the first record.
    pub fn clock_at(&self, at: Duration) -> Option<WallClock> {
        let lost = self.clock_steps.iter().filter(|step| step.at < at).map(|step| step.by).sum();
        self.began.map(|began| began.plus(at).minus(lost))
    }

    pub(crate) fn release(&self) -> Option<Release> {
        Release::parse(self.version.as_deref()?)
    }

    pub(crate) fn of(&self, kind: Kind) -> impl Iterator<Item = &Milestone> {
        self.milestones.iter().filter(move |milestone| milestone.kind == kind)
    }

    pub(crate) fn served_at(&self) -> Option<Duration> {
        self.of(Kind::Serving).next().map(|serving| serving.at)
    }

    pub(crate) fn each_start(&self) -> impl Iterator<Item = &Start> {
        self.members.iter().flat_map(|member| &member.starts)
    }

    /// The derived objects, and then the cluster's own.
    pub(crate) fn all_objects(&self) -> impl Iterator<Item = &Object> {
        self.objects.iter().chain(&self.settings)
    }

    pub(crate) fn object(&self, id: &ObjectId) -> Option<&Object> {
        let objects = if id.kind.is_derived() { &self.objects } else { &self.settings };
        objects.binary_search_by(|object| object.id.cmp(id)).ok().map(|at| &objects[at])
    }

    pub(crate) fn has_any(&self, sources: &[Evidence]) -> bool {
        sources.iter().any(|source| self.evidence.contains(source))
    }

    /// Whether no member came to serve.
    pub(crate) fn never_served(&self) -> bool {
        !self.members.is_empty() && self.members.iter().all(Member::never_served)
    }

    /// Whether some process is there from its beginning to its serving.
    pub(crate) fn shows_a_start(&self) -> bool {
        self.each_start().any(|start| start.place.is_some() && start.served.is_some())
    }

    pub(crate) fn graceful_restarts(&self) -> u64 {
        self.members.iter().flat_map(Member::graceful_restarts).count() as u64
    }

    /// When the only apiserver was told to stop, for good.
    pub(crate) fn stopped_at(&self) -> Option<Duration> {
        self.each_start().last().filter(|_| self.members.len() == 1)?.stopped
    }

    pub(crate) fn loads(&self, plugin: &str) -> bool {
        self.of(Kind::Admission).any(|chain| chain.values().iter().any(|own| own == plugin))
    }

    /// Whether a log of this release would show milestones of this kind.
    pub(crate) fn can_show(&self, kind: Kind) -> bool {
        if !self.has_any(kind.about().milestone_in) {
            return false;
        }
        let has = |kind| self.of(kind).next().is_some();
        // An audit log shows the same in every release, if it begins with the cluster.
        if !self.has_any(&[Evidence::Log]) {
            return self.from_start;
        }
        // That plugin is what logs the first writes.
        let is_silenced = kind == Kind::Resource && has(Kind::Admission) && !self.loads("ResourceQuota");
        (self.release().is_none_or(|release| kind.is_logged_by(release)) && !is_silenced)
            || has(kind)
            || (kind.is_group() && has(Kind::Api))
    }

    /// Whether a CRD group's count is evidence of how many CRDs it has.
    pub(crate) fn has_counts(&self) -> bool {
        self.has_any(&[Evidence::Log])
            && self.release().is_some_and(Release::announces_only_changes)
            && self.datastore == Datastore::Fresh
    }
}

/// The requests that the apiserver traced for being slow. From 1.31 that takes `-v=2`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct SlowRequests {
    /// How many there were.
    pub count: u64,
    /// The longest.
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub max: Duration,
    #[serde(skip)]
    pub(crate) sightings: Vec<Sighting>,
}

/// One apiserver of a run.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Member {
    pub name: String,
    pub starts: Vec<Start>,
}

impl Member {
    /// The indexes of the starts that came to serve after the one before had served and was told to stop.
    pub fn graceful_restarts(&self) -> impl Iterator<Item = usize> {
        (1..self.starts.len()).filter(|&index| {
            let (before, start) = (&self.starts[index - 1], &self.starts[index]);
            before.served.is_some()
                && before.stopped.is_some()
                && before.fatal.is_none()
                && start.served.is_some()
        })
    }

    pub fn never_served(&self) -> bool {
        !self.starts.is_empty() && self.starts.iter().all(Start::never_served)
    }
}

/// What etcd held when the run began.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Datastore {
    #[default]
    Unknown,
    Existing,
    Fresh,
}

/// Something that only some members of a cluster have.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Disagreement {
    pub kind: Kind,
    pub subject: String,
    pub lacking: Vec<String>,
    pub place: Place,
}

/// The addresses of a cluster's apiservers, as one of them logged them.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Roster {
    pub at: Duration,
    pub addresses: Vec<String>,
    pub place: Place,
}
