//! The fast path for a line of klog's JSON format. The time comes first and the rest often repeats, so the
//! parsed rest is cached.

use std::cell::RefCell;

use crate::input::cache::MessageCache;
use crate::input::forms::fields::json::{Sink, Walker};
use crate::input::forms::fields::{Fields, FieldsContent, JSON_LOGGING};
use crate::input::record::Level;

const SLOTS: usize = 512;
const MAX_LENGTH: usize = 4 << 10;

/// A record in klog's text form, without its time.
#[derive(Clone, Default)]
pub(crate) struct ParsedRecord {
    /// `None` if the line holds anything but one record with no labels.
    level: Option<Level>,
    pub source: Vec<u8>,
    pub message: Vec<u8>,
}

thread_local! {
    static RECENT: RefCell<(Walker, MessageCache<ParsedRecord, 1>)> =
        RefCell::new((Walker::default(), MessageCache::new(SLOTS, MAX_LENGTH)));
}

pub(crate) fn begins(text: &[u8]) -> bool {
    text.starts_with(JSON_LOGGING)
}

/// Gives `take` the record's time since the epoch, its level and its text. Returns `None` if the line needs the
/// general JSON walk.
#[inline]
pub(crate) fn read(line: &[u8], take: impl FnOnce(f64, Level, &ParsedRecord) -> Option<()>) -> Option<()> {
    let rest = line.strip_prefix(JSON_LOGGING).filter(|rest| rest.len() <= MAX_LENGTH)?;
    let (time, after_time) = rest.split_at(memchr::memchr(b',', rest)?);
    let epoch = std::str::from_utf8(time).ok()?.parse().ok()?;
    RECENT.with_borrow_mut(|(walker, cache)| {
        let record = cache.get([after_time], |record| record.walk(line, epoch, walker));
        take(epoch, record.level?, record)
    })
}

impl ParsedRecord {
    #[inline(never)]
    fn walk(&mut self, line: &[u8], epoch: f64, walker: &mut Walker) {
        self.level = None;
        let mut reading = RecordSink { record: self, epoch, found: 0 };
        if walker.walk(line, &mut reading).is_err() || reading.found > 1 {
            self.level = None;
        }
    }
}

struct RecordSink<'a> {
    record: &'a mut ParsedRecord,
    epoch: f64,
    found: usize,
}

impl Sink for RecordSink<'_> {
    fn fields(&mut self, fields: &Fields, _: usize) {
        self.found += 1;
        if let FieldsContent::Record { level, source, .. } = fields.content(true)
            && fields.epoch() == Some(self.epoch)
            && !fields.is_labelled()
        {
            self.record.level = Some(level);
            source.clone_into(&mut self.record.source);
            fields.write_message(&mut self.record.message);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::utf8::lossy_text;

    fn meaning(line: &str) -> Option<(f64, Level, String)> {
        let mut found = None;
        read(line.as_bytes(), |epoch, level, record| {
            found = Some((epoch, level, lossy_text(&record.message).into_owned()));
            Some(())
        });
        found
    }

    #[test]
    fn a_repeat_has_its_own_time() {
        let line = |time: &str| format!(r#"{{"ts":{time},"caller":"a/b.go:1","msg":"no","err":"why"}}"#);
        for time in ["1748772000000.5", "1748772009000"] {
            let expected = (time.parse().unwrap(), Level::Error, "\"no\" err=\"why\"".to_owned());
            assert_eq!(meaning(&line(time)), Some(expected));
        }
    }

    #[test]
    fn a_line_with_labels_or_several_records_is_left_to_the_walk() {
        let start = r#"{"ts":1748772000000,"caller":"a/b.go:1","msg":"a b""#;
        for rest in [r#","pod_name":"kube-apiserver-a"}"#, &format!("}}{start}}}"), ""] {
            assert_eq!(meaning(&format!("{start}{rest}")), None, "{rest}");
        }
    }
}
