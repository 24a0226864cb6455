//! Refused requests, and when each kind of request was allowed. A healthy bring-up has dozens of
//! refusals, but each is allowed in the end.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;
use itertools::Itertools;
use jiff::Timestamp;

use super::position::{Position, Timeframe};
use super::refuser::{quotable_message, refused_name, refuser, stable_name};
use super::request::{NODE_USER, Request, RequestTarget, shown};
use crate::evidence::hash::hash;
use crate::model::{Denial, Refuser};

const MAX_REFUSED: usize = 10_000;
const MAX_ALLOWED: usize = 800_000;
/// How many of a request's latest refusals keep their own time.
const LATEST: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct RefusedRequest {
    who: String,
    verb: String,
    resource: String,
    namespace: String,
    by: Refuser,
    name: String,
    /// The key of the same request, allowed. Only the refusals after that count.
    allowed_key: u64,
    /// The key of a related request that ends the denial if it comes after the last refusal.
    related_key: Option<u64>,
}

#[derive(Debug, Clone)]
struct RefusalTimes {
    first: Position,
    latest: BTreeSet<Timestamp>,
    /// How many came before the latest.
    more: u64,
    message: String,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Refusals {
    refused: BTreeMap<RefusedRequest, RefusalTimes>,
    /// The first and the last time at which the requests with each key were allowed.
    allowed: HashMap<u64, (Timestamp, Timestamp)>,
    /// The last time for each request key and object name, since RBAC can grant single `resourceNames`.
    allowed_by_name: HashMap<u64, Timestamp>,
    /// A limit was passed.
    pub is_full: bool,
}

fn request_key(who: &str, verb: &str, target: &RequestTarget<'_>) -> u64 {
    hash((who, verb, target.group, target.resource, target.subresource, target.namespace))
}

/// Admission refuses an object, whoever writes it. Updates of a workload's old pods do not admit its new ones.
fn object_key(request: &Request<'_>, name: &str) -> u64 {
    let is_new_pod = request.target.resource == "pods" && request.verb == "create";
    hash((request.target.group, request.target.resource, request.object_namespace(), name, is_new_pod))
}

/// The key under which a write is noted that RBAC allowed and something later refused.
fn authorized_key(request_key: u64) -> u64 {
    hash(request_key)
}

fn reads_collection(verb: &str) -> bool {
    matches!(verb, "list" | "watch")
}

impl Refusals {
    pub fn add(&mut self, request: &Request<'_>, position: Position) {
        let (Request { target, verb, .. }, time) = (request, position.time);
        let key = request_key(request.who(), verb, target);
        // To be told that there is no such object, or that there is one already, is to be allowed.
        if request.succeeded() || matches!(request.code, 101 | 404 | 409) {
            self.allow(key, (time, time));
            self.allow(hash(request.program()), (time, time));
            let name = if target.name.is_empty() { request.generate_name() } else { target.name };
            if name.is_empty() && reads_collection(verb) {
                self.allow_by_name(hash((key, name)), time);
            } else if !name.is_empty() && target.resource != "events" {
                self.allow_by_name(hash((key, name)), time);
                if request.is_write() && request.code != 404 {
                    self.allow(object_key(request, stable_name(target, name)), (time, time));
                }
            }
        }
        if let Some(by) = refuser(request) {
            self.refuse(request, key, by, position);
        }
    }

    fn allow(&mut self, key: u64, (first, last): (Timestamp, Timestamp)) {
        if let Some(kept) = self.allowed.get_mut(&key) {
            *kept = (first.min(kept.0), last.max(kept.1));
        } else if self.allowed.len() < MAX_ALLOWED {
            self.allowed.insert(key, (first, last));
        } else {
            self.is_full = true;
        }
    }

    fn allow_by_name(&mut self, key: u64, time: Timestamp) {
        if self.allowed_by_name.len() < MAX_ALLOWED {
            self.allowed_by_name.entry(key).and_modify(|last| *last = time.max(*last)).or_insert(time);
        }
    }

    fn refuse(&mut self, request: &Request<'_>, key: u64, by: Refuser, position: Position) {
        let Request { target, verb, .. } = request;
        let name = match by {
            Refuser::Authentication | Refuser::Etcd => String::new(),
            // Events have a new name each time, and kubelets are authorized by their node's pods.
            Refuser::Rbac if target.resource == "events" || request.node().is_some() => String::new(),
            Refuser::Rbac => target.name.to_owned(),
            _ => refused_name(request),
        };
        let (allowed_key, related_key) = match (&by, *verb) {
            // A request that was not authenticated has no user, so its program stands for it.
            (Refuser::Authentication, _) => (hash(request.program()), None),
            // An allowed watch may not be logged until it ends, but an informer lists before it watches.
            (Refuser::Rbac, "watch") => (key, Some(request_key(request.who(), "list", target))),
            // An informer with streaming lists only lists when its watch is refused.
            (Refuser::Rbac, "list") => (key, Some(request_key(request.who(), "watch", target))),
            (Refuser::Rbac, _) => (key, Some(authorized_key(key))),
            _ => {
                self.allow(authorized_key(key), (position.time, position.time));
                (if name.is_empty() { key } else { object_key(request, &name) }, None)
            }
        };
        let message = quotable_message(request, &by);
        let refused = RefusedRequest {
            who: if by == Refuser::Authentication {
                request.program().to_owned()
            } else {
                shown(request.who())
            },
            verb: (*verb).to_owned(),
            resource: target.full_resource(),
            namespace: request.object_namespace().to_owned(),
            by,
            name,
            allowed_key,
            related_key,
        };
        self.keep(
            refused,
            RefusalTimes { first: position, latest: [position.time].into(), more: 0, message },
        );
    }

