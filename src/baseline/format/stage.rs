//! One stage of a baseline.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use super::inventory::{Inventory, topics_where};
use super::keyed::{self, Keyed};
use crate::model::thresholds::ENOUGH_RUNS;
use crate::model::values::some_number;
use crate::model::{Kind, Takes, Tolerance, Topic, words};

/// A step of the bring-up: milestones that happen together, in any order.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(transform = keyed::describe::<Self>)]
pub(crate) struct Stage {
    /// The stage's name in reports. You can change it.
    pub name: String,
    /// In a baseline that extends another, the stage that this one follows. By default a new stage comes last.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    /// The stage's learned time, counted from the end of the stage before it.
    #[serde(default, skip_serializing_if = "Option::is_none", serialize_with = "time_or_range")]
    pub takes: Option<Takes>,
    /// How far this stage may exceed its learned time. It overrides the baseline's `tolerance`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<Tolerance>,
    /// How many runs the stage's time and position were learned from, if fewer than for the whole baseline.
    #[serde(
        default,
        rename = "learned-from",
        skip_serializing_if = "Option::is_none",
        deserialize_with = "some_number"
    )]
    pub learned_from: Option<u32>,
    /// The stage comes from another layer than its neighbours, so its order among them is not judged.
    #[serde(skip)]
    pub has_unknown_order: bool,
    #[serde(flatten, skip_deserializing)]
    #[schemars(skip)]
    pub lists: Inventory,
}

fn time_or_range<S: Serializer>(takes: &Option<Takes>, serializer: S) -> Result<S::Ok, S::Error> {
    match takes {
        Some(Takes { min, max }) if min == max => serializer.serialize_str(&words::exact_time(*max)),
        _ => takes.serialize(serializer),
    }
}

impl Stage {
    /// Whether the stage was seen in too few runs to know how its time and position vary.
    pub fn is_provisional(&self) -> bool {
        self.has_unknown_order || self.learned_from.is_some_and(|runs| runs < ENOUGH_RUNS)
    }
}

impl Keyed for Stage {
    type Field = Inventory;

    fn topics() -> impl Iterator<Item = Topic> {
        topics_where(Kind::is_staged)
    }

    fn field(&mut self) -> &mut Inventory {
        &mut self.lists
    }
}
