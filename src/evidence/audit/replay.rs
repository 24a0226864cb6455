//! Which objects exist at the end of an audit log, which were deleted, and which kinds it covers.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};

use super::history::{ObjectHistory, Patched, Removal};
use super::position::{Position, Timeframe};
use super::summary::AuditSummary;
use crate::evidence::objects::read::helm;
use crate::evidence::objects::read::snapshot::{Node, Pod, Snapshot, State, WORKER};
use crate::evidence::objects::settle::store::{Store, Stored};
use crate::model::{Denial, Namespaces, ObjectId, ObjectKind};

/// A rollback reads the revision that it copies just before it writes the copy.
const ROLLBACK: SignedDuration = SignedDuration::from_secs(5);
/// Pruning deletes a revision within this time of reading it.
const PRUNING: SignedDuration = SignedDuration::from_secs(2);

/// An object that was deleted.
pub(crate) struct Deleted {
    pub stored: Stored,
    pub position: Position,
    pub by: String,
    /// The request named this object, and may have been a dry run.
    pub is_by_name: bool,
}

pub(crate) struct Replay<'a> {
    pub audit: &'a AuditSummary,
    pub frame: &'a Timeframe,
    /// The apiserver's log shows that the bring-up went on after the last event.
    pub ends_early: bool,
}

impl Replay<'_> {
    /// Whether the log began with the cluster: the apiserver makes these as it first starts.
    pub fn is_from_start(&self) -> bool {
        let first = [
            ObjectId::new(ObjectKind::Namespace, "", "kube-system"),
            ObjectId::new(ObjectKind::Service, "default", "kubernetes"),
        ];
        first.iter().any(|id| self.audit.objects.get(id).is_some_and(|history| history.is_apiservers_own))
    }

    pub fn outcome(&self) -> (Store, BTreeMap<ObjectId, Deleted>) {
        let (mut store, mut gone) = (Store::default(), BTreeMap::new());
        let (rollbacks, is_from_start, kinds) = (self.rollbacks(), self.is_from_start(), self.kinds());
        for (id, history) in &self.audit.objects {
            let began = self.began(history, is_from_start);
            if began.is_some_and(|position| position.time > self.frame.until) {
                continue;
            }
            let stored = Stored { is_rollback: rollbacks.contains(id), ..self.stored(id, history, began) };
            let removal = self.removal(id, history);
            let is_by_name = removal == history.removal.as_ref();
            let Some(id) = &with_its_kind(id, &kinds) else { continue };
            match removal {
                Some(Removal { position, by }) => {
                    _ = gone.insert(
                        id.clone(),
                        Deleted { stored, position: *position, by: by.clone(), is_by_name },
                    )
                }
                None if history.first_write.is_some() => _ = store.0.insert(id.clone(), stored),
                None => {}
            }
        }
        (store, gone)
    }

    /// The kind of each resource of which some body was logged.
    fn kinds(&self) -> BTreeMap<&ObjectKind, &ObjectKind> {
        self.audit
            .objects
            .iter()
            .filter_map(|(id, history)| Some((&id.kind, &history.seen.as_ref()?.kind)))
            .collect()
    }

    /// The user who last wrote an object's settings.
    pub fn writer(&self, id: &ObjectId) -> Option<&str> {
        let history = self.audit.objects.get(&ObjectId { kind: id.kind.likely_resource(), ..id.clone() })?;
        history.writer.as_ref().map(|(_, user)| user.as_str())
    }

    /// GKE does not say whether a patch made the object, but a first write must have.
    pub(super) fn began(&self, history: &ObjectHistory, is_from_start: bool) -> Option<Position> {
        history.first_made.or(history.first_write.filter(|_| is_from_start))
    }

    fn stored(&self, id: &ObjectId, history: &ObjectHistory, began: Option<Position>) -> Stored {
        let snapshot = self.last_state(&id.kind, history);
        let patch = history.patched.as_ref().and_then(|it| it.is_ready.map(|(position, _)| position));
        let position = history.seen.as_ref().map(|seen| seen.position).max(patch).or(history.first_write);
        Stored {
            abandoned_chart: snapshot.as_ref().and_then(|snapshot| abandoned_chart(snapshot, history)),
            snapshot: snapshot.map(Into::into),
            place: position.map(|position| self.frame.place(position)).unwrap_or_default(),
            at: began.map(|position| self.frame.at(position.time)),
            ready_at: history
                .first_ready
                .filter(|&time| began.is_some() && time <= self.frame.until)
                .map(|time| self.frame.at(time)),
            is_rollback: false,
        }
    }

    /// An object's last body with the later patches applied. Whatever an unlogged write may have changed is unknown.
    fn last_state(&self, kind: &ObjectKind, history: &ObjectHistory) -> Option<Snapshot> {
        let seen = history.seen.as_ref().map(|seen| seen.position.time);
        let mut snapshot = history
            .seen
            .as_ref()
            .map(|seen| seen.snapshot.clone())
            .or_else(|| state_without_body(kind, history))?;
        let has_status = self.audit.with_status.contains(kind) && !self.ends_early;
        let is_newer = |time: Timestamp| Some(time) >= seen.max(history.last_made);
        let Patched { is_ready, obstacle, ended } = history.patched.as_deref().cloned().unwrap_or_default();
        let is_ready = is_ready.filter(|(position, _)| is_newer(position.time)).map(|(_, is_ready)| is_ready);
        snapshot.json.take_if(|_| history.unseen_write.max(history.last_scaled) > seen);
        snapshot.is_status_unknown = !has_status || history.unseen_status > seen;
        match &mut snapshot.state {
            State::Node(node) => node.is_ready = is_ready.or(node.is_ready).filter(|_| has_status),
            State::Pod(pod) => {
                pod.is_ready = is_ready.or(pod.is_ready).filter(|_| has_status);
                pod.has_ended |= ended.is_some_and(is_newer);
                if let Some((_, obstacle)) = obstacle.filter(|(position, _)| is_newer(position.time)) {
                    pod.obstacle = obstacle;
                }
            }
            State::Service { .. } | State::ApiService { .. } => {}
            state if history.unseen_write > seen => *state = State::Exists,
            State::Workload(workload) if snapshot.is_status_unknown => workload.replicas = None,
            _ => {}
        }
        Some(snapshot)
    }

    /// The revisions that are rollbacks. For example, Helm reads revision 1 and at once creates revision 3.
    fn rollbacks(&self) -> BTreeSet<ObjectId> {
        let revisions = || {
            let all = self.audit.objects.iter().filter(|(id, _)| id.kind == ObjectKind::HelmRevision);
            all.filter_map(|(id, history)| Some((id, helm::revision(&id.name)?, history)))
        };
        let mut reads = BTreeMap::<_, Vec<_>>::new();
        for (id, (release, number), history) in revisions() {
            // Helm also reads an old revision just before it prunes it.
            let is_pruned = |read: &Timestamp| {
                let wait =
                    history.removal.as_ref().map(|removal| removal.position.time.duration_since(*read));
                wait.is_some_and(|wait| (SignedDuration::ZERO..PRUNING).contains(&wait))
            };
            reads
                .entry((&id.namespace, release))
                .or_default()
                .extend(history.last_read.filter(|read| !is_pruned(read)).map(|time| (number, time)));
        }
        let rollbacks = revisions().filter(|(id, (release, number), history)| {
            let is_copied = |&(older, read): &(u32, Timestamp)| {
                let wait = history.first_made.map(|made| made.time.duration_since(read));
                older < number.saturating_sub(1)
                    && wait.is_some_and(|wait| (SignedDuration::ZERO..ROLLBACK).contains(&wait))
            };
            reads[&(&id.namespace, *release)].iter().any(is_copied)
        });
        rollbacks.map(|(id, ..)| id.clone()).collect()
    }

    /// Where the log would show an object of each kind. A log that begins late covers only the namespaces
    /// whose creation it has.
    pub fn shown(&self) -> Vec<(ObjectKind, Namespaces)> {
        let made = self.audit.creation_times().filter(|(id, _)| id.kind == ObjectKind::Namespace);
        let namespaces = match self.is_from_start() {
            true => Namespaces::ALL,
            false => Namespaces::Only(made.map(|(id, _)| id.name.to_string()).collect()),
        };
        let kinds = self.kinds();
        let named = self.audit.logged.difference(&self.audit.with_nameless).filter(|_| !self.ends_early);
        let known = named.filter_map(|resource| match resource {
            ObjectKind::Other(_) => kinds.get(resource).copied(),
            _ => Some(resource).filter(|kind| namespaces == Namespaces::ALL || !kind.is_cluster_wide()),
        });
        known.map(|kind| (kind.clone(), namespaces.clone())).collect()
    }

    /// The denials, except those in or from a namespace that was deleted, such as a test's.
    pub fn denials(&self, gone: &BTreeMap<ObjectId, Deleted>) -> Vec<Denial> {
        let is_gone =
            |namespace: &str| gone.contains_key(&ObjectId::new(ObjectKind::Namespace, "", namespace));
        let mut denials = self.audit.refusals.denials(self.frame);
        denials.retain(|denial| {
            let home = denial.who.split_once('/').map(|(namespace, _)| namespace);
            !home.into_iter().chain(denial.namespace.as_deref()).any(is_gone)
        });
        denials
    }
}

