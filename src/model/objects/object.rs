//! What exists at the end of a run, as an audit log or a dump shows it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::model::{Attribute, Health, Kind, Place, optional_seconds, seconds};

/// Something that exists at the end of a run. No two of a run have the same kind and subject.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Object {
    /// A definition, service, workload, release, node, webhook or flag.
    pub kind: Kind,
    /// Which one, as `monitoring/grafana`. A node's is its role.
    pub subject: String,
    /// When it was made, if an audit log shows that.
    #[serde(serialize_with = "optional_seconds")]
    #[schemars(with = "Option<f64>")]
    pub at: Option<Duration>,
    /// When a workload, or the last node of a role, was first ready.
    #[serde(serialize_with = "optional_seconds", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<f64>")]
    pub ready_at: Option<Duration>,
    /// Where its last state is written.
    #[serde(flatten)]
    pub place: Place,
    /// What is compared. One that is absent is unknown. Lists are sorted, and joined by `, `.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub attributes: BTreeMap<Attribute, String>,
    /// What sort of workload it is.
    #[serde(skip)]
    pub workload: Option<WorkloadType>,
    /// How it is at the end, if it has a health and a source shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub health: Option<Health>,
    /// What tells its component.
    #[serde(skip_serializing_if = "Labels::is_empty")]
    pub labels: Labels,
    /// Whose requests a workload's pods make, as `namespace/name`.
    #[serde(skip)]
    pub(crate) service_account: Option<String>,
    /// A definition's OpenAPI schema for each served version, as JSON with sorted keys and no descriptions.
    #[serde(skip)]
    pub(crate) schemas: BTreeMap<String, Arc<str>>,
}

impl Object {
    pub(crate) fn new(kind: Kind, subject: String, place: Place) -> Self {
        Self {
            kind,
            subject,
            at: None,
            ready_at: None,
            place,
            attributes: BTreeMap::new(),
            workload: None,
            health: None,
            labels: Labels::default(),
            service_account: None,
            schemas: BTreeMap::new(),
        }
    }
}

/// What runs a workload's pods.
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
    VariantArray,
)]
#[non_exhaustive]
pub enum WorkloadType {
    /// A Deployment.
    Deployment,
    /// A DaemonSet.
    DaemonSet,
    /// A StatefulSet.
    StatefulSet,
    /// A CronJob.
    CronJob,
    /// A Job. Only one that has failed is an object.
    Job,
    /// The static pods of one name, on all nodes.
    StaticPod,
}

/// What an object says of the component that it belongs to.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub struct Labels {
    /// Its Helm release, as `namespace/name`. A release has its own subject here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub release: Option<String>,
    /// Its chart's name, without the version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chart: Option<String>,
    /// `app.kubernetes.io/part-of`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part_of: Option<String>,
    /// `app.kubernetes.io/name`, or else `k8s-app` or `app`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

impl Labels {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// Something that an audit log shows to have been deleted, and that does not exist at the end.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Deletion {
    /// What sort of object it was.
    pub kind: Kind,
    /// Which one. A node's is its role.
    pub subject: String,
    /// When it was deleted.
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub at: Duration,
    /// The user who deleted it, or its namespace.
    pub by: String,
    /// The request's line.
    #[serde(flatten)]
    pub place: Place,
}
