//! Waivers and overrides apply to each finding, so neither they nor grouping can hide another fault.

use bootdiff::{Baseline, CompareOptions, Date, DeviationType, Severity, Verdict};
use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::logs::{Log, MUTATING, check, golden, golden_with, learn, rows};
use crate::sandbox::Sandbox;

#[track_caller]
fn verdict(yaml: &str, log: &Log) -> Verdict {
    check(&golden_with(yaml), log).verdict
}

fn refusing(log: Log) -> Log {
    log.repeat(35..38, |log, at| log.webhook(at, "closed", "connect: connection refused"))
}

fn crashed(log: Log, at: f64) -> Log {
    log.record(at, 'F', "hooks.go", r#"PostStartHook "x" failed: no"#)
}

#[test]
fn a_lowered_problem_does_not_hide_what_it_blocked() {
    let policy = "severity: {problem: info}";
    assert_eq!(verdict(policy, &refusing(Log::healthy())), Verdict::Pass);
    let report = check(&golden_with(policy), &refusing(Log::healthy().without("billing")));
    assert_eq!((report.verdict, report.deviations.len()), (Verdict::Fail, 1));
}

#[test]
fn a_lowered_count_does_not_hide_a_missing_resource() {
    let more = Log::healthy().group(20.1, "cilium.io v2");
    assert_eq!(verdict("severity: {count: info}", &more), Verdict::Pass);
    assert_eq!(verdict("severity: {count: info}", &more.without("ciliumendpoints")), Verdict::Fail);
}

#[test]
fn what_was_not_seen_cannot_be_lowered_and_the_report_says_so() {
    let baseline = golden_with("severity: {never-served: info, incomplete: warning, missing: info}");
    for log in [Log::empty().begin(0.0), Log::healthy().between(3.0, 99.0), Log::warm()] {
        let report = bootdiff::compare(Some(&baseline), &[log.run()], CompareOptions::default());
        assert_eq!(report.verdict(), Verdict::Fail);
        assert!(report.notes[0].starts_with("`severity` cannot lower never-served"), "{:?}", report.notes);
        assert!(report.notes[1].starts_with("`severity` cannot lower incomplete"), "{:?}", report.notes);
    }
}

#[test]
fn a_waiver_for_a_restart_covers_nothing_else() {
    let policy = "waivers: [{process: '*', reason: the manifest is patched}]\nseverity: {slow: error}";
    let restarted = |log: Log| log.stop(23.0).start(24.0).group(26.1, "cilium.io v2");
    assert_eq!(verdict(policy, &restarted(Log::healthy())), Verdict::Pass);
    assert_eq!(verdict(policy, &restarted(Log::healthy().group(20.1, "cilium.io v2"))), Verdict::Warn);
    assert_eq!(verdict(policy, &crashed(restarted(Log::healthy()), 60.0)), Verdict::Fail);
    assert_eq!(verdict(policy, &restarted(Log::healthy().shift(30.0..99.0, 900.0))), Verdict::Fail);
}

#[test]
fn a_waived_upgrade_covers_its_defaults_and_no_other_change() {
    let old = learn(vec![Log::healthy().replace("v1.34.3", "v1.33.4"); 3]).to_yaml();
    let old = Baseline::from_yaml("old", &format!("{old}waivers: [{{version: v1.34.*, reason: rolling}}]"))
        .unwrap();
    let upgraded = Log::healthy().group(1.3, "resource.k8s.io v1");
    assert_eq!(check(&old, &upgraded).verdict, Verdict::Pass);
    assert_eq!(check(&old, &upgraded.group(1.4, "batch v2")).verdict, Verdict::Fail);
}

#[test]
fn a_waived_newcomer_does_not_stand_in_for_what_is_missing() {
    let log = Log::healthy().replace("shop/storefront", "e2e-1/storefront");
    assert_eq!(verdict("waivers: [{service: e2e-*/*, reason: smoke tests}]", &log), Verdict::Fail);
}

#[test]
fn the_caller_may_say_what_day_it_is() {
    let baseline = golden_with("waivers: [{service: debug/*, reason: for now, until: 2020-01-31}]");
    let on = |month, day| {
        let mut options = CompareOptions::default();
        options.today = Date::new(2020, month, day).ok();
        bootdiff::compare(Some(&baseline), &[Log::healthy().service(60.0, "debug/shell").run()], options)
            .verdict()
    };
    assert_eq!([on(1, 31), on(2, 1)], [Verdict::Pass, Verdict::Fail]);
}

#[test]
fn services_missing_all_over_may_be_one_member_and_are_accepted_by_force() {
    let with_more = |log: Log| log.service(20.1, "kube-system/hubble-peer");
    let sandbox = Sandbox::new();
    sandbox.put("golden.yaml", learn(vec![with_more(Log::healthy()); 3]).to_yaml());
    sandbox.put("a.log", Log::healthy().without("cert-manager/webhook").without("ledger").text());
    sandbox.run("check -b golden.yaml a.log").exits(1).prints("this may be one of several apiservers");
    sandbox.run("notes golden.yaml a.log --force").exits(0).prints("ledger");
    sandbox.run("accept -b golden.yaml a.log --force").exits(0);
    sandbox.run("check -b golden.yaml a.log").exits(0);
}

#[test]
fn a_row_points_at_the_line_that_asks_and_not_at_one_that_reads_the_same() {
    let yaml = "schema: 1\nstages:\n- name: shop/storefront\n- name: shop\n  services:\n  - shop/storefront\n\
                addresses:\n  kube-system/kube-dns: 10.96.0.53\noptional: {services: ['*'], crds: ['*'], apis: ['*']}";
    let report = check(&Baseline::from_yaml("b.yaml", yaml).unwrap(), &Log::healthy().without("storefront"));
    let errors = report.deviations.iter().filter(|row| row.severity == Severity::Error);
    let lines = errors.map(|row| (row.kind, row.baseline_file.as_deref(), row.baseline_line)).collect_vec();
    assert_eq!(
        lines,
        [
            (DeviationType::Missing, Some("b.yaml"), Some(6)),
            (DeviationType::Changed, Some("b.yaml"), Some(8))
        ]
    );
}

#[test]
fn the_library_reaches_what_the_json_has() {
    let report = check(&golden(), &Log::healthy().replace("storefront", "web"));
    assert_eq!(rows(&report).len(), 1);
    let row = &report.deviations[0];
    assert_eq!(
        (row.pointer.line, row.stage.as_deref(), row.expected.as_deref(), row.found.as_deref()),
        (Some(25), Some("shop"), Some("storefront"), Some("web"))
    );
}

#[test]
fn a_baseline_is_validated_however_it_is_read() {
    for yaml in [
        "schema: 1\nstages: []",
        "schema: 2\nstages: [{name: a}]",
        "schema: 1\nstages: [{name: a}]\nwaivers: [{reason: r}]",
    ] {
        assert!(serde_yaml::from_str::<Baseline>(yaml).is_err(), "{yaml}");
    }
}

/// No fault removes what another one adds or changes.
const FAULTS: &[fn(Log) -> Log] = &[
    // First, so that the second start has the other faults too.
    |log| log.stop(23.0).start(24.0).group(26.1, "cilium.io v2"),
    |log| log.without("cert-manager/webhook"),
    |log| log.without("billing"),
    |log| log.without("storefront"),
    |log| log.without("ciliumendpoints"),
    |log| log.without("jobs.batch"),
    |log| log.without("batch v1"),
    |log| log.service(10.0, "debug/shell"),
    |log| log.group(20.1, "cilium.io v2"),
    |log| log.replace(MUTATING, "NodeRestriction,NamespaceLifecycle,LimitRanger"),
    |log| log.replace("v1.34.3", "v1.34.4"),
    |log| log.replace("10.96.0.10", "10.96.0.53"),
    refusing,
    |log| log.repeat([25, 32, 39], |log, at| log.etcd_dial(at, "connect: connection refused")),
    |log| crashed(log, 55.0),
    // Last, since it moves what the others add.
    |log| log.shift(30.0..99.0, 60.0),
];

const WAIVERS: &[&str] = &[
    "service: cert-manager/*",
    "service: '*'",
    "crd: cilium.io/*",
    "crd: billing*",
    "api: batch/*",
    "resource: '*'",
    "stage: shop",
    "stage: cert-manager",
    "plugin: '*'",
    "version: '*'",
    "process: '*'",
    "webhook: guard.*",
    "problem: '*'",
];

fn policy() -> impl Strategy<Value = String> {
    let types =
        "never-served incomplete restart stopped-early missing changed unexpected problem count order slow";
    let severity = prop::sample::select(&["info", "info", "warning", "error"][..]);
    let overrides =
        prop::collection::btree_map(prop::sample::select(types.split(' ').collect_vec()), severity, 0..9);
    (prop::sample::subsequence(WAIVERS, 0..7), overrides).prop_map(|(waivers, overrides)| {
        let waivers = waivers.iter().map(|waiver| format!("{{{waiver}, reason: r}}")).join(", ");
        let overrides = overrides.iter().map(|(kind, severity)| format!("{kind}: {severity}")).join(", ");
        format!("waivers: [{waivers}]\nseverity: {{{overrides}}}")
    })
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn adding_a_fault_never_improves_a_verdict(
        policy in policy(),
        faults in prop::sample::subsequence((0..FAULTS.len()).collect_vec(), 2..5),
    ) {
        let baseline = golden_with(&policy);
        let verdict = |without: Option<usize>| {
            let faults = faults.iter().filter(|&&fault| Some(fault) != without);
            check(&baseline, &faults.fold(Log::healthy(), |log, &fault| FAULTS[fault](log))).verdict
        };
        let with_all = verdict(None);
        for &fault in &faults {
            prop_assert!(with_all >= verdict(Some(fault)), "fault {fault} improved it to {with_all:?}");
        }
    }
}
