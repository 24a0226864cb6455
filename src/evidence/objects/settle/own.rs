//! The cluster's own objects: those that have settings, and any other that is not well.

use std::collections::BTreeSet;

use itertools::Itertools;
use rayon::prelude::*;
use serde_json::Value as Json;

use super::context::ClusterContext;
use super::links::Linker;
use super::store::{Store, Stored};
use crate::evidence::objects::health::{self, ReportedHealth, hangs_in_deletion, list, text};
use crate::evidence::objects::read::pod::Pod;
use crate::evidence::objects::read::snapshot::State;
use crate::evidence::objects::read::status::stated;
use crate::evidence::objects::settings::{Settings, read_settings};
use crate::model::{Field, Health, KUBERNETES, Object, ObjectId, ObjectKind, Reason};

/// Leaves out each object that is being deleted, itself or with its namespace, unless its deletion hangs.
pub(crate) fn drop_terminating(store: &mut Store) {
    let taken = store.latest_time();
    let is_terminating = |stored: &Stored| stored.snapshot.as_ref().is_some_and(|it| it.is_terminating);
    let ending = store.with_kind(ObjectKind::Namespace).filter(|(_, stored)| is_terminating(stored));
    let ending: BTreeSet<_> = ending.map(|(id, _)| id.name.clone()).collect();
    store.0.retain(|id, stored| match is_terminating(stored) {
        true => id.kind != ObjectKind::Node && hangs_in_deletion(&id.kind, &stored.parsed(), taken),
        false => !ending.contains(id.namespace()),
    });
}

/// Sorted by id.
pub(crate) fn settings<'a>(
    store: &Store,
    audited_writer: impl Fn(&ObjectId) -> Option<&'a str>,
) -> Vec<Object> {
    let bodies = store.0.iter().filter_map(|(id, stored)| Some((id, stored.json()?))).collect_vec();
    let with_settings = |Settings { id, source, fields, is_kubernetes_own }| {
        let stored = &store.0[&source];
        let mut object = stored.object(id);
        object.stored_name = (source.name != object.id.name).then(|| source.name.clone());
        let manager = || stored.snapshot.as_ref()?.manager.clone();
        object.writer = audited_writer(&source).map(str::to_owned).or_else(manager);
        object.fields = fields.into_iter().map(|(path, value)| (Field::Setting(path), value)).collect();
        if is_kubernetes_own {
            object.labels.part_of = Some(KUBERNETES.to_owned());
        }
        (source, object)
    };
    let mut objects = read_settings(&bodies).into_iter().map(with_settings).collect_vec();
    let listed: BTreeSet<_> = objects.iter().map(|(source, _)| source.clone()).collect();
    let others = store.0.iter().filter(|(id, stored)| !listed.contains(id) && has_health(id, stored));
    objects.extend(
        others.map(|(id, stored)| (id.clone(), Object { is_transient: true, ..stored.object(id.clone()) })),
    );

    let context = ClusterContext::new(store);
    let judged = objects.into_par_iter().filter_map(|(source, mut object)| {
        if has_health(&source, &store.0[&source]) {
            judge(&context, &source, &mut object);
        }
        (!object.is_transient || object.is_unwell()).then_some(object)
    });
    let mut objects: Vec<_> = judged.collect();
    objects.sort_by(|a, b| a.id.cmp(&b.id));
    objects.dedup_by(|a, b| a.id == b.id);
    objects
}

/// Workloads and nodes have theirs as derived objects.
fn has_health(id: &ObjectId, stored: &Stored) -> bool {
    let Some(snapshot) = stored.snapshot.as_ref().filter(|it| !it.is_status_unknown) else { return false };
    match (&id.kind, &snapshot.state) {
        (_, State::Pod(pod)) => !pod.is_static && pod.details.is_some(),
        (ObjectKind::Other(_) | ObjectKind::Namespace | ObjectKind::Service, _)
        | (ObjectKind::ApiService | ObjectKind::CustomResourceDefinition, _) => snapshot.any_json().is_some(),
        _ => snapshot.is_terminating,
    }
}

