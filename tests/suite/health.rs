//! The health of any object, its reason, and the row at the root cause.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::evidence::platform::{list, object};
use crate::sandbox::Sandbox;

fn minute(minute: u32) -> String {
    format!("2026-03-02T09:{minute:02}:00Z")
}

/// An object of an API group, as `example.com/v1 Widget`.
fn custom(kind: &str, id: &str, rest: Value) -> Value {
    let (api_version, kind) = kind.split_once(' ').unwrap();
    set(object(kind, id, rest), "/apiVersion", json!(api_version))
}

fn set(mut object: Value, path: &str, value: Value) -> Value {
    *path.split('/').skip(1).fold(&mut object, |json, step| &mut json[step]) = value;
    object
}

/// A status with one condition, written as `Ready=False`.
fn condition(written: &str, reason: &str, message: &str) -> Value {
    let (name, status) = written.split_once('=').unwrap();
    json!({"conditions": [{"type": name, "status": status, "reason": reason, "message": message}]})
}

fn deployment(id: &str, ready: u32, pod_spec: Value) -> Value {
    let template = json!({"metadata": {"labels": {"app": id}}, "spec": pod_spec});
    let status =
        json!({"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "readyReplicas": ready});
    object("Deployment", id, json!({"spec": {"template": template}, "status": status}))
}

fn pod(kind: &str, owner: &str, status: Value) -> Value {
    let name = owner.split_once('/').unwrap().1;
    let (kind, name) =
        if kind == "Deployment" { ("ReplicaSet", format!("{name}-5d8")) } else { (kind, name.into()) };
    let metadata = json!({"ownerReferences": [{"kind": kind, "name": name}]});
    object(
        "Pod",
        &format!("{owner}-0"),
        json!({"metadata": metadata, "spec": {"nodeName": "a"}, "status": status}),
    )
}

fn container(is_ready: bool, container: Value) -> Value {
    let status = condition(if is_ready { "Ready=True" } else { "Ready=False" }, "", "");
    set(status, "/containerStatuses", json!([set(container, "/name", json!("main"))]))
}

fn waiting(reason: &str, message: &str) -> Value {
    container(false, json!({"state": {"waiting": {"reason": reason, "message": message}}}))
}

fn warning(kind: &str, id: &str, reason: &str, message: &str, [first, last]: [u32; 2]) -> Value {
    let (namespace, name) = id.split_once('/').unwrap();
    let event = json!({
        "type": "Warning", "reason": reason, "message": message,
        "firstTimestamp": minute(first), "lastTimestamp": minute(last),
        "involvedObject": {"kind": kind, "namespace": namespace, "name": name},
    });
    object("Event", &format!("{id}.{reason}"), event)
}

/// It dates the dump.
fn made_at(time: u32) -> Value {
    object("ConfigMap", "shop/clock", json!({"metadata": {"creationTimestamp": minute(time)}}))
}

fn tainted_node(name: &str, taint: &str) -> Value {
    let spec = json!({"taints": [{"key": taint, "effect": "NoSchedule"}]});
    object("Node", name, json!({"spec": spec, "status": condition("Ready=True", "", "")}))
}

fn unscheduled(id: &str) -> [Value; 2] {
    let status = condition(
        "PodScheduled=False",
        "Unschedulable",
        "0/2 nodes are available: 2 node(s) had untolerated taint(s).",
    );
    [deployment(id, 0, json!({})), set(pod("Deployment", id, status), "/spec", json!({}))]
}

/// The warnings and errors, with a baseline if there are golden runs.
fn rows(golden: &[&[Value]], run: &[Value]) -> Vec<Value> {
    let sandbox = Sandbox::new();
    for (number, objects) in golden.iter().enumerate() {
        let objects = objects
            .iter()
            .map(|it| set(it.clone(), "/metadata/creationTimestamp", json!(minute(number as u32))));
        sandbox.put(&format!("golden/{number}/objects.json"), list(objects));
    }
    let baseline = if golden.is_empty() { "" } else { "-b golden.yaml" };
    if !golden.is_empty() {
        sandbox.run("learn golden -o golden.yaml").exits(0);
    }
    let report = sandbox
        .put("run.json", list(run.to_vec()))
        .run(&format!("check {baseline} --format json run.json"))
        .json();
    report["runs"][0]["deviations"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|row| row["severity"] != "info")
        .cloned()
        .collect()
}

/// There is one row, whose severity and summary have these words, with this many effects.
#[track_caller]
fn assert_row(rows: Vec<Value>, words: &[&str], effects: usize) {
    let summaries = rows
        .iter()
        .map(|row| format!("{} {} {}", row["severity"], row["type"], row["summary"]))
        .collect_vec();
    assert!(rows.len() == 1 && words.iter().all(|word| summaries[0].contains(word)), "{summaries:#?}");
    let items = rows[0]["items"].as_array().unwrap();
    assert_eq!(items.iter().filter(|item| item["effect"] == true).count(), effects, "{items:#?}");
}

/// A ready workload is added, since a check that can judge nothing is no pass.
fn passes_alone([object]: &[Value; 1]) -> bool {
    rows(&[], &[object.clone(), deployment("shop/other", 1, json!({}))]).is_empty()
}

fn widget(status: Value) -> Value {
    custom("example.com/v1 Widget", "shop/blue", json!({"spec": {"size": 1}, "status": status}))
}

#[test]
fn a_custom_resource_is_judged_without_a_baseline_and_its_secrets_stay_hidden() {
    assert!(rows(&[], &[widget(condition("Ready=True", "", ""))]).is_empty());
    assert_row(rows(&[], &[widget(condition("Ready=False", "Creating", ""))]), &["warning", "shop/blue"], 0);
    let failed =
        rows(&[], &[widget(condition("Ready=False", "LoginFailed", "postgres://app:hunter2@db refused"))]);
    assert!(!json!(failed).to_string().contains("hunter2"));
    assert_row(failed, &["error", "LoginFailed"], 0);
}

#[test]
fn a_condition_must_hold_again_only_if_it_held_in_every_golden_run() {
    let [held, lost] = ["Advertised=True", "Advertised=False"].map(|it| [widget(condition(it, "", ""))]);
    assert_row(rows(&[&held, &held], &lost), &["error", "unready", "Advertised=False"], 0);
    assert!(rows(&[&held, &lost], &lost).is_empty());
    let ready = [widget(condition("Ready=True", "", ""))];
    assert_row(rows(&[&ready], &[widget(json!({}))]), &["error", "unready", "does not say Ready"], 0);
}

#[test]
fn a_state_that_is_worse_than_in_the_golden_runs_fails_though_it_passes_alone() {
    let ready = |field: &str, value: Value| set(condition("Ready=True", "", ""), field, value);
    let archiving = |written, reason| set(condition(written, reason, ""), "/health", json!("green"));
    let parents = |parents: Value| json!({"parents": parents});
    for (golden, worse, reason) in [
        (ready("/health", json!("green")), ready("/health", json!("yellow")), "yellow"),
        (ready("/sync/status", json!("Synced")), ready("/sync/status", json!("OutOfSync")), "OutOfSync"),
        (ready("/cacheState", json!("Online")), ready("/cacheState", json!("Offline")), "Offline"),
        (archiving("Archiving=True", "ArchivingSuccess"), archiving("Archiving=False", "Failing"), "Failing"),
        (parents(json!([condition("Accepted=True", "", "")])), parents(json!([])), "does not say Accepted"),
    ] {
        let (golden, worse) = ([widget(golden)], [widget(worse)]);
        assert_row(rows(&[&golden], &worse), &["error", "unready", reason], 0);
        assert!(rows(&[&golden, &worse], &worse).is_empty() && passes_alone(&worse), "{reason}");
    }
}

#[test]
fn an_ingress_needs_an_address_only_if_it_had_one() {
    let ingress = |status| {
        let rest = json!({"spec": {"ingressClassName": "nginx"}, "status": {"loadBalancer": status}});
        [custom("networking.k8s.io/v1 Ingress", "shop/web", rest)]
    };
    let (pending, served) = (ingress(json!({})), ingress(json!({"ingress": [{"ip": "192.0.2.1"}]})));
    assert!(passes_alone(&pending) && rows(&[&served, &pending], &pending).is_empty());
    assert_row(rows(&[&served], &pending), &["error", "no address"], 0);

    let with_controller =
        |[ingress]: [Value; 1], ready| [ingress, deployment("edge/nginx", ready, json!({}))];
    let (golden, broken) = (with_controller(served, 1), with_controller(pending, 0));
    assert_row(rows(&[&golden], &broken), &["error", "edge/nginx"], 1);
}

#[test]
fn a_failed_resource_is_learned_only_on_purpose() {
    let sandbox = Sandbox::new();
    sandbox.put("run.json", list([widget(condition("Ready=False", "SyncError", ""))]));
    sandbox.run("learn run.json -o golden.yaml").refuses("--allow-broken shop/blue");
    sandbox.run("learn run.json -o golden.yaml --allow-broken shop/blue").exits(0);
    sandbox.run("check -b golden.yaml run.json").exits(0);
}

#[test]
fn a_load_balancer_that_never_has_an_address_can_be_learned() {
    let service = |status| {
        [object(
            "Service",
            "shop/web",
            json!({"spec": {"type": "LoadBalancer"}, "status": {"loadBalancer": status}}),
        )]
    };
    let (pending, served) = (service(json!({})), service(json!({"ingress": [{"ip": "192.0.2.1"}]})));
    assert!(rows(&[&pending], &pending).is_empty());
    assert_row(rows(&[&served], &pending), &["error", "no address"], 0);
}

#[test]
fn restarts_count_while_they_are_recent_and_repeated() {
    let restarted = |times: u32, reason: &str, at| {
        let last = json!({"terminated": {"reason": reason, "exitCode": 1, "finishedAt": minute(at)}});
        let status = container(true, json!({"restartCount": times, "lastState": last}));
        rows(&[], &[deployment("shop/web", 1, json!({})), pod("Deployment", "shop/web", status), made_at(40)])
    };
    assert!(restarted(2, "Error", 39).is_empty() && restarted(6, "Error", 5).is_empty());
    assert_row(restarted(3, "Error", 39), &["warning", "restarted 3 times"], 0);
    assert_row(restarted(1, "OOMKilled", 5), &["warning", "ran out of memory"], 0);
    assert_row(restarted(9, "OOMKilled", 39), &["error", "OOMKilled"], 0);
}

#[test]
fn a_warning_is_a_reason_only_while_it_holds() {
    let with = |status, last| {
        let mount = warning("Pod", "shop/web-0", "FailedMount", "secret \"tls\" not found", [1, last]);
        rows(
            &[],
            &[
                deployment("shop/web", 0, json!({})),
                pod("Deployment", "shop/web", status),
                mount,
                made_at(40),
            ],
        )
    };
    assert_row(with(waiting("ContainerCreating", ""), 39), &["error", "FailedMount", "not found"], 0);
    assert_row(with(waiting("ContainerCreating", ""), 2), &["warning", "not ready\""], 0);
    assert_row(with(container(false, json!({"state": {"running": {}}})), 39), &["warning", "not ready\""], 0);
}

#[test]
fn a_rollout_is_done_when_kubectl_says_so() {
    let set_of = |strategy| {
        let status =
            json!({"observedGeneration": 2, "replicas": 3, "readyReplicas": 3, "updatedReplicas": 1});
        let spec = json!({"replicas": 3, "updateStrategy": strategy});
        rows(
            &[],
            &[object(
                "StatefulSet",
                "shop/db",
                json!({"metadata": {"generation": 2}, "spec": spec, "status": status}),
            )],
        )
    };
    assert_row(set_of(json!({})), &["warning", "1 of 3 pods have the new template"], 0);
    assert!(set_of(json!({"type": "OnDelete"})).is_empty());
    assert!(set_of(json!({"rollingUpdate": {"partition": 2}})).is_empty());
    let unseen = set(deployment("shop/web", 0, json!({})), "/status", json!({}));
    assert_row(rows(&[], &[unseen]), &["no controller has seen it"], 0);
}

#[test]
fn a_bare_pod_and_a_job_that_keeps_retrying_are_reported() {
    let bare = object("Pod", "shop/debug", json!({"status": waiting("ErrImagePull", "")}));
    assert_row(rows(&[], &[bare]), &["error", "Pod shop/debug", "ErrImagePull"], 0);
    let job = |failed: u32| {
        [
            object("Job", "shop/migrate", json!({"status": {"failed": failed}})),
            deployment("shop/web", 1, json!({})),
        ]
    };
    assert!(rows(&[], &job(1)).is_empty());
    assert_row(rows(&[], &job(4)), &["error", "4 of its pods have failed"], 0);
}

#[test]
fn a_namespace_that_hangs_is_an_effect_of_what_is_left_in_it() {
    let deleted = |object| set(object, "/metadata/deletionTimestamp", json!(minute(10)));
    let left = deleted(set(widget(json!({})), "/metadata/finalizers", json!(["example.com/cleanup"])));
    let at = |time| {
        let clock = set(made_at(time), "/metadata/namespace", json!("default"));
        rows(
            &[],
            &[
                deleted(object("Namespace", "shop", json!({}))),
                left.clone(),
                clock,
                deployment("default/web", 1, json!({})),
            ],
        )
    };
    assert!(at(11).is_empty());
    assert_row(at(30), &["shop/blue is stuck in deletion", "example.com/cleanup"], 1);
}

#[test]
fn a_changed_setting_heads_the_row_of_what_it_broke() {
    let limited = |ready, memory| {
        deployment(
            "shop/web",
            ready,
            json!({"containers": [{"name": "main", "resources": {"limits": {"memory": memory}}}]}),
        )
    };
    let killed = json!({"state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": {"terminated": {"reason": "OOMKilled", "exitCode": 137}}});
    let run = [limited(0, "16Mi"), pod("Deployment", "shop/web", container(false, killed))];
    assert_row(rows(&[&[limited(1, "1Gi")]], &run), &["unready", "is now 16Mi", "OOMKilled"], 1);
}

#[test]
fn what_an_operator_that_is_down_has_not_made_is_in_its_row() {
    let operator = |ready| deployment("shop/db-operator", ready, json!({}));
    let golden = [operator(1), deployment("shop/db", 1, json!({})), deployment("mail/smtp", 1, json!({}))];
    let run =
        [operator(0), pod("Deployment", "shop/db-operator", waiting("ErrImagePull", "")), golden[2].clone()];
    assert_row(rows(&[&golden], &run), &["shop/db-operator", "ErrImagePull"], 1);
}

#[test]
fn one_message_in_several_components_is_one_row() {
    let pulls = |endings: [&str; 2]| {
        let both = ["shop/web", "mail/smtp"].into_iter().zip(endings).flat_map(|(id, ending)| {
            let status = waiting("ErrImagePull", &format!("pulling registry.example/{id}: {ending}"));
            [deployment(id, 0, json!({})), pod("Deployment", id, status)]
        });
        rows(&[], &both.collect_vec())
    };
    assert_row(pulls(["dial tcp: lookup registry.example: no such host"; 2]), &["no such host"], 0);
    assert_eq!(pulls(["not found"; 2]).len(), 2);
}

#[test]
fn a_ready_node_fails_by_the_faults_that_its_agents_report() {
    let node = |written: &str| {
        let [ready, other] = ["Ready=True", written].map(|it| condition(it, "", "")["conditions"][0].take());
        [object("Node", "a", json!({"status": {"conditions": [ready, other]}}))]
    };
    for fault in ["KernelDeadlock=True", "ContainerRuntimeProblem=True", "StorageReady=False"] {
        assert_row(rows(&[], &node(fault)), &["error", fault.trim_end_matches("=True")], 0);
    }
    for harmless in ["KernelDeadlock=False", "SysctlChanged=True", "StorageReady=True", "EtcdIsVoter=False"] {
        assert!(rows(&[], &node(harmless)).is_empty(), "{harmless}");
    }
}

#[test]
fn a_taint_on_every_node_is_the_cause_of_the_pods_that_wait() {
    let nodes = ["a", "b"].map(|name| tainted_node(name, "dedicated"));
    assert!(rows(&[], &nodes).is_empty());
    let run = [nodes, unscheduled("shop/web"), unscheduled("mail/smtp")].concat();
    assert_row(rows(&[], &run), &["error", "0 of 2 worker nodes are usable", "dedicated"], 2);
}

#[test]
fn objects_that_need_each_other_still_have_a_row() {
    let needing = |name: &str, other: &str| {
        let status = condition("Ready=False", "DependencyNotReady", "");
        custom(
            "example.com/v1 Layer",
            name,
            json!({"spec": {"dependsOn": [{"name": other}]}, "status": status}),
        )
    };
    assert_row(rows(&[], &[needing("shop/a", "b"), needing("shop/b", "a")]), &["DependencyNotReady"], 1);
}

/// After kubernetes/cloud-provider-vsphere#299.
#[test]
fn a_cloud_controller_that_crashes_leaves_the_nodes_tainted() {
    let nodes = ["a", "b"].map(|name| tainted_node(name, "node.cloudprovider.kubernetes.io/uninitialized"));
    let id = "kube-system/vsphere-cloud-controller-manager";
    let controller = [deployment(id, 0, json!({})), pod("Deployment", id, waiting("CrashLoopBackOff", ""))];
    let run = [nodes, controller, unscheduled("kube-system/coredns"), unscheduled("shop/web")].concat();
    assert_row(rows(&[], &run), &[id, "CrashLoopBackOff"], 3);
}

/// After fluxcd/flux2#735 and the answer in fluxcd/flux2#821.
#[test]
fn a_chart_repository_that_fails_is_the_cause_of_the_releases_that_wait() {
    let flux = |kind: &str, id, spec, reason, message| {
        let kind = format!("toolkit.fluxcd.io/v1 {kind}");
        custom(&kind, id, json!({"spec": spec, "status": condition("Ready=False", reason, message)}))
    };
    let source =
        json!({"sourceRef": {"kind": "HelmRepository", "namespace": "flux-system", "name": "charts"}});
    let run = [
        flux("HelmRepository", "flux-system/charts", json!({}), "Failed", "index.yaml: 404 Not Found"),
        flux("HelmChart", "flux-system/edge-proxy", source.clone(), "NoSourceArtifact", ""),
        flux("HelmRelease", "edge/proxy", json!({"chart": {"spec": source}}), "SourceNotReady", ""),
        flux(
            "HelmRelease",
            "shop/web",
            json!({"dependsOn": [{"namespace": "edge", "name": "proxy"}]}),
            "DependencyNotReady",
            "",
        ),
    ];
    assert_row(rows(&[], &run), &["flux-system/charts", "404"], 3);
}

/// After kubernetes-sigs/metrics-server#809 and #917.
#[test]
fn a_failing_probe_is_the_cause_of_an_unavailable_api_and_of_the_autoscalers_that_use_it() {
    let id = "kube-system/metrics-server";
    let api = json!({
        "spec": {"service": {"namespace": "kube-system", "name": "metrics"}},
        "status": condition("Available=False", "MissingEndpoints", "its service has no addresses"),
    });
    let autoscaler =
        condition("ScalingActive=False", "FailedGetResourceMetric", "cannot get pods.metrics.k8s.io");
    let run = [
        deployment(id, 0, json!({})),
        pod("Deployment", id, container(false, json!({"state": {"running": {}}}))),
        warning("Pod", &format!("{id}-0"), "Unhealthy", "Readiness probe failed with status 500", [1, 9]),
        object("Service", "kube-system/metrics", json!({"spec": {"selector": {"app": id}}})),
        object("APIService", "v1beta1.metrics.k8s.io", api),
        object("HorizontalPodAutoscaler", "shop/web", json!({"status": autoscaler})),
    ];
    assert_row(rows(&[], &run), &[id, "status 500"], 2);
}

/// After aws-ia/terraform-aws-eks-blueprints#1833.
#[test]
fn a_secret_store_that_fails_is_the_cause_of_the_pods_that_lack_its_secrets() {
    let store = json!({"spec": {}, "status": condition("Ready=False", "InvalidProviderConfig", "unable to create client")});
    let secret = json!({
        "spec": {"secretStoreRef": {"kind": "ClusterSecretStore", "name": "cloud"}, "target": {"name": "login"}},
        "status": condition("Ready=False", "SecretSyncedError", ""),
    });
    let run = [
        custom("external-secrets.io/v1 ClusterSecretStore", "cloud", store),
        custom("external-secrets.io/v1 ExternalSecret", "shop/database", secret),
        deployment("shop/web", 0, json!({"containers": [{"envFrom": [{"secretRef": {"name": "login"}}]}]})),
        pod("Deployment", "shop/web", waiting("CreateContainerConfigError", "secret \"login\" not found")),
    ];
    assert_row(rows(&[], &run), &["ClusterSecretStore", "InvalidProviderConfig"], 2);
}

/// After helm/helm#7447.
#[test]
fn a_hook_that_can_make_no_pod_is_the_cause_of_a_pending_release() {
    let metadata = json!({"annotations": {"helm.sh/hook": "pre-install"}, "labels": {"app.kubernetes.io/instance": "web"}});
    let revision =
        json!({"metadata": {"labels": {"status": "pending-install"}}, "type": "helm.sh/release.v1"});
    let run = [
        object("Secret", "shop/sh.helm.release.v1.web.v1", revision),
        object("Job", "shop/web-setup", json!({"metadata": metadata, "status": {}})),
        warning("Job", "shop/web-setup", "FailedCreate", "serviceaccount \"setup\" not found", [1, 4]),
    ];
    assert_row(rows(&[], &run), &["error", "shop/web-setup", "serviceaccount"], 1);
}

#[test]
fn a_job_is_not_complete_after_the_first_of_several_completions() {
    let job = |succeeded: u32| {
        let rest = json!({"spec": {"completions": 3}, "status": {"succeeded": succeeded, "failed": 4}});
        [object("Job", "shop/shards", rest), deployment("shop/web", 1, json!({}))]
    };
    assert_row(rows(&[], &job(1)), &["error", "4 of its pods have failed"], 0);
    assert!(rows(&[], &job(3)).is_empty());
}

/// A Job of the CronJob `shop/backup` that was made in this minute.
fn scheduled_job(made: u32, outcome: &str) -> Value {
    let owners = json!([{"kind": "CronJob", "name": "backup"}]);
    let metadata = json!({"creationTimestamp": minute(made), "ownerReferences": owners});
    let status = condition(&format!("{outcome}=True"), "BackoffLimitExceeded", "");
    object("Job", &format!("shop/backup-{made}"), json!({"metadata": metadata, "status": status}))
}

#[test]
fn a_cron_job_is_as_well_as_its_last_run_even_if_that_job_is_gone() {
    let cron_job = |scheduled, succeeded| {
        let status = json!({"lastScheduleTime": minute(scheduled), "lastSuccessfulTime": minute(succeeded)});
        object("CronJob", "shop/backup", json!({"status": status}))
    };
    let with = |cron_job, job| rows(&[], &[cron_job, job, deployment("shop/web", 1, json!({}))]);
    assert!(with(cron_job(20, 21), scheduled_job(10, "Failed")).is_empty());
    assert_row(with(cron_job(20, 11), scheduled_job(20, "Failed")), &["error", "BackoffLimitExceeded"], 0);
    assert_row(with(cron_job(20, 11), scheduled_job(10, "Complete")), &["error", "LastRunFailed"], 0);
    let running = set(cron_job(20, 11), "/status/active", json!([{"name": "backup-20"}]));
    assert!(with(running, scheduled_job(10, "Complete")).is_empty());
}

#[test]
fn without_its_cron_job_the_latest_job_is_judged() {
    let with = |first, last| {
        rows(&[], &[scheduled_job(10, first), scheduled_job(20, last), deployment("shop/web", 1, json!({}))])
    };
    assert!(with("Failed", "Complete").is_empty());
    assert_row(with("Failed", "Failed"), &["error", "shop/backup-20"], 0);
}

#[test]
fn pausing_a_rollout_that_has_given_up_does_not_make_it_well() {
    let paused = |progressing, reason| {
        let web = set(deployment("shop/web", 1, json!({})), "/spec/paused", json!(true));
        let conditions = condition(progressing, reason, "")["conditions"].take();
        rows(&[], &[set(set(web, "/status/replicas", json!(2)), "/status/conditions", conditions)])
    };
    assert!(paused("Progressing=Unknown", "DeploymentPaused").is_empty());
    assert_row(paused("Progressing=False", "ProgressDeadlineExceeded"), &["error", "ProgressDeadline"], 0);
}

#[test]
fn a_row_gives_a_reason_only_for_the_objects_that_have_it() {
    let broken = |id, reason| [deployment(id, 0, json!({})), pod("Deployment", id, waiting(reason, ""))];
    let dump = list([broken("shop/cart", "ErrImagePull"), broken("shop/web", "CrashLoopBackOff")].concat());
    let report = Sandbox::new().put("dump.json", dump).run("check dump.json --format json").json();
    assert_eq!(
        report["runs"][0]["deviations"][0]["summary"],
        "workload shop/cart is not ready: ErrImagePull; workload shop/web is not well either"
    );
}
