//! What must hold for any cluster's objects. The dumps are generated from a fixed seed.

use bootdiff::{Baseline, CompareOptions, LearnOptions, Run, Verdict};
use itertools::Itertools;
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::evidence::platform::{list, object};
use crate::logs::one_run;
use crate::sandbox::Sandbox;

/// Few names and values, so that two clusters share some. One object of each kind is always there.
fn objects() -> impl Strategy<Value = Vec<Value>> {
    btree_map("[ab]/(web|db)", (1..3u32, 1..3u32, "[x*?=]{1,2}"), 0..4).prop_map(|mut apps| {
        apps.extend(["a/base", "b/base"].map(|id| (id.to_owned(), (1, 1, "x".to_owned()))));
        let app = |(id, (replicas, tag, text)): (String, (u32, u32, String))| {
            let pod = json!({"spec": {"containers": [{"name": "app", "image": format!("app:{tag}")}]}});
            let status = json!({"replicas": replicas, "readyReplicas": replicas, "availableReplicas": replicas, "updatedReplicas": replicas});
            let mut custom = object("Widget", &id, json!({"spec": {"mode": text}}));
            custom["apiVersion"] = json!("acme.io/v1");
            [object("Deployment", &id, json!({"spec": {"replicas": replicas, "template": pod}, "status": status})), custom]
        };
        apps.into_iter().flat_map(app).collect()
    })
}

fn run(objects: &[Value]) -> Run {
    one_run(list(objects.to_vec()).as_bytes())
}

fn learn(runs: &[Run]) -> Baseline {
    let mut options = LearnOptions::default();
    options.allow_mixed = true;
    let text = bootdiff::learn(runs, &options).unwrap().baseline.to_yaml();
    Baseline::from_yaml("golden", &text).unwrap()
}

fn verdict(baseline: &Baseline, runs: &[Run]) -> Verdict {
    bootdiff::compare(Some(baseline), runs, CompareOptions::default()).verdict()
}

fn two_sides(old: Vec<Value>, new: Vec<Value>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.put("old.json", list(old)).put("new.json", list(new));
    sandbox
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_learned_run_passes(clusters in vec(objects(), 1..4)) {
        let runs = clusters.iter().map(|objects| run(objects)).collect_vec();
        prop_assert_eq!(verdict(&learn(&runs), &runs), Verdict::Pass);
    }

    #[test]
    fn a_run_that_shows_less_never_weakens_a_baseline(golden in objects(), other in objects()) {
        let thin = golden.iter().filter(|object| object["kind"] == "Deployment").cloned().collect_vec();
        let expected = if golden == other { Verdict::Pass } else { Verdict::Fail };
        prop_assert_eq!(verdict(&learn(&[run(&golden), run(&thin)]), &[run(&other)]), expected);
    }

    #[test]
    fn accepting_as_optional_keeps_earlier_runs_passing(old in objects(), new in objects()) {
        let sandbox = two_sides(old, new);
        sandbox.run("learn old.json -o golden.yaml").exits(0);
        sandbox.run("accept -b golden.yaml new.json --optional").exits(0);
        for run in ["old.json", "new.json"] {
            sandbox.run(&format!("check -b golden.yaml {run}")).exits(0);
        }
    }

    #[test]
    fn notes_are_empty_only_if_the_diff_is(old in objects(), other in objects(), is_same: bool) {
        let new = if is_same { old.clone() } else { other };
        let is_same = old == new;
        let sandbox = two_sides(old, new);
        sandbox.run("diff old.json new.json").exits(i32::from(!is_same));
        prop_assert_eq!(sandbox.run("notes old.json new.json").exits(0).out.contains("Nothing changed"), is_same);
    }
}
