//! Works out the coverage of some dumps. No dump says what was asked for, so that is told from the answers.

use std::collections::BTreeSet;

use crate::model::{Namespaces, ObjectId, ObjectKind};

/// Every cluster has these, and nobody asks for them but by asking for all.
const IDLE_NAMESPACES: [&str; 2] = ["kube-node-lease", "kube-public"];

/// One answer of the apiserver: a list, or one object, as bundles keep them in a file each.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Answer {
    pub is_list: bool,
    pub kinds: BTreeSet<ObjectKind>,
    /// Those of its kinds whose objects are in no namespace.
    cluster_wide: BTreeSet<ObjectKind>,
    /// The namespaces that its objects are in.
    namespaces: BTreeSet<String>,
    /// The Namespace objects in it.
    declared: BTreeSet<String>,
    /// The kinds that its pods belong to.
    pub pod_owners: BTreeSet<ObjectKind>,
}

impl Answer {
    pub(super) fn add(&mut self, id: &ObjectId) {
        self.kinds.insert(id.kind.clone());
        if id.kind == ObjectKind::Namespace {
            self.declared.insert(id.name.to_string());
        }
        match id.namespace.as_deref() {
            None => _ = self.cluster_wide.insert(id.kind.clone()),
            Some(namespace) if self.namespaces.contains(namespace) => {}
            Some(namespace) => _ = self.namespaces.insert(namespace.to_owned()),
        }
    }

    /// A list of mixed kinds does not say which it asked for. But if it has workloads with their pods,
    /// any other workload would have shown by its pods.
    fn is_for(&self, kind: &ObjectKind) -> bool {
        let keeps_pods =
            matches!(kind, ObjectKind::Deployment | ObjectKind::DaemonSet | ObjectKind::StatefulSet);
        let has_all_pods = || !self.pod_owners.is_disjoint(&self.kinds);
        self.kinds.contains(kind) || (keeps_pods && has_all_pods() && !self.pod_owners.contains(kind))
    }
}

/// All the answers in a run's dumps.
pub(crate) struct Answers<'a> {
    all: Vec<&'a Answer>,
    /// Where a kind is shown that was asked for namespace by namespace.
    visited: Namespaces,
}

impl<'a> Answers<'a> {
    pub fn new(all: Vec<&'a Answer>) -> Self {
        Self { visited: visited(&all), all }
    }

    pub fn kinds(&self) -> BTreeSet<&'a ObjectKind> {
        self.all.iter().flat_map(|answer| &answer.kinds).collect()
    }

    /// Whether someone asked for every kind. Nobody names flow schemas together with what controllers keep for
    /// themselves.
    pub fn have_every_kind(&self) -> bool {
        let has = |kind: &str| self.namespaces_showing(&ObjectKind::from(kind)) == Some(Namespaces::ALL);
        ["FlowSchema", "ServiceAccount", "ConfigMap"].into_iter().all(has)
            && ["ControllerRevision", "Lease"].into_iter().any(has)
    }

    /// Where the dumps would show an object of this kind.
    pub fn namespaces_showing(&self, kind: &ObjectKind) -> Option<Namespaces> {
        let own = || self.all.iter().filter(|answer| answer.is_for(kind));
        own().next()?;
        let is_everywhere =
            |answer: &&Answer| answer.namespaces.len() > 1 || answer.cluster_wide.contains(kind);
        Some(match kind {
            _ if kind.is_cluster_wide() || own().any(is_everywhere) => Namespaces::ALL,
            ObjectKind::HelmRevision => {
                Namespaces::Only(own().flat_map(|answer| answer.namespaces.clone()).collect())
            }
            _ => self.visited.clone(),
        })
    }
}

fn visited(answers: &[&Answer]) -> Namespaces {
    // A collector also fetches single objects from namespaces that it does not otherwise look into.
    let is_telling = |kind: &ObjectKind| {
        *kind == ObjectKind::Namespace || (kind.derives().is_some() && *kind != ObjectKind::HelmRevision)
    };
    let single = answers.iter().filter(|it| it.namespaces.len() <= 1 && it.kinds.iter().any(is_telling));
    let names = single.flat_map(|it| it.namespaces.iter().chain(it.declared.iter().filter(|_| !it.is_list)));
    let visited = names.cloned().collect();
    if went_everywhere(answers, &visited) {
        return Namespaces::ALL;
    }
    let existing = answers.iter().filter(|it| it.is_list).flat_map(|it| it.declared.clone()).collect();
    match has_idle_namespace(&existing) {
        // Nothing is in a namespace that does not exist.
        true => Namespaces::AllBut(&existing - &visited),
        false => Namespaces::Only(visited),
    }
}

fn has_idle_namespace(namespaces: &BTreeSet<String>) -> bool {
    IDLE_NAMESPACES.iter().any(|idle| namespaces.contains(*idle))
}

/// An empty list does not name its namespace, so the idle ones show only as lists without services.
/// must-gather has such lists too, but it names each namespace that it visits.
fn went_everywhere(answers: &[&Answer], visited: &BTreeSet<String>) -> bool {
    if answers.iter().any(|answer| !answer.is_list && !answer.declared.is_empty()) {
        return has_idle_namespace(visited);
    }
    let is_serviceless = |it: &&&Answer| it.kinds.contains(&ObjectKind::Service) && it.namespaces.is_empty();
    answers.iter().filter(is_serviceless).count() >= IDLE_NAMESPACES.len()
}
