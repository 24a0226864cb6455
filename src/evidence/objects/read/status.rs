//! What an object's status says of its health.

use super::body::{Body, Condition, Status};
use crate::evidence::secrets::hide_secrets;
use crate::model::{ObjectKind, Reason};
use crate::words;

/// What a pod waits for on every way up.
const STARTING: [&str; 2] = ["ContainerCreating", "PodInitializing"];
const LONGEST_MESSAGE: usize = 300;

pub(crate) fn stated(code: &str, message: &str) -> Reason {
    Reason::Stated {
        code: code.to_owned(),
        message: words::beginning(&hide_secrets(message), LONGEST_MESSAGE),
    }
}

fn of_condition(status: &Status, name: &str, value: &str) -> Option<Reason> {
    let Condition { reason, message, .. } = status.condition(name).filter(|it| it.status == value)?;
    Some(stated(if reason.is_empty() { name } else { reason }, message))
}

/// The counts of a workload that its controller has looked at.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Replicas {
    pub ready: u32,
    pub desired: u32,
    /// Pods of an older template are among the ready ones.
    pub is_rolling: bool,
    pub failure: Option<Reason>,
}

impl Replicas {
    pub(super) fn new(kind: &ObjectKind, Body { spec, status, .. }: &Body) -> Option<Self> {
        status.observed_generation?;
        let (ready, desired) = match kind {
            ObjectKind::DaemonSet => (status.number_ready, status.desired_number_scheduled),
            _ => (status.ready_replicas, spec.replicas.unwrap_or(1)),
        };
        Some(Self {
            ready,
            desired,
            is_rolling: *kind == ObjectKind::Deployment && status.updated_replicas < status.replicas,
            failure: of_condition(status, "ReplicaFailure", "True")
                .or_else(|| of_condition(status, "Progressing", "False")),
        })
    }
}

pub(super) fn job_failure(status: &Status) -> Option<Reason> {
    of_condition(status, "Failed", "True").or_else(|| of_condition(status, "FailureTarget", "True"))
}

/// Whether a pod or a node is ready. A kubelet's patch says so only when that changes.
pub(crate) fn is_ready(status: &Status) -> Option<bool> {
    status.condition("Ready").filter(|ready| !ready.status.is_empty()).map(|ready| ready.status == "True")
}

pub(crate) fn has_ended(status: &Status) -> bool {
    matches!(status.phase.as_str(), "Succeeded" | "Failed")
}

/// Why a pod is not running, if its status says more than that it is on its way.
pub(crate) fn obstacle(status: &Status) -> Option<Reason> {
    let mut states =
        status.init_container_statuses.iter().chain(&status.container_statuses).map(|it| &it.state);
    let of_container = states.find_map(|state| match (&state.waiting, &state.terminated) {
        (Some(waiting), _) if !waiting.reason.is_empty() && !STARTING.contains(&waiting.reason.as_str()) => {
            Some(stated(&waiting.reason, &waiting.message))
        }
        (_, Some(ended)) if ended.exit_code != 0 => {
            Some(stated(&ended.reason, &format!("exit code {}", ended.exit_code)))
        }
        _ => None,
    });
    of_container.or_else(|| of_condition(status, "PodScheduled", "False"))
}
