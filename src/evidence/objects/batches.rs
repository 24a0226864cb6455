//! Parses the items of a long list on all threads, a batch at a time.

use std::mem;

use rayon::prelude::*;

use super::dump::Dump;
use super::item::DumpItem;
use crate::input::{Part, Slot, Syntax};

/// Enough text to keep the threads busy, and little enough to stay in the processor's cache.
const BATCH_BYTES: usize = 1 << 20;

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
            return self.dump.add_document(part);
        }
        if self.dump.is_over_limit() {
            return;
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
        let waiting = mem::take(&mut self.waiting);
        self.waiting_bytes = 0;
        let parse = |part: Part<'_>| DumpItem::parse(&part.to_json()?, None, part.line);
        let parts =
            waiting.par_iter().map(|&(ref text, syntax, line)| Part { text, syntax, slot: Slot::Item, line });
        let parsed: Vec<_> = parts.map(|part| (part, parse(part))).collect();
        for (part, item) in parsed {
            match item {
                Ok(item) => self.dump.add_item(item, part.line),
                Err(flaw) => self.dump.note_flaw(flaw, &part),
            }
        }
    }
}
