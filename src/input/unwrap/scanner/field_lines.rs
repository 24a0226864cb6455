//! Scans the lines that are made of fields: JSON, logfmt and CSV rows.

use std::mem;

use super::pieces::LineSource;
use super::{Context, Quoting, Scanner};
use crate::input::forms::documents::audit;
use crate::input::forms::fields::json::{Sink, Stop};
use crate::input::forms::fields::role::Role;
use crate::input::forms::fields::{Fields, FieldsContent};
use crate::input::forms::fields::{json, logfmt};
use crate::input::forms::records::structured;
use crate::input::forms::wrappers::docker;
use crate::input::part::AuditForm;
use crate::input::record::{Level, Record, Summarize};
use crate::input::stamp::{self, Stamp};
use crate::input::utf8::lossy_text;

impl<F: Summarize> Scanner<'_, F> {
    /// The fast path of [`Self::json`] for audit events, klog's JSON and Docker's. Returns `None` for any other
    /// line.
    #[inline]
    pub(super) fn try_common_json(&mut self, line: &[u8], cx: &Context<'_>) -> Option<()> {
        if audit::is_native(line) {
            self.events(AuditForm::Native, &[], line, cx);
            Some(())
        } else if self.layout.has_nested_events {
            None
        } else if structured::begins(line) {
            self.structured(line, cx)
        } else {
            self.docker(line, cx)
        }
    }

    fn structured(&mut self, line: &[u8], cx: &Context<'_>) -> Option<()> {
        structured::read(line, |epoch, level, record| {
            let (stamp, assembler) = (Stamp::from_epoch(epoch)?, self.router.assembler(&[], cx.labelled_by));
            assembler.date_first_record(stamp, || stamp::epoch_instant(epoch));
            assembler.record(&Record::new(level, stamp, &record.source, &record.message, cx.line));
            Some(())
        })
    }

    fn docker(&mut self, line: &[u8], outer: &Context<'_>) -> Option<()> {
        let mut unescaped = mem::take(&mut self.unescaped);
        let taken = docker::split(line, &mut unescaped).map(|docker::DockerLine { text, stream, time }| {
            let cx = Context { time, ..outer.inner() };
            self.piece(LineSource::for_stream(stream), text, !text.ends_with(b"\n"), &cx);
        });
        self.unescaped = unescaped;
        taken
    }

    /// Returns whether the text was JSON.
    pub fn json(&mut self, prefix: &[u8], text: &[u8], cx: &Context<'_>) -> bool {
        struct LineSink<'s, 'a, F>(&'s mut Scanner<'a, F>, &'s [u8], &'s Context<'s>);
        impl<F: Summarize> Sink for LineSink<'_, '_, F> {
            fn fields(&mut self, fields: &Fields, _: usize) {
                self.0.prefixed_fields(self.1, fields, self.2);
            }
        }

        if let Some(form) = audit::json_form(text, self.layout.has_nested_events) {
            self.events(form, prefix, text, cx);
            return true;
        }
        let text = lossy_text(text);
        let mut walker = self.walkers.pop().unwrap_or_default();
        let outcome = walker.walk(text.as_bytes(), &mut LineSink(self, prefix, cx));
        self.walkers.push(walker);
        if outcome == Err(Stop::TooDeep) {
            self.router.failure = Some(json::TOO_DEEP.to_owned());
        }
        matches!(outcome, Ok(()) | Err(Stop::Text(1..)))
    }

    pub(super) fn logfmt(&mut self, line: &[u8], cx: &Context<'_>) {
        let mut fields = Fields::default();
        for (key, value) in logfmt::pairs(line) {
            fields.set(Role::from_key(Role::Unknown, key), &value);
        }
        self.quoting = Quoting::Logfmt;
        let first_key = memchr::memchr(b'=', line).and_then(|equals| memchr::memrchr(b' ', &line[..equals]));
        self.prefixed_fields(&line[..first_key.unwrap_or(0)], &fields, cx);
    }

    pub fn fields(&mut self, fields: &Fields, cx: &Context<'_>) {
        self.prefixed_fields(&[], fields, cx);
    }

    fn prefixed_fields(&mut self, prefix: &[u8], fields: &Fields, outer: &Context<'_>) {
        let labelled_by = if fields.is_labelled() { Some(fields) } else { outer.labelled_by };
        let cx = Context { time: fields.get(Role::Time), labelled_by, ..outer.inner() };
        let (level, stamp, source, is_headerless) = match fields.content(self.layout.has_headers) {
            FieldsContent::Record { level, stamp, source } => (level, stamp, source, false),
            FieldsContent::EtcdClient(stamp) => {
                (Level::Warning, stamp.unwrap_or(Stamp::UNKNOWN), &[][..], true)
            }
            FieldsContent::Text => {
                let split = LineSource::for_stream(fields.get(Role::Stream));
                return self.piece(split, fields.get(Role::Message), fields.is_partial(), &cx);
            }
        };
        let assembler = self.router.assembler(prefix, cx.labelled_by);
        fields.write_message(&mut self.message);
        let record = Record::new(level, stamp, source, &self.message, cx.line);
        if is_headerless {
            return assembler.headerless(&record);
        }
        assembler.date_first_record(stamp, || fields.instant());
        assembler.record(&record);
    }
}
