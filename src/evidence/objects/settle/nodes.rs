//! Nodes, by role, since their names differ from run to run.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::store::{Store, Stored, known_set};
use crate::evidence::objects::read::snapshot::{APISERVER, CONTROL_PLANE, Node, State, WORKER};
use crate::model::{Attribute, Health, Kind, Object, ObjectId, ObjectKind, Reason, Value};

fn node(stored: &Stored) -> Option<&Node> {
    if let State::Node(node) = stored.state() { Some(node) } else { None }
}

/// The role that a node's labels give it.
pub(crate) fn role(stored: &Stored) -> &str {
    node(stored).map_or(WORKER, |node| &node.role)
}

pub(super) fn down(store: &Store) -> BTreeSet<&str> {
    let is_down = |stored| node(stored).is_some_and(|node| node.is_ready == Some(false));
    store.with_kind(ObjectKind::Node).filter(|(_, stored)| is_down(stored)).map(|(id, _)| &*id.name).collect()
}

pub(super) fn roles(store: &Store, has_all: bool) -> Vec<Object> {
    // Without their labels, the control plane's nodes are still known by what they run.
    let apiservers = store.static_pods().filter(|(id, ..)| &*id.name == APISERVER);
    let hosts: BTreeSet<_> = apiservers.map(|(.., pod)| pod.node.as_str()).collect();
    let by_role = store.with_kind(ObjectKind::Node).into_group_map_by(|(id, stored)| {
        if hosts.contains(&*id.name) { CONTROL_PLANE } else { role(stored) }
    });
    by_role.into_iter().map(|(role, nodes)| object(role, &nodes, has_all)).collect()
}

fn object(role: &str, nodes: &[(&ObjectId, &Stored)], has_all: bool) -> Object {
    let readiness = |stored| node(stored).and_then(|node| node.is_ready);
    let down = nodes.iter().filter(|(_, stored)| readiness(stored) == Some(false)).collect_vec();
    let (_, shown) = down.first().copied().unwrap_or(&nodes[0]);
    let mut object = Object::new(ObjectId::derived(Kind::Node, "", role), shown.place.clone());
    object.at = nodes.iter().map(|(_, stored)| stored.at).min().flatten();
    let ready_times: Option<Vec<_>> = nodes.iter().map(|(_, stored)| stored.ready_at).collect();
    object.ready_at = ready_times.and_then(|times| times.into_iter().max());
    object.set(Attribute::Count, has_all.then_some(Value::Count(nodes.len() as u64)));
    let kubelets = nodes.iter().filter_map(|(_, stored)| Some(&node(stored)?.kubelet));
    object.set(Attribute::Kubelet, known_set(kubelets).map(Value::Set));
    object.health = if down.is_empty() {
        nodes.iter().all(|(_, stored)| readiness(stored).is_some()).then_some(Health::Ready)
    } else {
        Some(Health::Unready {
            ready: (nodes.len() - down.len()) as u32,
            desired: nodes.len() as u32,
            reason: Some(Reason::NodesDown(down.iter().map(|(id, _)| id.name.to_string()).collect())),
        })
    };
    object
}
