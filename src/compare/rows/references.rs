//! Follows the links between objects, from one that is not well to the root cause.
//!
//! For example, a workload needs a Secret, which a Certificate provides, which needs an issuer. If the issuer
//! has failed, the rest are its effects.

use itertools::Itertools;

use super::by_object::{ByObject, object_id};
use super::{Causes, FindingId};
use crate::compare::case::Case;
use crate::model::{
    Change, Expect, Field, FieldChange, Finding, Health, Kind, Object, ObjectChange, ObjectId, ProblemKind,
    Reference, Severity,
};

/// Adds to the causes that are known.
pub(super) fn follow(case: &Case<'_>, findings: &[Finding], causes: &mut Causes) {
    let counted = findings.iter().enumerate().filter(|(_, it)| it.severity > Severity::Info).collect_vec();
    let unwell = counted.iter().filter(|(_, it)| it.object_change().is_some_and(ObjectChange::is_unwell));
    let unwell = unwell.filter_map(|&(id, it)| Some((id, case.object(it.object.as_ref()?)?))).collect_vec();
    if unwell.is_empty() {
        return;
    }
    let mut follower =
        ReferenceFollower { case, findings, causes, by_object: ByObject::new(case, &counted, &unwell) };
    unwell.iter().for_each(|&(id, object)| follower.follow_needs(id, object));
    unwell.iter().for_each(|&(id, object)| follower.follow_parts(id, object));
    unwell.iter().for_each(|&(id, object)| follower.follow_operator(id, object));
    counted.iter().for_each(|&(id, finding)| follower.explain_other(id, finding));
}

/// The StatefulSets that could have made a claim: `data-db-1` is for the second pod of `db`.
fn stateful_sets(claim: &ObjectId) -> Vec<Reference> {
    let is_numbered =
        |(_, number): &(&str, &str)| claim.kind.is("PersistentVolumeClaim") && number.parse::<u32>().is_ok();
    let name = claim.name.rsplit_once('-').filter(is_numbered).map_or("", |(name, _)| name);
    name.match_indices('-')
        .map(|(at, _)| Reference::new("StatefulSet", claim.namespace(), &name[at + 1..]))
        .collect()
}

/// A webhook's CA is filled in by a controller, and not by whoever installs the webhook.
fn is_lost_ca(change: &FieldChange) -> bool {
    change.new == Expect::Absent
        && matches!(&change.field, Field::Setting(path) if path.steps().last() == Some("caBundle"))
}

struct ReferenceFollower<'a, 'c> {
    case: &'a Case<'c>,
    findings: &'a [Finding],
    causes: &'a mut Causes,
    by_object: ByObject<'a>,
}

impl ReferenceFollower<'_, '_> {
    /// A fault in what it needs comes first, and then a changed setting.
    fn follow_needs(&mut self, id: FindingId, object: &Object) {
        let faults = self.by_object.faults(&object.links.needs);
        self.causes.link(id, faults);
        let providers = self.by_object.providers.find(&Reference::to(&object.id));
        self.causes.link(id, providers);
        let changed_needs = self.by_object.changed.find_each(&object.links.needs);
        // A claim's class is filled in from the default one, so its own change may be an effect too.
        if object.kind() != Kind::Workload {
            self.causes.link(id, changed_needs.clone());
        }
        let changes = self.by_object.changes.get(&self.findings[id].key).cloned().unwrap_or_default();
        let own = changes.into_iter().filter(|&change| self.causes.get(change).is_none()).collect_vec();
        // That a workload runs no pods says more than the setting that scaled it down.
        if object.health != Some(Health::Idle) {
            self.causes.link(id, own.first().copied().into_iter().chain(changed_needs));
        }
        if self.causes.get(id) != own.first().copied() {
            own.into_iter().for_each(|change| self.causes.link(change, [id]));
        }
    }

