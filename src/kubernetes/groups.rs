//! API groups whose name tells what serves them.

const BUILT_IN: [&str; 25] = [
    "",
    "admissionregistration.k8s.io",
    "apiextensions.k8s.io",
    "apiregistration.k8s.io",
    "apps",
    "authentication.k8s.io",
    "authorization.k8s.io",
    "autoscaling",
    "batch",
    "certificates.k8s.io",
    "coordination.k8s.io",
    "discovery.k8s.io",
    "events.k8s.io",
    "extensions",
    "flowcontrol.apiserver.k8s.io",
    "internal.apiserver.k8s.io",
    "lifecycle.k8s.io",
    "networking.k8s.io",
    "node.k8s.io",
    "policy",
    "rbac.authorization.k8s.io",
    "resource.k8s.io",
    "scheduling.k8s.io",
    "storage.k8s.io",
    "storagemigration.k8s.io",
];

const AGGREGATED: [&str; 7] = [
    "metrics.k8s.io",
    "custom.metrics.k8s.io",
    "external.metrics.k8s.io",
    "packages.operators.coreos.com",
    "subresources.kubevirt.io",
    "upload.cdi.kubevirt.io",
    "tap.linkerd.io",
];

/// `apps` of `apps/v1`; the core group is empty.
pub(crate) fn group_of(group_version: &str) -> &str {
    group_version.split_once('/').map_or("", |(group, _)| group)
}

/// `v1` of `apps/v1`, and `web` of `shop/web`.
pub(crate) fn last_part(subject: &str) -> &str {
    subject.rsplit('/').next().unwrap_or(subject)
}

/// `apps` of `deployments.apps`.
pub(crate) fn resource_group(resource: &str) -> &str {
    resource.split_once('.').map_or("", |(_, group)| group)
}

pub(crate) fn is_built_in(group: &str) -> bool {
    BUILT_IN.contains(&group)
}

pub(crate) fn is_aggregated(group: &str) -> bool {
    AGGREGATED.contains(&group)
}

/// Kubernetes never removes a version that is neither alpha nor beta.
pub(crate) fn is_stable(group_version: &str) -> bool {
    let version = last_part(group_version);
    !version.contains("alpha") && !version.contains("beta")
}
