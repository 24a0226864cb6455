//! What is compared of an object, beyond that it exists.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr, VariantArray};

/// A property of an object. Its value is text, and a list is sorted and joined by `, `.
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
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Attribute {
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
    /// A webhook's failure policy.
    FailurePolicy,
    /// Whether a webhook is `mutating` or `validating`. Two of one name are both.
    Phases,
    /// How many nodes have the role.
    Count,
    /// The versions of those nodes' kubelets.
    Kubelet,
    /// A flag's value.
    Value,
    /// In a baseline, whether the object must be ready.
    Ready,
}

impl Attribute {
    /// The value of what is known to be empty, since one that is left out is unknown.
    pub(crate) const NONE: &str = "none";
}
