//! Waivers.

use bootdiff::{CompareOptions, Severity, Verdict};

use crate::logs::{Log, check, golden_with, rows, rows_from};
use crate::objects::dump;
use crate::sandbox::Sandbox;

fn notes(waiver: &str, log: &Log) -> Vec<String> {
    bootdiff::compare(
        Some(&golden_with(&format!("waivers: [{waiver}]"))),
        &[log.run()],
        CompareOptions::default(),
    )
    .notes
}

#[test]
fn a_waived_item_stays_as_info_and_does_not_hide_its_neighbour() {
    let baseline = golden_with("waivers: [{service: e2e-*/*, reason: smoke tests, until: 9999-01-01}]");
    let report = check(&baseline, &Log::healthy().service(60.0, "e2e-1/web").service(60.1, "debug/shell"));
    let expected = [
        "error unexpected: service debug/shell is not in the baseline",
        "info unexpected: not in the baseline: service e2e-1/web",
    ];
    assert_eq!(rows_from(&report, Severity::Info), expected);
    assert_eq!(report.deviations[1].waived.as_deref(), Some("smoke tests (until 9999-01-01)"));
}

#[test]
fn a_waived_group_covers_its_resources() {
    assert_eq!(
        check(
            &golden_with("waivers: [{crd: cilium.io/*, reason: kubenet here}]"),
            &Log::healthy().without("cilium")
        )
        .verdict,
        Verdict::Pass
    );
}

#[test]
fn a_waiver_for_a_stage_covers_its_time_and_not_its_absence() {
    let baseline = golden_with("waivers: [{stage: cert-manager, reason: its images are slow to pull}]");
    let slow = Log::healthy().shift(30.0..99.0, 60.0);
    assert_eq!(
        [&golden_with(""), &baseline].map(|it| check(it, &slow).verdict),
        [Verdict::Warn, Verdict::Pass]
    );
    assert_eq!(check(&baseline, &Log::healthy().without("cert-manager")).verdict, Verdict::Fail);
}

#[test]
fn a_waiver_for_a_new_name_does_not_cover_the_loss_of_the_old_one() {
    let baseline = golden_with("waivers: [{service: shop/debug-*, reason: people make these}]");
    assert_eq!(check(&baseline, &Log::healthy().replace("storefront", "debug-1")).verdict, Verdict::Fail);
}

#[test]
fn a_waiver_for_failed_calls_or_for_a_group_covers_no_change_to_an_object() {
    let sandbox = Sandbox::new();
    sandbox.put("old.yaml", dump()).run("learn old.yaml -o golden.yaml").exits(0);
    let waivers = "waivers: [{webhook: '*', reason: they start late}, {crd: '*', reason: counts vary}]";
    sandbox.put("golden.yaml", sandbox.get("golden.yaml") + waivers);
    for (from, to) in [("failurePolicy: Fail", "failurePolicy: Ignore"), ("renewBefore:", "renewAhead:")] {
        sandbox.put("new.yaml", dump().replace(from, to)).run("check -b golden.yaml new.yaml").exits(1);
    }
}

#[test]
fn a_waived_problem_does_not_cover_what_it_blocked() {
    let (baseline, log) = (
        golden_with("waivers: [{webhook: guard.*, reason: starts late}]"),
        Log::healthy().webhook(35.0, "closed", "EOF"),
    );
    assert_eq!(rows(&check(&baseline, &log)), [""; 0]);
    assert_eq!(check(&baseline, &log.without("billing")).verdict, Verdict::Fail);
}

#[test]
fn an_expired_waiver_stops_applying_and_says_so() {
    let (waiver, log) = (
        "{service: debug/*, reason: for now, until: 2020-01-31}",
        Log::healthy().service(60.0, "debug/shell"),
    );
    assert_eq!(check(&golden_with(&format!("waivers: [{waiver}]")), &log).verdict, Verdict::Fail);
    assert_eq!(
        notes(waiver, &log),
        ["the waiver for service debug/* expired on 2020-01-31, and no longer applies"]
    );
}

#[test]
fn a_waiver_is_called_unused_only_after_many_runs() {
    let baseline = golden_with("waivers: [{stage: shop, reason: flaky}]");
    let notes = |runs| {
        bootdiff::compare(Some(&baseline), &vec![Log::healthy().run(); runs], Default::default()).notes
    };
    assert_eq!(notes(1), [""; 0]);
    assert_eq!(notes(10), ["none of these 10 runs needed the waiver for stage shop"]);
}
