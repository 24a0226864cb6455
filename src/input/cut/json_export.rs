//! Cuts a log export that is one JSON document, between the elements of a list.
//!
//! Each block repeats the beginnings of the objects around that list, because they hold labels. For example,
//! each block of `{"pod":"a","lines":[…]}` begins with `{"pod":"a","lines":[`.

use std::io;

use super::blocks::{Block, BlockFormat, Cut, MAX_BLOCK, MAX_VALUE};
use super::lines;
use crate::input::forms::fields::Fields;
use crate::input::forms::fields::json::{MAX_DEPTH, Sink, Stop, TOO_DEEP, Walker};
use crate::input::record::Summarize;
use crate::input::unwrap::layout::Layout;
use crate::input::unwrap::scanner::{Context, Scanner};
use crate::input::unwrap::streams::{JsonDamage, ScannedBlock};
use crate::input::utf8::lossy_text;

/// A list is cut only if it has this many elements. A shorter one may be the fields of one record.
const LONG_LIST: usize = 8;
/// How much of an object's beginning is repeated in each block, for the labels in it.
const MAX_REPEATED: usize = 16 << 10;
/// A block after the document's end begins with this, so that it is scanned as plain lines.
const NO_JSON: &[u8] = b"-\n";

pub(super) struct JsonExport<'a>(pub &'a Layout);

/// An array or object whose closing bracket has not come yet.
struct OpenValue {
    start: usize,
    /// The index in [`OpenValues::commas`] of its first comma.
    commas: usize,
}

/// The values that are open at the end of a text, outermost first. They are found by brackets and quotes alone.
#[derive(Default)]
struct OpenValues {
    levels: Vec<OpenValue>,
    /// The offsets at which top-level values end, and then those of the commas in each open value.
    commas: Vec<usize>,
    /// The offset at which the text stops being JSON, if it does.
    text: Option<usize>,
}

impl OpenValues {
    fn scan(text: &[u8]) -> io::Result<Self> {
        let (mut open, mut at) = (Self::default(), 0);
        while let Some(&byte) = text.get(at) {
            match byte {
                b' ' | b'\n' | b'\t' | b'\r' => {}
                b'{' | b'[' if open.levels.len() == MAX_DEPTH => return Err(io::Error::other(TOO_DEEP)),
                b'{' | b'[' => open.levels.push(OpenValue { start: at, commas: open.commas.len() }),
                _ if open.levels.is_empty() => return Ok(Self { text: Some(at), ..open }),
                b'"' => {
                    at = string_end(text, at + 1);
                    if text.get(at) == Some(&b'\n') {
                        return Ok(Self { text: Some(at), ..open });
                    }
                }
                b',' => open.commas.push(at),
                b'}' | b']' => open.close(at),
                _ => {}
            }
            at += 1;
        }
        Ok(open)
    }

    fn close(&mut self, at: usize) {
        self.commas.truncate(self.levels.pop().map_or(0, |level| level.commas));
        if self.levels.is_empty() {
            self.commas.push(at);
        }
    }

    /// The commas directly within the open value at this depth. Depth 0 gives the ends of the top-level values.
    fn commas_at(&self, depth: usize) -> &[usize] {
        let from = depth.checked_sub(1).map_or(0, |level| self.levels[level].commas);
        &self.commas[from..self.levels.get(depth).map_or(self.commas.len(), |inner| inner.commas)]
    }

    /// The text that reopens the outermost `depth` values in the next block.
    fn openings(&self, text: &[u8], depth: usize) -> Vec<u8> {
        let mut openings = Vec::new();
        for (index, level) in self.levels[..depth].iter().enumerate() {
            let commas = self.commas_at(index + 1);
            let last_repeated = commas
                .iter()
                .rfind(|&&comma| text[level.start] == b'{' && comma - level.start < MAX_REPEATED);
            openings.extend_from_slice(&text[level.start..=*last_repeated.unwrap_or(&level.start)]);
            if index + 1 < depth {
                let key = commas.last().unwrap_or(&level.start) + 1..self.levels[index + 1].start;
                openings.extend_from_slice(text[key].trim_ascii());
            }
        }
        openings
    }
}

