//! Walks two schemas side by side, and lists the fields that were added, removed or changed.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::{FieldEffect, Keyword, limits, list, logic};

/// The schema of a field that may hold any value.
static ANYTHING: LazyLock<Value> =
    LazyLock::new(|| json!({"x-kubernetes-preserve-unknown-fields": true, "nullable": true}));
static ANY_TEXT: LazyLock<Value> = LazyLock::new(|| json!({"type": "string"}));

/// The apiserver keeps and checks these in every resource, whether or not the schema lists them.
const RESOURCE_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

struct SchemaWalk {
    /// Whether the apiserver drops the fields that a schema does not list. It does not within `anyOf`, `allOf`,
    /// `oneOf` and `not`.
    prunes: bool,
    changes: Vec<(String, FieldEffect)>,
}

pub(super) fn changes(old: &Value, new: &Value) -> Vec<(String, FieldEffect)> {
    let mut walk = SchemaWalk { prunes: true, changes: Vec::new() };
    walk.compare("", old, new);
    // A CRD's schema can limit nothing in the metadata but the name.
    let [old_name, new_name] =
        [old, new].map(|it| it.pointer("/properties/metadata/properties/name").unwrap_or(&ANY_TEXT));
    walk.compare("metadata.name", old_name, new_name);
    walk.changes
}

/// Whether every value that is valid by `schema` is known to meet `condition`.
pub(super) fn implies(schema: &Value, condition: &Value) -> bool {
    let mut walk = SchemaWalk { prunes: false, changes: Vec::new() };
    walk.compare("", schema, condition);
    !walk.changes.iter().any(|(_, effect)| effect.allows_less())
}

/// The fields that a manifest must have. The apiserver fills in a default before it validates.
pub(super) fn required(schema: &Value) -> BTreeSet<&str> {
    let names = list(&schema["required"]).iter().filter_map(Value::as_str);
    names.filter(|&name| schema["properties"][name]["default"].is_null()).collect()
}

/// Whether no stored object has this field, since the old schema dropped it and the new one gives no default.
pub(super) fn is_new_field(name: &str, old: &Value, new: &Value) -> bool {
    old["type"] == "object"
        && old["properties"][name].is_null()
        && unlisted(old, true).is_none()
        && new["properties"][name]["default"].is_null()
}

/// The schema of the fields that `properties` does not list, or `None` if they are not kept.
fn unlisted(schema: &Value, prunes: bool) -> Option<&Value> {
    match Keyword::AdditionalProperties.get(schema) {
        Value::Bool(false) => None,
        Value::Null => (!prunes || *Keyword::PreserveUnknownFields.get(schema) == true).then_some(&*ANYTHING),
        values => Some(values),
    }
}

fn properties(schema: &Value) -> impl Iterator<Item = &str> {
    schema["properties"].as_object().into_iter().flatten().map(|(name, _)| name.as_str())
}

fn child(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}

impl SchemaWalk {
    fn add(&mut self, path: &str, effects: impl IntoIterator<Item = FieldEffect>) {
        self.changes.extend(effects.into_iter().map(|effect| (path.to_owned(), effect)));
    }

    fn compare(&mut self, path: &str, old: &Value, new: &Value) {
        if old == new {
            return;
        }
        if let Some(effect) = limits::type_change(old, new) {
            let is_retyped = effect.allows_less();
            self.add(path, [effect]);
            if is_retyped {
                return;
            }
        }
        self.add(path, limits::changes(old, new));
        self.add(path, logic::changes(old, new));
        if limits::accepts_type(old, "object") {
            self.compare_listed(path, old, new);
            self.compare_unlisted(path, old, new);
        }
        let [old_items, new_items] = [old, new].map(|it| it.get("items"));
        if old_items.or(new_items).is_some() {
            self.compare(
                &format!("{path}[]"),
                old_items.unwrap_or(&ANYTHING),
                new_items.unwrap_or(&ANYTHING),
            );
        }
    }

    fn compare_listed(&mut self, path: &str, old: &Value, new: &Value) {
        let (was_required, is_required) = (required(old), required(new));
        let is_resource = (path.is_empty() && self.prunes) || *Keyword::EmbeddedResource.get(new) == true;
        let names = properties(old).chain(properties(new)).chain(is_required.iter().copied());
        for name in names.collect::<BTreeSet<_>>() {
            if is_resource && RESOURCE_FIELDS.contains(&name) {
                continue;
            }
            let path = child(path, name);
            let [before, after] =
                [old, new].map(|it| it["properties"].get(name).or(unlisted(it, self.prunes)));
            let effect = match (was_required.contains(name), is_required.contains(name)) {
                _ if after.is_none() && before.is_some() => Some(FieldEffect::Removed),
                (false, true) => Some(FieldEffect::Required),
                (true, false) => Some(FieldEffect::Optional),
                _ => before.is_none().then_some(FieldEffect::Added),
            };
            self.add(&path, effect);
            if let (Some(before), Some(after)) = (before, after) {
                self.compare(&path, before, after);
            }
        }
    }

    fn compare_unlisted(&mut self, path: &str, old: &Value, new: &Value) {
        let is_map = [old, new].iter().any(|it| !Keyword::AdditionalProperties.get(it).is_null());
        let keyword = if is_map { Keyword::AdditionalProperties } else { Keyword::PreserveUnknownFields };
        match [old, new].map(|it| unlisted(it, self.prunes)) {
            [Some(before), Some(after)] => self.compare(&child(path, "*"), before, after),
            [Some(_), None] => self.add(path, [keyword.narrowed(None)]),
            [None, Some(_)] => self.add(path, [keyword.widened()]),
            [None, None] => {}
        }
        let keyword = Keyword::EmbeddedResource;
        match [old, new].map(|it| *keyword.get(it) == true) {
            [false, true] => self.add(path, [keyword.narrowed(None)]),
            [true, false] if unlisted(new, self.prunes).is_some() => self.add(path, [keyword.widened()]),
            [true, false] => {
                let dropped = RESOURCE_FIELDS.iter().filter(|&name| new["properties"][name].is_null());
                dropped.for_each(|name| self.add(&child(path, name), [FieldEffect::Removed]));
            }
            _ => {}
        }
    }
}
