//! Which version of an API or of a product is the later, and where to go from one that is gone.

use std::cmp::Ordering;

use itertools::Itertools;

use super::groups::{group_of, is_built_in, last_part};

/// The group-versions whose kinds are not all in their group's stable version. A group gets a new beta for each
/// new kind, so a beta that is switched off may have been the only version of one.
const MIGRATIONS: [(&str, &str); 8] = [
    (
        "policy/v1beta1",
        "Move PodDisruptionBudgets to `policy/v1`. PodSecurityPolicy has no successor: use Pod Security Admission.",
    ),
    (
        "extensions/v1beta1",
        "Move Ingresses and NetworkPolicies to `networking.k8s.io/v1`, and workloads to `apps/v1`.",
    ),
    (
        "admissionregistration.k8s.io/v1beta1",
        "Move to `admissionregistration.k8s.io/v1`, which has ValidatingAdmissionPolicy only from 1.30 and \
         MutatingAdmissionPolicy only from 1.36.",
    ),
    (
        "authentication.k8s.io/v1beta1",
        "Move to `authentication.k8s.io/v1`, which has SelfSubjectReview only from 1.28.",
    ),
    (
        "certificates.k8s.io/v1beta1",
        "Move CertificateSigningRequests to `certificates.k8s.io/v1`. Check that it has ClusterTrustBundle and \
         PodCertificateRequest if you use them.",
    ),
    (
        "coordination.k8s.io/v1beta1",
        "Move Leases to `coordination.k8s.io/v1`. Check that it has LeaseCandidate if you use that.",
    ),
    (
        "networking.k8s.io/v1beta1",
        "Move to `networking.k8s.io/v1`, which has ServiceCIDR and IPAddress only from 1.33.",
    ),
    (
        "storage.k8s.io/v1beta1",
        "Move to `storage.k8s.io/v1`, which has VolumeAttributesClass only from 1.34.",
    ),
];
const AFTER_ALPHA: &str = "Its kinds may have no other version in this release. Check with `kubectl api-resources` where each is served.";

/// What to do instead, in Markdown, where no one successor will do.
pub(crate) fn migration(gone: &str) -> Option<&'static str> {
    let listed = MIGRATIONS.iter().find(|(version, _)| *version == gone).map(|(_, advice)| *advice);
    listed.or_else(|| {
        (is_built_in(group_of(gone)) && gone.contains('/') && gone.contains("alpha")).then_some(AFTER_ALPHA)
    })
}

/// Stability, major and minor of `v2beta1`, by which Kubernetes prefers one version to another.
fn rank(group_version: &str) -> Option<(u8, u32, u32)> {
    let version = last_part(group_version).strip_prefix('v')?;
    let (stability, (major, minor)) = [(0, "alpha"), (1, "beta")]
        .into_iter()
        .find_map(|(stability, word)| Some((stability, version.split_once(word)?)))
        .unwrap_or((2, (version, "0")));
    Some((stability, major.parse().ok()?, minor.parse().ok()?))
}

/// The one served version to move to. Any other is on its way out too, or is of an older design.
pub(crate) fn successor<'a>(gone: &str, served: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let major = |version: &str| rank(version).map(|(_, major, _)| major);
    let candidates = served.into_iter().filter(|other| *other != gone && group_of(other) == group_of(gone));
    candidates
        .max_by_key(|other| (major(other) >= major(gone), rank(other)))
        .filter(|_| migration(gone).is_none())
}

/// Orders two versions of a product by their numbers, if they begin with any.
pub(crate) fn compare_versions(old: &str, new: &str) -> Option<Ordering> {
    let numbers = |version: &str| {
        let release = version.trim_start_matches('v').split(['-', '+', '_', '@']).next()?;
        release.split('.').map(|number| number.parse::<u64>().ok()).collect::<Option<Vec<_>>>()
    };
    let (old, new) = [old, new].into_iter().map(numbers).collect_tuple()?;
    Some(old?.cmp(&new?)).filter(|order| order.is_ne())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_successor_is_the_one_version_that_will_stay() {
        let served = [
            "autoscaling/v1",
            "autoscaling/v2",
            "autoscaling/v2beta2",
            "flow.io/v1beta2",
            "flow.io/v1beta3",
            "policy/v1",
        ];
        assert_eq!(successor("autoscaling/v2beta1", served), Some("autoscaling/v2"));
        assert_eq!(successor("flow.io/v1beta1", served), Some("flow.io/v1beta3"));
        assert_eq!(successor("policy/v1beta1", served), None);
        let stable = ["admissionregistration.k8s.io/v1"];
        for gone in ["admissionregistration.k8s.io/v1beta1", "admissionregistration.k8s.io/v1alpha1"] {
            assert_eq!((successor(gone, stable), migration(gone).is_some()), (None, true));
        }
        assert_eq!(successor("other.io/v1", served), None);
    }

    #[test]
    fn versions_are_ordered_by_their_numbers() {
        assert_eq!(compare_versions("v1.9.2", "v1.10.0"), Some(Ordering::Less));
        assert_eq!(compare_versions("7.4.0-alpine", "7.2.8-alpine"), Some(Ordering::Greater));
        assert_eq!((compare_versions("1.0-a", "1.0-b"), compare_versions("latest", "1.0")), (None, None));
    }
}
