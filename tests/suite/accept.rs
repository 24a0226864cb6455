//! `accept`: afterwards the rows are gone, and what people wrote is not.

use crate::logs::Log;
use crate::sandbox::Sandbox;

const BY_HAND: &str = "\
# Our golden bring-up.
schema: 1
learned-from: 3
kubernetes: v1.34.3  # pinned
service-cidrs: [10.96.0.0/12]
admission:
  mutating: [NamespaceLifecycle, LimitRanger,
             NodeRestriction]  # from kubeadm
  validating: [LimitRanger, PodSecurity, ResourceQuota]
stages:
  - {name: control plane, takes: 1s..3s, apis: [v1, apps/v1, batch/v1]}
  - name: basics
    takes: 2s..3s
    services: [default/kubernetes, kube-system/kube-dns]
    resources: [deployments.apps, jobs.batch]
  # Nothing runs without it.
  - name: network
    takes: 15s..16s
    crds: {cilium.io/v2: 3}  # three CRDs
    resources: [ciliumendpoints.cilium.io]
  - name: certificates
    takes: 10s..12s
    crds: [cert-manager.io/v1]
    services:
      - cert-manager/cert-manager  # the controller
      # Must be ready before billing.
      - 'cert-manager/webhook'
  - name: money
    takes: 9s..10s
    crds:
      billing.acme.com/v1alpha1: 1
    services: [billing-system/ledger]
  # Last, since it needs all of the above.
  - name: the shop
    takes: 9s..11s
    services: [shop/storefront]
waivers:  # reviewed in June
  - {service: e2e/*, reason: smoke tests}
deadlines:
  - {service: kube-system/*, by: 90s}
";

fn changed_logs() -> Vec<Log> {
    let healthy = Log::healthy;
    vec![
        healthy().without("cilium"),
        healthy().without("manager/webhook"),
        healthy().without("batch"),
        healthy().without("storefront"),
        healthy()
            .group(25.0, "argoproj.io v1")
            .service(25.5, "argocd/server")
            .resource(26.0, "apps.argoproj.io"),
        healthy().service(30.95, "cert-manager/injector").group(1.5, "policy v1"),
        healthy().replace("storefront", "web").replace("acme.com v1alpha1", "acme.com v1"),
        healthy().replace("10.96.0.", "10.43.0.").replace("v1.34.3", "v1.33.1"),
        healthy().replace("NodeRestriction", "AlwaysPullImages"),
        healthy().group(20.1, "cilium.io v2").shift(30.0..99.0, 40.0),
        healthy().shift(49.0..51.0, -40.0),
        healthy().repeat(21..25, |log, at| log.webhook(at, "open", "EOF")),
    ]
}

#[test]
fn accepted_rows_are_gone_and_comments_stay() {
    let sandbox = Sandbox::golden();
    for baseline in
        [sandbox.get("golden.yaml"), BY_HAND.to_owned(), format!("\u{feff}{}", BY_HAND.replace('\n', "\r\n"))]
    {
        for log in changed_logs() {
            sandbox.put("b.yaml", &baseline).put("a.log", log.text());
            sandbox.run("check -b b.yaml --fail-on warning a.log").exits(1);
            sandbox.run("accept -b b.yaml a.log").exits(0).prints("@@");
            sandbox.run("check -b b.yaml --fail-on warning a.log").exits(0);
            let after = sandbox.get("b.yaml");
            for kept in [
                "\u{feff}",
                "\r\n",
                "# Our golden",
                "# pinned",
                "# from kubeadm",
                "# reviewed",
                "smoke tests",
                "by: 90s",
                "name: basics",
                "name: network",
            ] {
                assert_eq!(after.contains(kept), baseline.contains(kept), "{kept:?} in {after}");
            }
        }
    }
}

#[test]
fn the_edit_is_no_larger_than_the_change() {
    let log = Log::healthy()
        .without("manager/cert-manager")
        .replace("ledger", "books")
        .service(45.0, "audit/sink")
        .shift(49.0..51.0, -40.0)
        .group(20.1, "cilium.io v2");
    let sandbox = Sandbox::new();
    insta::assert_snapshot!(
        sandbox
            .put("b.yaml", BY_HAND)
            .put("a.log", log.text())
            .run("accept -b b.yaml a.log --dry-run")
            .exits(0)
            .out
    );
    assert_eq!(sandbox.get("b.yaml"), BY_HAND);
}

#[test]
fn only_takes_what_matches() {
    let sandbox = Sandbox::golden();
    sandbox.put("a.log", Log::healthy().service(60.0, "audit/sink").service(60.1, "debug/shell").text());
    sandbox.run("accept -b golden.yaml a.log --only nothing/*").refuses("no deviation matches");
    sandbox.run("accept -b golden.yaml a.log --only audit/*").exits(0);
    let left = sandbox.run("check -b golden.yaml a.log").exits(1).prints("debug/shell");
    assert!(!left.out.contains("audit"));
}

#[test]
fn what_only_some_runs_have_becomes_optional() {
    let sandbox = Sandbox::golden();
    sandbox
        .put("a.log", Log::healthy().service(60.0, "audit/sink").text())
        .put("b.log", Log::healthy().without("storefront").text());
    sandbox.run("accept -b golden.yaml a.log b.log").exits(0);
    assert!(
        sandbox.get("golden.yaml").ends_with("optional:\n  services:\n  - audit/sink\n  - shop/storefront\n")
    );
}

#[test]
fn a_missed_deadline_is_left_to_a_person() {
    let sandbox = Sandbox::new();
    let output = sandbox
        .put("b.yaml", BY_HAND)
        .put("a.log", Log::healthy().shift(4.2..99.0, 100.0).text())
        .run("accept -b b.yaml a.log");
    assert!(output.err.contains("Left for you to change by hand: service kube-system/* missed its deadline"));
    sandbox.run("check -b b.yaml a.log").exits(1).prints("missed its deadline");
}

#[test]
fn a_broken_run_is_refused() {
    let sandbox = Sandbox::new();
    for log in
        [Log::empty().begin(0.0), Log::healthy().start(24.0), Log::warm(), Log::healthy().between(3.0, 99.0)]
    {
        sandbox
            .put("b.yaml", BY_HAND)
            .put("a.log", log.text())
            .run("accept -b b.yaml a.log")
            .refuses("a.log: ");
        assert_eq!(sandbox.get("b.yaml"), BY_HAND);
    }
}
