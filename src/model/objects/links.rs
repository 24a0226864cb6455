//! How an object that is not well is tied to others, so that a symptom can be followed to its cause.

use std::sync::Arc;

use crate::model::pattern::matches;
use crate::model::{Kind, ObjectId, ObjectKind};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Links {
    /// What the object depends on, such as a pod's claim or a Certificate's issuer.
    pub needs: Vec<Reference>,
    /// What depends on the object, such as a Certificate's Secret or a workload's Service.
    pub provides: Vec<Reference>,
    /// What the object is a part of, such as its operator's resource or its Helm release.
    pub owners: Vec<Reference>,
    /// The parts that the object lists itself, as an Argo CD Application does.
    pub parts: Vec<Reference>,
}

/// Names an object as a spec does, which often gives only a part of the kind.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Reference {
    /// In lower case, and without a group. Empty for any kind in the namespace.
    kind: Arc<str>,
    /// Empty for any namespace. It is ignored for an object that is in no namespace.
    pub namespace: Arc<str>,
    /// The name, or a pattern.
    pub name: Arc<str>,
}

impl Reference {
    pub fn new(kind: &str, namespace: &str, name: &str) -> Self {
        let is_workload = ObjectKind::from(kind).listed_as() == Kind::Workload || kind == "Job";
        let kind = if is_workload { Kind::Workload.to_string() } else { kind.to_lowercase() };
        Self { kind: kind.into(), namespace: namespace.into(), name: name.into() }
    }

    pub fn to(id: &ObjectId) -> Self {
        let kind = match &id.kind {
            ObjectKind::Derived(kind) => kind.to_string(),
            kind => kind.to_string(),
        };
        Self::new(kind.split('.').next().unwrap_or_default(), id.namespace(), &id.name)
    }

    /// Whether this can mean the object. `claim` fits a PersistentVolumeClaim, and `tlsSecret` a Secret.
    pub fn fits(&self, object: &Self) -> bool {
        let is_anywhere = self.namespace.is_empty() || object.namespace.is_empty() && !self.kind.is_empty();
        let is_same_kind = self.kind.ends_with(&*object.kind)
            // An ExternalSecret often has the name of its Secret, and is not that Secret.
            || object.kind.ends_with(&*self.kind) && !matches!(&*self.kind, "secret" | "service" | "release" | "node");
        is_same_kind
            && (is_anywhere || self.namespace == object.namespace)
            && matches(&self.name, &object.name)
    }
}
