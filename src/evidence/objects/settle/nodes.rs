//! Nodes, by role, since their names differ from run to run.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde_json::Value as Json;

use super::context::ClusterContext;
use super::links::{CLOUD_CONTROLLERS, Linker};
use super::store::{Store, Stored, known_set};
use crate::evidence::objects::health::{list, node_fault, text};
use crate::evidence::objects::read::pod::Pod;
use crate::evidence::objects::read::snapshot::{APISERVER, CONTROL_PLANE, Node, State, WORKER};
use crate::evidence::objects::read::status::stated;
use crate::model::{Attribute, Health, Kind, Object, ObjectId, ObjectKind, Reason, Reference, Value, words};

/// How the taints end that a controller removes once it has set a node up.
const STARTUP_TAINTS: [&str; 3] = ["uninitialized", "agent-not-ready", "unregistered"];

fn node(stored: &Stored) -> Option<&Node> {
    if let State::Node(node) = stored.state() { Some(node) } else { None }
}

/// The role that a node's labels give it.
pub(crate) fn role(stored: &Stored) -> &str {
    node(stored).map_or(WORKER, |node| &node.role)
}

/// The nodes that cannot be used, by name.
pub(super) struct Nodes<'a> {
    /// The nodes that are not ready, with what their kubelets say.
    down: BTreeMap<&'a str, Option<Reason>>,
    /// The nodes that are ready, but have a taint, a cordon, a pressure or another fault.
    unusable: BTreeMap<&'a str, Reason>,
}

impl<'a> Nodes<'a> {
    pub fn new(store: &'a Store) -> Self {
        let has_waiting_pod = store
            .with_kind(ObjectKind::Pod)
            .any(|(_, it)| matches!(it.state(), State::Pod(pod) if is_kept_off_nodes(pod)));
        let mut nodes = Self { down: BTreeMap::new(), unusable: BTreeMap::new() };
        let (mut tainted, mut has_schedulable_node) = (BTreeMap::new(), false);
        for (id, stored) in store.with_kind(ObjectKind::Node) {
            let Some(is_ready) = node(stored).and_then(|node| node.is_ready) else { continue };
            let json = stored.parsed();
            let conditions = list(&json["status"]["conditions"]);
            let why = |it: &Json| stated(text(&it["reason"]), text(&it["message"]));
            if !is_ready {
                let ready = conditions
                    .iter()
                    .find(|it| it["type"] == "Ready" && it["status"] != "True" && it["reason"].is_string());
                nodes.down.insert(&id.name, ready.map(why));
                continue;
            }
            let taints = list(&json["spec"]["taints"]).iter().filter(|it| it["effect"] != "PreferNoSchedule");
            let taints = taints.map(|it| text(&it["key"])).collect_vec();
            let taint = |key: &str| stated("Tainted", &format!("the taint {key} keeps pods off"));
            let is_worker = role(stored) != CONTROL_PLANE;
            let fault = node_fault(conditions).filter(|_| stored.has_status());
            let unusable = fault
                .map(|why| why.redacted())
                .or_else(|| {
                    taints
                        .iter()
                        .find(|key| STARTUP_TAINTS.iter().any(|it| key.ends_with(it)))
                        .map(|key| taint(key))
                })
                .or_else(|| {
                    (json["spec"]["unschedulable"] == true && is_worker).then(|| Reason::new("Cordoned", ""))
                });
            match (unusable, taints.last()) {
                (Some(reason), _) => _ = nodes.unusable.insert(&id.name, reason),
                (None, Some(key)) => _ = tainted.insert(&*id.name, (is_worker, taint(key))),
                (None, None) => has_schedulable_node = true,
            }
        }
        // Any other taint is meant, unless it is all that keeps a pod from running anywhere.
        if has_waiting_pod && !has_schedulable_node && nodes.down.is_empty() && nodes.unusable.is_empty() {
            let has_workers = tainted.values().any(|(is_worker, _)| *is_worker);
            let blamed = tainted.into_iter().filter(|(_, (is_worker, _))| *is_worker == has_workers);
            nodes.unusable.extend(blamed.map(|(name, (_, reason))| (name, reason)));
        }
        nodes
    }

    pub fn is_down(&self, name: &str) -> bool {
        self.down.contains_key(name)
    }

