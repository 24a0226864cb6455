//! Keeps when one event was logged. Memory is bounded, and the result does not depend on the order in which
//! records arrive.

use std::sync::Arc;

use super::example::Example;
use crate::input::Stamp;
use crate::model::Sighting;

/// The earliest occurrences are kept exactly, since a bring-up is judged on them.
const MAX_EXACT: usize = 64;
/// Later occurrences are counted in this many spans of time, which widen as needed.
const MAX_SPANS: usize = 64;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Sightings {
    pub example: Arc<Example>,
    exact: Vec<Sighting<Stamp>>,
    spans: Vec<Sighting<Stamp>>,
    /// Each span covers 2 to the power of `shift` microseconds.
    shift: u32,
}

impl Sightings {
    pub fn new(first: Sighting<Stamp>, example: Arc<Example>) -> Self {
        Self { example, exact: vec![first], spans: Vec::new(), shift: 0 }
    }

    /// Returns whether `one` is the earliest sighting so far.
    #[inline]
    pub fn add(&mut self, one: Sighting<Stamp>) -> bool {
        let at = match self.exact.last() {
            Some(last) if one < *last => self.exact.partition_point(|other| *other <= one),
            _ => self.exact.len(),
        };
        if at == MAX_EXACT {
            self.add_span(one);
            return false;
        }
        if self.exact.len() == MAX_EXACT
            && let Some(evicted) = self.exact.pop()
        {
            self.add_span(evicted);
        }
        self.exact.insert(at, one);
        at == 0
    }

    fn add_span(&mut self, span: Sighting<Stamp>) {
        let key = |span: &Sighting<Stamp>| span.at.0 >> self.shift;
        let found = match self.spans.last() {
            Some(last) if key(last) == key(&span) => Ok(self.spans.len() - 1),
            _ => self.spans.binary_search_by_key(&key(&span), key),
        };
        match found {
            Ok(at) => self.spans[at].absorb(&span),
            Err(at) => self.spans.insert(at, span),
        }
        while self.spans.len() > MAX_SPANS {
            self.widen(self.shift + 1);
        }
    }

    fn widen(&mut self, shift: u32) {
        self.shift = shift;
        self.spans.dedup_by(|later, kept| {
            let is_same = later.at.0 >> shift == kept.at.0 >> shift;
            if is_same {
                kept.absorb(later);
            }
            is_same
        });
    }

    pub fn merge(&mut self, other: Self) {
        if other.shift > self.shift {
            self.widen(other.shift);
        }
        other.spans.into_iter().for_each(|span| self.add_span(span));
        let mut has_earliest = false;
        for one in other.exact {
            has_earliest |= self.add(one);
        }
        if has_earliest {
            self.example = other.example;
        }
    }

    pub fn shift(&mut self, files: u32, lines: u64) {
        for sighting in self.exact.iter_mut().chain(&mut self.spans) {
            sighting.file += files;
            sighting.line += lines;
        }
    }

    /// Drops the sightings that a second copy of the log added, and returns whether there were any.
    pub fn deduplicate(&mut self) -> bool {
        let before = self.exact.len();
        self.exact.dedup_by_key(|one| one.at);
        self.exact.len() < before
    }

    /// The stamps of the exact sightings, and whether there are further sightings in spans.
    pub fn exact(&self) -> (impl Iterator<Item = Stamp>, bool) {
        (self.exact.iter().map(|one| one.at), !self.spans.is_empty())
    }

    /// Earliest first.
    pub fn iter(&self) -> impl Iterator<Item = &Sighting<Stamp>> {
        self.exact.iter().chain(&self.spans)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sightings_at(stamps: impl Iterator<Item = i64>) -> Sightings {
        let mut sightings = Sightings::default();
        for stamp in stamps {
            sightings.add(Sighting::one(Stamp(stamp * stamp), stamp as u64));
        }
        sightings
    }

    #[test]
    fn order_and_splits_do_not_matter() {
        let forwards = sightings_at(0..5000);
        let mut merged = sightings_at((0..5000).filter(|n| n % 7 == 0));
        merged.merge(sightings_at((0..5000).filter(|n| n % 7 != 0)));
        assert_eq!(forwards, sightings_at((0..5000).rev()));
        assert_eq!(forwards, merged);
        assert_eq!(forwards.iter().map(|sighting| sighting.count).sum::<u64>(), 5000);
        assert!(forwards.iter().count() <= MAX_EXACT + MAX_SPANS);
    }
}
