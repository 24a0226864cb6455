//! Folds an audit log's events. Trails merge in any order, so blocks, rotated files and HA members' logs
//! are all one case.

use std::collections::BTreeSet;
use std::mem;

use hashbrown::HashMap;
use jiff::Timestamp;

use super::forms;
use super::life::{Life, Removal};
use super::refusals::Refusals;
use super::request::{APISERVER_USER, Request, shown};
use super::spot::{Spot, earlier};
use crate::evidence::moments::Moments;
use crate::evidence::objects::MAX_OBJECTS;
use crate::evidence::objects::read::kinds::stored_id;
use crate::input::{AuditForm, Flaw};
use crate::model::{ObjectId, ObjectKind};

/// An event's fields before its bodies are shorter than this.
const EVENT_HEAD: usize = 8 << 10;
const MAX_UNDATED: usize = 1_000;
/// Most requests are about these, which have neither settings nor a health.
const CHATTER: [&str; 6] =
    ["leases", "events", "endpoints", "endpointslices", "replicasets", "controllerrevisions"];

#[derive(Debug, Clone, Default)]
pub(crate) struct Trail {
    /// The earliest and the latest event.
    pub first: Option<Spot>,
    pub last: Option<Timestamp>,
    /// The apiserver's, from the user agent of its own last request.
    pub(super) version: Option<(Spot, String)>,
    pub(super) lives: HashMap<ObjectId, Life>,
    /// When all objects of a resource in a namespace were last deleted.
    pub(super) emptied: HashMap<(ObjectKind, String), Removal>,
    pub(super) refusals: Refusals,
    pub moments: Moments,
    /// The resources that the policy logs, those whose status it logs too, and those of which something
    /// was made without a name.
    pub(super) logged: BTreeSet<ObjectKind>,
    pub(super) with_status: BTreeSet<ObjectKind>,
    pub(super) with_nameless: BTreeSet<ObjectKind>,
    /// The first two lines that could not be read, and the last that could.
    unreadable: Vec<u64>,
    last_readable: u64,
    /// The first two lines with a block of zeros, each with whether the zeros begin it.
    zeroed: Vec<(u64, bool)>,
    /// The beginnings of events that lost their time before any other had one, with their lines.
    undated: Vec<(Box<[u8]>, u64)>,
    has_too_many: bool,
}

