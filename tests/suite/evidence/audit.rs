//! What is learned from audit events.

use bootdiff::{Evidence, Kind, ProblemKind, Refuser};
use itertools::Itertools;
use serde_json::{Value, json};

use super::platform::{Audit, find, health, list, object, objects, recorded, recorded_run, subjects};
use crate::logs::one_run;
use crate::sandbox::Sandbox;

const FORBIDDEN: &str = "403 secrets is forbidden: User \"operator\" cannot do that";

fn denied(audit: &Audit) -> Vec<String> {
    let problems = audit.run().problems.into_iter();
    problems.filter(|problem| problem.kind == ProblemKind::Denied).map(|problem| problem.subject).collect()
}

#[test]
fn only_what_was_really_made_and_not_deleted_exists() {
    let run = Audit::new()
        .add("helm patch services a/applied 201")
        .add("admin create services a/probe 201")
        .with("requestURI", json!("/api/v1/namespaces/a/services?dryRun=All"))
        .add("admin create services a/invalid 422")
        .add("admin create services a/deleted 201")
        .add("alice delete services a/deleted 200")
        .add("controller update services a/deleted 200")
        .add("admin create services a/again 201")
        .add("admin delete services a/again 200")
        .add("admin create services a/again 201")
        .add("admin delete services a/again 200")
        .with("requestObject", json!({"dryRun": ["All"]}))
        .add("admin create services smoke/echo 201")
        .add("bob delete namespaces smoke 200")
        .add("controller deletecollection services smoke/ 200")
        .run();
    assert_eq!(subjects(&run, Kind::Service), ["a/again", "a/applied", "default/kubernetes"]);
    let deletions = json!(run)["deletions"].take();
    let deletions =
        deletions.as_array().unwrap().iter().map(|it| json!([it["subject"], it["by"], it["at"], it["line"]]));
    assert_eq!(
        deletions.collect_vec(),
        [json!(["a/deleted", "alice", 5.0, 6]), json!(["smoke/echo", "bob", 12.0, 13])]
    );
}

#[test]
fn alone_it_gives_the_milestones_that_the_log_has() {
    let (log, audit) =
        (recorded_run("healthy-1/kube-apiserver.log.gz"), recorded_run("healthy-1/audit.log.gz"));
    let of = |run: &bootdiff::Run, kind| {
        run.milestones.iter().filter(|it| it.kind == kind).map(|it| it.subject.clone()).sorted().collect_vec()
    };
    for kind in [Kind::Version, Kind::Api, Kind::Crd, Kind::Service] {
        assert_eq!(of(&audit, kind), of(&log, kind));
    }
    assert_eq!((audit.evidence, audit.from_start), (vec![Evidence::Audit], true));
    assert_eq!(of(&recorded_run("metadata"), Kind::Crd), of(&log, Kind::Crd));
}

#[test]
fn without_bodies_there_are_names_and_no_attributes() {
    let (metadata, bodies) = (recorded_run("metadata"), recorded_run("healthy-1/audit.log.gz"));
    for kind in [Kind::Definition, Kind::Service, Kind::Workload, Kind::Release, Kind::Node] {
        assert_eq!(subjects(&metadata, kind), subjects(&bodies, kind));
    }
    assert!(
        objects(&metadata, Kind::Workload)
            .iter()
            .all(|it| it["health"].is_null() && it["attributes"]["images"].is_null())
    );
    assert_eq!(find(&metadata, Kind::Node, "worker")["attributes"]["count"], "2");
}

#[test]
fn a_log_that_begins_late_knows_neither_when_things_were_made_nor_how_many_nodes_there_are() {
    let run = Audit::default().add("admin update services a/old 200").add("admin create nodes n 201").run();
    assert_eq!((run.from_start, find(&run, Kind::Service, "a/old")["at"].is_null()), (false, true));
    assert!(find(&run, Kind::Node, "worker")["attributes"].is_null());
}

