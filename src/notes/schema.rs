//! How a CRD's schema changed, field by field, and whether that can reject or drop what was valid.

use std::collections::BTreeSet;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

const LOWER_BOUNDS: [&str; 4] = ["minimum", "minLength", "minItems", "minProperties"];
const UPPER_BOUNDS: [&str; 4] = ["maximum", "maxLength", "maxItems", "maxProperties"];
/// Each allows more when it is true.
const PERMISSIONS: [&str; 3] = ["nullable", PRESERVES, "x-kubernetes-int-or-string"];
/// Each allows less when it is set, and nothing tells whether another value allows all that one did.
const CONSTRAINTS: [&str; 10] = [
    "pattern",
    "format",
    "multipleOf",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "uniqueItems",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
];
const PRESERVES: &str = "x-kubernetes-preserve-unknown-fields";

/// One change to one field.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub(crate) struct SchemaChange {
    /// As `spec.issuerRef.name`, with `[]` for a list's items and `*` for a map's values.
    pub path: String,
    #[serde(flatten)]
    pub effect: FieldEffect,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(tag = "change", rename_all = "kebab-case")]
pub(crate) enum FieldEffect {
    Added,
    Removed,
    Required,
    Optional,
    Retyped {
        from: String,
        to: String,
    },
    /// These values of an enum are gone.
    LostValues {
        values: Vec<String>,
    },
    /// The keyword allows less than it did. `to` is null where it is gone.
    Narrowed {
        keyword: String,
        to: Option<String>,
    },
    Widened {
        keyword: String,
    },
    Default {
        to: Option<String>,
    },
}

impl SchemaChange {
    pub fn is_breaking(&self) -> bool {
        use FieldEffect as E;
        match self.effect {
            E::Removed | E::Required | E::Retyped { .. } | E::LostValues { .. } | E::Narrowed { .. } => true,
            E::Added | E::Optional | E::Widened { .. } | E::Default { .. } => false,
        }
    }
}

/// Both are OpenAPI schemas as JSON.
pub(super) fn changes(old: &str, new: &str) -> Vec<SchemaChange> {
    let mut changes = Vec::new();
    if let (Ok(old), Ok(new)) = (serde_json::from_str(old), serde_json::from_str(new)) {
        walk("", &old, &new, &mut changes);
    }
    changes
}

fn walk(path: &str, old: &Value, new: &Value, out: &mut Vec<SchemaChange>) {
    if old == new {
        return;
    }
    let mut note = |path: &str, effect| out.push(SchemaChange { path: path.to_owned(), effect });
    if let Some(effect) = retyped(old, new) {
        return note(path, effect);
    }
    keywords(old, new).for_each(|effect| note(path, effect));

    let names = |schema: &'_ Value| {
        schema["properties"].as_object().into_iter().flat_map(|all| all.keys().cloned()).collect_vec()
    };
    let requires =
        |schema: &Value, name: &str| list(&schema["required"]).iter().any(|required| required == name);
    let child = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
    let mut shared = Vec::new();
    for name in names(old).into_iter().chain(names(new)).collect::<BTreeSet<_>>() {
        let (before, after) = (&old["properties"][&name], &new["properties"][&name]);
        // The apiserver fills in a default before it validates.
        let is_now_required = requires(new, &name) && !requires(old, &name) && after["default"].is_null();
        match (before.is_null(), after.is_null()) {
            (false, true) if new[PRESERVES] == true => {
                note(&child(&name), FieldEffect::Widened { keyword: "type".to_owned() })
            }
            (false, true) => note(&child(&name), FieldEffect::Removed),
            _ if is_now_required => note(&child(&name), FieldEffect::Required),
            (true, _) => note(&child(&name), FieldEffect::Added),
            _ if requires(old, &name) && !requires(new, &name) => note(&child(&name), FieldEffect::Optional),
            _ => {}
        }
        shared.push((child(&name), before, after));
    }
    shared.push((format!("{path}[]"), &old["items"], &new["items"]));
    shared.push((child("*"), &old["additionalProperties"], &new["additionalProperties"]));
    for (path, before, after) in
        shared.into_iter().filter(|(_, before, after)| before.is_object() && after.is_object())
    {
        walk(&path, before, after, out);
    }
}

fn retyped(old: &Value, new: &Value) -> Option<FieldEffect> {
    let (from, to) = (old["type"].as_str().unwrap_or("any"), new["type"].as_str()?);
    (from != to && (from, to) != ("integer", "number"))
        .then(|| FieldEffect::Retyped { from: from.to_owned(), to: to.to_owned() })
}

