//! Follows the links between objects, from one that is not well to the root cause.
//!
//! For example, a workload needs a Secret, which a Certificate provides, which needs an issuer. If the issuer
//! has failed, the rest are its effects. Objects can refer to each other, so no link is made that closes a circle.

use hashbrown::HashMap;
use itertools::Itertools;

use super::FindingId;
use crate::compare::case::Case;
use crate::kubernetes::Component;
use crate::model::pattern::is_pattern;
use crate::model::{
    Attribute, Change, Finding, Health, Key, Kind, Object, ObjectChange, ObjectId, ProblemKind, Reference,
    Severity,
};

/// Adds to the causes that are known.
pub(super) fn follow(case: &Case<'_>, findings: &[Finding], causes: &mut [Option<FindingId>]) {
    let counted = findings.iter().enumerate().filter(|(_, it)| it.severity > Severity::Info).collect_vec();
    let unwell = counted.iter().filter(|(_, it)| it.object_change().is_some_and(ObjectChange::is_unwell));
    let unwell = unwell.filter_map(|&(id, it)| Some((id, case.object(it.object.as_ref()?)?))).collect_vec();
    if unwell.is_empty() {
        return;
    }
    let mut roots = Roots { case, findings, causes, indexes: Indexes::new(case, &counted, &unwell) };
    unwell.iter().for_each(|&(id, object)| roots.follow_needs(id, object));
    unwell.iter().for_each(|&(id, object)| roots.follow_parts(id, object));
    unwell.iter().for_each(|&(id, object)| roots.follow_operator(id, object));
    counted.iter().for_each(|&(id, finding)| roots.explain_other(id, finding));
}

/// Findings by the objects that they are about.
#[derive(Default)]
struct Index {
    by_name: HashMap<String, Vec<(Reference, FindingId)>>,
    /// Many objects ask for one pattern, such as any node.
    by_pattern: HashMap<Reference, Option<FindingId>>,
}

impl Index {
    fn add(&mut self, object: Reference, id: FindingId) {
        self.by_name.entry_ref(&*object.name).or_default().push((object, id));
    }

    fn find(&mut self, wanted: &Reference) -> Option<FindingId> {
        let fitting = |(object, id): &(Reference, FindingId)| wanted.fits(object).then_some(*id);
        if !is_pattern(&wanted.name) {
            return self.by_name.get(&*wanted.name)?.iter().find_map(fitting);
        }
        let all = self.by_name.values().flatten();
        *self.by_pattern.entry(wanted.clone()).or_insert_with(|| all.filter_map(fitting).min())
    }

    fn find_each(&mut self, wanted: &[Reference]) -> Vec<FindingId> {
        wanted.iter().filter_map(|reference| self.find(reference)).collect()
    }
}

#[derive(Default)]
struct Indexes<'a> {
    unwell: Index,
    /// What is not well, by what it should provide.
    providers: Index,
    missing: Index,
    changed: Index,
    changes: HashMap<&'a Key, Vec<FindingId>>,
    /// The first workload of each component that is not well or is missing.
    workloads: HashMap<Component, FindingId>,
    /// The first custom resource of each component that is not well.
    resources: HashMap<Component, FindingId>,
    claim: Option<FindingId>,
}

