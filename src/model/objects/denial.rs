//! Requests that the apiserver refused, and never allowed afterwards.

use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{Kind, ObjectId, Place, seconds};

/// A workload name that is at least this long may have been cut short in the names of its pods.
const CUT_NAME: usize = 47;

/// The refusals of one request that no success followed.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Denial {
    /// The user. A service account is `namespace/name`, and any kubelet is `system:node`.
    /// A client that was not authenticated has the name of its program.
    pub who: String,
    /// As `list` or `create`.
    pub verb: String,
    /// As `servicemonitors.monitoring.coreos.com` or `pods/exec`.
    pub resource: String,
    /// None for a request at the cluster's scope.
    pub namespace: Option<String>,
    /// The objects that were refused, where known. A pod has its workload's name.
    pub names: Vec<String>,
    /// What refused it.
    pub by: Refuser,
    /// The apiserver's answer, the last time.
    pub message: String,
    /// When it was first refused.
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub at: Duration,
    /// When it was last refused.
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub last: Duration,
    /// How often it was refused.
    pub count: u64,
    /// Where it was first refused.
    #[serde(flatten)]
    pub place: Place,
}

impl Denial {
    /// Whether the request would have created or changed an object.
    pub(crate) fn is_write(&self) -> bool {
        matches!(&*self.verb, "create" | "update" | "patch")
    }

    /// Whether this denial kept the object or its namespace from being created, or a workload from getting its
    /// pods.
    pub(crate) fn refuses(&self, kind: Kind, subject: &str) -> bool {
        let id = ObjectId::parse(kind, subject);
        let resource = self.resource.split('.').next().unwrap_or_default();
        if !self.is_write() || self.resource.contains('/') {
            return false;
        }
        if resource == "namespaces" && self.names.iter().any(|name| name == id.namespace()) {
            return true;
        }
        let is_its_resource = match kind {
            Kind::Service => resource == "services",
            Kind::Definition | Kind::Crd => resource == "customresourcedefinitions",
            Kind::Workload => {
                ["pods", "deployments", "daemonsets", "statefulsets", "cronjobs", "jobs"].contains(&resource)
            }
            Kind::Object => is_plural(resource, &id.kind.to_string()),
            _ => false,
        };
        let is_named = |name: &String| match kind {
            Kind::Crd => Kind::Definition.group(name) == kind.group(subject),
            _ if resource == "pods" && name.len() >= CUT_NAME => id.name.starts_with(name.as_str()),
            _ => **name == *id.name,
        };
        // The authorizer refuses before the body, which has the name, is read.
        let is_any = self.names.is_empty() && self.verb == "create";
        is_its_resource
            && self.namespace.as_deref() == id.namespace.as_deref()
            && (is_any || self.names.iter().any(is_named))
    }

    /// The subject of the problem that this denial belongs to: a webhook's name, `etcd`, or else the request,
    /// as `monitoring/operator list secrets in monitoring`.
    pub fn subject(&self) -> String {
        let Self { who, verb, resource, .. } = self;
        match (&self.by, &self.namespace) {
            (Refuser::Webhook(name) | Refuser::FailedWebhook(name), _) => name.clone(),
            (Refuser::Etcd, _) => self.by.to_string(),
            (_, Some(namespace)) => format!("{who} {verb} {resource} in {namespace}"),
            (_, None) => format!("{who} {verb} {resource}"),
        }
    }
}

/// Whether a resource is the plural of a kind, which may have its group after it.
fn is_plural(resource: &str, kind: &str) -> bool {
    let kind = kind.split('.').next().unwrap_or(kind).to_lowercase();
    matches!(resource.strip_prefix(kind.trim_end_matches('y')), Some("s" | "es" | "ys" | "ies"))
}

/// What refused a request.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(tag = "type", content = "name", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Refuser {
    /// The authorizer.
    Rbac,
    /// The namespace's Pod Security level.
    PodSecurity,
    /// This ResourceQuota.
    Quota(String),
    /// This ValidatingAdmissionPolicy.
    Policy(String),
    /// This webhook said no.
    Webhook(String),
    /// This webhook could not be called, and fails closed.
    FailedWebhook(String),
    /// Another admission plugin.
    Admission,
    /// etcd did not take the write.
    Etcd,
    /// The client's credentials were not accepted.
    Authentication,
    /// A role or binding would have granted rights that its writer does not hold.
    Escalation,
    /// The write failed in another way, as for an invalid object or a namespace that does not exist.
    Apiserver,
}

impl fmt::Display for Refuser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rbac => f.write_str("RBAC"),
            Self::PodSecurity => f.write_str("PodSecurity"),
            Self::Quota(name) => write!(f, "quota {name}"),
            Self::Policy(name) => write!(f, "policy {name}"),
            Self::Webhook(name) | Self::FailedWebhook(name) => write!(f, "webhook {name}"),
            Self::Admission => f.write_str("admission"),
            Self::Etcd => f.write_str("etcd"),
            Self::Authentication => f.write_str("authentication"),
            Self::Escalation => f.write_str("RBAC's escalation check"),
            Self::Apiserver => f.write_str("the apiserver"),
        }
    }
}