#[test]
fn it_gives_the_log_its_year_and_zone() {
    let log = recorded("healthy-1/kube-apiserver.log.gz").replace("1225 14:", "1225 23:");
    let sandbox = Sandbox::new();
    sandbox.put("run/a.log", log).put("run/b.log", recorded("healthy-1/audit.log.gz"));
    let run = bootdiff::read(&[sandbox.path("run")], Default::default()).unwrap().remove(0);
    assert_eq!(json!(run.began), "2026-12-25T23:44:15.293+09:00");
    let logged = run.milestones.iter().find(|it| it.subject == "monitoring/grafana").unwrap().at;
    assert!(
        find(&run, Kind::Service, "monitoring/grafana")["at"]
            .as_f64()
            .is_some_and(|at| (at - logged.as_secs_f64()).abs() < 1.0)
    );
}

#[test]
fn readiness_is_known_only_where_statuses_are_logged() {
    let deployment = |ready| {
        object("Deployment", "a/web", json!({"status": {"observedGeneration": 1, "readyReplicas": ready}}))
    };
    let made =
        Audit::new().add("admin create deployments.apps a/web 201").with("responseObject", deployment(0));
    assert_eq!(health(&made.run(), Kind::Workload, "a/web"), "unknown");
    let ready =
        made.add("controller update deployments.apps/status a/web 200").with("responseObject", deployment(1));
    assert_eq!(find(&ready.run(), Kind::Workload, "a/web")["ready_at"], 2.0);
    assert_eq!(health(&ready.run(), Kind::Workload, "a/web"), "ready");
    let truncated = ready.add("controller update deployments.apps/status a/web 200");
    assert_eq!(health(&truncated.run(), Kind::Workload, "a/web"), "unknown");
}

#[test]
fn a_kubelets_patches_lie_over_its_node() {
    let condition = |ready| json!({"status": {"conditions": [ready]}});
    let joined = Audit::new()
        .add("system:node:n create nodes n 201")
        .with("responseObject", object("Node", "n", condition(json!({"type": "Ready", "status": "False"}))))
        .add("system:node:n patch nodes/status n 200")
        .with("requestObject", condition(json!({"type": "Ready", "lastHeartbeatTime": "x"})));
    assert_eq!(health(&joined.run(), Kind::Node, "worker"), "unready 0/1 n");
    let ready = joined
        .add("system:node:n patch nodes/status n 200")
        .with("requestObject", condition(json!({"type": "Ready", "status": "True"})));
    assert_eq!(health(&ready.run(), Kind::Node, "worker"), "ready");
}

#[test]
fn a_rollback_is_told_from_an_upgrade_without_bodies() {
    let upgraded = Audit::new()
        .add("admin create secrets a/sh.helm.release.v1.web.v1 201")
        .add("admin create secrets a/sh.helm.release.v1.web.v2 201");
    let third = "admin create secrets a/sh.helm.release.v1.web.v3 201";
    assert_eq!(health(&upgraded.clone().add(third).run(), Kind::Release, "a/web"), "unknown");
    let rolled_back = upgraded.add("admin get secrets a/sh.helm.release.v1.web.v1 200").add(third);
    assert_eq!(health(&rolled_back.run(), Kind::Release, "a/web"), "rolled-back");
}

#[test]
fn a_denial_is_refused_again_and_again_and_never_allowed() {
    let refused = |times| {
        Audit::new().repeat(times, &format!("system:serviceaccount:a:operator list secrets b/ {FORBIDDEN}"))
    };
    assert_eq!(denied(&refused(5)), ["a/operator list secrets in b"]);
    assert_eq!(denied(&refused(5).add("admin list secrets b/ 200")).len(), 1);
    assert!(denied(&refused(2)).is_empty());
    assert!(denied(&refused(5).add("system:serviceaccount:a:operator list secrets b/ 200")).is_empty());
    assert!(denied(&refused(5).add("admin delete namespaces b 200")).is_empty());
    let revoked =
        Audit::new().add("x list secrets b/ 200").repeat(5, &format!("x list secrets b/ {FORBIDDEN}"));
    assert_eq!(denied(&revoked), ["x list secrets in b"]);
    assert_eq!(one_run(refused(5).text().repeat(2).as_bytes()).denials[0].count, 5);
}

