//! `trend` finds what was planted in a history, and nothing else.

use serde_json::Value;

use crate::logs::Log;
use crate::nights::{self, Nights};
use crate::sandbox::Sandbox;

fn sandbox(logs: &[Log]) -> Sandbox {
    let sandbox = Sandbox::new();
    nights::put(&sandbox, "nights", logs);
    sandbox
}

fn trend(logs: &[Log]) -> Value {
    sandbox(logs).run("trend nights --format json").exits(0).json()
}

/// Each finding's type, what it is about, and the night on which it first shows.
fn findings(logs: &[Log]) -> Vec<(String, usize)> {
    let night =
        |run: &Value| (0..logs.len()).position(|night| *run == nights::name("nights", night)).unwrap();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let finding =
        |row: &Value| (format!("{} {}", text(&row["type"]), text(&row["what"])), night(&row["run"]));
    trend(logs)["findings"].as_array().unwrap().iter().map(finding).collect()
}

#[track_caller]
fn finds(logs: &[Log], expected: &[(&str, usize)], within: usize) {
    let found = findings(logs);
    let is_it = |(found, planted): (&(String, usize), &(&str, usize))| {
        found.0 == planted.0 && found.1.abs_diff(planted.1) <= within
    };
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_it), "{found:?}");
}

fn factor(applies: bool, factor: f64) -> f64 {
    if applies { factor } else { 1.0 }
}

/// Edits each night, given its number.
fn edited(count: usize, edit: impl Fn(usize, Log) -> Log) -> Vec<Log> {
    Nights::new(1)
        .many(count, |_, _| 1.0)
        .into_iter()
        .enumerate()
        .map(|(night, log)| edit(night, log))
        .collect()
}

#[test]
fn quiet_histories_have_no_finding_however_noisy() {
    for seed in 0..12 {
        let mut nights = Nights::new(seed);
        nights.noise = [0.02, 0.08, 0.2][seed as usize % 3];
        finds(&nights.many(50, |_, _| 1.0), &[], 0);
    }
}

#[test]
fn runs_are_in_the_order_of_their_clocks_across_new_year() {
    let trend = trend(&Nights::new(1).many(40, |_, _| 1.0));
    let names: Vec<_> = trend["runs"].as_array().unwrap().iter().map(|run| run["name"].clone()).collect();
    assert_eq!(names, (0..40).map(|night| nights::name("nights", night)).collect::<Vec<_>>());
}

#[test]
fn a_step_is_found_with_its_night() {
    for seed in 0..8 {
        let first = 8 + 4 * seed as usize;
        let logs = Nights::new(seed).many(50, |night, name| factor(name == "ledger" && night >= first, 1.5));
        finds(&logs, &[("step ledger", first)], 2);
    }
}

#[test]
fn a_slowdown_that_was_mended_is_two_steps() {
    let logs =
        Nights::new(3).many(60, |night, name| factor(name == "shop" && (25..35).contains(&night), 1.6));
    finds(&logs, &[("step shop", 25), ("step shop", 35)], 1);
    assert_eq!(trend(&logs)["findings"][1]["severity"], "info");
}

#[test]
fn three_nights_are_enough_only_for_what_no_retry_explains() {
    let history =
        |by| Nights::new(4).many(30, move |night, name| factor(name == "search" && night >= 27, by));
    finds(&history(3.0), &[("step search", 27)], 0);
    finds(&history(1.6), &[], 0);
}

#[test]
fn a_drift_is_one_finding_also_when_it_begins_late() {
    for (seed, first) in [(0, 0), (1, 0), (2, 0), (3, 25), (4, 25)] {
        let slower = |night: usize, name: &str| {
            factor(name == "charts", 1.025f64.powi(night.saturating_sub(first) as i32))
        };
        finds(&Nights::new(seed).many(60, slower), &[("drift charts", first)], 8);
    }
}

#[test]
fn a_slower_host_is_one_step_of_the_whole() {
    finds(&Nights::new(5).many(50, |night, _| factor(night >= 30, 1.6)), &[("step total", 30)], 1);
}

#[test]
fn what_changed_in_the_run_of_a_step_is_named_beside_it() {
    let logs = Nights::new(6).many(40, |night, name| factor(name == "search" && night >= 20, 2.0));
    let upgrade =
        |(night, log): (usize, Log)| if night < 20 { log } else { log.replace("v1.34.3", "v1.34.4") };
    let step = &trend(&logs.into_iter().enumerate().map(upgrade).collect::<Vec<_>>())["findings"][0];
    assert_eq!(step["evidence"][0], "the wait between login and search");
    assert_eq!(step["evidence"][1], "in the same run: Kubernetes changed (v1.34.3 to v1.34.4)");
}

