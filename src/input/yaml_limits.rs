//! Refuses YAML that would take the parser far more time or memory than its size suggests.

use std::cell::Cell;
use std::fmt;

use saphyr_parser::{Event, Parser};
use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

/// The most bytes that aliases may add to a document.
const MAX_EXPANSION: usize = 16 << 20;
/// The parser's time grows with the square of the brackets' depth.
const MAX_DEPTH: usize = 128;

pub(crate) enum Excess {
    Brackets,
    Aliases,
}

pub(crate) fn check(text: &str) -> Result<(), Excess> {
    if shallow_length(text) < text.len() && is_too_deep(text) {
        return Err(Excess::Brackets);
    }
    let is_name = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphanumeric() || "-_".contains(c));
    let marks_a_name = |mark: char| text.split(mark).skip(1).any(is_name);
    // The walk counts a little more for each value than its text.
    let budget = Cell::new(Some(MAX_EXPANSION + 2 * text.len()));
    if marks_a_name('&') && marks_a_name('*') {
        let outcome = Expansion(&budget).deserialize(serde_yaml::Deserializer::from_str(text));
        if budget.get().is_none()
            || outcome.is_err_and(|error| error.to_string().contains("repetition limit"))
        {
            return Err(Excess::Aliases);
        }
    }
    Ok(())
}

/// How much of a text comes before its brackets are too deep, counting those in strings and comments too.
pub(crate) fn shallow_length(text: &str) -> usize {
    let mut depth = 0usize;
    let too_deep = text.bytes().position(|byte| {
        depth = match byte {
            b'[' | b'{' => depth + 1,
            b']' | b'}' => depth.saturating_sub(1),
            _ => depth,
        };
        depth > MAX_DEPTH
    });
    too_deep.unwrap_or(text.len())
}

/// Tells nesting from brackets in strings and comments. This parser stops at its own limit of depth.
fn is_too_deep(text: &str) -> bool {
    let mut depth = 0usize;
    Parser::new_from_str(text).any(|event| {
        match event {
            Ok((Event::SequenceStart(..) | Event::MappingStart(..), _)) => depth += 1,
            Ok((Event::SequenceEnd | Event::MappingEnd, _)) => depth = depth.saturating_sub(1),
            Ok(_) => {}
            Err(_) => return true,
        }
        depth > MAX_DEPTH
    })
}

/// Walks a document with its aliases expanded, until a budget of bytes is spent.
#[derive(Clone, Copy)]
struct Expansion<'a>(&'a Cell<Option<usize>>);

impl Expansion<'_> {
    fn spend<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        self.0.set(self.0.get().and_then(|left| left.checked_sub(bytes + 8)));
        self.0.get().map(drop).ok_or_else(|| E::custom("too large"))
    }
}

impl<'de> DeserializeSeed<'de> for Expansion<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        value.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident($($type:ty)?),)*) => {
        $(fn $visit<E: de::Error>(self $(, _: $type)?) -> Result<(), E> {
            self.spend(16)
        })*
    };
}

impl<'de> Visitor<'de> for Expansion<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any YAML")
    }

    scalars! { visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128), visit_f64(f64), visit_unit(), }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.spend(text.len())
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while list.next_element_seed(self)?.is_some() {}
        self.spend(0)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while map.next_entry_seed(self, self)?.is_some() {}
        self.spend(0)
    }

    fn visit_enum<A: de::EnumAccess<'de>>(self, tagged: A) -> Result<(), A::Error> {
        de::VariantAccess::newtype_variant_seed(tagged.variant_seed(self)?.1, self)
    }
}
