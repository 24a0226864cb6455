//! Something that happened on the way up, and where the log says so.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{Kind, seconds};

/// A line of a log.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Place {
    /// Counted from 1 in the decoded file.
    pub line: u64,
    /// Given where the run has several files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<Arc<str>>,
    /// The beginning of the message.
    #[serde(skip)]
    pub(crate) excerpt: Option<Arc<str>>,
    /// The time of the record.
    #[serde(skip)]
    pub(crate) at: Option<Duration>,
}

/// Something that happened on the way up.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Milestone {
    /// What sort of thing it is.
    pub kind: Kind,
    /// Which one, as `cilium.io/v2` or `kube-system/kube-dns`.
    pub subject: String,
    /// When it first happened.
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub at: Duration,
    /// How often a group was announced or a service allocated, a restart's replay aside.
    pub count: u64,
    /// Where it first happened.
    #[serde(flatten)]
    pub place: Place,
    /// An admission chain's plugins, or a service's cluster IPs.
    pub value: Option<Vec<String>>,
}

impl Milestone {
    /// A milestone that has no line in a log.
    pub(crate) fn new(kind: Kind, subject: &str, at: Duration) -> Self {
        Self { kind, subject: subject.to_owned(), at, count: 1, place: Place::default(), value: None }
    }

    pub(crate) fn values(&self) -> &[String] {
        self.value.as_deref().unwrap_or_default()
    }
}
