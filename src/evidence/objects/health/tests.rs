use serde_json::{Value, json};

use super::*;

const NOW: &str = "2025-03-01T12:00:00Z";
const WIDGET: &str = "Widget.example.com";

/// A status from conditions written as `Ready=False/Reason`.
fn conditions(written: &str) -> Value {
    let condition = |written: &str| {
        let (name, rest) = written.split_once('=').unwrap();
        let (status, reason) = rest.split_once('/').unwrap_or((rest, ""));
        json!({"type": name, "status": status, "reason": reason})
    };
    json!({"conditions": written.split(' ').map(condition).collect_vec()})
}

fn with(mut value: Value, key: &str, member: impl Into<Value>) -> Value {
    value[key] = member.into();
    value
}

fn outcome(kind: &str, object: Value) -> String {
    match judge(&ObjectKind::from(kind), &object, NOW.parse().ok()) {
        None => "silent".to_owned(),
        Some(ReportedHealth::Ready) => "ready".to_owned(),
        Some(ReportedHealth::Idle) => "idle".to_owned(),
        Some(ReportedHealth::ComingUp(why)) => {
            format!("coming up: {} {}", why.code, why.message).trim().to_owned()
        }
        Some(ReportedHealth::Failed(why)) => {
            format!("failed: {} {}", why.code, why.message).trim().to_owned()
        }
    }
}

fn by_status(kind: &str, status: Value) -> String {
    outcome(kind, json!({"status": status}))
}

#[test]
fn conditions_are_read_by_their_polarity() {
    for (written, expected) in [
        ("Ready=True Degraded=False", "ready"),
        ("Degraded=False", "silent"),
        ("Ready=False", "coming up: Ready=False"),
        ("Ready=Unknown/Creating", "coming up: Creating"),
        ("NotReady=True/BrokerDown", "failed: BrokerDown"),
        ("Available=True Degraded=True/OneZoneDown", "failed: OneZoneDown"),
        ("Ready=True Synced=False/ReconcileError", "failed: ReconcileError"),
        ("Available=True Progressing=False/ProgressDeadlineExceeded", "failed: ProgressDeadlineExceeded"),
        ("Ready=False/RolledBack Released=False/UpgradeFailed", "failed: UpgradeFailed"),
        ("Complete=True/JobFailed", "failed: JobFailed"),
        ("Ready=True UpdatesFetched=False/RemoteFailed", "ready"),
        ("Installed=True UpdateAvailable=False Progressing=False/AsExpected", "ready"),
        ("Ready=False/Hibernating", "idle"),
        ("Ready=False Paused=True", "idle"),
        ("Ready=False/Creating Ready=True", "ready"),
    ] {
        assert_eq!(by_status(WIDGET, conditions(written)), expected, "{written}");
    }
}

#[test]
fn fields_and_parts_are_weighed() {
    for (status, expected) in [
        (json!({"phase": "CREATE_FAILED", "message": "no quota"}), "failed: CREATE_FAILED no quota"),
        (json!({"phase": "Provisioning"}), "coming up: Provisioning"),
        (json!({"phase": "Cluster in healthy state"}), "ready"),
        (json!({"phase": "Brewing"}), "silent"),
        (json!({"phase": "Running", "lastError": "timeout"}), "ready"),
        (json!({"phase": "Ready", "health": "red"}), "failed: red"),
        (with(conditions("Ready=False"), "phase", "Completed"), "idle"),
        (json!({"phase": "Stopped", "ready": false}), "idle"),
        (json!({"ready": false, "error": {"message": "no disk"}}), "failed: Error no disk"),
        (json!({"readyReplicas": 1, "replicas": 3}), "coming up: ReplicasNotReady 1 of 3 ready"),
        (
            json!({"parents": [conditions("Accepted=True ResolvedRefs=False/BackendNotFound")]}),
            "failed: BackendNotFound",
        ),
        (json!({"zones": {"a": {"state": "Rejected"}}}), "failed: Rejected"),
        (json!({"history": [{"state": "Failed"}]}), "silent"),
        (json!({"conditions": {"ready": {"type": "Ready", "status": true}}}), "ready"),
        (with(conditions("CacheHealthy=False"), "phase", "Running"), "coming up: CacheHealthy=False"),
        (with(conditions("Ready=True"), "phase", "Updating"), "ready"),
    ] {
        assert_eq!(by_status(WIDGET, status.clone()), expected, "{status}");
    }
}