#[test]
fn a_watch_that_is_never_seen_to_succeed_is_allowed_once_the_refusals_stop() {
    let round =
        |audit: Audit, _| audit.add("x list secrets b/ 200").add(&format!("x watch secrets b/ {FORBIDDEN}"));
    let looping = (0..4).fold(Audit::new(), round);
    assert_eq!(denied(&looping), ["x watch secrets in b"]);
    assert!(denied(&looping.add("x list secrets b/ 200")).is_empty());
}

#[test]
fn admission_refuses_one_workloads_pods_whatever_becomes_of_others() {
    let message = "pods \"web-7d9f8b6c5-x2v9k\" is forbidden: exceeded quota: small, requested: pods=1";
    let refuse = |audit: Audit, _| {
        let status = json!({"code": 403, "message": message, "details": {"name": "web-7d9f8b6c5-x2v9k"}});
        audit.add("controller create pods a/ 403").with("responseStatus", status)
    };
    let refused = (0..5).fold(Audit::new(), refuse).add("controller create pods a/ 201");
    let others = refused.clone().add("scheduler create pods/binding a/api-5c8d7f9b4-bq4zt 201").run();
    assert_eq!(
        (&others.denials[0].by, &others.denials[0].names),
        (&Refuser::Quota("small".into()), &vec!["web".to_owned()])
    );
    assert!(refused.add("scheduler create pods/binding a/web-66bc5c9577-wkwvs 201").run().denials.is_empty());
}

#[test]
fn a_webhooks_one_refusal_is_kept_with_who_asked() {
    let run = Audit::new()
        .add("helm create services a/web 500 Internal error occurred: failed calling webhook \"guard.io\": no endpoints")
        .add("ci create services a/api 422 ValidatingAdmissionPolicy 'strict' with binding 'b' denied request")
        .run();
    let denials = run.denials.iter().map(|it| format!("{} {} {}", it.who, it.names[0], it.by));
    assert_eq!(denials.collect_vec(), ["helm web webhook guard.io", "ci api policy strict"]);
    assert!(run.problems.is_empty());
}

#[test]
fn a_failed_call_has_the_cause_that_the_log_would_give() {
    let webhook = "Internal error occurred: failed calling webhook \"guard.io\": failed to call webhook: \
        Post \"https://a.b.svc\": tls: failed to verify certificate: x509: certificate signed by unknown authority";
    for (message, row) in [
        (webhook, "webhook guard.io failed closed (certificate signed by unknown authority)"),
        (
            "etcdserver: mvcc: database space exceeded",
            "etcd is full, and refuses writes (database space exceeded)",
        ),
    ] {
        let fail = |audit: Audit, _| audit.add(&format!("helm create services a/web 500 {message}"));
        let (sandbox, failing) = (Sandbox::new(), (0..70).fold(Audit::new(), fail));
        sandbox.put("failing.log", failing.text());
        sandbox.put("mended.log", failing.add("helm create services a/web 201").text());
        sandbox.run("learn mended.log -o b.yaml").exits(0);
        let row_of = |run| {
            sandbox.run(&format!("check -b b.yaml {run} --format json")).json()["runs"][0]["deviations"]
                .clone()
        };
        assert_eq!(row_of("mended.log"), json!([]));
        let rows = row_of("failing.log");
        assert_eq!((&rows[0]["severity"], &rows[1]), (&json!("error"), &json!(null)), "{rows}");
        assert!(rows[0]["summary"].as_str().unwrap().starts_with(&format!("{row}, which blocked")), "{rows}");
    }
}

