//! Turns stamps, which have no year, into elapsed time.
//!
//! [`ClockCoverage`] notes which part of the year the records cover while they are read. A [`Clock`] is made
//! from that, and knows whether January comes before or after December in this log.

use std::time::Duration;

use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use crate::input::{DAY, Stamp};
use crate::model::WallClock;

const YEAR: i64 = 366 * DAY;
const LEAP_DAY: std::ops::Range<i64> = 59 * DAY..60 * DAY;
/// A gap this long between two records is taken for the part of the year that the log does not cover.
const LONG_GAP: i64 = 90 * DAY;
/// The longest delay between a record and its wrapper's time. After a longer one, the wrapper's time cannot
/// show the record's time zone.
const COLLECTOR_LAG: SignedDuration = SignedDuration::from_secs(5);
/// A trace's date is used only if it is at most this far from the record's own day.
const TWO_DAYS: SignedDuration = SignedDuration::from_hours(48);

/// The part of the year that some records cover.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct ClockCoverage {
    /// The earliest and the latest stamp of each month.
    months: [Option<(Stamp, Stamp)>; 12],
    /// The first and the last in the order of the text.
    ends: Option<(Stamp, Stamp)>,
    /// The month of the last record, and the end of that record's day.
    month: usize,
    midnight: i64,
    /// The number of steps forward in time, minus the number of steps back.
    direction: i64,
}

impl ClockCoverage {
    #[inline]
    pub fn add(&mut self, stamp: Stamp) {
        match (&mut self.ends, &mut self.months[self.month]) {
            // The fast path: nearly every record is the latest so far, and on the same day as the one before.
            (Some((_, last)), Some((_, latest))) if stamp > *latest && stamp.0 < self.midnight => {
                (*last, *latest) = (stamp, stamp);
                self.direction += 1;
            }
            _ => self.add_any(stamp),
        }
    }

    fn add_any(&mut self, stamp: Stamp) {
        if stamp >= Stamp::UNKNOWN {
            return;
        }
        let (first, last) = self.ends.unwrap_or((stamp, stamp));
        (self.month, self.midnight) = (stamp.month(), (stamp.0 / DAY + 1) * DAY);
        self.direction += (stamp.0 - last.0).signum();
        self.ends = Some((first, stamp));
        widen(&mut self.months[self.month], (stamp, stamp));
    }

    pub fn merge(&mut self, later: &Self) {
        let Some((next, last)) = later.ends else { return };
        for (month, span) in self.months.iter_mut().zip(later.months) {
            span.into_iter().for_each(|span| widen(month, span));
        }
        let (first, previous) = self.ends.unwrap_or((next, next));
        self.direction += later.direction + (next.0 - previous.0).signum();
        (self.ends, self.month, self.midnight) = (Some((first, last)), later.month, later.midnight);
    }

    /// The earliest and the latest stamp. The earliest may be in December and the latest in January.
    pub fn span(&self) -> Option<(Stamp, Stamp)> {
        let (first, last) = self.ends?;
        let oldest = if self.direction < 0 { last } else { first };
        let months: Vec<_> = self.months.iter().flatten().collect();
        let count = months.len();
        let end_of_previous = |at: usize| months[(at + count - 1) % count].1;
        let gap_before = |at: usize| (months[at].0.0 - end_of_previous(at).0 - 1).rem_euclid(YEAR);
        // The months form a ring. Going back from the oldest record, the log begins after the first long gap.
        let oldest_month = months.iter().rposition(|(start, _)| *start <= oldest).unwrap_or(0);
        let backwards = (0..count).map(|step| (oldest_month + count - step) % count);
        let after_long_gap = backwards.clone().find(|&at| gap_before(at) >= LONG_GAP);
        let first_month = after_long_gap.or_else(|| backwards.max_by_key(|&at| gap_before(at)))?;
        Some((months[first_month].0, end_of_previous(first_month)))
    }

    /// Whether the text is oldest first.
    pub fn runs_forwards(&self) -> bool {
        self.direction > 0
    }
}

