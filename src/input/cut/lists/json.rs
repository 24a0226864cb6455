//! Cuts one value of JSON or KYAML into its list's items, by its brackets and quotes alone.

use std::io;

use super::source::NumberedReader;
use super::{PartText, Receiver};
use crate::input::forms::documents::dump::{DocumentContent, is_flow};
use crate::input::forms::wrappers::clean::find_zeros;
use crate::input::part::{Flaw, Slot, Syntax};

/// The key under which Kubernetes puts a list's items, in JSON and in KYAML.
const OBJECT_LISTS: &[&str] = &["\"items\"", " items", "\titems", "\nitems"];
/// The keys under which Kubernetes, Azure and Google put audit events.
const EVENT_LISTS: &[&str] = &["\"items\"", "\"records\"", "\"value\"", "\"entries\""];

#[derive(Default)]
struct JsonCutter {
    list_keys: &'static [&'static str],
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    is_in_comment: bool,
    /// The depth within the list, while it is open.
    list: Option<usize>,
    had_list: bool,
    envelope: PartText,
    item: PartText,
}

/// What a byte means for the format.
enum Delimiter {
    Opening,
    Closing,
    /// A string has a line end in it.
    Break,
}

/// Reads the object or array that comes next.
pub(super) fn document(
    source: &mut NumberedReader<'_>,
    content: DocumentContent,
    receiver: Receiver<'_>,
) -> io::Result<()> {
    let list_keys = if content == DocumentContent::Objects { OBJECT_LISTS } else { EVENT_LISTS };
    let mut cutter = JsonCutter { list_keys, ..JsonCutter::default() };
    cutter.envelope.line = source.line;
    loop {
        let buffer = source.bytes().fill_buf()?;
        if buffer.is_empty() {
            return cutter.broken(Flaw::CutShort, receiver);
        }
        let (length, line_ends, delimiter) = cutter.next_delimiter(buffer);
        let last = buffer[length - 1];
        cutter.collect(&buffer[..length]);
        source.bytes().consume(length);
        source.line += line_ends;
        match delimiter {
            Some(Delimiter::Opening) => cutter.open(last, source.line),
            Some(Delimiter::Closing) => cutter.close(receiver)?,
            Some(Delimiter::Break) => return cutter.broken(Flaw::Invalid, receiver),
            None => continue,
        }
        if cutter.depth == 0 {
            let slot = if cutter.had_list { Slot::List } else { Slot::Alone };
            // Another document may follow on the same line.
            let spaces = source.bytes().fill_buf()?.iter().take_while(|&&byte| byte == b' ').count();
            source.bytes().consume(spaces);
            return send_part(&mut cutter.envelope, slot, receiver);
        }
    }
}

fn send_part(part: &mut PartText, slot: Slot, receiver: Receiver<'_>) -> io::Result<()> {
    let syntax = if is_flow(&part.text) { Syntax::Flow } else { Syntax::Json };
    part.send(syntax, slot, receiver)
}

/// How much of a string comes before its end, an escape or a line end.
fn plain_length(text: &[u8]) -> usize {
    memchr::memchr3(b'"', b'\\', b'\n', text).unwrap_or(text.len())
}

/// Counts in fours, and leaves the last few.
fn leading_spaces(text: &[u8]) -> usize {
    4 * text.as_chunks::<4>().0.iter().take_while(|&chunk| chunk == b"    ").count()
}

impl JsonCutter {
    /// How many bytes and line ends there are up to the end of the next delimiter, and which it is.
    fn next_delimiter(&mut self, text: &[u8]) -> (usize, u64, Option<Delimiter>) {
        let (mut at, mut line_ends) = (0, 0);
        // The brackets within an item are only counted.
        let item_depth = self.list.map_or(usize::MAX, |list| list + 1);
        while let Some(&byte) = text.get(at) {
            at += 1;
            line_ends += u64::from(byte == b'\n');
            match (self.is_in_string, byte) {
                // KYAML folds a long string with an escaped line end.
                _ if self.is_escaped => self.is_escaped = byte == b'\r',
                _ if self.is_in_comment => self.is_in_comment = byte != b'\n',
                (false, b'#') => self.is_in_comment = true,
                (false, b'"') => {
                    at += plain_length(&text[at..]);
                    self.is_in_string = text.get(at) != Some(&b'"');
                    at += usize::from(!self.is_in_string);
                }
                (true, b'"') => self.is_in_string = false,
                (true, b'\\') => self.is_escaped = true,
                (true, b'\n') => return (at, line_ends, Some(Delimiter::Break)),
                (true, _) => at += plain_length(&text[at..]),
                (false, b'{' | b'[') if self.depth >= item_depth => self.depth += 1,
                (false, b'}' | b']') if self.depth > item_depth => self.depth -= 1,
                (false, b'{' | b'[') => return (at, line_ends, Some(Delimiter::Opening)),
                (false, b'}' | b']') => return (at, line_ends, Some(Delimiter::Closing)),
                // Indentation is most of what kubectl writes.
                (false, b'\n') => at += leading_spaces(&text[at..]),
                (false, _) => {}
            }
        }
        (at, line_ends, None)
    }

    /// Adds bytes to the open item or to the envelope. Commas and spaces between items are dropped, but a block
    /// of zeros there is kept, since it shows that the list is damaged.
    fn collect(&mut self, text: &[u8]) {
        match self.list {
            None => self.envelope.push(text),
            Some(list) if self.depth > list => self.item.push(text),
            Some(_) if find_zeros(text).is_some() => self.envelope.push(text),
            Some(_) => {}
        }
    }

    fn open(&mut self, bracket: u8, line: u64) {
        if self.list == Some(self.depth) {
            self.item.line = line;
            self.item.push(&[bracket]);
        }
        self.depth += 1;
        if bracket == b'['
            && self.list.is_none()
            && (self.depth == 1 || (self.depth == 2 && self.is_at_list()))
        {
            (self.list, self.had_list) = (Some(self.depth), true);
        }
    }

    fn is_at_list(&self) -> bool {
        let before = self.envelope.text.strip_suffix(b"[").map(<[u8]>::trim_ascii_end);
        let key = before.and_then(|before| before.strip_suffix(b":")).unwrap_or_default().trim_ascii_end();
        self.list_keys.iter().any(|list| key.ends_with(list.as_bytes()))
    }

    fn close(&mut self, receiver: Receiver<'_>) -> io::Result<()> {
        if self.list == Some(self.depth) {
            self.list = None;
            let is_bare = self.envelope.text == b"[";
            if is_bare { self.envelope.text.clear() } else { self.envelope.push(b"]") }
        }
        self.depth -= 1;
        if self.list == Some(self.depth) {
            send_part(&mut self.item, Slot::Item, receiver)?;
        }
        Ok(())
    }

    fn broken(&mut self, flaw: Flaw, receiver: Receiver<'_>) -> io::Result<()> {
        let part = if self.item.text.is_empty() { &mut self.envelope } else { &mut self.item };
        send_part(part, Slot::Broken(flaw), receiver)
    }
}
