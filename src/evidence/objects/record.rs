//! What `bootdiff collect` asked a cluster for. With it, a dump's coverage is known and need not be inferred.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::read::kinds::NAMED_KINDS;
use super::settings::has_settings;
use crate::model::{Coverage, Namespaces, ObjectClass, ObjectKind, words};

/// It is written as the first item of the dump, so that the two cannot be separated.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct CollectionRecord {
    /// The kinds that were listed in all namespaces, as `ConfigMap` or `Certificate.cert-manager.io`.
    pub listed: BTreeSet<String>,
    pub not_collected: Vec<NotCollected>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct NotCollected {
    #[serde(flatten)]
    pub request: ListRequest,
    /// The error from kubectl, or the time limit that passed.
    pub reason: String,
}

/// Something that was asked of the cluster.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "what", rename_all = "camelCase")]
pub(crate) enum ListRequest {
    /// The objects of one kind. Its resource is as kubectl takes it: `deployments.apps`.
    List { kind: String, resource: String },
    /// The kinds of one aggregated API.
    Group { group: String },
    /// The kinds of some API, of which the name is not known.
    Discovery,
    /// As `kube-system/coredns-x7k2p/coredns`.
    Log { container: String },
}

impl ListRequest {
    pub fn name(&self) -> String {
        match self {
            Self::List { resource, .. } => resource.clone(),
            Self::Group { group } => format!("the kinds of {group}"),
            Self::Discovery => "the kinds of some APIs".to_owned(),
            Self::Log { container } => format!("the log of {container}"),
        }
    }

    fn may_have_settings(&self) -> bool {
        match self {
            Self::List { kind, .. } => has_settings(&kind.as_str().into()),
            Self::Group { group } => has_settings(&ObjectKind::new(&format!("{group}/v1"), "Any")),
            Self::Discovery => true,
            Self::Log { .. } => false,
        }
    }
}

impl CollectionRecord {
    pub const API_VERSION: &str = "bootdiff/v1";

    pub(in crate::evidence) fn add_to(&self, coverage: &mut Coverage) {
        let has_failed = |kind: &ObjectKind| {
            self.not_collected.iter().any(|it| match &it.request {
                ListRequest::List { kind: failed, .. } => *failed == kind.to_string(),
                other => *other == ListRequest::Discovery && !self.listed.contains(&kind.to_string()),
            })
        };
        let mut kinds: Vec<ObjectKind> = self.listed.iter().map(|kind| kind.as_str().into()).collect();
        // A built-in kind that the cluster does not serve has no objects.
        let (failed, known): (Vec<_>, Vec<_>) =
            NAMED_KINDS.into_iter().map(|(kind, _)| kind).partition(has_failed);
        kinds.extend(known);
        if kinds.contains(&ObjectKind::Secret) {
            kinds.push(ObjectKind::HelmRevision);
        }
        let derived = kinds.iter().filter_map(ObjectKind::derives);
        // Webhooks come from two kinds, and both must have been listed.
        let lacks = |class: &ObjectClass| failed.iter().any(|kind| kind.derives().as_ref() == Some(class));
        let settings = kinds.iter().filter(|kind| has_settings(kind)).cloned().map(ObjectClass::Settings);
        let has_every_kind = !self.not_collected.iter().any(|it| it.request.may_have_settings());
        let all = has_every_kind.then_some(ObjectClass::AllSettings);
        for class in derived.filter(|class| !lacks(class)).chain(settings).chain(all) {
            coverage.add(class, Namespaces::ALL);
        }
    }

    /// What a report says of the requests that failed.
    pub(in crate::evidence) fn note(&self) -> Option<String> {
        let names = self.not_collected.iter().map(|it| it.request.name());
        (!self.not_collected.is_empty()).then(|| format!("`collect` could not get {}", words::some(names, 5)))
    }
}
