//! Each type of deviation: that it is found, that it is one row, and that its healthy twin is silent.

use bootdiff::{CompareOptions, Scope, Severity, Verdict};

use crate::logs::{Log, MUTATING, check, golden, golden_with, learn, rows, rows_from};
use crate::sandbox::Sandbox;

#[track_caller]
fn gives(log: Log, expected: &[&str]) {
    assert_eq!(rows(&check(&golden(), &log)), expected);
}

/// The subjects listed under the first row.
fn listed(log: &Log) -> Vec<String> {
    check(&golden(), log).deviations[0].items.iter().map(|item| item.subject.clone()).collect()
}

fn against_stock(log: &Log, least: Severity) -> Vec<String> {
    let rows = rows_from(&bootdiff::compare(None, &[log.run()], CompareOptions::default()).runs[0], least);
    // These small logs lack most of a real start's plugins and APIs.
    rows.into_iter().filter(|row| !row.starts_with("error missing")).collect()
}

fn in_restart_scope(log: &Log) -> Vec<String> {
    let mut options = CompareOptions::default();
    options.scope = Scope::Restart;
    rows(&bootdiff::compare(Some(&golden()), &[log.run()], options).runs[0])
}

#[test]
fn a_healthy_run_has_no_row_at_all() {
    let report = check(&golden(), &Log::healthy().stop(60.0).etcd_dial(61.0, "connect: connection refused"));
    assert_eq!((report.verdict, report.deviations.len()), (Verdict::Pass, 0));
}

#[test]
fn missing_addon_is_one_row_with_its_resources() {
    let log = Log::healthy().without("cilium");
    gives(log.clone(), &["error missing: Cilium was not installed"]);
    assert_eq!(listed(&log), ["cilium.io/v2", "ciliumendpoints.cilium.io"]);
}

#[test]
fn missing_in_house_operator_is_named_from_its_group() {
    gives(
        Log::healthy().without("billing").without("jobs.batch"),
        &["error missing: billing was not installed"],
    );
}

#[test]
fn missing_api_takes_in_its_resources() {
    let log = Log::healthy().without("batch");
    gives(log.clone(), &["error missing: API batch/v1 is not served"]);
    assert_eq!(listed(&log), ["batch/v1", "jobs.batch"]);
}

#[test]
fn missing_quota_plugin_takes_in_every_resource() {
    let log = Log::healthy()
        .replace("3 validating", "2 validating")
        .replace(",ResourceQuota", "")
        .without("quota admission");
    gives(log, &["error missing: admission plugin ResourceQuota is not loaded"]);
}

#[test]
fn missing_resource_alone_is_an_error_only_if_custom_and_well_learned() {
    gives(Log::healthy().without("jobs.batch"), &["warning missing: no jobs.batch were ever written"]);
    let log = Log::healthy().without("ciliumendpoints");
    gives(log.clone(), &["error missing: no ciliumendpoints.cilium.io were ever written"]);
    assert_eq!(check(&learn([Log::healthy()]), &log).verdict, Verdict::Warn);
}

#[test]
fn unexpected_things_are_a_row_for_each_burst() {
    let log = Log::healthy()
        .group(60.0, "argoproj.io v1alpha1")
        .service(62.0, "argocd/server")
        .service(90.0, "debug/shell");
    gives(
        log,
        &[
            "error unexpected: Argo CD added 1 CRD group and 1 service",
            "error unexpected: service debug/shell is not in the baseline",
        ],
    );
    gives(Log::healthy().resource(45.0, "cronjobs.batch"), &[]);
}

#[test]
fn changed_names_and_versions_are_not_a_loss_and_a_gain() {
    gives(
        Log::healthy().replace("shop/storefront", "shop/web"),
        &["error changed: service shop/storefront is now web"],
    );
    gives(
        Log::healthy().replace("shop/storefront", "retail/storefront"),
        &["error changed: service shop/storefront is now retail/storefront"],
    );
    gives(
        Log::healthy().replace("kube-dns", "resolver"),
        &["error changed: service kube-system/kube-dns is now resolver"],
    );
    gives(
        Log::healthy().replace("cert-manager/", "cert-manager/cm-"),
        &["error changed: 2 services of cert-manager were renamed"],
    );
    gives(
        Log::healthy().replace("acme.com v1alpha1", "acme.com v1"),
        &["error changed: CRD group billing.acme.com/v1alpha1 moved to v1"],
    );
}

