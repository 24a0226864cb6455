//! The changed settings that belong in another finding's row.

use itertools::Itertools;

use crate::compare::case::Case;
use crate::compare::explain::FindingId;
use crate::model::{
    Change, Denial, Field, Finding, KUBERNETES, Kind, ObjectChange, ObjectId, ObjectKind, Refuser,
};

pub(super) fn link(case: &Case<'_>, findings: &[Finding], causes: &mut [Option<FindingId>]) {
    let is_upgrade =
        |it: &Finding| it.kind() == Some(Kind::Version) && matches!(it.change, Change::Replaced { .. });
    let upgrade = findings.iter().position(is_upgrade).filter(|_| case.crossings().next().is_some());
    let problems = findings.iter().enumerate().filter_map(|(id, finding)| Some((id, finding.problem()?)));
    let denials = case.run.map_or(&[][..], |run| &run.denials);
    let reported =
        problems.cartesian_product(denials).filter(|((_, problem), it)| it.subject() == problem.subject);
    let reported = reported.map(|((id, _), denial)| (id, denial)).collect_vec();

    for (id, finding) in findings.iter().enumerate().filter(|(_, finding)| finding.waiver.is_none()) {
        let is_change =
            finding.object_change().is_some_and(|change| !matches!(change, ObjectChange::Health(_)));
        let Some(object) = finding.object.as_ref().filter(|it| is_change && !it.kind.is_derived()) else {
            continue;
        };
        let denial =
            reported.iter().find(|(_, denial)| led_to(case, finding, object, denial)).map(|(id, _)| *id);
        let row = denial.or(upgrade.filter(|_| is_kubernetes_own(case, object)));
        let is_no_circle =
            |&row: &FindingId| !std::iter::successors(Some(row), |&it| causes[it]).contains(&id);
        causes[id] = causes[id].or(row.filter(is_no_circle));
    }
}

/// Whether the changed object is the role, binding, namespace, quota or policy that refused the request.
fn led_to(case: &Case<'_>, finding: &Finding, object: &ObjectId, denial: &Denial) -> bool {
    let namespace = denial.namespace.as_deref().unwrap_or_default();
    match &denial.by {
        Refuser::Rbac => case.rights_changed(finding).iter().any(|change| {
            let is_denied =
                |holder: &&str| holder.split_once(' ').is_some_and(|(_, name)| name == denial.who);
            !change.is_gained && change.holders.iter().any(is_denied)
        }),
        Refuser::PodSecurity => {
            let is_level =
                |field: &Field| field.to_string().starts_with("labels[pod-security.kubernetes.io/");
            *object == ObjectId::new(ObjectKind::Namespace, "", namespace)
                && finding.field_change().is_some_and(|change| is_level(&change.field))
        }
        Refuser::Quota(name) => *object == ObjectId::new(ObjectKind::from("ResourceQuota"), namespace, name),
        Refuser::Policy(name) => {
            let is_policy = object.kind.is("ValidatingAdmissionPolicy")
                || object.kind.is("ValidatingAdmissionPolicyBinding");
            is_policy && object.name.starts_with(name.as_str())
        }
        _ => false,
    }
}

/// Whether Kubernetes itself makes the object, as it does its default roles and flow schemas.
fn is_kubernetes_own(case: &Case<'_>, object: &ObjectId) -> bool {
    let is_found = case.object(object).is_some_and(|it| it.labels.part_of.as_deref() == Some(KUBERNETES));
    is_found || case.expected.objects.get(object).is_some_and(|it| it.component == KUBERNETES)
}
