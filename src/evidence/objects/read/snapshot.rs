//! All that is kept of one state of an object.

use std::borrow::Cow;
use std::sync::Arc;

use jiff::Timestamp;

use super::body::{Body, Metadata};
use super::definition::{Definition, json_without_versions};
use super::helm::{Chart, Listed};
pub(crate) use super::pod::Pod;
use super::status::{self, Job, Replicas, Warning};
use crate::evidence::hash::hash;
use crate::evidence::objects::health::may_be_unwell;
use crate::evidence::objects::settings::{has_settings, was_installed_anyway};
use crate::kubernetes::ContainerImage;
use crate::model::{Labels, ObjectId, ObjectKind};

pub(crate) const CONTROL_PLANE: &str = "control-plane";
pub(crate) const WORKER: &str = "worker";
pub(crate) const APISERVER: &str = "kube-apiserver";

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Snapshot {
    /// Its `resourceVersion`, which only a stored object has.
    pub version: Option<u64>,
    pub created: Option<Timestamp>,
    /// A hash of its `uid`.
    pub uid: Option<u64>,
    /// The latest time that it names, by which it is told when a dump was taken.
    pub latest: Option<Timestamp>,
    pub is_terminating: bool,
    /// An audit log does not show the last write to its status.
    pub is_status_unknown: bool,
    pub labels: Labels,
    pub chart: Option<Chart>,
    pub app_version: Option<String>,
    /// The workload in its namespace that it belongs to, or the object that an event is about.
    pub owner: Option<ObjectId>,
    /// The whole object as the apiserver gave it, if it has settings or is a node. It may hold secrets.
    pub json: Option<Arc<str>>,
    pub manager: Option<String>,
    pub state: State,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum State {
    #[default]
    Exists,
    Definition(Definition),
    ApiService {
        is_aggregated: bool,
    },
    /// A headless or external service has none.
    Service {
        cluster_ips: Vec<String>,
    },
    Workload(Workload),
    Pod(Pod),
    Node(Node),
    /// Each one's name and failure policy.
    Webhooks(Vec<(String, String)>),
    Revision {
        status: String,
    },
    Warning(Warning),
    /// The JSON of an object that has no settings, and may not be well.
    Suspect(Arc<str>),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Workload {
    pub images: Vec<ContainerImage>,
    pub service_account: String,
    pub replicas: Option<Replicas>,
    pub job: Option<Job>,
    /// A Job has no settings. Its JSON is kept while it is unfinished, to find the objects that it refers to.
    pub job_json: Option<Arc<str>>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Node {
    pub role: String,
    pub is_ready: Option<bool>,
    pub kubelet: String,
}

impl Snapshot {
    /// `None` for an event that explains nothing. `json` is the text of an object that the apiserver has stored.
    pub fn new(kind: &ObjectKind, body: &Body, json: Option<&str>) -> Option<Self> {
        let metadata = &body.metadata;
        let label = |keys: &[&str]| keys.iter().find_map(|key| metadata.label(key)).map(str::to_owned);
        let chart = label(&["helm.sh/chart", "chart"]).and_then(|label| Chart::parse(&label));
        let owner = match kind {
            ObjectKind::Event => Some(event_subject(body)),
            _ => metadata.owner_references.iter().find_map(|owner| owner.workload(&metadata.namespace)),
        };
        let has_settings = has_settings(kind) || was_installed_anyway(kind, metadata);
        let created = metadata.creation_timestamp.parse().ok();
        Some(Self {
            state: State::new(kind, body, json, has_settings)?,
            json: json
                .filter(|_| has_settings || *kind == ObjectKind::Node)
                .and_then(|json| kept_json(kind, json)),
            manager: metadata.last_manager().filter(|_| has_settings).map(str::to_owned),
            version: metadata.resource_version.parse().ok(),
            uid: (!metadata.uid.is_empty()).then(|| hash(&metadata.uid)),
            created,
            // An operator may write any time in its conditions.
            latest: if kind.has_typed_body() { status::latest_time(body) } else { created },
            is_status_unknown: false,
            is_terminating: !metadata.deletion_timestamp.is_empty(),
            labels: Labels {
                release: release(metadata),
                chart: chart.as_ref().map(|chart| chart.name.clone()),
                part_of: label(&["app.kubernetes.io/part-of"]),
                name: label(&["app.kubernetes.io/name", "k8s-app", "app"]),
            },
            chart,
            app_version: label(&["app.kubernetes.io/version"]),
            owner,
        })
    }

    pub fn from_helm_list(release: Listed) -> Self {
        Self {
            chart: Chart::parse(&release.chart),
            app_version: Some(release.app_version).filter(|version| !version.is_empty()),
            state: State::Revision { status: release.status },
            ..Self::default()
        }
    }

    /// Its JSON, whether that was kept for its settings or for its health.
    pub fn any_json(&self) -> Option<&str> {
        match &self.state {
            State::Suspect(json) | State::Workload(Workload { job_json: Some(json), .. }) => Some(json),
            _ => self.json.as_deref(),
        }
    }

    pub fn is_ready(&self) -> bool {
        match &self.state {
            State::Workload(Workload { replicas: Some(it), .. }) => it.desired > 0 && it.ready >= it.desired,
            State::Pod(Pod { is_ready, .. }) | State::Node(Node { is_ready, .. }) => *is_ready == Some(true),
            _ => false,
        }
    }
}

impl State {
    fn new(kind: &ObjectKind, body: &Body, json: Option<&str>, has_settings: bool) -> Option<Self> {
        let Body { metadata, spec, status, .. } = body;
        Some(match kind {
            ObjectKind::CustomResourceDefinition => Self::Definition(Definition::new(spec)),
            ObjectKind::ApiService => Self::ApiService { is_aggregated: spec.service.is_some() },
            ObjectKind::Service => {
                let all = if spec.cluster_ips.is_empty() {
                    std::slice::from_ref(&spec.cluster_ip)
                } else {
                    &spec.cluster_ips
                };
                let is_allocated = |ip: &&String| *ip != "None" && spec.external_name.is_empty();
                Self::Service { cluster_ips: all.iter().filter(is_allocated).cloned().collect() }
            }
            ObjectKind::Deployment
            | ObjectKind::DaemonSet
            | ObjectKind::StatefulSet
            | ObjectKind::CronJob
            | ObjectKind::Job => Self::Workload(Workload {
                images: spec.pod().images(),
                service_account: spec.pod().service_account_name.clone(),
                replicas: Replicas::new(kind, body, json),
                job: (*kind == ObjectKind::Job).then(|| Job::new(body)),
                job_json: json
                    .filter(|_| *kind == ObjectKind::Job && Job::new(body) != Job::Idle)
                    .map(|json| compact(json).into()),
            }),
            ObjectKind::Pod => Self::Pod(Pod::new(body)),
            ObjectKind::Node => Self::Node(Node {
                role: role(metadata).to_owned(),
                is_ready: status::is_ready(status),
                kubelet: status.node_info.kubelet_version.clone(),
            }),
            ObjectKind::MutatingWebhookConfiguration | ObjectKind::ValidatingWebhookConfiguration => {
                Self::Webhooks(
                    body.webhooks
                        .iter()
                        .map(|hook| (hook.name.clone(), hook.failure_policy.clone()))
                        .collect(),
                )
            }
            ObjectKind::HelmRevision => {
                Self::Revision { status: metadata.label("status").unwrap_or_default().to_owned() }
            }
            ObjectKind::Event => Self::Warning(Warning::new(body)?),
            _ => json
                .filter(|json| !has_settings && may_be_unwell(kind, json))
                .map_or(Self::Exists, |json| Self::Suspect(json.into())),
        })
    }
}

fn release(Metadata { annotations, namespace, .. }: &Metadata) -> Option<String> {
    let namespace =
        if annotations.release_namespace.is_empty() { namespace } else { &annotations.release_namespace };
    (!annotations.release.is_empty()).then(|| format!("{namespace}/{}", annotations.release))
}

fn event_subject(Body { involved_object: about, metadata, .. }: &Body) -> ObjectId {
    about.workload(&metadata.namespace).unwrap_or_else(|| {
        let kind = ObjectKind::new(&about.api_version, &about.kind);
        let is_pod = kind == ObjectKind::Pod;
        ObjectId::new(kind, if is_pod { &metadata.namespace } else { &about.namespace }, &about.name)
    })
}

fn kept_json(kind: &ObjectKind, json: &str) -> Option<Arc<str>> {
    match kind {
        ObjectKind::CustomResourceDefinition => Some(compact(&json_without_versions(json)?).into()),
        _ => Some(compact(json).into()),
    }
}

/// JSON without its indentation, which is most of what kubectl writes. No string has a line end in it.
pub(crate) fn compact(json: &str) -> Cow<'_, str> {
    match memchr::memchr(b'\n', json.as_bytes()) {
        Some(_) => Cow::Owned(json.lines().map(str::trim_ascii).collect()),
        None => Cow::Borrowed(json),
    }
}

/// A node with several roles has the most telling: control-plane, then any role but worker.
fn role(metadata: &Metadata) -> &str {
    let mut roles = metadata.labels.keys().filter_map(|key| key.strip_prefix("node-role.kubernetes.io/"));
    if roles.clone().any(|role| matches!(role, CONTROL_PLANE | "controlplane" | "master")) {
        return CONTROL_PLANE;
    }
    roles.find(|role| !matches!(*role, WORKER | "node" | "")).unwrap_or(WORKER)
}
