//! Workloads, with the reason why one is not ready.

use itertools::Itertools;

use super::context::{ClusterContext, NamedPod};
use super::links::Linker;
use super::store::{Stored, known_set};
use crate::evidence::objects::read::snapshot::{Snapshot, State};
use crate::evidence::objects::read::status::{FAILED_CREATE, Replicas, stated};
use crate::kubernetes::ContainerImage;
use crate::model::{
    Attribute, Denial, Health, Kind, Object, ObjectId, ObjectKind, Reason, Value, WorkloadType,
};

const CONTROLLERS: [ObjectKind; 5] = [
    ObjectKind::Deployment,
    ObjectKind::DaemonSet,
    ObjectKind::StatefulSet,
    ObjectKind::CronJob,
    ObjectKind::Job,
];

pub(super) struct Workloads<'a> {
    pub context: &'a ClusterContext<'a>,
    linker: Linker<'a>,
    denials: &'a [Denial],
}

pub(super) fn all(context: &ClusterContext<'_>, denials: &[Denial]) -> Vec<Object> {
    let (store, workloads) = (context.store, Workloads { context, linker: Linker::new(context), denials });
    let controlled = CONTROLLERS.into_iter().flat_map(|kind| store.with_kind(kind));
    let mut objects = controlled.filter_map(|(id, stored)| workloads.workload(id, stored)).collect_vec();
    let by_name = store.static_pods().map(|(id, stored, pod)| (id, (stored, pod))).into_group_map();
    objects.extend(by_name.iter().map(|(id, pods)| workloads.static_pods(id, pods)));
    objects
        .into_iter()
        .into_grouping_map_by(|object| object.id.clone())
        .reduce(|first, _, other| joined(first, other))
        .into_values()
        .collect()
}

/// A Deployment and a DaemonSet, for example, can have one name. The two are one workload, with the images of
/// both and the worse health.
fn joined(mut first: Object, other: Object) -> Object {
    if !other.is_transient {
        add_images(&mut first, &other.containers);
    }
    if other.is_unwell() && !first.health.as_ref().is_some_and(Health::is_broken) {
        (first.health, first.place, first.links) = (other.health, other.place, other.links);
    }
    first
}

fn add_images<'a>(object: &mut Object, containers: impl IntoIterator<Item = &'a ContainerImage>) {
    object.containers =
        containers.into_iter().cloned().chain(object.containers.clone()).sorted().dedup().collect();
    let images = known_set(object.containers.iter().map(|it| &it.image));
    object.set(Attribute::Images, images.map(Value::images));
}

fn object(id: &ObjectId, stored: &Stored) -> Object {
    let mut object = stored.object(ObjectId::derived(Kind::Workload, id.namespace(), &id.name));
    object.set(Attribute::Type, id.kind.workload_type().map(Value::WorkloadType));
    object.is_transient = object.workload_type() == Some(WorkloadType::Job);
    object
}

pub(super) fn unready<'a>(pods: &[NamedPod<'a>]) -> Vec<NamedPod<'a>> {
    pods.iter().copied().filter(|(_, pod)| !pod.has_ended && pod.is_ready != Some(true)).collect()
}

