//! Fields and texts that differ between clusters that nobody changed, or that are compared elsewhere.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Captures;
use serde_json::Value as Json;

use super::cluster::WORDS_WITHOUT_VOWELS;
use super::defaults::{WEBHOOKS, WORKLOADS};
use super::path_table::{ANY_KIND, PathTable};
use super::{Pattern, is_among, pattern};

/// Kinds, and the pattern of a path that is no setting of theirs.
const LEFT_OUT: &[(&str, &str)] = &[
    // Compared as the workload's images and the webhook's policy.
    (WORKLOADS, "containers.*.image"),
    (WORKLOADS, "initContainers.*.image"),
    (WEBHOOKS, "webhooks.*.failurePolicy"),
    // Allocated by the cluster.
    ("Service", "clusterIPs"),
    ("Service", "ports.*.nodePort"),
    ("Service", "healthCheckNodePort"),
    ("PersistentVolumeClaim", "volumeName"),
    ("PersistentVolume", "claimRef"),
    ("StatefulSet", "volumeClaimTemplates.*.status"),
    ("ImageStream.image.openshift.io", "spec.tags.*.generation"),
    // One signature for each bootstrap token.
    ("ConfigMap", "data.jws-kubeconfig-*"),
    // These differ for each copy of an object, or each time that it is written.
    (ANY_KIND, "**.*Ref.uid"),
    (ANY_KIND, "**.*Ref.resourceVersion"),
    (ANY_KIND, "**.metadata.creationTimestamp"),
    (ANY_KIND, "**.metadata.uid"),
    (ANY_KIND, "spec.forceRedeploymentReason"),
];

pub(super) fn is_left_out(kind: &str, steps: &[&str]) -> bool {
    static TABLE: LazyLock<PathTable<()>> =
        LazyLock::new(|| PathTable::new(LEFT_OUT.iter().map(|&(kinds, pattern)| (kinds, pattern, ()))));
    TABLE.get(kind, steps).is_some()
}

/// Labels and annotations in which tools keep their own records.
static BOOKKEEPING: Pattern = pattern!(
    // Checksums and counters. The setting `upstream-hash-by` is none.
    r"(?i)(hash|checksum|sha256|sha256sum|revision|generation|resource-?version|[./-]uid)$",
    r"|checksums?[/.-]|hash[/.]",
    // Copies of the object, which hold its credentials too.
    r"|applied|^kapp\.k14s\.io/|original-?(spec|config|object)|last-handled",
    // When and by whom something was last done.
    r"|(restarted|requested|reconciled|modified|updated|created|deployed)-?At$|timestamp$|change-cause$",
    // Who installed it.
    r"|^(meta\.helm\.sh|objectset\.rio\.cattle\.io)/|^argocd\.argoproj\.io/tracking-id$|^controller-gen\.",
    // What controllers write as they work.
    r"|^(pv|volume|volume\.beta)\.kubernetes\.io/(bind",
    r"|bound|selected|storage-(provisioner|resizer)|migrated)",
    r"|^kubernetes\.io/(metadata\.name|legacy-token-.*)$",
    r"|ip-allocated-from-pool$|^field\.cattle\.io/publicEndpoints$",
    r"|^autoscaling\.alpha\.kubernetes\.io/(conditions|current-metrics)$",
    r"|^(cattle\.io|cloud\.google\.com)/(neg-)?status$",
    r"|^ingress\.kubernetes\.io/(backends|url-map|(https-)?(forwarding-rule|target-proxy))$",
    r"|^listener\.cattle\.io/",
    // The same on OpenShift.
    r"|signed-by$|/sa\.scc\.|openshift\.io/(dep-|force$|rvs-",
    r"|expiry$|certificate-|internal-registry-pull-secret-ref)",
    r"|openshift\.io/(.*-(config|secret)-version|last-seen-state|ready-to-use|image\.dockerRepositoryCheck)$",
    r"|^olm\.operatorgroup\.uid/",
);

pub(super) fn is_bookkeeping(key: &str, value: &Json) -> bool {
    let copies_an_object = |text: &str| {
        text.starts_with('{') && text.contains("\"apiVersion\"") && text.contains("\"metadata\"")
    };
    BOOKKEEPING.is_match(key) || value.as_str().is_some_and(copies_an_object)
}

/// Labels that change with every release of a chart, and are compared as its version.
pub(super) const VERSION_LABELS: &str = "helm.sh/chart chart app.kubernetes.io/version";

/// Maps that mean the same when they are empty as when they are absent. Any other empty map may mean something,
/// as `emptyDir: {}` and `podSelector: {}` do.
const SAME_AS_ABSENT: &str = "spec metadata labels annotations data resources limits requests securityContext \
    capabilities affinity nodeSelector lifecycle strategy updateStrategy rollingUpdate dnsConfig matchLabels";

pub(super) fn is_same_as_absent(kind: &str, name: &str) -> bool {
    // In a NetworkPolicy, an empty `namespaceSelector` admits every namespace; in admission, it is the
    // default.
    let is_admission = is_among(kind, WEBHOOKS) || (kind.contains("AdmissionPolicy") && !kind.contains('.'));
    is_among(name, SAME_AS_ABSENT) || (is_admission && is_among(name, "namespaceSelector objectSelector"))
}

/// Certificates and public keys in PEM, plain or in base64. A bundle counts as one.
static CERTIFICATES: Pattern = pattern!(
    r"(?:(?:#.*\n)*-----BEGIN (?:CERTIFICATE",
    r"|(?:RSA )?PUBLIC KEY)-----[^-]*-----END [A-Z ]+-----(?:\s|\\n)*)+",
    r"|LS0tLS1CRUdJTiBDRVJU[A-Za-z0-9+/=]*",
);

pub(super) fn mask_certificates(text: &str) -> Cow<'_, str> {
    CERTIFICATES.replace_all(text, "a certificate")
}

static GENERATED: Pattern = pattern!(
    r"(?-u)(?<digest>@sha256:[0-9a-f]{64})",
    r"|(?<uuid>[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12})",
    r"|(?<date>\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?)?\b)",
    r"|[0-9a-f]{16,}|[0-9A-F]{16,}",
);

/// The five characters that Kubernetes adds to a name, as in `grafana.ci-x7k2p.example.com` or `/export/ci-x7k2p`.
static GENERATED_HOST: Pattern =
    pattern!(r"(?-u)([./][a-z][a-z0-9-]*)-([bcdfghjklmnpqrstvwxz24-9]{5})(\.[a-z]|/|$)");

/// A cluster that is made for one test often has its generated name in its domain and its paths.
pub(super) fn mask_generated_hosts(text: &str) -> Cow<'_, str> {
    GENERATED_HOST.replace_all(text, |found: &Captures| {
        let is_chosen =
            is_among(&found[2], WORDS_WITHOUT_VOWELS) || found[2].bytes().all(|it| it.is_ascii_digit());
        if is_chosen { found[0].to_owned() } else { format!("{}-<generated>{}", &found[1], &found[3]) }
    })
}

/// Masks UUIDs, dates and long hexadecimal numbers, but not the digest of an image.
pub(super) fn mask_generated(text: &str) -> Cow<'_, str> {
    GENERATED.replace_all(text, |found: &Captures| {
        if found.name("digest").is_some() || found[0].bytes().all(|byte| byte.is_ascii_digit()) {
            return found[0].to_owned();
        }
        format!("<{}>", ["uuid", "date"].into_iter().find(|name| found.name(name).is_some()).unwrap_or("hex"))
    })
}
