//! Finds the events in a text, and reads each as a request.

mod aks;
mod gke;
mod in_order;
mod legacy;
mod native;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Deref;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::request::Request;
use crate::input::{AuditForm, lossy_text};

/// How deep in a collector's JSON an event is looked for.
const MAX_WRAPPERS: usize = 6;

/// A text that begins as an event does, and is none.
#[derive(Debug)]
pub(super) struct Unreadable;

type Take<'a> = &'a mut dyn FnMut(&Request<'_>);

pub(super) fn read(form: AuditForm, text: &[u8], take: Take<'_>) -> Result<(), Unreadable> {
    let text = lossy_text(text);
    match form {
        AuditForm::Native => native::read(&text, take),
        AuditForm::Legacy => legacy::read(&text, take),
        AuditForm::Nested => nested(&text, MAX_WRAPPERS, take),
        AuditForm::Zeroed => Err(Unreadable),
    }
}

fn nested(text: &str, depth: usize, take: Take<'_>) -> Result<(), Unreadable> {
    let values: Vec<&RawValue> = match text.as_bytes().first() {
        _ if depth == 0 => return Ok(()),
        Some(b'[') => first(text)?,
        Some(b'{') => match first::<BTreeMap<Str<'_>, &RawValue>>(text)? {
            fields if fields.keys().any(|key| &**key == "auditID") => return native::read(text, take),
            fields if fields.keys().any(|key| &**key == "AuditId") => return aks::read(text, take),
            fields if fields.keys().any(|key| &**key == "protoPayload") => return gke::read(text, take),
            fields => fields.into_values().collect(),
        },
        _ => return Ok(()),
    };
    values.into_iter().try_for_each(|value| nested(value.get(), depth - 1, take))
}

/// The value with which a text begins.
fn first<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Unreadable> {
    T::deserialize(&mut serde_json::Deserializer::from_str(text)).map_err(|_| Unreadable)
}

/// A string that is borrowed unless it has an escape.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
struct Str<'a>(#[serde(borrow)] Cow<'a, str>);

impl Deref for Str<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}
