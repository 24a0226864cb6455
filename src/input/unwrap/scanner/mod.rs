//! Strips the wrappers from each line, however they nest, and gives its records to their assembler.
//!
//! This file handles plain klog lines. `wrapped_lines` and `field_lines` handle all others, and call back with
//! the text inside each wrapper.

mod field_lines;
mod pieces;
mod repeats;
mod wrapped_lines;

use std::borrow::Cow;
use std::io;

use self::pieces::{LineSource, PartialLine};
use self::repeats::Repeats;
use super::layout::Layout;
use super::router::Router;
use super::streams::ScannedBlock;
use crate::input::forms::documents::audit;
use crate::input::forms::fields::Fields;
use crate::input::forms::fields::json::Walker;
use crate::input::forms::fields::role::Role;
use crate::input::forms::records::klog::{Header, HeaderStart};
use crate::input::forms::records::{headerless, klog};
use crate::input::forms::wrappers::clean::{clean, find_zeros};
use crate::input::forms::wrappers::{journal, prefix};
use crate::input::part::{AuditForm, Part};
use crate::input::record::{CountedRecord, Record, Summarize};
use crate::input::stamp;

const GZIP: &[u8] = b"\x1f\x8b\x08";

/// What is known about a text from the wrappers around it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Context<'a> {
    line: u64,
    time: &'a [u8],
    labelled_by: Option<&'a Fields>,
    wrappers: u8,
}

impl Context<'_> {
    pub fn at(line: u64) -> Self {
        Self { line, ..Self::default() }
    }

    /// The context of the text inside one more wrapper.
    #[inline]
    fn inner(&self) -> Self {
        Self { wrappers: self.wrappers + 1, ..*self }
    }
}

/// How the last record was quoted. Its continuation lines will be quoted in the same way.
#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    None,
    Logfmt,
    /// A string out of JSON or YAML that a tool printed among other text.
    String,
}

pub(crate) struct Scanner<'a, F> {
    layout: &'a Layout,
    router: Router<F>,
    last_prefix: prefix::LastPrefix,
    quoting: Quoting,
    pieces: [PartialLine; 3],
    repeats: Repeats,
    walkers: Vec<Walker>,
    spare_labels: Option<Box<Fields>>,
    message: Vec<u8>,
    unescaped: Vec<u8>,
}

impl<'a, F: Summarize> Scanner<'a, F> {
    pub fn new(layout: &'a Layout) -> Self {
        Self {
            layout,
            router: Router::new(layout.newest_first),
            last_prefix: prefix::LastPrefix::default(),
            quoting: Quoting::None,
            pieces: Default::default(),
            repeats: Repeats::default(),
            walkers: Vec::new(),
            spare_labels: None,
            message: Vec::new(),
            unescaped: Vec::new(),
        }
    }

    /// Scans a text whose first line has the number `first` in its block. Returns the number of line feeds in
    /// the block up to the text's end.
    pub fn lines(&mut self, text: &[u8], first: u64) -> u64 {
        self.repeats.begin(text);
        let (mut rest, mut number) = (text, first);
        loop {
            // One search finds the line's end, and tells whether the line has colour codes or zeros.
            let stop = memchr::memchr3(b'\n', 0x1b, 0, rest).unwrap_or(rest.len());
            let is_clean = rest.get(stop).is_none_or(|&byte| byte == b'\n');
            let end = if is_clean { stop } else { memchr::memchr(b'\n', rest).unwrap_or(rest.len()) };
            if !is_clean {
                self.check_binary_data(&rest[..rest.len().min(end + 1)], number);
            }
            let line = if is_clean && !self.layout.no_break_spaces {
                Cow::Borrowed(&rest[..end])
            } else {
                clean(&rest[..end])
            };
            match self.layout.terminal_width {
                _ if self.layout.is_journal_export => {
                    self.line(journal::message(trim_return(&line)), &Context::at(number))
                }
                None => self.line(trim_return(&line), &Context::at(number)),
                Some(width) => self.terminal_row(trim_return(&line), width, &Context::at(number)),
            }
            let Some(after) = rest.get(end + 1..) else { return number - 1 };
            (rest, number) = (after, number + 1);
        }
    }

    /// Reports a gzip that was appended to a log, and zeros where audit events should be.
    #[cold]
    fn check_binary_data(&mut self, line: &[u8], number: u64) {
        if line.starts_with(GZIP) && self.router.has_records() {
            self.router.failure =
                Some("a gzip follows its text; pass the two as files of their own".to_owned());
        }
        // Zeros at the very end of a file are ignored, like a last event that is cut short.
        if let Some(at) = find_zeros(line)
            && line[at..].iter().any(|&byte| byte != 0)
            && (self.layout.has_events || audit::begins_in(line))
        {
            self.events(AuditForm::Zeroed, &[], &line[..at], &Context::at(number));
        }
    }

