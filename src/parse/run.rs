//! A run: one apiserver's history, or one cluster's, as its log shows it.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use super::Cause;
use crate::kubernetes::{self, Addon, Release};

/// One apiserver's history. Times count from its first record.
#[derive(Debug, Clone, Default, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Run {
    /// The file or folder, and the pod where that holds several.
    pub name: String,
    /// The Kubernetes version, if the log has its `Version:` line.
    pub version: Option<String>,
    /// How many process starts the log shows.
    pub starts: usize,
    /// Whether the log begins with a start.
    pub from_start: bool,
    /// The time of the last record.
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub end: Duration,
    /// In the order in which they first happened.
    pub milestones: Vec<Milestone>,
    /// Folded by cause, in the order in which they began.
    pub problems: Vec<Problem>,
    /// The requests that were traced for being slow.
    pub slow_requests: SlowRequests,
    /// What was cut or folded while reading.
    pub notes: Vec<String>,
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
    pub(crate) disagreements: Vec<Disagreement>,
    /// Failed etcd dials that serving followed. They are no problem, but can explain a slow start.
    #[serde(skip)]
    pub(crate) etcd_waits: Vec<Problem>,
    /// Equal for copies of one log.
    #[serde(skip)]
    pub(crate) fingerprint: u64,
}

impl Run {
    pub(crate) fn release(&self) -> Option<Release> {
        Release::parse(self.version.as_deref()?)
    }

    pub(crate) fn of(&self, kind: Kind) -> impl Iterator<Item = &Milestone> {
        self.milestones.iter().filter(move |milestone| milestone.kind == kind)
    }

    pub(crate) fn served_at(&self) -> Option<Duration> {
        self.of(Kind::Serving).next().map(|serving| serving.at)
    }

    pub(crate) fn lives(&self) -> impl Iterator<Item = &Life> {
        self.members.iter().flat_map(|member| &member.lives)
    }

    /// Whether a log of this release would show milestones of this kind.
    pub(crate) fn can_show(&self, kind: Kind) -> bool {
        let has = |kind| self.of(kind).next().is_some();
        self.release().is_none_or(|release| kind.is_logged_by(release))
            || has(kind)
            || (kind.is_group() && has(Kind::Api))
    }

    /// Whether a CRD group's count is evidence of how many CRDs it has.
    pub(crate) fn has_counts(&self) -> bool {
        self.release().is_some_and(Release::announces_only_changes)
            && self.datastore == Datastore::Fresh
            && self.members.iter().all(|member| member.lives.len() == 1)
    }
}

/// What a milestone or a deviation's item is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// The Kubernetes version.
    Version,
    /// The mutating or the validating admission chain; in a deviation, one plugin.
    Admission,
    /// A built-in group-version.
    Api,
    /// The apiserver began to serve.
    Serving,
    /// A group-version of custom resources.
    Crd,
    /// A group-version that an APIService provides.
    Aggregated,
    /// A Service got its cluster IP.
    Service,
    /// A range of cluster IPs.
    ServiceCidr,
    /// The first write of a kind of resource.
    Resource,
}

impl Kind {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Version => "version",
            Self::Admission => "admission",
            Self::Api => "api",
            Self::Serving => "serving",
            Self::Crd => "crd",
            Self::Aggregated => "aggregated",
            Self::Service => "service",
            Self::ServiceCidr => "service-cidr",
            Self::Resource => "resource",
        }
    }

    pub(crate) fn is_logged_by(self, release: Release) -> bool {
        match self {
            Self::Api | Self::Crd | Self::Aggregated => release.logs_groups(),
            Self::Service => release.logs_services(),
            Self::ServiceCidr => release.logs_service_range(),
            _ => true,
        }
    }

    /// Whether it is an add-on's group-version. The log often cannot tell the two kinds apart.
    pub(crate) fn is_group(self) -> bool {
        matches!(self, Self::Crd | Self::Aggregated)
    }

    /// Whether it marks a stage's time and order.
    pub(crate) fn is_timed(self) -> bool {
        self.is_group() || self == Self::Service
    }

    /// The kind under which two logs' milestones are compared.
    pub(crate) fn family(self) -> Self {
        if self.is_group() { Self::Crd } else { self }
    }

    /// The add-on that such a subject belongs to, if it is not Kubernetes' own.
    pub(crate) fn addon(self, subject: &str) -> Option<Addon> {
        match self {
            Self::Crd | Self::Aggregated => Some(Addon::of_group(kubernetes::group_of(subject))),
            Self::Service => Some(Addon::of_service(subject)),
            Self::Resource => Some(kubernetes::resource_group(subject))
                .filter(|group| !kubernetes::is_built_in(group))
                .map(Addon::of_group),
            _ => None,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// A line of a log.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Place {
    /// Counted from 1 in the decoded file.
    pub line: u64,
    /// Given where the run has several files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<Arc<str>>,
    /// The beginning of the message.
    #[serde(skip)]
    pub(crate) excerpt: Option<Arc<str>>,
}

/// Something that happened on the way up.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Milestone {
    /// What sort of thing it is.
    pub kind: Kind,
    /// Which one, as `cilium.io/v2` or `kube-system/kube-dns`.
    pub subject: String,
    /// When it first happened.
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub at: Duration,
    /// How often a group was announced or a service allocated, a restart's replay aside.
    pub count: u64,
    /// Where it first happened.
    #[serde(flatten)]
    pub place: Place,
    /// An admission chain's plugins, or a service's cluster IPs.
    pub value: Option<Vec<String>>,
}

