//! Works out which kinds and namespaces some dumps cover. No dump says what was asked for, so that is
//! inferred from the lists and objects that the apiserver answered with.

use std::collections::BTreeSet;

use crate::model::{Namespaces, ObjectId, ObjectKind};

/// Every cluster has these and nobody installs anything there, so a collector that visits them visits all.
const IDLE_NAMESPACES: [&str; 2] = ["kube-node-lease", "kube-public"];

/// One answer of the apiserver: a list, or a single object.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Answer {
    pub is_list: bool,
    /// The answer is a list of one kind, such as a `PodList`, and not kubectl's `List`.
    pub is_typed: bool,
    pub kinds: BTreeSet<ObjectKind>,
    /// The kinds whose objects are in no namespace.
    cluster_wide: BTreeSet<ObjectKind>,
    /// The namespaces that the objects are in.
    namespaces: BTreeSet<String>,
    /// The names of the Namespace objects in the answer.
    namespace_objects: BTreeSet<String>,
    /// The kinds of the pods' owners.
    pub pod_owners: BTreeSet<ObjectKind>,
}

impl Answer {
    pub(super) fn add(&mut self, id: &ObjectId) {
        self.kinds.insert(id.kind.clone());
        if id.kind == ObjectKind::Namespace {
            self.namespace_objects.insert(id.name.to_string());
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
        // Whoever lists one kind of webhook among other kinds lists both.
        let webhooks = [ObjectKind::MutatingWebhookConfiguration, ObjectKind::ValidatingWebhookConfiguration];
        let has_webhooks = || self.kinds.len() > 1 && webhooks.iter().any(|it| self.kinds.contains(it));
        self.kinds.contains(kind)
            || (keeps_pods && has_all_pods() && !self.pod_owners.contains(kind))
            || (webhooks.contains(kind) && has_webhooks())
    }

    fn spans_namespaces(&self) -> bool {
        self.namespaces.len() > 1
    }
}

/// All the answers in a run's dumps.
pub(crate) struct Answers<'a> {
    all: Vec<&'a Answer>,
    /// The namespaces that the collector asked for one by one.
    visited: Namespaces,
    /// Each typed list is of all namespaces, even if it is empty or its items are all in one.
    typed_lists_are_whole: bool,
}

impl<'a> Answers<'a> {
    pub fn new(all: Vec<&'a Answer>) -> Self {
        let visited = visited_namespaces(&all);
        let typed = || all.iter().filter(|answer| answer.is_typed);
        let has_several_lists = |kind| typed().filter(|list| list.kinds.contains(&kind)).count() > 1;
        let asks_by_namespace =
            [ObjectKind::Service, ObjectKind::Pod, ObjectKind::Deployment].into_iter().any(has_several_lists);
        // `cluster-info dump --namespaces kube-system` has one list of each kind too, and shows neither of these.
        let spans_cluster = typed()
            .any(|list| list.spans_namespaces() || includes_idle_namespace(&list.namespace_objects))
            || visited == Namespaces::Only(BTreeSet::new());
        Self { typed_lists_are_whole: spans_cluster && !asks_by_namespace, visited, all }
    }

    pub fn kinds(&self) -> BTreeSet<&'a ObjectKind> {
        self.all.iter().flat_map(|answer| &answer.kinds).collect()
    }

    /// Whether the collector asked for every kind. Nobody who picks kinds by hand picks flow schemas together
    /// with leases or controller revisions.
    pub fn have_every_kind(&self) -> bool {
        let has = |kind: &str| self.namespaces_showing(&ObjectKind::from(kind)) == Some(Namespaces::ALL);
        ["FlowSchema", "ServiceAccount", "ConfigMap"].into_iter().all(has)
            && ["ControllerRevision", "Lease"].into_iter().any(has)
    }

    /// Where the dumps would show an object of this kind.
    pub fn namespaces_showing(&self, kind: &ObjectKind) -> Option<Namespaces> {
        let own = || self.all.iter().filter(|answer| answer.is_for(kind));
        own().next()?;
        let is_whole = |answer: &&Answer| {
            answer.spans_namespaces()
                || answer.cluster_wide.contains(kind)
                || (answer.is_typed && self.typed_lists_are_whole)
        };
        Some(match kind {
            _ if kind.is_cluster_wide() || own().any(is_whole) => Namespaces::ALL,
            ObjectKind::HelmRevision => {
                Namespaces::Only(own().flat_map(|answer| answer.namespaces.clone()).collect())
            }
            _ => self.visited.clone(),
        })
    }
}

fn visited_namespaces(answers: &[&Answer]) -> Namespaces {
    let (lists, singles): (Vec<&Answer>, Vec<_>) =
        answers.iter().filter(|answer| !answer.spans_namespaces()).partition(|answer| answer.is_list);
    // A collector also fetches a Secret or a ConfigMap from namespaces that it does not otherwise look into.
    let shows_a_visit = |kind: &ObjectKind| kind.derives().is_some() && *kind != ObjectKind::HelmRevision;
    let visits = lists.iter().chain(&singles).filter(|answer| answer.kinds.iter().any(shows_a_visit));
    // must-gather saves the Namespace object of each namespace that it visits.
    let named: BTreeSet<_> = singles.iter().flat_map(|it| it.namespace_objects.clone()).collect();
    let visited = visits.flat_map(|it| it.namespaces.clone()).chain(named.clone()).collect();

    // An empty list does not name its namespace, so a visit to an idle one may show only as a list of no services.
    let has_no_service = |it: &&&Answer| it.kinds.contains(&ObjectKind::Service) && it.namespaces.is_empty();
    let is_listed = |idle: &&str| lists.iter().any(|list| list.namespaces.contains(*idle));
    let visits_idle_namespaces = match named.is_empty() {
        true => {
            IDLE_NAMESPACES.iter().all(is_listed)
                || lists.iter().filter(has_no_service).count() >= IDLE_NAMESPACES.len()
        }
        false => includes_idle_namespace(&visited),
    };
    let existing =
        answers.iter().filter(|it| it.is_list).flat_map(|it| it.namespace_objects.clone()).collect();
    if visits_idle_namespaces {
        Namespaces::ALL
    } else if includes_idle_namespace(&existing) {
        // Nothing is in a namespace that does not exist.
        let mut unvisited = &existing - &visited;
        if unvisited.iter().all(|namespace| IDLE_NAMESPACES.contains(&namespace.as_str())) {
            unvisited.clear();
        }
        Namespaces::AllBut(unvisited)
    } else {
        Namespaces::Only(visited)
    }
}

fn includes_idle_namespace(namespaces: &BTreeSet<String>) -> bool {
    IDLE_NAMESPACES.iter().any(|idle| namespaces.contains(*idle))
}
