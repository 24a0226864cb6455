//! Collects the objects in one text, and the server's version if the text records it.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use itertools::Itertools;
use memchr::memmem;
use rayon::prelude::*;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::MAX_OBJECTS;
use super::answers::Answer;
use super::item::{DumpItem, ParsedObject};
use super::read::body::Head;
use super::read::snapshot::Snapshot;
use super::record::CollectionRecord;
use crate::evidence::moments::Moments;
use crate::input::{Flaw, Part, Slot, Syntax};
use crate::model::{ObjectId, ObjectKind};

/// An object's last state, and its line.
#[derive(Debug, Clone)]
pub(crate) struct Dumped {
    pub snapshot: Arc<Snapshot>,
    pub line: u64,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Dump {
    pub objects: BTreeMap<ObjectId, Dumped>,
    pub answers: Vec<Answer>,
    /// The apiserver's version, and its line.
    pub server_version: Option<(String, u64)>,
    /// What was asked for, if `collect` wrote the dump.
    pub record: Option<CollectionRecord>,
    pub moments: Moments,
    /// The first thing that could not be read, and its line.
    pub flaw: Option<(Flaw, u64)>,
    /// The kinds and namespaces in the list that is being read.
    open: Answer,
    /// The JSON of its items that do not name their kind, with their lines.
    untyped: Vec<(String, u64)>,
    has_untyped_pods: bool,
}

impl Dump {
    /// Whether it held nothing but manifests.
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
            && self.moments.is_empty()
            && self.answers.is_empty()
            && self.server_version.is_none()
            && self.flaw.is_none()
    }

    pub(super) fn is_over_limit(&self) -> bool {
        matches!(self.flaw, Some((Flaw::TooMany, _)))
    }

    /// Takes any part but an item of a list.
    pub(super) fn add_document(&mut self, part: &Part<'_>) {
        if self.is_over_limit() {
            return;
        }
        let outcome = match part.slot {
            Slot::List => self.add_envelope(part),
            Slot::Broken(flaw) => Err(flaw),
            Slot::Alone | Slot::Item => self.add_single(part),
        };
        if let Err(flaw) = outcome {
            self.note_flaw(flaw, part);
            (self.open, self.untyped, self.has_untyped_pods) = Default::default();
        }
    }

    fn add_envelope(&mut self, part: &Part<'_>) -> Result<(), Flaw> {
        let kind = item_kind(part)?;
        self.add_item(DumpItem::List { items: Vec::new(), kind }, part.line);
        Ok(())
    }

    fn add_single(&mut self, part: &Part<'_>) -> Result<(), Flaw> {
        self.add_item(DumpItem::parse(&part.to_json()?, None, part.line)?, part.line);
        self.read_untyped(None);
        self.close(false, None);
        Ok(())
    }

    /// A chart's templates are not valid YAML and are no loss, so only a flaw in a cluster's state counts.
    pub(super) fn note_flaw(&mut self, flaw: Flaw, part: &Part<'_>) {
        let held_state = !self.objects.is_empty() || !self.open.kinds.is_empty() || !self.untyped.is_empty();
        if held_state || was_meant_as_state(part.text) {
            self.flaw.get_or_insert((flaw, part.line));
        }
    }

    pub(super) fn add_item(&mut self, item: DumpItem, line: u64) {
        if (self.objects.len() + self.untyped.len()).max(self.answers.len()) > MAX_OBJECTS {
            *self = Self { flaw: Some((Flaw::TooMany, line)), ..Self::default() };
        }
        match item {
            _ if self.is_over_limit() => {}
            DumpItem::Object(object) => self.add_object(object, line),
            DumpItem::UntypedPod(pod) => {
                self.has_untyped_pods = true;
                self.add_object(pod, line);
            }
            DumpItem::Untyped(json) => self.untyped.push((json, line)),
            DumpItem::List { items, kind } => {
                items.into_iter().for_each(|item| self.add_item(item, line));
                self.end_list(kind);
            }
            DumpItem::Record(record) => self.record = Some(record),
            DumpItem::ServerVersion(version) => self.server_version = Some((version, line)),
            DumpItem::Other => {}
        }
    }