#[test]
fn changed_version_may_be_one_that_was_there() {
    let with = |version: &str| Log::healthy().group(20.1, &format!("cilium.io {version}"));
    let baseline = learn(vec![with("v2alpha1"); 3]);
    assert_eq!(
        rows(&check(&baseline, &with("v2"))),
        ["error changed: CRD group cilium.io/v2alpha1 moved to v2"]
    );
}

#[test]
fn changed_plugin_order_names_the_one_that_moved() {
    let log = Log::healthy().replace(MUTATING, "NodeRestriction,NamespaceLifecycle,LimitRanger");
    gives(log, &["error changed: admission plugins run in another order: NodeRestriction moved"]);
}

#[test]
fn changed_range_takes_in_the_addresses() {
    let log = Log::healthy().replace("10.96.0.", "10.43.0.");
    gives(log.clone(), &["error changed: the service range 10.96.0.0/12 is now 10.43.0.0/12"]);
    let reworded = Log::healthy().replace(
        "Creating default ServiceCIDR with CIDRs: [10.96.0.0/12]",
        r#""Creating default ServiceCIDR" CIDRs=["10.96.0.0/12","fd00::/112"]"#,
    );
    gives(reworded, &["error changed: the service range 10.96.0.0/12 is now 10.96.0.0/12, fd00::/112"]);
    gives(
        log.without("ServiceCIDR"),
        &["error changed: the service range differs: default/kubernetes has another address"],
    );
}

#[test]
fn changed_release_takes_in_only_its_own_defaults() {
    gives(
        Log::healthy().replace("v1.34.3", "v1.34.4"),
        &["warning changed: Kubernetes v1.34.3 is now v1.34.4, another patch"],
    );
    let old = learn(vec![Log::healthy().replace("v1.34.3", "v1.33.4"); 3]);
    let upgraded = Log::healthy().group(1.3, "resource.k8s.io v1").without("batch");
    let expected = [
        "error missing: API batch/v1 is not served",
        "error changed: Kubernetes was upgraded from v1.33.4 to v1.34.3",
    ];
    assert_eq!(rows(&check(&old, &upgraded)), expected);
}

#[test]
fn what_a_release_does_not_log_is_unknown() {
    let report = check(&golden(), &Log::healthy().replace("v1.34.3", "v1.25.3").without("GroupVersion"));
    assert_eq!(rows(&report), ["error changed: Kubernetes was downgraded from v1.34.3 to v1.25.3"]);
    assert_eq!(report.notes, ["Kubernetes 1.25 does not log APIs and CRDs, so they were not compared"]);
}

#[test]
fn count_is_judged_only_where_it_means_something() {
    let more = |log: Log| log.group(20.1, "cilium.io v2");
    gives(
        more(Log::healthy()),
        &["warning count: cilium.io/v2 was announced more often, as when a CRD is added, edited or deleted"],
    );
    let chatty = Log::healthy().replace("v1.34.3", "v1.28.2");
    assert_eq!(rows(&check(&learn(vec![chatty.clone(); 3]), &more(chatty))), [""; 0]);
}

#[test]
fn order_blames_the_stage_that_jumped() {
    let log = Log::healthy().shift(49.0..51.0, -40.0);
    gives(log.clone(), &["warning order: shop came before Cilium, cert-manager, billing"]);
    assert_eq!(
        rows_from(&check(&learn([Log::healthy()]), &log), Severity::Info),
        ["info order: shop came before Cilium, cert-manager, billing"]
    );
}

#[test]
fn slow_is_one_row_for_one_delay() {
    gives(Log::healthy().shift(30.0..99.0, 11.0), &[]);
    gives(
        Log::healthy().shift(30.0..99.0, 30.0),
        &["warning slow: the wait between Cilium and cert-manager took 30.0s longer than it ever did"],
    );
    assert_eq!(
        check(&golden_with("severity: {slow: error}"), &Log::healthy().shift(30.0..99.0, 30.0)).verdict,
        Verdict::Fail
    );
}

