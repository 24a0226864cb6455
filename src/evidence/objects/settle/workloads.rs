//! Workloads, with the reason why one is not ready.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::nodes;
use super::store::{Store, Stored, known_set};
use crate::evidence::objects::read::snapshot::{FAILED_CREATE, Pod, Snapshot, State, Workload};
use crate::evidence::objects::read::status::{Replicas, stated};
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

/// What can explain a workload's health.
struct Surroundings<'a> {
    /// The pods, Jobs and events of each workload, oldest first.
    owned: BTreeMap<ObjectId, Vec<&'a Snapshot>>,
    nodes_down: BTreeSet<&'a str>,
    denials: &'a [Denial],
}

pub(super) fn all(store: &Store, denials: &[Denial]) -> Vec<Object> {
    let surroundings = Surroundings { owned: owned(store), nodes_down: nodes::down(store), denials };
    let controlled = CONTROLLERS.into_iter().flat_map(|kind| store.with_kind(kind));
    let mut objects = controlled.filter_map(|(id, stored)| surroundings.workload(id, stored)).collect_vec();
    let by_name = store.static_pods().map(|(id, stored, pod)| (id, (stored, pod))).into_group_map();
    objects.extend(by_name.iter().map(|(id, pods)| surroundings.static_pods(id, pods)));
    objects
        .into_iter()
        .into_grouping_map_by(|object| object.id.clone())
        .reduce(|first, _, other| joined(first, other))
        .into_values()
        .collect()
}

fn owned(store: &Store) -> BTreeMap<ObjectId, Vec<&Snapshot>> {
    let mut owned = BTreeMap::<ObjectId, Vec<&Snapshot>>::new();
    for snapshot in store.0.values().filter_map(|stored| stored.snapshot.as_ref()) {
        if let Some(owner) = &snapshot.owner {
            owned.entry(owner.clone()).or_default().push(snapshot);
        }
    }
    owned.values_mut().for_each(|all| all.sort_by_key(|snapshot| snapshot.created));
    owned
}

/// Workloads of two types can have one name. They are one object, with the images of both and the
/// worse health.
fn joined(mut first: Object, other: Object) -> Object {
    if other.workload_type() != Some(WorkloadType::Job) {
        let images =
            [&first, &other].into_iter().filter_map(|it| it.get(Attribute::Images)).flat_map(Value::members);
        let images = images.map(str::to_owned).collect_vec();
        first.set(Attribute::Images, known_set(&images).map(Value::Images));
    }
    if matches!(other.health, Some(Health::Unready { .. } | Health::Failed { .. })) {
        (first.health, first.place) = (other.health, other.place);
    }
    first
}

fn object(id: &ObjectId, stored: &Stored) -> Object {
    let mut object = stored.object(ObjectId::derived(Kind::Workload, id.namespace(), &id.name));
    object.set(Attribute::Type, id.kind.workload_type().map(Value::WorkloadType));
    object
}

