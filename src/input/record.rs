//! One log record, and what receives records.

use jiff::Timestamp;

use super::part::{AuditForm, Part};
use super::stamp::Stamp;

/// A record's message is cut at this size.
pub(super) const MAX_RECORD: usize = 1 << 20;

/// The source of a record whose collector dropped it.
pub(crate) const UNKNOWN_SOURCE: &[u8] = b"?";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Level {
    Info,
    Warning,
    Error,
    Fatal,
    /// Printed with no header: a start-up error or a Go crash.
    Headerless,
}

impl Level {
    pub(super) fn from_initial(initial: u8) -> Option<Self> {
        match initial {
            b'I' => Some(Self::Info),
            b'W' => Some(Self::Warning),
            b'E' => Some(Self::Error),
            b'F' => Some(Self::Fatal),
            _ => None,
        }
    }
}

/// A record in klog's text form, whatever form it came in.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Record<'a> {
    pub level: Level,
    pub stamp: Stamp,
    /// The Go file that logged it, perhaps with its line.
    pub source: &'a [u8],
    pub message: &'a [u8],
    pub line: u64,
    /// The message was longer than [`MAX_RECORD`].
    pub cut: bool,
}

impl<'a> Record<'a> {
    pub(super) fn new(level: Level, stamp: Stamp, source: &'a [u8], message: &'a [u8], line: u64) -> Self {
        let cut = message.len() > MAX_RECORD;
        Self { level, stamp, source, message: &message[..message.len().min(MAX_RECORD)], line, cut }
    }

    /// All that decides what a record means: its message, source and level.
    #[inline]
    pub fn cache_key(&self) -> [&'a [u8]; 3] {
        [self.message, self.source, std::slice::from_ref(&b"IWEFB"[self.level as usize])]
    }
}

/// Where a fold counted a record, so that it can count a repeat without parsing it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Folded {
    /// Where the fold has it, if it kept it.
    pub entry: Option<u32>,
    /// How often the fold had moved its entries by then.
    pub generation: u32,
    pub millis: u32,
}

/// Folds records into something small. Adding records one by one must equal merging any split of them.
pub(crate) trait Fold: Default + Clone + Send {
    /// `None` if the same record would have to be read again.
    fn add(&mut self, record: &Record<'_>) -> Option<Folded>;

    /// Like adding that record once more, no earlier and on a later line. `None` if it must be added whole.
    fn add_again(&mut self, counted: Folded, stamp: Stamp, line: u64) -> Option<()>;

    /// Takes the full time, with year and zone, that a wrapper gives for this fold's first record.
    fn date(&mut self, stamp: Stamp, instant: Timestamp);

    /// Takes a text that holds audit events. A fold of records alone ignores it.
    fn add_events(&mut self, _form: AuditForm, _text: &[u8], _line: u64) {}

    /// Takes the next part of a dump. A fold of records alone ignores it.
    fn add_part(&mut self, _part: &Part<'_>) {}

    /// Takes in the fold of the records that follow in the same text.
    fn merge(&mut self, later: Self);

    /// Makes lines that were counted within a block count within the text.
    fn shift_lines(&mut self, by: u64);

    /// Why reading should stop, once the fold has outgrown its limit.
    fn overflow(&self) -> Option<String>;
}
