//! What the requests about one object tell. Histories merge in any order, and a repeated event changes nothing.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::bodies::Bodies;
use super::position::{Position, earlier};
use super::request::{APISERVER_USER, Request, shown};
use super::selector::SelectedLabels;
use crate::evidence::objects::read::body::{AnyBody, Body, Status};
use crate::evidence::objects::read::helm;
use crate::evidence::objects::read::snapshot::Snapshot;
use crate::evidence::objects::read::status;
use crate::model::{ObjectId, ObjectKind, Reason};

/// Concurrent requests can be logged in the other order, by up to this much.
const CONCURRENT: SignedDuration = SignedDuration::from_secs(1);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Removal {
    pub position: Position,
    pub by: String,
}

impl Removal {
    pub fn new(request: &Request<'_>, position: Position) -> Self {
        Self { position, by: shown(request.user) }
    }
}

#[derive(Debug, Clone)]
pub(super) struct LoggedBody {
    pub position: Position,
    /// The kind that the body states, which a request does not.
    pub kind: ObjectKind,
    pub snapshot: Snapshot,
    is_answer: bool,
}

impl LoggedBody {
    /// Concurrent writes can be logged in the other order, which the answers' versions show.
    fn follows(&self, other: &Self) -> bool {
        match (self.snapshot.version, other.snapshot.version) {
            (Some(own), Some(others)) if self.is_answer && other.is_answer && own != others => own > others,
            _ => self.position > other.position,
        }
    }
}

/// The latest values from a kubelet's status patches, each of which holds only what changed.
#[derive(Debug, Clone, Default)]
pub(super) struct Patched {
    pub is_ready: Option<(Position, bool)>,
    pub obstacle: Option<(Position, Option<Reason>)>,
    pub ended: Option<Timestamp>,
}

impl Patched {
    fn new(status: &Status, position: Position) -> Self {
        let has_containers =
            !status.container_statuses.is_empty() || !status.init_container_statuses.is_empty();
        Self {
            is_ready: status::is_ready(status).map(|is_ready| (position, is_ready)),
            obstacle: has_containers.then(|| (position, status::obstacle(status))),
            ended: status::has_ended(status).then_some(position.time),
        }
    }

