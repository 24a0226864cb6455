//! Reads structs that have fixed fields and also one key for each of several kinds. For example, a stage has
//! `name` and `takes`, and also `crds`, `services` and so on.
//!
//! serde's `flatten` would do this, but it cannot reject an unknown key and it loses line numbers.

use std::fmt;
use std::marker::PhantomData;

use schemars::{Schema, SchemaGenerator};
use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};

use crate::model::Topic;

/// The field that collects the values of the keys that are named after kinds.
pub(super) trait ByTopic: Default {
    fn key(topic: Topic) -> &'static str;

    fn read<'de, A: MapAccess<'de>>(&mut self, topic: Topic, map: &mut A) -> Result<(), A::Error>;

    fn schema(topic: Topic, generator: &mut SchemaGenerator) -> Schema;
}

/// A struct with such keys. Its derived `Deserialize` knows only the fixed fields, so read it with [`one`] or
/// [`list`].
pub(super) trait Keyed: DeserializeOwned {
    type Field: ByTopic;

    fn topics() -> impl Iterator<Item = Topic>;

    fn field(&mut self) -> &mut Self::Field;
}

pub(super) fn one<'de, D: Deserializer<'de>, T: Keyed>(value: D) -> Result<T, D::Error> {
    let mut field = T::Field::default();
    let mut read = T::deserialize(KeyFilter::<_, T> { inner: value, own: &[], field: &mut field })?;
    *read.field() = field;
    Ok(read)
}

pub(super) fn list<'de, D: Deserializer<'de>, T: Keyed>(value: D) -> Result<Vec<T>, D::Error> {
    Ok(Vec::<WithTopicKeys<T>>::deserialize(value)?.into_iter().map(|item| item.0).collect())
}

/// Adds the keys that are named after kinds to the struct's JSON Schema.
pub(super) fn describe<T: Keyed>(schema: &mut Schema) {
    let generator = &mut schemars::generate::SchemaSettings::default()
        .with(|settings| settings.inline_subschemas = true)
        .into_generator();
    let properties = schema.ensure_object().entry("properties").or_insert_with(|| serde_json::json!({}));
    for topic in T::topics() {
        properties[T::Field::key(topic)] = T::Field::schema(topic, generator).into();
    }
}

pub(super) struct WithTopicKeys<T>(pub T);

impl<'de, T: Keyed> Deserialize<'de> for WithTopicKeys<T> {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        one(value).map(Self)
    }
}

/// Wraps a deserializer, its visitor or its map. The fixed keys (`own`) are passed on, and the values of the
/// others go into `field`.
struct KeyFilter<'a, I, T: Keyed> {
    inner: I,
    own: &'static [&'static str],
    field: &'a mut T::Field,
}

impl<'de, D: Deserializer<'de>, T: Keyed> Deserializer<'de> for KeyFilter<'_, D, T> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.inner.deserialize_any(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        own: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.inner.deserialize_map(KeyFilter::<_, T> { inner: visitor, own, field: self.field })
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

impl<'de, V: Visitor<'de>, T: Keyed> Visitor<'de> for KeyFilter<'_, V, T> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("keys with their values")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<V::Value, A::Error> {
        self.inner.visit_map(KeyFilter::<_, T> { inner: map, own: self.own, field: self.field })
    }
}

impl<'de, A: MapAccess<'de>, T: Keyed> MapAccess<'de> for KeyFilter<'_, A, T> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, A::Error> {
        loop {
            match self.inner.next_key_seed(KnownKey::<T>(self.own, PhantomData))? {
                Some(KeyName::Own(key)) => return seed.deserialize(key.into_deserializer()).map(Some),
                Some(KeyName::Topic(topic)) => self.field.read(topic, &mut self.inner)?,
                None => return Ok(None),
            }
        }
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.inner.next_value_seed(seed)
    }
}

enum KeyName {
    Own(&'static str),
    Topic(Topic),
}

/// Rejects an unknown key while it is being read, so that the error has the key's own line.
struct KnownKey<T>(&'static [&'static str], PhantomData<T>);

impl<'de, T: Keyed> DeserializeSeed<'de> for KnownKey<T> {
    type Value = KeyName;

    fn deserialize<D: Deserializer<'de>>(self, key: D) -> Result<KeyName, D::Error> {
        key.deserialize_str(self)
    }
}

impl<T: Keyed> Visitor<'_> for KnownKey<T> {
    type Value = KeyName;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<KeyName, E> {
        let own = self.0.iter().find(|own| **own == key).map(|own| KeyName::Own(own));
        own.or_else(|| T::topics().find(|&topic| T::Field::key(topic) == key).map(KeyName::Topic)).ok_or_else(
            || {
                let valid: Vec<_> = self.0.iter().copied().chain(T::topics().map(T::Field::key)).collect();
                E::custom(format!("unknown field `{key}`, expected one of `{}`", valid.join("`, `")))
            },
        )
    }
}
