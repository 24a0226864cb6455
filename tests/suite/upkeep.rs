//! Keeping a baseline true over time: `learn --update`, flaky things, and changes made on branches.

use crate::logs::Log;
use crate::sandbox::Sandbox;

fn put_runs(sandbox: &Sandbox, log: &Log) {
    for day in 1..=4 {
        sandbox.put(&format!("runs/{day}.log"), log.clone().on_day(day).text());
    }
}

fn rows(sandbox: &Sandbox, log: &Log) -> Vec<String> {
    let report = sandbox.put("a.log", log.text()).run("check -b golden.yaml a.log --format json").json();
    let rows = report["runs"][0]["deviations"].as_array().unwrap().iter();
    rows.map(|row| ["severity", "type"].map(|key| row[key].as_str().unwrap()).join(" ")).collect()
}

fn accept(sandbox: &Sandbox, log: &Log, flags: &str) {
    sandbox.put("a.log", log.text()).run(&format!("accept -b golden.yaml a.log {flags}")).exits(0);
}

#[test]
fn an_update_narrows_what_was_measured_and_keeps_what_was_written() {
    let sandbox = Sandbox::golden();
    let by_hand = "# Ours.\nwaivers:\n- {service: e2e/*, reason: smoke tests}  # reviewed\ndeadlines: [{crd: cilium.io/*, by: 90s}]\nknown-problems:\n- {apiservice: 'metrics*'}\n";
    let written = sandbox.get("golden.yaml").replace("name: Cilium", "name: the network  # first") + by_hand;
    sandbox.put("golden.yaml", &written);
    let bad_night = Log::healthy().shift(30.0..99.0, 200.0).group(20.1, "cilium.io v2");
    let bad_night = bad_night.repeat(21..25, |log, at| log.webhook(at, "open", "EOF"));
    accept(&sandbox, &bad_night, "");
    assert_eq!(rows(&sandbox, &bad_night), [""; 0]);

    put_runs(&sandbox, &Log::healthy());
    let widened = sandbox.get("golden.yaml");
    sandbox.run("learn --update golden.yaml runs --dry-run").exits(0).prints("@@");
    assert_eq!(sandbox.get("golden.yaml"), widened);
    sandbox.run("learn --update golden.yaml runs").exits(0);
    assert_eq!(sandbox.get("golden.yaml"), written.replace("learned-from: 3", "learned-from: 4"));
    assert_eq!(sandbox.run("learn --update golden.yaml runs").exits(0).out, "");
}

#[test]
fn an_update_leaves_the_inventory_to_accept_and_refuses_a_bad_run() {
    let sandbox = Sandbox::golden();
    put_runs(&sandbox, &Log::healthy().without("cilium").service(70.0, "debug/shell"));
    let told = sandbox.run("learn --update golden.yaml runs").exits(0).err;
    assert_eq!(told.matches("left for `bootdiff accept`").count(), 2, "{told}");
    assert_eq!(rows(&sandbox, &Log::healthy()), [""; 0]);

    let before = sandbox.get("golden.yaml");
    sandbox.put("a.log", Log::empty().begin(0.0).text()).run("learn --update golden.yaml a.log").exits(2);
    sandbox.put("a.log", Log::warm().text()).run("learn --update golden.yaml a.log").refuses("fresh starts");
    assert_eq!(sandbox.get("golden.yaml"), before);
}

#[test]
fn a_stage_from_one_run_says_so_until_more_have_timed_it() {
    let sandbox = Sandbox::golden();
    let with_audit = |at| Log::healthy().service(at, "audit/sink");
    accept(&sandbox, &with_audit(97.15), "");
    assert!(
        sandbox.get("golden.yaml").contains("- name: audit\n  takes: 47.2s\n  learned-from: 1\n"),
        "{}",
        sandbox.get("golden.yaml")
    );
    assert_eq!(rows(&sandbox, &with_audit(160.0)), ["info slow"]);
    assert_eq!(rows(&sandbox, &with_audit(10.0)), ["warning order"]);

    put_runs(&sandbox, &with_audit(97.0));
    sandbox.run("learn --update golden.yaml runs").exits(0).prints("-  learned-from: 1");
    assert_eq!(rows(&sandbox, &with_audit(160.0)), ["warning slow"]);
}

#[test]
fn two_branches_merge_in_either_order() {
    let sandbox = Sandbox::golden();
    let trunk = sandbox.get("golden.yaml");
    let added = ["audit/sink", "mail/relay"].map(|service| {
        accept(sandbox.put("golden.yaml", &trunk), &Log::healthy().service(60.0, service), "");
        sandbox.get("golden.yaml").strip_prefix(&trunk).unwrap().to_owned()
    });
    let both = |audit, mail| Log::healthy().service(audit, "audit/sink").service(mail, "mail/relay");
    sandbox.put("golden.yaml", trunk + &added.concat());
    assert_eq!(rows(&sandbox, &both(70.0, 60.0)), [""; 0]);
    assert_eq!(rows(&sandbox, &both(60.0, 70.0)), [""; 0]);

    put_runs(&sandbox, &both(70.0, 60.0));
    sandbox.run("learn --update golden.yaml runs").exits(0);
    assert_eq!(rows(&sandbox, &both(70.0, 60.0)), [""; 0]);
    assert_eq!(rows(&sandbox, &both(60.0, 70.0)), ["warning order"]);
}

#[test]
fn what_is_accepted_as_optional_may_come_and_go() {
    for flaky in [
        Log::healthy().without("manager/webhook"),
        Log::healthy().without("cilium"),
        Log::healthy().service(60.0, "debug/shell"),
        Log::healthy().replace("storefront", "web"),
        Log::healthy().replace("NodeRestriction", "AlwaysPullImages"),
        Log::healthy().replace("v1.34.3", "v1.34.4"),
    ] {
        let sandbox = Sandbox::golden();
        accept(&sandbox, &flaky, "--optional");
        assert_eq!(rows(&sandbox, &flaky), [""; 0]);
        assert_eq!(rows(&sandbox, &Log::healthy()), [""; 0]);
    }
}

#[test]
fn an_emptied_stage_stays_if_a_person_named_it() {
    let sandbox = Sandbox::golden();
    let learned = sandbox.get("golden.yaml");
    for (name, stays) in [
        ("shop and checkout (ask team X)", true),
        ("shop (ask team X)", true),
        ("shop and checkout", true),
        ("shop", false),
        ("shop (storefront)", false),
    ] {
        sandbox.put("golden.yaml", learned.replace("name: shop", &format!("name: {name}")));
        accept(&sandbox, &Log::healthy().without("storefront"), "");
        assert_eq!(sandbox.get("golden.yaml").contains(&format!("name: {name}")), stays, "{name}");
    }
}
