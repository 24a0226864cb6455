//! When and where something was logged.

use std::time::Duration;

/// One or more occurrences of one message. A message's first occurrences each have a sighting, and later ones
/// share one. Times count from the run's first record. While a log is still being read, they are as its records
/// have them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Sighting<Time = Duration> {
    pub at: Time,
    /// The file and the line of the first occurrence.
    pub file: u32,
    pub line: u64,
    pub last: Time,
    pub count: u64,
    /// The longest duration that any of the occurrences reported.
    pub millis: u32,
}

impl<Time: Copy + Ord> Sighting<Time> {
    pub fn one(at: Time, line: u64) -> Self {
        Self { at, file: 0, line, last: at, count: 1, millis: 0 }
    }

    pub fn absorb(&mut self, other: &Self) {
        *self = Self {
            last: self.last.max(other.last),
            count: self.count + other.count,
            millis: self.millis.max(other.millis),
            ..*other.min(self)
        };
    }
}

impl Sighting {
    pub fn span(&self) -> Duration {
        self.last.saturating_sub(self.at)
    }

    pub fn count_within(sightings: &[Self], from: Duration, to: Duration) -> u64 {
        let within = sightings.iter().filter(|sighting| sighting.at <= to && sighting.last >= from);
        within.map(|sighting| sighting.count).sum()
    }

    /// Joins the sightings that are at most `pause` apart. The result is in order of time.
    pub fn streaks(sightings: impl IntoIterator<Item = Self>, pause: Duration) -> Vec<Self> {
        let mut streaks: Vec<Self> = sightings.into_iter().collect();
        streaks.sort();
        streaks.dedup_by(|next, streak| {
            let goes_on = next.at <= streak.last + pause;
            if goes_on {
                streak.absorb(next);
            }
            goes_on
        });
        streaks
    }
}
