//! Durations, counts and ranges of them, as people write them.

use std::borrow::Cow;
use std::fmt;
use std::time::Duration;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::model::thresholds::LONGEST_TIME;
use crate::model::words;

/// Reads `2.4s`, `90s`, `20m` or `1h30m`.
pub(crate) fn parse_duration(text: &str) -> Result<Duration, String> {
    let signed = text.trim().parse::<jiff::SignedDuration>().ok();
    let duration = signed
        .and_then(|signed| Duration::try_from(signed).ok())
        .filter(|duration| duration.as_secs() <= LONGEST_TIME.as_secs());
    duration.ok_or_else(|| format!("`{text}` is not a duration; write one such as 90s, 2.5s or 20m"))
}

/// Reads any scalar as text, so that an error carries the scalar's own line.
pub(in crate::model) fn from_scalar<'de, D: Deserializer<'de>, T>(
    value: D,
    parse: fn(&str) -> Result<T, String>,
) -> Result<T, D::Error> {
    struct Scalar<T>(fn(&str) -> Result<T, String>);
    impl<T> de::Visitor<'_> for Scalar<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("one value")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
            self.0(text).map_err(E::custom)
        }
    }
    value.deserialize_str(Scalar(parse))
}

/// A whole number, in quotes or not.
pub(crate) fn number<'de, D: Deserializer<'de>>(value: D) -> Result<u32, D::Error> {
    from_scalar(value, |text| text.parse().map_err(|_| format!("`{text}` is not a whole number")))
}

pub(crate) fn some_number<'de, D: Deserializer<'de>>(value: D) -> Result<Option<u32>, D::Error> {
    number(value).map(Some)
}

fn range<T: PartialOrd>(text: &str, parse: impl Fn(&str) -> Result<T, String>) -> Result<(T, T), String> {
    let (low, high) = text.split_once("..").unwrap_or((text, text));
    let (low, high) = (parse(low.trim())?, parse(high.trim())?);
    if low <= high {
        Ok((low, high))
    } else {
        Err(format!("`{text}` runs backwards; put the smaller end first"))
    }
}

/// A length of time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, JsonSchema)]
#[schemars(with = "String")]
pub(crate) struct Time(pub Duration);

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.as_millis() {
            millis if millis > 0 && millis % 60_000 == 0 => {
                serializer.collect_str(&format_args!("{}m", millis / 60_000))
            }
            ..60_000 => serializer.collect_str(&format_args!("{}s", self.0.as_secs_f64())),
            _ => serializer.serialize_str(&words::exact_time(self.0)),
        }
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        from_scalar(value, |text| parse_duration(text).map(Self))
    }
}

/// The shortest and the longest time, as `2.4s..4.1s`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, JsonSchema)]
#[schemars(with = "String")]
pub(crate) struct Takes {
    pub min: Duration,
    pub max: Duration,
}

impl Takes {
    /// The narrowest range around a time that can be written: in tenths of a second, and from a minute on in
    /// seconds.
    pub fn around(time: Duration) -> Self {
        let unit = Duration::from_millis(if time.as_secs() < 60 { 100 } else { 1000 }).as_micros();
        let units = |units: u128| Duration::from_micros((units * unit) as u64);
        Self { min: units(time.as_micros() / unit), max: units(time.as_micros().div_ceil(unit)) }
    }

    /// One time that was seen once, and is no range.
    pub fn single(time: Duration) -> Self {
        let max = Self::around(time).max;
        Self { min: max, max }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn middle(self) -> Duration {
        (self.min + self.max) / 2
    }

    /// The range of two stages that follow each other.
    pub fn plus(self, other: Self) -> Self {
        Self { min: self.min + other.min, max: self.max + other.max }
    }
}

impl fmt::Display for Takes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // One time, rounded outwards, is no range.
        if *self == Self::around(self.middle()) || self.min == self.max {
            return f.write_str(&words::time(self.max));
        }
        write!(f, "{} to {}", words::time(self.min), words::time(self.max))
    }
}

impl Serialize for Takes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!(
            "{}..{}",
            words::exact_time(self.min),
            words::exact_time(self.max)
        ))
    }
}

impl<'de> Deserialize<'de> for Takes {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        from_scalar(value, |text| range(text, parse_duration).map(|(min, max)| Self { min, max }))
    }
}

/// How many times: `2`, `3..4` or `any`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Count {
    pub min: u64,
    pub max: u64,
}

impl Count {
    pub const ANY: Self = Self { min: 0, max: u64::MAX };

    pub fn exactly(count: u64) -> Self {
        Self { min: count, max: count }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.min <= other.max && other.min <= self.max
    }

    pub fn is_any(&self) -> bool {
        *self == Self::ANY
    }
}

impl Default for Count {
    fn default() -> Self {
        Self::ANY
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::ANY => f.write_str("any"),
            Self { min, max } if min == max => write!(f, "{min}"),
            Self { min, max } => write!(f, "{min}..{max}"),
        }
    }
}

impl Serialize for Count {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.min == self.max { serializer.serialize_u64(self.min) } else { serializer.collect_str(self) }
    }
}

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        from_scalar(value, str::parse)
    }
}

impl std::str::FromStr for Count {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "any" | "" | "~" | "null" => Ok(Self::ANY),
            _ => range(text, parse_count).map(|(min, max)| Self { min, max }),
        }
    }
}

fn parse_count(text: &str) -> Result<u64, String> {
    text.parse().map_err(|_| format!("`{text}` is not a count; write one such as 2, 3..4 or any"))
}

impl JsonSchema for Count {
    fn schema_name() -> Cow<'static, str> {
        "Count".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["integer", "string", "null"], "minimum": 0, "pattern": r"^(any|\d+( *\.\. *\d+)?)$"})
    }
}
