//! The fields that are read of an object, whatever its kind: a typed list names the kind after its items.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::schema::Schema;
use crate::kubernetes::{ContainerImage, Image};
use crate::model::{ObjectId, ObjectKind};

/// Go writes `null` for an empty list or an unset time, and a patch does for what it removes.
fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(value: D) -> Result<T, D::Error> {
    Option::deserialize(value).map(Option::unwrap_or_default)
}

/// Declares structs whose fields may all be absent or null.
macro_rules! fields {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Debug, Clone, Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(crate) struct $name {
            $($(#[$attribute])* #[serde(deserialize_with = "or_default")] pub $field: $type,)*
        }
    )*};
}

fields! {
    Head {
        api_version: String,
        kind: String,
    }

    // Any other kind may use the names below for other types.
    AnyBody {
        api_version: String,
        kind: String,
        metadata: Metadata,
        status: Box<RawValue>,
    }
    AnyStatus {
        conditions: Vec<Condition>,
    }
    Body {
        api_version: String,
        kind: String,
        metadata: Metadata,
        spec: Arc<Spec>,
        status: Status,
        webhooks: Vec<Webhook>,
        #[serde(alias = "regarding")]
        involved_object: Reference,
        reason: String,
        #[serde(alias = "note")]
        message: String,
        #[serde(alias = "deprecatedFirstTimestamp")]
        first_timestamp: String,
        #[serde(alias = "deprecatedLastTimestamp")]
        last_timestamp: String,
        event_time: String,
        series: Series,
        r#type: String,
    }
    Series {
        last_observed_time: String,
    }
    Metadata {
        name: String,
        generate_name: String,
        namespace: String,
        uid: String,
        resource_version: String,
        generation: u64,
        creation_timestamp: String,
        deletion_timestamp: String,
        labels: BTreeMap<String, Option<String>>,
        annotations: Annotations,
        owner_references: Vec<Reference>,
        managed_fields: Vec<Manager>,
    }
    Manager {
        manager: String,
        time: String,
        subresource: String,
    }

    Annotations {
        #[serde(rename = "meta.helm.sh/release-name")]
        release: String,
        #[serde(rename = "meta.helm.sh/release-namespace")]
        release_namespace: String,
        #[serde(rename = "kubernetes.io/config.mirror")]
        mirror: String,
        #[serde(rename = "helm.sh/hook")]
        hook: String,
        #[serde(rename = "argocd.argoproj.io/tracking-id")]
        argo_tracking_id: String,
        #[serde(rename = "kubectl.kubernetes.io/last-applied-configuration")]
        last_applied: Option<IgnoredAny>,
    }

    Reference {
        api_version: String,
        kind: String,
        namespace: String,
        name: String,
        field_path: String,
    }

    Spec {
        replicas: Option<u32>,
        completions: Option<u32>,
        template: Option<Box<Template>>,
        job_template: Option<Box<Template>>,
        containers: Vec<Container>,
        init_containers: Vec<Container>,
        paused: bool,
        suspend: bool,
        update_strategy: Strategy,
        volumes: Vec<Volume>,
        node_name: String,
        service_account_name: String,
        #[serde(rename = "clusterIP")]
        cluster_ip: String,
        #[serde(rename = "clusterIPs")]
        cluster_ips: Vec<String>,
        external_name: String,
        service: Option<Reference>,
        scope: String,
        versions: Vec<Version>,
        validation: Validation,
    }

    Strategy {
        r#type: String,
        rolling_update: RollingUpdate,
    }

    RollingUpdate {
        partition: u32,
    }

    Volume {
        persistent_volume_claim: Claim,
    }

    Claim {
        claim_name: String,
    }

    Template {
        spec: Spec,
    }

    Container {
        name: String,
        image: String,
        command: Vec<String>,
        args: Vec<String>,
    }

    Version {
        name: String,
        served: bool,
        storage: bool,
        schema: Validation,
    }

    Validation {
        #[serde(rename = "openAPIV3Schema")]
        schema: Schema,
    }

    Webhook {
        name: String,
        failure_policy: String,
    }

    Status {
        observed_generation: Option<u64>,
        replicas: u32,
        ready_replicas: u32,
        updated_replicas: u32,
        desired_number_scheduled: u32,
        updated_number_scheduled: u32,
        number_ready: u32,
        failed: u32,
        succeeded: u32,
        reason: String,
        message: String,
        conditions: Vec<Condition>,
        phase: String,
        container_statuses: Vec<ContainerStatus>,
        init_container_statuses: Vec<ContainerStatus>,
        node_info: NodeInfo,
    }

    Condition {
        r#type: String,
        status: String,
        reason: String,
        message: String,
        last_transition_time: String,
        last_heartbeat_time: String,
        last_update_time: String,
    }

    ContainerStatus {
        name: String,
        restart_count: u32,
        state: ContainerState,
        last_state: ContainerState,
        /// Only `collect` writes these.
        last_log_lines: Vec<String>,
    }

    ContainerState {
        waiting: Option<Waiting>,
        running: Running,
        terminated: Option<Terminated>,
    }

    Running {
        started_at: String,
    }

    Waiting {
        reason: String,
        message: String,
    }

    Terminated {
        reason: String,
        message: String,
        started_at: String,
        finished_at: String,
        exit_code: i64,
    }

    NodeInfo {
        kubelet_version: String,
    }
}

impl From<AnyBody> for Body {
    fn from(AnyBody { api_version, kind, metadata, status }: AnyBody) -> Self {
        let AnyStatus { conditions } = serde_json::from_str(status.get()).unwrap_or_default();
        Self {
            api_version,
            kind,
            metadata,
            status: Status { conditions, ..Status::default() },
            ..Self::default()
        }
    }
}

impl Metadata {
    /// Whether the apiserver has stored it. A manifest has none of these.
    pub fn is_stored(&self) -> bool {
        !self.uid.is_empty() || !self.resource_version.is_empty() || !self.creation_timestamp.is_empty()
    }

    /// The program that last wrote anything but the status.
    pub fn last_manager(&self) -> Option<&str> {
        let managers =
            self.managed_fields.iter().filter(|it| it.subresource != "status" && !it.manager.is_empty());
        managers.max_by_key(|it| &it.time).map(|it| it.manager.as_str())
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key)?.as_deref().filter(|value| !value.is_empty())
    }
}

impl Spec {
    /// The images of a pod's containers.
    pub fn images(&self) -> Vec<ContainerImage> {
        let containers = self.init_containers.iter().chain(&self.containers);
        containers
            .filter(|it| !it.image.is_empty())
            .map(|it| ContainerImage { container: it.name.clone(), image: Image::normal(&it.image) })
            .collect()
    }

    /// The pod's own spec, within a workload's templates.
    pub fn pod(&self) -> &Self {
        self.job_template.as_ref().or(self.template.as_ref()).map_or(self, |template| template.spec.pod())
    }
}

impl Reference {
    /// The workload that this owner stands for. A ReplicaSet has its Deployment's name and a hash.
    pub fn workload(&self, namespace: &str) -> Option<ObjectId> {
        let (kind, name) = match self.kind.as_str() {
            "ReplicaSet" => (ObjectKind::Deployment, self.name.rsplit_once('-')?.0),
            kind @ ("DaemonSet" | "StatefulSet" | "CronJob" | "Job") => (kind.into(), &*self.name),
            _ => return None,
        };
        Some(ObjectId::new(kind, namespace, name))
    }
}

impl Status {
    pub fn condition(&self, name: &str) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.r#type == name)
    }
}
