//! Cuts a text into blocks at record boundaries, and scans the blocks on every core.
//!
//! A [`BlockFormat`] says where a block may end. A [`BlockReader`] reads the blocks, and a [`BlockCollector`]
//! puts their results back in order.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::sync::mpsc;

use crate::input::record::Summarize;
use crate::input::unwrap::streams::{ScannedBlock, Streams};

/// The usual size of a block. It stays in a core's cache from reading to scanning, and is far larger than a CSV
/// heading or one JSON record.
pub(crate) const BLOCK: usize = 256 << 10;
/// A block with no record boundary grows to this size, and is then cut within a record.
pub(super) const MAX_BLOCK: usize = 4 << 20;
/// A JSON string or a table's row is held whole, so its size must be bounded.
pub(super) const MAX_VALUE: usize = 16 << 20;
/// How many blocks are queued for each other thread, to keep it busy while the reading thread scans one.
const QUEUED_PER_THREAD: usize = 4;
const MAX_QUEUED_BYTES: usize = 16 << 20;
/// The most scanned blocks that wait for an earlier one, before the reading thread helps to scan.
const MAX_WAITING: usize = 32;

/// Where a block ends. `opening` is put before the next block so that it can be scanned alone, such as a CSV
/// heading.
pub(crate) struct Cut {
    pub end: usize,
    pub opening: Vec<u8>,
}

#[derive(Clone, Copy)]
pub(crate) struct Block<'a> {
    pub text: &'a [u8],
    /// The length of the [`Cut::opening`] at the beginning of `text`.
    pub repeated: usize,
    pub is_last: bool,
}

/// How one kind of text is cut into blocks, and how such a block is scanned.
pub(crate) trait BlockFormat: Sync {
    /// Chooses where a block ends. Returns `None` if that needs more of the text.
    fn cut(&self, text: &mut [u8]) -> io::Result<Option<Cut>>;

    fn scan<F: Summarize>(&self, block: Block<'_>) -> ScannedBlock<F>;
}

/// Appends up to `wanted` bytes, and fewer only at the end of the input.
pub(crate) fn fill(reader: &mut dyn Read, bytes: &mut Vec<u8>, wanted: usize) -> io::Result<usize> {
    let start = bytes.len();
    bytes.resize(start + wanted, 0);
    let count = read_fully(reader, &mut bytes[start..])?;
    bytes.truncate(start + count);
    Ok(count)
}

fn read_fully(reader: &mut dyn Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut end = 0;
    while end < buffer.len() {
        match reader.read(&mut buffer[end..]) {
            Ok(0) => break,
            Ok(count) => end += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(end)
}

/// A block that has been read. Its text is the first `length` bytes. The buffer keeps its size, so that it need
/// not be zeroed for reuse.
struct FilledBlock {
    buffer: Vec<u8>,
    length: usize,
    repeated: usize,
}

struct BlockReader<'a, C> {
    reader: &'a mut dyn Read,
    format: &'a C,
    /// The beginning of the next block, or `None` once the input has ended.
    rest: Option<Vec<u8>>,
    repeated: usize,
}

impl<C: BlockFormat> BlockReader<'_, C> {
    fn next(&mut self, mut buffer: Vec<u8>) -> io::Result<Option<FilledBlock>> {
        let Some(rest) = &mut self.rest else { return Ok(None) };
        let (mut length, repeated) = (rest.len(), self.repeated);
        buffer.resize(buffer.len().max(length), 0);
        buffer[..length].copy_from_slice(rest);
        loop {
            let end = BLOCK.max(2 * length);
            buffer.resize(buffer.len().max(end), 0);
            length += read_fully(self.reader, &mut buffer[length..end])?;
            if length < end {
                self.rest = None;
                return Ok(Some(FilledBlock { buffer, length, repeated }));
            }
            match self.format.cut(&mut buffer[..length])? {
                Some(Cut { end, opening }) if end > repeated => {
                    self.repeated = opening.len();
                    *rest = opening;
                    rest.extend_from_slice(&buffer[end..length]);
                    return Ok(Some(FilledBlock { buffer, length: end, repeated }));
                }
                _ if length >= MAX_VALUE => return Err(io::Error::other("one of its values is over 16 MiB")),
                _ => {}
            }
        }
    }
}

/// A scanned block with its index, and its buffer for reuse.
type FinishedBlock<F> = (usize, ScannedBlock<F>, Vec<u8>);

/// Appends scanned blocks in the order of the text, though they finish in any order.
struct BlockCollector<'a, F> {
    finished: mpsc::Receiver<FinishedBlock<F>>,
    /// The blocks that wait for an earlier one, by their index.
    waiting: BTreeMap<usize, ScannedBlock<F>>,
    next_index: usize,
    streams: &'a mut Streams<F>,
    spare_buffers: Vec<Vec<u8>>,
    /// The size of the blocks that were read and have not been scanned yet.
    queued_bytes: usize,
}

impl<F: Summarize> BlockCollector<'_, F> {
    fn collect(&mut self) -> io::Result<()> {
        for (index, scanned, buffer) in self.finished.try_iter() {
            self.queued_bytes -= buffer.len();
            if buffer.len() <= BLOCK {
                self.spare_buffers.push(buffer);
            }
            self.waiting.insert(index, scanned);
        }
        while let Some(scanned) = self.waiting.remove(&self.next_index) {
            self.streams.append(scanned)?;
            self.next_index += 1;
        }
        Ok(())
    }
}

/// Scans all that `reader` has, and appends the results to `streams`.
///
/// The reading thread never waits: when the other threads have enough to do, it scans the block itself.
pub(super) fn scan<F: Summarize, C: BlockFormat>(
    reader: &mut dyn Read,
    format: &C,
    streams: &mut Streams<F>,
) -> io::Result<()> {
    let mut blocks = BlockReader { reader, format, rest: Some(Vec::new()), repeated: 0 };
    let max_queued = (QUEUED_PER_THREAD * (rayon::current_num_threads() - 1) * BLOCK).min(MAX_QUEUED_BYTES);
    let (sender, finished) = mpsc::channel();
    let mut collector = BlockCollector {
        finished,
        waiting: BTreeMap::new(),
        next_index: 0,
        streams,
        spare_buffers: Vec::new(),
        queued_bytes: 0,
    };
    rayon::in_place_scope(|scope| {
        for index in 0.. {
            let spare = collector.spare_buffers.pop().unwrap_or_default();
            let Some(FilledBlock { buffer, length, repeated }) = blocks.next(spare)? else { break };
            collector.queued_bytes += buffer.len();
            let (sender, is_last) = (sender.clone(), blocks.rest.is_none());
            let scan_block = move || {
                let scanned = format.scan(Block { text: &buffer[..length], repeated, is_last });
                _ = sender.send((index, scanned, buffer));
            };
            if collector.queued_bytes <= max_queued && !is_last {
                scope.spawn(|_| scan_block())
            } else {
                scan_block()
            }
            collector.collect()?;
            // If the other threads are busy with other files, this one scans the blocks that it queued.
            while collector.waiting.len() > MAX_WAITING
                && rayon::yield_local() == Some(rayon::Yield::Executed)
            {
                collector.collect()?;
            }
        }
        Ok::<_, io::Error>(())
    })?;
    collector.collect()
}