impl Workloads<'_> {
    fn workload(&self, id: &ObjectId, stored: &Stored) -> Option<Object> {
        let mut object = object(id, stored);
        if let Some(snapshot @ Snapshot { state: State::Workload(workload), .. }) = stored.snapshot.as_deref()
        {
            add_images(&mut object, &workload.images);
            let account =
                if workload.service_account.is_empty() { "default" } else { &workload.service_account };
            object.service_account = Some(format!("{}/{account}", id.namespace()));
            let mut pod_owner = id;
            object.health = match id.kind {
                ObjectKind::Job if self.is_left_to_cron_job(id, snapshot) => None,
                ObjectKind::Job => self.job_health(id, snapshot),
                ObjectKind::CronJob => {
                    pod_owner = self.latest_job(id).map_or(id, |(job, _)| job);
                    self.cron_job_health(id, stored)
                }
                _ => workload.replicas.as_ref().map(|it| self.readiness(id, it, &self.context.pods(id))),
            };
            if object.health.as_ref().is_some_and(|health| *health != Health::Ready) {
                object.links = self.linker.for_workload(&object, id, &unready(&self.context.pods(pod_owner)));
            }
        }
        (!object.is_transient || object.health.is_some()).then_some(object)
    }

    fn readiness(&self, id: &ObjectId, replicas: &Replicas, pods: &[NamedPod<'_>]) -> Health {
        let Replicas { ready, desired, has_old_pods, .. } = *replicas;
        if desired == 0 {
            return Health::Idle;
        }
        let unready = unready(pods);
        let fault = || {
            (self.pods_reason(id, &unready))
                .or_else(|| self.refusal(id).filter(|_| unready.is_empty()))
                .or_else(|| replicas.failure.clone())
        };
        if ready < desired {
            // With no other reason in sight, a node that is down has taken the pods.
            let reason =
                fault().or_else(|| self.context.nodes.down_reason()).or_else(|| replicas.unfinished.clone());
            return Health::Unready { ready, desired, reason };
        }
        // A rollout that is stuck keeps its old pods ready.
        let is_stuck = has_old_pods && (replicas.failure.is_some() || !unready.is_empty());
        match is_stuck.then(fault).flatten().or_else(|| replicas.unfinished.clone()) {
            Some(reason) => {
                let ready = desired.saturating_sub(unready.len().max(1) as u32);
                Health::Unready { ready, desired, reason: Some(reason) }
            }
            None => self.context.restarting(pods).unwrap_or(Health::Ready),
        }
    }

    pub fn pods_reason(&self, id: &ObjectId, unready: &[NamedPod<'_>]) -> Option<Reason> {
        let nodes = &self.context.nodes;
        let waits_for_node = |(_, pod): &&NamedPod<'_>| pod.node.is_empty() || nodes.is_down(&pod.node);
        // A node is not ready until its network plugin is, so there the node is no reason.
        let is_awaited = nodes.lack_network() && self.linker.is_network_plugin(id);
        let node_down = nodes
            .down_reason()
            .filter(|_| !is_awaited && !unready.is_empty() && unready.iter().all(|pod| waits_for_node(&pod)));
        node_down.or_else(|| {
            unready.iter().sorted_by_key(waits_for_node).find_map(|pod| self.context.pod_reason(*pod))
        })
    }

    /// Why a workload's pods could not be made, from the audit log or from an event.
    pub fn refusal(&self, id: &ObjectId) -> Option<Reason> {
        let refuses_its_pods =
            |denial: &&Denial| denial.resource == "pods" && denial.refuses(Kind::Workload, &id.path());
        let denied =
            self.denials.iter().find(refuses_its_pods).map(|denial| stated(FAILED_CREATE, &denial.message));
        denied.or_else(|| self.context.warning(id, |warning| warning.reason.code() == FAILED_CREATE))
    }

    fn static_pods(&self, id: &ObjectId, members: &[(&Stored, NamedPod<'_>)]) -> Object {
        let mut object = object(id, members[0].0);
        object.at = members.iter().map(|(stored, _)| stored.at).min().flatten();
        object.ready_at = members.iter().filter_map(|(stored, _)| stored.ready_at).min();
        let pods = members.iter().map(|(_, pod)| *pod).collect_vec();
        add_images(&mut object, pods.iter().flat_map(|(_, pod)| &pod.images));
        let unready = unready(&pods).into_iter().filter(|(_, pod)| pod.is_ready.is_some()).collect_vec();
        object.health = if unready.is_empty() {
            let is_known = pods.iter().all(|(_, pod)| pod.is_ready.is_some());
            is_known.then(|| self.context.restarting(&pods).unwrap_or(Health::Ready))
        } else {
            let (ready, desired) = ((pods.len() - unready.len()) as u32, pods.len() as u32);
            Some(Health::Unready { ready, desired, reason: self.pods_reason(id, &unready) })
        };
        if object.is_unwell() {
            object.links = self.linker.for_workload(&object, id, &unready);
        }
        object
    }
}
