//! Cuts and scans CSV exports, with commas, semicolons or tabs. Each block begins with the row of column names.

use std::io;

use csv::{ByteRecord, Reader, ReaderBuilder};

use super::blocks::{Block, BlockFormat, Cut};
use super::lines;
use crate::input::forms::documents::audit;
use crate::input::forms::fields::Fields;
use crate::input::forms::fields::columns::{self, column};
use crate::input::forms::fields::role::Role;
use crate::input::forms::records::klog;
use crate::input::part::AuditForm;
use crate::input::record::Summarize;
use crate::input::unwrap::layout::Layout;
use crate::input::unwrap::scanner::{Context, Scanner};
use crate::input::unwrap::streams::ScannedBlock;

/// A title or a command may stand above the column names.
const HEADING_ROWS: usize = 16;

pub(super) struct CsvExport<'a> {
    pub layout: &'a Layout,
    pub delimiter: u8,
}

fn is_heading(row: &ByteRecord) -> bool {
    columns::is_heading(row.iter()) && row.iter().all(|name| klog::find(name).is_none())
}

/// Whether this is a line of a plain log that was appended to the table.
fn is_plain(row: &ByteRecord, text: &[u8], columns: &[Role]) -> bool {
    let may_hold_record =
        |first: &Role| matches!(first, Role::Message | Role::Unknown) && row.len() == columns.len();
    columns.first().is_some_and(|first| !may_hold_record(first))
        && !text.trim_ascii_start().starts_with(b"\"")
        && row.get(0).is_some_and(|first| klog::find(first).is_some())
}

impl CsvExport<'_> {
    fn rows<'t>(&self, text: &'t [u8]) -> Reader<&'t [u8]> {
        ReaderBuilder::new().delimiter(self.delimiter).has_headers(false).flexible(true).from_reader(text)
    }

    /// The line ends that are not within quotes. A quote counts only where it begins a field.
    fn row_ends(&self, text: &[u8]) -> Vec<usize> {
        let (mut ends, mut is_quoted, mut closed) = (Vec::new(), false, None);
        for at in memchr::memchr2_iter(b'"', b'\n', text) {
            match (text[at], is_quoted) {
                (b'\n', false) => ends.push(at),
                (b'\n', true) => {}
                (_, true) => (is_quoted, closed) = (false, Some(at + 1)),
                (_, false) => {
                    is_quoted =
                        at == 0 || closed == Some(at) || [self.delimiter, b'\n'].contains(&text[at - 1])
                }
            }
        }
        ends
    }
}

impl BlockFormat for CsvExport<'_> {
    fn cut(&self, text: &mut [u8]) -> io::Result<Option<Cut>> {
        let ends = self.row_ends(text);
        if ends.last().is_none_or(|&last| 2 * last < text.len()) {
            return Ok(None);
        }
        let starts = std::iter::once(0).chain(ends.iter().map(|end| end + 1));
        let mut first_rows = starts.zip(&ends).map(|(start, &end)| &text[start..=end]).take(HEADING_ROWS);
        let heading =
            first_rows.find(|row| self.rows(row).byte_records().flatten().any(|row| is_heading(&row)));
        let end = lines::between_records(text, &ends, self.layout) + 1;
        Ok(Some(Cut { end, opening: heading.unwrap_or_default().to_vec() }))
    }

    fn scan<F: Summarize>(&self, block: Block<'_>) -> ScannedBlock<F> {
        let line_ends = |text: &[u8]| memchr::memchr_iter(b'\n', text).count() as u64;
        let repeated_lines = line_ends(&block.text[..block.repeated]);
        let (mut scanner, mut rows) = (Scanner::new(self.layout), self.rows(block.text));
        let (mut row, mut fields, mut columns) = (ByteRecord::new(), Fields::default(), Vec::new());
        let (mut has_ended, mut event_names) = (false, None);
        while rows.read_byte_record(&mut row).unwrap_or(false) {
            let Some(start) = row.position() else { continue };
            let line = start.line().saturating_sub(repeated_lines).max(1);
            let text = &block.text[start.byte() as usize..rows.position().byte() as usize];
            if (columns.is_empty() || has_ended) && is_heading(&row) {
                (columns, has_ended) = (row.iter().map(column).collect(), false);
                event_names = row.iter().any(columns::is_audit_column).then(|| row.clone());
            } else if has_ended || is_plain(&row, text, &columns) {
                has_ended = true;
                scanner.lines(text, line);
            } else if let Some(names) = &event_names {
                let event = audit::row_as_json(names, &row);
                scanner.events(AuditForm::Nested, &[], event.as_bytes(), &Context::at(line));
            } else {
                fields.clear();
                for (index, field) in row.iter().enumerate() {
                    fields.set(columns.get(index).copied().unwrap_or(Role::Unnamed), field);
                }
                scanner.fields(&fields, &Context::at(line));
            }
        }
        scanner.finish(line_ends(block.text) - repeated_lines)
    }
}
