//! Names the items of a list by their keys, so that one more item does not move the others.

use std::collections::HashMap;

use itertools::Itertools;
use serde_json::{Map, Value as Json};

use super::defaults::WEBHOOKS;
use super::fields::{FieldReader, PRESENT};
use super::values::Privacy;
use super::{is_among, scalar, text};
use crate::model::{FieldPath, Value};

/// Lists of texts whose order matters. Any other is a set.
const ORDERED: &str = "ipFamilies nameservers searches admissionReviewVersions conversionReviewVersions \
    valueFiles valuesFiles sourceLabels middlewares mirrors endpoints";

/// Lists, and the fields that together name an item. The first row that gives an item a name counts.
const KEYS: [(&str, &[&str]); 7] = [
    ("volumeMounts", &["mountPath"]),
    ("tolerations", &["key", "effect"]),
    ("env ports", &["name"]),
    ("ports", &["port"]),
    ("ports", &["containerPort"]),
    ("topologySpreadConstraints", &["topologyKey"]),
    ("matchExpressions", &["key"]),
];

/// In any other list, the first of these fields in which all items differ. Hosts are left out on purpose:
/// they often differ between clusters, and only a value can be learned to vary.
const LIKELY_KEYS: [&str; 8] = ["name", "key", "type", "path", "mountPath", "alert", "record", "id"];

/// Lists of named items that are tried or run in their order.
const RUN_IN_ORDER: &str = "initContainers middlewares steps";

