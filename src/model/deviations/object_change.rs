//! The ways in which an object can differ from what a baseline expects of it.

use crate::model::{Attribute, Count, Deletion, DeviationType, Health, Kind};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum ObjectChange {
    /// With its deletion, if it was there for a time.
    Missing(Option<Deletion>),
    Unexpected,
    Attribute {
        name: Attribute,
        old: String,
        new: String,
    },
    /// A role has another number of nodes.
    Count {
        expected: Count,
        found: u64,
    },
    /// A workload that should run wants no pods.
    Idle,
    Health(Health),
}

impl ObjectChange {
    pub fn deviation_type(&self, kind: Option<Kind>) -> DeviationType {
        match self {
            // A flag that is left out has its default, which is only another value.
            _ if kind == Some(Kind::Flag) => DeviationType::Changed,
            Self::Count { expected, found } if *found > expected.max => DeviationType::Unexpected,
            Self::Missing(_) | Self::Count { .. } => DeviationType::Missing,
            Self::Unexpected => DeviationType::Unexpected,
            Self::Attribute { .. } | Self::Idle | Self::Health(Health::RolledBack { .. }) => {
                DeviationType::Changed
            }
            Self::Health(_) => DeviationType::Unready,
        }
    }
}
