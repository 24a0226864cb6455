//! Collects the objects in one text, and the server's version if the text records it.

use std::collections::BTreeMap;
use std::mem;

use itertools::Itertools;
use memchr::memmem;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::MAX_OBJECTS;
use super::answers::Answer;
use super::read::body::{AnyBody, Body, Head};
use super::read::helm::{self, Listed};
use super::read::kinds::stored_id;
use super::read::snapshot::Snapshot;
use super::record::CollectionRecord;
use crate::evidence::moments::Moments;
use crate::input::{Flaw, Part, Slot, Syntax};
use crate::kubernetes::Release;
use crate::model::{ObjectId, ObjectKind};

/// An object's last state, and its line.
#[derive(Debug, Clone)]
pub(crate) struct Dumped {
    pub snapshot: Snapshot,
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
    /// What the list that is being read has held.
    open: Answer,
    /// The JSON of its items that do not name their kind, with their lines.
    untyped: Vec<(String, u64)>,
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

    pub(super) fn has_room(&self) -> bool {
        (self.objects.len() + self.untyped.len()).max(self.answers.len()) <= MAX_OBJECTS
            && !matches!(self.flaw, Some((Flaw::TooMany, _)))
    }

    /// Some items of a list by themselves, if all of them are whole objects.
    pub(super) fn from_plain_items(items: &[Part<'_>]) -> Option<Self> {
        let mut dump = Self::default();
        items.iter().try_for_each(|item| dump.item(&item.to_json()?, item.line)).ok()?;
        let is_plain = dump.answers.is_empty() && dump.server_version.is_none() && dump.record.is_none();
        (is_plain && dump.flaw.is_none()).then_some(dump)
    }

    pub(super) fn append_items(&mut self, items: Self) {
        items.objects.into_iter().for_each(|(id, Dumped { snapshot, line })| self.keep(id, snapshot, line));
        self.moments.merge(items.moments);
        self.open.merge(items.open);
        self.untyped.extend(items.untyped);
    }

    pub(super) fn add(&mut self, part: &Part<'_>) {
        if !self.has_room() && !matches!(self.flaw, Some((Flaw::TooMany, _))) {
            *self = Self { flaw: Some((Flaw::TooMany, part.line)), ..Self::default() };
        }
        if matches!(self.flaw, Some((Flaw::TooMany, _))) {
            return;
        }
        let outcome = match part.slot {
            Slot::Item => part.to_json().and_then(|json| self.item(&json, part.line)),
            Slot::Alone => {
                part.to_json().and_then(|json| self.item(&json, part.line)).map(|()| self.close(false, None))
            }
            Slot::List => item_kind(part).map(|kind| self.end_list(kind)),
            Slot::Broken(flaw) => Err(flaw),
        };
        let Err(flaw) = outcome else { return };
        // A chart's templates are not valid YAML, and are no loss.
        let held_state = !self.objects.is_empty() || !self.open.kinds.is_empty() || !self.untyped.is_empty();
        if held_state || was_meant_as_state(part.text) {
            self.flaw.get_or_insert((flaw, part.line));
        }
        if part.slot != Slot::Item {
            (self.open, self.untyped) = Default::default();
        }
    }

    fn item(&mut self, json: &str, line: u64) -> Result<(), Flaw> {
        let any: AnyBody = Flaw::parse_json(json)?;
        if any.kind.ends_with("List") && any.metadata.name.is_empty() {
            // A filter has put a list within a list, or on one line.
            let NestedList { items } = Flaw::parse_json(json)?;
            items.iter().flatten().try_for_each(|item| self.item(item.get(), line))?;
            self.end_list(ObjectKind::listed_in(&any.api_version, &any.kind));
        } else if any.api_version == CollectionRecord::API_VERSION {
            self.record = Some(Flaw::parse_json(json)?);
        } else if !any.kind.is_empty() {
            self.object(&ObjectKind::new(&any.api_version, &any.kind), any, json, line)?;
        } else if any.metadata.is_stored() {
            self.untyped.push((json.to_owned(), line));
        } else if let Some(release) = Listed::from_json(json)? {
            let name = format!("{}{}.v{}", helm::REVISION, release.name, release.revision);
            let id = ObjectId::new(ObjectKind::HelmRevision, &release.namespace, &name);
            self.keep(id, Snapshot::of_listed(release), line);
        } else if let Some(version) = server_version(&Flaw::parse_json(json)?) {
            self.server_version = Some((version.to_owned(), line));
        }
        Ok(())
    }

    fn object(&mut self, kind: &ObjectKind, any: AnyBody, json: &str, line: u64) -> Result<(), Flaw> {
        if !any.metadata.is_stored() || any.metadata.name.is_empty() {
            return Ok(());
        }
        let body: Body = if kind.has_typed_body() { Flaw::parse_json(json)? } else { any.into() };
        let mut id = stored_id(kind, &body.metadata.namespace, &body.metadata.name);
        if *kind == ObjectKind::Secret && !matches!(body.r#type.as_str(), "" | helm::SECRET_TYPE) {
            id.kind = ObjectKind::Secret;
        }
        self.moments.read_dumped(&id, json, line);
        match Snapshot::new(&id.kind, &body, Some(json)) {
            Some(snapshot) if snapshot.any_json().is_some() || !matches!(kind, ObjectKind::Other(_)) => {
                self.keep(id, snapshot, line)
            }
            // It has no settings and no fault, and only shows what was asked for.
            Some(_) => self.open.add(&id),
            None => {}
        }
        Ok(())
    }

    fn keep(&mut self, id: ObjectId, snapshot: Snapshot, line: u64) {
        self.open.add(&id);
        if let (ObjectKind::Pod, Some(owner)) = (&id.kind, &snapshot.owner) {
            self.open.pod_owners.insert(owner.kind.clone());
        }
        if self.objects.get(&id).is_none_or(|kept| kept.snapshot.version < snapshot.version) {
            self.objects.insert(id, Dumped { snapshot, line });
        }
    }

    /// `typed` is the kind of item that the list names. Without one, an item's fields tell its kind.
    fn end_list(&mut self, mut typed: Option<ObjectKind>) {
        let untyped = mem::take(&mut self.untyped);
        let by_fields = |(json, _): &(String, u64)| ObjectKind::by_fields(&Flaw::parse_json(json).ok()?);
        let inferred = if typed.is_none() { untyped.iter().map(by_fields).collect() } else { Vec::new() };
        if let Ok(Some(kind)) = inferred.iter().all_equal_value() {
            typed = Some(kind.clone());
        }
        for (index, (json, line)) in untyped.iter().enumerate() {
            let Some(kind) = typed.as_ref().or_else(|| inferred[index].as_ref()) else { continue };
            if let Err(flaw) = Flaw::parse_json(json).and_then(|any| self.object(kind, any, json, *line)) {
                self.flaw.get_or_insert((flaw, *line));
            }
        }
        self.close(true, typed);
    }

    /// A typed list shows that its kind was asked for, even if it is empty.
    fn close(&mut self, is_list: bool, typed: Option<ObjectKind>) {
        self.untyped.clear();
        let mut answer = mem::take(&mut self.open);
        (answer.is_list, answer.is_typed) = (is_list, typed.is_some());
        answer.kinds.extend(typed.filter(|kind| *kind != ObjectKind::Event));
        let is_repeat = !is_list && self.answers.last() == Some(&answer);
        if !answer.kinds.is_empty() && !is_repeat {
            self.answers.push(answer);
        }
    }
}

#[derive(Deserialize)]
struct NestedList {
    items: Option<Vec<Box<RawValue>>>,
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

/// The version in the output of `kubectl version` or of `/version`, or in a bundle's own record of it.
fn server_version(document: &Json) -> Option<&str> {
    let places = ["/serverVersion/gitVersion", "/gitVersion", "/info/gitVersion", "/kubernetesversion"];
    let version = places.iter().find_map(|place| document.pointer(place)?.as_str())?;
    let is_plain = version.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".+-_".contains(&byte));
    (is_plain && Release::parse(version)?.major == 1).then_some(version)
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
