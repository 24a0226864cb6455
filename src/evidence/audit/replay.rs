//! What an audit log leaves standing at its end, what it deleted, and what it can show.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};

use super::life::{Life, Patched, Removal};
use super::spot::{Frame, Spot};
use super::trail::Trail;
use crate::evidence::objects::read::helm;
use crate::evidence::objects::read::snapshot::{Node, Pod, Snapshot, State, WORKER};
use crate::evidence::objects::settle::store::{Store, Stored};
use crate::model::{Denial, Namespaces, ObjectId, ObjectKind};

/// A rollback reads the revision that it copies just before it writes the copy.
const ROLLBACK: SignedDuration = SignedDuration::from_secs(5);

/// An object that was deleted.
pub(crate) struct Gone {
    pub stored: Stored,
    pub spot: Spot,
    pub by: String,
}

pub(crate) struct Replay<'a> {
    pub trail: &'a Trail,
    pub frame: &'a Frame,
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
        first.iter().any(|id| self.trail.lives.get(id).is_some_and(|life| life.is_apiservers_own))
    }

    pub fn outcome(&self) -> (Store, BTreeMap<ObjectId, Gone>) {
        let (mut store, mut gone) = (Store::default(), BTreeMap::new());
        let (rollbacks, is_from_start, kinds) = (self.rollbacks(), self.is_from_start(), self.kinds());
        for (id, life) in &self.trail.lives {
            let began = self.began(life, is_from_start);
            if began.is_some_and(|spot| spot.time > self.frame.until) {
                continue;
            }
            let stored = Stored { is_rollback: rollbacks.contains(id), ..self.stored(id, life, began) };
            let removal = self.removal(id, life);
            let Some(id) = &with_its_kind(id, &kinds) else { continue };
            match removal {
                Some(Removal { spot, by }) => {
                    _ = gone.insert(id.clone(), Gone { stored, spot: *spot, by: by.clone() })
                }
                None if life.first_write.is_some() => _ = store.0.insert(id.clone(), stored),
                None => {}
            }
        }
        (store, gone)
    }

    /// The kind of each resource of which some body was logged.
    fn kinds(&self) -> BTreeMap<&ObjectKind, &ObjectKind> {
        self.trail.lives.iter().filter_map(|(id, life)| Some((&id.kind, &life.seen.as_ref()?.kind))).collect()
    }

    /// The user who last wrote an object's settings.
    pub fn writer(&self, id: &ObjectId) -> Option<&str> {
        let life = self.trail.lives.get(&ObjectId { kind: id.kind.likely_resource(), ..id.clone() })?;
        life.writer.as_ref().map(|(_, user)| user.as_str())
    }

    /// GKE does not say whether a patch made the object, but a first write must have.
    pub(super) fn began(&self, life: &Life, is_from_start: bool) -> Option<Spot> {
        life.first_made.or(life.first_write.filter(|_| is_from_start))
    }

    /// The first deletion that took it after it was last made: its own, its collection's or its namespace's.
    fn removal<'a>(&'a self, id: &ObjectId, life: &'a Life) -> Option<&'a Removal> {
        let namespace = self.trail.lives.get(&ObjectId::new(ObjectKind::Namespace, "", id.namespace()));
        let removals = [
            life.removal.as_ref(),
            self.trail.emptied.get(&(id.kind.clone(), id.namespace().to_owned())),
            namespace.and_then(|namespace| namespace.removal.as_ref()),
        ];
        let took_it = |removal: &&Removal| {
            Some(removal.spot.time) >= life.last_made && removal.spot.time <= self.frame.until
        };
        removals.into_iter().flatten().filter(took_it).min()
    }

    fn stored(&self, id: &ObjectId, life: &Life, began: Option<Spot>) -> Stored {
        let snapshot = self.last_state(&id.kind, life);
        let patch = life.patched.as_ref().and_then(|it| it.is_ready.map(|(spot, _)| spot));
        let spot = life.seen.as_ref().map(|seen| seen.spot).max(patch).or(life.first_write);
        Stored {
            abandoned_chart: snapshot.as_ref().and_then(|snapshot| abandoned_chart(snapshot, life)),
            snapshot,
            place: spot.map(|spot| self.frame.place(spot)).unwrap_or_default(),
            at: began.map(|spot| self.frame.at(spot.time)),
            ready_at: life
                .first_ready
                .filter(|&time| began.is_some() && time <= self.frame.until)
                .map(|time| self.frame.at(time)),
            is_rollback: false,
        }
    }

    /// Its last body, with the later patches laid over it, and without what may have changed unseen.
    fn last_state(&self, kind: &ObjectKind, life: &Life) -> Option<Snapshot> {
        let seen = life.seen.as_ref().map(|seen| seen.spot.time);
        let mut snapshot =
            life.seen.as_ref().map(|seen| seen.snapshot.clone()).or_else(|| bodiless(kind, life))?;
        let has_status = self.trail.with_status.contains(kind) && !self.ends_early;
        let is_news = |time: Timestamp| Some(time) >= seen.max(life.last_made);
        let Patched { is_ready, obstacle, ended } = life.patched.as_deref().cloned().unwrap_or_default();
        let is_ready = is_ready.filter(|(spot, _)| is_news(spot.time)).map(|(_, is_ready)| is_ready);
        snapshot.json.take_if(|_| life.unseen_write.max(life.last_scaled) > seen);
        match &mut snapshot.state {
            State::Node(node) => node.is_ready = is_ready.or(node.is_ready).filter(|_| has_status),
            State::Pod(pod) => {
                pod.is_ready = is_ready.or(pod.is_ready).filter(|_| has_status);
                pod.has_ended |= ended.is_some_and(is_news);
                if let Some((_, obstacle)) = obstacle.filter(|(spot, _)| is_news(spot.time)) {
                    pod.obstacle = obstacle;
                }
            }
            State::Service { .. } | State::ApiService { .. } => {}
            state if life.unseen_write > seen => *state = State::Exists,
            State::Workload(workload) if !has_status || life.unseen_status > seen => workload.replicas = None,
            _ => {}
        }
        Some(snapshot)
    }

    /// The revisions that were made just after Helm read one from before the last.
    fn rollbacks(&self) -> BTreeSet<ObjectId> {
        let revisions = || {
            let all = self.trail.lives.iter().filter(|(id, _)| id.kind == ObjectKind::HelmRevision);
            all.filter_map(|(id, life)| Some((id, helm::revision(&id.name)?, life)))
        };
        let mut reads = BTreeMap::<_, Vec<_>>::new();
        for (id, (release, number), life) in revisions() {
            reads
                .entry((&id.namespace, release))
                .or_default()
                .extend(life.last_read.map(|time| (number, time)));
        }
        let rollbacks = revisions().filter(|(id, (release, number), life)| {
            let is_copied = |&(older, read): &(u32, Timestamp)| {
                let wait = life.first_made.map(|made| made.time.duration_since(read));
                older < number.saturating_sub(1)
                    && wait.is_some_and(|wait| (SignedDuration::ZERO..ROLLBACK).contains(&wait))
            };
            reads[&(&id.namespace, *release)].iter().any(is_copied)
        });
        rollbacks.map(|(id, ..)| id.clone()).collect()
    }

    /// Where the log would show an object of each kind. One that begins late shows all that is in the
    /// namespaces that it saw made.
    pub fn shown(&self) -> Vec<(ObjectKind, Namespaces)> {
        let made = self.trail.births().filter(|(id, _)| id.kind == ObjectKind::Namespace);
        let namespaces = match self.is_from_start() {
            true => Namespaces::ALL,
            false => Namespaces::Only(made.map(|(id, _)| id.name.to_string()).collect()),
        };
        let kinds = self.kinds();
        let named = self.trail.logged.difference(&self.trail.with_nameless).filter(|_| !self.ends_early);
        let known = named.filter_map(|resource| match resource {
            ObjectKind::Other(_) => kinds.get(resource).copied(),
            _ => Some(resource).filter(|kind| namespaces == Namespaces::ALL || !kind.is_cluster_wide()),
        });
        known.map(|kind| (kind.clone(), namespaces.clone())).collect()
    }

    /// What was refused in or to a namespace that is gone, such as a test's, is no longer wanted.
    pub fn denials(&self, gone: &BTreeMap<ObjectId, Gone>) -> Vec<Denial> {
        let is_gone =
            |namespace: &str| gone.contains_key(&ObjectId::new(ObjectKind::Namespace, "", namespace));
        let mut denials = self.trail.refusals.denials(self.frame);
        denials.retain(|denial| {
            let home = denial.who.split_once('/').map(|(namespace, _)| namespace);
            !home.into_iter().chain(denial.namespace.as_deref()).any(is_gone)
        });
        denials
    }
}

