//! What `learn` writes, and what it refuses.

use bootdiff::Verdict;

use crate::evidence::platform::Audit;
use crate::logs::{Log, check, golden, learn};
use crate::sandbox::Sandbox;

fn sandbox(logs: &[Log]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (log, day) in logs.iter().zip(1..) {
        sandbox.put(&format!("runs/{day}.log"), log.clone().on_day(day).text());
    }
    sandbox
}

#[test]
fn the_file_has_stages_and_no_random_address() {
    insta::assert_snapshot!(golden().to_yaml());
}

#[test]
fn things_that_race_share_a_stage() {
    let baseline = learn([Log::healthy(), Log::healthy(), Log::healthy().shift(30.0..32.0, -15.0)]).to_yaml();
    let stage = baseline.split("- name: ").find(|stage| stage.contains("cilium.io/v2")).unwrap();
    assert!(stage.contains("cert-manager.io/v1"), "{baseline}");
}

#[test]
fn a_stage_has_one_name_whichever_of_its_components_wins_the_race() {
    let names = |cart: f64, audit: f64, smoke: &str| {
        let log = Log::healthy().service(100.0 + cart, "cart/web").service(100.0 + audit, "audit/sink");
        let baseline = learn([log.service(200.0, &format!("smoke-{smoke}/echo"))]).to_yaml();
        baseline
            .lines()
            .filter_map(|line| line.strip_prefix("- name: "))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let first = names(0.0, 0.4, "f78pl");
    assert_eq!(first, names(0.5, 0.0, "t48jl"));
    assert_eq!(first[first.len() - 2..], ["audit", "smoke-*"]);
}

#[test]
fn generated_names_become_a_required_pattern() {
    let with = |suffix: &str| Log::healthy().service(50.1, &format!("shop/edge-{suffix}"));
    let baseline = learn(["e41e7b31", "09c2d6fa", "7b30c1e4"].map(with));
    assert!(baseline.to_yaml().contains("- shop/edge-*\n"));
    assert_eq!(
        [with("2d84be90"), Log::healthy()].map(|log| check(&baseline, &log).verdict),
        [Verdict::Pass, Verdict::Fail]
    );
    assert_eq!(check(&learn([with("e41e7b31")]), &with("2d84be90")).verdict, Verdict::Pass);
}

#[test]
fn what_becomes_optional_is_named_with_the_runs_that_lack_it() {
    let output =
        sandbox(&[Log::healthy(), Log::healthy().without("storefront")]).run("learn runs -o b.yaml").exits(0);
    assert!(
        output.err.contains("optional, since absent from runs/2.log: service shop/storefront"),
        "{}",
        output.err
    );
}

#[test]
fn a_broken_run_teaches_nothing() {
    for (log, why) in [
        (Log::empty().begin(0.0), "never served"),
        (Log::healthy().record(55.0, 'F', "hooks.go", "out of luck"), "it crashed"),
        (Log::healthy().between(3.0, 99.0), "its start is cut off"),
        (Log::warm(), "some are restarts of an existing cluster"),
    ] {
        let sandbox = sandbox(&[Log::healthy(), log]);
        sandbox.run("learn runs -o b.yaml").refuses(why);
        assert!(!sandbox.path("b.yaml").exists());
    }
}

#[test]
fn unlike_runs_get_a_command_for_each_group() {
    let sandbox = sandbox(&[Log::healthy(), Log::healthy().between(0.0, 25.0), Log::healthy()]);
    sandbox
        .run("learn runs -o b.yaml")
        .refuses("bootdiff learn runs/1.log runs/3.log -o group-1.yaml")
        .refuses("bootdiff learn runs/2.log -o");
    sandbox.run("learn runs -o b.yaml --allow-mixed").exits(0);
}

#[test]
fn a_run_whose_clock_jumped_by_years_is_refused() {
    let audit = Audit::new().add("x create services a/web 201").text();
    let sandbox = Sandbox::new();
    sandbox.put("right.log", &audit).put("jumped.log", audit.replacen("2025-", "1970-", 1));
    sandbox.run("learn right.log -o b.yaml").exits(0);
    for command in ["learn --force -o", "learn --update", "accept -b"] {
        sandbox.run(&format!("{command} b.yaml jumped.log")).refuses("more than a year");
    }
    sandbox.run("learn jumped.log --window 1h --force -o b.yaml").exits(0);
    sandbox.run("check -b b.yaml jumped.log").exits(0);
}

#[test]
fn no_file_is_lost() {
    let sandbox = sandbox(&[Log::healthy()]);
    sandbox.put("b.yaml", "mine").run("learn runs -o b.yaml").refuses("pass --force");
    sandbox.run("learn runs -o runs/../runs/1.log --force").refuses("one of the inputs");
    sandbox.run("check runs --report json=runs/1.log").refuses("one of the inputs");
    assert_eq!(
        (sandbox.get("b.yaml"), sandbox.get("runs/1.log")),
        ("mine".to_owned(), Log::healthy().text())
    );
    sandbox.run("learn runs -o b.yaml --force").exits(0);
    sandbox.run("check -b b.yaml runs").exits(0);
}

#[test]
fn a_components_neighbouring_stages_are_one_unless_both_are_long_waits() {
    let log = Log::healthy()
        .group(80.0, "pxc.percona.com v1")
        .service(84.0, "openstack/percona-operator")
        .service(170.0, "openstack/percona-haproxy")
        .service(175.0, "openstack/keystone-api");
    let yaml = bootdiff::learn(&[log.run()], &Default::default()).unwrap().baseline.to_yaml();
    for stage in ["Percona\n  takes: 34.0s\n", "Percona (haproxy)\n  takes: 1m26s\n", "Keystone\n"] {
        assert!(yaml.contains(&format!("- name: {stage}")), "{yaml}");
    }
}