#[test]
fn what_comes_goes_and_flakes_is_told_once() {
    let logs = edited(40, |night, log| {
        let log = log.service(4.8, &format!("smoke-{night}x7kq/echo"));
        let log = if night % 9 == 4 { log } else { log.service(4.7, "kube-system/node-cache") };
        let log = if night < 15 { log } else { log.group(4.7, "velero.io v1").service(4.7, "velero/velero") };
        let log = if night < 22 { log.service(4.9, "legacy/gateway") } else { log };
        if night < 30 { log } else { log.webhook(20.0, "open", "connect: connection refused") }
    });
    let expected = [
        ("flaky node-cache", 4),
        ("appeared Velero", 15),
        ("disappeared gateway", 22),
        ("appeared webhook guard.acme.com", 30),
    ];
    finds(&logs, &expected, 0);
}

#[test]
fn failed_runs_are_marked_and_do_not_distort_the_rest() {
    let logs = edited(40, |night, log| match night {
        7 | 20..27 => log.between(0.0, 1.5),
        33 => log.between(0.0, 100.0),
        _ => log,
    });
    finds(&logs, &[("flaky failed runs", 7)], 0);
    let runs = &trend(&logs)["runs"];
    assert_eq!([6, 7, 33].map(|night| runs[night]["verdict"].as_str().unwrap()), ["pass", "fail", "fail"]);
    assert!(runs[33]["took"].is_null() && runs[34]["took"].is_number());
}

#[test]
fn a_baseline_gives_the_verdicts_and_does_not_hide_a_step_after_a_change() {
    let logs = Nights::new(7).many(40, |night, name| factor(name == "search" && night >= 20, 1.6));
    let add =
        |(night, log): (usize, Log)| if night < 20 { log } else { log.service(4.8, "kube-system/extra") };
    let sandbox = sandbox(&logs.into_iter().enumerate().map(add).collect::<Vec<_>>());
    nights::put(&sandbox, "good", &Nights::new(8).many(5, |_, _| 1.0));
    sandbox.run("learn good -o golden.yaml").exits(0);
    sandbox.run("trend -b golden.yaml nights").exits(1).prints("step on Dec 30").prints("20 failed");
    sandbox.run("trend -b golden.yaml nights --format github").exits(1).prints("::error").prints("FAIL: ");
    sandbox
        .run("trend -b golden.yaml nights --fail-on never")
        .exits(0)
        .prints("WARN: ")
        .prints("so did the latest");
}

#[test]
fn with_too_few_runs_it_says_so() {
    sandbox(&Nights::new(1).many(4, |_, _| 1.0)).run("trend nights").exits(0).prints("too few runs");
    let eight = sandbox(&Nights::new(1).many(8, |_, _| 1.0)).run("trend nights").exits(0);
    assert!(!eight.prints("a smaller step needs 10 runs").out.contains("too few"));
    sandbox(&Nights::new(1).many(1, |_, _| 1.0))
        .run("trend nights")
        .exits(0)
        .prints("WARN: nothing to compare");
}

#[test]
fn every_format_has_the_finding() {
    let sandbox =
        sandbox(&Nights::new(2).many(30, |night, name| factor(name == "ledger" && night >= 18, 2.0)));
    insta::assert_snapshot!(sandbox.run("trend nights").exits(0).out);
    sandbox.run("trend nights --fail-on error").exits(0);
    for format in ["json", "markdown", "junit", "github", "html"] {
        let output = sandbox
            .run(&format!("trend nights --fail-on warning --format {format}"))
            .exits(1)
            .prints("step on Dec 28");
        match format {
            "junit" => assert!(
                roxmltree::Document::parse(&output.out)
                    .unwrap()
                    .descendants()
                    .any(|node| node.has_tag_name("failure"))
            ),
            "json" => jsonschema::validate(&sandbox.run("schema trend").json(), &output.json()).unwrap(),
            _ => {}
        }
    }
}

#[test]
fn an_image_that_changed_in_the_run_of_a_step_is_named_beside_it() {
    let sandbox = Sandbox::new();
    let logs = Nights::new(9).many(24, |night, name| factor(name == "search" && night >= 12, 2.0));
    for (night, log) in logs.iter().enumerate() {
        sandbox.put(&format!("nights/{night}/kube-apiserver.log"), log.text());
        let dump = nights::dump(if night < 12 { "v1" } else { "v2" }, night != 5);
        sandbox.put(&format!("nights/{night}/objects.yaml"), dump);
    }
    let output =
        sandbox.run("trend nights").exits(0).prints("in the same run: login changed (images v1 to v2)");
    output.prints("unready login/api").prints("3 findings");
}
