//! Takes the credentials out of objects and logs, so that they can be written to disk.
//!
//! A redacted object has the same settings as the original. This file finds the values that the rest of
//! `settings` compares only as present or absent, `text` redacts within a text, and `secret_values` knows the
//! data of the cluster's Secrets, to find copies of it.

mod secret_values;
mod text;

use std::mem;

use serde_json::{Map, Value as Json};

pub(crate) use self::secret_values::SecretValues;
use self::text::{MARK, REMOVED};
pub(super) use self::text::{binary_value, without_marks};
use super::fields::FieldReader;
use super::values::Privacy;
use super::{Cluster, StoredJson, is_among, noise, scalar};
use crate::model::{FieldPath, ObjectId, ObjectKind, Value};

/// Names are what objects refer to each other by, and are never changed.
const IDENTIFIERS: &str = "name generateName namespace uid ownerReferences";
/// Lists whose items have a `key` that is a label's or a taint's.
const LISTS_WITH_KEYS: &str = "tolerations taints matchExpressions";
/// The names, times and counters that tools keep in annotations are no longer than this. Checksums and
/// copies of the object are.
const LONGEST_BOOKKEEPING: usize = 63;

/// Takes an object that has its `apiVersion` and `kind`.
pub(crate) fn redact_object(object: &mut Json, secrets: &SecretValues) {
    let kind = ObjectKind::new(super::text(&object["apiVersion"]), super::text(&object["kind"]));
    let id = ObjectId::new(kind, "", "");
    let (stored, cluster) = (StoredJson::parse(&id, "{}"), Cluster::default());
    let redaction = Redaction { reader: FieldReader::new(&stored, &cluster), secrets };
    let labels = &object["metadata"]["labels"];
    let is_helm_record = labels["owner"] == "helm" || labels["OWNER"] == "TILLER";
    for (name, json) in object.as_object_mut().into_iter().flatten() {
        let path = FieldPath::from(name.as_str());
        match (stored.kind.as_str(), name.as_str()) {
            (_, "apiVersion" | "kind") => {}
            (_, "metadata") => redaction.metadata(json),
            ("Secret", "data" | "stringData") => values(json).for_each(|value| *value = "".into()),
            ("ConfigMap", "data") if is_helm_record => values(json).for_each(|value| *value = "".into()),
            ("ConfigMap", "data") => redaction.value(&path, json, Privacy::Private),
            ("ConfigMap", "binaryData") => {
                for (key, bytes) in json.as_object_mut().into_iter().flatten() {
                    *bytes = text::redact_binary(key, super::text(bytes)).into();
                }
            }
            // A schema describes credentials and holds none, and it is compared word for word.
            ("CustomResourceDefinition", "spec") => {
                json.get_mut("conversion")
                    .into_iter()
                    .for_each(|it| redaction.value(&path, it, Privacy::Public));
            }
            ("Event", "message" | "note") | (_, "status") => redaction.status(name, json),
            _ if redaction.reader.is_custom() => redaction.value(&path, json, Privacy::Public.named(name)),
            _ => redaction.value(&path, json, Privacy::Public),
        }
    }
}

fn values(map: &mut Json) -> impl Iterator<Item = &mut Json> {
    map.as_object_mut().into_iter().flat_map(Map::values_mut)
}

struct Redaction<'a> {
    /// Says which fields of this kind of object are credentials.
    reader: FieldReader<'a>,
    secrets: &'a SecretValues,
}

