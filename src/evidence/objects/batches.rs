//! Parses the items of a long list on other threads, a batch at a time, while the list is still being read.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::dump::Dump;
use super::item::DumpItem;
use crate::input::{Flaw, Part, Slot, Syntax};

/// Enough text to be worth another thread's time, and little enough to stay in the processor's cache.
const BATCH_BYTES: usize = 128 << 10;
/// How many batches are offered to each other thread, to keep it busy while the reading thread parses one.
const OFFERED_PER_THREAD: usize = 3;
/// If the other threads are busy with other files, the reading thread takes back its offers at this length.
const MAX_QUEUED: usize = 32;

#[derive(Debug, Clone, Default)]
pub(crate) struct DumpReader {
    dump: Dump,
    filling: Batch,
    /// The full batches that are not in the dump yet, in the order of the text.
    queue: VecDeque<Arc<Batch>>,
}

#[derive(Debug, Clone, Default)]
struct Batch {
    /// Each item's text, syntax and line.
    items: Vec<(Vec<u8>, Syntax, u64)>,
    bytes: usize,
    /// Set by the first thread that asks for it.
    parsed: OnceLock<Vec<Result<DumpItem, Flaw>>>,
}

impl DumpReader {
    pub fn add(&mut self, part: &Part<'_>) {
        if part.slot != Slot::Item {
            self.add_all_batches();
            return self.dump.add_document(part);
        }
        if self.dump.is_over_limit() {
            return;
        }
        self.filling.items.push((part.text.to_vec(), part.syntax, part.line));
        self.filling.bytes += part.text.len();
        if self.filling.bytes > BATCH_BYTES {
            self.queue_full_batch();
        }
    }

    pub fn finish(mut self) -> Dump {
        self.add_all_batches();
        self.dump
    }

    /// The reading thread does not wait for the others: when they have enough to do, it parses the batch itself.
    fn queue_full_batch(&mut self) {
        let batch = Arc::new(mem::take(&mut self.filling));
        let offered = self.queue.iter().filter(|batch| !batch.is_parsed()).count();
        if offered < OFFERED_PER_THREAD * (rayon::current_num_threads() - 1) {
            let offer = Arc::downgrade(&batch);
            rayon::spawn(move || offer.upgrade().iter().for_each(|batch| batch.parse()));
        } else {
            batch.parse();
        }
        self.queue.push_back(batch);
        let mut is_overdue = self.queue.len() > MAX_QUEUED;
        while let Some(oldest) = self.queue.pop_front_if(|oldest| is_overdue || oldest.is_parsed()) {
            Batch::add_to(oldest, &mut self.dump);
            is_overdue = false;
        }
    }

    fn add_all_batches(&mut self) {
        self.queue.push_back(Arc::new(mem::take(&mut self.filling)));
        self.queue.par_iter().rev().for_each(|batch| batch.parse());
        self.queue.drain(..).for_each(|batch| Batch::add_to(batch, &mut self.dump));
    }
}

impl Batch {
    fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        self.items.iter().map(|&(ref text, syntax, line)| Part { text, syntax, slot: Slot::Item, line })
    }

    fn is_parsed(&self) -> bool {
        self.parsed.get().is_some()
    }

    /// Waits, if another thread has begun to parse the batch.
    fn parse(&self) {
        let parse = |part: Part<'_>| DumpItem::parse(&part.to_json()?, None, part.line);
        self.parsed.get_or_init(|| self.parts().map(parse).collect());
    }

    fn add_to(batch: Arc<Self>, dump: &mut Dump) {
        batch.parse();
        let mut batch = Arc::unwrap_or_clone(batch);
        for (item, part) in batch.parsed.take().into_iter().flatten().zip(batch.parts()) {
            match item {
                Ok(item) => dump.add_item(item, part.line),
                Err(flaw) => dump.note_flaw(flaw, &part),
            }
        }
    }
}