/// Each object that the log saw created: when that first happened, its last state, and whether it happened again.
pub(crate) fn creations(
    audit: &AuditSummary,
) -> impl Iterator<Item = (&ObjectId, Timestamp, Option<&State>, bool)> {
    audit.objects.iter().filter_map(|(id, history)| {
        let (first, state) =
            (history.first_made?.time, history.seen.as_ref().map(|seen| &seen.snapshot.state));
        Some((id, first, state, history.last_made > Some(first)))
    })
}

/// `None` for an object of a resource whose kind no body has told.
fn with_its_kind(id: &ObjectId, kinds: &BTreeMap<&ObjectKind, &ObjectKind>) -> Option<ObjectId> {
    let kind = if matches!(id.kind, ObjectKind::Other(_)) { *kinds.get(&id.kind)? } else { &id.kind };
    Some(ObjectId { kind: kind.clone(), ..id.clone() })
}

/// What is known of a static pod or a node without any body of it.
fn state_without_body(kind: &ObjectKind, history: &ObjectHistory) -> Option<Snapshot> {
    let state = match (kind, &history.host) {
        (ObjectKind::Node, _) => {
            State::Node(Node { role: WORKER.to_owned(), is_ready: None, kubelet: String::new() })
        }
        (_, Some(node)) => State::Pod(Pod { node: node.clone(), is_static: true, ..Pod::default() }),
        _ => return None,
    };
    Some(Snapshot { state, ..Snapshot::default() })
}

/// The chart version that the object had for a while, before it went back to an earlier one.
fn abandoned_chart(snapshot: &Snapshot, history: &ObjectHistory) -> Option<String> {
    let present = history.charts.get(&snapshot.chart.as_ref()?.version)?;
    let (newest, since) = history.charts.iter().max_by_key(|(_, since)| **since)?;
    (since > present).then(|| newest.clone())
}
