//! Follows the links between objects, from one that is not well to the root cause.
//!
//! For example, a workload needs a Secret, which a Certificate provides, which needs an issuer. If the issuer
//! has failed, the rest are its effects. Objects can refer to each other, so no link is made that closes a circle.

use itertools::Itertools;

use super::FindingId;
use super::lookup::{Indexes, subject};
use crate::compare::case::Case;
use crate::model::{
    Change, Expect, Field, FieldChange, Finding, Health, Kind, Object, ObjectChange, ObjectId, ProblemKind,
    Reference, Severity,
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
        // That a workload runs no pods says more than the setting that scaled it down.
        if object.health != Some(Health::Idle) {
            self.link(id, own.first().copied().into_iter().chain(changed_needs));
        }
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
            let operator =
                self.case.components().component_of(Kind::Definition, &format!("resources.{group}"));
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
            // A workload that keeps crashing is also late to be ready.
            (Change::Slow { .. }, _) => {
                let is_unwell = |it: &Finding| it.object_change().is_some_and(ObjectChange::is_unwell);
                let counts = |it: &Finding| it.key == finding.key && it.severity > Severity::Info;
                let itself = self.findings.iter().position(|it| counts(it) && is_unwell(it));
                self.link(id, itself);
            }
            (Change::Object(ObjectChange::Unexpected), Some(object))
                if finding.kind() == Some(Kind::Object) =>
            {
                let itself = self.indexes.unwell.find(&Reference::to(&object));
                self.link(id, itself);
            }
            (Change::Object(ObjectChange::Field(change)), _) if is_lost_ca(change) => {
                let injector = self.indexes.unwell.find(&Reference::new("Deployment", "", "*cainjector*"));
                let own =
                    self.case.component(finding).and_then(|it| self.indexes.workloads.get(&it).copied());
                self.link(id, injector.into_iter().chain(own));
            }
            (Change::Object(ObjectChange::Missing(None)) | Change::Missing, Some(object)) => {
                let provider = self.indexes.providers.find(&Reference::to(&object));
                let provider = provider
                    .or_else(|| self.indexes.unwell.find_each(&stateful_sets(&object)).first().copied());
                let claim = self.indexes.claim.filter(|_| object.kind.is("PersistentVolume"));
                let maker =
                    self.case.component(finding).and_then(|it| self.indexes.resources.get(&it).copied());
                let operator = self.indexes.operators.get(object.namespace()).copied();
                self.link(id, [provider, claim, maker, operator].into_iter().flatten());
            }
            _ => {}
        }
    }
}
