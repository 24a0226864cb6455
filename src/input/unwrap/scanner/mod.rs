//! Strips the wrappers from each line, however they nest, and gives its records to their assembler.

mod field_lines;
mod pieces;
mod repeats;

use std::borrow::Cow;
use std::io;

use memchr::memmem;

use self::pieces::{Pieces, Split};
use self::repeats::Repeats;
use super::layout::Layout;
use super::router::Router;
use super::streams::Scanned;
use crate::input::forms::documents::audit;
use crate::input::forms::fields::Fields;
use crate::input::forms::fields::json::Walker;
use crate::input::forms::fields::logfmt;
use crate::input::forms::fields::role::Role;
use crate::input::forms::records::klog::{Header, Opening};
use crate::input::forms::records::{bare, klog, logrus};
use crate::input::forms::wrappers::clean::{clean, find_zeros};
use crate::input::forms::wrappers::{cri, journal, prefix, section, timestamps};
use crate::input::part::{AuditForm, Part};
use crate::input::record::{Fold, Folded, Level, Record};
use crate::input::stamp::{self, Stamp};

/// Wrappers within wrappers, as in a CRI line in a JSON export.
const MAX_WRAPPERS: u8 = 6;
/// How the further lines of a slow request's trace begin. Its first line has all that is read.
const TRACE_STEP: &[u8] = b"Trace[";
const GZIP: &[u8] = b"\x1f\x8b\x08";

/// What the wrappers around a text have told about it.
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
}

/// How the last record was quoted, which its further lines will be too.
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
    pieces: [Pieces; 3],
    repeats: Repeats,
    walkers: Vec<Walker>,
    spare_labels: Option<Box<Fields>>,
    message: Vec<u8>,
    unescaped: Vec<u8>,
}

impl<'a, F: Fold> Scanner<'a, F> {
    pub fn new(layout: &'a Layout) -> Self {
        let (router, last_prefix, pieces) =
            (Router::new(layout.newest_first), prefix::LastPrefix::default(), Default::default());
        Self {
            layout,
            router,
            last_prefix,
            quoting: Quoting::None,
            pieces,
            repeats: Repeats::default(),
            walkers: Vec::new(),
            spare_labels: None,
            message: Vec::new(),
            unescaped: Vec::new(),
        }
    }

    /// Lines count from 1 in each block. Returns how many line ends the block has up to the end of this text.
    pub fn lines(&mut self, text: &[u8], first: u64) -> u64 {
        self.repeats.begin(text);
        let (mut rest, mut number) = (text, first);
        loop {
            let stop = memchr::memchr3(b'\n', 0x1b, 0, rest).unwrap_or(rest.len());
            let is_clean = rest.get(stop).is_none_or(|&byte| byte == b'\n');
            let end = if is_clean { stop } else { memchr::memchr(b'\n', rest).unwrap_or(rest.len()) };
            if !is_clean && rest.starts_with(GZIP) && self.router.has_records() {
                self.router.failure =
                    Some("a gzip follows its text; pass the two as files of their own".to_owned());
            }
            if !is_clean {
                self.report_zeros(&rest[..rest.len().min(end + 1)], number);
            }
            let line = if is_clean && !self.layout.no_break_spaces {
                Cow::Borrowed(&rest[..end])
            } else {
                clean(&rest[..end])
            };
            match self.layout.wrap {
                _ if self.layout.is_journal_export => {
                    self.line(journal::message(trim_return(&line)), &Context::at(number))
                }
                None => self.line(trim_return(&line), &Context::at(number)),
                Some(width) => self.folded(trim_return(&line), width, &Context::at(number)),
            }
            let Some(after) = rest.get(end + 1..) else { return number - 1 };
            (rest, number) = (after, number + 1);
        }
    }