/// The offset of the closing quote, or of the line end that breaks the string.
#[inline]
fn string_end(text: &[u8], mut at: usize) -> usize {
    while let Some(found) = text.get(at..).and_then(|rest| memchr::memchr3(b'"', b'\\', b'\n', rest)) {
        at += found;
        if text[at] != b'\\' {
            return at;
        }
        at += 2;
    }
    text.len()
}

impl BlockFormat for JsonExport<'_> {
    fn cut(&self, text: &mut [u8]) -> io::Result<Option<Cut>> {
        let open = OpenValues::scan(text)?;
        if let Some(from) = open.text {
            let end = lines::boundary(&text[from..], self.0);
            return Ok(end.map(|end| Cut { end: from + end, opening: NO_JSON.to_vec() }));
        }
        let is_list = |depth: usize| depth == 0 || text[open.levels[depth - 1].start] == b'[';
        let may_cut = |&depth: &usize| {
            let commas = open.commas_at(depth);
            let is_suitable = match text.len() {
                ..MAX_BLOCK => depth == 0 || (is_list(depth) && commas.len() >= LONG_LIST),
                MAX_BLOCK..MAX_VALUE => is_list(depth) || commas.len() >= LONG_LIST * LONG_LIST,
                MAX_VALUE.. => true,
            };
            is_suitable && commas.last().is_some_and(|&comma| 2 * comma >= text.len())
        };
        let Some(depth) = (0..=open.levels.len()).find(may_cut) else { return Ok(None) };
        let comma = lines::between_records(text, open.commas_at(depth), self.0);
        let opening = open.openings(text, depth);
        if depth > 0 {
            text[comma] = if is_list(depth) { b']' } else { b'}' };
        }
        Ok(Some(Cut { end: comma + 1, opening }))
    }

    fn scan<F: Summarize>(&self, block: Block<'_>) -> ScannedBlock<F> {
        // One stray byte would otherwise make all of the JSON invalid.
        let (text, repeated) = (lossy_text(block.text), lossy_text(&block.text[..block.repeated]).len());
        let text = text.as_bytes();
        let mut sink =
            ExportSink { scanner: Scanner::new(self.0), text, repeated, counted: repeated, line: 1 };
        let stop = Walker::default().walk(text, &mut sink).err();

        let end = match stop {
            Some(Stop::Text(at) | Stop::Invalid(at)) => at.clamp(sink.counted, text.len()),
            _ => text.len(),
        };
        sink.message_at(end);
        let ExportSink { mut scanner, line, .. } = sink;
        let damage = |is_cut_short| JsonDamage { line, is_cut_short, follows_records: scanner.has_records() };
        let damage = match stop {
            Some(Stop::Invalid(_)) => Some(damage(false)),
            Some(Stop::CutShort) if block.is_last => Some(damage(true)),
            _ => None,
        };
        let lines = scanner.lines(&text[end..], line);
        let scanned = scanner.finish(lines);
        let failure = scanned.failure.or((stop == Some(Stop::TooDeep)).then(|| TOO_DEEP.to_owned()));
        ScannedBlock { damage, failure, ..scanned }
    }
}

struct ExportSink<'a, F> {
    scanner: Scanner<'a, F>,
    text: &'a [u8],
    /// Values that end before this offset were already read in the previous block.
    repeated: usize,
    /// The offset up to which lines are counted. `line` is the line at that offset.
    counted: usize,
    line: u64,
}

impl<F: Summarize> Sink for ExportSink<'_, F> {
    fn fields(&mut self, fields: &Fields, offset: usize) {
        if offset > self.repeated {
            self.scanner.fields(fields, &Context::at(self.line));
        }
    }

    fn message_at(&mut self, offset: usize) {
        if let Some(passed) = self.text.get(self.counted..offset) {
            self.line += memchr::memchr_iter(b'\n', passed).count() as u64;
            self.counted = offset;
        }
    }
}
