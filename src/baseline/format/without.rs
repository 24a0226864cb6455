//! The `without` key: what a baseline removes from those that it extends.

use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize, Serializer, de};

use super::inventory::{Inventory, Optional};
use super::is_default;
use super::keyed::{self, ByTopic, Keyed};
use crate::model::{Kind, Topic};

/// Names or patterns of inherited entries to remove.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default, rename_all = "kebab-case")]
#[schemars(transform = keyed::describe::<Self>)]
pub(crate) struct Without {
    /// Stages, with all that they list.
    #[serde(skip_serializing_if = "is_default")]
    pub stages: Vec<String>,
    #[serde(flatten, skip_deserializing)]
    #[schemars(skip)]
    pub subjects: Subjects,
    /// Components, with all their objects.
    #[serde(skip_serializing_if = "is_default")]
    pub objects: Vec<String>,
    /// Service ranges.
    #[serde(skip_serializing_if = "is_default")]
    pub service_cidrs: Vec<String>,
    /// Services whose cluster IP is not fixed.
    #[serde(skip_serializing_if = "is_default")]
    pub addresses: Vec<String>,
    /// Known problems, by their subject.
    #[serde(skip_serializing_if = "is_default")]
    pub known_problems: Vec<String>,
    /// Deadlines, by their subject.
    #[serde(skip_serializing_if = "is_default")]
    pub deadlines: Vec<String>,
    /// Waivers, by their subject.
    #[serde(skip_serializing_if = "is_default")]
    pub waivers: Vec<String>,
}

/// Each kind's names, under the key of its list.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Subjects(pub BTreeMap<Kind, Vec<String>>);

impl Serialize for Subjects {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(&kind, names)| (Self::key(Topic::Milestone(kind)), names)))
    }
}

impl ByTopic for Subjects {
    fn key(topic: Topic) -> &'static str {
        Inventory::key(topic)
    }

    fn read<'de, A: de::MapAccess<'de>>(&mut self, topic: Topic, map: &mut A) -> Result<(), A::Error> {
        let names: Vec<String> = map.next_value()?;
        if let Some(kind) = topic.kind().filter(|_| !names.is_empty()) {
            self.0.entry(kind).or_default().extend(names);
        }
        Ok(())
    }

    fn schema(_: Topic, generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<Vec<String>>()
    }
}

impl Keyed for Without {
    type Field = Subjects;

    fn topics() -> impl Iterator<Item = Topic> {
        Optional::topics()
    }

    fn field(&mut self) -> &mut Subjects {
        &mut self.subjects
    }
}
