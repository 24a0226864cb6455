//! Detects a file's [`Layout`] from its first bytes. The layout then holds for every block of the file.

use itertools::Itertools;
use memchr::memmem;

use crate::input::forms::documents::audit;
use crate::input::forms::documents::dump::{self, DocumentContent};
use crate::input::forms::fields::columns;
use crate::input::forms::lines::lines_with_ends;
use crate::input::forms::records::klog::{self, Header};
use crate::input::forms::wrappers::clean::{NO_BREAK_SPACE, clean};
use crate::input::forms::wrappers::journal;
use crate::input::stamp::DAY;

/// How many bytes of a file are examined.
pub(crate) const HEAD: usize = 64 << 10;
/// This many records are enough to tell their order, and whether they have line ends.
const SAMPLE: usize = 24;
const TERMINAL_WIDTHS: std::ops::RangeInclusive<usize> = 40..=320;

#[derive(Debug, Clone, Default)]
pub(crate) struct Layout {
    pub framing: Framing,
    pub record_start: RecordStart,
    pub has_headers: bool,
    pub newest_first: bool,
    /// The file has audit events in some form.
    pub has_events: bool,
    pub has_native_events: bool,
    /// The file has audit events inside the JSON of a collector or a cloud.
    pub has_nested_events: bool,
    /// The line ends are lost.
    pub lacks_line_ends: bool,
    pub is_journal_export: bool,
    /// The text was copied from a web page, which put no-break spaces in it.
    pub no_break_spaces: bool,
    /// A terminal broke the lines at this width.
    pub terminal_width: Option<usize>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Framing {
    #[default]
    Lines,
    /// A JSON document begins at this offset. One JSON value on each line counts as `Lines`.
    Json(usize),
    /// CSV with this delimiter.
    Table(u8),
    /// Documents that list objects or audit events.
    Lists(DocumentContent),
}

/// What marks a line as the first of a record.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum RecordStart {
    #[default]
    Klog,
    JsonLogging,
    /// Each line is a whole record, with its header in fields.
    Line,
}

impl RecordStart {
    pub fn opens(self, line: &[u8]) -> bool {
        let start = &line[..line.len().min(16 << 10)];
        match self {
            Self::Klog => audit::begins_in(start) || klog::find(start).is_some(),
            Self::JsonLogging => has_epoch_field(start),
            Self::Line => line.starts_with(b"{"),
        }
    }
}

/// Whether `"ts":<digit>` occurs, perhaps escaped.
fn has_epoch_field(text: &[u8]) -> bool {
    memmem::find_iter(text, "\"ts").any(|at| {
        text[at + 3..].iter().find(|byte| !b"\\\": ".contains(byte)).is_some_and(u8::is_ascii_digit)
    })
}

impl Layout {
    pub fn detect(head: &[u8]) -> Self {
        let (head, is_longer) = (&head[..head.len().min(HEAD)], head.len() >= HEAD);
        let cleaned = clean(head);
        let no_break_spaces = cleaned.len() < head.len() && NO_BREAK_SPACE.find(head).is_some();
        let head = &*cleaned;
        let may_have_events = audit::may_be_in(head);
        let has_events = may_have_events && audit::begins_in(head);
        let has_nested_events = may_have_events && audit::is_nested_in(head);
        let headers = sample_headers(head, has_events);
        let first_header = headers.first().map(|(at, _)| *at);
        let framing = Framing::detect(head, first_header, is_longer);
        let record_start = match first_header {
            None if !has_events && has_epoch_field(head) => RecordStart::JsonLogging,
            None if !has_events && head.starts_with(b"{") => RecordStart::Line,
            _ => RecordStart::Klog,
        };
        Self {
            framing,
            record_start,
            has_headers: first_header.is_some(),
            has_events: has_events || has_nested_events,
            has_native_events: has_events && audit::has_native(head),
            has_nested_events,
            newest_first: is_newest_first(&headers),
            lacks_line_ends: lacks_line_ends(head, &headers),
            is_journal_export: journal::is_export(head),
            no_break_spaces,
            terminal_width: first_header
                .filter(|_| framing == Framing::Lines)
                .and_then(|at| terminal_width(&head[at..])),
        }
    }
}

