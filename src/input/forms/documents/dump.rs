//! Tells whether a text is made of documents that hold objects or audit events, and where one begins.

use super::keys::LeadingKeys;
use super::{audit, client};
use crate::input::forms::lines::lines_with_ends;
use crate::input::forms::records::klog;
use crate::input::record::Level;
use crate::input::utf8::lossy_text;

/// How many lines may stand before the first document, beside kubectl's own messages.
const MAX_OTHER_LINES: usize = 8;
/// YAML is slow to parse, and nearly every object shows what it is within this many bytes.
const YAML_SAMPLE: usize = 512;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// What the documents of a text hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum DocumentContent {
    Objects,
    Events,
}

/// A line without leading byte order marks, which concatenating files leaves behind.
pub(crate) fn without_marks(mut line: &[u8]) -> &[u8] {
    while let Some(rest) = line.strip_prefix(BYTE_ORDER_MARK) {
        line = rest;
    }
    line
}

/// Whether a line has nothing but space, a comment, or a mark between YAML documents.
pub(crate) fn is_blank(line: &[u8]) -> bool {
    matches!(after_separator(line), [] | [b'#' | b'%', ..])
}

/// What a line has after its indent and any `---`.
pub(crate) fn after_separator(line: &[u8]) -> &[u8] {
    let line = without_marks(line).trim_ascii_start();
    line.strip_prefix(b"---").unwrap_or(line).trim_ascii_start()
}

/// The key with which this YAML begins, and what follows its colon. Kubernetes' keys begin in lower case.
pub(crate) fn yaml_key(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (key, rest) = text.split_at(text.iter().take(64).position(|&byte| byte == b':')?);
    let key = match key.trim_ascii_end() {
        [b'"', key @ .., b'"'] | [b'\'', key @ .., b'\''] | key => key,
    };
    let is_key = key.first()?.is_ascii_lowercase()
        && key.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte))
        && rest.get(1).is_none_or(u8::is_ascii_whitespace);
    is_key.then(|| (key, &rest[1..]))
}

/// Whether a line, without its indent, opens a mapping or a list of them.
pub(crate) fn opens_yaml(line: &[u8]) -> bool {
    let entry = line.strip_prefix(b"- ").unwrap_or(line).trim_ascii_start();
    (line.trim_ascii() == b"-" || yaml_key(entry).is_some()) && !client::is_message(line)
}

/// Whether the text opens an object of JSON or KYAML, or a list of objects. `[INFO]` does not.
pub(crate) fn opens_brackets(text: &[u8]) -> bool {
    match text {
        [b'[', rest @ ..] => matches!(rest.trim_ascii_start(), [] | [b'{' | b']', ..]),
        _ => text.starts_with(b"{"),
    }
}

/// Whether the text opens a mapping in KYAML, whose keys have no quotes.
pub(crate) fn is_flow(text: &[u8]) -> bool {
    let first = text.iter().find(|byte| !byte.is_ascii_whitespace() && !b"[{".contains(byte));
    first.is_some_and(|first| first.is_ascii_alphabetic() || *first == b'#')
}

/// Whether the head has nothing but kubectl's messages. Its last line is ignored, since it may be cut short.
pub(crate) fn has_only_messages(head: &[u8]) -> bool {
    let mut lines = head.split(|&byte| byte == b'\n').rev().skip(1).peekable();
    lines.peek().is_some() && lines.all(|line| client::is_message(without_marks(line)) || is_blank(line))
}

/// What a line near the beginning of a text shows.
enum LineFinding {
    Holds(DocumentContent),
    /// The text is a log with a JSON value on each line.
    IsLog,
    /// The line begins a document of some other kind, such as a kubeconfig.
    OtherDocument,
    Nothing,
}

