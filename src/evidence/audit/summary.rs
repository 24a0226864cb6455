//! All that is kept of an audit log's events. Summaries merge in any order, so the same code joins blocks,
//! rotated files and HA members' logs.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use hashbrown::HashMap;
use jiff::Timestamp;

use super::bodies::Bodies;
use super::forms;
use super::history::{ObjectHistory, Removal};
use super::position::{Position, earlier};
use super::refusals::Refusals;
use super::request::{APISERVER_USER, Request, RequestTarget, shown};
use super::selector::RequestSelector;
use crate::evidence::moments::Moments;
use crate::evidence::objects::MAX_OBJECTS;
use crate::evidence::objects::read::kinds::stored_id;
use crate::input::{AuditForm, Flaw};
use crate::model::{ObjectId, ObjectKind};

/// An event's fields before its bodies are shorter than this.
const EVENT_HEAD: usize = 8 << 10;
/// Some controllers delete with another selector each time, and further ones are ignored.
const MAX_SELECTORS: usize = 100;
const MAX_UNDATED: usize = 1_000;
/// Most requests are about these, which have neither settings nor a health.
const IGNORED_RESOURCES: [&str; 6] =
    ["leases", "events", "endpoints", "endpointslices", "replicasets", "controllerrevisions"];

#[derive(Debug, Clone, Default)]
pub(crate) struct AuditSummary {
    /// The earliest and the latest event.
    pub first: Option<Position>,
    pub last: Option<Timestamp>,
    /// The apiserver's version, from the user agent of its own last request.
    pub(super) version: Option<(Position, String)>,
    pub(super) objects: HashMap<ObjectId, ObjectHistory>,
    /// The last `deletecollection` with each selector, by resource and namespace.
    pub(super) collection_deletes: HashMap<(ObjectKind, String), BTreeMap<RequestSelector, Removal>>,
    pub(super) refusals: Refusals,
    pub moments: Moments,
    /// `logged` has the resources that the policy logs, and `with_status` the resources whose status it logs
    /// too. `with_nameless` has the resources of which an object was created without its name being logged.
    pub(super) logged: BTreeSet<ObjectKind>,
    pub(super) with_status: BTreeSet<ObjectKind>,
    pub(super) with_nameless: BTreeSet<ObjectKind>,
    /// The first two lines that could not be read, and the last that could.
    unreadable: Vec<u64>,
    last_readable: u64,
    /// The first two lines with a block of zeros, each with whether the zeros begin it.
    zeroed: Vec<(u64, bool)>,
    /// The beginnings of truncated events that came before any event with a time, each with its line.
    undated: Vec<(Box<[u8]>, u64)>,
    has_too_many: bool,
}

impl AuditSummary {
    pub fn add(&mut self, form: AuditForm, text: &[u8], line: u64) {
        if form == AuditForm::Zeroed {
            self.zeroed.push((line, text.is_empty()));
            return self.zeroed.truncate(2);
        }
        let mut is_undated = false;
        let outcome = forms::read(form, text, &mut |request| match request.time.or(self.last) {
            Some(time) => self.request(request, Position { time, file: 0, line }),
            None => is_undated = true,
        });
        if outcome.is_ok() {
            self.last_readable = self.last_readable.max(line);
        } else if self.unreadable.len() < 2 {
            self.unreadable.push(line);
        }
        if is_undated && form == AuditForm::Native && self.undated.len() < MAX_UNDATED {
            self.undated.push((text[..text.len().min(EVENT_HEAD)].into(), line));
        }
        self.date();
    }

    /// An event that was cut short takes the time of its neighbour.
    fn date(&mut self) {
        if self.last.is_some() {
            mem::take(&mut self.undated)
                .iter()
                .for_each(|(text, line)| self.add(AuditForm::Native, text, *line));
        }
    }

