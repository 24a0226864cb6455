//! No unfit run teaches a baseline, or takes anything out of a baseline or a changelog.

use crate::logs::{Log, learn};
use crate::objects::recorded;
use crate::sandbox::Sandbox;

/// Every command that keeps something of `run` refuses it for this cause, and changes no file.
#[track_caller]
fn assert_refused(sandbox: &Sandbox, healthy: &str, run: &str, cause: &str) {
    let golden = sandbox.put("CHANGELOG.md", "# Changelog\n").get("golden.yaml");
    for command in [
        format!("learn {run} -o golden.yaml --force"),
        format!("learn {run} --update golden.yaml"),
        format!("learn {run} --extends golden.yaml -o new.yaml"),
        format!("accept -b golden.yaml {run}"),
        format!("accept -b golden.yaml {run} --optional"),
        format!("notes golden.yaml {run} --prepend CHANGELOG.md"),
        format!("notes {healthy} {run} --prepend CHANGELOG.md"),
    ] {
        sandbox.run(&command).refuses(run).refuses(cause);
    }
    sandbox.run(&format!("learn {healthy} {run} -o new.yaml")).exits(2);
    assert!(!sandbox.run(&format!("check -b golden.yaml {run}")).exits(1).out.contains("bootdiff accept"));
    assert_eq!((sandbox.get("golden.yaml"), sandbox.get("CHANGELOG.md")), (golden, "# Changelog\n".into()));
    assert!(!sandbox.path("new.yaml").exists());
}

fn platform() -> Sandbox {
    let sandbox = recorded();
    sandbox.run("learn runs/healthy-1 runs/healthy-2 -o golden.yaml").exits(0);
    sandbox
}

/// With a golden run in which every add-on has a service, and a log of it with one change.
fn lab(change: impl Fn(Log) -> Log) -> Sandbox {
    let healthy = Log::healthy().service(20.1, "kube-system/hubble-peer");
    let sandbox = Sandbox::new();
    sandbox.put("golden.yaml", learn(vec![healthy.clone(); 3]).to_yaml()).put("good.log", healthy.text());
    sandbox.put("bad.log", change(healthy).on_day(9).text());
    sandbox
}

#[test]
fn an_unready_object_or_a_lasting_denial_is_refused() {
    let sandbox = platform();
    assert_refused(&sandbox, "runs/healthy-1", "runs/pods-unready", "argocd/argocd-redis is not well");
    assert_refused(&sandbox, "runs/healthy-1", "runs/rbac-denied", "prometheus-operator");
}

#[test]
fn a_run_that_stopped_early_or_may_be_one_member_is_taken_only_on_request() {
    let stopped = lab(|log| log.between(0.0, 25.0));
    let member = lab(|log| log.without("hubble").without("manager/webhook").without("ledger"));
    for (sandbox, cause) in [(stopped, "it stopped early"), (member, "one member of an HA cluster")] {
        assert_refused(&sandbox, "good.log", "bad.log", cause);
        sandbox.run("learn good.log bad.log -o mixed.yaml --allow-mixed").exits(0);
        sandbox.run("notes good.log bad.log --prepend CHANGELOG.md --force").exits(0);
        assert!(sandbox.get("CHANGELOG.md").contains("ledger"));
        sandbox.run("accept -b golden.yaml bad.log --force").exits(0);
        sandbox.run("check -b golden.yaml bad.log").exits(0);
    }
}

#[test]
fn a_blocked_run_is_not_learned_even_among_mixed_ones() {
    let sandbox = lab(|log| log.without("billing").webhook(35.0, "closed", "EOF"));
    assert_refused(&sandbox, "good.log", "bad.log", "it was blocked");
    sandbox.run("learn good.log bad.log -o new.yaml --allow-mixed").refuses("it was blocked");
}

#[test]
fn a_log_that_names_other_apiservers_teaches_no_services() {
    let peers = r#"Resetting endpoints for master service "kubernetes" to [192.0.2.10 192.0.2.11]"#;
    let sandbox = lab(|log| log.info(10.0, peers));
    sandbox.run("learn bad.log -o new.yaml").refuses("the cluster has 2 apiservers");
    sandbox.run("learn bad.log -o new.yaml --scope restart").exits(0);
}

#[test]
fn a_run_with_fewer_sources_weakens_nothing() {
    let sandbox = platform();
    let thin = "runs/healthy-3/kube-apiserver.log.gz";
    sandbox.run(&format!("accept -b golden.yaml {thin}")).refuses("--evidence");
    for thin in [thin, "runs/metadata/audit.log.gz --allow-mixed"] {
        let learned = sandbox.run(&format!("learn runs/healthy-1 {thin} -o -")).exits(0).out;
        assert!(learned.contains("grafana/grafana:12.1.1"), "{thin}");
    }
}

#[test]
fn only_the_fault_that_is_named_is_learned_as_known() {
    let sandbox = recorded();
    let learn = |flags: &str| sandbox.run(&format!("learn runs/pods-unready -o known.yaml {flags}"));
    learn("--allow-broken monitoring/*").refuses("--allow-broken argocd/argocd-redis");
    learn("--allow-broken argocd/argocd-redis").exits(0);
    assert_eq!(sandbox.get("known.yaml").matches("ready: false").count(), 1);
    sandbox.run("check -b known.yaml runs/pods-unready").exits(0);
    sandbox.run("learn --update known.yaml runs/pods-unready").exits(0);

    sandbox
        .run("learn runs/rbac-denied -o denied.yaml --allow-broken monitoring/prometheus-operator*")
        .exits(0);
    sandbox.run("learn --update denied.yaml runs/rbac-denied").exits(0);
    assert!(sandbox.get("denied.yaml").contains("denied: monitoring/prometheus-operator"));
}

#[test]
fn an_aggregated_api_that_still_fails_is_learned_only_by_name() {
    let error =
        "v1beta1.metrics.k8s.io failed with: failing or missing response from https://10.96.0.7:443: EOF";
    let sandbox = lab(|log| log.repeat((60..=120).step_by(10), |log, at| log.error(at, error)));
    sandbox.run("learn bad.log -o new.yaml").refuses("aggregated API metrics.k8s.io/v1beta1 still fails");
    sandbox.run("learn bad.log -o new.yaml --allow-broken metrics.k8s.io/*").exits(0);
}

#[test]
fn a_fault_on_both_sides_of_a_diff_is_still_a_fault() {
    recorded().run("diff runs/pods-unready runs/pods-unready").exits(1).prints("argocd-redis");
}

#[test]
fn notes_announce_no_removal_after_a_stop() {
    let notes = lab(|log| log.between(0.0, 25.0)).run("notes good.log bad.log").exits(0).prints("stopped");
    assert!(!notes.out.contains("Removed") && !notes.out.contains("comes up in"), "{}", notes.out);
    assert!(notes.err.contains("pass --force"));
}

#[test]
fn a_rerun_with_fewer_sources_erases_nothing_from_a_changelog() {
    let sandbox = recorded();
    let notes = |sides: &str| sandbox.run(&format!("notes {sides} --title 42 --prepend CHANGELOG.md"));
    notes("runs/healthy-1 runs/release").exits(0);
    let told = sandbox.get("CHANGELOG.md");
    notes("runs/healthy-1 runs/release/kube-apiserver.log.gz").refuses("it is incomplete");
    notes("runs/healthy-1 runs/release --evidence log").refuses("would erase");
    assert_eq!(sandbox.get("CHANGELOG.md"), told);
    notes("runs/healthy-1 runs/release --evidence log --force").exits(0);
    assert_ne!(sandbox.get("CHANGELOG.md"), told);
}