    fn merge(&mut self, other: Self) {
        self.is_ready = self.is_ready.max(other.is_ready);
        self.ended = self.ended.max(other.ended);
        self.obstacle =
            self.obstacle.take().into_iter().chain(other.obstacle).max_by_key(|(position, _)| *position);
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct ObjectHistory {
    pub first_write: Option<Position>,
    pub first_made: Option<Position>,
    pub last_made: Option<Timestamp>,
    pub is_apiservers_own: bool,
    /// The node of a static pod.
    pub host: Option<String>,
    pub removal: Option<Removal>,
    /// The last body that was logged.
    pub seen: Option<Box<LoggedBody>>,
    pub patched: Option<Box<Patched>>,
    /// The last write whose outcome was not logged.
    pub unseen_write: Option<Timestamp>,
    /// The last write to the status whose outcome was not logged.
    pub unseen_status: Option<Timestamp>,
    /// Who last wrote anything but its status.
    pub writer: Option<(Timestamp, String)>,
    pub last_scaled: Option<Timestamp>,
    pub first_ready: Option<Timestamp>,
    /// When the object first had each chart version.
    pub charts: BTreeMap<String, Timestamp>,
    /// When Helm last read a revision.
    pub last_read: Option<Timestamp>,
}

impl ObjectHistory {
    /// The history of one successful create, update or patch, and the name in its body.
    pub fn from_write(
        kind: &ObjectKind,
        request: &Request<'_>,
        bodies: &Bodies<'_>,
        position: Position,
    ) -> (Self, Option<String>) {
        let is_made = request.code == 201;
        let mut history = Self {
            first_write: Some(position),
            first_made: is_made.then_some(position),
            last_made: is_made.then_some(position.time),
            is_apiservers_own: is_made && request.user == APISERVER_USER,
            host: request.node().filter(|_| is_made && *kind == ObjectKind::Pod).map(str::to_owned),
            writer: request.target.subresource.is_empty().then(|| (position.time, shown(request.user))),
            ..Self::default()
        };
        let kind_of = |body: &Body| ObjectKind::new(&body.api_version, &body.kind);
        let is_whole = |body: &Body| match kind {
            ObjectKind::Other(_) => !body.metadata.name.is_empty(),
            ObjectKind::HelmRevision => kind_of(body).can_hold_helm_revisions(),
            _ => kind_of(body) == *kind,
        };
        let answer = bodies.returned().filter(|body| is_whole(body));
        let is_answer = answer.is_some();
        let Some(body) = answer.or_else(|| bodies.sent()) else {
            history.note_unlogged_write(request, position);
            return (history, None);
        };
        // A patch is a fragment. But one that creates the object, or applies a CRD, has all of it.
        let is_applied = request.target.subresource.is_empty()
            && (is_made || *kind == ObjectKind::CustomResourceDefinition);
        if is_answer || (is_whole(body) && (request.verb != "patch" || is_applied)) {
            let kind = if matches!(kind, ObjectKind::Other(_)) { kind_of(body) } else { kind.clone() };
            // What was sent lacks the defaults and whatever admission added, so only an answer shows settings.
            let snapshot = Snapshot::new(&kind, body, request.returned.filter(|_| is_answer));
            history.note_body(snapshot.map(|snapshot| LoggedBody { position, kind, snapshot, is_answer }));
        } else if request.target.subresource == "status" && matches!(kind, ObjectKind::Pod | ObjectKind::Node)
        {
            history.first_ready = (status::is_ready(&body.status) == Some(true)).then_some(position.time);
            history.patched = Some(Box::new(Patched::new(&body.status, position)));
        } else {
            history.note_unlogged_write(request, position);
        }
        (history, Some(body.metadata.name.clone()))
    }

    /// Whether a later response shows the object alive. `kubectl delete --dry-run=server` marks the dry run
    /// only in its body, which most policies do not log.
    pub fn survived(&self, removal: &Removal) -> bool {
        self.seen.as_ref().is_some_and(|body| {
            let is_later = body.position.time.duration_since(removal.position.time) > CONCURRENT;
            let was_recreated = self.last_made > Some(removal.position.time);
            is_later && !was_recreated && body.is_answer && !body.snapshot.is_terminating
        })
    }

    /// The object's labels in the last response that was logged. A Helm revision's name gives its labels.
    pub fn labels(&self, id: &ObjectId) -> Option<SelectedLabels> {
        if let (ObjectKind::HelmRevision, Some((release, number))) = (&id.kind, helm::revision(&id.name)) {
            let labels = [("owner", "helm"), ("name", release), ("version", &number.to_string())];
            return Some(labels.map(|(key, value)| (key.to_owned(), Some(value.to_owned()))).into());
        }
        let json = self.seen.as_ref()?.snapshot.json.as_deref()?;
        Some(serde_json::from_str::<AnyBody>(json).ok()?.metadata.labels)
    }

    fn note_unlogged_write(&mut self, request: &Request<'_>, position: Position) {
        let unseen = if request.target.subresource.is_empty() {
            &mut self.unseen_write
        } else {
            &mut self.unseen_status
        };
        *unseen = Some(position.time);
    }

    fn note_body(&mut self, seen: Option<LoggedBody>) {
        let Some(LoggedBody { position, snapshot, .. }) = &seen else { return };
        self.last_made = self.last_made.or(snapshot.created);
        self.first_ready = snapshot.is_ready().then_some(position.time);
        if let (Some(chart), Some(_)) = (&snapshot.chart, &snapshot.labels.release) {
            self.charts.insert(chart.version.clone(), position.time);
        }
        self.seen = seen.map(Box::new);
    }

    pub fn merge(&mut self, other: Self) {
        self.first_write = earlier(self.first_write, other.first_write);
        self.first_made = earlier(self.first_made, other.first_made);
        self.first_ready = earlier(self.first_ready, other.first_ready);
        self.last_made = self.last_made.max(other.last_made);
        self.unseen_write = self.unseen_write.max(other.unseen_write);
        self.unseen_status = self.unseen_status.max(other.unseen_status);
        self.writer = self.writer.take().max(other.writer);
        self.last_scaled = self.last_scaled.max(other.last_scaled);
        self.last_read = self.last_read.max(other.last_read);
        self.is_apiservers_own |= other.is_apiservers_own;
        self.host = self.host.take().max(other.host);
        self.removal = self.removal.take().max(other.removal);
        if let Some(seen) = other.seen.filter(|seen| self.seen.as_ref().is_none_or(|kept| seen.follows(kept)))
        {
            self.seen = Some(seen);
        }
        if let Some(patched) = other.patched {
            self.patched.get_or_insert_default().merge(*patched);
        }
        for (version, time) in other.charts {
            self.charts.entry(version).and_modify(|first| *first = time.min(*first)).or_insert(time);
        }
    }

    pub fn shift(&mut self, files: u32, lines: u64) {
        let patched =
            self.patched.as_deref_mut().into_iter().flat_map(|Patched { is_ready, obstacle, .. }| {
                [
                    is_ready.as_mut().map(|(position, _)| position),
                    obstacle.as_mut().map(|(position, _)| position),
                ]
            });
        let positions = [
            self.first_write.as_mut(),
            self.first_made.as_mut(),
            self.removal.as_mut().map(|removal| &mut removal.position),
            self.seen.as_mut().map(|seen| &mut seen.position),
        ];
        positions.into_iter().chain(patched).flatten().for_each(|position| position.shift(files, lines));
    }
}