impl Framing {
    /// `is_longer` says that the text goes on after `head`.
    fn detect(head: &[u8], first_header: Option<usize>, is_longer: bool) -> Self {
        let json = json_start(head, first_header);
        match (dump::content(head, json.is_some()), json) {
            (Some(content), _) => Self::Lists(content),
            _ if is_longer && dump::has_only_messages(head) => Self::Lists(DocumentContent::Objects),
            (None, Some(at)) if !audit::is_native(&head[at..]) => Self::Json(at),
            _ => columns::delimiter(head, first_header).map_or(Self::Lines, Self::Table),
        }
    }
}

/// The first klog headers, with their offsets.
fn sample_headers(head: &[u8], has_events: bool) -> Vec<(usize, Header<'_>)> {
    // An audit event can quote the end of a pod's log.
    let is_in_event = |at: usize| {
        has_events && audit::begins_in(&head[memchr::memrchr(b'\n', &head[..at]).unwrap_or(0)..at])
    };
    klog::all(head).filter(|(at, _)| !is_in_event(*at)).take(SAMPLE).collect()
}

/// Whether time goes back more often than forward. A step across New Year counts as neither.
fn is_newest_first(headers: &[(usize, Header<'_>)]) -> bool {
    let steps = headers.iter().tuple_windows().map(|((_, above), (_, below))| below.stamp.0 - above.stamp.0);
    steps.filter(|step| step.abs() < 180 * DAY).map(i64::signum).sum::<i64>() < 0
}

/// Whether most headers follow the one before with no line end between them, not even an escaped one.
fn lacks_line_ends(head: &[u8], headers: &[(usize, Header<'_>)]) -> bool {
    let on_same_line = headers.iter().map(|(at, _)| *at).tuple_windows().filter(|&(start, end)| {
        memchr::memchr(b'\n', &head[start..end]).is_none() && !head[..end].ends_with(b"\\n")
    });
    on_same_line.count() * 2 > headers.len()
}

/// Where a JSON document begins, perhaps after the command that printed it.
fn json_start(head: &[u8], first_header: Option<usize>) -> Option<usize> {
    let mut at = 0;
    for line in lines_with_ends(head).take(8) {
        if first_header.is_some_and(|header| header < at) {
            break;
        }
        let next = head[at..].trim_ascii_start().get(1..).and_then(|rest| rest.trim_ascii_start().first());
        match (line.trim_ascii(), next) {
            ([b'[', ..], Some(b'{' | b'[' | b'"')) => return Some(at),
            ([b'{', .., b'}'], _) if line.ends_with(b"\n") && memmem::find(line, b"}{\"").is_none() => {
                return None;
            }
            ([b'{', ..], Some(b'"')) => return Some(at),
            _ => at += line.len(),
        }
    }
    None
}

/// The width at which a terminal broke the lines, if it did. Then no line is longer, and at least two lines of
/// that width are followed by a line with no header.
fn terminal_width(text: &[u8]) -> Option<usize> {
    let mut widths = Vec::new();
    for line in lines_with_ends(text).take(200) {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        let width = width(line.strip_suffix(b"\r").unwrap_or(line));
        if width > *TERMINAL_WIDTHS.end() {
            return None;
        }
        widths.push((width, line));
    }
    let widest =
        widths.iter().map(|(width, _)| *width).max().filter(|width| TERMINAL_WIDTHS.contains(width))?;
    // If both lines have the same prefix, a container runtime split them, and not a terminal.
    let continues = |line: &[u8], next: &[u8]| {
        !next.trim_ascii().is_empty() && klog::find(next).is_none() && line.get(..4) != next.get(..4)
    };
    let continued = widths
        .iter()
        .tuple_windows()
        .filter(|((width, line), (_, next))| *width == widest && continues(line, next));
    (continued.count() >= 2).then_some(widest)
}

/// The number of characters in a line of UTF-8.
pub(crate) fn width(line: &[u8]) -> usize {
    if line.is_ascii() { line.len() } else { line.iter().filter(|&&byte| byte & 0xC0 != 0x80).count() }
}
