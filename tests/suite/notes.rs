//! `diff` and `notes`.

use crate::logs::Log;
use crate::objects::{dump, recorded};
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
    let line =
        "The API surface did not change. Images and CRD schemas are not visible without object dumps.\n";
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

/// The notes from a recorded dump to the same one with these replacements.
fn of_dump(changes: &[(&str, &str)], flags: &str) -> String {
    let replace = |text: String, (from, to): &(&str, &str)| {
        assert!(text.contains(from), "{from}");
        text.replace(from, to)
    };
    let sandbox = Sandbox::new();
    sandbox.put("old.yaml", dump()).put("new.yaml", changes.iter().fold(dump(), replace));
    sandbox.run(&format!("notes old.yaml new.yaml {flags}")).exits(0).out
}

#[test]
fn a_recorded_release_is_told_by_component() {
    let sandbox = recorded();
    let told = sandbox.run("notes runs/healthy-1 runs/release --versions").exits(0);
    insta::assert_snapshot!("release", told.out);
    insta::assert_snapshot!(
        "release-undone",
        sandbox.run("notes runs/release runs/healthy-1 -v").exits(0).out
    );
    let json = sandbox.run("notes runs/healthy-1 runs/release --format json").json();
    jsonschema::validate(&sandbox.run("schema notes").json(), &json).unwrap();
    assert_eq!(sandbox.run("notes runs/healthy-1 runs/healthy-2").exits(0).out, "Nothing changed.\n");
}

#[test]
fn what_only_objects_show_is_told() {
    let changes = [
        ("grafana/grafana:12.1.1", "grafana/grafana:12.2.0"),
        ("quay.io/metallb/", "ghcr.io/acme/metallb/"),
        ("--secure-port=6443", "--secure-port=443"),
        ("failurePolicy: Fail", "failurePolicy: Ignore"),
        ("renewBefore:", "renewAhead:"),
    ];
    insta::assert_snapshot!("objects", of_dump(&changes, ""));
}

#[test]
fn a_baselines_digest_only_says_that_a_schema_changed() {
    let sandbox = Sandbox::new();
    sandbox.put("old.yaml", dump()).put("new.yaml", dump().replace("renewBefore:", "renewAhead:"));
    sandbox.run("learn old.yaml -o golden.yaml").exits(0);
    let notes = sandbox.run("notes golden.yaml new.yaml").exits(0).out;
    assert!(notes.contains("schema") && !notes.contains("Breaking") && !notes.contains("renew"), "{notes}");
}

#[test]
fn a_failure_is_not_announced_as_a_release() {
    for (run, cause) in [("pods-unready", "argocd-redis"), ("rbac-denied", "is still denied")] {
        assert_eq!(recorded().run(&format!("notes runs/healthy-1 runs/{run}")).refuses(cause).out, "");
    }
}

#[test]
fn a_title_stays_text() {
    let notes = sides(&release()).run("notes old.log new.log --title GH-12,:tada:,WWW.host").exits(0).out;
    assert_eq!(notes.lines().next(), Some("## GH\u{2060}-12,:\u{2060}tada:,WWW\\.host"));
}