#[test]
fn slow_says_what_the_log_shows_meanwhile() {
    let log = Log::healthy()
        .shift(0.4..99.0, 15.0)
        .repeat(1..15, |log, at| log.etcd_dial(at, "connect: connection refused"));
    let output = Sandbox::golden().put("a.log", log.text()).run("check -b golden.yaml a.log").exits(0);
    output
        .prints("until serving took 15.0s longer")
        .prints("meanwhile etcd at 192.0.2.21:2379 could not be reached (connection refused), 14 times");
}

#[test]
fn slow_past_a_deadline_is_one_error() {
    let baseline = golden_with("deadlines:\n- {crd: cert-manager.io/*, by: 45s}\n- {stage: shop, by: 1m}");
    assert_eq!(rows(&check(&baseline, &Log::healthy())), [""; 0]);
    let late = rows(&check(&baseline, &Log::healthy().shift(30.0..99.0, 30.0)));
    assert_eq!(late, ["error slow: CRD group cert-manager.io/*, stage shop missed their deadlines"]);
}

#[test]
fn stopped_early_names_the_last_stage_and_the_next() {
    gives(
        Log::healthy().between(0.0, 25.0),
        &["error stopped-early: the log ends after Cilium, before cert-manager was due"],
    );
    gives(
        Log::healthy().between(0.0, 19.85),
        &["error stopped-early: the log ends after Cilium, before cert-manager was due"],
    );
    gives(
        Log::healthy().between(0.0, 25.0).info(90.0, "all is quiet"),
        &["error stopped-early: the bring-up stopped after Cilium; cert-manager was next"],
    );
    gives(Log::healthy().between(0.0, 45.0), &["error missing: service shop/storefront is missing"]);
}

#[test]
fn never_served_tells_three_causes_of_one_fatal_line_apart() {
    for (cause, words) in [
        (
            "dial tcp 192.0.2.21:2379: connect: connection refused",
            "etcd at 192.0.2.21:2379 could not be reached (connection refused)",
        ),
        (
            "tls: x509: certificate signed by unknown authority",
            "the TLS handshake with etcd at 192.0.2.21:2379 failed (certificate signed by unknown authority)",
        ),
        (
            "dial tcp: lookup etcd: no such host",
            "the address of etcd at 192.0.2.21:2379 is wrong (no such host)",
        ),
    ] {
        let fatal = "Error creating leases: error creating storage factory: context deadline exceeded";
        let log = Log::empty()
            .begin(0.0)
            .etcd_dial(1.0, cause)
            .etcd_dial(2.0, "operation was canceled")
            .record(20.0, 'F', "instance.go", fatal);
        gives(log, &[&format!("error never-served: kube-apiserver never served: {words}")]);
    }
}

#[test]
fn restart_is_one_row_and_its_replay_is_not_counted() {
    let log = Log::healthy().start(24.0).group(26.1, "cilium.io v2");
    gives(log.clone(), &["error restart: kube-apiserver restarted with no error logged, as after a kill"]);
    assert_eq!(
        log.run().milestones.iter().find(|milestone| milestone.subject == "cilium.io/v2").unwrap().count,
        3
    );
    assert_eq!(in_restart_scope(&log), [""; 0]);
}

