//! The two sections in which a baseline lists what exists at the end, by component: `objects` for what
//! bootdiff derives, and `settings` for the cluster's own objects.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::document::Document;
use super::fields::{Attributes, SettingsMap, WrittenFields, read_text};
use super::inventory::{Inventory, MapOrList, topics_where};
use super::keyed::{self, ByTopic, Keyed, WithTopicKeys};
use crate::model::{Attribute, Detail, Expect, Expected, Field, Kind, ObjectId, ObjectSet, Topic};

/// Shared between copies of a document until one changes it, since a large cluster's objects are most of its size.
pub(crate) type Objects = Arc<BTreeMap<ObjectId, Expected>>;

impl Document {
    pub(crate) fn all_objects(&self) -> impl Iterator<Item = (&ObjectId, &Expected)> {
        self.objects.iter().chain(self.settings.iter())
    }

    pub(crate) fn object(&self, id: &ObjectId) -> Option<&Expected> {
        if id.kind.is_derived() { &self.objects } else { &self.settings }.get(id)
    }

    /// The section to which this object belongs.
    pub(crate) fn section_mut(&mut self, id: &ObjectId) -> &mut BTreeMap<ObjectId, Expected> {
        Arc::make_mut(if id.kind.is_derived() { &mut self.objects } else { &mut self.settings })
    }

    pub(crate) fn retain_objects(&mut self, mut stays: impl FnMut(&ObjectId, &Expected) -> bool) {
        Arc::make_mut(&mut self.objects).retain(|id, expected| stays(id, expected));
        Arc::make_mut(&mut self.settings).retain(|id, expected| stays(id, expected));
    }

    pub(crate) fn object_set(&self) -> ObjectSet {
        let optional = self.optional.lists.entries().filter(|entry| entry.kind.is_object());
        ObjectSet {
            objects: self.all_objects().map(|(id, expected)| (id.clone(), expected.clone())).collect(),
            optional: optional.map(|entry| ObjectId::parse(entry.kind, entry.subject)).collect(),
            coverage: self.coverage(),
        }
    }
}

/// Collects the objects of all components, and refuses an object that is listed under two.
fn collect_objects<E: de::Error>(
    listed: impl Iterator<Item = (String, ObjectId, BTreeMap<Field, Expect>)>,
) -> Result<Objects, E> {
    let mut objects = BTreeMap::<ObjectId, Expected>::new();
    for (component, id, fields) in listed {
        if let Some(first) = objects.get(&id) {
            return Err(E::custom(format!(
                "{id} is under both {} and {component}; keep one",
                first.component
            )));
        }
        objects.insert(id, Expected { component, fields: Arc::new(fields) });
    }
    Ok(Arc::new(objects))
}

/// The `settings` section: by component, and then by kind and name.
pub(super) mod settings {
    use super::*;

    pub type Written = BTreeMap<String, BTreeMap<String, SettingsMap>>;

    pub fn serialize<S: Serializer>(objects: &Objects, serializer: S) -> Result<S::Ok, S::Error> {
        let mut written = Written::new();
        for (id, Expected { component, fields }) in objects.iter() {
            written
                .entry(component.clone())
                .or_default()
                .insert(id.to_string(), WrittenFields(BTreeMap::clone(fields)));
        }
        written.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(value: D) -> Result<Objects, D::Error> {
        let objects =
            collect_objects(Written::deserialize(value)?.into_iter().flat_map(|(component, own)| {
                own.into_iter()
                    .map(move |(name, it)| (component.clone(), ObjectId::parse(Kind::Object, &name), it.0))
            }))?;
        match objects.keys().find(|id| id.kind.is_derived()) {
            Some(id) => {
                Err(de::Error::custom(format!("`{0}` has no kind; write it as `ConfigMap {0}`", id.path())))
            }
            None => Ok(objects),
        }
    }
}

/// The `objects` section: by component, then by kind, and then by name.
pub(super) mod derived {
    use super::*;

