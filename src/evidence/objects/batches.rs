//! Parses the items of a long list on all threads, a batch at a time.

use rayon::prelude::*;

use super::dump::Dump;
use crate::input::{Part, Slot, Syntax};

/// Enough text to keep the threads busy, and little enough to stay in memory and in the cache.
const BATCH_BYTES: usize = 2 << 20;
const ITEMS_PER_TASK: usize = 32;

#[derive(Debug, Clone, Default)]
pub(crate) struct DumpReader {
    dump: Dump,
    /// The items that are not parsed yet, each with its syntax and line.
    waiting: Vec<(Vec<u8>, Syntax, u64)>,
    waiting_bytes: usize,
}

impl DumpReader {
    pub fn add(&mut self, part: &Part<'_>) {
        if part.slot != Slot::Item {
            self.parse_waiting();
            return self.dump.add(part);
        }
        self.waiting.push((part.text.to_vec(), part.syntax, part.line));
        self.waiting_bytes += part.text.len();
        if self.waiting_bytes > BATCH_BYTES {
            self.parse_waiting();
        }
    }

    pub fn finish(mut self) -> Dump {
        self.parse_waiting();
        self.dump
    }

    fn parse_waiting(&mut self) {
        let waiting = std::mem::take(&mut self.waiting);
        self.waiting_bytes = 0;
        let items: Vec<_> = waiting
            .iter()
            .map(|(text, syntax, line)| Part { text, syntax: *syntax, slot: Slot::Item, line: *line })
            .collect();
        let parsed: Vec<_> = items.par_chunks(ITEMS_PER_TASK).map(Dump::from_plain_items).collect();
        for (items, parsed) in items.chunks(ITEMS_PER_TASK).zip(parsed) {
            match parsed.filter(|_| self.dump.has_room()) {
                Some(parsed) => self.dump.append_items(parsed),
                // What a damaged item or a nested list means depends on what came before it.
                None => items.iter().for_each(|item| self.dump.add(item)),
            }
        }
    }
}