    /// A failed part, such as an Application's Deployment, is the cause of its owner's state. A part that only waits
    /// is an effect of its failed owner.
    fn follow_parts(&mut self, id: FindingId, object: &Object) {
        let owners =
            self.by_object.unwell.find_each(&object.links.owners).into_iter().map(|owner| (owner, id));
        let parts = self.by_object.unwell.find_each(&object.links.parts).into_iter().map(|part| (id, part));
        for (owner, part) in owners.chain(parts) {
            let gives_no_reason = |id: FindingId| {
                self.findings[id]
                    .object_change()
                    .and_then(ObjectChange::health)
                    .is_some_and(|it| it.is_coming_up() || it.reason().is_none())
            };
            if gives_no_reason(part) && !gives_no_reason(owner) && self.causes.get(part).is_none() {
                self.causes.link(part, [owner]);
            } else {
                self.causes.link(owner, [part]);
            }
        }
    }

    /// A custom resource waits for ever if its operator does not run.
    fn follow_operator(&mut self, id: FindingId, object: &Object) {
        let is_waiting =
            matches!(self.findings[id].object_change(), Some(ObjectChange::Health(Health::Waiting { .. })));
        if let Some(group) = object.id.kind.custom_group().filter(|_| is_waiting) {
            let operator =
                self.case.components().component_of(Kind::Definition, &format!("resources.{group}"));
            let workload = operator.and_then(|operator| self.by_object.workloads.get(&operator).copied());
            self.causes.link(id, workload);
        }
    }

    /// What is missing, new or failing because of an object that is not well.
    fn explain_other(&mut self, id: FindingId, finding: &Finding) {
        match (&finding.change, object_id(finding)) {
            (Change::Problem(problem), _) if problem.kind == ProblemKind::Webhook => {
                let webhook = self.case.object(&ObjectId::derived(Kind::Webhook, "", &problem.subject));
                let causes = webhook.map(|it| self.by_object.providers.find_each(&it.links.needs));
                self.causes.link(id, causes.unwrap_or_default());
            }
            (Change::Problem(problem), _) if problem.kind == ProblemKind::Apiservice => {
                let name = problem.subject.rsplit('/').join(".");
                let Some(api) = self.by_object.unwell.find(&Reference::new("APIService", "", &name)) else {
                    return;
                };
                // The log says more than the APIService's condition does.
                self.causes.link(api, [id]);
                self.causes.link(id, [api]);
            }
            // A workload that keeps crashing is also late to be ready.
            (Change::Slow { .. }, _) => {
                self.causes.link(id, self.by_object.unwell_by_key.get(&finding.key).copied());
            }
            (Change::Object(ObjectChange::Unexpected), Some(object))
                if finding.kind() == Some(Kind::Object) =>
            {
                let itself = self.by_object.unwell.find(&Reference::to(&object));
                self.causes.link(id, itself);
            }
            (Change::Object(ObjectChange::Field(change)), _) if is_lost_ca(change) => {
                let injector = self.by_object.unwell.find(&Reference::new("Deployment", "", "*cainjector*"));
                let own =
                    self.case.component(finding).and_then(|it| self.by_object.workloads.get(&it).copied());
                self.causes.link(id, injector.into_iter().chain(own));
            }
            (Change::Object(ObjectChange::Missing(None)) | Change::Missing, Some(object)) => {
                let provider = self.by_object.providers.find(&Reference::to(&object));
                let provider = provider
                    .or_else(|| self.by_object.unwell.find_each(&stateful_sets(&object)).first().copied());
                let claim = self.by_object.claim.filter(|_| object.kind.is("PersistentVolume"));
                let maker =
                    self.case.component(finding).and_then(|it| self.by_object.resources.get(&it).copied());
                let operator = self.by_object.operators.get(object.namespace()).copied();
                self.causes.link(id, [provider, claim, maker, operator].into_iter().flatten());
            }
            _ => {}
        }
    }
}
