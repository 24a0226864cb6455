//! `diff` and `notes`.

use crate::logs::Log;
use crate::sandbox::{Sandbox, project_file};

fn release() -> Log {
    let log = Log::healthy()
        .without("cilium")
        .replace("storefront", "web")
        .replace("acme.com v1alpha1", "acme.com v1");
    log.replace("NodeRestriction", "AlwaysPullImages")
        .shift(30.0..99.0, 70.0)
        .group(130.0, "argoproj.io v1")
        .service(131.0, "argocd/server")
}

fn sides(new: &Log) -> Sandbox {
    let sandbox = Sandbox::golden();
    sandbox.put("old.log", Log::healthy().text()).put("new.log", new.clone().on_day(9).text());
    sandbox
}

#[test]
fn two_healthy_runs_do_not_differ() {
    let sandbox =
        sides(&Log::healthy().shift(30.0..99.0, 40.0).without("jobs.batch").group(20.1, "cilium.io v2"));
    sandbox.run("diff old.log new.log").exits(0);
    assert_eq!(sandbox.run("diff --unified golden.yaml new.log").exits(0).out, "");
    let line = "The API surface did not change. Images, CRD schemas and pod health are not visible in an apiserver log.\n";
    assert_eq!(sandbox.run("notes old.log new.log").exits(0).out, line);
}

#[test]
fn a_diff_has_the_rows_and_the_times() {
    let sandbox = sides(&release());
    insta::assert_snapshot!("diff", sandbox.run("diff golden.yaml new.log").exits(1).out);
    insta::assert_snapshot!("unified", sandbox.run("diff -u old.log new.log").exits(1).out);
}

#[test]
fn a_restarts_replay_is_not_timed_against_the_bring_up() {
    let report =
        sides(&Log::warm()).run("diff golden.yaml new.log --scope restart --format json").exits(0).json();
    let is_compared = |stage: usize| report["runs"][0]["stages"][stage]["takes"].is_string();
    assert_eq!([0, 2].map(is_compared), [true, false]);
}

#[test]
fn notes_are_the_same_from_logs_and_from_baselines() {
    let sandbox = sides(&release());
    sandbox.run("learn new.log -o new.yaml").exits(0);
    let notes = sandbox.run("notes old.log new.log --title 2.0").exits(0).out;
    assert_eq!(sandbox.run("notes golden.yaml new.yaml --title 2.0").out, notes);
    insta::assert_snapshot!("notes", notes);
    jsonschema::validate(
        &sandbox.run("schema notes").json(),
        &sandbox.run("notes old.log new.log --format json").json(),
    )
    .unwrap();
}

#[test]
fn an_upgrade_has_its_own_section() {
    let [old, new] = ["v1.31", "v1.33"].map(|name| project_file(&format!("tests/fixtures/lab/{name}.log")));
    let output = Sandbox::new().command("notes").args([old, new]).output().unwrap();
    insta::assert_snapshot!("upgrade", String::from_utf8(output.stdout).unwrap());
}

#[test]
fn a_side_that_cannot_show_what_it_has_is_refused() {
    let blocked = Log::healthy().without("billing").webhook(35.0, "closed", "EOF");
    for log in [Log::warm(), Log::empty().begin(0.0), Log::healthy().between(3.0, 99.0), blocked] {
        assert_eq!(sides(&log).run("notes old.log new.log").refuses("new.log: ").out, "");
    }
    sides(&Log::warm()).run("notes old.log new.log --scope restart").exits(0).prints("did not change");
}

#[test]
fn prepending_is_safe_to_repeat() {
    let sandbox = sides(&release());
    sandbox.put("CHANGELOG.md", "# Changelog\n\n## 1.0\n\n- First.\n");
    let prepend = || {
        sandbox.run("notes old.log new.log --title 2.0 --prepend CHANGELOG.md").exits(0);
        sandbox.get("CHANGELOG.md")
    };
    let once = prepend();
    assert!(once.starts_with("# Changelog\n\n## 2.0\n") && once.ends_with("\n\n## 1.0\n\n- First.\n"));
    assert_eq!(prepend(), once);
}
