//! Cuts a text into blocks at record boundaries, and scans them on every core.

use std::io::{self, Read};

use rayon::prelude::*;

use super::layout::Layout;
use super::scanner::Scanner;
use super::streams::{Scanned, Streams};
use super::{Fold, klog};

/// Small enough to stay in a core's cache from reading to scanning.
pub(super) const BLOCK: usize = 256 << 10;
/// A block with no boundary grows to this size, and is then cut wherever it must be.
const MAX_BLOCK: usize = 4 << 20;
/// Blocks are read while those before are scanned, so twice this many are in memory.
const BATCH: usize = 24;

/// Text that is not yet in a block.
#[derive(Debug, Clone)]
pub(super) struct Pending {
    pub bytes: Vec<u8>,
    pub line: u64,
}

impl Pending {
    pub fn scan<F: Fold>(&self, layout: &Layout) -> Scanned<F> {
        let mut scanner = Scanner::new(layout);
        scanner.block(&self.bytes, self.line);
        scanner.finish()
    }

    /// Takes off all up to the last record boundary, if there is one. What remains moves into `spare`.
    pub fn cut(&mut self, layout: &Layout, mut spare: Vec<u8>) -> Option<Self> {
        let at = boundary(&self.bytes, layout)?;
        spare.clear();
        spare.extend_from_slice(&self.bytes[at..]);
        self.bytes.truncate(at);
        let line = self.line + memchr::memchr_iter(b'\n', &self.bytes).count() as u64;
        Some(std::mem::replace(self, Self { bytes: spare, line }))
    }
}

fn boundary(text: &[u8], layout: &Layout) -> Option<usize> {
    let mut end = text.len();
    for newline in memchr::memrchr_iter(b'\n', text) {
        let opens = layout.opener.opens(&text[newline + 1..end]);
        match (opens, layout.newest_first) {
            (true, false) => return Some(newline + 1),
            (true, true) if end < text.len() => return Some(end + 1),
            _ => end = newline,
        }
    }
    let last_header = || {
        let tail = text.len().saturating_sub(16 << 10);
        let last = |from: usize| klog::all(&text[from..]).last().map(|(at, _)| from + at);
        last(tail).or_else(|| last(0)).filter(|&at| at > 0)
    };
    if text.len() >= MAX_BLOCK {
        return memchr::memrchr(b'\n', text)
            .map(|newline| newline + 1)
            .or_else(last_header)
            .or(Some(text.len()));
    }
    layout.flat.then(last_header).flatten()
}

struct Cutter<'a> {
    reader: &'a mut dyn Read,
    layout: &'a Layout,
    size: usize,
    pending: Option<Pending>,
    spares: Vec<Vec<u8>>,
}

impl Cutter<'_> {
    fn next(&mut self) -> io::Result<Option<Pending>> {
        let Some(pending) = &mut self.pending else { return Ok(None) };
        loop {
            let wanted = self.size.max(pending.bytes.len());
            if fill(self.reader, &mut pending.bytes, wanted)? < wanted {
                return Ok(self.pending.take());
            }
            if let Some(block) = pending.cut(self.layout, self.spares.pop().unwrap_or_default()) {
                return Ok(Some(block));
            }
        }
    }

    fn batch(&mut self) -> io::Result<Vec<Pending>> {
        let (mut blocks, mut bytes) = (Vec::new(), 0);
        while bytes < BATCH * self.size
            && let Some(block) = self.next()?
        {
            bytes += block.bytes.len();
            blocks.push(block);
        }
        Ok(blocks)
    }
}

/// Appends up to `wanted` bytes, and fewer only at the end of the input.
pub(super) fn fill(reader: &mut dyn Read, bytes: &mut Vec<u8>, wanted: usize) -> io::Result<usize> {
    let start = bytes.len();
    bytes.reserve_exact(wanted);
    bytes.resize(start + wanted, 0);
    let mut end = start;
    while end < bytes.len() {
        match reader.read(&mut bytes[end..]) {
            Ok(0) => break,
            Ok(count) => end += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    bytes.truncate(end);
    Ok(end - start)
}

/// Scans `head` and all that `reader` has after it, in blocks of about `size`.
pub(super) fn scan<F: Fold>(
    head: Pending,
    reader: &mut dyn Read,
    layout: &Layout,
    size: usize,
    streams: &mut Streams<F>,
) -> io::Result<()> {
    let mut cutter = Cutter { reader, layout, size, pending: Some(head), spares: Vec::new() };
    let mut batch = cutter.batch()?;
    while !batch.is_empty() {
        let mut scanned = Vec::new();
        let next = match &batch[..] {
            [only] => {
                scanned.push(only.scan(layout));
                cutter.batch()
            }
            blocks => rayon::in_place_scope(|scope| {
                scope.spawn(|_| {
                    blocks
                        .par_iter()
                        .with_max_len(1)
                        .map(|block| block.scan(layout))
                        .collect_into_vec(&mut scanned)
                });
                cutter.batch()
            }),
        };
        scanned.into_iter().try_for_each(|block| streams.append(block))?;
        let done = std::mem::replace(&mut batch, next?).into_iter().map(|block| block.bytes);
        cutter.spares.extend(done.filter(|bytes| bytes.capacity() <= 2 * size));
    }
    Ok(())
}
