//! All that is kept of a log: each distinct event, with the times at which it happened.

use indexmap::{Equivalent, IndexMap};
use jiff::Timestamp;

use super::clock::ClockCoverage;
use super::example::Example;
use super::flags::LoggedFlags;
use super::jumps::Jumps;
use super::messages::event::{Event, EventData};
use super::messages::progress;
use super::sightings::Sightings;
use crate::evidence::hash::hash;
use crate::input::{CountedRecord, Level, Record, Stamp, Summarize, lossy_text};
use crate::model::Sighting;

/// A bring-up with a few add-ons has no more distinct events than this.
const USUAL_EVENTS: usize = 200;
const MAX_MILESTONES: usize = 100_000;
pub(crate) const MAX_PROBLEMS: usize = 1_000;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct EventKey {
    pub event: Event,
    /// The subject, and after a NUL any detail.
    text: Box<[u8]>,
}

impl EventKey {
    pub fn subject_and_detail(&self) -> (String, String) {
        let text = |bytes: &[u8]| lossy_text(bytes).into_owned();
        match memchr::memchr(0, &self.text) {
            Some(at) => (text(&self.text[..at]), text(&self.text[at + 1..])),
            None => (text(&self.text), String::new()),
        }
    }
}

/// Looks a key up without allocating it.
#[derive(Hash)]
struct BorrowedKey<'a>(Event, &'a [u8]);

