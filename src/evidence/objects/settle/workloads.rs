//! Workloads, with the reason why one is not ready.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::nodes;
use super::store::{Store, Stored, set};
use crate::evidence::objects::read::resource::{Id, Resource};
use crate::evidence::objects::read::snapshot::{FAILED_CREATE, Pod, Snapshot, State, Workload};
use crate::evidence::objects::read::status::{Replicas, stated};
use crate::model::{Attribute, Denial, Health, Kind, Object, Reason, WorkloadType};

const CONTROLLERS: [Resource; 5] =
    [Resource::Deployment, Resource::DaemonSet, Resource::StatefulSet, Resource::CronJob, Resource::Job];

/// What can explain a workload's health.
struct Surroundings<'a> {
    /// The pods, Jobs and events of each workload, oldest first.
    owned: BTreeMap<Id, Vec<&'a Snapshot>>,
    nodes_down: BTreeSet<&'a str>,
    denials: &'a [Denial],
}

pub(super) fn all(store: &Store, denials: &[Denial]) -> Vec<Object> {
    let surroundings = Surroundings { owned: owned(store), nodes_down: nodes::down(store), denials };
    let controlled = CONTROLLERS.iter().flat_map(|&resource| store.of(resource));
    let mut objects = controlled.filter_map(|(id, stored)| surroundings.workload(id, stored)).collect_vec();
    let by_name = store.static_pods().map(|(id, stored, pod)| (id, (stored, pod))).into_group_map();
    objects.extend(by_name.iter().map(|(id, pods)| surroundings.static_pods(id, pods)));
    objects
        .into_iter()
        .into_grouping_map_by(|object| object.subject.clone())
        .reduce(|first, _, other| joined(first, other))
        .into_values()
        .collect()
}

fn owned(store: &Store) -> BTreeMap<Id, Vec<&Snapshot>> {
    let mut owned = BTreeMap::<Id, Vec<&Snapshot>>::new();
    for (id, snapshot) in store.0.iter().filter_map(|(id, stored)| Some((id, stored.snapshot.as_ref()?))) {
        if let Some((resource, name)) = &snapshot.owner {
            owned.entry(Id::new(*resource, &id.namespace, name)).or_default().push(snapshot);
        }
    }
    owned.values_mut().for_each(|all| all.sort_by_key(|snapshot| snapshot.created));
    owned
}

/// Workloads of two types can have one name. They are one object, with the images of both and the
/// worse health.
fn joined(mut first: Object, other: Object) -> Object {
    let lists =
        [&first, &other].map(|object| object.attributes.get(&Attribute::Images).cloned().unwrap_or_default());
    if other.workload != Some(WorkloadType::Job) {
        let images = lists.iter().flat_map(|list| list.split(", ")).map(str::to_owned).collect_vec();
        set(&mut first, Attribute::Images, &images);
    }
    if matches!(other.health, Some(Health::Unready { .. } | Health::Failed { .. })) {
        (first.health, first.place) = (other.health, other.place);
    }
    first
}

fn object(id: &Id, stored: &Stored) -> Object {
    let mut object = stored.object(Kind::Workload, id.subject());
    object.workload = id.resource.sort().and_then(|(_, workload)| workload);
    let name = object.workload.map(|workload| workload.to_string());
    set(&mut object, Attribute::Type, &name);
    object
}

impl Surroundings<'_> {
    fn workload(&self, id: &Id, stored: &Stored) -> Option<Object> {
        let mut object = object(id, stored);
        if let State::Workload(workload) = stored.state() {
            set(&mut object, Attribute::Images, &workload.images);
            let account =
                if workload.service_account.is_empty() { "default" } else { &workload.service_account };
            object.service_account = Some(format!("{}/{account}", id.namespace));
            object.health = self.health(id, workload);
        }
        // A CronJob answers for its Jobs, whose names are generated.
        let is_scheduled = stored.snapshot.as_ref().is_some_and(|snapshot| snapshot.owner.is_some());
        (id.resource != Resource::Job || (object.health.is_some() && !is_scheduled)).then_some(object)
    }

    fn owned_by(&self, id: &Id) -> impl DoubleEndedIterator<Item = &State> {
        self.owned.get(id).into_iter().flatten().map(|snapshot| &snapshot.state)
    }

    fn health(&self, id: &Id, workload: &Workload) -> Option<Health> {
        let failed =
            |job: &Workload| job.failure.clone().map(|reason| Health::Failed { reason: Some(reason) });
        match id.resource {
            Resource::Job => failed(workload),
            Resource::CronJob => self
                .owned_by(id)
                .rev()
                .find_map(|state| if let State::Workload(job) = state { Some(job) } else { None })
                .and_then(failed),
            _ => workload.replicas.as_ref().map(|replicas| self.readiness(id, replicas)),
        }
    }

    fn readiness(&self, id: &Id, replicas: &Replicas) -> Health {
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
    fn refusal(&self, id: &Id) -> Option<Reason> {
        let is_of_its_pods = |denial: &&Denial| {
            denial.resource == "pods"
                && denial.namespace.as_ref() == Some(&id.namespace)
                && denial.names.contains(&id.name)
        };
        let denied =
            self.denials.iter().find(is_of_its_pods).map(|denial| stated(FAILED_CREATE, &denial.message));
        denied.or_else(|| {
            self.owned_by(id).rev().find_map(|state| {
                if let State::FailedCreate(reason) = state { Some(reason.clone()) } else { None }
            })
        })
    }

    fn static_pods(&self, id: &Id, pods: &[(&Stored, &Pod)]) -> Object {
        let mut object = object(id, pods[0].0);
        object.at = pods.iter().map(|(stored, _)| stored.at).min().flatten();
        object.ready_at = pods.iter().filter_map(|(stored, _)| stored.ready_at).min();
        set(&mut object, Attribute::Images, pods.iter().flat_map(|(_, pod)| &pod.images));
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
