//! One log [`Record`], and the [`Summarize`] that receives records.

use jiff::Timestamp;

use super::part::{AuditForm, Part};
use super::stamp::Stamp;

/// A record's message is cut at this size.
pub(super) const MAX_RECORD: usize = 1 << 20;

/// The `source` of a record whose collector dropped the name of the Go file.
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
    /// The Go file that logged the record, perhaps with a line number.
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

/// Where a summary counted a record, so that it can count a repeat without parsing it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct CountedRecord {
    /// The index of the summary's entry for the record, or `None` if the record meant nothing.
    pub entry: Option<u32>,
    /// The entry's index is valid only while the summary is at this generation.
    pub generation: u32,
    pub millis: u32,
}

/// Keeps a small summary of a stream's records. Summarising parts of a stream and merging the results must
/// equal adding the records one by one.
pub(crate) trait Summarize: Default + Clone + Send {
    /// Adds a record. Returns `None` if a repeat cannot be counted with [`Self::add_again`].
    fn add(&mut self, record: &Record<'_>) -> Option<CountedRecord>;

    /// Counts a repeat of a record, at the same or a later time. Returns `None` if the repeat must go through
    /// [`Self::add`].
    fn add_again(&mut self, counted: CountedRecord, stamp: Stamp, line: u64) -> Option<()>;

    /// Takes the full time, with year and zone, that a wrapper gives for the first record.
    fn date(&mut self, stamp: Stamp, instant: Timestamp);

    /// Takes a text that holds audit events. A summary of a log alone ignores it.
    fn add_events(&mut self, _form: AuditForm, _text: &[u8], _line: u64) {}

    /// Takes the next part of a dump. A summary of a log alone ignores it.
    fn add_part(&mut self, _part: &Part<'_>) {}

    /// Adds the summary of the records that follow in the same file.
    fn merge(&mut self, later: Self);

    /// Adds `by` to all line numbers, which count from a block's beginning at first.
    fn shift_lines(&mut self, by: u64);

    /// An error message, once the summary has outgrown its limit.
    fn overflow(&self) -> Option<String>;
}
