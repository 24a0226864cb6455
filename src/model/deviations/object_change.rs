//! The ways in which an object can differ from what a baseline expects of it.

use crate::model::{Attribute, Deletion, DeviationType, FieldChange, Health, Kind};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum ObjectChange {
    /// With its deletion, if it was there for a time.
    Missing(Option<Deletion>),
    Unexpected,
    Field(FieldChange),
    /// A workload that should run wants no pods.
    Idle,
    Health(Health),
}

impl ObjectChange {
    pub fn health(&self) -> Option<&Health> {
        if let Self::Health(health) = self { Some(health) } else { None }
    }

    /// Whether the object does not do its work. A release that was rolled back does.
    pub fn is_unwell(&self) -> bool {
        *self == Self::Idle
            || self.health().is_some_and(|health| !matches!(health, Health::RolledBack { .. }))
    }

    pub fn deviation_type(&self, kind: Option<Kind>) -> DeviationType {
        match self {
            // A flag that is left out has its default, which is only another value.
            _ if kind == Some(Kind::Flag) => DeviationType::Changed,
            Self::Field(change) if change.is_growth() => DeviationType::Unexpected,
            Self::Field(change) if change.is_about(Attribute::Count) => DeviationType::Missing,
            Self::Missing(_) => DeviationType::Missing,
            Self::Unexpected => DeviationType::Unexpected,
            Self::Field(_) | Self::Idle | Self::Health(Health::RolledBack { .. }) => DeviationType::Changed,
            Self::Health(_) => DeviationType::Unready,
        }
    }
}
