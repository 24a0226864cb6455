//! Cuts a text of lines where a record begins.

use std::io;

use itertools::Itertools;

use super::blocks::{Block, BlockFormat, Cut, MAX_BLOCK};
use crate::input::forms::records::klog;
use crate::input::record::Summarize;
use crate::input::unwrap::layout::{Layout, RecordStart};
use crate::input::unwrap::scanner::Scanner;
use crate::input::unwrap::streams::ScannedBlock;

pub(super) struct Lines<'a>(pub &'a Layout);

impl BlockFormat for Lines<'_> {
    fn cut(&self, text: &mut [u8]) -> io::Result<Option<Cut>> {
        Ok(boundary(text, self.0).map(|end| Cut { end, opening: Vec::new() }))
    }

    fn scan<F: Summarize>(&self, block: Block<'_>) -> ScannedBlock<F> {
        scan_block(block.text, self.0)
    }
}

pub(crate) fn scan_block<F: Summarize>(text: &[u8], layout: &Layout) -> ScannedBlock<F> {
    let mut scanner = Scanner::new(layout);
    let lines = scanner.lines(text, 1);
    scanner.finish(lines)
}

/// Where to end a block: before the last record, which may continue in the next block. `None` if there is only
/// one record.
pub(crate) fn boundary(text: &[u8], layout: &Layout) -> Option<usize> {
    let mut end = text.len();
    for newline in memchr::memrchr_iter(b'\n', text) {
        let opens = layout.record_start.opens(&text[newline + 1..end]);
        match (opens, layout.newest_first) {
            (true, false) => return Some(newline + 1),
            (true, true) if end < text.len() => return Some(end + 1),
            _ => end = newline,
        }
    }
    if text.len() >= MAX_BLOCK {
        return memchr::memrchr(b'\n', text)
            .map(|newline| newline + 1)
            .or_else(|| last_header(text))
            .or(Some(text.len()));
    }
    if layout.lacks_line_ends { last_header(text) } else { None }
}

/// Where the last klog header begins, unless that is the beginning of the text.
fn last_header(text: &[u8]) -> Option<usize> {
    let last_after = |from: usize| klog::all(&text[from..]).last().map(|(at, _)| from + at);
    // The end of the text nearly always has one, so the rest is rarely searched.
    last_after(text.len().saturating_sub(16 << 10)).or_else(|| last_after(0)).filter(|&at| at > 0)
}

/// The last of the `separators` between rows or elements that is not in the middle of a record of several
/// lines.
pub(super) fn between_records(text: &[u8], separators: &[usize], layout: &Layout) -> usize {
    let is_always_whole = layout.record_start == RecordStart::Line
        || (layout.record_start == RecordStart::Klog && !layout.has_headers);
    let mut late =
        separators.iter().rev().take_while(|&&at| 2 * at >= text.len() && !is_always_whole).tuple_windows();
    let opening = late.find(|&(&end, &start)| layout.record_start.opens(&text[start + 1..end]));
    let between = opening.map(|(end, start)| if layout.newest_first { end } else { start });
    between.or(separators.last()).copied().unwrap_or_default()
}