    /// Fails if the text has passed a limit.
    pub fn check(&self) -> io::Result<()> {
        self.router.overflow().map_or(Ok(()), |failure| Err(io::Error::other(failure)))
    }

    pub fn has_records(&self) -> bool {
        self.router.has_records()
    }

    pub fn finish(mut self, lines: u64) -> ScannedBlock<F> {
        for split in [LineSource::Terminal, LineSource::Stdout, LineSource::Stderr] {
            self.flush(split, &Context::default());
        }
        self.router.finish(lines)
    }

    /// Scans one line. A repeat of an earlier record is only counted, and not parsed again.
    fn line(&mut self, line: &[u8], cx: &Context<'_>) {
        let Some(opening @ HeaderStart { level, stamp, rest }) = klog::header_start(line) else {
            return self.wrapped_line(line, cx);
        };
        let untimed = self.repeats.untimed(level, rest).filter(|_| cx.labelled_by.is_none());
        if let Some(untimed) = untimed
            && let Some((index, assembler)) = self.router.plain_assembler()
            && let Some(counted) = self.repeats.find(untimed, index, stamp)
            && assembler.repeat(counted, stamp, cx.line).is_some()
        {
            return self.last_prefix.set(&[]);
        }
        let Some(header) = opening.header() else { return self.wrapped_line(line, cx) };
        if let Some(counted) = self.records(&[], header, cx)
            && let Some((untimed, (assembler, _))) = untimed.zip(self.router.plain_assembler())
        {
            self.repeats.keep(untimed, assembler, stamp, counted);
        }
    }

    /// Adds the records in a line. If there is only one, returns where it was counted, for [`Repeats`] to
    /// remember.
    #[inline(always)]
    fn records(&mut self, prefix: &[u8], first: Header<'_>, cx: &Context<'_>) -> Option<CountedRecord> {
        self.last_prefix.set(prefix);
        let lacks_line_ends = self.layout.lacks_line_ends;
        let (mut next, mut counted, mut is_alone) = (Some(first), None, !lacks_line_ends);
        while let Some(Header { level, stamp, source, rest }) = next {
            let found = next_header(rest, lacks_line_ends);
            let message = found.map_or(rest, |(at, _)| &rest[..at]).trim_ascii_end();
            next = found.map(|(_, header)| header);
            is_alone &= next.is_none();
            let (message, trailing) =
                if lacks_line_ends { headerless::split(message) } else { (message, &[][..]) };
            let assembler = self.router.assembler(prefix, cx.labelled_by);
            assembler
                .date_first_record(stamp, || stamp::instant(cx.time).or_else(|| prefix::instant(prefix)));
            counted = assembler.record(&Record::new(level, stamp, source, message, cx.line));
            if !trailing.is_empty() {
                self.line(trailing, &cx.inner());
            }
        }
        counted.filter(|_| is_alone)
    }

    pub fn events(&mut self, form: AuditForm, prefix: &[u8], text: &[u8], cx: &Context<'_>) {
        // Only an event's cluster is a label. Its other fields name different hosts and pods on every line.
        let cluster = (form == AuditForm::Nested).then(|| {
            let mut labels = Fields::default();
            labels.set(Role::Cluster, audit::cluster(text));
            labels
        });
        let assembler = self.router.assembler(prefix, cx.labelled_by.or(cluster.as_ref()));
        assembler.summary_mut().add_events(form, text, cx.line);
    }

    pub fn part(&mut self, part: &Part<'_>) {
        self.router.assembler(&[], None).summary_mut().add_part(part);
    }
}

fn trim_return(mut line: &[u8]) -> &[u8] {
    while let [rest @ .., b'\r'] = line {
        line = rest;
    }
    line
}

/// The header of the next record in the same line. A header within quotes does not count, unless the log has
/// lost its line ends.
#[inline(always)]
fn next_header(rest: &[u8], lacks_line_ends: bool) -> Option<(usize, Header<'_>)> {
    let (at, header) = klog::find_in_message(rest)?;
    let is_quoted = || {
        let quotes = memchr::memchr_iter(b'"', &rest[..at]);
        quotes.filter(|&quote| quote == 0 || rest[quote - 1] != b'\\').count() % 2 == 1
    };
    (lacks_line_ends || !is_quoted()).then_some((at, header))
}