/// The changes to what a field itself allows.
fn keywords<'a>(old: &'a Value, new: &'a Value) -> impl Iterator<Item = FieldEffect> + 'a {
    let all =
        [old, new].into_iter().filter_map(Value::as_object).flat_map(|schema| schema.keys()).sorted().dedup();
    all.filter(|&keyword| old[keyword] != new[keyword]).filter_map(|keyword| {
        let (before, after) = (&old[keyword], &new[keyword]);
        let is_narrower = match keyword.as_str() {
            "default" => return Some(FieldEffect::Default { to: text(after) }),
            "enum" if !before.is_null() && !after.is_null() => {
                let gone = list(before)
                    .iter()
                    .filter(|value| !list(after).contains(value))
                    .filter_map(text)
                    .collect_vec();
                if !gone.is_empty() {
                    return Some(FieldEffect::LostValues { values: gone });
                }
                false
            }
            "enum" => !after.is_null(),
            "type" => false,
            "x-kubernetes-validations" => {
                list(after).iter().any(|rule| !list(before).iter().any(|known| known["rule"] == rule["rule"]))
            }
            "additionalProperties" if !(before.is_object() && after.is_object()) => {
                after.is_null() || *after == false
            }
            bound if LOWER_BOUNDS.contains(&bound) => after.as_f64() > before.as_f64(),
            bound if UPPER_BOUNDS.contains(&bound) => {
                after.as_f64().map(|it| -it) > before.as_f64().map(|it| -it)
            }
            permission if PERMISSIONS.contains(&permission) => *before == true,
            constraint if CONSTRAINTS.contains(&constraint) => !after.is_null() && *after != false,
            _ => return None,
        };
        let keyword = keyword.clone();
        Some(if is_narrower {
            FieldEffect::Narrowed { keyword, to: text(after) }
        } else {
            FieldEffect::Widened { keyword }
        })
    })
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Each change to `spec`, with whether it is breaking.
    fn between(old: Value, new: Value) -> Vec<(String, bool)> {
        let schema = |spec| json!({"type": "object", "properties": {"spec": spec}}).to_string();
        changes(&schema(old), &schema(new))
            .into_iter()
            .map(|change| (change.path.clone(), change.is_breaking()))
            .collect()
    }

    #[test]
    fn what_narrows_one_way_widens_the_other() {
        let with = |size| json!({"properties": {"size": size}});
        for (wide, narrow, path) in [
            (with(json!({"type": "string"})), json!({"properties": {}}), "spec.size"),
            (with(json!({})), json!({"properties": {"size": {}}, "required": ["size"]}), "spec.size"),
            (with(json!({"type": "number"})), with(json!({"type": "integer"})), "spec.size"),
            (json!({"enum": ["a", "b"]}), json!({"enum": ["a"]}), "spec"),
            (json!({}), json!({"enum": ["a"]}), "spec"),
            (json!({"minimum": 1}), json!({"minimum": 2}), "spec"),
            (json!({}), json!({"maxLength": 63}), "spec"),
            (json!({"items": {"maximum": 9}}), json!({"items": {"maximum": 5}}), "spec[]"),
            (
                json!({"additionalProperties": {}}),
                json!({"additionalProperties": {"pattern": "^a"}}),
                "spec.*",
            ),
            (json!({"x-kubernetes-preserve-unknown-fields": true}), json!({}), "spec"),
            (json!({}), json!({"x-kubernetes-validations": [{"rule": "self.a > 0"}]}), "spec"),
        ] {
            assert_eq!(
                between(wide.clone(), narrow.clone()),
                [(path.to_owned(), true)],
                "{wide} to {narrow}"
            );
            assert_eq!(
                between(narrow.clone(), wide.clone()),
                [(path.to_owned(), false)],
                "{narrow} to {wide}"
            );
            assert_eq!(between(wide.clone(), wide), []);
        }
    }

    #[test]
    fn a_new_field_breaks_only_if_it_must_be_given() {
        let requiring = |size| json!({"properties": {"size": size}, "required": ["size"]});
        assert_eq!(between(json!({}), requiring(json!({}))), [("spec.size".to_owned(), true)]);
        assert_eq!(between(json!({}), requiring(json!({"default": 1}))), [("spec.size".to_owned(), false)]);
    }

    #[test]
    fn another_type_is_one_change() {
        let old = json!({"type": "object", "properties": {"a": {}, "b": {}}});
        assert_eq!(between(old, json!({"type": "string"})), [("spec".to_owned(), true)]);
    }
}
