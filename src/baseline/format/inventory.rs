//! Lists of names by kind: what a baseline requires in a stage, or allows as optional.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use itertools::Itertools;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use strum::VariantArray;

use super::keyed::{self, ByTopic, Keyed};
use crate::model::{Count, Detail, Kind, List, Topic};

/// One name that a baseline lists, such as a service or a CRD group.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Entry<'a> {
    pub kind: Kind,
    /// A name or a pattern.
    pub subject: &'a str,
    pub count: Count,
}

impl<'a> Entry<'a> {
    pub fn new(kind: Kind, subject: &'a str) -> Self {
        Self { kind, subject, count: Count::ANY }
    }
}

/// Each kind's subjects with their counts. No list is empty, and one that has counts is sorted.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Inventory(BTreeMap<Kind, Vec<(String, Count)>>);

impl Inventory {
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.0.keys().flat_map(|&kind| self.with_kind(kind))
    }

    pub fn with_kind(&self, kind: Kind) -> impl Iterator<Item = Entry<'_>> {
        let list = self.0.get(&kind).into_iter().flatten();
        list.map(move |(subject, count)| Entry { kind, subject, count: *count })
    }

    pub fn get(&self, kind: Kind, subject: &str) -> Option<Entry<'_>> {
        self.with_kind(kind).find(|entry| entry.subject == subject)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds an entry, or widens the count of an existing one. A sorted list stays sorted, and a list that a
    /// person ordered keeps that order.
    pub fn insert(&mut self, Entry { kind, subject, count }: Entry<'_>) {
        let count = if has_counts(kind) { count } else { Count::ANY };
        let list = self.0.entry(kind).or_default();
        match list.iter_mut().find(|(listed, _)| listed == subject) {
            Some((_, kept)) => *kept = kept.union(count),
            None => {
                let at = list.iter().rposition(|(listed, _)| listed.as_str() < subject);
                list.insert(at.map_or(0, |at| at + 1), (subject.to_owned(), count));
            }
        }
    }

    /// Adds names that have no count, in the places that [`insert`](Self::insert) would give them, in linear time.
    pub fn insert_names(&mut self, names: impl Iterator<Item = (Kind, String)>) {
        for (kind, mut names) in names.into_group_map() {
            let list = self.0.entry(kind).or_default();
            let listed: HashSet<_> = list.iter().map(|(subject, _)| subject).collect();
            names.retain(|name| !listed.contains(name));
            // Merging from the end puts each name after the last entry that sorts before it.
            let added = names.into_iter().unique().sorted().rev().map(|name| (name, Count::ANY));
            *list =
                std::mem::take(list).into_iter().rev().merge_by(added, |old, new| old.0 >= new.0).collect();
            list.reverse();
        }
    }

    /// Adds an entry at the end of its list. The caller must add entries in sorted order.
    pub fn push(&mut self, Entry { kind, subject, count }: Entry<'_>) {
        let count = if has_counts(kind) { count } else { Count::ANY };
        self.0.entry(kind).or_default().push((subject.to_owned(), count));
    }

    /// Adds the entries of `other`, which must all be new. Lists that are written as maps are sorted again.
    pub fn append(&mut self, other: &Self) {
        for (&kind, more) in &other.0 {
            let list = self.0.entry(kind).or_default();
            list.extend(more.iter().cloned());
            if kind.about().list.is_some_and(|list| list.detail != Detail::None) {
                list.sort_by(|a, b| a.0.cmp(&b.0));
            }
        }
    }

    /// Returns whether the entry was listed.
    pub fn remove(&mut self, kind: Kind, subject: &str) -> bool {
        let was_there = self.get(kind, subject).is_some();
        if was_there {
            self.retain(|entry| (entry.kind, entry.subject) != (kind, subject));
        }
        was_there
    }

    pub fn retain(&mut self, mut stays: impl FnMut(Entry<'_>) -> bool) {
        self.0.retain(|&kind, list| {
            list.retain(|(subject, count)| stays(Entry { kind, subject, count: *count }));
            !list.is_empty()
        });
    }
}

fn topic_list(topic: Topic) -> Option<(Kind, List)> {
    let kind = topic.kind()?;
    Some((kind, kind.about().list?))
}

fn has_counts(kind: Kind) -> bool {
    kind.about().list.is_some_and(|list| list.detail == Detail::Count)
}

