//! What is kept of a pod. A cluster can have very many, so a healthy one keeps almost nothing.

use jiff::Timestamp;

use super::body::{Body, ContainerStatus, Status, Terminated};
use super::flags::ProgramFlags;
use super::status::{condition_reason, has_ended, is_ready, stated};
use crate::kubernetes::ContainerImage;
use crate::model::{Links, Reason, Reference};

pub(crate) const OUT_OF_MEMORY: &str = "OOMKilled";
/// The reasons that a pod gives while it starts normally.
const STARTING: [&str; 2] = ["ContainerCreating", "PodInitializing"];
/// A container often crashes once or twice while what it needs is still coming up.
const USUAL_RESTARTS: u32 = 2;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Pod {
    pub node: String,
    pub is_static: bool,
    pub has_ended: bool,
    pub is_ready: Option<bool>,
    pub obstacle: Option<Reason>,
    pub restarts: Option<Box<Restarts>>,
    /// Kept for a pod that is not ready, or has restarted.
    pub details: Option<Box<PodDetails>>,
    /// The images and the control plane's flags are kept only for a static pod.
    pub images: Vec<ContainerImage>,
    pub flags: Option<Box<ProgramFlags>>,
}

/// A container that has crashed repeatedly, or was killed for memory.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Restarts {
    pub times: u32,
    pub reason: Reason,
    pub last: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct PodDetails {
    pub has_failed: bool,
    /// Its sandbox and its volumes are there, since a container has been started.
    pub has_started: bool,
    /// The init container that the others wait for.
    pub unfinished_init: Option<Reason>,
    /// Its claims and its owners.
    pub links: Links,
}

impl Pod {
    pub(super) fn new(body: &Body) -> Self {
        let Body { metadata, spec, status, .. } = body;
        let mut pod = Self {
            node: spec.node_name.clone(),
            is_static: !metadata.annotations.mirror.is_empty(),
            has_ended: has_ended(status),
            is_ready: is_ready(status),
            obstacle: obstacle(status),
            restarts: containers(status).filter_map(restarts).max_by_key(|it| it.times).map(Box::new),
            ..Self::default()
        };
        if status.phase != "Succeeded" && (pod.is_ready != Some(true) || pod.restarts.is_some()) {
            pod.details = Some(Box::new(PodDetails::new(body)));
        }
        if pod.is_static {
            pod.images = spec.images();
            pod.flags = spec.containers.iter().find_map(ProgramFlags::new).map(Box::new);
        }
        pod
    }
}

impl PodDetails {
    fn new(Body { metadata, spec, status, .. }: &Body) -> Self {
        let is_starting = |it: &ContainerStatus| {
            it.state.waiting.as_ref().is_some_and(|waiting| STARTING.contains(&waiting.reason.as_str()))
        };
        let has_started = containers(status).any(|it| !is_starting(it));
        // A sidecar is an init container that keeps running, so the pod waits for the last init container that
        // runs.
        let running = status
            .init_container_statuses
            .iter()
            .rfind(|it| it.state.waiting.is_none() && it.state.terminated.is_none());
        let claims =
            spec.volumes.iter().map(|it| &it.persistent_volume_claim.claim_name).filter(|it| !it.is_empty());
        let namespace = &metadata.namespace;
        Self {
            has_failed: status.phase == "Failed",
            has_started,
            unfinished_init: running.filter(|_| status.container_statuses.iter().all(is_starting)).map(
                |init| stated("PodInitializing", &format!("init container {} has not finished", init.name)),
            ),
            links: Links {
                needs: claims.map(|name| Reference::new("PersistentVolumeClaim", namespace, name)).collect(),
                owners: metadata
                    .owner_references
                    .iter()
                    .map(|it| Reference::new(&it.kind, namespace, &it.name))
                    .collect(),
                ..Links::default()
            },
        }
    }
}

fn containers(status: &Status) -> impl Iterator<Item = &ContainerStatus> {
    status.init_container_statuses.iter().chain(&status.container_statuses)
}

fn last_failure(container: &ContainerStatus) -> Option<&Terminated> {
    container
        .last_state
        .terminated
        .as_ref()
        .filter(|ended| ended.exit_code != 0 || ended.reason == OUT_OF_MEMORY)
}

fn restarts(container: &ContainerStatus) -> Option<Restarts> {
    // An init container that has succeeded is over, and `Unknown` is how a node's reboot ends a container.
    let ended = last_failure(container)
        .filter(|it| container.state.terminated.is_none() && it.reason != "Unknown")?;
    (container.restart_count > USUAL_RESTARTS || ended.reason == OUT_OF_MEMORY).then(|| Restarts {
        times: container.restart_count.max(1),
        reason: stated(ending_code(ended), &ending(container, ended)),
        last: ended.finished_at.parse().ok(),
    })
}

fn ending_code(ended: &Terminated) -> &str {
    if ended.reason.is_empty() { "Error" } else { &ended.reason }
}

fn ending(container: &ContainerStatus, ended: &Terminated) -> String {
    let name = format!("container {}", container.name);
    let name = name.trim_end();
    match ended.reason.as_str() {
        OUT_OF_MEMORY => format!("{name} ran out of memory"),
        // Any other message is the end of the container's log, which can hold anything.
        "StartError" | "ContainerCannotRun" => format!("{name} could not start: {}", ended.message),
        _ => format!("{name} ended with exit code {}", ended.exit_code),
    }
}

/// Why a pod is not running, if its status says more than that it is on its way.
pub(crate) fn obstacle(status: &Status) -> Option<Reason> {
    let in_container = containers(status).find_map(|container| {
        let waiting = container.state.waiting.as_ref();
        let waiting = waiting.filter(|it| !it.reason.is_empty() && !STARTING.contains(&it.reason.as_str()));
        match (waiting, &container.state.terminated, last_failure(container)) {
            (Some(waiting), _, Some(ended)) if waiting.reason == "CrashLoopBackOff" => {
                let ending = ending(container, ended);
                Some(match ended.reason.as_str() {
                    OUT_OF_MEMORY => stated(OUT_OF_MEMORY, &format!("{ending}, and is in CrashLoopBackOff")),
                    _ => stated(&waiting.reason, &ending),
                })
            }
            (Some(waiting), ..) => Some(stated(&waiting.reason, &waiting.message)),
            (_, Some(ended), _) if ended.exit_code != 0 => {
                Some(stated(ending_code(ended), &ending(container, ended)))
            }
            _ => None,
        }
    });
    // The kubelet says here why it evicted or refused the pod.
    let by_kubelet = || (!status.reason.is_empty()).then(|| stated(&status.reason, &status.message));
    in_container.or_else(|| condition_reason(status, "PodScheduled", "False")).or_else(by_kubelet)
}
