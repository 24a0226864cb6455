//! A row of Azure's AKSAudit table, whose columns are an event's fields under other names.

use jiff::civil::DateTime;
use serde_json::{Map, Value};

use super::{Take, Unreadable, first, native};

const COLUMNS: [(&str, &str); 13] = [
    ("Stage", "stage"),
    ("RequestUri", "requestURI"),
    ("Verb", "verb"),
    ("User", "user"),
    ("ImpersonatedUser", "impersonatedUser"),
    ("UserAgent", "userAgent"),
    ("ObjectRef", "objectRef"),
    ("ResponseStatus", "responseStatus"),
    ("RequestObject", "requestObject"),
    ("ResponseObject", "responseObject"),
    ("Annotations", "annotations"),
    ("TimeGenerated", "timestamp"),
    ("StageReceivedTime", "stageTimestamp"),
];

/// The portal's CSV has times as its language writes them.
const PORTAL_TIMES: [&str; 2] = ["%m/%d/%Y, %I:%M:%S%.f %p", "%d/%m/%Y, %H:%M:%S%.f"];

fn iso_time(cell: &str) -> Option<String> {
    PORTAL_TIMES
        .iter()
        .find_map(|format| DateTime::strptime(format, cell).ok())
        .map(|time| format!("{time}Z"))
}

pub(super) fn read(text: &str, take: Take<'_>) -> Result<(), Unreadable> {
    let mut row: Map<String, Value> = first(text)?;
    let fields = COLUMNS.iter().filter_map(|(column, field)| {
        // `az` prints every cell as a string, and an empty one as `None`.
        let value = match row.remove(*column)? {
            Value::String(cell) if cell.starts_with('{') => serde_json::from_str(&cell).ok()?,
            Value::String(cell) if cell.is_empty() || cell == "None" => return None,
            Value::String(cell) if column.contains("Time") => Value::String(iso_time(&cell).unwrap_or(cell)),
            Value::Null => return None,
            value => value,
        };
        Some(((*field).to_owned(), value))
    });
    native::read(&Value::Object(fields.collect()).to_string(), take)
}
