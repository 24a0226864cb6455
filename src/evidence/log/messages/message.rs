//! [`Rules`] chooses a [`Rule`] by how a message begins. The rule parses the [`Message`] with the functions
//! here.

use std::borrow::Cow;

use super::event::{Event, EventData};
use crate::input::{Level, Record, UNKNOWN_SOURCE, unquote};

/// One kind of message: how it begins, after any opening quote, and how to read the rest.
pub(crate) struct Rule(pub &'static str, pub fn(&Message<'_>, &mut EventData) -> Option<Event>);

/// The offsets of the bytes by which rules are indexed. Every rule's words must be longer than the last offset.
const PROBES: [usize; 3] = [0, 1, 5];

/// At most 64 rules, indexed so that most records are ruled out by three lookups. For each probe and each byte,
/// the index has a bit for every rule that has this byte at that offset.
pub(crate) struct Rules {
    rules: &'static [Rule],
    index: [[u64; 256]; PROBES.len()],
}

impl Rules {
    pub const fn new(rules: &'static [Rule]) -> Self {
        let (mut index, mut step) = ([[0; 256]; PROBES.len()], 0);
        while step < rules.len() * PROBES.len() {
            let (rule, probe) = (step / PROBES.len(), step % PROBES.len());
            index[probe][rules[rule].0.as_bytes()[PROBES[probe]] as usize] |= 1 << rule;
            step += 1;
        }
        Self { rules, index }
    }

    /// The first rule that fits, and the text after its words.
    #[inline]
    pub fn find<'a>(&self, text: &'a [u8]) -> Option<(&Rule, &'a [u8])> {
        let text = &text[usize::from(text.first() == Some(&b'"'))..];
        let start = text.first_chunk::<6>()?;
        let mut candidates = self
            .index
            .iter()
            .zip(PROBES)
            .fold(u64::MAX, |fitting, (index, at)| fitting & index[usize::from(start[at])]);
        while candidates != 0 {
            let rule = &self.rules[candidates.trailing_zeros() as usize];
            if let Some(rest) = text.strip_prefix(rule.0.as_bytes()) {
                return Some((rule, rest));
            }
            candidates &= candidates - 1;
        }
        None
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Message<'a> {
    pub record: &'a Record<'a>,
    pub text: &'a [u8],
    /// What follows the words by which the rule was chosen.
    pub rest: &'a [u8],
}

impl Message<'_> {
    pub fn file(&self) -> &[u8] {
        file_name(self.record.source)
    }

    /// Whether k3s itself logged the line, and not a component within k3s.
    pub fn is_from_k3s(&self) -> bool {
        self.record.source.is_empty() && self.record.level != Level::Headerless
    }

    /// Whether the record is from this Go file. A record whose collector dropped its source may be from any.
    pub fn is_from(&self, file: &str) -> bool {
        self.record.source == UNKNOWN_SOURCE || self.file() == file.as_bytes()
    }

    /// The `err` of a structured message, or else the message itself.
    pub fn error(&self) -> Cow<'_, [u8]> {
        error_value(self.text).unwrap_or(Cow::Borrowed(self.text))
    }

    /// A structured message without its values, or else the message itself.
    pub fn head(&self) -> Cow<'_, [u8]> {
        self.text.strip_prefix(b"\"").map_or(self.text.into(), |quoted| unquote(quoted).0)
    }

    /// The head and any `err`, as one error.
    pub fn in_full(&self) -> Cow<'_, [u8]> {
        match error_value(self.text) {
            Some(error) => [&self.head(), &b": "[..], &error].concat().into(),
            None => self.head(),
        }
    }
}

/// The name of a record's Go file, without its folder and line.
pub(crate) fn file_name(source: &[u8]) -> &[u8] {
    let path = before(source, ":");
    &path[memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1)..]
}

/// The value of `err=`, on one line or on several.
pub(crate) fn error_value(text: &[u8]) -> Option<Cow<'_, [u8]>> {
    match after(text.strip_prefix(b"\"")?, " err=")? {
        [b'"', quoted @ ..] => Some(unquote(quoted).0),
        [b'<', lines @ ..] => Some(Cow::Borrowed(before(before(lines, "\n >"), " > logger=").trim_ascii())),
        _ => None,
    }
}

/// Where `needle` is. For a short needle in one message this beats building a searcher.
#[inline]
fn position(text: &[u8], needle: &str) -> Option<usize> {
    let needle = needle.as_bytes();
    let anchor = needle
        .iter()
        .position(|byte| !byte.is_ascii_lowercase() && *byte != b' ')
        .unwrap_or(needle.len() / 2);
    memchr::memchr_iter(needle[anchor], text)
        .filter_map(|at| at.checked_sub(anchor))
        .find(|&at| text[at..].starts_with(needle))
}

#[inline]
pub(crate) fn has(text: &[u8], needle: &str) -> bool {
    position(text, needle).is_some()
}

#[inline]
pub(crate) fn after<'a>(text: &'a [u8], needle: &str) -> Option<&'a [u8]> {
    position(text, needle).map(|at| &text[at + needle.len()..])
}

/// The text before `needle`, or all of it if there is no `needle`.
#[inline]
pub(crate) fn before<'a>(text: &'a [u8], needle: &str) -> &'a [u8] {
    &text[..position(text, needle).unwrap_or(text.len())]
}

/// Kubernetes names are at most 253 bytes, and a subject joins two.
const MAX_WORD_LENGTH: usize = 512;

/// The text up to the first blank or quote, and what follows it.
pub(crate) fn word(text: &[u8]) -> (&[u8], &[u8]) {
    let most = &text[..text.len().min(MAX_WORD_LENGTH)];
    // The first comparison alone rules out nearly every byte.
    let end = most.iter().position(|&byte| byte <= b'"' && (byte == b'"' || byte.is_ascii_whitespace()));
    text.split_at(end.unwrap_or(most.len()))
}
