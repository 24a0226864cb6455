//! Lists the first keys of a JSON or YAML document, which tell what kind of document it is.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::input::yaml_limits;

/// The values whose own keys are read too.
const NESTED: [&str; 3] = ["items", "metadata", "items.metadata"];

/// The text may stop anywhere in the document, so these are the keys up to the parser's first error.
#[derive(Default)]
pub(super) struct LeadingKeys {
    /// In their order, such as `kind` and `items.metadata.uid`. A list stands for its first item.
    pub paths: Vec<String>,
    pub api_version: String,
    /// The parser came to the end of the document.
    pub is_complete: bool,
}

impl LeadingKeys {
    pub fn from_json(text: &str) -> Self {
        Self::read(&mut serde_json::Deserializer::from_str(text))
    }

    pub fn from_yaml(text: &str) -> Self {
        // The parser refuses all of a text that has a control character anywhere.
        let text = text[..yaml_limits::shallow_length(text)]
            .replace(|c: char| c == '\u{feff}' || (c.is_control() && !c.is_ascii_whitespace()), "");
        serde_yaml::Deserializer::from_str(&text).next().map(Self::read).unwrap_or_default()
    }

    fn read<'de>(document: impl Deserializer<'de>) -> Self {
        let mut keys = Self::default();
        keys.is_complete = KeyReader { keys: &mut keys, parent: "" }.deserialize(document).is_ok();
        keys
    }

    pub fn has(&self, path: &str) -> bool {
        self.paths.iter().any(|known| known == path)
    }
}

struct KeyReader<'a> {
    keys: &'a mut LeadingKeys,
    /// The path of the value, with a dot after it unless it is the whole document.
    parent: &'a str,
}

impl<'de> DeserializeSeed<'de> for KeyReader<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        value.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for KeyReader<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a mapping or a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        if list.next_element_seed(self)?.is_some() {
            while list.next_element::<IgnoredAny>()?.is_some() {}
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            let path = format!("{}{key}", self.parent);
            self.keys.paths.push(path.clone());
            if path == "apiVersion" {
                self.keys.api_version = map.next_value()?;
            } else if NESTED.contains(&path.as_str()) {
                map.next_value_seed(KeyReader { keys: self.keys, parent: &format!("{path}.") })?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
