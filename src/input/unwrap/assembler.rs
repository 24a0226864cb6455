//! Assembles the records of one origin: joins those that span several lines, and gives a time to lines with no
//! header.

use jiff::Timestamp;

use crate::input::record::{CountedRecord, Level, MAX_RECORD, Record, Summarize};
use crate::input::stamp::{DAY, Stamp};

/// The most lines that are kept while their record's header has not come yet.
const MAX_WAITING_LINES: usize = 64;
/// How far the time in a headerless line may be behind the record before it, and still be used.
const MAX_CLOCK_LAG: i64 = 60_000_000;

#[derive(Debug, Clone)]
struct OwnedRecord {
    level: Level,
    stamp: Stamp,
    source: Vec<u8>,
    message: Vec<u8>,
    line: u64,
}

impl OwnedRecord {
    fn copy(record: &Record<'_>) -> Self {
        let Record { level, stamp, line, .. } = *record;
        Self { level, stamp, source: record.source.to_vec(), message: record.message.to_vec(), line }
    }

    fn record(&self) -> Record<'_> {
        Record::new(self.level, self.stamp, &self.source, &self.message, self.line)
    }
}

#[derive(Debug, Default)]
pub(super) struct Assembler<F> {
    summary: F,
    newest_first: bool,
    last: Option<Stamp>,
    /// A record whose value continues in the following lines.
    open: Option<OwnedRecord>,
    /// In a newest-first log, the continuation lines that wait for their record.
    continuations: Vec<Vec<u8>>,
    undated: Vec<OwnedRecord>,
}

impl<F: Summarize> Assembler<F> {
    pub fn new(newest_first: bool) -> Self {
        Self { newest_first, ..Self::default() }
    }

    #[inline(always)]
    pub fn record(&mut self, record: &Record<'_>) -> Option<CountedRecord> {
        if self.open.is_some() {
            self.close();
        }
        if !self.undated.is_empty() {
            let beside = Stamp(record.stamp.0 + if self.newest_first { 1 } else { -1 });
            self.date_waiting_lines(Some(beside));
        }
        self.last = Some(record.stamp);
        // Only problems need their continuation lines, and those are never logged at Info.
        if record.level != Level::Info && matches!(record.message, [.., b'=', b'<'] | [.., b'{']) {
            self.open = Some(OwnedRecord::copy(record));
            while let Some(line) = self.continuations.pop() {
                self.append(&line);
            }
            return None;
        }
        self.continuations.clear();
        self.summary.add(record)
    }

    /// Counts a repeat of an earlier record. Returns `None` if other lines are waiting for the next record.
    #[inline(always)]
    pub fn repeat(&mut self, counted: CountedRecord, stamp: Stamp, line: u64) -> Option<()> {
        if self.open.is_some() || !self.undated.is_empty() || !self.continuations.is_empty() {
            return None;
        }
        self.summary.add_again(counted, stamp, line).map(|()| self.last = Some(stamp))
    }

    /// Gives the summary the full time of the first record. klog has no year or zone, but a wrapper may.
    #[inline(always)]
    pub fn date_first_record(&mut self, stamp: Stamp, instant: impl FnOnce() -> Option<Timestamp>) {
        if self.last.is_none()
            && let Some(instant) = instant()
        {
            self.summary.date(stamp, instant);
        }
    }

    pub fn has_records(&self) -> bool {
        self.last.is_some()
    }

    pub fn awaits_lines(&self) -> bool {
        self.open.is_some()
    }

    pub fn continuation(&mut self, line: &[u8]) {
        if !self.newest_first {
            return self.append(line);
        }
        if self.continuations.len() == MAX_WAITING_LINES {
            self.continuations.remove(0);
        }
        self.continuations.push(line[..line.len().min(MAX_RECORD / MAX_WAITING_LINES)].to_vec());
    }

    fn append(&mut self, line: &[u8]) {
        let Some(open) = &mut self.open else { return };
        open.message.push(b'\n');
        open.message.extend_from_slice(line);
        if line.starts_with(b" >") || line.starts_with(b"}") || open.message.len() > MAX_RECORD {
            self.close();
        }
    }

    fn close(&mut self) {
        if let Some(open) = self.open.take() {
            self.summary.add(&open.record());
        }
    }

    /// Takes a line that klog did not write. The line keeps its own time if that is plausible, and otherwise
    /// takes that of the record next to it.
    pub fn headerless(&mut self, record: &Record<'_>) {
        match self.last {
            Some(last) if !self.newest_first => self.add_with_time_near(record, Some(Stamp(last.0 + 1))),
            _ if self.undated.len() < MAX_WAITING_LINES => self.undated.push(OwnedRecord::copy(record)),
            _ => self.add_with_time_near(record, None),
        }
    }

    fn add_with_time_near(&mut self, record: &Record<'_>, neighbour: Option<Stamp>) {
        // A time in whole seconds would put the line before a record of the same second.
        let is_rounded = |near: &Stamp| record.stamp.0 == near.0 - near.0 % 1_000_000;
        let fits = |near: &Stamp| {
            record.level != Level::Headerless
                && !is_rounded(near)
                && (-MAX_CLOCK_LAG..DAY / 2).contains(&(record.stamp.0 - near.0))
        };
        let stamp = neighbour.filter(|near| !fits(near)).unwrap_or(record.stamp);
        self.summary.add(&Record { stamp, ..*record });
    }

    fn date_waiting_lines(&mut self, neighbour: Option<Stamp>) {
        for line in std::mem::take(&mut self.undated) {
            self.add_with_time_near(&line.record(), neighbour);
        }
    }

    pub fn finish(mut self) -> F {
        self.close();
        self.date_waiting_lines(self.last.map(|last| Stamp(last.0 - 1)));
        self.summary
    }

    pub fn summary_mut(&mut self) -> &mut F {
        &mut self.summary
    }

    pub fn summary(&self) -> &F {
        &self.summary
    }
}
