//! Looks up the findings about the objects that a reference can mean.

use std::sync::Arc;

use hashbrown::HashMap;
use itertools::iproduct;

use super::FindingId;
use crate::compare::case::Case;
use crate::kubernetes::Component;
use crate::model::pattern::is_pattern;
use crate::model::{Attribute, Finding, Health, Key, Kind, Object, ObjectChange, ObjectId, Reference};

/// Findings by the objects that they are about.
#[derive(Default)]
pub(super) struct ReferenceIndex {
    /// Each object is listed under its namespace and name, and again with `None` for either or both.
    by_place: HashMap<NamespaceAndName, Vec<(Reference, FindingId)>>,
    /// Many objects ask for the same thing, such as any node.
    answers: HashMap<Reference, Option<FindingId>>,
}

type NamespaceAndName = (Option<Arc<str>>, Option<Arc<str>>);

impl ReferenceIndex {
    fn add(&mut self, object: Reference, id: FindingId) {
        for place in iproduct!([Some(object.namespace.clone()), None], [Some(object.name.clone()), None]) {
            self.by_place.entry(place).or_default().push((object.clone(), id));
        }
    }

    pub fn find(&mut self, wanted: &Reference) -> Option<FindingId> {
        let name = (!is_pattern(&wanted.name)).then(|| wanted.name.clone());
        let namespaces = match &*wanted.namespace {
            "" => vec![None],
            // The object may be cluster-scoped.
            _ => vec![Some(wanted.namespace.clone()), Some("".into())],
        };
        let first_in = |namespace| {
            let objects = self.by_place.get(&(namespace, name.clone()))?;
            objects.iter().find(|(object, _)| wanted.fits(object)).map(|(_, id)| *id)
        };
        *self
            .answers
            .entry(wanted.clone())
            .or_insert_with(|| namespaces.into_iter().filter_map(first_in).min())
    }

    pub fn find_each(&mut self, wanted: &[Reference]) -> Vec<FindingId> {
        wanted.iter().filter_map(|reference| self.find(reference)).collect()
    }
}

#[derive(Default)]
pub(super) struct ByObject<'a> {
    pub unwell: ReferenceIndex,
    pub unwell_by_key: HashMap<&'a Key, FindingId>,
    /// What is not well, by what it should provide.
    pub providers: ReferenceIndex,
    missing: ReferenceIndex,
    pub changed: ReferenceIndex,
    pub changes: HashMap<&'a Key, Vec<FindingId>>,
    /// The first workload of each component that is not well or is missing.
    pub workloads: HashMap<Component, FindingId>,
    /// The first custom resource of each component that is not well.
    pub resources: HashMap<Component, FindingId>,
    /// The first operator in each namespace that has no ready pod.
    pub operators: HashMap<String, FindingId>,
    /// The first PersistentVolumeClaim that is not well.
    pub claim: Option<FindingId>,
}

impl<'a> ByObject<'a> {
    pub fn new(
        case: &Case<'_>,
        findings: &[(FindingId, &'a Finding)],
        unwell: &[(FindingId, &Object)],
    ) -> Self {
        let mut indexes = Self::default();
        for &(id, finding) in findings {
            let Some(object) = object_id(finding) else { continue };
            let index = match finding.object_change() {
                Some(change) if change.is_unwell() => {
                    indexes.unwell_by_key.entry(&finding.key).or_insert(id);
                    &mut indexes.unwell
                }
                Some(ObjectChange::Field(change)) if !change.is_about(Attribute::Count) => {
                    indexes.changes.entry(&finding.key).or_default().push(id);
                    indexes.changed.add(Reference::to(&object), id);
                    continue;
                }
                Some(ObjectChange::Missing(_)) | None => &mut indexes.missing,
                _ => continue,
            };
            index.add(Reference::to(&object), id);
            let by_component = match finding.kind() {
                Some(Kind::Workload) => &mut indexes.workloads,
                _ if object.kind.custom_group().is_some() && case.object(&object).is_some() => {
                    &mut indexes.resources
                }
                _ => continue,
            };
            case.component(finding).into_iter().for_each(|it| _ = by_component.entry(it).or_insert(id));
        }
        for &(id, object) in unwell {
            let is_down = matches!(object.health, Some(Health::Unready { ready: 0, .. }));
            if is_down && object.kind() == Kind::Workload && object.id.name.contains("operator") {
                indexes.operators.entry_ref(object.id.namespace()).or_insert(id);
            }
            object.links.provides.iter().for_each(|provided| indexes.providers.add(provided.clone(), id));
        }
        indexes.claim =
            unwell.iter().find(|(_, it)| it.id.kind.is("PersistentVolumeClaim")).map(|(id, _)| *id);
        indexes
    }

    /// What is wrong with the things that an object needs, in the order in which it names them.
    pub fn faults(&mut self, needs: &[Reference]) -> Vec<FindingId> {
        let mut faults = Vec::new();
        for need in needs {
            faults.extend(
                [self.providers.find(need), self.unwell.find(need), self.missing.find(need)]
                    .into_iter()
                    .flatten(),
            );
        }
        faults
    }
}

/// The object that a finding is about. A missing service's finding is about its milestone.
pub(super) fn object_id(finding: &Finding) -> Option<ObjectId> {
    let service = || {
        finding.lacks(|kind| kind == Kind::Service).then(|| ObjectId::parse(Kind::Service, finding.subject()))
    };
    finding.object.clone().or_else(service)
}
