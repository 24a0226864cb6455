//! Counts the bytes at each depth of an input's containers, to show progress and to stop a decompression bomb.

use std::cell::Cell;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::atomic::{AtomicU64, Ordering};

pub(super) const MAX_DEPTH: usize = 4;
/// An input may always expand to this size. Beyond it, [`MAX_RATIO`] applies.
const ALWAYS_ALLOWED_SIZE: u64 = 256 << 20;
const MAX_RATIO: u64 = 500;

pub(super) struct ByteCounter<'a> {
    progress: &'a AtomicU64,
    /// The input's size, where it is known beforehand.
    pub size: Option<u64>,
    seen: [Cell<u64>; MAX_DEPTH + 1],
    /// The outermost depth at which a read has failed.
    failed: Cell<Option<usize>>,
    is_exceeded: Cell<bool>,
}

impl<'a> ByteCounter<'a> {
    pub fn new(progress: &'a AtomicU64, size: Option<u64>) -> Self {
        Self {
            progress,
            size,
            seen: Default::default(),
            failed: Cell::default(),
            is_exceeded: Cell::default(),
        }
    }

    pub fn count_reads<R>(&'a self, reader: R, depth: usize) -> CountingReader<'a, R> {
        CountingReader { reader, counter: self, depth, has_ended: false }
    }

    /// Whether reading the bytes at this depth failed. The fault is then in the container around them.
    pub fn has_failed_at(&self, depth: usize) -> bool {
        self.failed.get().is_some_and(|failed| failed <= depth)
    }

    /// Whether the input has expanded beyond the limit.
    pub fn is_exceeded(&self) -> bool {
        self.is_exceeded.get()
    }

    /// Forgets a damaged member's failure, so that the next member can be read.
    pub fn resume(&self) {
        self.failed.set(None);
    }

    fn count(&self, depth: usize, bytes: u64) -> io::Result<()> {
        let total = self.seen[depth].get() + bytes;
        self.seen[depth].set(total);
        // Members of a zip can overlap, so the same bytes may be read again. Those count only once.
        let read = self.seen[0].get().min(self.size.unwrap_or(u64::MAX));
        if depth == 0 {
            self.progress.fetch_add(bytes, Ordering::Relaxed);
        } else if total > ALWAYS_ALLOWED_SIZE && total > MAX_RATIO * read {
            self.is_exceeded.set(true);
            return Err(io::Error::other(
                "it expands more than 500-fold beyond 256 MiB; if that is right, unpack it first",
            ));
        }
        Ok(())
    }
}

pub(super) struct CountingReader<'a, R> {
    reader: R,
    counter: &'a ByteCounter<'a>,
    depth: usize,
    pub has_ended: bool,
}

impl<R: Read> Read for CountingReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer).inspect_err(|error| {
            if error.kind() != io::ErrorKind::Interrupted && !self.counter.has_failed_at(self.depth) {
                self.counter.failed.set(Some(self.depth));
            }
        })?;
        self.has_ended = count == 0;
        self.counter.count(self.depth, count as u64).map(|()| count)
    }
}

impl<R: Seek> Seek for CountingReader<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.reader.seek(to)
    }
}