impl Redaction<'_> {
    fn metadata(&self, metadata: &mut Json) {
        for (name, json) in metadata.as_object_mut().into_iter().flatten() {
            if name == "managedFields" {
                // The list of fields has the members of sets in it, and is often larger than the object.
                let managers = json.as_array_mut().into_iter().flatten().filter_map(Json::as_object_mut);
                managers.for_each(|manager| _ = manager.remove("fieldsV1"));
            } else if !is_among(name, IDENTIFIERS) {
                self.value(&name.as_str().into(), json, Privacy::Public);
            }
        }
    }

    /// A status has no settings. Its messages are redacted as a report redacts them.
    fn status(&self, name: &str, json: &mut Json) {
        match json {
            Json::Object(map) => {
                for (field, json) in map {
                    match json {
                        // Kubernetes puts the end of the container's log here.
                        Json::String(log) if name == "terminated" && field == "message" => {
                            *log = self.secrets.redact_container_log(log);
                        }
                        Json::Object(_) | Json::Array(_) if is_among(field, "data spec env values") => {
                            self.value(&field.as_str().into(), json, Privacy::Public);
                        }
                        Json::Object(_) | Json::Array(_) if !self.reader.is_custom() => {
                            self.status(field, json)
                        }
                        _ if Privacy::Public.named(field) == Privacy::Credential => {
                            self.value(&field.as_str().into(), json, Privacy::Credential);
                        }
                        _ => self.status(field, json),
                    }
                }
            }
            Json::Array(items) => items.iter_mut().for_each(|item| self.status(name, item)),
            Json::String(text) if is_among(name, "message note error") => {
                *text = self.secrets.redact_message(text)
            }
            _ => self.value(&name.into(), json, Privacy::Public),
        }
    }

    fn value(&self, path: &FieldPath, json: &mut Json, privacy: Privacy) {
        let name = path.steps().last().unwrap_or_default();
        match json {
            Json::Object(map) => self.map(path, name, map, privacy, false),
            Json::Array(items) => self.list(path, name, items, privacy),
            Json::Number(number) if privacy == Privacy::Credential => *number = 0.into(),
            Json::String(text) if is_among(text, "true false") || text.is_empty() => {}
            Json::String(text) if privacy == Privacy::Credential => *text = REMOVED.to_owned(),
            Json::String(_) if !self.reader.is_custom() && privacy == Privacy::Public && name == "image" => {}
            Json::String(text) if privacy == Privacy::Private => *text = self.secrets.redact_data(text),
            Json::String(text) => *text = self.secrets.redact_setting(text),
            _ => {}
        }
    }

    /// `name` is the map's own, or that of the list that it is an item of.
    fn map(&self, path: &FieldPath, name: &str, map: &mut Map<String, Json>, outer: Privacy, is_item: bool) {
        let is_labels =
            outer == Privacy::Public && is_among(name, "labels annotations podLabels podAnnotations");
        if is_labels {
            remove_copies(map);
        }
        let is_environment = match is_item {
            true => name.to_lowercase().contains("env") && map.contains_key("name"),
            false => is_among(name, "env envs extraEnv envVars environment"),
        };
        let in_variables = if is_environment { outer.max(Privacy::Private) } else { outer };
        let privacy = |field: &String| match map.get("name").or(map.get("key")) {
            _ if is_labels => Privacy::Public.named(field),
            // In `{name: DB_PASSWORD, value: …}` the name says what the value is.
            Some(name) if is_item && field == "value" => in_variables.named(super::text(name)),
            _ if is_item && field == "key" && is_among(name, LISTS_WITH_KEYS) => Privacy::Public,
            _ => self.reader.privacy_within(
                path,
                map,
                field,
                if is_item { outer } else { in_variables },
                is_item,
            ),
        };
        let privacies: Vec<_> = map.keys().map(privacy).collect();
        for ((field, mut json), privacy) in mem::take(map).into_iter().zip(privacies) {
            // What Helm and other tools note here, such as a release's name, is read as it is.
            if !(is_labels && noise::is_bookkeeping(&field, &json) && privacy == Privacy::Public) {
                self.value(&path.field(&field), &mut json, privacy);
            }
            let mut field = self.secrets.redact_setting(&field);
            while map.contains_key(&field) {
                field.insert_str(0, MARK);
            }
            map.insert(field, json);
        }
    }

    fn list(&self, path: &FieldPath, name: &str, items: &mut [Json], privacy: Privacy) {
        let is_command = is_among(name, "command arguments flags") || name.to_lowercase().ends_with("args");
        if is_command
            && privacy != Privacy::Credential
            && let Some(arguments) = items.iter().map(scalar).collect::<Option<Vec<_>>>()
        {
            return items
                .iter_mut()
                .zip(self.arguments(arguments))
                .for_each(|(item, text)| *item = text.into());
        }
        for item in items {
            match item {
                Json::Object(map) => self.map(&path.item(""), name, map, privacy, true),
                _ => self.value(path, item, privacy),
            }
        }
    }

    /// An argument is a credential if the command line reads the same without its value.
    fn arguments(&self, mut arguments: Vec<String>) -> Vec<String> {
        let read = |arguments: &[String]| {
            let mut reader = FieldReader::new(self.reader.object, self.reader.cluster);
            reader.read_arguments(&FieldPath::default(), arguments);
            reader.fields
        };
        let (settings, hidden) = (read(&arguments), Value::Hidden.to_string());
        let has_credential = settings.values().any(|value| value.to_string().contains(&hidden));
        for index in 0..arguments.len() {
            let argument = arguments[index].clone();
            let (flag, value) = argument.split_at(super::arguments::value_start(&argument));
            // A password may itself look like a flag, or be joined to `-p`.
            let mut candidates = vec![format!("{MARK}{REMOVED}"), format!("-p{REMOVED}")];
            candidates.extend((!value.is_empty()).then(|| format!("{flag}{MARK}{REMOVED}")));
            let is_removed = has_credential
                && candidates.into_iter().any(|candidate| {
                    arguments[index] = candidate;
                    read(&arguments) == settings
                });
            if !is_removed {
                arguments[index] = flag.to_owned() + &self.secrets.redact_data(value);
            }
        }
        arguments
    }
}

/// Removes the annotations that copy an object, as `kubectl apply` writes one, and checksums of credentials.
fn remove_copies(annotations: &mut Map<String, Json>) {
    annotations.retain(|key, value| {
        let text = super::text(value);
        if !noise::is_bookkeeping(key, value)
            || (text.len() <= LONGEST_BOOKKEEPING && !text.contains(['{', ' ', '=']))
        {
            return true;
        }
        *value = REMOVED.into();
        // An annotation that is recognised as a copy only by its value would become a setting once that value
        // is redacted.
        noise::is_bookkeeping(key, value)
    });
}
