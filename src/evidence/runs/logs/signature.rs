//! Tells whether one log is a copy of another. A [`Signature`] has the time of each event to the microsecond,
//! which no two bring-ups share.

use std::collections::HashMap;

use crate::evidence::hash::hash;
use crate::evidence::log::messages::event::Event;
use crate::evidence::log::summary::Summary;
use crate::input::Stamp;

/// Records can be out of order by this many microseconds, so this much is ignored at each end of an overlap.
const MAX_DISORDER: i64 = 100_000;
/// A log is compared with at most this many others that have its first record.
const MAX_COMPARED: usize = 32;

/// An event's stamp in the high bits, and a hash of the event in the low bits. It is small because a fleet
/// keeps these for every run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Occurrence(u64);

impl Occurrence {
    const HASH_BITS: u32 = 19;

    fn new(stamp: Stamp, hash: u64) -> Self {
        Self((stamp.0.max(0) as u64) << Self::HASH_BITS | hash >> (u64::BITS - Self::HASH_BITS))
    }

    fn stamp(self) -> Stamp {
        Stamp((self.0 >> Self::HASH_BITS) as i64)
    }

    fn event_hash(self) -> u64 {
        self.0 % (1 << Self::HASH_BITS)
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Signature {
    span: Option<(Stamp, Stamp)>,
    records: u64,
    occurrences: Vec<Occurrence>,
    /// For each event that happened too often to list every time, the last occurrence that is listed.
    last_of_frequent: Vec<Occurrence>,
}

/// How two logs compare in the time that both cover.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Overlap {
    /// The logs cover no common time, or have no event in it.
    None,
    Same,
    /// The logs differ, and overlap by this many microseconds.
    Different(i64),
}

impl Signature {
    pub fn new(summary: &Summary) -> Self {
        let (mut occurrences, mut last_of_frequent) = (Vec::with_capacity(summary.events.len()), Vec::new());
        // A copy may end in the middle of a record.
        for (key, seen) in summary.events.iter().filter(|(key, _)| key.event != Event::CutShort) {
            let hash = hash((key, (key.event == Event::Service).then_some(&seen.example.value)));
            let (stamps, has_more) = seen.exact();
            occurrences.extend(stamps.map(|stamp| Occurrence::new(stamp, hash)));
            last_of_frequent.extend(occurrences.last().filter(|_| has_more));
        }
        occurrences.sort_unstable();
        occurrences.shrink_to_fit();
        Self { span: summary.coverage.span(), records: summary.records, occurrences, last_of_frequent }
    }

    pub fn begins(&self) -> Option<Stamp> {
        self.span.map(|(first, _)| first)
    }

    pub fn span(&self) -> Option<(Stamp, Stamp)> {
        self.span
    }

    pub fn records(&self) -> u64 {
        self.records
    }

    fn has(&self, occurrence: Occurrence) -> bool {
        self.occurrences.binary_search(&occurrence).is_ok()
    }

    fn may_have(&self, occurrence: Occurrence) -> bool {
        self.has(occurrence)
            || self
                .last_of_frequent
                .iter()
                .any(|last| last.event_hash() == occurrence.event_hash() && occurrence > *last)
    }

    pub fn overlap(&self, other: &Self) -> Overlap {
        let (Some(own), Some(others)) = (self.span, other.span) else { return Overlap::None };
        let from = if own.0.since(others.0) > 0 { own.0 } else { others.0 };
        let to = if own.1.since(others.1) < 0 { own.1 } else { others.1 };
        let margin = |a: Stamp, b: Stamp| if a == b { 0 } else { MAX_DISORDER };
        let is_in_both = |occurrence: &&Occurrence| {
            occurrence.stamp().since(from) >= margin(own.0, others.0)
                && to.since(occurrence.stamp()) >= margin(own.1, others.1)
        };
        let lacks = |a: &Self, b: &Self| {
            b.occurrences.iter().filter(is_in_both).any(|&occurrence| !a.may_have(occurrence))
        };
        if lacks(self, other) || lacks(other, self) {
            Overlap::Different(to.since(from))
        } else if self.occurrences.iter().any(|&occurrence| other.has(occurrence)) {
            Overlap::Same
        } else {
            Overlap::None
        }
    }

