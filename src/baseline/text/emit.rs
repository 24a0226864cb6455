//! Writes a baseline as YAML that is easy to review.

use itertools::Itertools;
use strum::VariantArray;

use super::yaml::{Value, to_text, to_value};
use crate::baseline::format::document::Document;
use crate::model::{Attribute, KUBERNETES, Kind, ObjectId};

const HEADING: &str =
    "# A bootdiff baseline. Edit it freely: `bootdiff accept` keeps comments and stage names.\n";
/// An object whose attributes take more columns than this gets one line for each attribute.
const WIDEST_ATTRIBUTES: usize = 80;

impl Document {
    pub(crate) fn to_yaml(&self) -> String {
        const SECTIONS: &[&str] = &[
            "without:",
            "admission:",
            "stages:",
            "objects:",
            "startups:",
            "optional:",
            "known-problems:",
            "deadlines:",
            "waivers:",
            "settings:",
            "- name: ",
        ];
        let mut text = HEADING.to_owned();
        for line in emit(&to_value(self)).lines() {
            if SECTIONS.iter().any(|section| line.starts_with(section)) && !text.ends_with("\nstages:\n") {
                text.push('\n');
            }
            text.push_str(line);
            text.push('\n');
        }
        text
    }
}

/// Writes block style, except that an object's fields share one line if they fit, and a setting's value is on one
/// line.
pub(super) fn emit(value: &Value) -> String {
    entries(value, false)
}

/// Kubernetes' own roles and flow schemas are many and seldom read, so each has one line however long.
fn entries(value: &Value, is_kubernetes: bool) -> String {
    let Some(map) = value.as_mapping().filter(|map| !map.is_empty()) else { return to_text(value) };
    let entry = |(key, value): (&Value, &Value)| {
        let (name, object) = (inline(key, false), settings_object(key).filter(|_| value.is_mapping()));
        let line = (object.is_some() || are_attributes(value)).then(|| inline(value, false));
        let is_compact =
            is_kubernetes && object.as_ref().is_some_and(|id| id.kind.listed_as() == Kind::Object);
        match value {
            _ if let Some(line) = line.filter(|line| is_compact || line.len() <= WIDEST_ATTRIBUTES) => {
                format!("{name}: {line}\n")
            }
            Value::Mapping(fields) if object.is_some() => {
                let lines = fields
                    .iter()
                    .map(|(path, value)| format!("  {}: {}\n", block_key(path), inline(value, false)));
                format!("{name}:\n{}", lines.format(""))
            }
            Value::Mapping(_) => {
                format!("{name}:\n{}", textwrap::indent(&entries(value, key == KUBERNETES), "  "))
            }
            _ => to_text(&Value::Mapping([(key.clone(), value.clone())].into_iter().collect())),
        }
    };
    map.iter().map(entry).collect()
}

/// The object that a key such as `ConfigMap shop/web` names. Only the layout depends on it.
fn settings_object(key: &Value) -> Option<ObjectId> {
    let id = ObjectId::parse(Kind::Object, key.as_str().filter(|key| key.starts_with(char::is_uppercase))?);
    (!id.kind.is_derived() && !id.name.contains(' ') && !id.name.starts_with(char::is_uppercase))
        .then_some(id)
}

/// A key in block style, where a path such as `args[--v]` needs no quotes.
fn block_key(key: &Value) -> String {
    Some(to_text(key).trim_end().to_owned())
        .filter(|text| !text.contains('\n'))
        .unwrap_or_else(|| inline(key, true))
}

fn are_attributes(value: &Value) -> bool {
    let is_attribute = |key: &Value| Attribute::VARIANTS.iter().any(|&name| *key == <&str>::from(name));
    value.as_mapping().is_some_and(|map| {
        map.keys().all(is_attribute) || (map.contains_key("created") && map.contains_key("takes"))
    })
}

/// A value in flow style, on one line.
pub(super) fn inline(value: &Value, is_json: bool) -> String {
    let each = |value| inline(value, is_json);
    match value {
        Value::Sequence(items) => format!("[{}]", items.iter().map(each).join(", ")),
        Value::Mapping(map) => format!(
            "{{{}}}",
            map.iter().map(|(key, value)| format!("{}: {}", each(key), each(value))).join(", ")
        ),
        Value::String(text) if is_json || text.contains(['[', ']', '{', '}', ',', '\n', ':', '?']) => {
            serde_json::Value::from(text.as_str()).to_string()
        }
        scalar => to_text(scalar).trim_end().to_owned(),
    }
}
