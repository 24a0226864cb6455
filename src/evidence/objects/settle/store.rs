//! What exists at the end, from all of a run's sources.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::context::NamedPod;
use crate::evidence::objects::read::snapshot::{Snapshot, State};
use crate::model::{Object, ObjectId, ObjectKind, Place, Value};

/// One object of the cluster.
#[derive(Debug, Clone, Default)]
pub(crate) struct Stored {
    /// `None` where only its name is known.
    pub snapshot: Option<Arc<Snapshot>>,
    pub place: Place,
    pub at: Option<Duration>,
    pub ready_at: Option<Duration>,
    /// A chart version that the object had for a while, before it went back to its present version.
    pub abandoned_chart: Option<String>,
    /// The object is a Helm revision that copies an earlier revision.
    pub is_rollback: bool,
}

impl Stored {
    pub fn state(&self) -> &State {
        self.snapshot.as_ref().map_or(&State::Exists, |snapshot| &snapshot.state)
    }

    pub fn json(&self) -> Option<&str> {
        self.snapshot.as_ref()?.json.as_deref()
    }

    /// Empty where its JSON was not kept. A top-level field that is nested too deeply is left out.
    pub(super) fn parsed(&self) -> Json {
        let json = self.snapshot.as_deref().and_then(Snapshot::any_json).unwrap_or_default();
        let fields: BTreeMap<String, &RawValue> = serde_json::from_str(json).unwrap_or_default();
        fields
            .into_iter()
            .filter_map(|(name, raw)| Some((name, serde_json::from_str::<Json>(raw.get()).ok()?)))
            .collect()
    }

    pub(super) fn has_status(&self) -> bool {
        self.snapshot.as_ref().is_some_and(|snapshot| !snapshot.is_status_unknown)
    }

    /// The object of a run that has this one's times, place and labels.
    pub(super) fn object(&self, id: ObjectId) -> Object {
        let labels = self.snapshot.as_ref().map(|snapshot| snapshot.labels.clone()).unwrap_or_default();
        Object { at: self.at, ready_at: self.ready_at, labels, ..Object::new(id, self.place.clone()) }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Store(pub BTreeMap<ObjectId, Stored>);

impl Store {
    pub fn with_kind(&self, kind: ObjectKind) -> impl Iterator<Item = (&ObjectId, &Stored)> {
        self.0.range(ObjectId::new(kind.clone(), "", "")..).take_while(move |(id, _)| id.kind == kind)
    }

    /// About when the last source was taken.
    pub(super) fn latest_time(&self) -> Option<Timestamp> {
        self.0.values().filter_map(|stored| stored.snapshot.as_ref()?.latest).max()
    }

    /// Each static pod, with its name less its node's.
    pub(super) fn static_pods(&self) -> impl Iterator<Item = (ObjectId, &Stored, NamedPod<'_>)> {
        self.with_kind(ObjectKind::Pod).filter_map(|(id, stored)| match stored.state() {
            State::Pod(pod) if pod.is_static => {
                let name = id.name.strip_suffix(&pod.node).and_then(|name| name.strip_suffix('-'));
                Some((ObjectId { name: name.unwrap_or(&id.name).into(), ..id.clone() }, stored, (id, pod)))
            }
            _ => None,
        })
    }
}

/// A text, unless it is empty and so unknown.
pub(super) fn known_text(text: &str) -> Option<Value> {
    (!text.is_empty()).then(|| Value::text(text))
}

/// The distinct texts, unless all are empty and so unknown.
pub(super) fn known_set<'a>(texts: impl IntoIterator<Item = &'a String>) -> Option<BTreeSet<String>> {
    Some(texts.into_iter().filter(|text| !text.is_empty()).cloned().collect::<BTreeSet<_>>())
        .filter(|set| !set.is_empty())
}
