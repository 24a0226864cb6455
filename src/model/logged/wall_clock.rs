//! A moment as the log's own clock shows it. klog has neither year nor zone, so both may be unknown.

use std::borrow::Cow;
use std::fmt;
use std::time::Duration;

use itertools::Itertools;
use jiff::civil::{Date, DateTime, date};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Serialize, Serializer};

const LEAP_YEAR: i16 = 2000;
const COMMON_YEAR: i16 = 2001;
const YEAR: SignedDuration = SignedDuration::from_hours(365 * 24);
/// Every zone is a whole number of these from UTC.
const ZONE_STEP: f64 = 15.0 * 60.0;
const FARTHEST_ZONE: SignedDuration = SignedDuration::from_hours(15);

/// A day and a time, with the year and the zone where some source gave them.
///
/// It displays as `Mar 3 10:00:04`, and serializes as `2025-03-03T10:00:04.120+01:00`, or with less
/// known as `2025-03-03T10:00:04.120` or `--03-03T10:00:04.120`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WallClock {
    /// The date and time as the log shows them. The year is a placeholder unless `has_year`.
    face: DateTime,
    has_year: bool,
    zone: Option<Offset>,
}

/// A moment at which the node's clock was set back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct ClockStep {
    pub at: Duration,
    pub by: Duration,
    /// The first line with the earlier time.
    pub line: u64,
}

impl WallClock {
    /// A time that is known in full, shown in UTC.
    pub fn utc(instant: Timestamp) -> Self {
        Self { face: Offset::UTC.to_datetime(instant), has_year: true, zone: Some(Offset::UTC) }
    }

    /// A time that counts from 1 January of an unknown year.
    pub(crate) fn undated(since_new_year: Duration, is_leap: bool) -> Self {
        let new_year = date(if is_leap { LEAP_YEAR } else { COMMON_YEAR }, 1, 1).at(0, 0, 0, 0);
        Self { face: new_year.saturating_add(since_new_year), has_year: false, zone: None }
    }

    /// The same time of day and date, in the year that puts it nearest to `day`.
    pub(crate) fn near(self, day: Date) -> Self {
        let candidates =
            (day.year() - 1..=day.year() + 1).filter_map(|year| self.face.with().year(year).build().ok());
        match candidates.min_by_key(|face| face.date().duration_since(day).abs()) {
            Some(face) => Self { face, has_year: true, ..self },
            None => self,
        }
    }

    /// Fills in the year and the zone, given that the time `elapsed` after this one is about `instant`. If no
    /// zone would explain the difference, it stays as it is.
    pub fn anchored(self, elapsed: Duration, instant: Timestamp) -> Self {
        let in_utc = Offset::UTC.to_datetime(instant).saturating_sub(elapsed);
        let dated = self.near(in_utc.date());
        let ahead = dated.face.duration_since(in_utc);
        if ahead.abs() > FARTHEST_ZONE {
            return self;
        }
        let seconds = (ahead.as_secs_f64() / ZONE_STEP).round() * ZONE_STEP;
        Self { zone: Offset::from_seconds(seconds as i32).ok(), ..dated }
    }

    /// The clock time that much later.
    pub fn plus(self, elapsed: Duration) -> Self {
        Self { face: self.face.saturating_add(elapsed), ..self }
    }

    pub(crate) fn minus(self, time: Duration) -> Self {
        Self { face: self.face.saturating_sub(time), ..self }
    }

    /// The year, if it is known.
    pub fn year(self) -> Option<i16> {
        self.has_year.then(|| self.face.year())
    }

    /// The instant, if the year and the zone are known.
    pub fn instant(self) -> Option<Timestamp> {
        self.zone?.to_timestamp(self.face).ok()
    }

    /// As `Mar 3`.
    pub fn day(self) -> String {
        self.face.strftime("%b %-d").to_string()
    }

    /// As `10:00:04.120`, which a search finds in the log.
    pub fn time_of_day(self) -> String {
        self.face.strftime("%H:%M:%S%.3f").to_string()
    }

