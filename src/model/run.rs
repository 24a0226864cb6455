//! A run: one cluster's bring-up, as its logs, audit log and dumps show it.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    Apiservers, Datastore, Deletion, Denial, Evidence, Kind, Member, Milestone, Object, ObjectId, Problem,
    RunSources, Sighting, Start, Startups, WallClock, seconds,
};
use crate::kubernetes::Release;

/// One cluster's bring-up. Times count from its first record.
///
/// A run serializes to what `parse --format json` prints.
#[derive(Debug, Clone, Default, PartialEq)]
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
    pub end: Duration,
    /// In the order in which they first happened.
    pub milestones: Vec<Milestone>,
    /// The derived objects, such as workloads and Helm releases, sorted by id.
    pub(crate) objects: Vec<Object>,
    /// The installed objects with their settings, sorted by id.
    pub(crate) settings: Vec<Object>,
    /// What was made and deleted again.
    pub(crate) deletions: Vec<Deletion>,
    /// The refused requests that were never allowed afterwards. The repeated ones are problems too.
    pub denials: Vec<Denial>,
    /// Folded by cause, in the order in which they began.
    pub problems: Vec<Problem>,
    /// The requests that were traced for being slow.
    pub slow_requests: SlowRequests,
    /// The feature gates that the log says were set, as `Name=false`. It names only those that are GA or deprecated.
    pub feature_gates: Vec<String>,
    /// What was cut or folded while reading.
    pub notes: Vec<String>,
    /// The processes that wrote the logs.
    pub(crate) apiservers: Apiservers,
    /// What the run was read from, and what those sources can show.
    pub(crate) sources: RunSources,
    /// How each workload came up.
    pub(crate) startups: Startups,
}

impl Run {
    /// The clock time of something that happened `at` after the first record.
    pub fn clock_at(&self, at: Duration) -> Option<WallClock> {
        let lost = self.apiservers.clock_steps.iter().filter(|step| step.at < at).map(|step| step.by).sum();
        self.began.map(|began| began.plus(at).minus(lost))
    }

    pub(crate) fn release(&self) -> Option<Release> {
        Release::parse(self.version.as_deref()?)
    }

    pub(crate) fn milestones_of(&self, kind: Kind) -> impl Iterator<Item = &Milestone> {
        self.milestones.iter().filter(move |milestone| milestone.kind == kind)
    }

    pub(crate) fn served_at(&self) -> Option<Duration> {
        self.milestones_of(Kind::Serving).next().map(|serving| serving.at)
    }

    pub(crate) fn each_start(&self) -> impl Iterator<Item = &Start> {
        self.apiservers.members.iter().flat_map(|member| &member.starts)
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
        !self.apiservers.members.is_empty() && self.apiservers.members.iter().all(Member::never_served)
    }

    /// Whether the log shows some apiserver from its first line until it serves.
    pub(crate) fn shows_a_start(&self) -> bool {
        self.each_start().any(|start| start.place.is_some() && start.served.is_some())
    }

    pub(crate) fn graceful_restarts(&self) -> u64 {
        self.apiservers.members.iter().flat_map(Member::graceful_restarts).count() as u64
    }

    /// When the only apiserver was told to stop, for good.
    pub(crate) fn stopped_at(&self) -> Option<Duration> {
        self.each_start().last().filter(|_| self.apiservers.members.len() == 1)?.stopped
    }

    pub(crate) fn loads(&self, plugin: &str) -> bool {
        self.milestones_of(Kind::Admission).any(|chain| chain.values().iter().any(|own| own == plugin))
    }

    /// Whether a log of this release would show milestones of this kind.
    pub(crate) fn can_show(&self, kind: Kind) -> bool {
        if !self.has_any(kind.about().milestone_in) {
            return false;
        }
        let has = |kind| self.milestones_of(kind).next().is_some();
        // An audit log shows the same in every release, if it begins with the cluster.
        if !self.has_any(&[Evidence::Log]) {
            return self.from_start;
        }
        // The first writes are logged by the ResourceQuota plugin.
        let is_silenced = kind == Kind::Resource && has(Kind::Admission) && !self.loads("ResourceQuota");
        (self.release().is_none_or(|release| kind.is_logged_by(release)) && !is_silenced)
            || has(kind)
            || (kind.is_group() && has(Kind::Api))
    }

    /// Whether a CRD group's count is evidence of how many CRDs it has.
    pub(crate) fn has_counts(&self) -> bool {
        self.has_any(&[Evidence::Log])
            && self.release().is_some_and(Release::announces_only_changes)
            && self.apiservers.datastore == Datastore::Fresh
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