#[test]
fn a_failure_from_before_the_object_became_ready_is_over() {
    let failed_at = |time| {
        let ready = json!({"type": "Ready", "status": "True", "lastTransitionTime": "2025-03-01T11:00:00Z"});
        let failed = json!({"type": "Failed", "status": "True", "lastTransitionTime": time});
        by_status(WIDGET, json!({"conditions": [failed, ready]}))
    };
    assert_eq!(failed_at("2025-03-01T10:00:00Z"), "ready");
    assert_eq!(failed_at(NOW), "failed: Failed=True");
}

#[test]
fn a_status_of_an_older_spec_counts_unless_the_object_is_suspended() {
    let status = with(conditions("Ready=True"), "observedGeneration", 1);
    let object = json!({"metadata": {"generation": 2}, "status": status});
    assert!(outcome(WIDGET, object.clone()).starts_with("coming up: NotObserved"));
    assert_eq!(outcome(WIDGET, with(object, "spec", json!({"suspend": true}))), "idle");
}

#[test]
fn the_newest_condition_tells_which_generation_was_seen() {
    let judged = |generation| {
        let condition = |name, seen| json!({"type": name, "status": "True", "observedGeneration": seen});
        let status = json!({"conditions": [condition("Accepted", 1), condition("Programmed", 2)]});
        outcome(WIDGET, json!({"metadata": {"generation": generation}, "status": status}))
    };
    assert_eq!(judged(2), "ready");
    assert!(judged(3).starts_with("coming up: NotObserved"));
}

#[test]
fn only_a_deletion_that_hangs_is_a_fault() {
    let deleted_at = |time| {
        let metadata = json!({"deletionTimestamp": time, "finalizers": ["example.com/drain"]});
        outcome(WIDGET, json!({"metadata": metadata, "status": conditions("Ready=False/Deleting")}))
    };
    assert_eq!(deleted_at("2025-03-01T11:59:00Z"), "idle");
    assert_eq!(
        deleted_at("2025-03-01T11:00:00Z"),
        "failed: Terminating its deletion waits for example.com/drain"
    );
}

#[test]
fn a_claim_may_wait_for_its_first_consumer() {
    let claim = json!({"spec": {"storageClassName": "fast"}, "status": {"phase": "Pending"}});
    let judged = |claim| outcome("PersistentVolumeClaim", claim);
    let asked = json!({"annotations": {"volume.kubernetes.io/storage-provisioner": "disks"}});
    assert_eq!(judged(claim.clone()), "idle");
    assert!(judged(with(claim.clone(), "metadata", asked)).contains("disks has not provisioned"));
    assert!(judged(with(claim, "spec", json!({}))).contains("no storage class"));
}