/// What the documents at the beginning of a text hold. Audit events that have a line each are not documents.
pub(crate) fn content(head: &[u8], is_one_document: bool) -> Option<DocumentContent> {
    let (mut line_end, mut other_lines, mut is_in_other_document) = (0, 0, false);
    for whole_line in lines_with_ends(head) {
        let (line, line_start) = (after_separator(whole_line), line_end);
        line_end += whole_line.len();
        is_in_other_document &= !whole_line.starts_with(b"---") && !opens_brackets(whole_line);
        if is_in_other_document || is_blank(line) || may_be_from_kubectl(line) {
            is_in_other_document &= !whole_line.starts_with(b"}");
            continue;
        }
        let rest = &head[line_end - line.len()..];
        let finding = if opens_brackets(rest) && !is_flow(rest) {
            examine_json(head, rest, line, is_one_document)
        } else if opens_brackets(rest) || opens_yaml(line) {
            examine_yaml(&lossy_text(&head[line_start..]))
        } else {
            LineFinding::Nothing
        };
        match finding {
            LineFinding::Holds(content) => return Some(content),
            LineFinding::IsLog => return None,
            LineFinding::OtherDocument => is_in_other_document = true,
            LineFinding::Nothing => {}
        }
        other_lines += 1;
        if other_lines == MAX_OTHER_LINES {
            break;
        }
    }
    None
}

/// `json` is the rest of `head` from where the document begins.
fn examine_json(head: &[u8], json: &[u8], first_line: &[u8], is_one_document: bool) -> LineFinding {
    if audit::is_native(json) {
        return LineFinding::IsLog;
    }
    let keys = LeadingKeys::from_json(&lossy_text(json));
    let lists_events = keys.api_version.starts_with("audit.k8s.io/") || keys.has("items.auditID");
    let has_events = || audit::is_nested_in(head);
    if lists_objects(&keys) && !lists_events {
        LineFinding::Holds(DocumentContent::Objects)
    } else if (audit::is_batch(json) || is_one_document) && has_events() {
        LineFinding::Holds(DocumentContent::Events)
    } else if first_line.trim_ascii_end().ends_with(b"}") || has_events() {
        LineFinding::IsLog
    } else if keys.paths.is_empty() {
        LineFinding::Nothing
    } else {
        LineFinding::OtherDocument
    }
}

fn examine_yaml(yaml: &str) -> LineFinding {
    if lists_objects(&LeadingKeys::from_yaml(whole_lines(yaml, YAML_SAMPLE))) {
        return LineFinding::Holds(DocumentContent::Objects);
    }
    let keys = LeadingKeys::from_yaml(yaml);
    if keys.has("protoPayload") {
        LineFinding::Holds(DocumentContent::Events)
    } else if lists_objects(&keys) {
        LineFinding::Holds(DocumentContent::Objects)
    } else if keys.paths.len() > 1 {
        LineFinding::OtherDocument
    } else {
        LineFinding::Nothing
    }
}

/// kubectl logs warnings and errors from more Go files than can be listed.
fn may_be_from_kubectl(line: &[u8]) -> bool {
    client::is_message(line) || klog::header(line).is_some_and(|header| header.level != Level::Info)
}

fn whole_lines(text: &str, most: usize) -> &str {
    &text[..memchr::memrchr(b'\n', &text.as_bytes()[..most.min(text.len())]).unwrap_or(0)]
}

/// Whether these are the keys of an object, of a list of objects, of what `helm list` prints, or of a record
/// of the server's version.
fn lists_objects(keys: &LeadingKeys) -> bool {
    let is_object = |parent: &str| {
        let has = |key: &str| keys.has(&format!("{parent}{key}"));
        ((has("apiVersion") || has("kind")) && (has("metadata") || has("items")))
            || has("metadata.resourceVersion")
            // In a long object, `kind` and `metadata` may come after the end of the head.
            || (has("spec") && !keys.is_complete)
    };
    let is_release = keys.has("revision") && (keys.has("chart") || keys.has("app_version"));
    // `kubectl version`, `/version`, and the files of troubleshoot.sh and of Rancher's support bundle.
    let version_keys = [
        ["clientVersion", "serverVersion"],
        ["minor", "gitVersion"],
        ["info", "string"],
        ["bundleversion", "kubernetesversion"],
    ];
    keys.paths.first().is_some_and(|first| first == "apiVersion")
        || is_object("")
        || is_object("items.")
        || is_release
        || version_keys.iter().any(|pair| pair.iter().all(|key| keys.has(key)))
}
