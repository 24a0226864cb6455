//! Reads one file's text: decodes it, detects its layout, and scans it in blocks.

use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::json_export::JsonExport;
use super::lines::{Lines, scan_block};
use super::table::CsvExport;
use super::{blocks, lists};
use crate::input::forms::documents::dump::DocumentContent;
use crate::input::forms::wrappers::clean::{CarriageReturnReader, has_bare_returns, replace_returns};
use crate::input::location::Location;
use crate::input::origin::Origin;
use crate::input::record::Summarize;
use crate::input::unwrap::layout::{Framing, HEAD, Layout};
use crate::input::unwrap::non_log::NonLog;
use crate::input::unwrap::streams::Streams;

/// One file or archive member, with a summary for each origin in it.
#[derive(Debug, Clone)]
pub(crate) struct ScannedFile<F> {
    pub location: Location,
    pub streams: Vec<(Origin, F)>,
    pub non_log: Option<NonLog>,
    /// Why the file could not be read. It then has no streams.
    pub failure: Option<String>,
}

impl<F> ScannedFile<F> {
    pub fn failed(location: Location, cause: String, non_log: Option<NonLog>) -> Self {
        Self { location, streams: Vec::new(), non_log, failure: Some(cause) }
    }
}

/// The bytes are UTF-8, unless a byte order mark says that they are UTF-16.
pub(crate) fn read<F: Summarize>(location: Location, bytes: &mut dyn Read) -> io::Result<ScannedFile<F>> {
    let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    let (mut head, mut streams) = (Vec::new(), Streams::default());
    blocks::fill(&mut text, &mut head, HEAD)?;
    let non_log = if has_bare_returns(&head) {
        replace_returns(&mut head);
        scan(head, &mut CarriageReturnReader(text), &mut streams)?
    } else {
        scan(head, &mut text, &mut streams)?
    };
    Ok(ScannedFile { location, streams: streams.into_sorted(), non_log, failure: None })
}

fn scan<F: Summarize>(
    mut head: Vec<u8>,
    rest: &mut dyn Read,
    streams: &mut Streams<F>,
) -> io::Result<Option<NonLog>> {
    let non_log = NonLog::detect(&head);
    let layout = &Layout::detect(&head);
    // A binary journal holds readable messages, but out of order and without repeats, so it is not scanned.
    if non_log == Some(NonLog::BinaryJournal) {
        return Ok(non_log);
    }
    if layout.framing == Framing::Lines && head.len() < HEAD {
        return streams.append(scan_block(&head, layout)).map(|()| non_log);
    }
    if let Framing::Json(start) = layout.framing {
        // Blanks out a command that comes before the JSON, and keeps the line numbers.
        head.iter_mut().take(start).filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    let text = &mut Cursor::new(head).chain(rest);
    match layout.framing {
        Framing::Lines => blocks::scan(text, &Lines(layout), streams)?,
        Framing::Json(_) => blocks::scan(text, &JsonExport(layout), streams)?,
        Framing::Table(delimiter) => blocks::scan(text, &CsvExport { layout, delimiter }, streams)?,
        Framing::Lists(content) => {
            // The head may have had only kubectl's errors, so that only now is the file known to be a dump.
            if lists::scan(text, content, streams)? && content == DocumentContent::Objects {
                return Ok(Some(NonLog::Dump));
            }
        }
    }
    Ok(non_log)
}
