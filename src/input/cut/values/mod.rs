//! Documents that list objects or audit events, which are cut into their items. Logs may lie between the
//! documents, as in `kubectl cluster-info dump`.

mod json;
mod yaml;

use std::io::{self, BufRead, BufReader, Read};

use super::blocks;
use super::lines::Lines;
use crate::input::forms::audit;
use crate::input::forms::dump::{self, Holding};
use crate::input::part::{Flaw, MAX_OBJECT, Part, Slot, Syntax};
use crate::input::record::Fold;
use crate::input::unwrap::layout::{HEAD, Layout};
use crate::input::unwrap::scanner::{Context, Scanner};
use crate::input::unwrap::streams::Streams;

type Give<'a> = &'a mut dyn FnMut(&Part<'_>) -> io::Result<()>;

/// The text of a part while it is read.
#[derive(Default)]
struct Collected {
    text: Vec<u8>,
    line: u64,
}

impl Collected {
    fn push(&mut self, bytes: &[u8]) {
        if self.text.len() <= MAX_OBJECT {
            self.text.extend_from_slice(bytes);
        }
    }

    fn give(&mut self, syntax: Syntax, slot: Slot, give: Give<'_>) -> io::Result<()> {
        let slot = if self.text.len() > MAX_OBJECT { Slot::Broken(Flaw::TooLarge) } else { slot };
        give(&Part { text: &self.text, syntax, slot, line: self.line })?;
        self.text.clear();
        Ok(())
    }
}

/// A text, and how far it has been read.
struct Input<'a> {
    reader: BufReader<&'a mut dyn Read>,
    /// The line that `reader` is in, from 1.
    line: u64,
    /// What was last taken from it: a line, or the beginning of a very long one.
    held: Vec<u8>,
    held_line: u64,
}

impl Input<'_> {
    /// Returns whether there was another line.
    fn next_line(&mut self) -> io::Result<bool> {
        self.held.clear();
        self.held_line = self.line;
        self.reader.by_ref().take(MAX_OBJECT as u64 + 1).read_until(b'\n', &mut self.held)?;
        self.line += u64::from(self.held.ends_with(b"\n"));
        Ok(!self.held.is_empty())
    }
}

/// Reads as the text would with its documents blanked out, and hands their parts to a scanner.
struct Sieve<'a, F> {
    input: Input<'a>,
    holding: Holding,
    scanner: Scanner<'a, F>,
    /// How much of the held line has been passed on, and how many line ends in all.
    passed: usize,
    passed_lines: u64,
    is_in_log: bool,
}

impl<F: Fold> Read for Sieve<'_, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.passed == self.input.held.len() {
            self.next_text()?;
        }
        let blank_lines = self.input.held_line.saturating_sub(self.passed_lines + 1);
        if blank_lines > 0 && !self.input.held.is_empty() {
            let count = io::repeat(b'\n').take(blank_lines).read(buffer)?;
            self.passed_lines += count as u64;
            return Ok(count);
        }
        let count = (&self.input.held[self.passed..]).read(buffer)?;
        self.passed += count;
        self.passed_lines += u64::from(buffer[..count].ends_with(b"\n"));
        Ok(count)
    }
}

impl<F: Fold> Sieve<'_, F> {
    /// Goes on to the next line that is in no document, if there is one.
    fn next_text(&mut self) -> io::Result<()> {
        let Self { input, holding, scanner, is_in_log, .. } = self;
        let give = &mut |part: &Part<'_>| hand_over(part, *holding, scanner);
        self.passed = 0;
        loop {
            if !*is_in_log && matches!(input.reader.fill_buf()?, [b'{' | b'[', ..]) {
                json::document(input, give)?;
                continue;
            }
            input.next_line()?;
            while !*is_in_log && dump::opens_yaml(&input.held).is_some() {
                yaml::document(input, give)?;
            }
            // A log that has no last line end runs into the mark that closes it.
            if input.held.trim_ascii_end().ends_with(b" ====") {
                *is_in_log = memchr::memmem::find(&input.held, b"==== END logs").is_none()
                    && (*is_in_log || input.held.starts_with(b"==== START logs"));
            }
            return Ok(());
        }
    }
}

fn hand_over<F: Fold>(part: &Part<'_>, holding: Holding, scanner: &mut Scanner<'_, F>) -> io::Result<()> {
    let cx = Context::at(part.line);
    let damaged = |flaw: Flaw| io::Error::other(format!("{flaw} at line {}; export it again", part.line));
    match (holding, part.syntax, part.slot) {
        (Holding::Objects, ..) if !audit::is_native(part.text) => scanner.part(part),
        (.., Slot::List) => {}
        (.., Slot::Broken(flaw)) if !audit::is_native(part.text) => return Err(damaged(flaw)),
        (_, Syntax::Json, _) => _ = scanner.json(&[], part.text, &cx),
        (_, Syntax::Yaml | Syntax::Flow, _) => {
            let entry = part.parse::<serde_json::Value>().map_err(damaged)?;
            scanner.json(&[], entry.to_string().as_bytes(), &cx);
        }
    }
    scanner.check()
}

pub(super) fn scan<F: Fold>(
    text: &mut dyn Read,
    holding: Holding,
    block: usize,
    streams: &mut Streams<F>,
) -> io::Result<()> {
    let layout = Layout { has_nested_events: holding == Holding::Events, ..Layout::default() };
    let input =
        Input { reader: BufReader::with_capacity(HEAD, text), line: 1, held: Vec::new(), held_line: 1 };
    let scanner = Scanner::new(&layout);
    let mut sieve = Sieve { input, holding, scanner, passed: 0, passed_lines: 0, is_in_log: false };
    blocks::scan(&mut sieve, &Lines(&layout), block, streams)?;
    streams.add_numbered(sieve.scanner.finish(0))
}
