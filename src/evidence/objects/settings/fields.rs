//! Turns one object into paths and values.

use std::collections::BTreeMap;

use serde_json::{Map, Value as Json};

use super::defaults::{WORKLOADS, default_of};
use super::redaction::binary_value;
use super::values::Privacy;
use super::{Cluster, StoredJson, is_among, noise, text};
use crate::model::{FieldPath, Value};

/// The value of a map or list item that has no fields of its own, but means something by being there.
pub(super) const PRESENT: &str = "{}";

/// Collects the fields of one object.
pub(super) struct FieldReader<'a> {
    pub object: &'a StoredJson<'a>,
    pub cluster: &'a Cluster<'a>,
    pub fields: BTreeMap<FieldPath, Value>,
}

pub(super) fn read_fields(object: &StoredJson, cluster: &Cluster) -> BTreeMap<FieldPath, Value> {
    let (mut reader, root) = (FieldReader::new(object, cluster), FieldPath::default());
    reader.read_metadata(&root, &object.json["metadata"]);
    if object.kind == "Secret" {
        reader.read_secret();
        return reader.fields;
    }
    for (name, json) in entries(&object.json) {
        match name.as_str() {
            "apiVersion" | "kind" | "metadata" | "status" => {}
            "spec" if !reader.is_custom() && json.is_object() => reader.read_spec(&root, json),
            _ => reader.read_top_field(&root, name, &object.json),
        }
    }
    reader.fields
}

fn entries(json: &Json) -> impl Iterator<Item = (&String, &Json)> {
    json.as_object().into_iter().flatten()
}

impl<'a> FieldReader<'a> {
    pub fn new(object: &'a StoredJson<'a>, cluster: &'a Cluster<'a>) -> Self {
        Self { object, cluster, fields: BTreeMap::new() }
    }

    pub fn is_custom(&self) -> bool {
        self.object.id.kind.custom_group().is_some()
    }

    fn read_secret(&mut self) {
        let json = &self.object.json;
        let keys = entries(&json["data"]).chain(entries(&json["stringData"]));
        let keys = Value::set(keys.map(|(key, _)| self.cluster.clean_name(key)));
        self.insert("keys".into(), keys);
        self.read(&"type".into(), &json["type"], Privacy::Public);
    }

    fn read_metadata(&mut self, path: &FieldPath, metadata: &Json) {
        for map in ["labels", "annotations"] {
            self.read_labels(&path.field(map), &metadata[map]);
        }
    }

    fn read_labels(&mut self, path: &FieldPath, labels: &Json) {
        for (key, value) in entries(labels) {
            // The object's own version is compared elsewhere, so a template's matters only where it is
            // another.
            let is_version =
                is_among(key, noise::VERSION_LABELS) && self.object.label(key).is_none_or(|own| value == own);
            let is_helm_mark = path.as_str() == "labels" && value == "Helm";
            if !is_version && !is_helm_mark && !noise::is_bookkeeping(key, value) {
                self.read(&path.item(&self.cluster.clean_name(key)), value, Privacy::Public.named(key));
            }
        }
    }

    /// Paths leave out `spec` for a built-in kind, and `template.spec` for its pod. No field of the two has the
    /// same name.
    fn read_spec(&mut self, path: &FieldPath, spec: &Json) {
        let is_workload = is_among(&self.object.kind, WORKLOADS);
        for (name, json) in entries(spec) {
            match name.as_str() {
                "template" | "jobTemplate" if is_workload => {
                    let template = FieldPath::from(name.as_str());
                    self.read_metadata(&template, &json["metadata"]);
                    self.read_spec(
                        &if name == "template" { FieldPath::default() } else { template },
                        &json["spec"],
                    );
                }
                // The apiserver copies one to the other.
                "serviceAccount" if *json == spec["serviceAccountName"] => {}
                "clusterIP" if json != "None" => {}
                _ => self.read_top_field(path, name, spec),
            }
        }
    }

    fn read_top_field(&mut self, path: &FieldPath, name: &str, parent: &Json) {
        let json = &parent[name];
        // A path that begins with `status` would be mistaken for a field of the object's status.
        let path = if name.starts_with("status") { FieldPath::from("object") } else { path.clone() };
        let path = path.field(&self.cluster.clean_name(name));
        match (self.object.kind.as_str(), name) {
            ("Role" | "ClusterRole", "rules") if parent["aggregationRule"].is_object() => {}
            ("Role" | "ClusterRole", "rules") => self.read_rules(&path, json),
            ("RoleBinding" | "ClusterRoleBinding", "roleRef") => self.read_role_ref(&path, json),
            ("RoleBinding" | "ClusterRoleBinding", "subjects") => self.read_subjects(&path, json),
            ("ServiceAccount", "secrets" | "imagePullSecrets") => self.read_account_secrets(&path, json),
            ("ConfigMap", "data") => self.read(&path, json, Privacy::Private),
            ("ConfigMap", "binaryData") => {
                for (key, bytes) in entries(json) {
                    let value = binary_value(key, text(bytes));
                    self.insert(path.field(&self.cluster.clean_name(key)), value);
                }
            }
            _ => self.read(
                &path,
                json,
                if self.is_custom() { Privacy::Public.named(name) } else { Privacy::Public },
            ),
        }
    }

    pub fn read(&mut self, path: &FieldPath, json: &Json, privacy: Privacy) {
        let steps: Vec<_> = path.steps().collect();
        let is_replicas = matches!(steps[..], ["replicas"] | ["spec", "replicas"]);
        if noise::is_left_out(&self.object.kind, &steps)
            || (is_replicas && self.cluster.is_autoscaled(self.object.id))
        {
            return;
        }
        let name = steps.last().copied().unwrap_or_default();
        match json {
            Json::Null => {}
            Json::Array(items) => self.read_list(path, name, items, privacy),
            Json::Object(map) if map.is_empty() => {
                if !noise::is_same_as_absent(&self.object.kind, name) {
                    self.insert(path.clone(), Value::text(PRESENT));
                }
            }
            Json::Object(_)
                if privacy == Privacy::Public
                    && is_among(name, "labels annotations podLabels podAnnotations") =>
            {
                self.read_labels(path, json);
            }
            Json::Object(map) => {
                let is_environment = is_among(name, "env envs extraEnv envVars environment");
                self.read_map(
                    path,
                    map,
                    if is_environment { privacy.max(Privacy::Private) } else { privacy },
                    false,
                );
            }
            _ => self.insert(path.clone(), self.value(json, privacy)),
        }
    }

    pub fn read_map(&mut self, path: &FieldPath, map: &Map<String, Json>, privacy: Privacy, is_item: bool) {
        for (name, json) in map {
            let privacy = self.privacy_within(path, map, name, privacy, is_item);
            self.read(&path.field(&self.cluster.clean_name(name)), json, privacy);
        }
    }

    pub fn insert(&mut self, path: FieldPath, value: Value) {
        if !self.is_custom() && default_of(&self.object.kind, &path) == Some(&value) {
            return;
        }
        // Two keys can become one as they are cleaned, as the names of two nodes do. Both values still count.
        let value = match self.fields.remove(&path) {
            Some(other) if other != value => Value::digest(&format!("{other} {value}")),
            _ => value,
        };
        self.fields.insert(path, value);
    }
}
