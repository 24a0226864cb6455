//! Refused requests, and when each kind of request was last allowed. A healthy bring-up has dozens of
//! refusals, but each is allowed in the end.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;
use itertools::Itertools;
use jiff::Timestamp;

use super::refuser::{refused_name, refuser, stable_name};
use super::request::{Request, Target, shown};
use super::spot::{Frame, Spot};
use crate::evidence::hash::hash;
use crate::evidence::secrets::hide_secrets;
use crate::model::{Denial, Refuser};
use crate::words;

const MAX_REFUSED: usize = 10_000;
const MAX_ALLOWED: usize = 800_000;
/// How many of a request's latest refusals keep their own time.
const LATEST: usize = 64;
const LONGEST_MESSAGE: usize = 400;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Asked {
    who: String,
    verb: String,
    resource: String,
    namespace: String,
    by: Refuser,
    name: String,
    /// The key of the requests whose success ends the refusal.
    lifted_by: [u64; 2],
}

#[derive(Debug, Clone)]
struct Refused {
    first: Spot,
    latest: BTreeSet<Timestamp>,
    /// How many came before the latest.
    more: u64,
    message: String,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Refusals {
    refused: BTreeMap<Asked, Refused>,
    allowed: HashMap<u64, Timestamp>,
    /// A limit was passed.
    pub is_full: bool,
}

fn request_key(who: &str, verb: &str, target: &Target<'_>) -> u64 {
    hash((who, verb, target.group, target.resource, target.subresource, target.namespace))
}

/// Admission refuses an object, whoever writes it.
fn object_key(target: &Target<'_>, name: &str) -> u64 {
    hash((target.group, target.resource, target.namespace, name))
}

impl Refusals {
    pub fn add(&mut self, request: &Request<'_>, spot: Spot) {
        let Request { target, verb, .. } = request;
        // To be told that there is no such object, or that there is one already, is to be allowed.
        if request.succeeded() || matches!(request.code, 101 | 404 | 409) {
            self.allow(request_key(request.who(), verb, target), spot.time);
            if request.is_write() && !target.name.is_empty() && target.resource != "events" {
                self.allow(object_key(target, stable_name(target, target.name)), spot.time);
            }
        } else if request.is_complete
            && request.user != "system:anonymous"
            && let Some(by) = refuser(request)
        {
            self.refuse(request, by, spot);
        }
    }

    fn allow(&mut self, key: u64, time: Timestamp) {
        if let Some(last) = self.allowed.get_mut(&key) {
            *last = time.max(*last);
        } else if self.allowed.len() < MAX_ALLOWED {
            self.allowed.insert(key, time);
        } else {
            self.is_full = true;
        }
    }

    fn refuse(&mut self, request: &Request<'_>, by: Refuser, spot: Spot) {
        let Request { target, verb, .. } = request;
        let is_of_any_object = matches!(by, Refuser::Rbac | Refuser::Etcd);
        let name = if is_of_any_object { String::new() } else { refused_name(request) };
        let own = if name.is_empty() {
            request_key(request.who(), verb, target)
        } else {
            object_key(target, &name)
        };
        // A watch that is allowed may never be logged, but a list comes before it.
        let other = if *verb == "watch" { request_key(request.who(), "list", target) } else { own };
        // A webhook or a policy may quote what it refuses.
        let is_quotable = is_of_any_object || !matches!(target.resource, "secrets" | "configmaps");
        let message = if is_quotable {
            words::beginning(&hide_secrets(request.message), LONGEST_MESSAGE)
        } else {
            format!("refused by {by}")
        };
        let asked = Asked {
            who: shown(request.who()),
            verb: (*verb).to_owned(),
            resource: target.full_resource(),
            namespace: target.namespace.to_owned(),
            by,
            name,
            lifted_by: [own, other],
        };
        self.keep(asked, Refused { first: spot, latest: [spot.time].into(), more: 0, message });
    }

    fn keep(&mut self, asked: Asked, mut refused: Refused) {
        if let Some(mut kept) = self.refused.remove(&asked) {
            if kept.latest.last() > refused.latest.last() {
                refused.message = kept.message;
            }
            refused.first = refused.first.min(kept.first);
            refused.more += kept.more;
            refused.latest.append(&mut kept.latest);
            while refused.latest.len() > LATEST {
                refused.latest.pop_first();
                refused.more += 1;
            }
        }
        if self.refused.len() < MAX_REFUSED {
            self.refused.insert(asked, refused);
        } else {
            self.is_full = true;
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.is_full |= other.is_full;
        other.allowed.into_iter().for_each(|(key, time)| self.allow(key, time));
        other.refused.into_iter().for_each(|(asked, refused)| self.keep(asked, refused));
    }

    pub fn shift(&mut self, files: u32, lines: u64) {
        self.refused.values_mut().for_each(|refused| refused.first.shift(files, lines));
    }

    /// The refusals that no success followed, with those of one request together, in order of time.
    pub fn denials(&self, frame: &Frame) -> Vec<Denial> {
        let standing =
            self.refused.iter().filter_map(|(asked, refused)| self.standing(asked, refused, frame));
        let mut denials = standing.collect_vec();
        denials.dedup_by(|next, first| {
            let is_same = next.verb == first.verb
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

    fn standing(&self, asked: &Asked, refused: &Refused, frame: &Frame) -> Option<Denial> {
        let [allowed, preceded] = asked.lifted_by.map(|key| self.allowed.get(&key));
        let since = refused.latest.iter().filter(|&time| Some(time) > allowed).collect_vec();
        let last = *since.last().filter(|&&last| Some(last) > preceded)?;
        let was_never_allowed = Some(&refused.first.time) > allowed;
        let first = if was_never_allowed { refused.first.time } else { *since[0] };
        (first <= frame.until).then(|| Denial {
            who: asked.who.clone(),
            verb: asked.verb.clone(),
            resource: asked.resource.clone(),
            namespace: Some(asked.namespace.clone()).filter(|namespace| !namespace.is_empty()),
            names: Some(asked.name.clone()).into_iter().filter(|name| !name.is_empty()).collect(),
            by: asked.by.clone(),
            message: refused.message.clone(),
            at: frame.at(first),
            last: frame.at(frame.until.min(*last)),
            count: since.len() as u64 + if was_never_allowed { refused.more } else { 0 },
            place: frame.place(refused.first),
        })
    }
}
