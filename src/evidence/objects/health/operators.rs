//! Where the commonest operators depart from the general rules. Most of their kinds need no entry.

use itertools::Itertools;
use serde_json::Value;

use super::conditions::find;
use super::{ReportedHealth, Stated, general, members, text};
use crate::model::ObjectKind;

pub(super) fn judge(kind: &ObjectKind, object: &Value) -> Option<ReportedHealth> {
    let (spec, status) = (&object["spec"], &object["status"]);
    let exception = match kind.to_string().as_str() {
        "Application.argoproj.io" => failed_sync(status).map(ReportedHealth::Failed),
        // A certificate whose renewal has failed stays ready until it expires.
        "Certificate.cert-manager.io" => {
            find(object, "Issuing", "False").filter(|why| why.code == "Failed").map(ReportedHealth::Failed)
        }
        // Rook stays ready whatever Ceph says of itself.
        "CephCluster.ceph.rook.io" => ceph_fault(&status["ceph"]),
        // Flux does not reconcile an OCI repository of charts.
        "HelmRepository.source.toolkit.fluxcd.io" => (spec["type"] == "oci").then_some(ReportedHealth::Idle),
        // OLM copies an operator's version, with its status, to every namespace that it watches.
        "ClusterServiceVersion.operators.coreos.com" => {
            (status["reason"] == "Copied").then_some(ReportedHealth::Idle)
        }
        "InstallPlan.operators.coreos.com" => {
            (status["phase"] == "RequiresApproval").then_some(ReportedHealth::Idle)
        }
        // An operator that is installed goes on working while its upgrade waits for approval.
        "Subscription.operators.coreos.com" => find(object, "InstallPlanPending", "True")
            .filter(|why| why.code == "RequiresApproval" && status["installedCSV"].is_string())
            .map(|_| ReportedHealth::Ready),
        // KEDA stays ready while it holds a fixed number of replicas because a metric cannot be read.
        "ScaledObject.keda.sh" => find(object, "Fallback", "True").map(ReportedHealth::Failed),
        // A Kafka connector is `RUNNING` even if all its tasks have failed.
        "Connector.platform.confluent.io" => {
            status["failedTasksCount"].as_u64().filter(|&count| count > 0).map(|count| {
                ReportedHealth::Failed(Stated::new("TasksFailed", format!("{count} of its tasks failed")))
            })
        }
        name if name.ends_with(".gateway.solo.io") || name.ends_with(".gloo.solo.io") => gloo_fault(status),
        // Crossplane keeps a package's earlier revisions.
        name if name.ends_with("Revision.pkg.crossplane.io") => {
            (spec["desiredState"] == "Inactive").then_some(ReportedHealth::Idle)
        }
        _ => None,
    };
    exception.or_else(|| general::judge(object))
}

/// Ceph warns for a while on every way up.
fn ceph_fault(ceph: &Value) -> Option<ReportedHealth> {
    let details = members(&ceph["details"]).map(|check| text(&check["message"])).join("; ");
    match text(&ceph["health"]) {
        code @ "HEALTH_ERR" => Some(ReportedHealth::Failed(Stated::new(code, details))),
        code @ "HEALTH_WARN" => Some(ReportedHealth::ComingUp(Stated::new(code, details))),
        _ => None,
    }
}

/// Older releases of Gloo write the state as a number.
fn gloo_fault(status: &Value) -> Option<ReportedHealth> {
    let code = match status["state"].as_u64()? {
        2 => "Rejected",
        3 => "Warning",
        _ => return None,
    };
    Some(ReportedHealth::Failed(Stated::new(code, text(&status["reason"]))))
}

/// Argo CD calls an Application healthy by what it has applied, even if it could not apply the rest.
fn failed_sync(status: &Value) -> Option<Stated> {
    let operation = &status["operationState"];
    let has_failed = matches!(text(&operation["phase"]), "Failed" | "Error");
    (has_failed && status["sync"]["status"] != "Synced")
        .then(|| Stated::new("SyncFailed", text(&operation["message"])))
}