#[test]
fn of_the_recorded_runs_only_the_denied_one_has_a_denial() {
    assert!(recorded_run("healthy-1/audit.log.gz").problems.is_empty());
    let problem = recorded_run("rbac-denied/audit.log.gz").problems.into_iter().exactly_one().unwrap();
    assert_eq!(problem.subject, "monitoring/prometheus-operator list servicemonitors.monitoring.coreos.com");
}

#[test]
fn a_log_that_ends_before_the_bring_up_says_so_and_claims_no_readiness() {
    let sandbox = Sandbox::new();
    sandbox.put("run/a.log", recorded("healthy-1/kube-apiserver.log.gz"));
    sandbox.put("run/b.log", recorded("healthy-1/audit.log.gz").lines().take(250).join("\n"));
    let run = bootdiff::read(&[sandbox.path("run")], Default::default()).unwrap().remove(0);
    assert!(run.notes[0].starts_with("the audit log ends before"), "{:?}", run.notes);
    assert_eq!(health(&run, Kind::Workload, "kube-system/coredns"), "unknown");
}

#[test]
fn an_allowed_streaming_list_ends_a_refused_list() {
    let refused = Audit::new().repeat(5, &format!("x list secrets b/ {FORBIDDEN}"));
    assert!(
        denied(&refused.add("x watch secrets b/ 200").with("stage", json!("ResponseStarted"))).is_empty()
    );
}

#[test]
fn a_right_to_one_name_does_not_end_the_denial_of_another() {
    let refuse = format!("x get secrets b/ca {FORBIDDEN}");
    let by_name = (0..4).fold(Audit::new(), |audit, _| audit.add(&refuse).add("x get secrets b/other 200"));
    assert_eq!(denied(&by_name), ["x get secrets in b"]);
    assert!(denied(&by_name.add("x get secrets b/ca 200")).is_empty());
    // Here the whole resource was granted late.
    assert!(denied(&Audit::new().repeat(5, &refuse).add("x get secrets b/other 200")).is_empty());
}

#[test]
fn a_right_to_list_one_name_does_not_end_the_denial_of_a_whole_list() {
    let round = |audit: Audit, _| {
        audit.add(&format!("operator list secrets a/ {FORBIDDEN}")).add("operator list secrets a/own 200")
    };
    let audit = (0..20).fold(Audit::new(), round);
    assert_eq!(denied(&audit).len(), 1);
    assert_eq!(denied(&audit.add("operator list secrets a/ 200")), [""; 0]);
}

#[test]
fn a_403_is_not_always_a_missing_right() {
    let escalation = "x create clusterroles wide 403 clusterroles \"wide\" is forbidden: user \"x\" (groups=[]) \
        is attempting to grant RBAC permissions not currently held:";
    assert_eq!(Audit::new().add(escalation).run().denials[0].by, Refuser::Escalation);
    let without_message = Audit::new().add("x create pods a/web 403");
    let authorized = without_message.with("annotations", json!({"authorization.k8s.io/decision": "allow"}));
    assert_eq!(authorized.run().denials[0].by, Refuser::Admission);
}

#[test]
fn a_client_that_keeps_getting_401_is_denied_until_it_gets_in() {
    let from_agent = |audit: Audit, request: &str| {
        audit.add(request).with("userAgent", json!("agent/v1")).with("stage", json!("ResponseStarted"))
    };
    let refused = (0..5).fold(Audit::new(), |audit, _| from_agent(audit, " list pods / 401"));
    assert_eq!(denied(&refused), ["agent list pods"]);
    assert!(denied(&from_agent(refused, "x watch nodes / 200")).is_empty());
}