    /// How much later `self` is than `other`. An unknown year is taken to be the nearest, and an unknown zone
    /// to be the other's.
    pub fn since(self, other: Self) -> SignedDuration {
        if let (Some(this), Some(other)) = (self.instant(), other.instant()) {
            return this.duration_since(other);
        }
        match (self.has_year, other.has_year) {
            (true, true) => self.face.duration_since(other.face),
            (true, false) => self.face.duration_since(other.near(self.face.date()).face),
            (false, _) => self.near(other.face.date()).face.duration_since(other.face),
        }
    }

    /// How long after the earliest clock each clock is. If any lacks its year, all are taken to be within one
    /// year, so 31 December comes just before 1 January.
    pub fn offsets(clocks: &[Self]) -> Vec<Duration> {
        let Some(&first) = clocks.first() else { return Vec::new() };
        let mut times = clocks.iter().map(|clock| clock.since(first)).collect_vec();
        if clocks.iter().any(|clock| !clock.has_year) {
            let begins = after_longest_gap(&times);
            times.iter_mut().filter(|time| **time < begins).for_each(|time| *time += YEAR);
        }
        let earliest = times.iter().copied().min().unwrap_or_default();
        times.into_iter().map(|time| (time - earliest).unsigned_abs()).collect()
    }
}

/// The time that follows the longest gap between the times, where December wraps round to January.
fn after_longest_gap(times: &[SignedDuration]) -> SignedDuration {
    let sorted = times.iter().copied().sorted().collect_vec();
    let (Some(&first), Some(&last)) = (sorted.first(), sorted.last()) else { return SignedDuration::ZERO };
    let gaps = sorted.iter().tuple_windows().map(|(&before, &after)| (after - before, after));
    gaps.chain([(first + YEAR - last, first)]).max().map_or(first, |(_, after)| after)
}

impl fmt::Display for WallClock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.face.strftime("%b %-d %H:%M:%S"))
    }
}

impl Serialize for WallClock {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let year = self.year().map_or("-".to_owned(), |year| format!("{year:04}"));
        let zone = match self.zone.map(|zone| zone.seconds() / 60) {
            None => String::new(),
            Some(0) => "Z".to_owned(),
            Some(minutes) => {
                let sign = if minutes < 0 { '-' } else { '+' };
                format!("{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60)
            }
        };
        serializer.collect_str(&format_args!("{year}-{}{zone}", self.face.strftime("%m-%dT%H:%M:%S%.3f")))
    }
}

impl JsonSchema for WallClock {
    fn schema_name() -> Cow<'static, str> {
        "WallClock".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "ISO 8601, with `-` for an unknown year and nothing for an unknown zone.",
            "type": "string"
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DAY: Duration = Duration::from_secs(86_400);
    const HOUR: Duration = Duration::from_secs(3_600);

    fn on_day(day: u32) -> WallClock {
        WallClock::undated(DAY * day, false)
    }

    fn json(clock: WallClock) -> serde_json::Value {
        serde_json::json!(clock)
    }

    fn days(clocks: &[WallClock]) -> Vec<u64> {
        WallClock::offsets(clocks).iter().map(|offset| offset.as_secs() / DAY.as_secs()).collect()
    }

    #[test]
    fn only_what_is_known_is_written() {
        let clock = on_day(61).plus(HOUR);
        assert_eq!(clock.to_string(), "Mar 3 01:00:00");
        assert_eq!(json(clock), "--03-03T01:00:00.000");
        assert_eq!(json(clock.near(date(2024, 3, 4))), "2024-03-03T01:00:00.000");
    }

    #[test]
    fn an_instant_gives_year_and_zone_across_new_year() {
        let clock = on_day(364).plus(HOUR * 23);
        let anchored = clock.anchored(HOUR, "2026-01-01T03:30:02Z".parse().unwrap());
        assert_eq!(json(anchored), "2025-12-31T23:00:00.000-03:30");
        assert_eq!(clock.anchored(HOUR, "2026-02-01T00:00:00Z".parse().unwrap()), clock);
    }

    #[test]
    fn runs_are_ordered_across_new_year() {
        assert_eq!(days(&[on_day(2), on_day(360), on_day(364)]), [7, 0, 4]);
        assert_eq!(days(&[on_day(10), on_day(110), on_day(210), on_day(250)]), [0, 100, 200, 240]);
        let dated = |year| on_day(5).near(date(year, 1, 1));
        assert_eq!(days(&[dated(2023), dated(2021)]), [730, 0]);
    }
}
