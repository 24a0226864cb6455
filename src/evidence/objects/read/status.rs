//! What the status of a workload, a pod or a node says of its health, and what an event warns of.

use jiff::Timestamp;

use super::body::{Body, Condition, Status};
pub(crate) use super::pod::obstacle;
use crate::evidence::secrets::hide_secrets;
use crate::model::{ObjectKind, Reason, words};

pub(crate) const FAILED_CREATE: &str = "FailedCreate";
const LONGEST_CODE: usize = 100;
const LONGEST_MESSAGE: usize = 400;

/// A reason in the cluster's own words, without its secrets.
pub(crate) fn stated(code: &str, message: &str) -> Reason {
    let shown = |text, most| words::beginning(&hide_secrets(text), most);
    Reason::new(&shown(code, LONGEST_CODE), shown(message, LONGEST_MESSAGE))
}

pub(super) fn condition_reason(status: &Status, name: &str, value: &str) -> Option<Reason> {
    let Condition { reason, message, .. } = status.condition(name).filter(|it| it.status == value)?;
    Some(stated(if reason.is_empty() { name } else { reason }, message))
}

/// The counts of a Deployment, a DaemonSet or a StatefulSet.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Replicas {
    pub ready: u32,
    pub desired: u32,
    /// Pods of an older template may be among the ready ones.
    pub has_old_pods: bool,
    /// What `kubectl rollout status` would still wait for, other than readiness.
    pub unfinished: Option<Reason>,
    pub failure: Option<Reason>,
}

impl Replicas {
    /// `json` is the object as the apiserver gave it. Only there does an empty status mean that no controller
    /// has seen the object.
    pub(super) fn new(kind: &ObjectKind, body: &Body, json: Option<&str>) -> Option<Self> {
        let Body { metadata, spec, status, .. } = body;
        let (ready, desired, updated) = match kind {
            ObjectKind::Job | ObjectKind::CronJob => return None,
            ObjectKind::DaemonSet => {
                (status.number_ready, status.desired_number_scheduled, status.updated_number_scheduled)
            }
            _ => (status.ready_replicas, spec.replicas.unwrap_or(1), status.updated_replicas),
        };
        let Some(observed) = status.observed_generation else {
            let is_unseen = ready == 0 && json.is_some_and(|json| json.contains("\"status\""));
            return is_unseen.then(|| Self {
                ready,
                desired: if *kind == ObjectKind::DaemonSet { 1 } else { desired },
                has_old_pods: false,
                unfinished: Some(Reason::new("NotObserved", "no controller has seen it")),
                failure: None,
            });
        };
        // Pausing a rollout that has passed its deadline leaves that condition in place.
        let given_up = condition_reason(status, "Progressing", "False");
        let to_update = match kind {
            _ if (spec.paused && given_up.is_none()) || spec.update_strategy.r#type == "OnDelete" => 0,
            ObjectKind::Deployment => status.replicas,
            _ => desired.saturating_sub(spec.update_strategy.rolling_update.partition),
        };
        let (has_old_pods, generation) = (updated < to_update, metadata.generation);
        let unfinished = if observed < generation {
            Some(Reason::new(
                "NotObserved",
                format!("its controller has not yet seen generation {generation}"),
            ))
        } else {
            let message = || format!("{updated} of {to_update} pods have the new template");
            (has_old_pods && generation > 1).then(|| Reason::new("RollingOut", message()))
        };
        let failure = condition_reason(status, "ReplicaFailure", "True").or(given_up);
        Some(Self { ready, desired, has_old_pods, unfinished, failure })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Job {
    /// The Job is complete or suspended.
    Idle,
    Running {
        failed_pods: u32,
        is_hook: bool,
    },
    Failed(Reason),
}

impl Job {
    pub(super) fn new(Body { metadata, spec, status, .. }: &Body) -> Self {
        let holds = |name| condition_reason(status, name, "True");
        // Without `completions`, the first pod that succeeds completes the Job.
        let is_complete = status.succeeded >= spec.completions.unwrap_or(1)
            || holds("Complete").or_else(|| holds("SuccessCriteriaMet")).is_some();
        match holds("Failed").or_else(|| holds("FailureTarget")) {
            Some(reason) => Self::Failed(reason),
            None if spec.suspend || is_complete => Self::Idle,
            None => {
                Self::Running { failed_pods: status.failed, is_hook: !metadata.annotations.hook.is_empty() }
            }
        }
    }
}

/// An event that can say why its object is not ready.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Warning {
    pub reason: Reason,
    pub first: Option<Timestamp>,
    pub last: Option<Timestamp>,
}

impl Warning {
    pub(super) fn new(body: &Body) -> Option<Self> {
        // A pod's own status says these, for as long as they hold.
        let is_in_status = matches!(body.reason.as_str(), "FailedScheduling" | "BackOff" | "NodeNotReady");
        (body.reason == FAILED_CREATE || body.r#type == "Warning" && !is_in_status).then(|| Self {
            reason: stated(&body.reason, &body.message),
            first: body.first_timestamp.parse().or_else(|_| body.metadata.creation_timestamp.parse()).ok(),
            last: latest_time(body),
        })
    }
}

pub(super) fn latest_time(body: &Body) -> Option<Timestamp> {
    let conditions = body.status.conditions.iter();
    let times = conditions.flat_map(|it| [&it.last_transition_time, &it.last_heartbeat_time]).chain([
        &body.metadata.creation_timestamp,
        &body.last_timestamp,
        &body.series.last_observed_time,
    ]);
    // The API writes all times in UTC, so their text sorts as they do.
    times.max()?.parse().ok()
}

/// Whether a pod or a node is ready. A kubelet's patch says so only when that changes.
pub(crate) fn is_ready(status: &Status) -> Option<bool> {
    status.condition("Ready").filter(|ready| !ready.status.is_empty()).map(|ready| ready.status == "True")
}

pub(crate) fn has_ended(status: &Status) -> bool {
    matches!(status.phase.as_str(), "Succeeded" | "Failed")
}