    /// Zeros at the very end are passed over, as a last event that is cut short is.
    #[cold]
    fn report_zeros(&mut self, line: &[u8], number: u64) {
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

    pub fn finish(mut self, lines: u64) -> Scanned<F> {
        for split in [Split::Terminal, Split::Stdout, Split::Stderr] {
            self.flush(split, &Context::default());
        }
        self.router.finish(lines)
    }

    fn line(&mut self, line: &[u8], cx: &Context<'_>) {
        let Some(opening @ Opening { level, stamp, rest }) = klog::opening(line) else {
            return self.wrapped_line(line, cx);
        };
        let untimed = self.repeats.untimed(level, rest).filter(|_| cx.labelled_by.is_none());
        if let Some(untimed) = untimed
            && let Some((index, assembler)) = self.router.plain_assembler()
            && let Some(folded) = self.repeats.find(untimed, index, stamp)
            && assembler.repeat(folded, stamp, cx.line).is_some()
        {
            return self.last_prefix.set(&[]);
        }
        let Some(header) = opening.header() else { return self.wrapped_line(line, cx) };
        if let Some(folded) = self.records(&[], header, cx)
            && let Some((untimed, (assembler, _))) = untimed.zip(self.router.plain_assembler())
        {
            self.repeats.keep(untimed, assembler, stamp, folded);
        }
    }

    #[inline(never)]
    fn wrapped_line(&mut self, line: &[u8], cx: &Context<'_>) {
        if line.is_empty() || cx.wrappers > MAX_WRAPPERS {
            return;
        }
        if line.starts_with(TRACE_STEP) && !self.layout.flat {
            return;
        }
        if line[0] == b'{' && self.common_json(line, cx).is_some() {
            return;
        }
        if let Some(cri) = cri::split(line) {
            let split = if cri.is_stderr { Split::Stderr } else { Split::Stdout };
            let cx = Context { time: cri.time, wrappers: cx.wrappers + 1, ..*cx };
            let is_whole = !cri.is_partial && !self.is_joining(split);
            return if is_whole {
                self.line(cri.text, &cx)
            } else {
                self.piece(split, cri.text, cri.is_partial, &cx)
            };
        }
        if let Some(joined) = timestamps::without_inner(line) {
            return self.line(&joined, &Context { wrappers: cx.wrappers + 1, ..*cx });
        }
        if self.layout.has_native_events && audit::is_event_tail(line) {
            return self.events(AuditForm::Native, &[], line, cx);
        }
        if let Some((node, text)) = prefix::node(line) {
            return self.of_node(node, text, cx);
        }
        let found = if line[0] == b'{' { None } else { klog::find(line) };
        let before = found.map_or(line, |(at, _)| &line[..at]);
        let object =
            memchr::memchr(b'{', before).filter(|&at| line[at + 1..].trim_ascii_start().starts_with(b"\""));
        if let Some(at) = object {
            if self.json(&line[..at], &line[at..], cx) {
                return;
            }
            // What is left of an object that was cut short.
            if let Some((_, header)) = klog::find(line) {
                self.records(&[], header, cx);
                return;
            }
        }
        let is_outermost = cx.wrappers == 0;
        match found {
            Some(_) if bare::quotes_a_record(before) => self.headerless(line, cx),
            Some(_) if before.ends_with(b"=\"") => self.logfmt(line, cx),
            Some((at, _)) if before.ends_with(b"\"") && !self.layout.flat => self.string(&line[at..], cx),
            Some((_, header)) => _ = self.records(before, header, cx),
            None => match (self.quoting, line.trim_ascii_start()) {
                (Quoting::Logfmt, _) if is_outermost && memmem::find(line, b"=\"").is_some() => {
                    self.logfmt(line, cx)
                }
                (Quoting::String, [b'"', quoted @ ..]) if is_outermost => self.string(quoted, cx),
                _ => self.headerless(line, cx),
            },
        }
    }

    fn of_node(&mut self, node: &[u8], text: &[u8], cx: &Context<'_>) {
        let mut labels = self.spare_labels.take().unwrap_or_default();
        labels.set(Role::Host, node);
        self.line(text, &Context { labelled_by: Some(&labels), wrappers: cx.wrappers + 1, ..*cx });
        self.spare_labels = Some(labels);
    }

    fn string(&mut self, quoted: &[u8], cx: &Context<'_>) {
        self.quoting = Quoting::String;
        self.unwrapped(&logfmt::unquote(quoted).0, &Context { wrappers: cx.wrappers + 1, ..*cx });
    }

    /// Folds the records in a line. If there is only one, returns the result, for [`Repeats`] to remember.
    #[inline(always)]
    fn records(&mut self, prefix: &[u8], first: Header<'_>, cx: &Context<'_>) -> Option<Folded> {
        self.last_prefix.set(prefix);
        let flat = self.layout.flat;
        let (mut next, mut folded, mut is_alone) = (Some(first), None, !flat);
        while let Some(Header { level, stamp, source, rest }) = next {
            let found = next_header(rest, flat);
            let message = found.map_or(rest, |(at, _)| &rest[..at]).trim_ascii_end();
            next = found.map(|(_, header)| header);
            is_alone &= next.is_none();
            let (message, trailing) = if flat { bare::split(message) } else { (message, &[][..]) };
            let assembler = self.router.assembler(prefix, cx.labelled_by);
            assembler
                .date_first_record(stamp, || stamp::instant(cx.time).or_else(|| prefix::instant(prefix)));
            folded = assembler.record(&Record::new(level, stamp, source, message, cx.line));
            if !trailing.is_empty() {
                self.line(trailing, &Context { wrappers: cx.wrappers + 1, ..*cx });
            }
        }
        folded.filter(|_| is_alone)
    }

    fn headerless(&mut self, line: &[u8], cx: &Context<'_>) {
        if audit::is_legacy(line) {
            return self.events(AuditForm::Legacy, &[], line, cx);
        }
        let first_words = self.router.is_fresh().then(|| bare::after_prefix(line)).flatten();
        let (prefix, text) = first_words.map_or_else(|| self.last_prefix.split(line), |at| line.split_at(at));
        if text.starts_with(TRACE_STEP) {
            return;
        }
        let wrappers_stamp = || Stamp::from_text(cx.time).unwrap_or(Stamp::UNKNOWN);
        if bare::is_death_message(text) {
            let record = Record::new(Level::Bare, wrappers_stamp(), &[], text, cx.line);
            self.router.assembler(prefix, cx.labelled_by).bare(&record);
        } else if let Some(own) = logrus::wanted(line) {
            let record =
                Record::new(own.level, own.stamp.unwrap_or_else(wrappers_stamp), &[], &own.message, cx.line);
            self.last_prefix.set(own.prefix);
            self.router.assembler(own.prefix, cx.labelled_by).bare(&record);
        } else if let Some(origin) = section::heading(line) {
            self.router.begin_section(origin);
            self.last_prefix.set(&[]);
        } else if self.router.wants_continuations() {
            self.router.assembler(prefix, cx.labelled_by).continuation(text);
        }
    }

    pub fn events(&mut self, form: AuditForm, prefix: &[u8], text: &[u8], cx: &Context<'_>) {
        // The fields of an event are no labels: they name other hosts and pods on every line.
        let cluster = (form == AuditForm::Nested).then(|| {
            let mut labels = Fields::default();
            labels.set(Role::Cluster, audit::cluster(text));
            labels
        });
        let assembler = self.router.assembler(prefix, cx.labelled_by.or(cluster.as_ref()));
        assembler.fold_mut().add_events(form, text, cx.line);
    }

    pub fn part(&mut self, part: &Part<'_>) {
        self.router.assembler(&[], None).fold_mut().add_part(part);
    }

    /// Scans the text that was inside a wrapper. A JSON field can hold several lines, and colour codes.
    #[inline]
    fn unwrapped(&mut self, text: &[u8], cx: &Context<'_>) {
        let text = text.strip_suffix(b"\n").unwrap_or(text);
        if memchr::memchr2(b'\n', 0x1b, text).is_none() {
            return self.line(trim_return(text), cx);
        }
        let text = clean(text);
        let mut lines: Vec<_> = text.split(|&byte| byte == b'\n').collect();
        if self.layout.newest_first {
            lines.reverse();
        }
        for line in lines {
            self.line(trim_return(line), cx);
        }
    }
}

fn trim_return(mut line: &[u8]) -> &[u8] {
    while let [rest @ .., b'\r'] = line {
        line = rest;
    }
    line
}

/// The next record in the same line. A header within quotes is not one, unless the log has lost its line ends.
#[inline(always)]
fn next_header(rest: &[u8], flat: bool) -> Option<(usize, Header<'_>)> {
    let (at, header) = klog::find_in_message(rest)?;
    let is_quoted = || {
        let quotes = memchr::memchr_iter(b'"', &rest[..at]);
        quotes.filter(|&quote| quote == 0 || rest[quote - 1] != b'\\').count() % 2 == 1
    };
    (flat || !is_quoted()).then_some((at, header))
}
