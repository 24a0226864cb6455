//! What exists at the end of a run, as an audit log or a dump shows it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::kubernetes::ContainerImage;
use crate::model::{
    Attribute, Conditions, Field, Health, Kind, Links, ObjectId, Place, Reason, Value, optional_seconds,
    seconds,
};

/// Something that exists at the end of a run.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub(crate) struct Object {
    #[serde(flatten)]
    pub id: ObjectId,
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
    /// The attributes or settings that are compared. Lists are sorted, and joined by `, `.
    #[serde(rename = "attributes", skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "Option<BTreeMap<String, String>>")]
    pub fields: BTreeMap<Field, Value>,
    /// The object's health at the end, if its kind has a health and a source shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub health: Option<Health>,
    /// For a node role, the reason that its unready nodes give.
    #[serde(skip)]
    pub detail: Option<Reason>,
    /// The conditions in the object's status. `None` for a derived object, and where the status is unknown.
    #[serde(skip)]
    pub conditions: Option<Conditions>,
    /// Empty for most objects that are well.
    #[serde(skip)]
    pub links: Links,
    /// The object comes and goes as the cluster runs, like a Job or a pod, and is listed only because it is not
    /// well.
    #[serde(skip)]
    pub is_transient: bool,
    /// The labels that tell the object's component.
    #[serde(skip_serializing_if = "Labels::is_empty")]
    pub labels: Labels,
    /// The object's name in the cluster, if that name is generated and the subject has a `*` for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stored_name: Option<Arc<str>>,
    /// Who last wrote its settings, if the audit log or `managedFields` says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub writer: Option<String>,
    /// Whose requests a workload's pods make, as `namespace/name`.
    #[serde(skip)]
    pub service_account: Option<String>,
    /// Which container of a workload runs which of its images. They are sorted.
    #[serde(skip)]
    pub containers: Box<[ContainerImage]>,
    /// A definition's OpenAPI schema for each served version, as JSON with sorted keys and no descriptions.
    #[serde(skip)]
    pub schemas: BTreeMap<String, Arc<str>>,
}

impl Object {
    pub fn new(id: ObjectId, place: Place) -> Self {
        Self {
            id,
            at: None,
            ready_at: None,
            place,
            fields: BTreeMap::new(),
            health: None,
            detail: None,
            conditions: None,
            links: Links::default(),
            is_transient: false,
            labels: Labels::default(),
            stored_name: None,
            writer: None,
            service_account: None,
            containers: Box::default(),
            schemas: BTreeMap::new(),
        }
    }

    pub fn kind(&self) -> Kind {
        self.id.kind.listed_as()
    }

    pub fn get(&self, attribute: Attribute) -> Option<&Value> {
        self.fields.get(&attribute.into())
    }

    /// With no value, the attribute stays unknown.
    pub fn set(&mut self, attribute: Attribute, value: impl Into<Option<Value>>) {
        self.fields.extend(value.into().map(|value| (attribute.into(), value)));
    }

    pub fn is_unwell(&self) -> bool {
        self.health.as_ref().is_some_and(|health| !health.is_well())
    }

    pub fn workload_type(&self) -> Option<WorkloadType> {
        self.get(Attribute::Type)?.as_workload_type()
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
#[strum(ascii_case_insensitive)]
pub(crate) enum WorkloadType {
    /// A Deployment.
    Deployment,
    /// A DaemonSet.
    DaemonSet,
    /// A StatefulSet.
    StatefulSet,
    /// A CronJob.
    CronJob,
    /// A Job. Only one that has failed or is stuck is an object.
    Job,
    /// The static pods of one name, on all nodes.
    StaticPod,
}

/// What an object says of the component that it belongs to.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Labels {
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
pub(crate) struct Deletion {
    /// Which object. A node has its role for a name.
    #[serde(flatten)]
    pub id: ObjectId,
    /// When it was deleted.
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub at: Duration,
    /// The user who deleted the object or its namespace.
    pub by: String,
    /// The request's line.
    #[serde(flatten)]
    pub place: Place,
}