impl Surroundings<'_> {
    fn workload(&self, id: &ObjectId, stored: &Stored) -> Option<Object> {
        let mut object = object(id, stored);
        if let State::Workload(workload) = stored.state() {
            object.set(Attribute::Images, known_set(&workload.images).map(Value::Images));
            let account =
                if workload.service_account.is_empty() { "default" } else { &workload.service_account };
            object.service_account = Some(format!("{}/{account}", id.namespace()));
            object.health = self.health(id, workload);
        }
        // A CronJob answers for its Jobs, whose names are generated.
        let is_scheduled = stored.snapshot.as_ref().is_some_and(|snapshot| snapshot.owner.is_some());
        (id.kind != ObjectKind::Job || (object.health.is_some() && !is_scheduled)).then_some(object)
    }

    fn owned_by(&self, id: &ObjectId) -> impl DoubleEndedIterator<Item = &State> {
        self.owned.get(id).into_iter().flatten().map(|snapshot| &snapshot.state)
    }

    fn health(&self, id: &ObjectId, workload: &Workload) -> Option<Health> {
        let failed =
            |job: &Workload| job.failure.clone().map(|reason| Health::Failed { reason: Some(reason) });
        match id.kind {
            ObjectKind::Job => failed(workload),
            ObjectKind::CronJob => self
                .owned_by(id)
                .rev()
                .find_map(|state| if let State::Workload(job) = state { Some(job) } else { None })
                .and_then(failed),
            _ => workload.replicas.as_ref().map(|replicas| self.readiness(id, replicas)),
        }
    }

    fn readiness(&self, id: &ObjectId, replicas: &Replicas) -> Health {
        let pods =
            self.owned_by(id).filter_map(|state| if let State::Pod(pod) = state { Some(pod) } else { None });
        let unready = pods.filter(|pod| !pod.has_ended && pod.is_ready != Some(true)).collect_vec();
        let reason =
            self.reason_of_pods(&unready).or_else(|| self.refusal(id)).or_else(|| replicas.failure.clone());
        let Replicas { ready, desired, .. } = *replicas;
        if desired == 0 {
            return Health::Idle;
        }
        if ready < desired {
            return Health::Unready { ready, desired, reason: reason.or_else(|| self.evicted()) };
        }
        // A rollout that is stuck keeps its old pods ready.
        let is_stuck = replicas.is_rolling
            && (replicas.failure.is_some() || unready.iter().any(|pod| pod.obstacle.is_some()));
        if is_stuck {
            return Health::Unready {
                ready: desired.saturating_sub(unready.len().max(1) as u32),
                desired,
                reason,
            };
        }
        Health::Ready
    }

    fn reason_of_pods(&self, unready: &[&Pod]) -> Option<Reason> {
        let waits_for_node = |pod: &Pod| pod.node.is_empty() || self.nodes_down.contains(pod.node.as_str());
        if !self.nodes_down.is_empty() && !unready.is_empty() && unready.iter().all(|pod| waits_for_node(pod))
        {
            return self.evicted();
        }
        unready.iter().sorted_by_key(|pod| waits_for_node(pod)).find_map(|pod| pod.obstacle.clone())
    }

    /// With no other reason in sight, a node that is down has taken the pods.
    fn evicted(&self) -> Option<Reason> {
        let names = self.nodes_down.iter().map(|&name| name.to_owned()).collect_vec();
        (!names.is_empty()).then_some(Reason::NodesDown(names))
    }

    /// Why its pods could not be made, from the audit log or from an event.
    fn refusal(&self, id: &ObjectId) -> Option<Reason> {
        let is_of_its_pods = |denial: &&Denial| {
            denial.resource == "pods"
                && denial.namespace.as_deref() == id.namespace.as_deref()
                && denial.names.iter().any(|name| **name == *id.name)
        };
        let denied =
            self.denials.iter().find(is_of_its_pods).map(|denial| stated(FAILED_CREATE, &denial.message));
        denied.or_else(|| {
            self.owned_by(id).rev().find_map(|state| {
                if let State::FailedCreate(reason) = state { Some(reason.clone()) } else { None }
            })
        })
    }

    fn static_pods(&self, id: &ObjectId, pods: &[(&Stored, &Pod)]) -> Object {
        let mut object = object(id, pods[0].0);
        object.at = pods.iter().map(|(stored, _)| stored.at).min().flatten();
        object.ready_at = pods.iter().filter_map(|(stored, _)| stored.ready_at).min();
        object.set(
            Attribute::Images,
            known_set(pods.iter().flat_map(|(_, pod)| &pod.images)).map(Value::Images),
        );
        let unready = pods
            .iter()
            .map(|(_, pod)| *pod)
            .filter(|pod| !pod.has_ended && pod.is_ready == Some(false))
            .collect_vec();
        object.health = if unready.is_empty() {
            pods.iter().all(|(_, pod)| pod.is_ready.is_some()).then_some(Health::Ready)
        } else {
            let (ready, desired) = ((pods.len() - unready.len()) as u32, pods.len() as u32);
            Some(Health::Unready { ready, desired, reason: self.reason_of_pods(&unready) })
        };
        object
    }
}
