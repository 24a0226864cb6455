//! What a time is the time of, and how much longer it may get.

use std::borrow::Cow;
use std::fmt;
use std::time::Duration;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::thresholds::STAGE_GAP;
use super::values::from_scalar;

/// What waivers and tables call the whole bring-up, as if it were a stage.
pub(crate) const WHOLE: &str = "total";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Wait {
    UntilServing,
    /// Either end may be to blame, so both are named.
    Between(String, String),
    /// From the workload that was created before this one.
    Before(String),
    /// From the creation of this object's pods.
    Ready(String),
    Whole,
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UntilServing => f.write_str("the wait until serving"),
            Self::Between(before, stage) => write!(f, "the wait between {before} and {stage}"),
            Self::Before(object) => write!(f, "the wait before {object}"),
            Self::Ready(object) => write!(f, "the startup of {object}"),
            Self::Whole => f.write_str("the whole bring-up"),
        }
    }
}

impl Serialize for Wait {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The percentage by which a stage may exceed its slowest learned time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Tolerance(u16);

impl Tolerance {
    /// A stage's bounds are not known to less than the gap between stages.
    pub fn limit(self, slowest: Duration) -> Duration {
        slowest + (slowest * u32::from(self.0) / 100).max(STAGE_GAP)
    }
}

impl Serialize for Tolerance {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{}%", self.0))
    }
}

impl<'de> Deserialize<'de> for Tolerance {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        from_scalar(value, |text| {
            let percent = text.strip_suffix('%').and_then(|number| number.trim().parse().ok());
            percent
                .map(Self)
                .ok_or_else(|| format!("`{text}` is not a tolerance; write a whole percentage, such as 25%"))
        })
    }
}

impl JsonSchema for Tolerance {
    fn schema_name() -> Cow<'static, str> {
        "Tolerance".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "pattern": r"^\d+ *%$"})
    }
}
