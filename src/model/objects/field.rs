//! What is compared of an object, beyond that it exists.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::model::FieldPath;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Field {
    /// An attribute that an object lacks is unknown, since a source may show only some attributes.
    Attribute(Attribute),
    /// A setting that an object lacks is not set, since settings are read from the whole object.
    Setting(FieldPath),
}

/// What bootdiff works out about an object.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Attribute {
    /// What sort of workload it is, as `Deployment`.
    Type,
    /// A workload's images.
    Images,
    /// The version of a release's chart.
    Chart,
    /// The version of the application in a release.
    App,
    /// The versions that a CRD serves.
    Versions,
    /// The version in which a CRD stores.
    Stored,
    /// Whether a CRD is `Namespaced` or `Cluster`.
    Scope,
    /// A digest of a CRD's schemas, without their descriptions.
    Schema,
    /// The failure policies of the webhooks of one name.
    FailurePolicy,
    /// Whether the webhooks of one name are `mutating`, `validating` or both.
    Phases,
    /// Which of those phases fail open, where the webhooks' policies differ.
    FailsOpen,
    /// How many nodes have the role.
    Count,
    /// The versions of those nodes' kubelets.
    Kubelet,
    /// A flag's value.
    Value,
    /// In a baseline, how well the object must be.
    Ready,
    /// In a baseline, the good conditions that must hold again.
    Conditions,
}

impl Field {
    pub fn attribute(&self) -> Option<Attribute> {
        if let Self::Attribute(attribute) = self { Some(*attribute) } else { None }
    }
}

impl From<Attribute> for Field {
    fn from(attribute: Attribute) -> Self {
        Self::Attribute(attribute)
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Attribute(attribute) => attribute.fmt(f),
            Self::Setting(path) => path.fmt(f),
        }
    }
}

impl Serialize for Field {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
