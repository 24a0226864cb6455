//! The values that the apiserver fills in. They are left out of the settings, to keep a baseline short.

use std::sync::LazyLock;

use self::Preset::{Bool, Names, Number, Text};
use super::path_table::PathTable;
use crate::model::{FieldPath, ObjectKind, Value};

enum Preset {
    Bool(bool),
    Number(i64),
    Text(&'static str),
    Names(&'static [&'static str]),
}

pub(super) const WORKLOADS: &str = "Deployment DaemonSet StatefulSet CronJob";
pub(super) const WEBHOOKS: &str = "MutatingWebhookConfiguration ValidatingWebhookConfiguration";
const POLICIES: &str = "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding \
    MutatingAdmissionPolicy MutatingAdmissionPolicyBinding";
const CLAIMS: &str = "PersistentVolumeClaim PersistentVolume StatefulSet";

/// Kinds, a pattern for a [`PathTable`], and the default.
const DEFAULTS: &[(&str, &str, Preset)] = &[
    ("Deployment StatefulSet", "replicas", Number(1)),
    (WORKLOADS, "revisionHistoryLimit", Number(10)),
    ("Deployment", "progressDeadlineSeconds", Number(600)),
    ("Deployment", "strategy.type", Text("RollingUpdate")),
    ("Deployment", "strategy.rollingUpdate.maxSurge", Text("25%")),
    ("Deployment", "strategy.rollingUpdate.maxUnavailable", Text("25%")),
    (WORKLOADS, "updateStrategy.type", Text("RollingUpdate")),
    (WORKLOADS, "updateStrategy.rollingUpdate.maxSurge", Number(0)),
    (WORKLOADS, "updateStrategy.rollingUpdate.maxUnavailable", Number(1)),
    ("StatefulSet", "updateStrategy.rollingUpdate.partition", Number(0)),
    ("StatefulSet", "podManagementPolicy", Text("OrderedReady")),
    ("StatefulSet", "persistentVolumeClaimRetentionPolicy.*", Text("Retain")),
    ("StatefulSet", "volumeClaimTemplates.*.apiVersion", Text("v1")),
    ("StatefulSet", "volumeClaimTemplates.*.kind", Text("PersistentVolumeClaim")),
    ("CronJob", "concurrencyPolicy", Text("Allow")),
    ("CronJob", "suspend", Bool(false)),
    ("CronJob", "successfulJobsHistoryLimit", Number(3)),
    ("CronJob", "failedJobsHistoryLimit", Number(1)),
    (WORKLOADS, "dnsPolicy", Text("ClusterFirst")),
    (WORKLOADS, "restartPolicy", Text("Always")),
    (WORKLOADS, "schedulerName", Text("default-scheduler")),
    (WORKLOADS, "terminationGracePeriodSeconds", Number(30)),
    (WORKLOADS, "enableServiceLinks", Bool(true)),
    // `Always` is the default for the tag `latest` alone, and is worth showing there.
    (WORKLOADS, "*.*.imagePullPolicy", Text("IfNotPresent")),
    (WORKLOADS, "*.*.terminationMessagePath", Text("/dev/termination-log")),
    (WORKLOADS, "*.*.terminationMessagePolicy", Text("File")),
    (WORKLOADS, "*.*.*Probe.timeoutSeconds", Number(1)),
    (WORKLOADS, "*.*.*Probe.periodSeconds", Number(10)),
    (WORKLOADS, "*.*.*Probe.successThreshold", Number(1)),
    (WORKLOADS, "*.*.*Probe.failureThreshold", Number(3)),
    (WORKLOADS, "**.httpGet.scheme", Text("HTTP")),
    (WORKLOADS, "**.httpGet.path", Text("/")),
    (WORKLOADS, "**.grpc.service", Text("")),
    (WORKLOADS, "**.ports.*.protocol", Text("TCP")),
    (WORKLOADS, "**.fieldRef.apiVersion", Text("v1")),
    (WORKLOADS, "**.resourceFieldRef.divisor", Text("0")),
    (WORKLOADS, "**.serviceAccountToken.expirationSeconds", Number(3600)),
    (WORKLOADS, "volumes.*.*.defaultMode", Number(0o644)),
    (WORKLOADS, "volumes.*.hostPath.type", Text("")),
    ("Service", "type", Text("ClusterIP")),
    ("Service", "ports.*.protocol", Text("TCP")),
    ("Service", "sessionAffinity", Text("None")),
    ("Service", "sessionAffinityConfig.clientIP.timeoutSeconds", Number(10800)),
    ("Service", "internalTrafficPolicy", Text("Cluster")),
    ("Service", "externalTrafficPolicy", Text("Cluster")),
    ("Service", "allocateLoadBalancerNodePorts", Bool(true)),
    ("Service", "ipFamilyPolicy", Text("SingleStack")),
    ("Service", "ipFamilies", Text("IPv4")),
    ("Namespace", "finalizers", Names(&["kubernetes"])),
    ("Secret", "type", Text("Opaque")),
    (CLAIMS, "**.volumeMode", Text("Filesystem")),
    ("PersistentVolume", "persistentVolumeReclaimPolicy", Text("Retain")),
    ("StorageClass", "reclaimPolicy", Text("Delete")),
    ("StorageClass", "volumeBindingMode", Text("Immediate")),
    ("CSIDriver", "attachRequired", Bool(true)),
    ("CSIDriver", "podInfoOnMount", Bool(false)),
    ("CSIDriver", "requiresRepublish", Bool(false)),
    ("CSIDriver", "seLinuxMount", Bool(false)),
    ("CSIDriver", "storageCapacity", Bool(false)),
    ("CSIDriver", "fsGroupPolicy", Text("ReadWriteOnceWithFSType")),
    ("CSIDriver", "volumeLifecycleModes", Names(&["Persistent"])),
    ("PriorityClass", "preemptionPolicy", Text("PreemptLowerPriority")),
    ("HorizontalPodAutoscaler", "minReplicas", Number(1)),
    ("CustomResourceDefinition", "conversion.strategy", Text("None")),
    ("CustomResourceDefinition APIService", "**.service.port", Number(443)),
    (WEBHOOKS, "webhooks.*.clientConfig.service.port", Number(443)),
    (WEBHOOKS, "webhooks.*.matchPolicy", Text("Equivalent")),
    (WEBHOOKS, "webhooks.*.reinvocationPolicy", Text("Never")),
    (WEBHOOKS, "webhooks.*.timeoutSeconds", Number(10)),
    (POLICIES, "failurePolicy", Text("Fail")),
    (POLICIES, "*.matchPolicy", Text("Equivalent")),
    (POLICIES, "*.*.*.scope", Text("*")),
];

static TABLE: LazyLock<PathTable<Value>> = LazyLock::new(|| {
    let value = |preset: &Preset| match *preset {
        Bool(value) => Value::Bool(value),
        Number(number) => Value::Number(number),
        Text(text) => Value::text(text),
        Names(names) => Value::set(names),
    };
    PathTable::new(DEFAULTS.iter().map(|(kinds, pattern, preset)| (*kinds, *pattern, value(preset))))
});

/// The value of a field that an object's settings do not list.
pub(crate) fn default_value(kind: &ObjectKind, path: &FieldPath) -> Option<Value> {
    default_of(&kind.to_string(), path).cloned()
}

pub(super) fn default_of(kind: &str, path: &FieldPath) -> Option<&'static Value> {
    TABLE.get(kind, &path.steps().collect::<Vec<_>>())
}
