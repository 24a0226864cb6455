//! Which object: its kind, its namespace and its name.

use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use strum::{Display, EnumString};

use crate::kubernetes::{Component, is_built_in};
use crate::model::{Kind, Subject};

/// The kind of an object. Any kind can be compared; the named ones are also read for more than their settings.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString)]
pub(crate) enum ObjectKind {
    /// What bootdiff derives from the cluster's objects, such as a Helm release or the nodes of one role.
    #[strum(to_string = "{0}", default_with = "any_object")]
    Derived(Kind),
    Namespace,
    Node,
    CustomResourceDefinition,
    #[strum(serialize = "APIService")]
    ApiService,
    MutatingWebhookConfiguration,
    ValidatingWebhookConfiguration,
    Service,
    Deployment,
    DaemonSet,
    StatefulSet,
    CronJob,
    Job,
    Pod,
    Event,
    Secret,
    ConfigMap,
    /// The Secret or ConfigMap in which Helm keeps one revision of a release.
    HelmRevision,
    /// A built-in kind, as `NetworkPolicy`, or a custom one with its group, as `Certificate.cert-manager.io`.
    #[strum(default)]
    Other(Arc<str>),
}

fn any_object() -> Kind {
    Kind::Object
}

impl ObjectKind {
    /// No two built-in groups use one kind for different things, so only a custom kind keeps its group.
    pub fn new(api_version: &str, kind: &str) -> Self {
        let group = api_version.rsplit_once('/').map_or("", |(group, _)| group);
        if is_built_in(group) { Self::from(kind) } else { Self::Other(format!("{kind}.{group}").into()) }
    }

    /// The API group of a custom kind.
    pub fn custom_group(&self) -> Option<&str> {
        if let Self::Other(name) = self { Some(name.split_once('.')?.1) } else { None }
    }

    /// The kind under which baselines, waivers and reports list such an object.
    pub fn listed_as(&self) -> Kind {
        match self {
            Self::Derived(kind) => *kind,
            Self::Service => Kind::Service,
            Self::CustomResourceDefinition => Kind::Definition,
            Self::Deployment | Self::DaemonSet | Self::StatefulSet | Self::CronJob => Kind::Workload,
            _ => Kind::Object,
        }
    }

    /// Whether this is the built-in kind of that name, for a kind that has no variant of its own.
    pub fn is(&self, kind: &str) -> bool {
        matches!(self, Self::Other(own) if **own == *kind)
    }

    pub fn is_derived(&self) -> bool {
        matches!(self, Self::Derived(_))
    }
}

/// Names one object. In a baseline, the namespace and the name may be patterns.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(into = "WrittenId")]
#[schemars(with = "WrittenId")]
pub(crate) struct ObjectId {
    pub kind: ObjectKind,
    pub namespace: Option<Arc<str>>,
    pub name: Arc<str>,
}

impl ObjectId {
    /// An empty namespace is none, as in the API.
    pub fn new(kind: ObjectKind, namespace: &str, name: &str) -> Self {
        Self { kind, namespace: (!namespace.is_empty()).then(|| namespace.into()), name: name.into() }
    }

    pub fn derived(kind: Kind, namespace: &str, name: &str) -> Self {
        Self::new(ObjectKind::Derived(kind), namespace, name)
    }

    /// Reads the name under which a baseline lists an object of this kind: `shop/web`, or for any other
    /// object `ConfigMap shop/web`.
    pub fn parse(kind: Kind, text: &str) -> Self {
        let (own_kind, path) = match text.split_once(' ') {
            Some((own_kind, path)) if kind == Kind::Object => (ObjectKind::from(own_kind), path),
            _ => (ObjectKind::Derived(kind), text),
        };
        let has_namespace =
            matches!(kind, Kind::Object | Kind::Flag) || kind.about().subject == Subject::InNamespace;
        let (namespace, name) = path.split_once('/').filter(|_| has_namespace).unwrap_or(("", path));
        Self::new(own_kind, namespace, name)
    }

    /// The object of this kind that has another `path`.
    pub fn with_path(&self, path: &str) -> Self {
        let (namespace, name) =
            path.split_once('/').filter(|_| self.namespace.is_some()).unwrap_or(("", path));
        Self::new(self.kind.clone(), namespace, name)
    }

    /// The component that its namespace, its API group or its name suggests.
    pub fn suggested_component(&self) -> Component {
        // A role is often named as `system:metrics-server` or `cert-manager:leaderelection` are.
        let name = self.name.split(':').find(|part| *part != "system").unwrap_or(&self.name);
        match (&self.namespace, self.kind.custom_group()) {
            (Some(namespace), _) => Component::in_namespace(namespace, name),
            (None, Some(group)) => Component::for_group(group),
            (None, None) if self.kind == ObjectKind::Namespace => Component::in_namespace(name, name),
            (None, None)
                if let (ObjectKind::ApiService, Some((_, group))) = (&self.kind, name.split_once('.')) =>
            {
                Component::for_group(group)
            }
            (None, None) => Component::in_namespace("default", name),
        }
    }

    /// Another program's flag has that program in place of a namespace, as in `kube-scheduler/--profiling`.
    pub fn is_apiserver_flag(&self) -> bool {
        self.kind == ObjectKind::Derived(Kind::Flag) && self.namespace.is_none()
    }

    /// Empty for an object that is in no namespace.
    pub fn namespace(&self) -> &str {
        self.namespace.as_deref().unwrap_or_default()
    }

    /// `namespace/name`, or the name alone.
    pub fn path(&self) -> String {
        self.namespace
            .as_ref()
            .map_or(self.name.to_string(), |namespace| format!("{namespace}/{}", self.name))
    }

    /// The name that goes with [`ObjectKind::listed_as`]. The Deployment `shop/web` is the workload `shop/web`.
    pub fn subject(&self) -> String {
        if self.kind.listed_as() == Kind::Object { self.to_string() } else { self.path() }
    }

    /// The derived object that stands for this one, as a workload does for a Deployment.
    pub fn summary(&self) -> Option<Self> {
        let kind = self.kind.listed_as();
        (kind != Kind::Object && !self.kind.is_derived())
            .then(|| Self { kind: ObjectKind::Derived(kind), ..self.clone() })
    }
}

/// An id as the JSON has it.
#[derive(Serialize, JsonSchema)]
struct WrittenId {
    /// `definition`, `service`, `workload`, `release`, `node`, `webhook` or `flag`; or among settings, the API's kind.
    kind: String,
    /// Which one, as `monitoring/grafana`. A node's is its role.
    subject: String,
}

impl From<ObjectId> for WrittenId {
    fn from(id: ObjectId) -> Self {
        let kind =
            if let ObjectKind::Derived(kind) = id.kind { kind.to_string() } else { id.kind.to_string() };
        Self { kind, subject: id.path() }
    }
}

/// As `ConfigMap shop/web` or `workload shop/web`.
impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            ObjectKind::Derived(kind) => write!(f, "{} {}", kind.noun(), self.path()),
            kind => write!(f, "{kind} {}", self.path()),
        }
    }
}
