//! How an object is at the end of a run.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::words;

/// A container that has crashed this often will not recover by itself.
const CRASH_LOOP: u32 = 5;

/// How an object is at the end of a run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "state", rename_all = "kebab-case")]
pub(crate) enum Health {
    /// All of its pods or nodes are ready, the release is deployed, or the object says that it is ready.
    Ready,
    /// No work is expected: a workload wants no pods, or an object is suspended or complete.
    Idle,
    /// Some of its pods or nodes are not ready.
    Unready {
        /// How many are ready.
        ready: u32,
        /// How many should be.
        desired: u32,
        /// Why, if a source says.
        reason: Option<Reason>,
    },
    /// Its pods are ready just now, but a container has crashed repeatedly or was killed for memory.
    Restarting {
        /// How often that container has restarted.
        times: u32,
        /// How that container last ended.
        reason: Reason,
    },
    /// An object is not ready, and names no failure.
    Waiting {
        /// What the object's status says.
        reason: Reason,
    },
    /// The object has failed. A CronJob has failed if its latest Job has.
    Failed {
        /// Why, if a source says.
        reason: Option<Reason>,
    },
    /// Helm began to work on the release, and did not finish.
    Pending {
        /// Helm's word, such as `pending-install`.
        status: String,
    },
    /// The release is deployed, by a rollback.
    RolledBack {
        /// The chart version that was given up, if a source says.
        from: Option<String>,
    },
}

/// Why something is not ready.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Reason {
    /// These nodes are not ready. For a workload, all of its unready pods are on these nodes or wait for them.
    NodesDown(Vec<String>),
    /// What a pod, a condition or an event says.
    Stated {
        /// Kubernetes' word, such as `ImagePullBackOff` or `FailedCreate`.
        code: String,
        /// The sentence that goes with it, or nothing.
        message: String,
    },
}

impl Health {
    /// Whether the object is ready or idle.
    pub(crate) fn is_well(&self) -> bool {
        matches!(self, Self::Ready | Self::Idle)
    }

    /// Whether the object is not ready yet, with no sign that anything has gone wrong.
    pub(crate) fn is_coming_up(&self) -> bool {
        match self {
            Self::Unready { reason: None, .. } | Self::Pending { .. } | Self::Waiting { .. } => true,
            Self::Unready { reason: Some(Reason::Stated { code, .. }), .. } => {
                Reason::ON_THE_WAY.contains(&code.as_str())
            }
            _ => false,
        }
    }

    /// Whether the object works, after no more restarts than a healthy bring-up may have.
    pub(crate) fn has_few_restarts(&self) -> bool {
        matches!(self, Self::Restarting { times, .. } if *times < CRASH_LOOP)
    }

    pub(crate) fn reason(&self) -> Option<&Reason> {
        match self {
            Self::Unready { reason, .. } | Self::Failed { reason } => reason.as_ref(),
            Self::Restarting { reason, .. } | Self::Waiting { reason } => Some(reason),
            _ => None,
        }
    }

    /// Whether the object does not work. A release that was rolled back is unwell, but works.
    pub(crate) fn is_broken(&self) -> bool {
        !self.is_well() && !self.has_few_restarts() && !matches!(self, Self::RolledBack { .. })
    }
}

impl Reason {
    /// The codes that tell of no failure.
    const ON_THE_WAY: [&str; 7] = [
        "SchedulingGated",
        "PodInitializing",
        "NotObserved",
        "RollingOut",
        "StillRunning",
        "Cordoned",
        "Tainted",
    ];

    /// Any text from the cluster in `message` must have passed the redactor.
    pub(crate) fn new(code: &str, message: impl Into<String>) -> Self {
        Self::Stated { code: code.to_owned(), message: message.into() }
    }

    pub(crate) fn code(&self) -> &str {
        if let Self::Stated { code, .. } = self { code } else { "" }
    }

    pub(crate) fn message(&self) -> &str {
        if let Self::Stated { message, .. } = self { message } else { "" }
    }

    /// A colon and the reason, or nothing.
    pub(crate) fn suffix(reason: &Option<Self>) -> String {
        reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default()
    }
}

impl fmt::Display for Health {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ready => f.write_str("ready"),
            Self::Idle => f.write_str("runs no pods"),
            Self::Unready { ready, desired, reason } => {
                write!(f, "{ready} of {desired} ready{}", Reason::suffix(reason))
            }
            Self::Restarting { times, reason } => {
                write!(f, "restarted {}: {reason}", words::count(*times, "time"))
            }
            Self::Waiting { reason } => write!(f, "not ready: {reason}"),
            Self::Failed { reason } => write!(f, "failed{}", Reason::suffix(reason)),
            Self::Pending { status } => f.write_str(status),
            Self::RolledBack { from: Some(from) } => write!(f, "rolled back from {from}"),
            Self::RolledBack { from: None } => f.write_str("rolled back"),
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NodesDown(nodes) if nodes.len() == 1 => write!(f, "node {} is not ready", nodes[0]),
            Self::NodesDown(nodes) => write!(f, "nodes {} are not ready", words::some(nodes, 3)),
            Self::Stated { code, message } if message.is_empty() => f.write_str(code),
            Self::Stated { code, message } if message.starts_with(code) => f.write_str(message),
            Self::Stated { code, message } => write!(f, "{code} ({message})"),
        }
    }
}