    pub fn is_unusable(&self, name: &str) -> bool {
        self.unusable.contains_key(name)
    }

    pub fn down_reason(&self) -> Option<Reason> {
        (!self.down.is_empty())
            .then(|| Reason::NodesDown(self.down.keys().map(|&name| name.to_owned()).collect()))
    }

    pub fn lack_network(&self) -> bool {
        self.down.values().flatten().any(is_about_network)
    }
}

fn is_about_network(reason: &Reason) -> bool {
    let said = reason.to_string().to_lowercase();
    ["network", "cni", "cilium"].iter().any(|word| said.contains(word))
}

/// Whether the scheduler has refused the pod for taints and cordons alone.
pub(super) fn is_kept_off_nodes(pod: &Pod) -> bool {
    let Some(reason) = pod.obstacle.as_ref().filter(|it| it.code() == "Unschedulable") else { return false };
    let says = |words: &[&str]| words.iter().any(|word| reason.message().contains(word));
    says(&["taint", "were unschedulable"])
        && !says(&["Insufficient", "Too many", "didn't match", "didn't have", "olume"])
}

pub(super) fn roles(context: &ClusterContext<'_>, has_all: bool) -> Vec<Object> {
    // Without their labels, the control plane's nodes are still known by what they run.
    let apiservers = context.store.static_pods().filter(|(id, ..)| &*id.name == APISERVER);
    let hosts: BTreeSet<_> = apiservers.map(|(.., (_, pod))| pod.node.as_str()).collect();
    let by_role = context.store.with_kind(ObjectKind::Node).into_group_map_by(|(id, stored)| {
        if hosts.contains(&*id.name) { CONTROL_PLANE } else { role(stored) }
    });
    by_role.into_iter().map(|(role, nodes)| object(context, role, &nodes, has_all)).collect()
}

fn object(context: &ClusterContext<'_>, role: &str, nodes: &[(&ObjectId, &Stored)], has_all: bool) -> Object {
    let among = |test: &dyn Fn(&str) -> bool| nodes.iter().filter(|(id, _)| test(&id.name)).collect_vec();
    let (down, unusable) =
        (among(&|name| context.nodes.is_down(name)), among(&|name| context.nodes.is_unusable(name)));
    let (shown_id, shown) = down.first().or(unusable.first()).copied().unwrap_or(&nodes[0]);
    let mut object = Object::new(ObjectId::derived(Kind::Node, "", role), shown.place.clone());
    object.at = nodes.iter().map(|(_, stored)| stored.at).min().flatten();
    let ready_times: Option<Vec<_>> = nodes.iter().map(|(_, stored)| stored.ready_at).collect();
    object.ready_at = ready_times.and_then(|times| times.into_iter().max());
    object.set(Attribute::Count, has_all.then_some(Value::Count(nodes.len() as u64)));
    let kubelets = nodes.iter().filter_map(|(_, stored)| Some(&node(stored)?.kubelet));
    object.set(Attribute::Kubelet, known_set(kubelets).map(Value::Set));

    let reason = if let Some(detail) = context.nodes.down.get(&*shown_id.name) {
        object.detail = detail.clone();
        Reason::NodesDown(down.iter().map(|(id, _)| id.name.to_string()).collect())
    } else if let Some(detail) = context.nodes.unusable.get(&*shown_id.name) {
        object.detail = Some(detail.clone());
        let names = words::some(unusable.iter().map(|(id, _)| &id.name), 3);
        Reason::new(detail.code(), [&names, detail.message()].iter().filter(|it| !it.is_empty()).join(": "))
    } else {
        let is_known =
            nodes.iter().all(|(_, stored)| node(stored).is_some_and(|node| node.is_ready.is_some()));
        object.health = is_known.then_some(Health::Ready);
        return object;
    };
    let ready = (nodes.len() - down.len() - unusable.len()) as u32;
    object.health = Some(Health::Unready { ready, desired: nodes.len() as u32, reason: Some(reason) });
    object.links.needs = match &object.detail {
        Some(detail) if is_about_network(detail) => Linker::new(context).network_plugins(),
        Some(detail) if detail.message().contains("cloudprovider") => {
            CLOUD_CONTROLLERS.map(|name| Reference::new("Deployment", "", name)).into()
        }
        _ => Vec::new(),
    };
    object
}
