//! Scans the lines that do not begin with a klog header: finds the wrapper around each, and scans what is inside.

use memchr::memmem;

use super::pieces::LineSource;
use super::{Context, Quoting, Scanner, trim_return};
use crate::input::forms::documents::audit;
use crate::input::forms::fields::logfmt;
use crate::input::forms::fields::role::Role;
use crate::input::forms::records::{headerless, klog, logrus};
use crate::input::forms::wrappers::clean::clean;
use crate::input::forms::wrappers::cri::{self, CriLine};
use crate::input::forms::wrappers::{prefix, section, timestamps};
use crate::input::part::AuditForm;
use crate::input::record::{Level, Record, Summarize};
use crate::input::stamp::Stamp;

/// How deep wrappers may nest. A CRI line in a JSON export has two.
const MAX_WRAPPERS: u8 = 6;
/// How the further lines of a slow request's trace begin. Only a trace's first line is read.
const TRACE_STEP: &[u8] = b"Trace[";

impl<F: Summarize> Scanner<'_, F> {
    #[inline(never)]
    pub(super) fn wrapped_line(&mut self, line: &[u8], cx: &Context<'_>) {
        let is_trace_step = line.starts_with(TRACE_STEP) && !self.layout.lacks_line_ends;
        if line.is_empty() || cx.wrappers > MAX_WRAPPERS || is_trace_step {
            return;
        }
        if line[0] == b'{' && self.try_common_json(line, cx).is_some() {
            return;
        }
        if let Some(cri) = cri::split(line) {
            self.cri_line(cri, cx);
        } else if let Some(joined) = timestamps::without_inner_times(line) {
            self.line(&joined, &cx.inner());
        } else if self.layout.has_native_events && audit::is_event_tail(line) {
            self.events(AuditForm::Native, &[], line, cx);
        } else if let Some((node, text)) = prefix::node(line) {
            self.line_from_node(node, text, cx);
        } else {
            self.prefixed_line(line, cx);
        }
    }

    #[inline(always)]
    fn cri_line(&mut self, cri: CriLine<'_>, outer: &Context<'_>) {
        let split = if cri.is_stderr { LineSource::Stderr } else { LineSource::Stdout };
        let cx = Context { time: cri.time, ..outer.inner() };
        if cri.is_partial || self.is_joining(split) {
            self.piece(split, cri.text, cri.is_partial, &cx)
        } else {
            self.line(cri.text, &cx)
        }
    }

    fn line_from_node(&mut self, node: &[u8], text: &[u8], cx: &Context<'_>) {
        let mut labels = self.spare_labels.take().unwrap_or_default();
        labels.set(Role::Host, node);
        self.line(text, &Context { labelled_by: Some(&labels), ..cx.inner() });
        self.spare_labels = Some(labels);
    }

    /// Scans a line in which any prefix may come before a JSON object or a klog header.
    fn prefixed_line(&mut self, line: &[u8], cx: &Context<'_>) {
        let found = if line[0] == b'{' { None } else { klog::find(line) };
        let before = found.map_or(line, |(at, _)| &line[..at]);
        let object =
            memchr::memchr(b'{', before).filter(|&at| line[at + 1..].trim_ascii_start().starts_with(b"\""));
        if let Some(at) = object {
            if self.json(&line[..at], &line[at..], cx) {
                return;
            }
            // An object that was cut short may still hold a record.
            if let Some((_, header)) = klog::find(line) {
                self.records(&[], header, cx);
                return;
            }
        }
        let is_outermost = cx.wrappers == 0;
        match found {
            Some(_) if headerless::quotes_a_record(before) => self.headerless(line, cx),
            Some(_) if before.ends_with(b"=\"") => self.logfmt(line, cx),
            Some((at, _)) if before.ends_with(b"\"") && !self.layout.lacks_line_ends => {
                self.quoted_string(&line[at..], cx)
            }
            Some((_, header)) => _ = self.records(before, header, cx),
            None => match (self.quoting, line.trim_ascii_start()) {
                (Quoting::Logfmt, _) if is_outermost && memmem::find(line, b"=\"").is_some() => {
                    self.logfmt(line, cx)
                }
                (Quoting::String, [b'"', quoted @ ..]) if is_outermost => self.quoted_string(quoted, cx),
                _ => self.headerless(line, cx),
            },
        }
    }

    /// `quoted` begins just after the opening quote.
    fn quoted_string(&mut self, quoted: &[u8], cx: &Context<'_>) {
        self.quoting = Quoting::String;
        self.unwrapped(&logfmt::unquote(quoted).0, &cx.inner());
    }

    /// Scans a line with no klog header: a crash, a line of k3s, a heading, or a further line of a record.
    fn headerless(&mut self, line: &[u8], cx: &Context<'_>) {
        if audit::is_legacy(line) {
            return self.events(AuditForm::Legacy, &[], line, cx);
        }
        let first_words = self.router.is_section_empty().then(|| headerless::after_prefix(line)).flatten();
        let (prefix, text) = first_words.map_or_else(|| self.last_prefix.split(line), |at| line.split_at(at));
        if text.starts_with(TRACE_STEP) {
            return;
        }
        let wrappers_stamp = || Stamp::from_text(cx.time).unwrap_or(Stamp::UNKNOWN);
        if headerless::is_fatal_message(text) {
            let record = Record::new(Level::Headerless, wrappers_stamp(), &[], text, cx.line);
            self.router.assembler(prefix, cx.labelled_by).headerless(&record);
        } else if let Some(own) = logrus::wanted(line) {
            let record =
                Record::new(own.level, own.stamp.unwrap_or_else(wrappers_stamp), &[], &own.message, cx.line);
            self.last_prefix.set(own.prefix);
            self.router.assembler(own.prefix, cx.labelled_by).headerless(&record);
        } else if let Some(origin) = section::heading(line) {
            self.router.begin_section(origin);
            self.last_prefix.set(&[]);
        } else if self.router.wants_continuations() {
            self.router.assembler(prefix, cx.labelled_by).continuation(text);
        }
    }

    /// Scans the text that was inside a wrapper. A JSON field can hold several lines, and colour codes.
    #[inline]
    pub(super) fn unwrapped(&mut self, text: &[u8], cx: &Context<'_>) {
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
