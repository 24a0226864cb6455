//! Writes a CRD's schema in a canonical form, so that equal schemas have equal text.

use std::fmt::Write;
use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

/// Keywords that change nothing about what is valid.
const PROSE: [&str; 4] = ["description", "title", "example", "externalDocs"];
/// Keywords that hold schemas.
const NESTING: [&str; 6] = ["items", "additionalProperties", "not", "allOf", "anyOf", "oneOf"];
/// Keywords whose lists have no order.
const SETS: [&str; 2] = ["required", "enum"];

/// `None` for what is no schema.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(from = "Value")]
pub(crate) struct Schema(pub Option<Arc<str>>);

impl From<Value> for Schema {
    fn from(schema: Value) -> Self {
        Self(schema.is_object().then(|| {
            let mut text = String::new();
            write_schema(&schema, &mut text);
            text.into()
        }))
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
