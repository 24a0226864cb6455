//! How a workload, the nodes of a role or a Helm release are at the end of a run.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::words;

/// How an object is at the end of a run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "state", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Health {
    /// All of its pods or nodes are ready, or the release is deployed.
    Ready,
    /// A workload wants no pods: it is scaled to zero, or no node fits it.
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
    /// A Job, a CronJob's latest Job or a release has failed.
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
#[non_exhaustive]
pub enum Reason {
    /// These nodes are not ready. Of a workload: all of its unready pods are on them, or wait for them.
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
    /// Whether it is as it was asked to be.
    pub(crate) fn is_well(&self) -> bool {
        matches!(self, Self::Ready | Self::Idle)
    }

    /// Whether it is not ready yet, with no sign that anything has gone wrong.
    pub(crate) fn is_coming_up(&self) -> bool {
        match self {
            Self::Unready { reason: None, .. } | Self::Pending { .. } => true,
            // The scheduler leaves such a pod alone until a controller opens its gate.
            Self::Unready { reason: Some(Reason::Stated { code, .. }), .. } => code == "SchedulingGated",
            _ => false,
        }
    }

    /// Whether it does not work, where a release that was rolled back does.
    pub(crate) fn is_broken(&self) -> bool {
        !self.is_well() && !matches!(self, Self::RolledBack { .. })
    }
}

impl Reason {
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
