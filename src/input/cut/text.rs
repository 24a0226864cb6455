//! Reads one text: settles its encoding and framing, then has it scanned.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::document::Document;
use super::lines::{Lines, scan_block};
use super::table::Table;
use super::utf16::{self, UntilPlain};
use super::{blocks, values};
use crate::input::forms::clean::{Returns, has_bare_returns};
use crate::input::forms::dump::DocumentContent;
use crate::input::location::Location;
use crate::input::origin::Origin;
use crate::input::record::Fold;
use crate::input::unwrap::layout::{Framing, HEAD, Layout};
use crate::input::unwrap::lookalike::Lookalike;
use crate::input::unwrap::streams::Streams;

const UTF8_MARK: &[u8] = "\u{feff}".as_bytes();

/// One text, with the fold of each origin in it.
#[derive(Debug, Clone)]
pub(crate) struct Text<F> {
    pub location: Location,
    pub streams: Vec<(Origin, F)>,
    pub lookalike: Option<Lookalike>,
    /// Why it could not be read. It then has no streams.
    pub failure: Option<String>,
}

impl<F> Text<F> {
    pub fn failed(location: Location, cause: String, lookalike: Option<Lookalike>) -> Self {
        Self { location, streams: Vec::new(), lookalike, failure: Some(cause) }
    }
}

/// Reads the text that begins with `head`. `rest` is `None` when that is all of it.
pub(crate) fn read<F: Fold>(
    location: Location,
    mut head: Vec<u8>,
    rest: Option<&mut dyn Read>,
    block: usize,
) -> io::Result<Text<F>> {
    let mut streams = Streams::default();
    let encoding = utf16::encoding(&head);
    let lookalike = if encoding.is_some() || has_bare_returns(&head) {
        let mut nothing = io::empty();
        let bytes = Cursor::new(head).chain(rest.map_or(&mut nothing as &mut dyn Read, |rest| rest));
        scan_encoded(&mut BufReader::with_capacity(HEAD, bytes), encoding, block, &mut streams)?
    } else {
        if head.starts_with(UTF8_MARK) {
            head.drain(..UTF8_MARK.len());
        }
        scan(head, rest, block, &mut streams)?
    };
    Ok(Text { location, streams: streams.into_sorted(), lookalike, failure: None })
}

/// Without an encoding, it is UTF-8 with carriage returns for line ends.
fn scan_encoded<F: Fold>(
    bytes: &mut dyn BufRead,
    encoding: Option<&'static Encoding>,
    block: usize,
    streams: &mut Streams<F>,
) -> io::Result<Option<Lookalike>> {
    let mut scan_all = |text: &mut dyn Read| {
        let mut head = Vec::new();
        blocks::fill(text, &mut head, HEAD)?;
        scan(head, Some(text), block, streams)
    };
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(encoding).strip_bom(true);
    if encoding.is_none() {
        return scan_all(&mut Returns(decoder.build(bytes)));
    }
    let lookalike = scan_all(&mut decoder.build(UntilPlain::new(&mut *bytes)))?;
    if !bytes.fill_buf()?.is_empty() {
        scan_all(bytes)?;
    }
    Ok(lookalike)
}

fn scan<F: Fold>(
    mut head: Vec<u8>,
    rest: Option<&mut dyn Read>,
    block: usize,
    streams: &mut Streams<F>,
) -> io::Result<Option<Lookalike>> {
    let lookalike = Lookalike::of(&head);
    let layout = &Layout::sniff(&head);
    // It holds the messages as they are, but out of order and with repeats left out.
    if lookalike == Some(Lookalike::BinaryJournal) {
        return Ok(lookalike);
    }
    if layout.framing == Framing::Lines && rest.is_none() && head.len() <= block {
        return streams.append(scan_block(&head, layout)).map(|()| lookalike);
    }
    if let Framing::Json(start) = layout.framing {
        // The command that printed it may come first.
        head.iter_mut().take(start).filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    let mut nothing = io::empty();
    let text = &mut Cursor::new(head).chain(rest.unwrap_or(&mut nothing));
    match layout.framing {
        Framing::Lines => blocks::scan(text, &Lines(layout), block, streams)?,
        Framing::Json(_) => blocks::scan(text, &Document(layout), block, streams)?,
        Framing::Table(delimiter) => blocks::scan(text, &Table { layout, delimiter }, block, streams)?,
        Framing::Values(content) => {
            // The first bytes alone may have shown only kubectl's errors.
            if values::scan(text, content, block, streams)? && content == DocumentContent::Objects {
                return Ok(Some(Lookalike::Dump));
            }
        }
    }
    Ok(lookalike)
}
