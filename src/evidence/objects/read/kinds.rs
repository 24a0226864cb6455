//! What the API says of the kinds that are read for more than their settings.

use serde_json::Value as Json;

use crate::kubernetes::is_built_in;
use crate::model::{Kind, ObjectClass, ObjectId, ObjectKind, WorkloadType};

pub(crate) const NAMED_KINDS: [(ObjectKind, &str); 16] = [
    (ObjectKind::Pod, "pods"),
    (ObjectKind::Node, "nodes"),
    (ObjectKind::Namespace, "namespaces"),
    (ObjectKind::Service, "services"),
    (ObjectKind::Event, "events"),
    (ObjectKind::Secret, "secrets"),
    (ObjectKind::ConfigMap, "configmaps"),
    (ObjectKind::Deployment, "deployments"),
    (ObjectKind::DaemonSet, "daemonsets"),
    (ObjectKind::StatefulSet, "statefulsets"),
    (ObjectKind::CronJob, "cronjobs"),
    (ObjectKind::Job, "jobs"),
    (ObjectKind::CustomResourceDefinition, "customresourcedefinitions"),
    (ObjectKind::ApiService, "apiservices"),
    (ObjectKind::MutatingWebhookConfiguration, "mutatingwebhookconfigurations"),
    (ObjectKind::ValidatingWebhookConfiguration, "validatingwebhookconfigurations"),
];

/// The fields by which a stored object that does not name its kind is recognised. The first row that fits counts.
const IDENTIFYING_FIELDS: [(&str, &[&str]); 22] = [
    ("Node", &["/status/nodeInfo"]),
    ("Pod", &["/spec/containers"]),
    ("Event", &["/involvedObject"]),
    ("CustomResourceDefinition", &["/spec/names/plural", "/spec/group"]),
    ("APIService", &["/spec/groupPriorityMinimum"]),
    ("Service", &["/spec/type", "/status/loadBalancer"]),
    ("CronJob", &["/spec/jobTemplate", "/spec/schedule"]),
    ("Job", &["/spec/template/spec/containers", "/spec/backoffLimit"]),
    ("StatefulSet", &["/spec/template/spec/containers", "/spec/podManagementPolicy"]),
    ("DaemonSet", &["/spec/template/spec/containers", "/spec/updateStrategy"]),
    ("Deployment", &["/spec/template/spec/containers", "/spec/strategy"]),
    ("ReplicaSet", &["/spec/template/spec/containers", "/spec/selector/matchLabels"]),
    ("Namespace", &["/spec/finalizers", "/status/phase"]),
    ("PersistentVolume", &["/spec/persistentVolumeReclaimPolicy"]),
    ("PersistentVolumeClaim", &["/spec/accessModes", "/spec/resources"]),
    ("StorageClass", &["/provisioner"]),
    ("Ingress", &["/spec/rules", "/status/loadBalancer"]),
    ("NetworkPolicy", &["/spec/podSelector", "/spec/policyTypes"]),
    ("PodDisruptionBudget", &["/status/disruptionsAllowed"]),
    ("ClusterVersion.config.openshift.io", &["/spec/clusterID", "/status/desired"]),
    ("MutatingWebhookConfiguration", &["/webhooks/0/reinvocationPolicy"]),
    ("ValidatingWebhookConfiguration", &["/webhooks/0/clientConfig"]),
];

impl ObjectKind {
    /// The kind of the items in a list of this kind: `Pod` for `PodList`, and none for `List`.
    pub(in crate::evidence) fn listed_in(api_version: &str, list_kind: &str) -> Option<Self> {
        list_kind
            .strip_suffix("List")
            .filter(|kind| !kind.is_empty())
            .map(|kind| Self::new(api_version, kind))
    }

    /// Go's typed clients leave out the kind of what they return, and some collectors save it so.
    pub(in crate::evidence) fn by_fields(object: &Json) -> Option<Self> {
        let has = |field: &&str| object.pointer(field).is_some();
        IDENTIFYING_FIELDS
            .iter()
            .find(|(_, fields)| fields.iter().all(has))
            .map(|(kind, _)| Self::from(*kind))
    }

    /// A request names a resource and not a kind. Any resource but the named ones stands for its kind, until a
    /// body tells that.
    pub(in crate::evidence) fn for_resource(group: &str, plural: &str) -> Self {
        match NAMED_KINDS.iter().find(|(_, name)| *name == plural) {
            Some((kind, _)) if is_built_in(group) => kind.clone(),
            _ if is_built_in(group) => Self::Other(plural.into()),
            _ => Self::Other(format!("{plural}.{group}").into()),
        }
    }

    /// Whether it is known to be in no namespace.
    pub(in crate::evidence) fn is_cluster_wide(&self) -> bool {
        (Self::Namespace..=Self::ValidatingWebhookConfiguration).contains(self)
    }

    /// The class of derived object that it gives, if any.
    pub(in crate::evidence) fn derives(&self) -> Option<ObjectClass> {
        Some(match self {
            Self::Node => ObjectClass::Derived(Kind::Node),
            Self::CustomResourceDefinition | Self::Service => ObjectClass::Derived(self.listed_as()),
            Self::MutatingWebhookConfiguration | Self::ValidatingWebhookConfiguration => {
                ObjectClass::Derived(Kind::Webhook)
            }
            Self::HelmRevision => ObjectClass::Derived(Kind::Release),
            _ => ObjectClass::Workloads(self.workload_type()?),
        })
    }

    pub(in crate::evidence) fn workload_type(&self) -> Option<WorkloadType> {
        Some(match self {
            Self::Deployment => WorkloadType::Deployment,
            Self::DaemonSet => WorkloadType::DaemonSet,
            Self::StatefulSet => WorkloadType::StatefulSet,
            Self::CronJob => WorkloadType::CronJob,
            Self::Job => WorkloadType::Job,
            Self::Pod => WorkloadType::StaticPod,
            _ => return None,
        })
    }

    /// Whether its fields have the types that `Body` gives them.
    pub(in crate::evidence) fn has_typed_body(&self) -> bool {
        !matches!(self, Self::Other(_))
    }

    /// The resource of most kinds, which is their plural in lower case.
    pub(in crate::evidence) fn likely_resource(&self) -> Self {
        let Self::Other(name) = self else { return self.clone() };
        let (kind, group) = name.split_once('.').unwrap_or((name, ""));
        let kind = kind.to_lowercase();
        let plural = match kind.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e'])) {
            Some(stem) => format!("{stem}ies"),
            None if kind.ends_with('s') => format!("{kind}es"),
            None => format!("{kind}s"),
        };
        Self::for_resource(group, &plural)
    }

    pub(in crate::evidence) fn can_hold_helm_revisions(&self) -> bool {
        matches!(self, Self::Secret | Self::ConfigMap)
    }
}

/// The id of an object in a dump or a request. A request about a Namespace has its name as the namespace too.
pub(crate) fn stored_id(kind: &ObjectKind, namespace: &str, name: &str) -> ObjectId {
    let is_revision = kind.can_hold_helm_revisions() && super::helm::revision(name).is_some();
    let namespace = if kind.is_cluster_wide() { "" } else { namespace };
    ObjectId::new(if is_revision { ObjectKind::HelmRevision } else { kind.clone() }, namespace, name)
}
