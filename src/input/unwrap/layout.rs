//! What the first bytes of a text tell about all of it.

use itertools::Itertools;
use memchr::memmem;

use crate::input::forms::documents::audit;
use crate::input::forms::documents::dump::{self, DocumentContent};
use crate::input::forms::fields::columns;
use crate::input::forms::lines::lines_with_ends;
use crate::input::forms::records::klog;
use crate::input::forms::wrappers::clean::{NO_BREAK_SPACE, clean};
use crate::input::forms::wrappers::journal;
use crate::input::stamp::DAY;

/// How much of a text is looked at.
pub(crate) const HEAD: usize = 64 << 10;
/// Enough records to tell their order and spacing.
const SAMPLE: usize = 24;
const TERMINAL_WIDTHS: std::ops::RangeInclusive<usize> = 40..=320;

#[derive(Debug, Clone, Default)]
pub(crate) struct Layout {
    pub framing: Framing,
    pub record_start: RecordStart,
    pub has_headers: bool,
    pub newest_first: bool,
    /// It has audit events in some form.
    pub has_events: bool,
    pub has_native_events: bool,
    /// Its JSON holds audit events that are not as the apiserver wrote them.
    pub has_nested_events: bool,
    /// The line ends are lost.
    pub flat: bool,
    pub is_journal_export: bool,
    /// It was copied from a web page.
    pub no_break_spaces: bool,
    /// A terminal broke the lines at this width.
    pub wrap: Option<usize>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Framing {
    #[default]
    Lines,
    /// JSON that is not one small value per line begins at this offset.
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
        // An audit event can quote the end of a pod's log.
        let is_quoted = |at: usize| {
            has_events && audit::begins_in(&head[memchr::memrchr(b'\n', &head[..at]).unwrap_or(0)..at])
        };
        let headers = klog::all(head).filter(|(at, _)| !is_quoted(*at)).take(SAMPLE).collect_vec();
        let (mut back, mut joined) = (0, 0);
        for ((start, earlier), (end, later)) in headers.iter().tuple_windows() {
            let step = later.stamp.0 - earlier.stamp.0;
            back += if step.abs() < 180 * DAY { -step.signum() } else { 0 };
            joined += usize::from(
                memchr::memchr(b'\n', &head[*start..*end]).is_none() && !head[..*end].ends_with(b"\\n"),
            );
        }
        let first = headers.first().map(|(at, _)| *at);
        let json = json_start(head, first);
        let framing = match (dump::content(head, json.is_some()), json) {
            (Some(content), _) => Framing::Lists(content),
            _ if is_longer && dump::has_only_messages(head) => Framing::Lists(DocumentContent::Objects),
            (None, Some(at)) if !audit::is_native(&head[at..]) => Framing::Json(at),
            _ => columns::delimiter(head, first).map_or(Framing::Lines, Framing::Table),
        };
        let record_start = match first {
            Some(_) => RecordStart::Klog,
            None if has_events => RecordStart::Klog,
            None if has_epoch_field(head) => RecordStart::JsonLogging,
            None if head.starts_with(b"{") => RecordStart::Line,
            None => RecordStart::Klog,
        };
        let wrap = first.filter(|_| framing == Framing::Lines).and_then(|at| wrap_width(&head[at..]));
        Self {
            framing,
            record_start,
            has_headers: first.is_some(),
            has_events: has_events || has_nested_events,
            has_native_events: has_events && audit::has_native(head),
            has_nested_events,
            newest_first: back > 0,
            flat: joined * 2 > headers.len(),
            is_journal_export: journal::is_export(head),
            no_break_spaces,
            wrap,
        }
    }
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

/// The width at which a terminal broke the lines: none is longer, and several of that width go on in a line
/// with no header.
fn wrap_width(text: &[u8]) -> Option<usize> {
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
    // Lines that begin alike were split by a wrapper, which joins them in its own way.
    let continues = |line: &[u8], next: &[u8]| {
        !next.trim_ascii().is_empty() && klog::find(next).is_none() && line.get(..4) != next.get(..4)
    };
    let continued = widths
        .iter()
        .tuple_windows()
        .filter(|((width, line), (_, next))| *width == widest && continues(line, next));
    (continued.count() >= 2).then_some(widest)
}

/// The characters in a line of UTF-8.
pub(crate) fn width(line: &[u8]) -> usize {
    if line.is_ascii() { line.len() } else { line.iter().filter(|&&byte| byte & 0xC0 != 0x80).count() }
}
