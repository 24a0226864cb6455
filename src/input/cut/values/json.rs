//! Cuts one value of JSON or KYAML into its list's items, by its brackets and quotes alone.

use std::io::{self, BufRead};

use super::{Collected, Give, Input};
use crate::input::forms::dump::first_flow_key;
use crate::input::part::{Flaw, Slot, Syntax};

/// The keys under which Kubernetes, Azure and Google put a list's items.
const LISTS: [&str; 5] = ["\"items\"", " items", "\"records\"", "\"value\"", "\"entries\""];

#[derive(Default)]
struct Cutter {
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    /// The depth within the list, while it is open.
    list: Option<usize>,
    had_list: bool,
    envelope: Collected,
    item: Collected,
}

/// What a byte means for the cutting.
enum Delimiter {
    Opening,
    Closing,
    /// A string has a line end in it.
    Break,
}

/// Reads the object or array that comes next.
pub(super) fn document(input: &mut Input<'_>, give: Give<'_>) -> io::Result<()> {
    let mut cutter = Cutter::default();
    cutter.envelope.line = input.line;
    loop {
        let buffer = input.reader.fill_buf()?;
        if buffer.is_empty() {
            return cutter.broken(Flaw::CutShort, give);
        }
        let (length, mark) = cutter.next_mark(buffer, &mut input.line);
        let last = buffer[length - 1];
        cutter.collect(&buffer[..length]);
        input.reader.consume(length);
        match mark {
            Some(Delimiter::Opening) => cutter.open(last, input.line),
            Some(Delimiter::Closing) => cutter.close(give)?,
            Some(Delimiter::Break) => return cutter.broken(Flaw::Invalid, give),
            None => continue,
        }
        if cutter.depth == 0 {
            let slot = if cutter.had_list { Slot::List } else { Slot::Alone };
            return give_part(&mut cutter.envelope, slot, give);
        }
    }
}

fn give_part(part: &mut Collected, slot: Slot, give: Give<'_>) -> io::Result<()> {
    let syntax = if first_flow_key(&part.text).is_some() { Syntax::Flow } else { Syntax::Json };
    part.give(syntax, slot, give)
}

impl Cutter {
    /// How much of the text leads up to and through the next mark.
    fn next_mark(&mut self, text: &[u8], line: &mut u64) -> (usize, Option<Delimiter>) {
        let mut at = 0;
        while let Some(&byte) = text.get(at) {
            at += 1;
            *line += u64::from(byte == b'\n');
            match (self.is_in_string, byte) {
                // KYAML folds a long string with an escaped line end.
                _ if self.is_escaped => self.is_escaped = byte == b'\r',
                (_, b'"') => self.is_in_string = !self.is_in_string,
                (true, b'\\') => self.is_escaped = true,
                (true, b'\n') => return (at, Some(Delimiter::Break)),
                (true, _) => {
                    at += memchr::memchr3(b'"', b'\\', b'\n', &text[at..]).unwrap_or(text.len() - at)
                }
                (false, b'{' | b'[') => return (at, Some(Delimiter::Opening)),
                (false, b'}' | b']') => return (at, Some(Delimiter::Closing)),
                (false, _) => {}
            }
        }
        (at, None)
    }

    /// What lies between items is dropped.
    fn collect(&mut self, text: &[u8]) {
        match self.list {
            None => self.envelope.push(text),
            Some(list) if self.depth > list => self.item.push(text),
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
        LISTS.iter().any(|list| key.ends_with(list.as_bytes()))
    }

    fn close(&mut self, give: Give<'_>) -> io::Result<()> {
        if self.list == Some(self.depth) {
            self.list = None;
            if self.depth == 1 { self.envelope.text.clear() } else { self.envelope.push(b"]") }
        }
        self.depth -= 1;
        if self.list == Some(self.depth) {
            give_part(&mut self.item, Slot::Item, give)?;
        }
        Ok(())
    }

    fn broken(&mut self, flaw: Flaw, give: Give<'_>) -> io::Result<()> {
        let part = if self.item.text.is_empty() { &mut self.envelope } else { &mut self.item };
        give_part(part, Slot::Broken(flaw), give)
    }
}
