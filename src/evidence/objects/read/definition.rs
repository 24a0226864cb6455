//! What is kept of a CustomResourceDefinition.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value;

use super::body::Spec;

/// Keywords that change nothing about what is valid.
const PROSE: [&str; 4] = ["description", "title", "example", "externalDocs"];
/// Keywords that hold schemas.
const NESTING: [&str; 6] = ["items", "additionalProperties", "not", "allOf", "anyOf", "oneOf"];
/// Keywords whose lists have no order.
const SETS: [&str; 2] = ["required", "enum"];

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Definition {
    /// The served versions, sorted.
    pub versions: Vec<String>,
    pub stored: String,
    pub scope: String,
    pub schemas: BTreeMap<String, Arc<str>>,
}

impl Definition {
    pub(super) fn of(spec: &Spec) -> Self {
        let served = || spec.versions.iter().filter(|version| version.served);
        let schemas = served().filter_map(|version| {
            // In v1beta1, the versions could share one.
            let schema =
                [&version.schema.schema, &spec.validation.schema].into_iter().find(|it| it.is_object())?;
            let mut text = String::new();
            write_schema(schema, &mut text);
            Some((version.name.clone(), text.into()))
        });
        let stored = spec.versions.iter().find(|version| version.storage);
        Self {
            versions: served().map(|version| version.name.clone()).sorted().collect(),
            stored: stored.map(|version| version.name.clone()).unwrap_or_default(),
            scope: spec.scope.clone(),
            schemas: schemas.collect(),
        }
    }

    /// The CRC-32 of the distinct schemas. Baselines hold it, so it must never change. One more version
    /// with the same schema leaves it as it is.
    pub fn digest(&self) -> Option<String> {
        let text = self.schemas.values().sorted().dedup().join("\n");
        (!text.is_empty()).then(|| format!("{:08x}", crc32fast::hash(text.as_bytes())))
    }
}

/// Writes a schema without its prose, and without what the apiserver drops when it stores one.
fn write_schema(schema: &Value, out: &mut String) {
    let keywords = match schema {
        Value::Object(keywords) => keywords,
        Value::Array(schemas) => return write_list(schemas, write_schema, out),
        _ => return write_value(schema, out),
    };
    let kept = keywords
        .iter()
        .filter(|(keyword, value)| !PROSE.contains(&keyword.as_str()) && !is_unset(keyword, value));
    write_map(kept, out, |keyword, value, out| match value {
        Value::Object(fields) if keyword == "properties" => {
            write_map(fields.iter(), out, |_, field, out| write_schema(field, out));
        }
        Value::Array(members) if SETS.contains(&keyword) => {
            write_list(members.iter().sorted_by_cached_key(|member| member.to_string()), write_value, out);
        }
        _ if NESTING.contains(&keyword) => write_schema(value, out),
        _ => write_value(value, out),
    });
}

fn is_unset(keyword: &str, value: &Value) -> bool {
    match value {
        Value::Null => true,
        _ if matches!(keyword, "default" | "additionalProperties" | "items") => false,
        Value::Bool(is_set) => !is_set,
        Value::String(text) => text.is_empty(),
        Value::Array(list) => list.is_empty(),
        Value::Object(map) => map.is_empty(),
        Value::Number(_) => false,
    }
}

fn write_value(value: &Value, out: &mut String) {
    match value {
        Value::Object(map) => write_map(map.iter(), out, |_, value, out| write_value(value, out)),
        Value::Array(list) => write_list(list, write_value, out),
        // YAML and JSON spell a large bound differently.
        Value::Number(number) => _ = write!(out, "{}", number.as_f64().unwrap_or_default()),
        Value::String(text) => write_string(text, out),
        _ => _ = write!(out, "{value}"),
    }
}

fn write_string(text: &str, out: &mut String) {
    if text.bytes().any(|byte| matches!(byte, ..b' ' | b'"' | b'\\')) {
        _ = write!(out, "{}", Value::from(text));
    } else {
        out.extend(["\"", text, "\""]);
    }
}

fn write_list<'a>(
    list: impl IntoIterator<Item = &'a Value>,
    write: fn(&Value, &mut String),
    out: &mut String,
) {
    out.push('[');
    for (index, value) in list.into_iter().enumerate() {
        out.extend((index > 0).then_some(','));
        write(value, out);
    }
    out.push(']');
}

fn write_map<'a>(
    entries: impl Iterator<Item = (&'a String, &'a Value)>,
    out: &mut String,
    write: impl Fn(&str, &Value, &mut String),
) {
    out.push('{');
    for (index, (key, value)) in entries.sorted_by_key(|(key, _)| *key).enumerate() {
        out.extend((index > 0).then_some(','));
        write_string(key, out);
        out.push(':');
        write(key, value, out);
    }
    out.push('}');
}

#[cfg(test)]
mod tests {
    use super::*;

    fn definition(schema: &str) -> Definition {
        let spec = format!("versions: [{{name: v1, served: true, schema: {{openAPIV3Schema: {schema}}}}}]");
        Definition::of(&serde_yaml::from_str(&spec).unwrap())
    }

    #[test]
    fn prose_order_and_spelling_do_not_count() {
        let plain = definition("{required: [a, b], properties: {a: {maximum: 1000000}}}");
        let other = definition(
            "{title: T, properties: {a: {maximum: 1e+06, nullable: false, description: A}}, required: [b, a]}",
        );
        assert_eq!(plain, other);
        assert_eq!(&*plain.schemas["v1"], r#"{"properties":{"a":{"maximum":1000000}},"required":["a","b"]}"#);
    }

    #[test]
    fn a_field_or_a_default_called_description_counts() {
        let none = definition("{properties: {a: {default: {}}}}").digest();
        assert_ne!(none, definition("{properties: {a: {default: {}}, description: {}}}").digest());
        assert_ne!(none, definition("{properties: {a: {default: {description: x}}}}").digest());
    }

    #[test]
    fn the_digest_is_the_one_that_baselines_hold() {
        assert_eq!(definition("{type: object}").digest().unwrap(), "59468744");
    }
}
