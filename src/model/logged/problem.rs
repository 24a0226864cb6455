//! Errors that have one cause.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr, VariantArray};

use crate::model::thresholds::{PERSISTENT_COUNT, PERSISTENT_SPAN};
use crate::model::{Diagnosis, Place, Sighting, seconds};

/// A class of innermost errors that have the same remedy.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Cause {
    /// A certificate is expired, untrusted or for another name.
    Certificate,
    /// The address is malformed or does not resolve.
    Address,
    /// Nothing answers there yet: no service, no endpoints, a refused connection.
    NotReady,
    /// The other side answered too slowly.
    Timeout,
    /// A working webhook said no.
    Rejected,
    /// Stored data does not fit the encryption configuration.
    Decryption,
    /// Handlers timed out, and the log does not say what they waited for.
    RequestTimeout,
    /// Anything else.
    #[default]
    Other,
}

/// What sort of thing failed.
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
    JsonSchema,
    Display,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum ProblemKind {
    /// The process died.
    Fatal,
    /// etcd failed or requests timed out.
    Etcd,
    /// An admission webhook failed or refused.
    Webhook,
    /// An aggregated API did not answer.
    Apiservice,
    /// Stored objects could not be read.
    Storage,
    /// A client could not be authenticated.
    Auth,
    /// An error that no rule knows.
    Other,
    /// A request was refused again and again, and never allowed.
    Denied,
}

/// What became of a request when its webhook failed.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Failing {
    /// The request was allowed.
    Open,
    /// The request was refused.
    Closed,
}

/// Something that the apiserver calls, where the problem's kind does not say what.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Callee {
    /// etcd, or a replacement such as kine, in an error that is not one of etcd's known errors.
    Datastore,
    /// The plugin that holds the keys for encryption at rest.
    KmsPlugin,
    /// The webhook that authenticates bearer tokens.
    TokenWebhook,
    /// The webhook that decides what a user may do.
    AuthorizationWebhook,
    /// The webhook that receives audit events.
    AuditWebhook,
    /// The webhook that converts a CRD's objects between versions.
    ConversionWebhook,
    /// The issuer that publishes the keys that sign users' tokens.
    OidcIssuer,
    /// The kubelet, which serves logs, exec and port-forward.
    Kubelet,
    /// The tunnel through which pods and kubelets are reached.
    Konnectivity,
    /// The service behind an APIService.
    AggregatedApi,
    /// The collector that receives OpenTelemetry traces.
    TracingCollector,
}

/// Errors with one cause.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Problem {
    /// What sort of thing went wrong.
    pub kind: ProblemKind,
    /// The webhook, API or resource; for `other`, the message with its variable parts masked.
    pub subject: String,
    /// When it was first logged.
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub at: Duration,
    /// When it was last logged.
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub last: Duration,
    /// How often it was logged.
    pub count: u64,
    /// Where it was first logged.
    #[serde(flatten)]
    pub place: Place,
    /// The innermost error, the last time.
    pub cause: String,
    /// For a webhook, whether requests went on or were refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) failing: Option<Failing>,
    /// What the apiserver called, where `kind` does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub callee: Option<Callee>,
    /// The other side, where the log names it: an address, a socket, a service or a health check.
    /// For a denial, the user whom RBAC refused, or else what refused it.
    #[serde(skip_serializing_if = "String::is_empty")]
    #[schemars(default)]
    pub target: String,
    /// The whole error that `cause` is the end of.
    pub message: String,
    /// The cause with `*` for what differs from one time to the next. It is for grouping, not for showing.
    #[serde(skip)]
    pub(crate) masked_cause: String,
    #[serde(skip)]
    pub(crate) class: Cause,
    #[serde(skip)]
    pub(crate) diagnosis: Option<Diagnosis>,
    /// Connections failed, and no call is known to have.
    #[serde(skip)]
    pub(crate) is_only_dials: bool,
    /// A post-start hook logged the error, so the hook may have failed because of it.
    #[serde(skip)]
    pub(crate) is_from_hook: bool,
    #[serde(skip)]
    pub(crate) sightings: Vec<Sighting>,
}

impl Problem {
    /// The subject of the apiserver's own fatal errors.
    pub(crate) const APISERVER: &str = "kube-apiserver";
    /// The subject of the errors about a client's token or certificate.
    pub(crate) const CREDENTIALS: &str = "client credentials";

    /// A problem with no occurrences yet.
    pub(crate) fn new(kind: ProblemKind, subject: &str, cause: &str) -> Self {
        Self {
            kind,
            subject: subject.to_owned(),
            at: Duration::ZERO,
            last: Duration::ZERO,
            count: 0,
            place: Place::default(),
            cause: cause.to_owned(),
            failing: None,
            callee: None,
            target: String::new(),
            message: cause.to_owned(),
            masked_cause: cause.to_owned(),
            class: Cause::Other,
            diagnosis: None,
            is_only_dials: false,
            is_from_hook: false,
            sightings: Vec::new(),
        }
    }

    /// The problem with these occurrences. `place` is where the first was logged.
    pub(crate) fn seen(self, place: Place, sightings: Vec<Sighting>) -> Self {
        Self {
            at: sightings.iter().map(|sighting| sighting.at).min().unwrap_or_default(),
            last: sightings.iter().map(|sighting| sighting.last).max().unwrap_or_default(),
            count: sightings.iter().map(|sighting| sighting.count).sum(),
            place,
            sightings,
            ..self
        }
    }

    /// Whether a fatal error is that of another component in the apiserver's process.
    pub(crate) fn is_a_neighbours(&self) -> bool {
        self.subject != Self::APISERVER
    }

    pub(crate) fn persists(&self) -> bool {
        self.count >= PERSISTENT_COUNT && self.last.saturating_sub(self.at) >= PERSISTENT_SPAN
    }
}