impl Equivalent<EventKey> for BorrowedKey<'_> {
    fn equivalent(&self, key: &EventKey) -> bool {
        self.0 == key.event && *self.1 == *key.text
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Summary {
    pub(crate) events: IndexMap<EventKey, Sightings, foldhash::fast::RandomState>,
    pub(crate) coverage: ClockCoverage,
    pub(super) jumps: Jumps,
    /// A record's stamp, with the time that its wrapper gave it.
    pub(crate) dated: Option<(Stamp, Timestamp)>,
    pub(crate) flags: LoggedFlags,
    /// How many records have a header.
    pub(crate) records: u64,
    /// The log has a record that only kube-apiserver logs.
    pub(crate) is_surely_apiserver: bool,
    problems: usize,
    /// How often entries were removed from `events`, which changes the indices of the others.
    generation: u32,
    data: EventData,
}

impl Summarize for Summary {
    #[inline]
    fn add(&mut self, record: &Record<'_>) -> Option<CountedRecord> {
        if record.level != Level::Headerless && !record.source.is_empty() {
            self.count(record.stamp, record.line);
        } else {
            self.coverage.add(record.stamp);
        }
        let mut counted = CountedRecord { generation: self.generation, ..CountedRecord::default() };
        if let Some(event) = progress::read(record, &mut self.data) {
            self.is_surely_apiserver |= self.data.is_apiserver_only;
            (counted.entry, counted.millis) = (Some(self.note(event, record) as u32), self.data.millis);
        }
        let is_flag = self.flags.add(record);
        if record.cut {
            self.data.clear();
            self.note(Event::Oversized, record);
        }
        (!is_flag && !record.cut).then_some(counted)
    }

    #[inline]
    fn add_again(
        &mut self,
        CountedRecord { entry, generation, millis }: CountedRecord,
        stamp: Stamp,
        line: u64,
    ) -> Option<()> {
        if let Some(entry) = entry {
            let (_, sightings) =
                self.events.get_index_mut(entry as usize).filter(|_| generation == self.generation)?;
            sightings.add(Sighting { millis, ..Sighting::one(stamp, line) });
        }
        self.count(stamp, line);
        Some(())
    }

    fn date(&mut self, stamp: Stamp, instant: Timestamp) {
        self.dated.get_or_insert((stamp, instant));
    }

    fn merge(&mut self, later: Self) {
        self.dated = self.dated.or(later.dated);
        self.coverage.merge(&later.coverage);
        self.jumps.merge(later.jumps);
        self.flags.merge(later.flags);
        self.records += later.records;
        self.is_surely_apiserver |= later.is_surely_apiserver;
        for (key, sightings) in later.events {
            self.entry(key).merge(sightings);
        }
        self.merge_excess_problems(2 * MAX_PROBLEMS);
    }

    fn shift_lines(&mut self, by: u64) {
        self.jumps.shift_lines(by);
        self.flags.shift_lines(by);
        self.events.values_mut().for_each(|sightings| sightings.shift(0, by));
    }

    fn overflow(&self) -> Option<String> {
        (self.events.len() - self.problems > MAX_MILESTONES)
            .then(|| "it has more than 100,000 distinct milestones; cut it down to the bring-up".to_owned())
    }
}

impl Summary {
    /// Adds `by` to every file index.
    pub(crate) fn shift_files(&mut self, by: u32) {
        self.events.values_mut().for_each(|sightings| sightings.shift(by, 0));
    }

    /// Drops the second copy of each record, where a log was given twice.
    pub(crate) fn deduplicate(&mut self) {
        let mut is_doubled = false;
        for (key, sightings) in &mut self.events {
            if matches!(key.event, Event::Starting | Event::Version | Event::GroupVersion | Event::Service) {
                is_doubled |= sightings.deduplicate();
            }
        }
        // Two real errors can share a microsecond, so errors count as copies only if milestones were doubled
        // too.
        if is_doubled {
            self.events.values_mut().for_each(|sightings| _ = sightings.deduplicate());
        }
    }

    /// Counts a record that has a header.
    #[inline(always)]
    fn count(&mut self, stamp: Stamp, line: u64) {
        self.coverage.add(stamp);
        self.records += 1;
        self.jumps.add(stamp, line);
    }

    /// Returns the event's index.
    #[inline(never)]
    fn note(&mut self, event: Event, record: &Record<'_>) -> usize {
        let sighting = Sighting { millis: self.data.millis, ..Sighting::one(record.stamp, record.line) };
        let example = || Example::shared(event, record, &self.data);
        if let Some((index, _, sightings)) = self.events.get_full_mut(&BorrowedKey(event, &self.data.key)) {
            if sightings.add(sighting) {
                sightings.example = example();
            }
            return index;
        }
        if self.events.is_empty() {
            self.events.reserve(USUAL_EVENTS);
        }
        self.problems += usize::from(event.is_problem());
        let key = EventKey { event, text: self.data.key[..].into() };
        let (index, _) = self.events.insert_full(key, Sightings::new(sighting, example()));
        self.merge_excess_problems(2 * MAX_PROBLEMS);
        index
    }

    fn entry(&mut self, key: EventKey) -> &mut Sightings {
        let is_problem = key.event.is_problem();
        self.events.entry(key).or_insert_with(|| {
            self.problems += usize::from(is_problem);
            Sightings::default()
        })
    }

    /// If there are more than `tolerated` distinct problems, keeps the [`MAX_PROBLEMS`] whose keys sort first,
    /// and counts the rest as [`Event::OverLimit`]. Choosing by key gives the same result however the log was
    /// split.
    pub(crate) fn merge_excess_problems(&mut self, tolerated: usize) {
        if self.problems <= tolerated {
            return;
        }
        let mut keys: Vec<&EventKey> = self.events.keys().filter(|key| key.event.is_problem()).collect();
        let first_excess = (*keys.select_nth_unstable(MAX_PROBLEMS).1).clone();
        let surplus: Vec<_> =
            self.events.extract_if(.., |key, _| key.event.is_problem() && *key >= first_excess).collect();
        (self.problems, self.generation) = (MAX_PROBLEMS, self.generation + 1);
        let counted = self.entry(EventKey { event: Event::OverLimit, text: Box::default() });
        surplus.into_iter().for_each(|(_, sightings)| counted.merge(sightings));
    }

    pub(crate) fn has(&self, wanted: impl Fn(Event) -> bool) -> bool {
        self.events.keys().any(|key| wanted(key.event))
    }

    pub(crate) fn has_service(&self, name: &str) -> bool {
        self.events.contains_key(&BorrowedKey(Event::Service, name.as_bytes()))
    }

    /// The subject and detail of the wanted event whose key sorts first.
    pub(crate) fn any(&self, wanted: impl Fn(Event) -> bool) -> Option<(String, String)> {
        self.events.keys().filter(|key| wanted(key.event)).min().map(EventKey::subject_and_detail)
    }

    /// A hash that is the same for two copies of a log, whatever their form.
    pub(crate) fn fingerprint(&self) -> u64 {
        let events = self.events.iter().map(|(key, sightings)| {
            let all = sightings.iter().map(|sighting| (sighting.at, sighting.count));
            let first_and_total = all.reduce(|(first, count), (_, more)| (first, count + more));
            hash((key, first_and_total))
        });
        events.fold(hash((self.coverage.span(), self.records)), u64::wrapping_add)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_is_counted_again_only_while_its_entry_is_in_place() {
        let error = |message| Record {
            level: Level::Error,
            stamp: Stamp(1),
            source: b"a.go:1",
            message,
            line: 1,
            cut: false,
        };
        let mut summary = Summary::default();
        let counted = summary.add(&error(b"first")).unwrap();
        assert_eq!((summary.add_again(counted, Stamp(2), 2), summary.records), (Some(()), 2));
        assert_eq!(summary.events[0].iter().map(|sighting| sighting.line).collect::<Vec<_>>(), [1, 2]);

        let letters = |number: usize| [number / 676, number / 26 % 26, number % 26].map(|at| b'a' + at as u8);
        let others: Vec<_> = (0..2 * MAX_PROBLEMS).map(letters).collect();
        others.iter().for_each(|message| _ = summary.add(&error(message)));
        assert_eq!(summary.add_again(counted, Stamp(3), 3), None);
    }
}
