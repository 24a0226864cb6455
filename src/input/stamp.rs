//! A time as klog gives it: month, day and time of day, with no year and no zone.

use jiff::{Timestamp, civil::DateTime, tz::Offset};

/// A day in microseconds.
pub(crate) const DAY: i64 = 86_400_000_000;
const DAYS_BEFORE_MONTH: [i64; 12] = [0, 31, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335];

/// Microseconds since 1 January of a leap year. A run's clock turns stamps into elapsed time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Stamp(pub i64);

impl Stamp {
    /// The stamp of a headerless line that has no record near it to take a time from.
    pub const UNKNOWN: Self = Self(366 * DAY);

    #[inline]
    pub(super) fn new(month: usize, day: i64, micros_of_day: i64) -> Option<Self> {
        let before = DAYS_BEFORE_MONTH.get(month.checked_sub(1)?)?;
        ((1..=31).contains(&day) && micros_of_day < DAY)
            .then(|| Self((before + day - 1) * DAY + micros_of_day))
    }

    /// The microseconds from `other` to this one, taking the two to be less than half a year apart.
    pub fn since(self, other: Self) -> i64 {
        const YEAR: i64 = 366 * DAY;
        (self.0 - other.0 + YEAR / 2).rem_euclid(YEAR) - YEAR / 2
    }

    /// The month, from 0.
    pub fn month(self) -> usize {
        DAYS_BEFORE_MONTH.partition_point(|&days| days * DAY <= self.0).saturating_sub(1)
    }

    pub(super) fn from_epoch(number: f64) -> Option<Self> {
        Self::from_instant(epoch_instant(number)?)
    }

    /// Reads a wrapper's time, as UTC where it has a zone.
    pub(super) fn from_text(text: &[u8]) -> Option<Self> {
        let civil = || std::str::from_utf8(text).ok()?.trim_end_matches(" UTC").parse().ok();
        instant(text).map_or_else(|| Self::from_civil(civil()?), Self::from_instant)
    }

    /// Reads an ISO 8601 time without applying its zone, since klog prints local time too.
    pub(super) fn from_wall_clock(text: &[u8]) -> Option<Self> {
        Self::from_civil(std::str::from_utf8(text).ok()?.trim_end_matches('Z').parse().ok()?)
    }

    pub fn from_instant(instant: Timestamp) -> Option<Self> {
        Self::from_civil(Offset::UTC.to_datetime(instant))
    }

    fn from_civil(time: DateTime) -> Option<Self> {
        let seconds =
            (i64::from(time.hour()) * 60 + i64::from(time.minute())) * 60 + i64::from(time.second());
        let micros = seconds * 1_000_000 + i64::from(time.subsec_nanosecond() / 1000);
        Self::new(time.month() as usize, time.day().into(), micros)
    }
}

/// Reads a time since the epoch. The number's size tells whether it counts seconds, milliseconds, microseconds
/// or nanoseconds.
pub(super) fn epoch_instant(number: f64) -> Option<Timestamp> {
    let micros = match number {
        ..1e11 => number * 1e6,
        ..1e14 => number * 1e3,
        ..1e17 => number,
        _ => number / 1e3,
    };
    Timestamp::from_microsecond(micros as i64).ok()
}

/// Reads a time that has a zone, or that counts from the epoch.
pub(super) fn instant(text: &[u8]) -> Option<Timestamp> {
    let text = std::str::from_utf8(text).ok()?;
    text.parse().map_or_else(|_| text.parse().ok(), epoch_instant)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_instant_is_one_stamp() {
        let expected = Stamp::new(3, 1, 3_600_500_000);
        for text in [
            "2025-03-01T01:00:00.5Z",
            "2025-02-28T20:00:00.5-05:00",
            "2025-03-01 01:00:00.500",
            "1740790800.5",
            "1740790800500",
            "1740790800500000",
        ] {
            assert_eq!(Stamp::from_text(text.as_bytes()), expected, "{text}");
        }
    }

    #[test]
    fn a_wall_clock_ignores_its_zone() {
        assert_eq!(Stamp::from_wall_clock(b"2025-03-01T01:00:00.500+0900"), Stamp::new(3, 1, 3_600_500_000));
    }
}
