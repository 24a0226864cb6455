//! One object's way from its creation to its readiness.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{Components, KUBERNETES, Kind, ObjectId, ObjectKind, Place};

/// How a workload, a Job, a node or a custom resource came up.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Startup {
    pub id: ObjectId,
    /// Its name in a baseline, which is the same in every run: `shop/web`, `Job shop/migrate-*` or `Node worker`.
    pub name: String,
    pub created: Duration,
    /// For a Job, when it was complete.
    pub ready: Duration,
    /// Those of the pods that were ready last, in order.
    pub spans: Vec<PhaseSpan>,
    /// A dump has only a condition's last change. If this is false, it may have been ready earlier too.
    pub is_exact: bool,
    /// Workloads were installed in other namespaces while it came up, so the installer did not wait for it then.
    pub is_background: bool,
    /// Where its readiness is recorded.
    pub place: Place,
}

/// What an object does, or waits for, before it is ready.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Phase {
    /// The apiserver refuses its pods.
    CreatingPods,
    /// A pod has no node.
    Scheduling,
    /// The kubelet sets up a pod's network and volumes. Without events, this includes pulling.
    CreatingContainers,
    /// The kubelet pulls an image.
    Pulling,
    /// An init container runs.
    InitContainers,
    /// A container fails and is started again.
    Crashing,
    /// The containers run, and the readiness probe has not passed.
    Probe,
    /// A Job runs.
    Running,
    /// No source says more, as for a node or a custom resource.
    NotReady,
}

/// The time that was spent in one phase.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct PhaseSpan {
    pub phase: Phase,
    pub from: Duration,
    pub to: Duration,
    pub pod: Option<Arc<str>>,
    /// The image that is pulled, or the container that runs or crashes.
    pub subject: Option<String>,
    /// The warning that lasted longest in this time.
    pub warning: Option<String>,
}

impl Startup {
    pub fn is_workload(&self) -> bool {
        matches!(self.id.kind, ObjectKind::Deployment | ObjectKind::DaemonSet | ObjectKind::StatefulSet)
    }

    /// What it is at its end.
    pub fn final_state(&self) -> &'static str {
        if self.id.kind == ObjectKind::Job { "complete" } else { "ready" }
    }

    /// A Job or a pod belongs where a workload of its name would.
    pub fn component(&self, components: &Components) -> String {
        match self.id.kind {
            ObjectKind::Node => KUBERNETES.to_owned(),
            ObjectKind::Job | ObjectKind::Pod => components.name_of(Kind::Workload, &self.id.path()),
            _ => components.heading(&self.id),
        }
    }

    /// When its first phase began. A pod can be created long after its workload, as on a node that joins later.
    pub fn began(&self) -> Duration {
        self.spans.first().map_or(self.ready, |span| span.from)
    }

    pub fn took(&self) -> Duration {
        self.ready.saturating_sub(self.began())
    }

    pub fn time_in(&self, phase: Phase) -> Duration {
        self.spans.iter().filter(|span| span.phase == phase).map(PhaseSpan::took).sum()
    }

    /// The longest span of the phase that most exceeds its usual time.
    pub fn main_span(&self, usual: impl Fn(Phase) -> Duration) -> Option<&PhaseSpan> {
        let excess = |phase| self.time_in(phase).saturating_sub(usual(phase));
        self.spans.iter().max_by_key(|span| (excess(span.phase), span.took()))
    }
}

impl PhaseSpan {
    pub fn new(phase: Phase, from: Duration, to: Duration) -> Self {
        Self { phase, from, to, pod: None, subject: None, warning: None }
    }

    pub fn took(&self) -> Duration {
        self.to.saturating_sub(self.from)
    }
}

/// The words that follow a time, as in `9s waiting for its readiness probe`.
impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::CreatingPods => "waiting for its pods to be admitted",
            Self::Scheduling => "waiting to be scheduled",
            Self::CreatingContainers => "creating its containers",
            Self::Pulling => "pulling images",
            Self::InitContainers => "in init containers",
            Self::Crashing => "crashing and restarting",
            Self::Probe => "waiting for its readiness probe",
            Self::Running => "running",
            Self::NotReady => "waiting to become ready",
        })
    }
}

impl fmt::Display for PhaseSpan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.phase, &self.subject) {
            (Phase::Pulling, Some(image)) => {
                write!(f, "pulling {}", image.split_once('@').map_or(image.as_str(), |(name, _digest)| name))
            }
            (Phase::InitContainers, Some(container)) => write!(f, "in init container {container}"),
            (Phase::Crashing, Some(container)) => write!(f, "restarting container {container} after crashes"),
            (phase, _) => phase.fmt(f),
        }
    }
}