fn judge(context: &ClusterContext<'_>, source: &ObjectId, object: &mut Object) {
    let stored = &context.store.0[source];
    if let State::Pod(pod) = stored.state() {
        return judge_pod(context, source, pod, object);
    }
    let json = stored.parsed();
    let state = health::judge(&source.kind, &json, context.taken);
    let is_custom = source.kind.custom_group().is_some();
    object.conditions = Some(health::conditions(&source.kind, &json, state.as_ref()));
    let warning = || context.warning(source, |_| true);
    let failed = |reason| Health::Failed { reason: Some(reason) };
    let is_claim = source.kind.is("PersistentVolumeClaim") && json["status"]["phase"] == "Pending";
    object.health = match state {
        Some(ReportedHealth::Failed(why)) => Some(failed(why.redacted())),
        _ if is_claim && let Some(reason) = warning().or_else(|| missing_class(context.store, &json)) => {
            Some(failed(reason))
        }
        Some(ReportedHealth::ComingUp(_)) if !is_custom && let Some(reason) = warning() => {
            Some(failed(reason))
        }
        Some(ReportedHealth::ComingUp(why)) => {
            let event = warning().filter(|_| why.message.is_empty());
            Some(Health::Waiting { reason: event.unwrap_or_else(|| why.redacted()) })
        }
        // Nearly all of these are ready in any cluster, so a baseline has no line to say so.
        _ if matches!(source.kind, ObjectKind::Namespace | ObjectKind::CustomResourceDefinition) => None,
        Some(ReportedHealth::Ready) => Some(Health::Ready),
        Some(ReportedHealth::Idle) => Some(Health::Idle),
        None => None,
    };
    if object.is_transient && object.is_unwell() && has_ready_owner(context, source, &json) {
        object.health = None;
    }
    // A baseline may yet find fault with an object that says nothing of its health.
    if object.is_unwell() || (is_custom || source.kind.is("Ingress")) && object.health.is_none() {
        object.links = Linker::new(context).for_object(object, &json);
    }
}

/// A request or a revision that has failed is past once its owner is ready.
fn has_ready_owner(context: &ClusterContext<'_>, id: &ObjectId, json: &Json) -> bool {
    list(&json["metadata"]["ownerReferences"]).iter().any(|owner| {
        let kind = ObjectKind::new(text(&owner["apiVersion"]), text(&owner["kind"]));
        let ids = [id.namespace(), ""]
            .map(|namespace| ObjectId::new(kind.clone(), namespace, text(&owner["name"])));
        let stored = ids.iter().find_map(|id| context.store.0.get(id));
        stored.is_some_and(|it| health::judge(&kind, &it.parsed(), None) == Some(ReportedHealth::Ready))
    })
}

fn missing_class(store: &Store, claim: &Json) -> Option<Reason> {
    let (kind, class) = (ObjectKind::from("StorageClass"), text(&claim["spec"]["storageClassName"]));
    let is_missing = !class.is_empty()
        && text(&claim["spec"]["volumeName"]).is_empty()
        && store.with_kind(kind.clone()).next().is_some()
        && !store.0.contains_key(&ObjectId::new(kind, "", class));
    is_missing.then(|| stated("Pending", &format!("there is no storage class {class}")))
}

/// A pod has a health of its own only if no workload answers for it.
fn judge_pod(context: &ClusterContext<'_>, id: &ObjectId, pod: &Pod, object: &mut Object) {
    let owner = context.store.0[id].snapshot.as_ref().and_then(|snapshot| snapshot.owner.as_ref());
    let Some(details) =
        pod.details.as_ref().filter(|_| owner.is_none_or(|it| !context.store.0.contains_key(it)))
    else {
        return;
    };
    let (is_bare, own) = (details.links.owners.is_empty(), [(id, pod)]);
    object.health = match pod.is_ready {
        // Whoever owns a pod that has failed makes another.
        _ if pod.has_ended => {
            (details.has_failed && is_bare).then(|| Health::Failed { reason: pod.obstacle.clone() })
        }
        Some(true) => context.restarting(&own),
        _ => {
            let node_down = context
                .nodes
                .down_reason()
                .filter(|_| pod.node.is_empty() || context.nodes.is_down(&pod.node));
            let reason = node_down.or_else(|| context.pod_reason((id, pod)));
            (reason.is_some() || is_bare && pod.is_ready.is_some()).then_some(Health::Unready {
                ready: 0,
                desired: 1,
                reason,
            })
        }
    };
    object.links.needs = Linker::new(context).pod_needs(object, &own);
    object.links.owners = details.links.owners.clone();
}
