//! Finds the values that follow a credential's name, as in `NAME=value`, `"name": "value"` and `--name value`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use super::is_credential_name;
use super::names::is_password;
use crate::kubernetes::is_among;

/// The end of a name that may be a credential's, and what separates it from its value.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?xi-u)
        # A container runtime quotes a variable that it refuses, whatever its name.
        environment\ variable:?\ (?:\\*["'])? (?<variable>[\w.-]*)=
        | (?<name>(?:pass|pwd|secret|token|key|cred|sig|auth|jwt|cookie|dockerconfig)[\w.-]*)
          (?: (?<pair>  (?:\\*["'])? ,? \s* (?:\\*["'])? value (?:\\*["'])? :\ * | \]?:\ Invalid\ value:\ )
            | (?<equals> \ ==?\ | = | %3D )
            | (?<colon> (?:\\*["'])? :\ * )
            | \ + )"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// Words that follow a credential's name in ordinary messages.
const ORDINARY: &str = "true false null nil <nil> none empty missing required invalid expired unknown denied \
    forbidden unauthorized timeout eof x509 bearer basic is was must cannot and or flag not no";

pub(super) fn find(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            // Groups cost an allocation, and nearly every text has no match.
            let groups = ASSIGNMENT.captures_at(text, ASSIGNMENT.find_at(text, from)?.start())?;
            let found = credential(text, &groups);
            from = found.as_ref().map_or(groups.get(0)?.end(), |value| value.end);
            if found.is_some() {
                return found;
            }
        }
    })
}

/// The value of an assignment, if it is a credential.
fn credential(text: &[u8], groups: &Captures<'_>) -> Option<Range<usize>> {
    let start = groups.get(0)?.end();
    let name_end = groups.name("name").or(groups.name("variable"))?.range();
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.-".contains(byte);
    let name_start = name_end.start - text[..name_end.start].iter().rev().take_while(is_in_name).count();
    let name = str::from_utf8(&text[name_start..name_end.end]).ok()?;
    let before = &text[..name_start];
    let has = |group: &str| groups.name(group).is_some();
    let is_assigned = has("variable") || has("equals") || has("pair");
    if !(is_assigned || has("colon") || name.starts_with('-'))
        || !(has("variable") || is_credential_name(name))
    {
        return None;
    }

    if let Some(quote) = Quote::at_start(&text[start..]) {
        let inside = start + quote.backslashes + 1;
        let value = &text[inside..][..quote.length_of_content(&text[inside..])];
        // In `"bad token: " err="…"` the quote closes a message, and klog names a Secret as `secret="ns/name"`.
        let is_ordinary = value.starts_with(b" ") || (name == "secret" && is_object_reference(value));
        return (!is_ordinary).then_some(inside..inside + value.len());
    }
    let rest = &text[start..];
    let is_variable = has("variable") || (has("equals") && !name.contains(char::is_lowercase));
    let value = match Quote::at_end(before).filter(|_| is_variable) {
        Some(quote) => &rest[..quote.length_of_content(rest)],
        None => unquoted_value(before, rest),
    };
    let is_ordinary = match str::from_utf8(value) {
        Ok(word) if is_assigned => is_among(&word.to_ascii_lowercase(), "true false"),
        Ok(word) if is_among(&word.to_ascii_lowercase(), ORDINARY) => true,
        Ok(word) if has("colon") => {
            let is_quoted = text[name_end.end] != b':';
            let has_space = text[start - 1] == b' ';
            is_in_path(before, name, has_space || is_quoted)
                || word.starts_with(['{', '['])
                || (has_space
                    && (is_quoted || may_end_a_phrase(name))
                    && begins_a_phrase(word, &rest[word.len()..]))
        }
        _ => value.starts_with(b"-"),
    };
    (!is_ordinary).then_some(start..start + value.len())
}

/// Whether the name is part of an address, an image or a user, as in `system:serviceaccount:my-token:default`.
fn is_in_path(before: &[u8], name: &str, is_set_apart: bool) -> bool {
    before.ends_with(b"/") || (!is_set_apart && (name.contains(['-', '.']) || before.ends_with(b":")))
}

/// Whether it is a word, an object's name or a kind, as in `cannot get token: connection refused` and
/// `cannot watch *v1.Secret: failed to list`.
fn may_end_a_phrase(name: &str) -> bool {
    let last = name.rsplit('.').next().unwrap_or(name);
    let is_kind = last.starts_with(char::is_uppercase) && last.contains(char::is_lowercase);
    !name.contains('_')
        && (is_kind || !last.contains(char::is_uppercase))
        && !is_password(&name.to_lowercase())
}

/// Whether it is a plain word, or a Go package, and more words follow.
fn begins_a_phrase(word: &str, after: &[u8]) -> bool {
    let is_plain = word.chars().enumerate().all(|(at, letter)| match letter {
        'A'..='Z' => at == 0,
        _ => letter.is_ascii_lowercase() || "/'".contains(letter),
    });
    let is_count = word.len() < 3 && word.bytes().all(|byte| byte.is_ascii_digit());
    (is_plain || is_count) && word.len() < 20 && matches!(after, [b' ', _, ..] | [b':', b' ', ..])
}

fn is_object_reference(value: &[u8]) -> bool {
    value.contains(&b'/')
        && value.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.' | b'/'))
}

/// The value with which `rest` begins. What stands `before` its name tells which syntax it is in.
fn unquoted_value<'a>(before: &[u8], rest: &'a [u8]) -> &'a [u8] {
    let until = |ends: &[u8]| rest.iter().position(|byte| ends.contains(byte)).unwrap_or(rest.len());
    let word = || until(b" \t\r\n\"");
    let mut value = &rest[..match before.last() {
        Some(b'?' | b'&') => until(b"& \t\r\n\""),
        // In ADO, ODBC and JDBC strings a value may have spaces, and within braces also semicolons.
        Some(b';') if rest.starts_with(b"{") => return &rest[..rest.len().min(until(b"}\n") + 1)],
        Some(b';') => Some(until(b";\n\"")).filter(|&end| rest.get(end) != Some(&b'\n')).unwrap_or_else(word),
        _ => word(),
    }];
    while let [kept @ .., b',' | b';' | b':' | b')' | b']' | b'}' | b'\'' | b'\\'] = value {
        value = kept;
    }
    value
}

/// A quotation mark. Each time that the text around it is quoted again, it gets more backslashes.
#[derive(Clone, Copy)]
struct Quote {
    mark: u8,
    backslashes: usize,
}

impl Quote {
    fn at_start(text: &[u8]) -> Option<Self> {
        let backslashes = text.iter().take_while(|&&byte| byte == b'\\').count();
        text.get(backslashes).filter(|mark| b"\"'".contains(mark)).map(|&mark| Self { mark, backslashes })
    }

    fn at_end(text: &[u8]) -> Option<Self> {
        let (&mark, before) = text.split_last().filter(|(mark, _)| b"\"'".contains(mark))?;
        Some(Self { mark, backslashes: backslashes_at_end(before) })
    }

    /// The length of the quoted text after this mark. If no mark closes it, that is the rest of the text.
    fn length_of_content(self, text: &[u8]) -> usize {
        let closing = memchr::memchr_iter(self.mark, text).find_map(|at| {
            let backslashes = backslashes_at_end(&text[..at]) % (2 * self.backslashes + 2);
            (backslashes <= self.backslashes).then(|| at - backslashes)
        });
        closing.unwrap_or(text.len())
    }
}

fn backslashes_at_end(text: &[u8]) -> usize {
    text.iter().rev().take_while(|&&byte| byte == b'\\').count()
}