    fn keep(&mut self, mut request: RefusedRequest, mut times: RefusalTimes) {
        // One client can be refused for any number of names, which must not make the log unreadable.
        if self.refused.len() >= MAX_REFUSED / 2 && !self.refused.contains_key(&request) {
            match request.by {
                Refuser::Rbac => request.name.clear(),
                Refuser::Apiserver | Refuser::Authentication => return,
                _ => {}
            }
        }
        if let Some(mut kept) = self.refused.remove(&request) {
            if kept.latest.last() > times.latest.last() {
                times.message = kept.message;
            }
            times.first = times.first.min(kept.first);
            times.more += kept.more;
            times.latest.append(&mut kept.latest);
            while times.latest.len() > LATEST {
                times.latest.pop_first();
                times.more += 1;
            }
        }
        if self.refused.len() < MAX_REFUSED {
            self.refused.insert(request, times);
        } else {
            self.is_full = true;
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.is_full |= other.is_full;
        other.allowed.into_iter().for_each(|(key, times)| self.allow(key, times));
        other.allowed_by_name.into_iter().for_each(|(key, time)| self.allow_by_name(key, time));
        other.refused.into_iter().for_each(|(request, times)| self.keep(request, times));
    }

    pub fn shift(&mut self, files: u32, lines: u64) {
        self.refused.values_mut().for_each(|times| times.first.shift(files, lines));
    }

    /// The refusals that no success followed, with those of one request together, in order of time.
    pub fn denials(&self, frame: &Timeframe) -> Vec<Denial> {
        let all = self.refused.iter().filter_map(|(request, times)| self.denial(request, times, frame));
        let mut denials = all.collect_vec();
        denials.dedup_by(|next, first| {
            // A failed write keeps its own message, which is quoted for that object.
            let is_same = next.verb == first.verb
                && next.by != Refuser::Apiserver
                && (&next.who, &next.resource, &next.namespace, &next.by)
                    == (&first.who, &first.resource, &first.namespace, &first.by);
            if is_same {
                first.names.append(&mut next.names);
                first.count += next.count;
                first.at = first.at.min(next.at);
                first.last = first.last.max(next.last);
            }
            is_same
        });
        denials.sort_by_key(|denial| denial.at);
        denials
    }

    fn last_allowed(&self, request: &RefusedRequest, times: &RefusalTimes) -> Option<Timestamp> {
        let (first, last) = *self.allowed.get(&request.allowed_key)?;
        // A right to list one name, with a field selector, is no right to list them all.
        let asks_for_all_names = reads_collection(&request.verb) && request.who != NODE_USER;
        // If other names were allowed while this one was refused, the role has `resourceNames`.
        let is_by_name = request.by == Refuser::Rbac
            && (!request.name.is_empty() || asks_for_all_names)
            && Some(&first) < times.latest.last()
            && self.allowed_by_name.len() < MAX_ALLOWED;
        match is_by_name {
            true => self.allowed_by_name.get(&hash((request.allowed_key, request.name.as_str()))).copied(),
            false => Some(last),
        }
    }

    fn denial(&self, request: &RefusedRequest, times: &RefusalTimes, frame: &Timeframe) -> Option<Denial> {
        let allowed = self.last_allowed(request, times);
        let related = request.related_key.and_then(|key| self.allowed.get(&key)).map(|(_, last)| *last);
        let since = times.latest.iter().copied().filter(|&time| Some(time) > allowed).collect_vec();
        let last = *since.last().filter(|&&last| Some(last) > related)?;
        let was_never_allowed = Some(times.first.time) > allowed;
        let first = if was_never_allowed { times.first.time } else { since[0] };
        (first <= frame.until).then(|| Denial {
            who: request.who.clone(),
            verb: request.verb.clone(),
            resource: request.resource.clone(),
            namespace: Some(request.namespace.clone()).filter(|namespace| !namespace.is_empty()),
            names: Some(request.name.clone()).into_iter().filter(|name| !name.is_empty()).collect(),
            by: request.by.clone(),
            message: times.message.clone(),
            at: frame.at(first),
            last: frame.at(frame.until.min(last)),
            count: since.len() as u64 + if was_never_allowed { times.more } else { 0 },
            place: frame.place(times.first),
        })
    }
}
