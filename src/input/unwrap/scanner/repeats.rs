//! Recognises a line that differs only in its time from an earlier line of the block, so that it can be counted
//! without being parsed.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;

use crate::input::record::{CountedRecord, Level};
use crate::input::stamp::Stamp;

/// A shorter text is not searched, since it is mostly a bring-up, in which little repeats.
const MIN_TEXT: usize = 128 << 10;
/// The search stops once it has had this many more misses than hits.
const MAX_MISSES: isize = 200;
const USUAL_LINE_LENGTH: usize = 200;
const MAX_KEPT_BYTES: usize = 256 << 10;

/// A line with a header, without its time.
#[derive(Clone, Copy)]
pub(super) struct UntimedLine<'a> {
    hash: u64,
    level: Level,
    text: &'a [u8],
}

struct EarlierLine {
    hash: u64,
    level: Level,
    text: Range<usize>,
    assembler: usize,
    stamp: Stamp,
    counted: CountedRecord,
}

#[derive(Default)]
pub(super) struct Repeats {
    earlier: HashTable<EarlierLine>,
    texts: Vec<u8>,
    misses_left: isize,
}

impl Repeats {
    pub fn begin(&mut self, text: &[u8]) {
        self.misses_left = if text.len() >= MIN_TEXT { MAX_MISSES } else { 0 };
        self.earlier.reserve(self.misses_left as usize, |it| it.hash);
        self.texts.reserve(self.misses_left as usize * USUAL_LINE_LENGTH);
    }

    /// `None` if too few lines have been repeats to make the search worth its time.
    #[inline(always)]
    pub fn untimed<'a>(&self, level: Level, text: &'a [u8]) -> Option<UntimedLine<'a>> {
        (self.misses_left > 0).then(|| UntimedLine {
            hash: foldhash::fast::FixedState::default().hash_one(text),
            level,
            text,
        })
    }

    /// Finds an earlier copy of the line. A line with an earlier time than its copy is no hit, since reports
    /// quote the earliest record.
    #[inline(always)]
    pub fn find(
        &mut self,
        untimed: UntimedLine<'_>,
        assembler: usize,
        stamp: Stamp,
    ) -> Option<CountedRecord> {
        let is_same = |it: &EarlierLine| {
            (it.hash, it.level, it.assembler) == (untimed.hash, untimed.level, assembler)
                && self.texts[it.text.clone()] == *untimed.text
        };
        let found =
            self.earlier.find(untimed.hash, is_same).filter(|it| it.stamp <= stamp).map(|it| it.counted);
        self.misses_left += if found.is_some() { 1 } else { -1 };
        found
    }

    pub fn keep(
        &mut self,
        UntimedLine { hash, level, text }: UntimedLine<'_>,
        assembler: usize,
        stamp: Stamp,
        counted: CountedRecord,
    ) {
        if self.texts.len() + text.len() <= MAX_KEPT_BYTES {
            let earlier = EarlierLine {
                hash,
                level,
                text: self.texts.len()..self.texts.len() + text.len(),
                assembler,
                stamp,
                counted,
            };
            self.texts.extend_from_slice(text);
            self.earlier.insert_unique(hash, earlier, |it| it.hash);
        }
    }
}