    pub type Written = BTreeMap<String, ComponentObjects>;

    pub fn serialize<S: Serializer>(objects: &Objects, serializer: S) -> Result<S::Ok, S::Error> {
        let mut written = Written::new();
        for (id, Expected { component, fields }) in objects.iter() {
            let lists = &mut written.entry(component.clone()).or_default().lists.0;
            lists
                .entry(id.kind.listed_as())
                .or_default()
                .insert(id.path(), WrittenFields(BTreeMap::clone(fields)));
        }
        written.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(value: D) -> Result<Objects, D::Error> {
        let mut listed = Vec::new();
        for (component, own) in BTreeMap::<String, WithTopicKeys<ComponentObjects>>::deserialize(value)? {
            for (kind, list) in own.0.lists.0 {
                listed.extend(
                    list.into_iter()
                        .map(|(name, it)| (component.clone(), ObjectId::parse(kind, &name), it.0)),
                );
            }
        }
        collect_objects(listed.into_iter())
    }
}

/// The objects of one component.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(transform = keyed::describe::<Self>)]
pub(super) struct ComponentObjects {
    #[serde(flatten, skip_deserializing)]
    #[schemars(skip)]
    lists: ObjectLists,
}

impl Keyed for ComponentObjects {
    type Field = ObjectLists;

    fn topics() -> impl Iterator<Item = Topic> {
        topics_where(Kind::is_derived)
    }

    fn field(&mut self) -> &mut ObjectLists {
        &mut self.lists
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct ObjectLists(BTreeMap<Kind, BTreeMap<String, Attributes>>);

/// The value that is written for a flag whose value is not compared.
const ANY: &str = "*";

fn detail(topic: Topic) -> Detail {
    topic.kind().and_then(|kind| kind.about().list).map_or(Detail::None, |list| list.detail)
}

impl Serialize for ObjectLists {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let any = &read_text(ANY);
        let mut map = serializer.serialize_map(Some(self.0.len()))?;
        for (&kind, list) in &self.0 {
            let (key, values) = (Self::key(Topic::Milestone(kind)), list.iter());
            let values = values.map(|(name, own)| (name, own.0.get(&Attribute::Value.into()).unwrap_or(any)));
            match detail(Topic::Milestone(kind)) {
                Detail::Value => map.serialize_entry(key, &BTreeMap::from_iter(values))?,
                _ if list.values().any(|own| !own.0.is_empty()) => map.serialize_entry(key, list)?,
                Detail::Attributes => map.serialize_entry(key, list)?,
                Detail::None | Detail::Count => map.serialize_entry(key, &Vec::from_iter(list.keys()))?,
            }
        }
        map.end()
    }
}

impl ByTopic for ObjectLists {
    fn key(topic: Topic) -> &'static str {
        Inventory::key(topic)
    }

    fn read<'de, A: de::MapAccess<'de>>(&mut self, topic: Topic, map: &mut A) -> Result<(), A::Error> {
        let flag = |(name, value): (String, Option<String>)| {
            let value =
                value.filter(|value| value != ANY).map(|value| (Attribute::Value.into(), read_text(&value)));
            (name, WrittenFields(value.into_iter().collect()))
        };
        let list = match detail(topic) {
            Detail::Value => map.next_value::<MapOrList<_>>()?.0.into_iter().map(flag).collect(),
            _ => map.next_value::<MapOrList<Attributes>>()?.0,
        };
        self.0.extend(topic.kind().map(|kind| (kind, list)));
        Ok(())
    }

    fn schema(topic: Topic, generator: &mut SchemaGenerator) -> Schema {
        let mut schema = match detail(topic) {
            Detail::Value => MapOrList::<serde_json::Value>::schema(generator),
            _ => MapOrList::<Attributes>::schema(generator),
        };
        schema.insert(
            "description".to_owned(),
            Inventory::schema(topic, generator).get("description").cloned().into(),
        );
        schema
    }
}
