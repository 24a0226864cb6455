//! Notes where time jumps back in a file. `settle::clock_steps` decides which jumps mean that the clock was set
//! back.

use crate::input::{DAY, Stamp};

/// Shorter jumps are ordinary. klog reads the time before it takes its lock, so under load records are seconds
/// out of order.
const MIN_JUMP: i64 = 10_000_000;
/// A longer jump back is the turn of the year.
const MAX_JUMP: i64 = 90 * DAY;
/// A text with more jumps than this is simply not in order.
const MAX_JUMPS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Jump {
    /// The first line after the jump.
    pub line: u64,
    pub from: Stamp,
    pub to: Stamp,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Jumps {
    /// The first record's stamp and line, and the last one's stamp.
    ends: Option<(Stamp, u64, Stamp)>,
    found: Vec<Jump>,
}

impl Jumps {
    #[inline]
    pub fn add(&mut self, stamp: Stamp, line: u64) {
        let (.., last) = self.ends.get_or_insert((stamp, line, stamp));
        if (MIN_JUMP..MAX_JUMP).contains(&(last.0 - stamp.0)) && self.found.len() <= MAX_JUMPS {
            self.found.push(Jump { line, from: *last, to: stamp });
        }
        *last = stamp;
    }

    pub fn merge(&mut self, later: Self) {
        let Some((first, line, last)) = later.ends else { return };
        self.add(first, line);
        self.ends = self.ends.map(|(first, line, _)| (first, line, last));
        self.found.extend(later.found);
        self.found.truncate(MAX_JUMPS + 1);
    }

    pub fn shift_lines(&mut self, by: u64) {
        self.ends = self.ends.map(|(first, line, last)| (first, line + by, last));
        self.found.iter_mut().for_each(|jump| jump.line += by);
    }

    /// The stamps of the first and the last record in the text.
    pub fn ends(&self) -> Option<(Stamp, Stamp)> {
        self.ends.map(|(first, _, last)| (first, last))
    }

    /// The jumps, unless there are too many to mean anything.
    pub fn if_few(&self) -> &[Jump] {
        if self.found.len() <= MAX_JUMPS { &self.found } else { &[] }
    }
}
