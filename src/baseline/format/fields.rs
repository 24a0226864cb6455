//! How a baseline writes what it expects of an object's fields.
//!
//! A text with `*` or `?` is a pattern, and `varies` is a keyword. A leading `=` makes either a plain text.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use itertools::Itertools;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use strum::VariantArray;

use super::names::Names;
use crate::kubernetes::Image;
use crate::model::pattern::is_pattern;
use crate::model::{Attribute, Expect, Field, RequiredHealth, Value, WorkloadType};

pub(super) const LITERAL: char = '=';
const VARIES: &str = "varies";
const ABSENT: &str = "absent";
const HIDDEN: &str = "hidden";
const IDLE: &str = "idle";

impl Serialize for Expect {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let is_literal = matches!(self, Self::Is(_));
        let escaped = |text: &str| {
            let is_special = is_pattern(text) || text.starts_with(LITERAL) || keyword(text).is_some();
            if is_literal && is_special { format!("{LITERAL}{text}") } else { text.to_owned() }
        };
        match self {
            Self::Is(Value::Bool(value)) => value.serialize(serializer),
            Self::Is(Value::Number(number)) => number.serialize(serializer),
            Self::Is(value) | Self::Like(value) => match value {
                Value::Text(text) => escaped(text).serialize(serializer),
                Value::Set(_) | Value::Images(_) => serializer.collect_seq(value.members().map(escaped)),
                other => serializer.collect_str(other),
            },
            Self::Range(range) => range.serialize(serializer),
            Self::Health(RequiredHealth::MayIdle) => IDLE.serialize(serializer),
            Self::Health(readiness) => (*readiness == RequiredHealth::Ready).serialize(serializer),
            Self::Includes(members) => members.serialize(serializer),
            Self::Absent => ABSENT.serialize(serializer),
            Self::Varies => VARIES.serialize(serializer),
        }
    }
}

fn keyword(text: &str) -> Option<Expect> {
    Some(match text {
        VARIES => Expect::Varies,
        ABSENT => Expect::Absent,
        HIDDEN => Expect::Is(Value::Hidden),
        _ => Expect::Is(Value::Digest(u32::from_str_radix(text.strip_prefix("digest ")?, 16).ok()?)),
    })
}

pub(super) fn read_text(text: &str) -> Expect {
    match text.strip_prefix(LITERAL) {
        Some(literal) => Expect::Is(Value::text(literal)),
        None if text == VARIES => Expect::Varies,
        None => Expect::written(Value::text(text)),
    }
}

fn read_set(members: &[String]) -> Expect {
    let has_pattern = members.iter().any(|member| is_pattern(member) && !member.starts_with(LITERAL));
    let set = Value::set(members.iter().map(|member| member.strip_prefix(LITERAL).unwrap_or(member)));
    if has_pattern { Expect::Like(set) } else { Expect::Is(set) }
}

/// Reads an attribute's value, and normalises it as a run's value is normalised.
fn read_attribute<'de, A: de::MapAccess<'de>>(name: Attribute, map: &mut A) -> Result<Expect, A::Error> {
    let words = match name {
        Attribute::Images | Attribute::Versions | Attribute::Kubelet | Attribute::Conditions => {
            map.next_value::<Names>()?.0
        }
        Attribute::Phases | Attribute::FailsOpen | Attribute::FailurePolicy => {
            map.next_value::<Names>()?.iter().flat_map(|names| names.split(", ")).map(str::to_owned).collect()
        }
        _ => vec![map.next_value()?],
    };
    attribute(name, &words).map_err(de::Error::custom)
}

fn attribute(name: Attribute, words: &[String]) -> Result<Expect, String> {
    let text = words.concat();
    let one_of = |choices: &[&str]| -> Result<Vec<String>, String> {
        let spell = |word: &String| match choices.iter().find(|choice| choice.eq_ignore_ascii_case(word)) {
            Some(choice) => Ok((*choice).to_owned()),
            None if is_pattern(word) => Ok(word.clone()),
            None => Err(format!("`{word}` is no {name}; write {}", choices.iter().join(" or "))),
        };
        words.iter().map(spell).collect()
    };
    Ok(match name {
        _ if text == VARIES && name != Attribute::Ready => Expect::Varies,
        Attribute::Ready => Expect::Health(match text.to_lowercase().as_str() {
            "true" => RequiredHealth::Ready,
            IDLE => RequiredHealth::MayIdle,
            "false" => RequiredHealth::MayFail,
            _ => return Err(format!("`{text}` is no readiness; write true, {IDLE} or false")),
        }),
        Attribute::Conditions => Expect::Includes(words.iter().cloned().collect()),
        Attribute::Count => Expect::Range(text.parse()?),
        Attribute::Type => Expect::Is(Value::WorkloadType(text.parse().map_err(|_| {
            format!(
                "`{text}` is no type of workload; write one of {}",
                WorkloadType::VARIANTS.iter().join(", ")
            )
        })?)),
        Attribute::Images => Expect::written(Value::images(words.iter().map(|image| Image::normal(image)))),
        // A CRD may serve no version, and so have no schema.
        Attribute::Versions | Attribute::Schema if text == "none" => Expect::Is(Value::Set(BTreeSet::new())),
        Attribute::Versions | Attribute::Kubelet => read_set(words),
        Attribute::Phases | Attribute::FailsOpen => read_set(&one_of(&["mutating", "validating"])?),
        Attribute::FailurePolicy => read_set(&one_of(&["Fail", "Ignore"])?),
        Attribute::Scope => read_text(&one_of(&["Namespaced", "Cluster"])?.concat()),
        Attribute::Chart | Attribute::App | Attribute::Stored | Attribute::Schema | Attribute::Value => {
            read_text(&text)
        }
    })
}