    /// What is wrong with one file, and on which line. A first or last line that is cut short is no flaw:
    /// `tail` cuts the first, and copying a log that is being written cuts the last.
    pub fn flaw(&self) -> Option<(Flaw, Option<u64>)> {
        if self.has_too_many || self.refusals.is_full {
            return Some((Flaw::TooMany, None));
        }
        let is_lost = |line: &&u64| (2..self.last_readable).contains(line) || self.first.is_none();
        // A file that was rotated by truncating it begins with zeros, and has lost nothing.
        let zeroed = self.zeroed.iter().find(|&&zeros| zeros != (1, true)).map(|(line, _)| line);
        self.unreadable
            .iter()
            .find(is_lost)
            .into_iter()
            .chain(zeroed)
            .min()
            .map(|line| (Flaw::Invalid, Some(*line)))
    }

    fn request(&mut self, request: &Request<'_>, position: Position) {
        self.first = earlier(self.first, Some(position));
        self.last = self.last.max(Some(position.time));
        if request.code == 0
            || request.target.resource.is_empty()
            || (request.is_write() && request.is_dry_run())
        {
            return;
        }
        let bodies = Bodies::new(request);
        super::moments::add_request(&mut self.moments, request, &bodies, position);
        self.refusals.add(request, position);
        if request.user == APISERVER_USER && self.version.as_ref().is_none_or(|(known, _)| *known < position)
        {
            self.note_version(request.agent, position);
        }
        if IGNORED_RESOURCES.contains(&request.target.resource)
            || request.target.resource.ends_with("reviews")
        {
            return;
        }
        let kind = &bodies.resource;
        // A policy may log `pods/exec` or `services/proxy` and not the objects themselves.
        if request.target.subresource.is_empty() && !self.logged.contains(kind) {
            self.logged.extend(kind.can_hold_helm_revisions().then_some(ObjectKind::HelmRevision));
            self.logged.insert(kind.clone());
        }
        if request.is_complete && request.succeeded() {
            self.success(request, &bodies, position);
        } else if request.code == 409
            && request.message.ends_with("already exists")
            && *kind != ObjectKind::Pod
        {
            // A create that timed out may have been stored, and then only its retry shows that.
            let RequestTarget { namespace, name, subresource, .. } = request.target;
            if !name.is_empty() && subresource.is_empty() {
                let history = ObjectHistory { first_write: Some(position), ..ObjectHistory::default() };
                self.keep(stored_id(kind, namespace, name), history);
            }
        }
    }

    fn note_version(&mut self, agent: &str, position: Position) {
        // Distributions rename the program, and a build without a version reports v0.0.0.
        let version = agent.split([' ', '/']).nth(1).filter(|version| version.starts_with("v1."));
        match (&mut self.version, version) {
            (Some((known, kept)), Some(version)) if kept == version => *known = position,
            (kept, Some(version)) => *kept = Some((position, version.to_owned())),
            (_, None) => {}
        }
    }

    fn success(&mut self, request: &Request<'_>, bodies: &Bodies<'_>, position: Position) {
        let (kind, target) = (&bodies.resource, &request.target);
        let id = || stored_id(kind, target.namespace, target.name);
        match (request.verb, target.subresource) {
            ("deletecollection", _) => {
                let revisions = kind.can_hold_helm_revisions().then_some(ObjectKind::HelmRevision);
                for kind in revisions.into_iter().chain([kind.clone()]) {
                    let deletes = [(RequestSelector::from_uri(request.uri), Removal::new(request, position))];
                    self.delete_collection((kind, target.namespace.to_owned()), deletes.into());
                }
            }
            ("get", _) if kind.can_hold_helm_revisions() && id().kind == ObjectKind::HelmRevision => {
                self.keep(id(), ObjectHistory { last_read: Some(position.time), ..ObjectHistory::default() });
            }
            ("delete", "") | ("create", "eviction") => {
                self.keep(
                    id(),
                    ObjectHistory {
                        removal: Some(Removal::new(request, position)),
                        ..ObjectHistory::default()
                    },
                );
            }
            ("create" | "update" | "patch", "" | "status") => self.write(id(), request, bodies, position),
            // Scaling changes the object, but the response is a Scale and does not show it.
            ("update" | "patch", "scale") => {
                let writer = Some((position.time, shown(request.user)));
                self.keep(
                    id(),
                    ObjectHistory { last_scaled: Some(position.time), writer, ..ObjectHistory::default() },
                );
            }
            _ => {}
        }
    }