#[inline]
fn widen(span: &mut Option<(Stamp, Stamp)>, (from, to): (Stamp, Stamp)) {
    *span = Some(span.map_or((from, to), |(first, last)| (first.min(from), last.max(to))));
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Clock {
    first: Stamp,
    last: Stamp,
    /// With no record on 29 February, the year is taken to have none.
    is_leap: bool,
    has_times: bool,
}

impl Clock {
    pub fn new(coverage: &ClockCoverage) -> Self {
        let (first, last) = coverage.span().unwrap_or((Stamp(0), Stamp(0)));
        let is_leap = coverage.months[1].is_some_and(|(_, last)| LEAP_DAY.contains(&last.0));
        Self { first, last, is_leap, has_times: coverage.ends.is_some() }
    }

    /// The time since the earliest record. A record with no time counts as the last.
    pub fn elapsed(&self, stamp: Stamp) -> Duration {
        let stamp = if stamp >= Stamp::UNKNOWN { Stamp(self.last.0 + 1) } else { stamp };
        let year = self.since_new_year(Stamp(YEAR));
        let elapsed = self.since_new_year(stamp) - self.since_new_year(self.first);
        Duration::from_micros(elapsed.rem_euclid(year) as u64)
    }

    /// The wall-clock time of the earliest record. The year comes from `dated`, a record's stamp with its
    /// wrapper's full time. Failing that, it comes from `named`, the elapsed time and the date of a trace.
    pub fn began(
        &self,
        dated: Option<(Stamp, Timestamp)>,
        named: Option<(Duration, Date)>,
    ) -> Option<WallClock> {
        let since_new_year = Duration::from_micros(self.since_new_year(self.first) as u64);
        let began = self.has_times.then(|| WallClock::undated(since_new_year, self.is_leap))?;
        let Some((stamp, instant)) = dated else {
            let is_its_own = |&(at, day): &(Duration, Date)| {
                let midnight = Offset::UTC.to_timestamp(day.into()).map(WallClock::utc);
                midnight.is_ok_and(|midnight| began.plus(at).since(midnight).abs() <= TWO_DAYS)
            };
            return Some(named.filter(is_its_own).map_or(began, |(_, day)| began.near(day)));
        };
        let anchored = began.anchored(self.elapsed(stamp), instant);
        let lag = anchored.plus(self.elapsed(stamp)).since(WallClock::utc(instant));
        Some(if lag.abs() <= COLLECTOR_LAG {
            anchored
        } else {
            began.near(Offset::UTC.to_datetime(instant).date())
        })
    }

    fn since_new_year(&self, stamp: Stamp) -> i64 {
        if stamp.0 >= LEAP_DAY.end && !self.is_leap { stamp.0 - DAY } else { stamp.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The time from the earliest of these stamps to each, in hours. Days count from 0 in a leap year.
    fn hours<const N: usize>(days_and_hours: [(i64, i64); N]) -> [u64; N] {
        let stamps = days_and_hours.map(|(day, hour)| Stamp(day * DAY + hour * DAY / 24));
        let mut coverage = ClockCoverage::default();
        stamps.iter().for_each(|&stamp| coverage.add(stamp));
        stamps.map(|stamp| Clock::new(&coverage).elapsed(stamp).as_secs() / 3600)
    }

    #[test]
    fn new_year_follows_december() {
        assert_eq!(hours([(365, 23), (0, 1)]), [0, 2]);
        assert_eq!(hours([(0, 1), (0, 0), (365, 23)]), [2, 1, 0]);
    }

    #[test]
    fn february_has_a_leap_day_only_if_the_log_does() {
        assert_eq!(hours([(58, 23), (60, 1)]), [0, 2]);
        assert_eq!(hours([(58, 23), (59, 1), (60, 1)]), [0, 2, 26]);
    }

    #[test]
    fn a_long_silence_is_not_a_new_year() {
        assert_eq!(hours([(70, 0), (300, 0)]), [0, 230 * 24]);
    }
}
