//! Decides whether a value is shown as it is, as a digest, or not at all.

use serde_json::{Map, Value as Json};

use super::fields::FieldReader;
use super::scalar;
use super::secrecy::{is_reference, is_section, names_credential};
use crate::model::{FieldPath, Value};

/// A longer text is shown as its digest.
pub(super) const LONGEST_TEXT: usize = 160;

/// How much of a value may be shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Privacy {
    Public,
    /// ConfigMap data and environment values, of which only booleans and numbers are shown.
    Private,
    Credential,
}

impl Privacy {
    /// The privacy of a value with this name.
    pub fn named(self, name: &str) -> Self {
        if names_credential(name) { Self::Credential } else { self }
    }
}

impl FieldReader<'_> {
    /// The privacy of one field of a map. Within `credentials: {…}` every field but a reference is one.
    pub fn privacy_within(
        &self,
        path: &FieldPath,
        map: &Map<String, Json>,
        name: &str,
        outer: Privacy,
        is_item: bool,
    ) -> Privacy {
        let has = |names: &str| names.split(' ').any(|name| map.contains_key(name));
        let is_map_key = || {
            path.as_str().ends_with("Ref")
                || has("operator effect path property value values")
                || (has("name") && !is_item)
        };
        let is_nested = map.get(name).is_some_and(|json| json.is_object() || json.is_array());
        let is_secret_data = name == "data" && map.get("kind").is_some_and(|kind| kind == "Secret");
        let is_in_data = || ["data", "Data"].iter().any(|end| path.as_str().ends_with(end));
        match outer {
            _ if is_secret_data => Privacy::Credential,
            // A quota's `secrets` is how many there may be.
            _ if self.object.kind == "ResourceQuota" && path.steps().last() == Some("hard") => outer,
            Privacy::Credential if is_in_data() => outer,
            // Built-in kinds have credentials in their texts only: a volume's `secret` is a reference.
            Privacy::Public if is_nested && (!self.is_custom() || is_section(name)) => outer,
            Privacy::Public | Privacy::Credential if name == "key" && is_map_key() => Privacy::Public,
            Privacy::Credential if is_reference(name) => Privacy::Public,
            _ => outer.named(name),
        }
    }

    /// The value of a string, a number or a boolean.
    pub fn value(&self, json: &Json, privacy: Privacy) -> Value {
        let text = scalar(json).unwrap_or_default();
        match (json, privacy) {
            (Json::Bool(value), _) => Value::Bool(*value),
            (Json::String(_), Privacy::Public) => self.text_value(&text, privacy),
            _ => self.typed_value(&text, privacy),
        }
    }

    /// The value of a text that stands for a boolean or a number where it looks like one, as an argument
    /// does.
    pub fn typed_value(&self, text: &str, privacy: Privacy) -> Value {
        match (text.parse(), text.parse::<i64>()) {
            (Ok(value), _) => Value::Bool(value),
            _ if text.is_empty() => Value::text(""),
            _ if privacy == Privacy::Credential => Value::Hidden,
            (_, Ok(number)) if number.to_string() == text => Value::Number(number),
            _ if text.len() < 16 && text.parse::<f64>().is_ok() => Value::text(text),
            _ => self.text_value(text, privacy),
        }
    }

    pub fn text_value(&self, text: &str, privacy: Privacy) -> Value {
        let has_lines = text.trim_end().contains('\n');
        let (text, had_credential) = self.cluster.clean(text);
        let is_document = text.len() > LONGEST_TEXT || (has_lines && had_credential);
        if had_credential && !is_document && !text.starts_with('{') {
            Value::Hidden
        } else if is_document
            || had_credential
            || privacy == Privacy::Private
            || text.contains(char::is_control)
        {
            Value::digest(&text)
        } else {
            Value::text(&text)
        }
    }
}
