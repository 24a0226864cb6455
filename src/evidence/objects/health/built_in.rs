//! Kubernetes' own kinds, several of which have conditions that look bad on a healthy cluster.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::conditions::find;
use super::vocabulary::Words;
use super::{ReportedHealth, Stated, general, is_overdue, list, text};
use crate::model::ObjectKind;

/// What keeps a namespace from being deleted, the causes before their effects.
const DELETION_FAILURES: [&str; 3] = [
    "NamespaceDeletionDiscoveryFailure",
    "NamespaceDeletionGroupVersionParsingFailure",
    "NamespaceDeletionContentFailure",
];
const DELETION_WAITS: [&str; 2] = ["NamespaceFinalizersRemaining", "NamespaceContentRemaining"];

pub(super) fn judge(kind: &ObjectKind, object: &Value, taken: Option<Timestamp>) -> Option<ReportedHealth> {
    match kind {
        ObjectKind::Namespace => namespace(object),
        ObjectKind::CustomResourceDefinition => definition(object),
        ObjectKind::ApiService => general::judge(object),
        ObjectKind::Service => load_balancer(object),
        ObjectKind::Other(name) => match &**name {
            "PersistentVolumeClaim" => claim(object),
            "CertificateSigningRequest" => signing_request(object, taken),
            "HorizontalPodAutoscaler" => autoscaler(object),
            "PodDisruptionBudget" => disruption_budget(object),
            // Many healthy controllers publish no address.
            "Ingress" => has_address(object).then_some(ReportedHealth::Ready),
            // A replica set's pods are judged with the workload that owns it.
            "ReplicaSet" | "ReplicationController" => None,
            _ => general::judge(object),
        },
        _ => None,
    }
}

/// The first condition beside `Ready` that tells of a node's fault. The kubelet reports pressures. The other words
/// are from node-problem-detector, as in `KernelDeadlock`, and from EKS, which writes `StorageReady=False`.
pub(crate) fn node_fault(conditions: &[Value]) -> Option<Stated> {
    const FAULTS: &str = "corrupt deadlock frequent pressure problem readonly unavailable unhealthy";
    let fault = conditions.iter().find(|condition| {
        let name = Words::new(text(&condition["type"]));
        match text(&condition["status"]) {
            _ if condition["type"] == "Ready" => false,
            "True" => name.has(FAULTS),
            "False" => name.ends_with("ready") && !name.has("not"),
            _ => false,
        }
    })?;
    let (name, status) = (text(&fault["type"]), text(&fault["status"]));
    let code = if status == "True" { name.to_owned() } else { format!("{name}={status}") };
    Some(Stated::new(code, text(&fault["message"])))
}

fn first_true(object: &Value, names: &[&str]) -> Option<Stated> {
    names.iter().find_map(|name| find(object, name, "True"))
}

fn namespace(object: &Value) -> Option<ReportedHealth> {
    (first_true(object, &DELETION_FAILURES).map(ReportedHealth::Failed))
        .or_else(|| first_true(object, &DELETION_WAITS).map(ReportedHealth::ComingUp))
        .or_else(|| (object["status"]["phase"] == "Active").then_some(ReportedHealth::Ready))
}

/// A schema that is not structural is left alone: such a definition is served all the same.
fn definition(object: &Value) -> Option<ReportedHealth> {
    (find(object, "NamesAccepted", "False").map(ReportedHealth::Failed))
        .or_else(|| find(object, "Established", "False").map(ReportedHealth::ComingUp))
        .or_else(|| find(object, "Established", "True").map(|_| ReportedHealth::Ready))
}

pub(super) fn has_address(object: &Value) -> bool {
    !list(&object["status"]["loadBalancer"]["ingress"]).is_empty()
}

fn load_balancer(object: &Value) -> Option<ReportedHealth> {
    if object["spec"]["type"] != "LoadBalancer" || !object["status"].is_object() {
        None
    } else if has_address(object) || !list(&object["spec"]["externalIPs"]).is_empty() {
        Some(ReportedHealth::Ready)
    } else {
        Some(ReportedHealth::ComingUp(Stated::new("Pending", "the load balancer has no address")))
    }
}

/// A claim that waits for its first consumer is pending too, but no provisioner has been asked for its
/// volume.
fn claim(object: &Value) -> Option<ReportedHealth> {
    if object["status"]["phase"] != "Pending" {
        return general::judge(object);
    }
    let (spec, annotations) = (&object["spec"], &object["metadata"]["annotations"]);
    let annotation = |name| {
        ["volume", "volume.beta"]
            .iter()
            .find_map(|it| annotations[format!("{it}.kubernetes.io/{name}")].as_str())
    };
    let message = if let Some(provisioner) = annotation("storage-provisioner") {
        format!("{provisioner} has not provisioned its volume")
    } else if let Some(volume) = spec["volumeName"].as_str().filter(|it| !it.is_empty()) {
        format!("it is not bound to volume {volume}")
    } else if annotation("storage-class").unwrap_or(text(&spec["storageClassName"])).is_empty() {
        "it has no storage class, and no volume fits it".to_owned()
    } else {
        return Some(ReportedHealth::Idle);
    };
    Some(ReportedHealth::ComingUp(Stated::new("Pending", message)))
}

fn signing_request(object: &Value, taken: Option<Timestamp>) -> Option<ReportedHealth> {
    let has_waited = is_overdue(&object["metadata"]["creationTimestamp"], taken);
    (first_true(object, &["Denied", "Failed"]).map(ReportedHealth::Failed))
        .or_else(|| find(object, "Approved", "True").map(|_| ReportedHealth::Ready))
        .or_else(|| {
            has_waited.then(|| ReportedHealth::ComingUp(Stated::new("Pending", "nobody has approved it")))
        })
}

/// Being at a limit, backing off and a target that is scaled to zero are all normal.
fn autoscaler(object: &Value) -> Option<ReportedHealth> {
    // `autoscaling/v1` keeps the conditions in an annotation.
    let annotation = text(&object["metadata"]["annotations"]["autoscaling.alpha.kubernetes.io/conditions"]);
    let converted =
        serde_json::from_str(annotation).ok().map(|it: Value| json!({"status": {"conditions": it}}));
    let object = converted.as_ref().unwrap_or(object);
    let mut obstacles =
        ["AbleToScale", "ScalingActive"].into_iter().filter_map(|it| find(object, it, "False"));
    (obstacles
        .find(|why| why.code.starts_with("Failed") || why.code.starts_with("Invalid"))
        .map(ReportedHealth::Failed))
    .or_else(|| find(object, "AbleToScale", "True").map(|_| ReportedHealth::Ready))
}

/// A budget that allows no disruption is doing its job, and pods that are not ready are their workload's
/// fault.
fn disruption_budget(object: &Value) -> Option<ReportedHealth> {
    find(object, "DisruptionAllowed", "False")
        .filter(|why| why.code == "SyncFailed")
        .map(ReportedHealth::Failed)
}
