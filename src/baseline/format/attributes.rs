//! What a baseline expects of one object, beyond that it exists.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use strum::VariantArray;

use super::pattern::matches;
use crate::kubernetes::{Image, ImageChange};
use crate::model::{Attribute, Count, Health, Object, WorkloadType};

/// One that is absent is not judged. Any value may be a pattern.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Attributes(pub BTreeMap<Attribute, String>);

const YES: &str = "true";

impl Attributes {
    /// What holds of all these sightings of one object.
    pub fn common_to(objects: &[&Object]) -> Self {
        let common = |&name: &Attribute| {
            let values: Vec<_> =
                objects.iter().map(|object| value_of(object, name)).collect::<Option<_>>()?;
            Some((name, common_value(name, &values)?))
        };
        Self(Attribute::VARIANTS.iter().filter_map(common).collect())
    }

    pub fn get(&self, name: Attribute) -> Option<&str> {
        self.0.get(&name).map(String::as_str)
    }

    pub fn must_be_ready(&self) -> bool {
        self.get(Attribute::Ready) == Some(YES)
    }

    pub fn workload_type(&self) -> Option<WorkloadType> {
        self.get(Attribute::Type)?.parse().ok()
    }

    pub fn count(&self) -> Option<Count> {
        self.get(Attribute::Count)?.parse().ok()
    }
}

fn value_of(object: &Object, name: Attribute) -> Option<&str> {
    match name {
        Attribute::Ready => (object.health == Some(Health::Ready)).then_some(YES),
        _ => object.attributes.get(&name).map(String::as_str),
    }
}

fn common_value(name: Attribute, values: &[&str]) -> Option<String> {
    match (values.iter().all_equal_value(), name) {
        (Ok(value), _) => Some((*value).to_owned()),
        (Err(_), Attribute::Count) => {
            Some(values.iter().filter_map(|value| value.parse().ok()).reduce(Count::union)?.to_string())
        }
        (Err(_), Attribute::Images) => {
            fn repositories(images: &str) -> Vec<&str> {
                Image::list(images).map(|image| image.repository).dedup().collect()
            }
            values.iter().map(|images| repositories(images)).all_equal_value().ok()?;
            let is_in_all = |image: &str| values.iter().all(|images| images.split(", ").contains(image));
            let general = |image: &str| {
                if is_in_all(image) {
                    image.to_owned()
                } else {
                    format!("{}:*", Image::parse(image).repository)
                }
            };
            Some(values.first()?.split(", ").map(general).dedup().join(", "))
        }
        (Err(_), _) => None,
    }
}

/// What differs between the images that a baseline has, which may be patterns, and those found.
pub(crate) fn image_changes<'a>(expected: &'a str, found: &'a str) -> Vec<ImageChange<'a>> {
    // The found side of a diff may be a baseline too.
    let fits = |a: &str, b: &str| matches(a, b) || matches(b, a);
    ImageChange::between(expected, found, |old, new| {
        fits(old.repository, new.repository) && fits(old.version, new.version)
    })
}

/// Whether a value that was found is what a baseline expects.
pub(crate) fn is_as_expected(name: Attribute, expected: &str, found: &str) -> bool {
    match name {
        Attribute::Images => image_changes(expected, found).is_empty(),
        _ => matches(expected, found),
    }
}

fn is_list(name: Attribute) -> bool {
    matches!(name, Attribute::Images | Attribute::Versions | Attribute::Phases | Attribute::Kubelet)
}

impl Serialize for Attributes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.0.len()))?;
        for (&name, value) in &self.0 {
            match name {
                Attribute::Ready => map.serialize_entry(&name, &self.must_be_ready())?,
                Attribute::Count => map.serialize_entry(&name, &self.count())?,
                _ if is_list(name) => map.serialize_entry(&name, &value.split(", ").collect_vec())?,
                _ => map.serialize_entry(&name, value)?,
            }
        }
        map.end()
    }
}

impl<'de> Deserialize<'de> for Attributes {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        value.deserialize_any(Self::default())
    }
}

impl<'de> de::Visitor<'de> for Attributes {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("attributes with their values")
    }

    fn visit_map<A: de::MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(name) = map.next_key()? {
            let value = match name {
                Attribute::Ready => map.next_value::<bool>()?.to_string(),
                Attribute::Count => map.next_value::<Count>()?.to_string(),
                Attribute::Type => map.next_value::<WorkloadType>()?.to_string(),
                _ if is_list(name) => map.next_value::<Vec<String>>()?.into_iter().sorted().join(", "),
                _ => map.next_value()?,
            };
            self.0.insert(name, value);
        }
        Ok(self)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self, E> {
        Ok(self)
    }
}

impl JsonSchema for Attributes {
    fn schema_name() -> Cow<'static, str> {
        "Attributes".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let property = |&name: &Attribute| {
            let schema = match name {
                Attribute::Ready => generator.subschema_for::<bool>(),
                Attribute::Count => generator.subschema_for::<Count>(),
                Attribute::Type => generator.subschema_for::<WorkloadType>(),
                _ if is_list(name) => generator.subschema_for::<Vec<String>>(),
                _ => json_schema!({"type": ["string", "number"]}),
            };
            (name.to_string(), schema)
        };
        let properties: BTreeMap<_, _> = Attribute::VARIANTS.iter().map(property).collect();
        json_schema!({"type": ["object", "null"], "properties": properties, "additionalProperties": false})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_tag_that_differs_becomes_a_pattern() {
        let common = |values: &[&str]| common_value(Attribute::Images, values);
        assert_eq!(common(&["a/db:1, a/web:1", "a/db:1, a/web:2"]).as_deref(), Some("a/db:1, a/web:*"));
        assert_eq!(common(&["a/web:1", "b/web:1"]), None);
        assert!(is_as_expected(Attribute::Images, "a/db:1, a/web:*", "a/db:1, a/web@sha256:00"));
        assert!(!is_as_expected(Attribute::Images, "a/web:*", "a/web-admin:1"));
    }
}
