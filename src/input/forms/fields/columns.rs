//! Recognises a CSV export, and what its columns hold.

use super::role::Role;

const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];
/// A title may stand above the column names.
const HEADING_ROWS: usize = 4;

/// The delimiter of a CSV text. A text is CSV if it has a row of column names, or if its first klog header
/// begins a field.
pub(crate) fn delimiter(head: &[u8], first_header: Option<usize>) -> Option<u8> {
    let before = &head[..first_header.unwrap_or(head.len())];
    let mut rows =
        before.split_inclusive(|&byte| byte == b'\n').take(HEADING_ROWS).filter(|row| row.ends_with(b"\n"));
    let named = rows.find_map(|row| {
        DELIMITERS.into_iter().find(|delimiter| {
            row.contains(delimiter)
                && !row.starts_with(b"{")
                && is_heading(row.split(|byte| byte == delimiter))
        })
    });
    named.or_else(|| {
        first_header?;
        let row = before.rsplit(|&byte| byte == b'\n').next()?;
        match row {
            _ if row.contains(&b'{') => None,
            [.., delimiter @ (b',' | b';' | b'\t'), b'"'] | [.., delimiter @ (b',' | b';')] => {
                Some(*delimiter)
            }
            // Some exports quote only the fields that contain a quote, and double that quote.
            _ if row == b"\"" || memchr::memmem::find(head, b"] \"\"").is_some() => {
                Some(if row.ends_with(b"\t") { b'\t' } else { b',' })
            }
            _ => None,
        }
    })
}

/// Whether the names are those of a table of records or of audit events.
pub(crate) fn is_heading<'a>(mut names: impl Iterator<Item = &'a [u8]>) -> bool {
    names.any(|name| column(name) == Role::Message || is_audit_column(name))
}

/// Whether this is the name of a column that only Azure's table of audit events has.
pub(crate) fn is_audit_column(name: &[u8]) -> bool {
    unquoted(name) == b"AuditId"
}

pub(crate) fn column(name: &[u8]) -> Role {
    Role::from_key(Role::Unknown, unquoted(name))
}

fn unquoted(name: &[u8]) -> &[u8] {
    let name = name.trim_ascii();
    name.strip_prefix(b"\"").and_then(|name| name.strip_suffix(b"\"")).unwrap_or(name)
}