#[test]
fn an_object_that_is_written_or_dumped_after_its_delete_was_not_deleted() {
    let service = |id: &str, time: &str| {
        object("Service", id, json!({"metadata": {"creationTimestamp": format!("2025-06-01T{time}Z")}}))
    };
    let deleted = Audit::new()
        .add("admin create services a/web 201")
        .add("admin delete services a/web 200")
        .repeat(2, "admin list services a/ 200");
    let written = deleted
        .clone()
        .add("admin patch services a/web 200")
        .with("responseObject", service("a/web", "10:00:01"));
    assert!(subjects(&written.run(), Kind::Service).contains(&"a/web".to_owned()));
    for (newest, exists) in [("10:00:01", false), ("10:05:00", true)] {
        let sandbox = Sandbox::new();
        sandbox.put("run/audit.log", deleted.text());
        sandbox.put("run/objects.json", list([service("a/web", "10:00:01"), service("a/new", newest)]));
        let run = bootdiff::read(&[sandbox.path("run")], Default::default()).unwrap().remove(0);
        assert_eq!(subjects(&run, Kind::Service).contains(&"a/web".to_owned()), exists);
    }
}

#[test]
fn a_deletecollection_takes_what_its_selector_matches() {
    let create = |audit: Audit, name: &str| {
        let service = object("Service", &format!("a/{name}"), json!({"metadata": {"labels": {"app": name}}}));
        audit.add(&format!("admin create services a/{name} 201")).with("responseObject", service)
    };
    let run = ["web", "db"]
        .into_iter()
        .fold(Audit::new(), create)
        .add("admin deletecollection services a/ 200")
        .with("requestURI", json!("/api/v1/namespaces/a/services?labelSelector=app%3Dweb"))
        .run();
    assert_eq!(subjects(&run, Kind::Service), ["a/db", "default/kubernetes"]);
}

#[test]
fn without_bodies_a_deletecollection_with_a_selector_leaves_its_objects_unseen() {
    let golden = Audit::new()
        .add("admin create deployments.apps a/web 201")
        .add("admin create deployments.apps b/db 201");
    let deleted = golden
        .clone()
        .add("admin deletecollection deployments.apps a/ 200")
        .with("requestURI", json!("/apis/apps/v1/namespaces/a/deployments?labelSelector=app%3Dweb"));
    assert_eq!(subjects(&deleted.run(), Kind::Workload), ["b/db"]);
    let rows = rows_against(&golden, &deleted);
    let errors = rows.iter().filter(|row| row["severity"] == "error").map(|row| &row["type"]);
    assert_eq!(errors.collect_vec(), ["unseen"]);

    let made_again = deleted.add("admin create deployments.apps a/web 201");
    assert_eq!(subjects(&made_again.run(), Kind::Workload), ["a/web", "b/db"]);
}

#[test]
fn a_selector_is_matched_against_the_labels_that_helm_gives_its_revisions() {
    let run = Audit::new()
        .add("helm create secrets a/sh.helm.release.v1.web.v1 201")
        .add("helm create secrets a/sh.helm.release.v1.db.v1 201")
        .add("admin deletecollection secrets a/ 200")
        .with("requestURI", json!("/api/v1/namespaces/a/secrets?labelSelector=owner%3Dhelm,name%3Dweb"))
        .run();
    assert_eq!(subjects(&run, Kind::Release), ["a/db"]);
}

#[test]
fn a_create_that_timed_out_was_stored_if_its_retry_finds_the_object() {
    let run = Audit::new()
        .add("admin create services a/web 504")
        .add("admin create services a/web 409 services \"web\" already exists")
        .run();
    assert_eq!(subjects(&run, Kind::Service), ["a/web", "default/kubernetes"]);
    assert_eq!(run.denials, []);
}

#[test]
fn pruning_a_releases_history_is_no_rollback() {
    let run = Audit::new()
        .add("admin create secrets a/sh.helm.release.v1.web.v1 201")
        .add("admin create secrets a/sh.helm.release.v1.web.v2 201")
        .add("admin get secrets a/sh.helm.release.v1.web.v1 200")
        .add("admin delete secrets a/sh.helm.release.v1.web.v1 200")
        .add("admin create secrets a/sh.helm.release.v1.web.v3 201")
        .run();
    assert_eq!(health(&run, Kind::Release, "a/web"), "unknown");
}

