//! Remembers what recent errors meant. A sick apiserver logs the same ones for hours, and taking one
//! apart costs far more than a hash and a comparison.

use std::cell::RefCell;
use std::hash::BuildHasher;

use super::event::{Event, Extract};
use crate::input::{Level, Record};

const SLOTS: usize = 256;
const LONGEST: usize = 4 << 10;

/// All that a rule sees of a record, and what it made of that.
#[derive(Clone, Default)]
struct CachedRecord {
    level: Option<Level>,
    source: Vec<u8>,
    message: Vec<u8>,
    event: Option<Event>,
    extract: Extract,
}

thread_local! {
    static RECENT: RefCell<Vec<CachedRecord>> = RefCell::new(vec![CachedRecord::default(); SLOTS]);
}

/// Gives what `read` would. That must depend only on the record's level, source and message.
pub(super) fn recall(
    record: &Record<'_>,
    out: &mut Extract,
    read: impl FnOnce(&mut Extract) -> Option<Event>,
) -> Option<Event> {
    if record.message.len() > LONGEST {
        return read(out);
    }
    let hash = foldhash::fast::FixedState::default().hash_one(record.message);
    RECENT.with_borrow_mut(|slots| {
        let slot = &mut slots[hash as usize % SLOTS];
        if slot.level != Some(record.level) || slot.message != record.message || slot.source != record.source
        {
            slot.extract.clear();
            slot.event = read(&mut slot.extract);
            slot.level = Some(record.level);
            record.source.clone_into(&mut slot.source);
            record.message.clone_into(&mut slot.message);
        }
        if slot.event.is_some() {
            out.copy(&slot.extract);
        }
        slot.event
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::Stamp;

    #[test]
    fn only_the_same_record_is_recalled() {
        let first = Record {
            level: Level::Error,
            stamp: Stamp(0),
            source: b"a.go:1",
            message: b"no",
            line: 1,
            cut: false,
        };
        let subject = |record: &Record<'_>, now: &str| {
            let mut out = Extract::default();
            recall(record, &mut out, |out| out.subject(now.as_bytes()).proves(Event::Resource));
            String::from_utf8(out.key).unwrap()
        };
        assert_eq!(subject(&first, "read"), "read");
        assert_eq!(subject(&Record { stamp: Stamp(9), line: 2, ..first }, "again"), "read");
        assert_eq!(subject(&Record { level: Level::Fatal, ..first }, "fatal"), "fatal");
        assert_eq!(subject(&Record { level: Level::Fatal, source: b"b.go:1", ..first }, "other"), "other");
    }
}
