//! What is still broken when a log ends, what is one cause, and what a row may claim.

use bootdiff::{Baseline, CompareOptions, RunReport, Severity, Verdict};

use crate::logs::{Log, check, golden, golden_with, learn, one_run, rows};
use crate::sandbox::Sandbox;

const REFUSED: &str = r#"Post "https://10.0.0.5:9443/": dial tcp 10.0.0.5:9443: connect: connection refused"#;
const KMS: &str = r#""failed to create connection to unix socket" err="dial unix /run/kms.sock: connect: no such file or directory""#;

/// The healthy log, and then these errors every five seconds for two minutes.
fn failing(errors: &[(&'static str, &str)]) -> Log {
    Log::healthy().repeat((60..180).step_by(5), |log, at| {
        errors.iter().fold(log, |log, (file, message)| log.record(at, 'E', file, message))
    })
}

fn list(resource: &str, error: &str) -> String {
    format!("cacher ({resource}): unexpected ListAndWatch error: failed to list: {error}; reinitializing...")
}

/// Against a stock baseline that asks for none of what the small log lacks.
fn against_stock(log: &Log) -> RunReport {
    let stock =
        Baseline::from_yaml("stock", "schema: 1\nstock: recorded\nstages: [{name: api-server}]").unwrap();
    check(&stock, log)
}

#[test]
fn what_stops_work_to_the_end_is_an_error_and_one_row() {
    let authorizer = format!("Failed to make webhook authorizer request: {REFUSED}");
    let locked = "apiserver received an error that is not an metav1.Status: &status.Error{}: rpc error: code = Unknown desc = database is locked";
    let [pods, nodes] = ["pods", "nodes"].map(|resource| list(resource, "sql: database is closed"));
    let denied =
        list("secrets", "failed to decrypt DEK, error: rpc error: code = Unknown desc = the key is disabled");
    for (errors, expected) in [
        (
            vec![("webhook.go", authorizer.as_str()), ("errors.go", REFUSED)],
            "the authorization webhook at 10.0.0.5:9443 could not be reached (connection refused)",
        ),
        (vec![("status.go", locked)], "calls to the datastore failed (database is locked)"),
        (
            vec![
                ("cacher.go", &nodes),
                ("cacher.go", &pods),
                ("reflector.go", "Failed to watch: storage is (re)initializing"),
            ],
            "stored nodes, pods could not be read (database is closed)",
        ),
        (
            vec![("cacher.go", &denied), ("healthz.go", "kms-providers,informer-sync check failed: readyz")],
            "calls to the KMS plugin failed (the key is disabled)",
        ),
    ] {
        let log = failing(&errors);
        for report in [check(&golden(), &log), against_stock(&log)] {
            assert_eq!(rows(&report), [format!("error problem: {expected}")]);
        }
        assert_eq!(
            check(&golden(), &log.info(900.0, "all is well again")).verdict,
            Verdict::Warn,
            "{expected}"
        );
    }
}

#[test]
fn what_stops_no_work_stays_a_warning() {
    let token = format!("Failed to make webhook authenticator request: {REFUSED}");
    let echo = format!(
        r#""Unable to authenticate the request" err={:?}"#,
        format!("[invalid bearer token, {REFUSED}]")
    );
    assert_eq!(
        rows(&check(&golden(), &failing(&[("webhook.go", &token), ("authentication.go", &echo)]))),
        ["warning problem: the token webhook at 10.0.0.5:9443 could not be reached (connection refused)"]
    );
    let one_member = Log::healthy()
        .repeat((60..900).step_by(20), |log, at| log.etcd_dial(at, "connect: connection refused"));
    assert_eq!(check(&golden(), &one_member).verdict, Verdict::Warn);
    assert_eq!(check(&golden(), &one_member.replace("192.0.2.21", "127.0.0.1")).verdict, Verdict::Fail);
}

#[test]
fn what_stops_work_to_the_end_of_a_short_log_fails() {
    let kms = |log: Log| log.repeat([1, 2, 4, 8, 16], |log, at| log.error(at, KMS));
    assert_eq!(against_stock(&kms(Log::healthy().between(0.0, 3.0))).verdict, Verdict::Fail);
    let completed = kms(Log::healthy().between(0.0, 5.0));
    assert_eq!(against_stock(&completed).verdict, Verdict::Fail);
    assert_eq!(against_stock(&completed.info(45.0, "all is quiet")).verdict, Verdict::Warn);
}

#[test]
fn no_command_blesses_an_outage() {
    let sandbox = Sandbox::golden();
    let blocked =
        Log::healthy().without("billing").repeat(35..38, |log, at| log.webhook(at, "closed", "EOF"));
    sandbox.put("blocked.log", blocked.text()).put("broken.log", failing(&[("grpc_service.go", KMS)]).text());
    sandbox.run("learn broken.log -o new.yaml").refuses("stops writes or readiness");
    sandbox.run("check -b golden.yaml --follow --settle 0s broken.log").exits(1);
    for log in ["broken.log", "blocked.log"] {
        assert!(
            !sandbox.run(&format!("check -b golden.yaml {log}")).exits(1).out.contains("bootdiff accept")
        );
        sandbox.run(&format!("accept -b golden.yaml {log}")).refuses("--force");
    }
    sandbox.run("accept -b golden.yaml blocked.log --force").exits(0);
    sandbox.run("check -b golden.yaml blocked.log").exits(0);
}

#[test]
fn accept_takes_a_stop_by_force_and_says_what_goes_but_takes_no_two_versions() {
    let sandbox = Sandbox::golden();
    sandbox.put("short.log", Log::healthy().between(0.0, 25.0).text());
    sandbox
        .put("a.log", Log::healthy().text())
        .put("b.log", Log::healthy().replace("v1.34.3", "v1.34.4").on_day(9).text());
    sandbox.run("accept -b golden.yaml a.log b.log").refuses("different versions");
    assert!(!sandbox.run("check -b golden.yaml short.log").exits(1).out.contains("bootdiff accept"));
    let told = sandbox.run("accept -b golden.yaml short.log --force").exits(0).err;
    assert!(told.contains("this removes cert-manager, billing, shop"), "{told}");
}

#[test]
fn a_log_that_ends_early_is_one_row() {
    assert_eq!(rows(&check(&golden(), &Log::healthy().between(0.0, 40.2))).len(), 1);
    assert_eq!(rows(&check(&golden(), &Log::healthy().between(0.0, 19.85))).len(), 1);
}

#[test]
fn learned_text_is_no_pattern_and_a_written_one_is() {
    let with = |error: &'static str| Log::healthy().repeat([10, 20, 30], move |log, at| log.error(at, error));
    let (known, other) =
        (with("kube-system/foo: not ready"), with("kube-system/foo: not ready for the fire"));
    let baseline = learn(vec![known.clone(); 3]);
    assert_eq!(check(&baseline, &with("default/bar: not ready")).verdict, Verdict::Pass);
    assert_eq!(check(&baseline, &with("the disk: not ready")).verdict, Verdict::Warn);
    assert_eq!(check(&baseline, &other).verdict, Verdict::Warn);

    let catch_all = golden_with("known-problems: [{other: '*', times: 3}]");
    let report = bootdiff::compare(Some(&catch_all), &[known.run(), other.run()], CompareOptions::default());
    assert_eq!(report.verdict(), Verdict::Pass);
    assert!(report.notes[0].contains("excuses every unknown error"), "{:?}", report.notes);
}

#[test]
fn an_entry_from_before_callees_were_known_still_excuses() {
    let baseline = golden_with(
        "known-problems:\n- {other: Failed to make webhook authenticator request, times: 24}\n\
         - {auth: client credentials, cause: other, times: 24}",
    );
    let token = format!("Failed to make webhook authenticator request: {REFUSED}");
    let echo = format!(
        r#""Unable to authenticate the request" err={:?}"#,
        format!("[invalid bearer token, {REFUSED}]")
    );
    let log = failing(&[("webhook.go", &token), ("authentication.go", &echo)]);
    assert_eq!(check(&baseline, &log).verdict, Verdict::Pass);
}

#[test]
fn a_service_name_does_not_choose_the_advice() {
    let report =
        check(&golden(), &Log::healthy().webhook(21.0, "open", r#"service "certificate-guard" not found"#));
    assert_eq!(
        report.deviations[0].advice.as_deref(),
        Some("check that its service exists and has ready pods")
    );
}

#[test]
fn a_member_that_left_is_named_unless_it_came_back() {
    let members = |log: Log, at, list| {
        log.info(at, &format!(r#"Resetting endpoints for master service "kubernetes" to [{list}]"#))
    };
    let left = members(members(Log::healthy(), 10.0, "192.0.2.10 192.0.2.11"), 45.0, "192.0.2.10");
    assert_eq!(
        rows(&check(&golden(), &left)),
        ["warning problem: the apiserver at 192.0.2.11 left the cluster"]
    );
    assert_eq!(rows(&check(&golden(), &members(left, 48.0, "192.0.2.10 192.0.2.11"))), [""; 0]);
    let stopped = members(members(Log::healthy(), 10.0, "192.0.2.10").stop(60.0), 60.1, "");
    assert_eq!(rows(&check(&golden(), &stopped)), [""; 0]);
}

#[test]
fn a_full_range_explains_the_services_that_did_not_fit() {
    let addressed = |log: Log| {
        let mut log = log.replace("10.96.0.0/12", "10.96.0.0/29");
        let services = log.records.iter_mut().filter(|record| record.message.contains("RANDOM"));
        services.zip(2..).for_each(|(record, host)| {
            record.message = record.message.replace("10.100.0.RANDOM", &format!("10.96.0.{host}"))
        });
        log
    };
    let full = addressed(Log::healthy().without("storefront").service(45.0, "shop/cart"));
    let found = rows(&check(&golden_with("optional: {services: [shop/cart]}"), &full));
    assert_eq!(
        found[1],
        "error problem: the service range 10.96.0.0/29 is full: all its 6 addresses were handed out, which may have blocked shop"
    );
    assert_eq!(addressed(Log::healthy().without("storefront")).run().problems, []);
}

#[test]
fn a_feature_gate_counts_only_against_a_baseline_that_lists_them() {
    let gated =
        Log::healthy().info(0.0005, "Setting GA feature gate SidecarContainers=false. It will be removed");
    assert_eq!(
        rows(&check(&golden(), &gated)),
        ["error changed: feature gates changed from none to SidecarContainers=false"]
    );
    assert_eq!(check(&learn([gated.clone()]), &gated).verdict, Verdict::Pass);
    let unlisted =
        Baseline::from_yaml("old", &golden().to_yaml().replace("feature-gates: []\n", "")).unwrap();
    assert_eq!(check(&unlisted, &gated).deviations[0].severity, Severity::Info);
}

#[test]
fn stock_allows_for_emulation_and_for_what_is_unconfirmed() {
    let real = include_str!("../fixtures/lab/healthy-1.log");
    let judged = |text: String| {
        bootdiff::compare(None, &[one_run(text.as_bytes())], CompareOptions::default()).runs.remove(0)
    };
    let without = |group: &str| -> String {
        real.lines().filter(|line| !line.contains(group)).map(|line| format!("{line}\n")).collect()
    };
    assert_eq!(
        rows(&judged(without("GroupVersion resource.k8s.io"))),
        ["warning changed: v1.34.3 serves exactly the APIs of 1.33, as with --emulated-version=1.33"]
    );
    assert_eq!(judged(without("GroupVersion batch")).verdict, Verdict::Fail);
    for version in ["v1.36.1", "v1.37.0"] {
        assert_eq!(judged(real.replace("v1.34.3", version)).verdict, Verdict::Pass);
        assert_eq!(judged(without("GroupVersion batch").replace("v1.34.3", version)).verdict, Verdict::Fail);
    }
}

#[test]
fn a_row_has_its_proof_and_an_id_that_times_do_not_change() {
    let with = |at| Log::healthy().webhook(at, "open", "EOF");
    let [early, late] = [21.0, 33.0].map(|at| check(&golden(), &with(at)).deviations.remove(0));
    assert_eq!(early.id, late.id);
    assert_eq!(late.clock.unwrap().time_of_day(), "10:00:33.000");

    let sandbox = Sandbox::golden();
    sandbox.put("flat.log", with(33.0).text().replace('\n', " "));
    sandbox.run("check -b golden.yaml flat.log").prints("10:00:33.000");
    sandbox
        .run("check -v -b golden.yaml flat.log")
        .prints("logged Jun 1 10:00:33.000: Failed calling webhook");
}

fn only_row(log: &Log) -> bootdiff::Deviation {
    let mut report = check(&golden(), log);
    assert_eq!(report.deviations.len(), 1, "{:?}", rows(&report));
    report.deviations.remove(0)
}

#[test]
fn tokens_versions_and_keys_get_their_own_advice() {
    let token =
        |reason| format!(r#""Unable to authenticate the request" err="[invalid bearer token, {reason}]""#);
    for (file, error, advice) in [
        ("authentication.go", token("service account token is not valid yet"), "clock"),
        (
            "authentication.go",
            token("go-jose/jwt: validation failed, token issued in the future (iat)"),
            "clock",
        ),
        (
            "cacher.go",
            list("tills.acme.io", "request to convert CR from an invalid group/version: acme.io/v0"),
            "CRD",
        ),
        ("status.go", "failed to decrypt data: invalid padding on input".to_owned(), "every apiserver"),
    ] {
        let row = only_row(&failing(&[(file, &error)]));
        assert!(row.advice.as_ref().is_some_and(|text| text.contains(advice)), "{row:?}");
    }
}

#[test]
fn a_wait_that_is_logged_as_information_is_a_problem_after_minutes() {
    let bookmark = r#""Warning: event bookmark expired" err="awaiting required bookmark event for initial events stream""#;
    let trace = r#"Trace[1]: "List" url:/api/v1/pods (01-Jun-2025 10:00:00.000) (total time: 9000ms):"#;
    for message in [bookmark, trace] {
        let until = |end| Log::healthy().repeat((60..end).step_by(10), |log, at| log.info(at, message));
        assert_eq!(until(120).run().problems, []);
        let row = only_row(&until(300));
        assert!(row.severity == Severity::Warning && row.summary.contains("stalled"), "{row:?}");
    }
}

#[test]
fn a_client_that_hangs_up_is_no_slow_etcd() {
    let timeout = ("writers.go", "apiserver was unable to write a JSON response: http: Handler timeout");
    let status = |error| format!("apiserver received an error that is not an metav1.Status: {error}");
    assert_eq!(failing(&[("status.go", &status("context canceled")), timeout]).run().problems, []);
    let slow = failing(&[("status.go", &status("context deadline exceeded")), timeout]);
    assert!(only_row(&slow).summary.starts_with("requests timed out"));
}

#[test]
fn the_caches_that_fail_with_etcd_are_one_problem() {
    let errors = ["pods", "nodes", "secrets"].map(|resource| list(resource, "etcdserver: request timed out"));
    let run = failing(&errors.each_ref().map(|error| ("cacher.go", error.as_str()))).run();
    assert_eq!(run.problems.iter().map(|problem| &*problem.subject).collect::<Vec<_>>(), ["etcd"]);
}

#[test]
fn a_kill_after_an_error_names_that_error() {
    let rows = rows(&check(&golden(), &Log::healthy().error(60.0, "the disk is on fire").start(200.0)));
    let expected = "with no fatal error logged, as after a kill; its last error was: the disk is on fire";
    assert!(rows[0].ends_with(expected), "{rows:?}");
}
