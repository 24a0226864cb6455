//! Requests that the apiserver refused, and never allowed afterwards.

use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use crate::kubernetes::last_part;
use crate::model::{Kind, Place, seconds};

/// The refusals of one request that no success followed.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Denial {
    /// The user. A service account is `namespace/name`, and any kubelet is `system:node`.
    pub who: String,
    /// As `list` or `create`.
    pub verb: String,
    /// As `servicemonitors.monitoring.coreos.com` or `pods/exec`.
    pub resource: String,
    /// None for a request at the cluster's scope.
    pub namespace: Option<String>,
    /// The objects that admission refused, where known. A pod has its workload's name.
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
    /// Whether it kept this from being made, or a workload from having its pods.
    pub(crate) fn refuses(&self, kind: Kind, subject: &str) -> bool {
        let resources: &[&str] = match kind {
            Kind::Service => &["services"],
            Kind::Definition | Kind::Crd => &["customresourcedefinitions"],
            Kind::Workload => &["pods", "deployments", "daemonsets", "statefulsets", "cronjobs", "jobs"],
            _ => return false,
        };
        let is_named = |name: &String| match kind {
            Kind::Crd => Kind::Definition.group(name) == kind.group(subject),
            _ => name == last_part(subject),
        };
        // The authorizer refuses before the body, which has the name, is read.
        let is_any = self.names.is_empty() && self.verb == "create";
        self.resource.split('.').next().is_some_and(|resource| resources.contains(&resource))
            && self.namespace.as_deref() == subject.split_once('/').map(|(namespace, _)| namespace)
            && (is_any || self.names.iter().any(is_named))
    }

    /// The subject of the problem that it is or proves: a webhook's name, `etcd`, or else the request, as
    /// `monitoring/operator list secrets in monitoring`.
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
        }
    }
}