#[test]
fn a_release_that_is_stored_in_another_namespace_is_one_release() {
    let annotations = json!({"meta.helm.sh/release-name": "web", "meta.helm.sh/release-namespace": "a"});
    let audit = Audit::new()
        .add("flux create secrets flux-system/sh.helm.release.v1.web.v1 201")
        .add("flux create services a/web 201")
        .with(
            "responseObject",
            object("Service", "a/web", json!({"metadata": {"annotations": annotations}})),
        );
    assert_eq!(subjects(&audit.run(), Kind::Release), ["a/web"]);
    let two = audit.add("admin create secrets a/sh.helm.release.v1.web.v1 201");
    assert_eq!(subjects(&two.run(), Kind::Release), ["a/web", "flux-system/web"]);
}

#[test]
fn without_bodies_a_release_that_is_stored_elsewhere_is_neither_missing_nor_new() {
    let metadata = json!({
        "labels": {"helm.sh/chart": "web-1.0.0"},
        "annotations": {"meta.helm.sh/release-name": "web", "meta.helm.sh/release-namespace": "a"},
    });
    let bare = Audit::new()
        .add("flux create secrets flux-system/sh.helm.release.v1.web.v1 201")
        .add("flux create services a/web 201");
    let full = bare.clone().with("responseObject", object("Service", "a/web", json!({"metadata": metadata})));
    for (golden, run) in [(&full, &bare), (&bare, &full)] {
        let rows = rows_against(golden, run);
        let mut items = rows.iter().flat_map(|row| row["items"].as_array().unwrap());
        assert!(items.all(|item| item["kind"] != "release"), "{rows:#?}");
    }
}

/// The rows of one audit log against what another taught.
fn rows_against(golden: &Audit, audit: &Audit) -> Vec<Value> {
    let sandbox = Sandbox::new();
    sandbox.put("golden.log", golden.text()).put("run.log", audit.text());
    sandbox.run("learn golden.log -o b.yaml").exits(0);
    let report = sandbox.run("check -b b.yaml run.log --format json").json();
    report["runs"][0]["deviations"].as_array().unwrap().clone()
}

#[test]
fn a_missing_object_quotes_its_failed_write_without_the_invalid_value() {
    let golden =
        Audit::new().add("helm create services a/db 201").add("helm create deployments.apps a/web 201");
    for (answer, quoted) in [
        (
            "422 spec.template: Invalid value: {\"value\":\"hunter2\"}: field is immutable",
            "spec.template: field is",
        ),
        ("404 namespaces \"a\" not found", "not found"),
    ] {
        let failed = Audit::new()
            .add("helm create services a/db 201")
            .add(&format!("helm create deployments.apps a/web {answer}"));
        let row = rows_against(&golden, &failed).into_iter().exactly_one().unwrap();
        assert_eq!(row["type"], "missing");
        assert!(
            row["evidence"].to_string().contains(quoted) && !row.to_string().contains("hunter2"),
            "{row}"
        );
    }
}

#[test]
fn a_denial_that_lasts_to_the_end_heads_an_early_stop() {
    let install = |audit: Audit, name: &str| {
        audit.repeat(3, "helm list services / 200").add(&format!("helm create services {name}/{name} 201"))
    };
    let golden = ["alpha", "beta", "gamma"].into_iter().fold(Audit::new(), install);
    let stopped = install(Audit::new(), "alpha").repeat(20, &format!("helm list secrets beta/ {FORBIDDEN}"));
    let rows = rows_against(&golden, &stopped);
    let summary = rows.iter().exactly_one().unwrap()["summary"].as_str().unwrap();
    assert!(
        summary.starts_with("RBAC does not let helm list secrets in beta, which may have blocked"),
        "{summary}"
    );
}
