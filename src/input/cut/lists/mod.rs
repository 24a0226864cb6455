//! Cuts the documents that list objects or audit events into their items. Logs may lie between the
//! documents, as in `kubectl cluster-info dump`, and so may kubectl's own messages.

mod json;
mod source;
mod yaml;

use std::io::{self, Read};

use self::source::NumberedReader;
use super::blocks;
use super::lines::Lines;
use crate::input::forms::documents::dump::{self, DocumentContent};
use crate::input::forms::documents::{audit, client};
use crate::input::forms::records::klog;
use crate::input::forms::wrappers::clean::find_zeros;
use crate::input::part::{Flaw, MAX_OBJECT, Part, Slot, Syntax};
use crate::input::record::Summarize;
use crate::input::unwrap::layout::Layout;
use crate::input::unwrap::scanner::{Context, Scanner};
use crate::input::unwrap::streams::Streams;

type Receiver<'a> = &'a mut dyn FnMut(&Part<'_>) -> io::Result<()>;

/// The text of a part while it is read.
#[derive(Default)]
struct PartText {
    text: Vec<u8>,
    line: u64,
}

impl PartText {
    fn push(&mut self, bytes: &[u8]) {
        if self.text.len() <= MAX_OBJECT {
            self.text.extend_from_slice(bytes);
        }
    }

    fn send(&mut self, syntax: Syntax, slot: Slot, receiver: Receiver<'_>) -> io::Result<()> {
        let slot = match slot {
            _ if find_zeros(&self.text).is_some() => Slot::Broken(Flaw::Invalid),
            _ if self.text.len() > MAX_OBJECT => Slot::Broken(Flaw::TooLarge),
            slot => slot,
        };
        receiver(&Part { text: &self.text, syntax, slot, line: self.line })?;
        self.text.clear();
        Ok(())
    }
}

/// Reads as the text would with empty lines in place of its documents, whose parts go to a scanner.
struct BetweenDocuments<'a, F> {
    source: NumberedReader<'a>,
    content: DocumentContent,
    scanner: Scanner<'a, F>,
    /// How much of the current line has been passed on, and how many line ends in all.
    passed: usize,
    passed_lines: u64,
    /// Between the marks that `kubectl cluster-info dump` puts around a container's log.
    is_in_log: bool,
    /// A record came after the last document. An indented line is then part of a record.
    follows_record: bool,
    has_documents: bool,
}

impl<F: Summarize> Read for BetweenDocuments<'_, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.passed == self.source.current.len() {
            self.passed = 0;
            self.skip_documents()?;
        }
        let blank_lines = self.source.current_line.saturating_sub(self.passed_lines + 1);
        if blank_lines > 0 && !self.source.current.is_empty() {
            let count = io::repeat(b'\n').take(blank_lines).read(buffer)?;
            self.passed_lines += count as u64;
            return Ok(count);
        }
        let count = (&self.source.current[self.passed..]).read(buffer)?;
        self.passed += count;
        self.passed_lines += u64::from(buffer[..count].ends_with(b"\n"));
        Ok(count)
    }
}

impl<F: Summarize> BetweenDocuments<'_, F> {
    /// Goes on to the next line that is in no document, if there is one.
    fn skip_documents(&mut self) -> io::Result<()> {
        let Self { source, content, scanner, is_in_log, follows_record, has_documents, .. } = self;
        let receiver = &mut |part: &Part<'_>| pass_to_scanner(part, *content, scanner);
        loop {
            // One line can hold all of a file's JSON, so it is not read as a line if that can be helped.
            if !*is_in_log && matches!(source.bytes().fill_buf()?, [b'{', ..] | [b'[', b'{', ..]) {
                json::document(source, *content, receiver)?;
                (*has_documents, *follows_record) = (true, false);
                continue;
            }
            source.next_line()?;
            if *is_in_log {
                break;
            }
            let line = dump::without_marks(&source.current);
            let (marks, text) = (source.current.len() - line.len(), dump::after_separator(line));
            if !*follows_record && !source.current.is_empty() && line.trim_ascii().is_empty() {
                // Passing it on would cost an empty line for each line of the documents before it.
                continue;
            } else if *follows_record && line.first().is_some_and(u8::is_ascii_whitespace) {
                break;
            } else if dump::opens_brackets(text) {
                source.put_back(source.current.len() - text.len());
                json::document(source, *content, receiver)?;
            } else if dump::opens_yaml(line.trim_ascii_start()) {
                source.current.drain(..marks);
                yaml::document(source, receiver)?;
            } else {
                *follows_record |= klog::find(line).is_some() && !client::is_message(line);
                if find_zeros(line).is_some() {
                    let slot = Slot::Broken(Flaw::Invalid);
                    receiver(&Part { text: line, syntax: Syntax::Json, slot, line: source.current_line })?;
                }
                break;
            }
            (*has_documents, *follows_record) = (true, false);
        }
        // A log that has no last line end runs into the mark that closes it.
        if source.current.trim_ascii_end().ends_with(b" ====") {
            *is_in_log = memchr::memmem::find(&source.current, b"==== END logs").is_none()
                && (*is_in_log || source.current.starts_with(b"==== START logs"));
        }
        Ok(())
    }
}

fn pass_to_scanner<F: Summarize>(
    part: &Part<'_>,
    content: DocumentContent,
    scanner: &mut Scanner<'_, F>,
) -> io::Result<()> {
    let cx = Context::at(part.line);
    let damaged = |flaw: Flaw| io::Error::other(format!("{flaw} at line {}; export it again", part.line));
    match (content, part.syntax, part.slot) {
        (DocumentContent::Objects, ..) if !audit::is_native(part.text) => scanner.part(part),
        (.., Slot::List) => {}
        (.., Slot::Broken(flaw)) if !audit::is_native(part.text) || find_zeros(part.text).is_some() => {
            return Err(damaged(flaw));
        }
        (_, Syntax::Json, _) => _ = scanner.json(&[], part.text, &cx),
        (_, Syntax::Yaml | Syntax::Flow, _) => {
            let entry = part.parse::<serde_json::Value>().map_err(damaged)?;
            scanner.json(&[], entry.to_string().as_bytes(), &cx);
        }
    }
    scanner.check()
}

/// Returns whether the text had any document.
pub(super) fn scan<F: Summarize>(
    text: &mut dyn Read,
    content: DocumentContent,
    streams: &mut Streams<F>,
) -> io::Result<bool> {
    let layout = Layout { has_nested_events: content == DocumentContent::Events, ..Layout::default() };
    let mut between = BetweenDocuments {
        source: NumberedReader::new(text),
        content,
        scanner: Scanner::new(&layout),
        passed: 0,
        passed_lines: 0,
        is_in_log: false,
        follows_record: false,
        has_documents: false,
    };
    blocks::scan(&mut between, &Lines(&layout), streams)?;
    streams.add_numbered(between.scanner.finish(0)).map(|()| between.has_documents)
}