    /// Whether this log is `whole`, or a stretch of it.
    pub fn is_copy_of(&self, whole: &Self) -> bool {
        let (Some((first, last)), Some((from, to))) = (self.span, whole.span) else { return false };
        first.since(from) >= 0
            && to.since(last) >= 0
            && self.occurrences.iter().all(|&occurrence| whole.may_have(occurrence))
            && !matches!(self.overlap(whole), Overlap::Different(_))
    }
}

/// For each log that is a copy, the index of its original. The longest log is the original, or the first of
/// equal ones.
pub(crate) fn originals(logs: &[&Signature]) -> Vec<Option<usize>> {
    let mut by_first_occurrence = HashMap::<Occurrence, Vec<usize>, foldhash::fast::RandomState>::default();
    for (at, log) in logs.iter().enumerate() {
        if let Some(&first) = log.occurrences.first() {
            by_first_occurrence.entry(first).or_default().push(at);
        }
    }
    let mut longest_first: Vec<usize> = (0..logs.len()).collect();
    longest_first.sort_by_key(|&at| std::cmp::Reverse((logs[at].occurrences.len(), logs[at].records)));

    let mut originals = vec![None; logs.len()];
    let mut is_kept = vec![false; logs.len()];
    let mut compared = vec![0; logs.len()];
    for whole in longest_first {
        if originals[whole].is_some() {
            continue;
        }
        is_kept[whole] = true;
        for occurrence in &logs[whole].occurrences {
            let Some(possible_copies) = by_first_occurrence.get_mut(occurrence) else { continue };
            possible_copies.retain(|&at| {
                if !is_kept[at] && logs[at].is_copy_of(logs[whole]) {
                    originals[at] = Some(whole);
                }
                compared[at] += 1;
                !is_kept[at] && originals[at].is_none() && compared[at] < MAX_COMPARED
            });
        }
    }
    originals
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::runs::logs::history::tests::{BRING_UP, summary};

    fn read(events: &[(u32, &str)]) -> Signature {
        Signature::new(&summary(events))
    }

    #[test]
    fn any_stretch_of_a_log_is_a_copy_of_it() {
        let whole = read(&BRING_UP);
        for stretch in [&BRING_UP[..], &BRING_UP[..3], &BRING_UP[2..], &BRING_UP[1..4]] {
            assert!(read(stretch).is_copy_of(&whole));
        }
        assert!(!whole.is_copy_of(&read(&BRING_UP[..3])));
    }

    #[test]
    fn a_log_that_lacks_a_record_or_has_it_later_is_no_copy() {
        let (mut lacking, mut later) = (BRING_UP.to_vec(), BRING_UP);
        lacking.remove(3);
        later[3].0 += 1;
        for other in [read(&lacking), read(&later)] {
            assert!(!other.is_copy_of(&read(&BRING_UP)));
            assert_eq!(other.overlap(&read(&BRING_UP)), Overlap::Different(40_000_000));
        }
    }

    #[test]
    fn the_tail_of_a_log_that_repeats_itself_is_a_copy() {
        let repeats: Vec<_> = (0..200).map(|at| (at, "quota admission added evaluator for: pods")).collect();
        assert!(read(&repeats[150..]).is_copy_of(&read(&repeats)));
    }

    #[test]
    fn the_longest_copy_is_kept() {
        let logs = [
            read(&BRING_UP[..2]),
            read(&BRING_UP),
            read(&[(7, BRING_UP[1].1)]),
            read(&BRING_UP),
            read(&BRING_UP[3..]),
        ];
        assert_eq!(originals(&logs.each_ref()), [Some(1), None, None, Some(1), Some(1)]);
    }
}
