//! Joins the lines that a container runtime or a terminal has split.

use std::mem;

use super::{Context, Scanner};
use crate::input::forms::records::{klog, structured};
use crate::input::record::{MAX_RECORD, Summarize};
use crate::input::unwrap::layout;

/// Pieces are joined up to this size. An audit event can hold a large CRD twice.
const MAX_JOINED: usize = 4 * MAX_RECORD;

/// What split a line. Pieces of stdout and of stderr can interleave, so each is joined separately.
#[derive(Clone, Copy)]
pub(super) enum LineSource {
    Stdout,
    Stderr,
    Terminal,
}

impl LineSource {
    pub fn for_stream(name: &[u8]) -> Self {
        if name == b"stdout" { Self::Stdout } else { Self::Stderr }
    }
}

#[derive(Default)]
pub(super) struct PartialLine {
    text: Vec<u8>,
    line: u64,
}

impl<F: Summarize> Scanner<'_, F> {
    #[inline]
    pub(super) fn is_joining(&self, split: LineSource) -> bool {
        !self.pieces[split as usize].text.is_empty()
    }

    pub(super) fn terminal_row(&mut self, line: &[u8], width: usize, cx: &Context<'_>) {
        match width.saturating_sub(layout::width(line)) {
            // Terminals drop a space at the end of a row.
            1 => self.piece(LineSource::Terminal, &[line, b" "].concat(), true, cx),
            short_by => self.piece(LineSource::Terminal, line, short_by == 0, cx),
        }
    }

    /// Takes text that may be only a piece of a line.
    #[inline]
    pub(super) fn piece(&mut self, split: LineSource, text: &[u8], is_partial: bool, cx: &Context<'_>) {
        if self.is_joining(split) && (klog::header(text).is_some() || structured::begins(text)) {
            self.flush(split, cx);
        }
        let pieces = &mut self.pieces[split as usize];
        if pieces.text.is_empty() {
            if !is_partial {
                return self.unwrapped(text, cx);
            }
            pieces.line = cx.line;
        }
        if pieces.text.len() <= MAX_JOINED {
            pieces.text.extend_from_slice(text);
        }
        if !is_partial {
            self.flush(split, cx);
        }
    }

    pub(super) fn flush(&mut self, split: LineSource, cx: &Context<'_>) {
        let PartialLine { text, line } = mem::take(&mut self.pieces[split as usize]);
        self.unwrapped(&text, &Context { line, ..*cx });
    }
}
