//! How the documents that hold objects or audit events begin.

use memchr::memmem;

use super::audit;

/// A command and its warnings may stand before a document.
const PREAMBLE: usize = 8;
/// What comes first of an object or a list, as Go writes it or with its keys sorted.
const FIRST_KEYS: [&[u8]; 4] = [b"apiVersion", b"kind", b"items", b"metadata"];

/// What the documents of a text hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Holding {
    Objects,
    Events,
}

/// The key with which a line of YAML begins at the margin. Kubernetes' keys begin in lower case.
pub(crate) fn yaml_key(line: &[u8]) -> Option<&[u8]> {
    let (key, rest) =
        line.split_at(line.iter().position(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_')?);
    let is_key =
        key.first()?.is_ascii_lowercase() && matches!(rest, [b':'] | [b':', b' ' | b'\r' | b'\n', ..]);
    is_key.then_some(key)
}

/// Whether a line opens a mapping, or a list of them.
pub(crate) fn opens_yaml(line: &[u8]) -> Option<&[u8]> {
    yaml_key(line.strip_prefix(b"- ").unwrap_or(line))
}

/// The key with which a mapping begins, if it is written as KYAML.
pub(crate) fn first_flow_key(text: &[u8]) -> Option<&[u8]> {
    let is_alone =
        |rest: &&[u8]| rest.iter().take_while(|byte| byte.is_ascii_whitespace()).any(|&byte| byte == b'\n');
    let rest = text.strip_prefix(b"{").filter(is_alone)?;
    yaml_key(rest.trim_ascii_start())
}

fn first_json_key(text: &[u8]) -> Option<&[u8]> {
    let object = text.strip_prefix(b"[").map_or(text, <[u8]>::trim_ascii_start);
    object.strip_prefix(b"{")?.trim_ascii_start().strip_prefix(b"\"")?.split(|&byte| byte == b'"').next()
}

/// What the document with which a text begins holds. Events that have a line each need no document.
pub(crate) fn holding(head: &[u8], is_one_document: bool) -> Option<Holding> {
    let has = |text: &str| memmem::find(head, text.as_bytes()).is_some();
    let mut at = 0;
    let lines = head.split_inclusive(|&byte| byte == b'\n').map(|line| {
        at += line.len();
        (line, &head[at - line.len()..])
    });
    for (line, rest) in lines.filter(|(line, _)| !matches!(line.trim_ascii(), [] | [b'#', ..])).take(PREAMBLE)
    {
        if let Some(key) = first_json_key(rest) {
            if audit::is_nested_in(head) || audit::is_native(rest) {
                return (audit::is_batch(rest) || (is_one_document && !audit::is_native(rest)))
                    .then_some(Holding::Events);
            }
            let is_object =
                FIRST_KEYS.contains(&key) && (has("\"apiVersion\"") || has("\"resourceVersion\""));
            return (is_object || (has("\"app_version\"") && has("\"revision\"")))
                .then_some(Holding::Objects);
        }
        match opens_yaml(line).or_else(|| first_flow_key(rest)) {
            Some(key) if FIRST_KEYS.contains(&key) || key == b"app_version" => return Some(Holding::Objects),
            Some(_) if has("\nprotoPayload:") => return Some(Holding::Events),
            _ => {}
        }
    }
    None
}
