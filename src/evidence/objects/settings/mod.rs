//! Reads the settings of what is installed in a cluster: every field outside `status`, less noise and
//! credentials.
//!
//! [`selection`] says which objects have settings, and [`Cluster`] knows the names and addresses that differ
//! from one cluster to the next. [`fields`] turns one object into paths and values, with the rules of the
//! other files.

mod arguments;
mod cluster;
mod defaults;
mod fields;
mod lists;
mod noise;
mod path_table;
mod redaction;
mod rights;
mod secrecy;
mod selection;
#[cfg(test)]
mod tests;
mod values;
mod volumes;

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use self::cluster::Cluster;
pub(crate) use self::defaults::default_value;
pub(crate) use self::redaction::{SecretValues, redact_object};
pub(crate) use self::selection::{has_settings, was_installed_anyway};
use crate::kubernetes::is_among;
use crate::model::{FieldPath, ObjectId, ObjectKind, Value};

/// The settings of one object.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Settings {
    /// The same in every cluster: a generated name is `name-*` here.
    pub id: ObjectId,
    /// The object as the cluster stores it.
    pub source: ObjectId,
    pub fields: BTreeMap<FieldPath, Value>,
    /// Kubernetes itself makes the object, as it does its default roles.
    pub is_kubernetes_own: bool,
}

/// Parsed JSON takes ten times the memory of its text, so only this many objects are parsed at one time.
const PARSED_AT_ONCE: usize = 512;

/// Takes the JSON text of one cluster's nodes, and of its objects that have settings. Both the objects and the
/// result are sorted by id.
pub(crate) fn read_settings(objects: &[(&ObjectId, &str)]) -> Vec<Settings> {
    let mut cluster = Cluster::default();
    for chunk in objects.chunks(PARSED_AT_ONCE) {
        let parsed: Vec<_> = chunk.par_iter().map(|&(id, text)| StoredJson::parse(id, text)).collect();
        parsed.into_iter().for_each(|object| cluster.add(object));
    }
    let settings =
        objects.par_iter().filter_map(|&(id, text)| read_object(&StoredJson::parse(id, text), &cluster));
    with_unique_ids(settings.collect())
}

fn read_object(object: &StoredJson, cluster: &Cluster) -> Option<Settings> {
    if volumes::is_provisioned(object) {
        return volumes::read_provisioned(object, cluster);
    }
    if object.id.kind == ObjectKind::Node || selection::is_generated(object, cluster) {
        return None;
    }
    let fields = fields::read_fields(object, cluster);
    if fields.is_empty() && selection::is_in_every_namespace(object) {
        return None;
    }
    let is_kubernetes_own = selection::is_kubernetes_own(object, cluster);
    Some(Settings { id: cluster.stable_id(object), source: object.id.clone(), fields, is_kubernetes_own })
}

/// Objects whose generated names have the same pattern become one if their settings are equal. Otherwise they
/// are numbered: `name-*`, `name-*#2`.
fn with_unique_ids(mut all: Vec<Settings>) -> Vec<Settings> {
    all.sort_by(|a, b| (&a.id, &a.fields, &a.source).cmp(&(&b.id, &b.fields, &b.source)));
    all.dedup_by(|a, b| a.id == b.id && a.fields == b.fields);
    for alike in all.chunk_by_mut(|a, b| a.id == b.id) {
        for (index, settings) in alike.iter_mut().enumerate().skip(1) {
            settings.id.name = format!("{}#{}", settings.id.name, index + 1).into();
        }
    }
    all.into_iter().sorted_by(|a, b| a.id.cmp(&b.id)).dedup_by(|a, b| a.id == b.id).collect()
}

/// An object as the cluster stores it.
struct StoredJson<'a> {
    id: &'a ObjectId,
    /// As `Deployment` or `Certificate.cert-manager.io`, which is how the tables of rules name a kind.
    kind: String,
    json: Json,
}

impl<'a> StoredJson<'a> {
    /// Parses each top-level field apart, and keeps one that is nested too deeply as a text.
    fn parse(id: &'a ObjectId, text: &str) -> Self {
        let split = |text| serde_json::from_str::<BTreeMap<String, &RawValue>>(text).unwrap_or_default();
        let parse =
            |raw: &RawValue| serde_json::from_str(raw.get()).unwrap_or_else(|_| Json::from(raw.get()));
        let fields = split(text).into_iter().map(|(name, raw)| {
            let only = |is_wanted: fn(&str) -> bool| {
                let wanted = split(raw.get()).into_iter().filter(|(name, _)| is_wanted(name));
                wanted.map(|(name, raw)| (name, parse(raw))).collect()
            };
            let json = match (&id.kind, name.as_str()) {
                (_, "metadata") => only(|name| name != "managedFields"),
                (ObjectKind::Node, "status") => only(|name| name == "addresses"),
                _ => parse(raw),
            };
            (name, json)
        });
        Self { id, kind: id.kind.to_string(), json: fields.collect() }
    }

    /// The text at a JSON pointer, or an empty one.
    fn text(&self, pointer: &str) -> &str {
        self.json.pointer(pointer).map_or("", text)
    }

    fn label(&self, key: &str) -> Option<&str> {
        self.json["metadata"]["labels"][key].as_str()
    }

    fn annotation(&self, key: &str) -> Option<&str> {
        self.json["metadata"]["annotations"][key].as_str()
    }

    fn owners(&self) -> &[Json] {
        items(&self.json["metadata"]["ownerReferences"])
    }
}

/// Empty for anything but a string.
fn text(json: &Json) -> &str {
    json.as_str().unwrap_or_default()
}

/// Empty for anything but a list.
fn items(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

/// A string, number or boolean as it would be written in YAML.
fn scalar(json: &Json) -> Option<String> {
    match json {
        Json::String(text) => Some(text.clone()),
        Json::Number(_) | Json::Bool(_) => Some(json.to_string()),
        _ => None,
    }
}

/// A regular expression that is compiled when it is first used.
macro_rules! pattern {
    ($($part:literal),+ $(,)?) => {
        std::sync::LazyLock::new(|| regex::Regex::new(concat!($($part),+)).expect("the pattern is valid"))
    };
}
use pattern;
type Pattern = std::sync::LazyLock<regex::Regex>;