impl FieldReader<'_> {
    pub fn read_list(&mut self, path: &FieldPath, name: &str, items: &[Json], privacy: Privacy) {
        let kind = self.object.kind.as_str();
        if items.is_empty() {
            // To a built-in kind an empty list is none. To an operator it may mean "nothing" and not "the
            // default".
            if self.is_custom() {
                self.insert(path.clone(), Value::Set([].into()));
            }
        } else if let Some(texts) = items.iter().map(scalar).collect::<Option<Vec<_>>>() {
            self.read_texts(path, name, &texts, privacy);
        } else if name == "rules" && is_among(kind, WEBHOOKS) {
            self.read_webhook_rules(path, items);
        } else if kind == "NetworkPolicy" && is_among(name, "ingress egress") {
            self.read_network_rules(path, items);
        } else {
            self.read_items(path, name, items, privacy);
        }
    }

    fn read_texts(&mut self, path: &FieldPath, name: &str, texts: &[String], privacy: Privacy) {
        if privacy == Privacy::Credential {
            self.insert(path.clone(), Value::Hidden);
        } else if is_among(name, "command arguments flags") || name.to_lowercase().ends_with("args") {
            self.read_arguments(path, texts);
        } else if is_among(name, ORDERED) {
            self.insert(path.clone(), self.text_value(&texts.join(", "), privacy));
        } else if privacy == Privacy::Private || name == "env" {
            let cleaned = texts.iter().map(|text| self.cluster.clean(text).0).sorted().join("\n");
            self.insert(path.clone(), Value::digest(&cleaned));
        } else {
            self.insert(path.clone(), Value::set(texts.iter().map(|text| self.cluster.clean_name(text))));
        }
    }

    fn read_items(&mut self, path: &FieldPath, list: &str, items: &[Json], privacy: Privacy) {
        let likely_key = LIKELY_KEYS.into_iter().find(|&field| {
            let is_readable = |map| self.privacy_within(path, map, field, privacy, true) == Privacy::Public;
            items.iter().all(|item| item[field].is_string() && item.as_object().is_some_and(is_readable))
                && items.iter().map(|item| text(&item[field])).all_unique()
        });
        let (mut seen, mut order) = (HashMap::new(), Vec::new());
        for (index, item) in items.iter().enumerate() {
            let listed = KEYS.iter().filter(|(lists, _)| is_among(list, lists)).map(|(_, fields)| *fields);
            let mut choices = listed.chain([likely_key.as_slice()]);
            let key_fields = choices
                .find(|fields| fields.iter().any(|field| scalar(&item[field]).is_some()))
                .unwrap_or_default();
            let key = match (key_fields, item["metadata"]["name"].as_str()) {
                ([], Some(name)) => self.cluster.clean_name(name),
                ([], None) if list == "tolerations" => "*".into(),
                ([], None) => index.to_string(),
                _ => key_fields
                    .iter()
                    .filter_map(|field| scalar(&item[field]))
                    .map(|it| self.cluster.clean_name(&it))
                    .join(" "),
            };
            let times = *seen.entry(key.clone()).and_modify(|times| *times += 1).or_insert(1);
            let path = path.item(&if times > 1 { format!("{key}#{times}") } else { key.clone() });
            match item.as_object() {
                Some(map) => self.read_item(&path, list, map, key_fields, privacy),
                None => self.read(&path, item, privacy),
            }
            order.push(key);
        }
        if order.len() > 1 && is_among(list, RUN_IN_ORDER) {
            self.insert(path.clone(), self.text_value(&order.join(", "), Privacy::Public));
        }
    }

    fn read_item(
        &mut self,
        path: &FieldPath,
        list: &str,
        item: &Map<String, Json>,
        key_fields: &[&str],
        privacy: Privacy,
    ) {
        let before = self.fields.len();
        let is_environment = list.to_lowercase().contains("env") && item.contains_key("name");
        let mut rest = item.clone();
        rest.retain(|field, _| !key_fields.contains(&field.as_str()));
        // In `{name: DB_PASSWORD, value: …}` the name says what the value is.
        if let Some(name) = item.get("name").or(item.get("key"))
            && let Some(value) = rest.remove("value")
        {
            let privacy = if is_environment { privacy.max(Privacy::Private) } else { privacy };
            let path = if is_environment { path.clone() } else { path.field("value") };
            self.read(&path, &value, privacy.named(text(name)));
        } else if is_environment && let Some(source) = rest.remove("valueFrom") {
            self.insert(path.clone(), Value::text(&self.environment_source(&source)));
        }
        self.read_map(path, &rest, privacy, true);
        if self.fields.len() == before {
            self.insert(path.clone(), Value::text(if is_environment { "" } else { PRESENT }));
        }
    }

    /// As `from Secret db key password`.
    fn environment_source(&self, source: &Json) -> String {
        let clean = |json| self.cluster.clean_name(text(json));
        for (field, kind) in [("configMapKeyRef", "ConfigMap"), ("secretKeyRef", "Secret")] {
            if let Some(from) = source.get(field) {
                let optional = if from["optional"] == true { ", optional" } else { "" };
                return format!("from {kind} {} key {}{optional}", clean(&from["name"]), clean(&from["key"]));
            }
        }
        format!("from {}", self.one_line(source))
    }

    /// A small map as `port=53 protocol=UDP`.
    pub fn one_line(&self, json: &Json) -> String {
        let mut reader = FieldReader::new(self.object, self.cluster);
        reader.read(&FieldPath::default(), json, Privacy::Public);
        reader.fields.iter().map(|(path, value)| format!("{path}={value}")).join(" ")
    }

    /// A service account's Secrets, without the tokens that Kubernetes and OpenShift add.
    pub fn read_account_secrets(&mut self, path: &FieldPath, secrets: &Json) {
        let is_generated = |name: &&str| {
            name.rsplit_once('-').is_some_and(|(start, end)| {
                end.len() == 5 && (start.ends_with("-token") || start.ends_with("-dockercfg"))
            })
        };
        let names = super::items(secrets)
            .iter()
            .map(|secret| text(&secret["name"]))
            .filter(|name| !is_generated(name));
        let names = names.map(|name| self.cluster.clean_name(name)).collect_vec();
        if !names.is_empty() {
            self.insert(path.clone(), Value::set(names));
        }
    }
}