/// Each object that the log saw created: when that first happened, its last state, and whether it happened again.
pub(crate) fn creations(trail: &Trail) -> impl Iterator<Item = (&ObjectId, Timestamp, Option<&State>, bool)> {
    trail.lives.iter().filter_map(|(id, life)| {
        let (first, state) = (life.first_made?.time, life.seen.as_ref().map(|seen| &seen.snapshot.state));
        Some((id, first, state, life.last_made > Some(first)))
    })
}

/// `None` for an object of a resource whose kind no body has told.
fn with_its_kind(id: &ObjectId, kinds: &BTreeMap<&ObjectKind, &ObjectKind>) -> Option<ObjectId> {
    let kind = if matches!(id.kind, ObjectKind::Other(_)) { *kinds.get(&id.kind)? } else { &id.kind };
    Some(ObjectId { kind: kind.clone(), ..id.clone() })
}

/// What is known of a static pod or a node without any body of it.
fn bodiless(kind: &ObjectKind, life: &Life) -> Option<Snapshot> {
    let state = match (kind, &life.host) {
        (ObjectKind::Node, _) => {
            State::Node(Node { role: WORKER.to_owned(), is_ready: None, kubelet: String::new() })
        }
        (_, Some(node)) => State::Pod(Pod { node: node.clone(), is_static: true, ..Pod::default() }),
        _ => return None,
    };
    Some(Snapshot { state, ..Snapshot::default() })
}

fn abandoned_chart(snapshot: &Snapshot, life: &Life) -> Option<String> {
    let present = life.charts.get(&snapshot.chart.as_ref()?.version)?;
    let (newest, since) = life.charts.iter().max_by_key(|(_, since)| **since)?;
    (since > present).then(|| newest.clone())
}