#[test]
fn restart_covers_a_death_and_a_crash_loop() {
    let die = |log: Log, at| log.record(at, 'F', "hooks.go", r#"PostStartHook "x" failed: no"#);
    gives(
        die(Log::healthy().between(0.0, 25.0), 26.0),
        &[r#"error restart: kube-apiserver died and stayed down: PostStartHook "x" failed: no"#],
    );
    let crash_loop = Log::empty().repeat((0..100).map(|n| n * 10), |log, at| die(log.start(at), at + 5.0));
    gives(
        crash_loop,
        &[r#"error restart: kube-apiserver is in a crash loop (100 starts): PostStartHook "x" failed: no"#],
    );
}

#[test]
fn problem_that_blocked_something_is_its_cause() {
    let failing =
        |log: Log| log.repeat(35..38, |log, at| log.webhook(at, "closed", "connect: connection refused"));
    gives(
        failing(Log::healthy()),
        &["warning problem: webhook guard.acme.com failed closed (connection refused)"],
    );
    let blocked = failing(Log::healthy().without("billing"));
    gives(
        blocked,
        &[
            "error problem: webhook guard.acme.com failed closed (connection refused), which may have blocked billing",
        ],
    );
    assert_eq!(rows(&check(&golden(), &failing(Log::healthy().without("cilium")))).len(), 2);
}

#[test]
fn problem_is_known_only_for_its_cause_and_size() {
    let with =
        |times: u32, cause| Log::healthy().repeat(21..21 + times, |log, at| log.webhook(at, "open", cause));
    let baseline = learn(vec![with(2, "connect: connection refused"); 3]);
    assert_eq!(check(&baseline, &with(5, r#"service "guard" not found"#)).verdict, Verdict::Pass);
    assert_eq!(check(&baseline, &with(20, "connect: connection refused")).verdict, Verdict::Warn);
    assert_eq!(check(&baseline, &with(2, "x509: certificate has expired")).verdict, Verdict::Warn);
}

#[test]
fn problem_that_no_rule_knows_must_persist() {
    let with = |times: &[u32]| {
        Log::healthy().repeat(times.to_vec(), |log, at| {
            log.error(at, &format!("sync of ns/pod-{at} failed: quorum lost"))
        })
    };
    gives(with(&[10, 11, 12]), &[]);
    gives(with(&[10, 15, 20]), &["warning problem: sync of ns/pod-10 failed: quorum lost"]);
}

#[test]
fn problem_against_stock_must_persist_and_be_more_than_a_webhook_starting() {
    let with = |failing, times: &[u32]| {
        Log::healthy()
            .repeat(times.to_vec(), |log, at| log.webhook(at, failing, "connect: connection refused"))
    };
    assert_eq!(against_stock(&with("open", &[10, 20, 30]), Severity::Warning), [""; 0]);
    assert_eq!(against_stock(&with("closed", &[10, 11]), Severity::Warning), [""; 0]);
    assert_eq!(against_stock(&with("closed", &[10, 20, 30]), Severity::Warning).len(), 1);
}

#[test]
fn incomplete_logs_never_pass() {
    gives(
        Log::healthy().between(3.0, 99.0),
        &["error incomplete: the log's start is cut off, so it cannot show the bring-up"],
    );
    gives(
        Log::warm(),
        &[
            "error incomplete: this is a restart of an existing cluster, which does not log its services again",
        ],
    );
    assert_eq!(in_restart_scope(&Log::warm()), [""; 0]);
    assert_eq!(in_restart_scope(&Log::warm().without("cilium")), ["error missing: Cilium was not installed"]);
}

#[test]
fn members_of_a_cluster_are_judged_together() {
    let second = Log::empty()
        .start(6.0)
        .info(9.0, r#"Resetting endpoints for master service "kubernetes" to [192.0.2.10 192.0.2.11]"#)
        .service(50.0, "shop/storefront");
    let sandbox = Sandbox::golden();
    sandbox.put("a.log", Log::healthy().without("storefront").text()).put("b.log", second.text());
    sandbox.run("check -b golden.yaml b.log").exits(1).prints("this is one of 2 apiservers");
    sandbox.run("check -b golden.yaml --merge a.log b.log").exits(0).prints("PASS");
    sandbox.put("b.log", second.without("batch").text());
    sandbox
        .run("check -b golden.yaml --merge a.log b.log")
        .exits(1)
        .prints("the members disagree on batch/v1")
        .prints("FAIL: 1 error;");
}

#[test]
fn a_window_ignores_what_is_installed_later() {
    let sandbox = Sandbox::golden();
    sandbox.put("a.log", Log::healthy().service(3000.0, "debug/shell").text());
    sandbox.run("check -b golden.yaml a.log").exits(1);
    sandbox.run("check -b golden.yaml --window 20m a.log").exits(0).prints("checked through +20m00s");
    sandbox
        .put("golden.yaml", sandbox.get("golden.yaml") + "window: 20m\n")
        .run("check -b golden.yaml a.log")
        .exits(0);
}

#[test]
fn fail_on_sets_the_exit_status() {
    let sandbox = Sandbox::golden();
    sandbox
        .put("warn.log", Log::healthy().shift(30.0..99.0, 30.0).text())
        .put("fail.log", Log::healthy().without("cilium").text());
    let status = |arguments: &str| sandbox.run(&format!("check -b golden.yaml {arguments}")).code;
    assert_eq!(
        ["warn.log", "--fail-on warning warn.log", "fail.log", "--fail-on never fail.log"].map(status),
        [0, 1, 1, 0]
    );
}