    fn write(&mut self, id: ObjectId, request: &Request<'_>, bodies: &Bodies<'_>, position: Position) {
        let (history, name_in_body) = ObjectHistory::from_write(&id.kind, request, bodies, position);
        let has_body = history.seen.is_some() || history.patched.is_some();
        if has_body && request.target.subresource == "status" {
            self.with_status.insert(id.kind.clone());
        }
        let id = match name_in_body.filter(|_| id.name.is_empty()) {
            Some(name) => stored_id(&id.kind, id.namespace(), &name),
            None => id,
        };
        if id.name.is_empty() {
            // Pods and Jobs often have generated names, but a baseline requires none of them. Static pods are
            // the exception.
            if request.node().is_some() || !matches!(id.kind, ObjectKind::Pod | ObjectKind::Job) {
                self.with_nameless.insert(id.kind);
            }
        } else if id.kind != ObjectKind::Pod || has_body || history.host.is_some() {
            self.keep(id, history);
        }
    }

    fn keep(&mut self, id: ObjectId, history: ObjectHistory) {
        let is_full = self.objects.len() >= MAX_OBJECTS;
        let is_only_settings = id.kind.derives().is_none() && self.objects.len() >= MAX_OBJECTS / 2;
        match self.objects.get_mut(&id) {
            Some(kept) => kept.merge(history),
            // Some operators make and delete objects without end. Their kind is then not covered.
            None if is_only_settings => _ = self.with_nameless.insert(id.kind),
            None if is_full => self.has_too_many = true,
            None => _ = self.objects.insert(id, history),
        }
    }

    fn delete_collection(
        &mut self,
        collection: (ObjectKind, String),
        deletes: BTreeMap<RequestSelector, Removal>,
    ) {
        if self.collection_deletes.len() >= MAX_OBJECTS {
            self.has_too_many = true;
            return;
        }
        let kept = self.collection_deletes.entry(collection).or_default();
        for (selector, removal) in deletes {
            if kept.get(&selector).is_none_or(|known| *known < removal) {
                kept.insert(selector, removal);
            }
        }
        while kept.len() > MAX_SELECTORS {
            kept.pop_last();
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.first = earlier(self.first, other.first);
        self.last = self.last.max(other.last);
        self.version = self.version.take().max(other.version);
        other.objects.into_iter().for_each(|(id, history)| self.keep(id, history));
        other
            .collection_deletes
            .into_iter()
            .for_each(|(collection, deletes)| self.delete_collection(collection, deletes));
        self.refusals.merge(other.refusals);
        self.moments.merge(other.moments);
        self.logged.extend(other.logged);
        self.with_status.extend(other.with_status);
        self.with_nameless.extend(other.with_nameless);
        self.unreadable.extend(other.unreadable);
        self.unreadable.truncate(2);
        self.zeroed.extend(other.zeroed);
        self.zeroed.truncate(2);
        self.last_readable = self.last_readable.max(other.last_readable);
        self.has_too_many |= other.has_too_many;
        self.undated.extend(other.undated.into_iter().take(MAX_UNDATED - self.undated.len()));
        self.date();
    }

    /// Adds these offsets to every file index and line number.
    pub fn shift(&mut self, files: u32, lines: u64) {
        let removals = self
            .collection_deletes
            .values_mut()
            .flat_map(BTreeMap::values_mut)
            .map(|removal| &mut removal.position);
        let positions = self
            .first
            .iter_mut()
            .chain(self.version.iter_mut().map(|(position, _)| position))
            .chain(removals);
        positions.for_each(|position| position.shift(files, lines));
        self.objects.values_mut().for_each(|history| history.shift(files, lines));
        self.refusals.shift(files, lines);
        self.moments.shift(files, lines);
        let undated = self.undated.iter_mut().map(|(_, line)| line);
        let zeroed = self.zeroed.iter_mut().map(|(line, _)| line);
        self.unreadable.iter_mut().chain(undated).chain(zeroed).for_each(|line| *line += lines);
        if self.last_readable > 0 {
            self.last_readable += lines;
        }
    }

    /// When each object was first made.
    pub fn creation_times(&self) -> impl Iterator<Item = (&ObjectId, Timestamp)> {
        self.objects.iter().filter_map(|(id, history)| Some((id, history.first_made?.time)))
    }
}