impl Milestone {
    pub(crate) fn values(&self) -> &[String] {
        self.value.as_deref().unwrap_or_default()
    }
}

/// What a problem is with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ProblemKind {
    /// The process died.
    Fatal,
    /// etcd failed or requests timed out.
    Etcd,
    /// An admission webhook failed or refused.
    Webhook,
    /// An aggregated API did not answer.
    Apiservice,
    /// Stored objects could not be read.
    Storage,
    /// A client could not be authenticated.
    Auth,
    /// An error that no rule knows.
    Other,
}

impl ProblemKind {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Fatal => "fatal",
            Self::Etcd => "etcd",
            Self::Webhook => "webhook",
            Self::Apiservice => "apiservice",
            Self::Storage => "storage",
            Self::Auth => "auth",
            Self::Other => "other",
        }
    }
}

/// What became of a request when its webhook failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Failing {
    /// It went on.
    Open,
    /// It was refused.
    Closed,
}

/// Errors with one cause.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Problem {
    /// What sort of thing went wrong.
    pub kind: ProblemKind,
    /// The webhook, API or resource; for `other`, the message with its variable parts masked.
    pub subject: String,
    /// When it was first logged.
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub at: Duration,
    /// When it was last logged.
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub last: Duration,
    /// How often it was logged.
    pub count: u64,
    /// Where it was first logged.
    #[serde(flatten)]
    pub place: Place,
    /// The innermost error, the last time.
    pub cause: String,
    /// For a webhook, whether requests went on or were refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) failing: Option<Failing>,
    #[serde(skip)]
    pub(crate) class: Cause,
    /// The address or service that was called.
    #[serde(skip)]
    pub(crate) target: String,
    #[serde(skip)]
    pub(crate) marks: Vec<Mark>,
}

impl Problem {
    pub(crate) fn persists(&self) -> bool {
        self.count >= 3 && self.last.saturating_sub(self.at) >= Duration::from_secs(10)
    }
}

/// Some occurrences of one thing. The first ones each have their own mark; later ones share.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mark {
    pub at: Duration,
    pub last: Duration,
    pub count: u64,
}

impl Mark {
    pub fn count_within(marks: &[Self], from: Duration, to: Duration) -> u64 {
        marks.iter().filter(|mark| mark.at <= to && mark.last >= from).map(|mark| mark.count).sum()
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
    pub(crate) marks: Vec<Mark>,
}

/// One apiserver of a run.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Member {
    pub name: String,
    pub lives: Vec<Life>,
}

/// One process, from its start to its end.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Life {
    pub at: Duration,
    /// `None` when the log begins later than the process.
    pub start: Option<Place>,
    pub served: Option<Duration>,
    /// When a graceful stop began.
    pub stopped: Option<Duration>,
    pub fatal: Option<Problem>,
}

impl Life {
    /// Whether the log shows its start, and no serving.
    pub fn never_served(&self) -> bool {
        self.start.is_some() && self.served.is_none()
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

pub(crate) fn seconds<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64((time.as_secs_f64() * 1e3).round() / 1e3)
}

pub(crate) fn optional_seconds<S: Serializer>(
    time: &Option<Duration>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match time {
        Some(time) => seconds(time, serializer),
        None => serializer.serialize_none(),
    }
}
