//! Slowdowns are told from noise: before and after with `diff`, and in one run with `check`.

use bootdiff::{Baseline, DeviationType, Severity};
use serde_json::Value;

use crate::logs::{self, Log, check, rows};
use crate::nights::{self, Nights};
use crate::sandbox::Sandbox;

fn only(slower: &'static str, factor: f64) -> impl Fn(usize, &str) -> f64 {
    move |_, name| if name == slower { factor } else { 1.0 }
}

fn sides(nights: &mut Nights, [old, new]: [usize; 2], slower: impl Fn(usize, &str) -> f64) -> Sandbox {
    let sandbox = Sandbox::new();
    nights::put(&sandbox, "old", &nights.many(old, |_, _| 1.0));
    nights::put(&sandbox, "new", &nights.many(new, slower));
    sandbox
}

/// `verdict stage` for each row of the table that moved.
fn moved(sandbox: &Sandbox, sides: &str, code: i32) -> Vec<String> {
    let report = sandbox.run(&format!("diff {sides} --fail-on warning --format json")).exits(code).json();
    let rows = report["timing"].as_array().unwrap().iter().filter(|row| row["verdict"] != "same");
    rows.map(|row: &Value| format!("{} {}", row["verdict"].as_str().unwrap(), row["stage"].as_str().unwrap()))
        .collect()
}

fn golden(nights: &mut Nights) -> Baseline {
    logs::learn(nights.many(5, |_, _| 1.0))
}

#[test]
fn like_sides_are_the_same() {
    for seed in 0..20 {
        let runs = [[5, 5], [3, 3], [1, 1], [2, 6]][seed as usize % 4];
        let sandbox = sides(&mut Nights::new(seed), runs, |_, _| 1.0);
        assert_eq!(moved(&sandbox, "old new", 0), [""; 0], "seed {seed}");
    }
}

#[test]
fn one_longer_wait_is_one_row_and_a_warning() {
    for seed in 0..15 {
        let stage = ["ledger", "charts", "shop"][seed as usize % 3];
        let sandbox = sides(&mut Nights::new(seed), [5, 5], only(stage, 1.6));
        assert_eq!(moved(&sandbox, "old new", 1), [format!("slower {stage}")], "seed {seed}");
    }
}

#[test]
fn a_faster_side_is_no_warning() {
    assert_eq!(moved(&sides(&mut Nights::new(1), [5, 5], only("shop", 0.5)), "old new", 0), ["faster shop"]);
}

#[test]
fn a_shift_of_a_few_seconds_does_not_count() {
    assert_eq!(moved(&sides(&mut Nights::new(1), [5, 5], only("queue", 1.8)), "old new", 0), [""; 0]);
}

#[test]
fn a_slower_host_moves_only_the_total() {
    let sandbox = sides(&mut Nights::new(2), [5, 5], |_, _| 1.8);
    assert_eq!(moved(&sandbox, "old new", 1), ["slower total"]);
}

#[test]
fn a_fixed_timer_is_not_slower_because_all_else_got_faster() {
    let sandbox = sides(&mut Nights::new(3), [5, 5], |_, name| if name == "shop" { 1.0 } else { 0.5 });
    assert_eq!(moved(&sandbox, "old new", 0), ["faster total"]);
}

#[test]
fn runs_after_the_fortieth_count() {
    let sandbox = sides(&mut Nights::new(4), [10, 50], only("shop", 1.6));
    sandbox.run("diff old new").exits(0).prints("of 50 runs");
}

#[test]
fn one_stalled_run_among_many_is_still_told() {
    let sandbox = sides(
        &mut Nights::new(5),
        [5, 5],
        |night, name| if (night, name) == (2, "charts") { 20.0 } else { 1.0 },
    );
    sandbox.run("diff old new --fail-on warning").exits(1).prints("in 1 run: new/build-074.log");
}

#[test]
fn a_side_that_stopped_early_is_not_faster() {
    let sandbox = sides(&mut Nights::new(6), [5, 0], |_, _| 1.0);
    sandbox.put("new/a.log", Nights::new(7).next(|_| 1.0).between(0.0, 100.0).text());
    assert_eq!(moved(&sandbox, "old new", 1), [""; 0]);
}

