//! Knows a line that differs only in its time from an earlier one of the block, and is then only counted.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;

use crate::input::record::{Folded, Level};
use crate::input::stamp::Stamp;

/// A shorter text is a bring-up, in which little repeats.
const LEAST_TEXT: usize = 128 << 10;
/// Looking stops once it has failed this many times more than it has succeeded.
const PATIENCE: isize = 200;
const USUAL_LINE: usize = 200;
const MOST_KEPT: usize = 256 << 10;

/// A line with a header, without its time.
#[derive(Clone, Copy)]
pub(super) struct Probe<'a> {
    hash: u64,
    level: Level,
    text: &'a [u8],
}

struct Earlier {
    hash: u64,
    level: Level,
    text: Range<usize>,
    lane: usize,
    stamp: Stamp,
    folded: Folded,
}

#[derive(Default)]
pub(super) struct Repeats {
    earlier: HashTable<Earlier>,
    texts: Vec<u8>,
    patience: isize,
}

impl Repeats {
    pub fn begin(&mut self, text: &[u8]) {
        self.patience = if text.len() >= LEAST_TEXT { PATIENCE } else { 0 };
        self.earlier.reserve(self.patience as usize, |it| it.hash);
        self.texts.reserve(self.patience as usize * USUAL_LINE);
    }

    /// `None` where looking does not pay.
    #[inline(always)]
    pub fn probe<'a>(&self, level: Level, text: &'a [u8]) -> Option<Probe<'a>> {
        (self.patience > 0).then(|| Probe {
            hash: foldhash::fast::FixedState::default().hash_one(text),
            level,
            text,
        })
    }

    /// The earliest of its kind is the one that is quoted, so a repeat must not be earlier.
    #[inline(always)]
    pub fn find(&mut self, probe: Probe<'_>, lane: usize, stamp: Stamp) -> Option<Folded> {
        let is_same = |it: &Earlier| {
            (it.hash, it.level, it.lane) == (probe.hash, probe.level, lane)
                && self.texts[it.text.clone()] == *probe.text
        };
        let found = self.earlier.find(probe.hash, is_same).filter(|it| it.stamp <= stamp).map(|it| it.folded);
        self.patience += if found.is_some() { 1 } else { -1 };
        found
    }

    pub fn keep(
        &mut self,
        Probe { hash, level, text }: Probe<'_>,
        lane: usize,
        stamp: Stamp,
        folded: Folded,
    ) {
        if self.texts.len() + text.len() <= MOST_KEPT {
            let earlier = Earlier {
                hash,
                level,
                text: self.texts.len()..self.texts.len() + text.len(),
                lane,
                stamp,
                folded,
            };
            self.texts.extend_from_slice(text);
            self.earlier.insert_unique(hash, earlier, |it| it.hash);
        }
    }
}