impl<'a> Indexes<'a> {
    fn new(case: &Case<'_>, findings: &[(FindingId, &'a Finding)], unwell: &[(FindingId, &Object)]) -> Self {
        let mut indexes = Self::default();
        for &(id, finding) in findings {
            let Some(object) = subject(finding) else { continue };
            let index = match finding.object_change() {
                Some(change) if change.is_unwell() => &mut indexes.unwell,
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
            object.links.provides.iter().for_each(|provided| indexes.providers.add(provided.clone(), id));
        }
        indexes.claim =
            unwell.iter().find(|(_, it)| it.id.kind.is("PersistentVolumeClaim")).map(|(id, _)| *id);
        indexes
    }

    /// What is wrong with the things that an object needs, in the order in which it names them.
    fn faults(&mut self, needs: &[Reference]) -> Vec<FindingId> {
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
fn subject(finding: &Finding) -> Option<ObjectId> {
    let service = || {
        finding.lacks(|kind| kind == Kind::Service).then(|| ObjectId::parse(Kind::Service, finding.subject()))
    };
    finding.object.clone().or_else(service)
}

struct Roots<'a> {
    case: &'a Case<'a>,
    findings: &'a [Finding],
    causes: &'a mut [Option<FindingId>],
    indexes: Indexes<'a>,
}

impl Roots<'_> {
    /// Gives a finding that has no cause the first of these that is not its own effect.
    fn link(&mut self, effect: FindingId, causes: impl IntoIterator<Item = FindingId>) {
        let is_effect = |cause| std::iter::successors(Some(cause), |&id| self.causes[id]).contains(&effect);
        self.causes[effect] =
            self.causes[effect].or_else(|| causes.into_iter().find(|&cause| !is_effect(cause)));
    }

    /// A fault in what it needs comes first, and then a changed setting.
    fn follow_needs(&mut self, id: FindingId, object: &Object) {
        let faults = self.indexes.faults(&object.links.needs);
        self.link(id, faults);
        let providers = self.indexes.providers.find(&Reference::to(&object.id));
        self.link(id, providers);
        let changed_needs = self.indexes.changed.find_each(&object.links.needs);
        // A claim's class is filled in from the default one, so its own change may be an effect too.
        if object.kind() != Kind::Workload {
            self.link(id, changed_needs.clone());
        }
        let changes = self.indexes.changes.get(&self.findings[id].key).cloned().unwrap_or_default();
        let own = changes.into_iter().filter(|&change| self.causes[change].is_none()).collect_vec();
        self.link(id, own.first().copied().into_iter().chain(changed_needs));
        if self.causes[id] != own.first().copied() {
            own.into_iter().for_each(|change| self.link(change, [id]));
        }
    }

    /// A part that has failed says more than its owner does. One that only waits says less.
    fn follow_parts(&mut self, id: FindingId, object: &Object) {
        let owners = self.indexes.unwell.find_each(&object.links.owners).into_iter().map(|owner| (owner, id));
        let parts = self.indexes.unwell.find_each(&object.links.parts).into_iter().map(|part| (id, part));
        for (owner, part) in owners.chain(parts) {
            let says_little = |id: FindingId| {
                self.findings[id]
                    .object_change()
                    .and_then(ObjectChange::health)
                    .is_some_and(|it| it.is_coming_up() || it.reason().is_none())
            };
            if says_little(part) && !says_little(owner) && self.causes[part].is_none() {
                self.link(part, [owner]);
            } else {
                self.link(owner, [part]);
            }
        }
    }

    /// A custom resource waits for ever if its operator does not run.
    fn follow_operator(&mut self, id: FindingId, object: &Object) {
        let is_waiting =
            matches!(self.findings[id].object_change(), Some(ObjectChange::Health(Health::Waiting { .. })));
        if let Some(group) = object.id.kind.custom_group().filter(|_| is_waiting) {
            let operator = self.case.components().of(Kind::Definition, &format!("resources.{group}"));
            let workload = operator.and_then(|operator| self.indexes.workloads.get(&operator).copied());
            self.link(id, workload);
        }
    }

    /// What is missing, new or failing because of an object that is not well.
    fn explain_other(&mut self, id: FindingId, finding: &Finding) {
        match (&finding.change, subject(finding)) {
            (Change::Problem(problem), _) if problem.kind == ProblemKind::Webhook => {
                let webhook = self.case.object(&ObjectId::derived(Kind::Webhook, "", &problem.subject));
                let causes = webhook.map(|it| self.indexes.providers.find_each(&it.links.needs));
                self.link(id, causes.unwrap_or_default());
            }
            (Change::Problem(problem), _) if problem.kind == ProblemKind::Apiservice => {
                let name = problem.subject.rsplit('/').join(".");
                let Some(api) = self.indexes.unwell.find(&Reference::new("APIService", "", &name)) else {
                    return;
                };
                // The log says more than the APIService's condition does.
                self.link(api, [id]);
                self.link(id, [api]);
            }
            (Change::Object(ObjectChange::Unexpected), Some(object))
                if finding.kind() == Some(Kind::Object) =>
            {
                let itself = self.indexes.unwell.find(&Reference::to(&object));
                self.link(id, itself);
            }
            (Change::Object(ObjectChange::Missing(None)), Some(object)) => {
                let provider = self.indexes.providers.find(&Reference::to(&object));
                let claim = self.indexes.claim.filter(|_| object.kind.is("PersistentVolume"));
                let maker =
                    self.case.component(finding).and_then(|it| self.indexes.resources.get(&it).copied());
                self.link(id, [provider, claim, maker].into_iter().flatten());
            }
            _ => {}
        }
    }
}