impl Serialize for Inventory {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.0.len()))?;
        for (&kind, list) in &self.0 {
            let (key, entries) = (Self::key(Topic::Milestone(kind)), list.iter());
            if has_counts(kind) {
                map.serialize_entry(
                    key,
                    &entries.map(|(name, count)| (name, count)).collect::<BTreeMap<_, _>>(),
                )?;
            } else {
                map.serialize_entry(key, &entries.map(|(name, _)| name).collect::<Vec<_>>())?;
            }
        }
        map.end()
    }
}

impl ByTopic for Inventory {
    fn key(topic: Topic) -> &'static str {
        topic_list(topic).map_or("", |(_, list)| list.key)
    }

    fn read<'de, A: de::MapAccess<'de>>(&mut self, topic: Topic, map: &mut A) -> Result<(), A::Error> {
        let Some((kind, List { key, .. })) = topic_list(topic) else { return Ok(()) };
        let list: Vec<_> = if has_counts(kind) {
            map.next_value::<MapOrList<Count>>()?.0.into_iter().collect()
        } else {
            map.next_value::<Vec<String>>()?.into_iter().map(|subject| (subject, Count::ANY)).collect()
        };
        if !list.is_empty() && self.0.insert(kind, list).is_some() {
            return Err(de::Error::duplicate_field(key));
        }
        Ok(())
    }

    fn schema(topic: Topic, generator: &mut SchemaGenerator) -> Schema {
        let mut schema = match topic.kind() {
            Some(kind) if has_counts(kind) => MapOrList::<Count>::schema(generator),
            _ => generator.subschema_for::<Vec<String>>(),
        };
        schema.insert("description".to_owned(), topic_list(topic).map(|(_, list)| list.holds).into());
        schema
    }
}

/// A map from names to details. A plain list of names is accepted too, and gives each name the default.
pub(super) struct MapOrList<T>(pub BTreeMap<String, T>);

impl<T: JsonSchema> MapOrList<T> {
    pub fn schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = generator.subschema_for::<BTreeMap<String, T>>();
        schema.insert("type".to_owned(), serde_json::json!(["object", "array"]));
        schema.insert("items".to_owned(), serde_json::json!({"type": "string"}));
        schema
    }
}

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for MapOrList<T> {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        value.deserialize_any(Self(BTreeMap::new()))
    }
}

impl<'de, T: Deserialize<'de> + Default> de::Visitor<'de> for MapOrList<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("names with their details, or a list of names")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Self, A::Error> {
        Deserialize::deserialize(de::value::MapAccessDeserializer::new(map)).map(Self)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<Self, A::Error> {
        let names = Vec::<String>::deserialize(de::value::SeqAccessDeserializer::new(list))?;
        Ok(Self(names.into_iter().map(|name| (name, T::default())).collect()))
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self, E> {
        Ok(self)
    }
}

/// The topic of each kind that passes a test.
pub(super) fn topics_where(test: fn(Kind) -> bool) -> impl Iterator<Item = Topic> {
    Kind::VARIANTS.iter().copied().filter(move |&kind| test(kind)).map(Topic::Milestone)
}

/// Milestones and objects that a run may have or lack.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(transform = keyed::describe::<Self>)]
pub(crate) struct Optional {
    #[serde(flatten, skip_deserializing)]
    #[schemars(skip)]
    pub lists: Inventory,
}

impl Keyed for Optional {
    type Field = Inventory;

    fn topics() -> impl Iterator<Item = Topic> {
        topics_where(|kind| kind.about().list.is_some())
    }

    fn field(&mut self) -> &mut Inventory {
        &mut self.lists
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_are_inserted_together_go_where_each_would_alone() {
        let added = ["e/new", "a/new", "m/old", "z/new", "e/new", "n/new"];
        for listed in [&[][..], &["b/old", "m/old", "x/old"], &["x/old", "b/old", "m/old", "c/old"]] {
            let mut singly = Inventory::default();
            listed.iter().for_each(|name| singly.push(Entry::new(Kind::Service, name)));
            let mut together = singly.clone();
            added.iter().for_each(|name| singly.insert(Entry::new(Kind::Service, name)));
            together.insert_names(added.iter().map(|&name| (Kind::Service, name.to_owned())));
            assert_eq!(together, singly);
        }
    }
}
