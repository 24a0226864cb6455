//! Which request deleted an object.

use std::collections::BTreeSet;

use super::history::{ObjectHistory, Removal};
use super::replay::Replay;
use crate::model::{ObjectId, ObjectKind};

impl Replay<'_> {
    /// The first deletion since the object was last made: of itself, its collection, its namespace or its CRD.
    pub(super) fn removal<'a>(&'a self, id: &'a ObjectId, history: &'a ObjectHistory) -> Option<&'a Removal> {
        let selected = self.collection_deletes(id, history).filter(|(selects, _)| *selects == Some(true));
        let own =
            selected.map(|(_, removal)| removal).chain(&history.removal).filter(|it| !history.survived(it));
        // Deleting a CRD deletes its objects in storage, with no request for them.
        let crd = if let ObjectKind::Other(resource) = &id.kind { &**resource } else { "" };
        let parents = [(ObjectKind::Namespace, id.namespace()), (ObjectKind::CustomResourceDefinition, crd)];
        let inherited = parents.into_iter().filter_map(|(kind, name)| {
            let parent = self.audit.objects.get(&ObjectId::new(kind, "", name))?;
            parent.removal.as_ref().filter(|removal| !parent.survived(removal))
        });
        own.chain(inherited).filter(|removal| self.is_after_creation(removal, history)).min()
    }

    /// The objects that a `deletecollection` may have taken. For example, it had a label selector, and the
    /// log has no bodies. Pods and Jobs are left out, since they come and go anyway.
    pub fn possibly_deleted(&self) -> BTreeSet<&ObjectId> {
        let is_uncertain = |id: &ObjectId, history: &ObjectHistory| {
            self.collection_deletes(id, history).any(|(selects, removal)| {
                selects.is_none() && self.is_after_creation(removal, history) && !history.survived(removal)
            })
        };
        let lasting =
            self.audit.objects.iter().filter(|(id, _)| !matches!(id.kind, ObjectKind::Pod | ObjectKind::Job));
        lasting.filter(|(id, history)| is_uncertain(id, history)).map(|(id, _)| id).collect()
    }

    /// Each `deletecollection` of the object's resource and namespace, and whether it selects the object.
    fn collection_deletes<'a>(
        &'a self,
        id: &'a ObjectId,
        history: &'a ObjectHistory,
    ) -> impl Iterator<Item = (Option<bool>, &'a Removal)> {
        let deletes = self.audit.collection_deletes.get(&(id.kind.clone(), id.namespace().to_owned()));
        deletes
            .into_iter()
            .flatten()
            .map(|(selector, removal)| (selector.selects(&id.name, || history.labels(id)), removal))
    }

    fn is_after_creation(&self, removal: &Removal, history: &ObjectHistory) -> bool {
        Some(removal.position.time) >= history.last_made && removal.position.time <= self.frame.until
    }
}
