//! Which denials a changed object led to.

use crate::compare::case::Case;
use crate::model::{Denial, Field, Finding, ObjectKind, Refuser};

/// The denials by the role, binding, namespace, quota or policy that `finding` is about.
pub(super) fn change<'a>(case: &Case<'a>, finding: &Finding) -> Vec<&'a Denial> {
    let Some(object) = &finding.object else { return Vec::new() };
    let denials = case.run.iter().flat_map(|run| &run.denials);
    let is_in = |denial: &Denial, namespace: &str| denial.namespace.as_deref() == Some(namespace);

    if object.kind == ObjectKind::Namespace && changes_pod_security(finding) {
        denials.filter(|it| it.by == Refuser::PodSecurity && is_in(it, &object.name)).collect()
    } else if object.kind.is("ResourceQuota") {
        let quota = Refuser::Quota(object.name.to_string());
        denials.filter(|it| it.by == quota && is_in(it, object.namespace())).collect()
    } else if object.kind.is("ValidatingAdmissionPolicy")
        || object.kind.is("ValidatingAdmissionPolicyBinding")
    {
        denials
            .filter(|it| matches!(&it.by, Refuser::Policy(name) if object.name.starts_with(name.as_str())))
            .collect()
    } else {
        let lost = case.rights_changed(finding).into_iter().filter(|change| !change.is_gained);
        // A holder is written as `ServiceAccount shop/web`.
        let holders = lost.flat_map(|change| change.holders).filter_map(|holder| holder.split_once(' '));
        holders.flat_map(|(_, user)| case.rbac_denials_of(user)).copied().collect()
    }
}

fn changes_pod_security(finding: &Finding) -> bool {
    let field = finding.field_change().map(|change| &change.field);
    matches!(field, Some(Field::Setting(path)) if path.as_str().starts_with("labels[pod-security.kubernetes.io/"))
}
