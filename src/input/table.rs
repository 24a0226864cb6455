//! CSV and its relatives, as log stores export them.

use std::io::{self, Read};

use super::entry::{Entry, Role};
use super::scanner::{Context, Scanner};
use super::{Fold, klog};

const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];
/// A title may stand above the column names.
const HEADING_ROWS: usize = 4;

/// The delimiter, if a row names a message column or the first record lies in a field.
pub(super) fn delimiter(head: &[u8], first_header: Option<usize>) -> Option<u8> {
    let before = &head[..first_header.unwrap_or(head.len())];
    let mut rows =
        before.split_inclusive(|&byte| byte == b'\n').take(HEADING_ROWS).filter(|row| row.ends_with(b"\n"));
    let named = rows.find_map(|row| {
        DELIMITERS.into_iter().find(|delimiter| {
            row.contains(delimiter)
                && !row.starts_with(b"{")
                && row.split(|byte| byte == delimiter).any(|name| column(name) == Role::Message)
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
            // Quoted only where the text has a quote, which is then doubled.
            _ if row == b"\"" || memchr::memmem::find(head, b"] \"\"").is_some() => {
                Some(if row.ends_with(b"\t") { b'\t' } else { b',' })
            }
            _ => None,
        }
    })
}

fn column(name: &[u8]) -> Role {
    let name = name.trim_ascii();
    Role::of(
        Role::Unknown,
        name.strip_prefix(b"\"").and_then(|name| name.strip_suffix(b"\"")).unwrap_or(name),
    )
}

pub(super) fn scan<F: Fold>(
    reader: impl Read,
    delimiter: u8,
    scanner: &mut Scanner<'_, F>,
    row_done: impl Fn(),
) -> io::Result<()> {
    let mut rows =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(reader);
    let (mut row, mut entry, mut columns) = (csv::ByteRecord::new(), Entry::default(), Vec::new());
    while rows.read_byte_record(&mut row)? {
        row_done();
        let is_heading = |row: &csv::ByteRecord| {
            row.iter().any(|name| column(name) == Role::Message)
                && row.iter().all(|name| klog::find(name).is_none())
        };
        if columns.is_empty() && is_heading(&row) {
            columns = row.iter().map(column).collect();
            continue;
        }
        entry.clear();
        for (index, field) in row.iter().enumerate() {
            entry.set(columns.get(index).copied().unwrap_or(Role::Unnamed), field);
        }
        scanner.entry(&entry, &Context::at(row.position().map_or(0, csv::Position::line)));
        scanner.check()?;
    }
    Ok(())
}