#[test]
fn known_kinds_have_their_own_rules() {
    for (kind, written, expected) in [
        ("APIService", "Available=False/MissingEndpoints", "failed: MissingEndpoints"),
        (
            "CustomResourceDefinition",
            "NamesAccepted=False/KindConflict Established=False",
            "failed: KindConflict",
        ),
        ("Namespace", "NamespaceDeletionDiscoveryFailure=True/DiscoveryFailed", "failed: DiscoveryFailed"),
        ("PodDisruptionBudget", "DisruptionAllowed=False/InsufficientPods", "silent"),
        ("HorizontalPodAutoscaler", "AbleToScale=True ScalingActive=False/ScalingDisabled", "ready"),
        ("HorizontalPodAutoscaler", "AbleToScale=False/FailedGetScale", "failed: FailedGetScale"),
        ("CertificateSigningRequest", "Denied=True/WrongName", "failed: WrongName"),
        ("Certificate.cert-manager.io", "Ready=True Issuing=False/Failed", "failed: Failed"),
        ("ScaledObject.keda.sh", "Ready=True Fallback=True/FallbackExists", "failed: FallbackExists"),
        ("FlowSchema", "Dangling=True/NotFound", "failed: NotFound"),
        ("FlowSchema", "Dangling=False/Found", "silent"),
        ("Pod", "Ready=False", "silent"),
    ] {
        assert_eq!(by_status(kind, conditions(written)), expected, "{kind}");
    }
    let details = json!({"OSD_DOWN": {"message": "1 osds down"}});
    let ceph = |health| json!({"phase": "Ready", "ceph": {"health": health, "details": details}});
    for (kind, status, expected) in [
        ("CertificateSigningRequest", json!({"conditions": [{"type": "Denied"}]}), "failed: Denied=True"),
        ("Upstream.gloo.solo.io", json!({"state": 2, "reason": "no host"}), "failed: Rejected no host"),
        ("Upstream.gloo.solo.io", json!({"state": 1}), "silent"),
        ("Volume.longhorn.io", json!({"state": "attached", "robustness": "faulted"}), "failed: faulted"),
        ("Volume.longhorn.io", json!({"state": "detached", "robustness": "unknown"}), "silent"),
        ("CephCluster.ceph.rook.io", ceph("HEALTH_OK"), "ready"),
        ("CephCluster.ceph.rook.io", ceph("HEALTH_WARN"), "coming up: HEALTH_WARN 1 osds down"),
        ("CephCluster.ceph.rook.io", ceph("HEALTH_ERR"), "failed: HEALTH_ERR 1 osds down"),
        (
            "Connector.platform.confluent.io",
            json!({"state": "CREATED", "failedTasksCount": 2}),
            "failed: TasksFailed 2 of its tasks failed",
        ),
    ] {
        assert_eq!(by_status(kind, status), expected, "{kind}");
    }
    let request =
        |time| outcome("CertificateSigningRequest", json!({"metadata": {"creationTimestamp": time}}));
    assert_eq!(request(NOW), "silent");
    assert_eq!(request("2025-03-01T11:00:00Z"), "coming up: Pending nobody has approved it");
    let service = |kind| outcome("Service", json!({"spec": {"type": kind}, "status": {"loadBalancer": {}}}));
    assert_eq!(service("ClusterIP"), "silent");
    assert_eq!(service("LoadBalancer"), "coming up: Pending the load balancer has no address");
}

#[test]
fn an_application_is_not_well_if_its_sync_has_failed() {
    let judged = |sync| {
        let operation = json!({"phase": "Failed", "message": "a hook failed"});
        let status =
            json!({"health": {"status": "Healthy"}, "sync": {"status": sync}, "operationState": operation});
        by_status("Application.argoproj.io", status)
    };
    assert_eq!(judged("OutOfSync"), "failed: SyncFailed a hook failed");
    assert_eq!(judged("Synced"), "ready");
}

#[test]
fn a_baseline_asks_again_for_what_lasts() {
    let golden = conditions("Advertised=True CacheReady=True Degraded=False Progressing=True Active=True");
    let read = |object: Value| {
        super::conditions(&WIDGET.into(), &object, judge(&WIDGET.into(), &object, None).as_ref())
    };
    let learned = read(json!({"status": with(golden, "phase", "Running")})).good;
    assert_eq!(learned.iter().join(" "), "Advertised CacheReady Degraded=False phase=Running");
    assert!(read(json!({"status": {"state": "connected to db://root:hunter@db"}})).good.is_empty());

    let lost =
        |object: Value| learned.iter().filter(|it| read(object.clone()).why_lost(it).is_some()).join(" ");
    assert_eq!(lost(json!({})), "Advertised CacheReady phase=Running");
    assert_eq!(lost(json!({"status": conditions("Ready=True CacheReady=False")})), "CacheReady");
    assert_eq!(lost(json!({"status": {"phase": "Succeeded"}})), "");
    assert_eq!(lost(json!({"spec": {"paused": true}})), "");
}

#[test]
fn values_of_the_wrong_type_say_nothing() {
    for odd in [json!(null), json!(-7), json!("é"), json!([[], 1]), json!({"type": 3})] {
        let status =
            json!({"conditions": odd, "phase": odd, "readyReplicas": odd, "observedGeneration": odd});
        for object in
            [odd.clone(), json!({"metadata": odd, "spec": odd, "status": odd}), json!({"status": status})]
        {
            for kind in [WIDGET, "Service", "PersistentVolumeClaim", "HorizontalPodAutoscaler", "Namespace"] {
                assert_eq!(outcome(kind, object.clone()), "silent", "{kind} {object}");
            }
            assert!(super::conditions(&WIDGET.into(), &object, None).good.is_empty());
        }
    }
}