impl Trail {
    pub fn add(&mut self, form: AuditForm, text: &[u8], line: u64) {
        if form == AuditForm::Zeroed {
            self.zeroed.push((line, text.is_empty()));
            return self.zeroed.truncate(2);
        }
        let mut is_undated = false;
        let outcome = forms::read(form, text, &mut |request| match request.time.or(self.last) {
            Some(time) => self.request(request, Spot { time, file: 0, line }),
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

    /// What is wrong with one file's trail, and on which line. `tail` cuts the first event short, and
    /// copying a log that is being written the last.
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

    fn request(&mut self, request: &Request<'_>, spot: Spot) {
        self.first = earlier(self.first, Some(spot));
        self.last = self.last.max(Some(spot.time));
        if request.code == 0
            || request.target.resource.is_empty()
            || (request.is_write() && request.is_dry_run())
        {
            return;
        }
        self.refusals.add(request, spot);
        super::moments::add_request(&mut self.moments, request, spot);
        if request.user == APISERVER_USER && self.version.as_ref().is_none_or(|(known, _)| *known < spot) {
            self.note_version(request.agent, spot);
        }
        if CHATTER.contains(&request.target.resource) || request.target.resource.ends_with("reviews") {
            return;
        }
        let kind = ObjectKind::for_resource(request.target.group, request.target.resource);
        if !self.logged.contains(&kind) {
            self.logged.extend(kind.can_hold_helm_revisions().then_some(ObjectKind::HelmRevision));
            self.logged.insert(kind.clone());
        }
        if request.is_complete && request.succeeded() {
            self.success(&kind, request, spot);
        }
    }

    fn note_version(&mut self, agent: &str, spot: Spot) {
        // A distribution names the program otherwise, and a build without a version says 0.
        let version = agent.split([' ', '/']).nth(1).filter(|version| version.starts_with("v1."));
        match (&mut self.version, version) {
            (Some((known, kept)), Some(version)) if kept == version => *known = spot,
            (kept, Some(version)) => *kept = Some((spot, version.to_owned())),
            (_, None) => {}
        }
    }

    fn success(&mut self, kind: &ObjectKind, request: &Request<'_>, spot: Spot) {
        let target = &request.target;
        let id = || stored_id(kind, target.namespace, target.name);
        match (request.verb, target.subresource) {
            ("deletecollection", _) if request.options.selects_all => {
                let revisions = kind.can_hold_helm_revisions().then_some(ObjectKind::HelmRevision);
                for kind in revisions.into_iter().chain([kind.clone()]) {
                    self.empty((kind, target.namespace.to_owned()), Removal::of(request, spot));
                }
            }
            ("get", _) if kind.can_hold_helm_revisions() && id().kind == ObjectKind::HelmRevision => {
                self.keep(id(), Life { last_read: Some(spot.time), ..Life::default() });
            }
            ("delete", "") | ("create", "eviction") => {
                self.keep(id(), Life { removal: Some(Removal::of(request, spot)), ..Life::default() });
            }
            ("create" | "update" | "patch", "" | "status") => self.write(id(), request, spot),
            // It changes the object, and the answer is not the object.
            ("update" | "patch", "scale") => {
                let writer = Some((spot.time, shown(request.user)));
                self.keep(id(), Life { last_scaled: Some(spot.time), writer, ..Life::default() });
            }
            _ => {}
        }
    }

    fn write(&mut self, id: ObjectId, request: &Request<'_>, spot: Spot) {
        let (life, name_in_body) = Life::of_write(&id.kind, request, spot);
        let has_body = life.seen.is_some() || life.patched.is_some();
        if has_body && request.target.subresource == "status" {
            self.with_status.insert(id.kind.clone());
        }
        let id = match name_in_body.filter(|_| id.name.is_empty()) {
            Some(name) => stored_id(&id.kind, id.namespace(), &name),
            None => id,
        };
        if id.name.is_empty() {
            // Pods and Jobs often have generated names, and none of those is looked for.
            if request.node().is_some() || !matches!(id.kind, ObjectKind::Pod | ObjectKind::Job) {
                self.with_nameless.insert(id.kind);
            }
        } else if id.kind != ObjectKind::Pod || has_body || life.host.is_some() {
            self.keep(id, life);
        }
    }

    fn keep(&mut self, id: ObjectId, life: Life) {
        let is_full = self.lives.len() >= MAX_OBJECTS;
        let is_only_settings = id.kind.derives().is_none() && self.lives.len() >= MAX_OBJECTS / 2;
        match self.lives.get_mut(&id) {
            Some(kept) => kept.merge(life),
            // Some operators make and delete objects without end. Their kind is then not covered.
            None if is_only_settings => _ = self.with_nameless.insert(id.kind),
            None if is_full => self.has_too_many = true,
            None => _ = self.lives.insert(id, life),
        }
    }

    fn empty(&mut self, collection: (ObjectKind, String), removal: Removal) {
        if self.emptied.len() >= MAX_OBJECTS {
            self.has_too_many = true;
        } else if self.emptied.get(&collection).is_none_or(|kept| *kept < removal) {
            self.emptied.insert(collection, removal);
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.first = earlier(self.first, other.first);
        self.last = self.last.max(other.last);
        self.version = self.version.take().max(other.version);
        other.lives.into_iter().for_each(|(id, life)| self.keep(id, life));
        other.emptied.into_iter().for_each(|(collection, removal)| self.empty(collection, removal));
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

    /// Makes its files and lines count from these.
    pub fn shift(&mut self, files: u32, lines: u64) {
        let removals = self.emptied.values_mut().map(|removal| &mut removal.spot);
        let spots =
            self.first.iter_mut().chain(self.version.iter_mut().map(|(spot, _)| spot)).chain(removals);
        spots.for_each(|spot| spot.shift(files, lines));
        self.lives.values_mut().for_each(|life| life.shift(files, lines));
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
    pub fn births(&self) -> impl Iterator<Item = (&ObjectId, Timestamp)> {
        self.lives.iter().filter_map(|(id, life)| Some((id, life.first_made?.time)))
    }
}