/// The fields of one object. Under `settings`, an attribute is written with the prefix `status.`, which no
/// setting has.
#[derive(Debug, Clone, Default)]
pub(super) struct WrittenFields<const ARE_SETTINGS: bool>(pub BTreeMap<Field, Expect>);

pub(super) type Attributes = WrittenFields<false>;
pub(super) type SettingsMap = WrittenFields<true>;

const STATUS: &str = "status.";

impl<const ARE_SETTINGS: bool> Serialize for WrittenFields<ARE_SETTINGS> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(field, expect)| {
            let prefix = if ARE_SETTINGS && field.attribute().is_some() { STATUS } else { "" };
            let is_one_word = matches!(field, Field::Attribute(Attribute::FailurePolicy | Attribute::Schema));
            let expect = match expect.value() {
                Some(set @ Value::Set(_)) if is_one_word => {
                    Cow::Owned(Expect::written(Value::text(&set.to_string())))
                }
                _ => Cow::Borrowed(expect),
            };
            (format!("{prefix}{field}"), expect)
        }))
    }
}

impl<'de, const ARE_SETTINGS: bool> Deserialize<'de> for WrittenFields<ARE_SETTINGS> {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        value.deserialize_any(Self::default())
    }
}

impl<'de, const ARE_SETTINGS: bool> de::Visitor<'de> for WrittenFields<ARE_SETTINGS> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if ARE_SETTINGS {
            "settings such as `{replicas: 2}`"
        } else {
            "attributes such as `{ready: true}`"
        })
    }

    fn visit_map<A: de::MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        if ARE_SETTINGS {
            while let Some(key) = map.next_key::<String>()? {
                match key.strip_prefix(STATUS).and_then(|name| name.parse::<Attribute>().ok()) {
                    Some(name) => self.0.insert(name.into(), read_attribute(name, &mut map)?),
                    None => self
                        .0
                        .insert(Field::Setting(key.as_str().into()), map.next_value_seed(SettingReader)?),
                };
            }
        } else {
            while let Some(name) = map.next_key::<Attribute>()? {
                self.0.insert(name.into(), read_attribute(name, &mut map)?);
            }
        }
        Ok(self)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self, E> {
        Ok(self)
    }
}

struct SettingReader;

impl<'de> de::DeserializeSeed<'de> for SettingReader {
    type Value = Expect;

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<Expect, D::Error> {
        value.deserialize_any(self)
    }
}

impl<'de> de::Visitor<'de> for SettingReader {
    type Value = Expect;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a text, a whole number, a list, `varies` or `absent`; quote a number such as '1.10'")
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Expect, E> {
        Ok(Expect::Is(Value::Bool(value)))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Expect, E> {
        Ok(Expect::Is(Value::Number(number)))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Expect, E> {
        i64::try_from(number).map_or_else(|_| self.visit_str(&number.to_string()), |it| Self.visit_i64(it))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Expect, E> {
        Ok(keyword(text).unwrap_or_else(|| read_text(text)))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<Expect, A::Error> {
        Ok(read_set(&Vec::deserialize(de::value::SeqAccessDeserializer::new(list))?))
    }
}

impl<const ARE_SETTINGS: bool> JsonSchema for WrittenFields<ARE_SETTINGS> {
    fn schema_name() -> Cow<'static, str> {
        if ARE_SETTINGS { "Settings" } else { "Attributes" }.into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = json_schema!({
            "type": ["object", "null"],
            "additionalProperties": {"type": ["string", "number", "boolean", "array", "null"], "items": {"type": ["string", "number"]}}
        });
        if !ARE_SETTINGS {
            schema.insert("propertyNames".to_owned(), generator.subschema_for::<Attribute>().into());
        }
        schema
    }
}
