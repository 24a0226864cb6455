//! What the requests about one object tell. Lives merge in any order, and a repeat changes nothing.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::bodies;
use super::request::{APISERVER_USER, Request, shown};
use super::spot::{Spot, earlier};
use crate::evidence::objects::read::body::{Body, Status};
use crate::evidence::objects::read::snapshot::Snapshot;
use crate::evidence::objects::read::status;
use crate::model::{ObjectKind, Reason};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Removal {
    pub spot: Spot,
    pub by: String,
}

impl Removal {
    pub fn of(request: &Request<'_>, spot: Spot) -> Self {
        Self { spot, by: shown(request.user) }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Seen {
    pub spot: Spot,
    /// What the body says that it is.
    pub kind: ObjectKind,
    pub snapshot: Snapshot,
    is_answer: bool,
}

impl Seen {
    /// Concurrent writes can be logged in the other order, which the answers' versions show.
    fn follows(&self, other: &Self) -> bool {
        match (self.snapshot.version, other.snapshot.version) {
            (Some(own), Some(others)) if self.is_answer && other.is_answer && own != others => own > others,
            _ => self.spot > other.spot,
        }
    }
}

/// What a kubelet's latest patches said. Each holds only what changed.
#[derive(Debug, Clone, Default)]
pub(super) struct Patched {
    pub is_ready: Option<(Spot, bool)>,
    pub obstacle: Option<(Spot, Option<Reason>)>,
    pub ended: Option<Timestamp>,
}

impl Patched {
    fn of(status: &Status, spot: Spot) -> Self {
        let has_containers =
            !status.container_statuses.is_empty() || !status.init_container_statuses.is_empty();
        Self {
            is_ready: status::is_ready(status).map(|is_ready| (spot, is_ready)),
            obstacle: has_containers.then(|| (spot, status::obstacle(status))),
            ended: status::has_ended(status).then_some(spot.time),
        }
    }

    fn merge(&mut self, other: Self) {
        self.is_ready = self.is_ready.max(other.is_ready);
        self.ended = self.ended.max(other.ended);
        self.obstacle = self.obstacle.take().into_iter().chain(other.obstacle).max_by_key(|(spot, _)| *spot);
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Life {
    pub first_write: Option<Spot>,
    pub first_made: Option<Spot>,
    pub last_made: Option<Timestamp>,
    pub is_apiservers_own: bool,
    /// The node of a static pod.
    pub host: Option<String>,
    pub removal: Option<Removal>,
    pub seen: Option<Box<Seen>>,
    pub patched: Option<Box<Patched>>,
    /// The last write whose outcome was not logged.
    pub unseen_write: Option<Timestamp>,
    /// The same for its status alone.
    pub unseen_status: Option<Timestamp>,
    /// Who last wrote anything but its status.
    pub writer: Option<(Timestamp, String)>,
    pub last_scaled: Option<Timestamp>,
    pub first_ready: Option<Timestamp>,
    /// When it first had each chart version.
    pub charts: BTreeMap<String, Timestamp>,
    /// When Helm last read a revision.
    pub last_read: Option<Timestamp>,
}

impl Life {
    /// The life of one successful create, update or patch, and the name in its body.
    pub fn of_write(kind: &ObjectKind, request: &Request<'_>, spot: Spot) -> (Self, Option<String>) {
        let is_made = request.code == 201;
        let mut life = Self {
            first_write: Some(spot),
            first_made: is_made.then_some(spot),
            last_made: is_made.then_some(spot.time),
            is_apiservers_own: is_made && request.user == APISERVER_USER,
            host: request.node().filter(|_| is_made && *kind == ObjectKind::Pod).map(str::to_owned),
            writer: request.target.subresource.is_empty().then(|| (spot.time, shown(request.user))),
            ..Self::default()
        };
        let kind_of = |body: &Body| ObjectKind::new(&body.api_version, &body.kind);
        let is_whole = |body: &Body| match kind {
            ObjectKind::Other(_) => !body.metadata.name.is_empty(),
            ObjectKind::HelmRevision => kind_of(body).can_hold_helm_revisions(),
            _ => kind_of(body) == *kind,
        };
        let answer = bodies::parse(kind, request.returned).filter(is_whole);
        let is_answer = answer.is_some();
        let Some(body) = answer.or_else(|| bodies::parse(kind, request.sent)) else {
            life.miss(request, spot);
            return (life, None);
        };
        // A patch is a fragment, unless it applies all that there is to the object.
        let is_applied = request.target.subresource.is_empty()
            && (is_made || *kind == ObjectKind::CustomResourceDefinition);
        if is_answer || (is_whole(&body) && (request.verb != "patch" || is_applied)) {
            let kind = if matches!(kind, ObjectKind::Other(_)) { kind_of(&body) } else { kind.clone() };
            // What was sent lacks the defaults and whatever admission added, so only an answer shows settings.
            let snapshot = Snapshot::new(&kind, &body, request.returned.filter(|_| is_answer));
            life.see(snapshot.map(|snapshot| Seen { spot, kind, snapshot, is_answer }));
        } else if request.target.subresource == "status" && matches!(kind, ObjectKind::Pod | ObjectKind::Node)
        {
            life.first_ready = (status::is_ready(&body.status) == Some(true)).then_some(spot.time);
            life.patched = Some(Box::new(Patched::of(&body.status, spot)));
        } else {
            life.miss(request, spot);
        }
        (life, Some(body.metadata.name))
    }

    fn miss(&mut self, request: &Request<'_>, spot: Spot) {
        let unseen = if request.target.subresource.is_empty() {
            &mut self.unseen_write
        } else {
            &mut self.unseen_status
        };
        *unseen = Some(spot.time);
    }

    fn see(&mut self, seen: Option<Seen>) {
        let Some(Seen { spot, snapshot, .. }) = &seen else { return };
        self.last_made = self.last_made.or(snapshot.created);
        self.first_ready = snapshot.is_ready().then_some(spot.time);
        if let (Some(chart), Some(_)) = (&snapshot.chart, &snapshot.labels.release) {
            self.charts.insert(chart.version.clone(), spot.time);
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
                [is_ready.as_mut().map(|(spot, _)| spot), obstacle.as_mut().map(|(spot, _)| spot)]
            });
        let spots = [
            self.first_write.as_mut(),
            self.first_made.as_mut(),
            self.removal.as_mut().map(|removal| &mut removal.spot),
            self.seen.as_mut().map(|seen| &mut seen.spot),
        ];
        spots.into_iter().chain(patched).flatten().for_each(|spot| spot.shift(files, lines));
    }
}
