//! Recognises audit events. A native event is JSON as the apiserver writes it. A legacy event is in the old
//! text format. A nested event is inside the JSON of a collector or a cloud.

use std::sync::LazyLock;

use aho_corasick::packed;
use csv::ByteRecord;
use memchr::memmem::{self, Finder};

use crate::input::part::AuditForm;
use crate::input::utf8::lossy_text;

/// How the apiserver begins an event.
pub(crate) const AUDIT_EVENT: &str = "{\"kind\":\"Event\",\"apiVersion\":\"audit.k8s.io/";
const BATCH: &[u8] = b"{\"kind\":\"EventList\",\"apiVersion\":\"audit.k8s.io/";
const API_VERSION: &str = "audit.k8s.io/v1";
const LEGACY_MARK: &str = " AUDIT: id=";
/// A key of an event, of a row from AKS and of an entry from GKE. The quotes rule out a match inside a JSON
/// string.
const KEY_NAMES: [&str; 3] = ["\"auditID\"", "\"AuditId\"", "\"protoPayload\""];

static VERSION: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(API_VERSION));
static LEGACY: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(LEGACY_MARK));
static KEYS: LazyLock<[Finder<'static>; 3]> = LazyLock::new(|| KEY_NAMES.map(Finder::new));
/// `None` on a processor without the vector instructions that it needs.
static ANY_MARK: LazyLock<Option<packed::Searcher>> =
    LazyLock::new(|| packed::Searcher::new([API_VERSION, LEGACY_MARK].iter().chain(&KEY_NAMES)));

/// Rules out events of any form in one pass, where [`begins_in`] and [`is_nested_in`] take five.
pub(crate) fn may_be_in(text: &[u8]) -> bool {
    ANY_MARK.as_ref().is_none_or(|marks| marks.find(text).is_some())
}

/// Whether the text begins with a native event.
#[inline]
pub(crate) fn is_native(text: &[u8]) -> bool {
    text.starts_with(AUDIT_EVENT.as_bytes())
}

/// Whether the text has a native event that is not inside a string.
pub(crate) fn has_native(text: &[u8]) -> bool {
    memmem::find(text, AUDIT_EVENT.as_bytes()).is_some()
}

/// Whether a line of an audit log is the end of an event whose beginning is lost.
pub(crate) fn is_event_tail(line: &[u8]) -> bool {
    !is_native(line) && memmem::find(line, b"\"stageTimestamp\":\"").is_some() && !has_native(line)
}

/// Whether the text begins with an `EventList`, as an audit webhook receives it.
pub(crate) fn is_batch(text: &[u8]) -> bool {
    text.starts_with(BATCH)
}

pub(crate) fn is_legacy(line: &[u8]) -> bool {
    LEGACY.find(&line[..line.len().min(512)]).is_some()
}

/// Whether a native or legacy event begins anywhere in the text, even inside a string.
pub(crate) fn begins_in(text: &[u8]) -> bool {
    VERSION.find(text).is_some() || LEGACY.find(text).is_some()
}

/// Whether the JSON has an event among its values. `auditID` alone is not enough, since the apiserver's own
/// JSON log has that key too.
pub(crate) fn is_nested_in(json: &[u8]) -> bool {
    let [event, vendors @ ..] = &*KEYS;
    (event.find(json).is_some() && memmem::find(json, b"\"stage\"").is_some())
        || vendors.iter().any(|key| key.find(json).is_some())
}

/// Turns a CSV row of Azure's audit table into the JSON that Azure would export. The portal adds ` [UTC]` to
/// some column names.
pub(crate) fn row_as_json(names: &ByteRecord, row: &ByteRecord) -> String {
    let cells = names.iter().zip(row).map(|(name, cell)| {
        let name = name.strip_suffix(b" [UTC]").unwrap_or(name);
        (lossy_text(name), lossy_text(cell))
    });
    serde_json::Value::from_iter(cells).to_string()
}

/// The cluster that GKE or AKS names in an event's JSON.
pub(crate) fn cluster(json: &[u8]) -> &[u8] {
    let value = |key: &str| {
        let after = &json[memmem::rfind(json, key.as_bytes())? + key.len()..];
        after.split(|&byte| byte == b'"').nth(1)
    };
    value("\"cluster_name\":").or_else(|| value("\"_ResourceId\":")).unwrap_or_default()
}

/// The form of the events in this JSON, if it has any. The search for nested events is slow, so it is done only
/// if `may_nest`.
#[inline]
pub(crate) fn json_form(json: &[u8], may_nest: bool) -> Option<AuditForm> {
    if is_native(json) {
        return Some(AuditForm::Native);
    }
    (may_nest && is_nested_in(json)).then_some(AuditForm::Nested)
}