    fn add_object(&mut self, ParsedObject { id, snapshot, moments }: ParsedObject, line: u64) {
        self.moments.extend(moments);
        let Some(snapshot) = snapshot else { return };
        self.open.add(&id);
        if let (ObjectKind::Pod, Some(owner)) = (&id.kind, &snapshot.owner) {
            self.open.pod_owners.insert(owner.kind.clone());
        }
        // An object without settings and without a fault only shows that its kind was asked for.
        let is_needed = id.kind.has_typed_body() || snapshot.any_json().is_some();
        if is_needed && self.objects.get(&id).is_none_or(|kept| kept.snapshot.version < snapshot.version) {
            self.objects.insert(id, Dumped { snapshot, line });
        }
    }

    /// `listed_kind` is the kind of item that the list names.
    fn end_list(&mut self, listed_kind: Option<ObjectKind>) {
        let kind = self.read_untyped(listed_kind);
        self.close(true, kind);
    }

    /// Reads the items that name no kind, and gives the kind that they all have, if they have one.
    /// Without a `listed_kind`, an item's fields tell its kind.
    fn read_untyped(&mut self, listed_kind: Option<ObjectKind>) -> Option<ObjectKind> {
        let untyped = mem::take(&mut self.untyped);
        let parsed = untyped.into_par_iter().map(|(json, line)| {
            let kind = listed_kind.clone().or_else(|| ObjectKind::by_fields(&Flaw::parse_json(&json).ok()?));
            let item = kind.as_ref().map(|kind| DumpItem::parse(&json, Some(kind), line));
            (kind, (item, line))
        });
        let (mut kinds, items): (Vec<_>, Vec<_>) = parsed.unzip();
        for (item, line) in items {
            match item {
                Some(Ok(item)) => self.add_item(item, line),
                Some(Err(flaw)) => _ = self.flaw.get_or_insert((flaw, line)),
                None => {}
            }
        }
        if mem::take(&mut self.has_untyped_pods) {
            kinds.push(Some(ObjectKind::Pod));
        }
        listed_kind.or_else(|| kinds.into_iter().all_equal_value().ok()?)
    }

    /// A typed list shows that its kind was asked for, even if it is empty.
    fn close(&mut self, is_list: bool, typed: Option<ObjectKind>) {
        let mut answer = mem::take(&mut self.open);
        (answer.is_list, answer.is_typed) = (is_list, typed.is_some());
        answer.kinds.extend(typed.filter(|kind| *kind != ObjectKind::Event));
        let is_repeat = !is_list && self.answers.last() == Some(&answer);
        if !answer.kinds.is_empty() && !is_repeat {
            self.answers.push(answer);
        }
    }
}

/// A list with its items taken out.
#[derive(Deserialize)]
struct Envelope {
    #[serde(flatten)]
    head: Head,
    metadata: Option<IgnoredAny>,
}

/// The kind of item that a list names, if any. A bare array has no envelope.
fn item_kind(list: &Part<'_>) -> Result<Option<ObjectKind>, Flaw> {
    if list.text.is_empty() {
        return Ok(None);
    }
    let Envelope { head, metadata } = list.parse()?;
    // YAML has no closing bracket, but in a whole list `kind` or `metadata` follows the items.
    if list.syntax == Syntax::Yaml && head.kind.is_empty() && metadata.is_none() {
        return Err(Flaw::CutShort);
    }
    Ok(ObjectKind::listed_in(&head.api_version, &head.kind))
}

/// Whether a text that does not parse has a key that only the apiserver or `helm list` writes.
fn was_meant_as_state(text: &[u8]) -> bool {
    let keys = [
        "\"uid\":",
        " uid: ",
        "resourceVersion\":",
        " resourceVersion: \"",
        "creationTimestamp: \"2",
        "creationTimestamp\": \"2",
        "app_version",
    ];
    keys.iter().any(|key| memmem::find(text, key.as_bytes()).is_some())
}