#[test]
fn a_baseline_as_the_old_side_keeps_its_waivers() {
    let mut nights = Nights::new(8);
    nights.retries = 0.0;
    let sandbox = sides(&mut nights, [5, 5], only("shop", 1.8));
    sandbox.run("learn old -o old.yaml").exits(0);
    assert_eq!(moved(&sandbox, "old.yaml new", 1), ["slower shop"]);
    sandbox.put("old.yaml", sandbox.get("old.yaml") + "waivers: [{stage: shop, reason: a slow mirror}]\n");
    assert_eq!(moved(&sandbox, "old.yaml new", 0), ["slower shop"]);
}

#[test]
fn every_format_has_the_table() {
    let sandbox = sides(&mut Nights::new(9), [5, 5], only("ledger", 1.6));
    insta::assert_snapshot!(sandbox.run("diff old new").exits(0).out);
    for format in ["json", "markdown", "junit", "github", "html"] {
        let output = sandbox.run(&format!("diff old new --fail-on warning --format {format}")).exits(1);
        let output = output.prints("the wait between queue and ledger");
        match format {
            "junit" => _ = output.prints("<failure"),
            "json" => jsonschema::validate(&sandbox.run("schema report").json(), &output.json()).unwrap(),
            _ => _ = output.prints("FAIL"),
        }
    }
}

#[test]
fn notes_tell_the_time_only_when_it_really_moved() {
    let time = |factor| {
        sides(&mut Nights::new(10), [5, 5], move |_, _| factor).run("notes old new --format json").json()["bring_up"].clone()
    };
    assert!(time(1.1).is_null());
    assert!(time(1.5)["to"].as_f64() > time(1.5)["from"].as_f64());
}

#[test]
fn check_is_seldom_wrong_about_the_whole() {
    let (mut false_alarms, mut missed) = (0, 0);
    for seed in 0..60 {
        let mut nights = Nights::new(seed);
        let baseline = golden(&mut nights);
        false_alarms += rows(&check(&baseline, &nights.next(|_| 1.0))).len();
        let slow = rows(&check(&baseline, &nights.next(|_| 1.8)));
        missed += usize::from(
            !matches!(&slow[..], [only] if only.starts_with("warning slow: the whole bring-up took")),
        );
    }
    assert!(false_alarms <= 1 && missed <= 1, "{false_alarms} false alarms, {missed} missed");
}

#[test]
fn a_row_names_both_ends_of_a_wait() {
    let mut nights = Nights::new(1);
    let report = check(&golden(&mut nights), &nights.next(|name| only("search", 6.0)(0, name)));
    assert!(
        report.deviations[0].summary.starts_with("the wait between login and search took"),
        "{:?}",
        rows(&report)
    );
    assert_eq!(report.deviations.len(), 1);
}

#[test]
fn a_stages_tolerance_holds_against_the_baselines() {
    let yaml = logs::golden().to_yaml().replace("- name: shop\n", "- name: shop\n  tolerance: 500%\n")
        + "tolerance: 25%\n";
    let baseline = Baseline::from_yaml("golden.yaml", &yaml).unwrap();
    assert_eq!(rows(&check(&baseline, &Log::healthy().shift(45.0..60.0, 40.0))), [""; 0]);
    let row = &check(&baseline, &Log::healthy().shift(25.0..60.0, 4.0)).deviations[0];
    assert_eq!(
        (row.kind, row.severity, row.stage.as_deref()),
        (DeviationType::Slow, Severity::Warning, Some("cert-manager"))
    );
    let refusal = Baseline::from_yaml("golden.yaml", &yaml.replace("25%", "0.25")).unwrap_err().to_string();
    assert!(refusal.contains("such as 25%"), "{refusal}");
}

#[test]
fn a_run_that_is_slow_throughout_can_be_accepted() {
    let sandbox = sides(&mut Nights::new(11), [5, 1], |_, _| 1.8);
    sandbox.run("learn old -o golden.yaml").exits(0);
    sandbox.run("check -b golden.yaml new --fail-on warning").exits(1);
    sandbox.run("accept -b golden.yaml new").exits(0);
    sandbox.run("check -b golden.yaml new old --fail-on warning").exits(0);
}

#[test]
fn the_wide_ranges_of_many_runs_do_not_hide_a_slow_whole() {
    let mut nights = Nights::new(12);
    nights.retries = 0.1;
    let baseline = logs::learn(nights.many(25, |_, _| 1.0));
    nights.retries = 0.0;
    assert_eq!(rows(&check(&baseline, &nights.next(|_| 1.9))).len(), 1);
}

#[test]
fn the_picture_shows_when_each_component_was_ready() {
    let page = crate::objects::recorded().run("check runs/pods-unready --format html");
    page.prints("from installed to ready").prints(", ready at +").prints(", not ready");
}
