//! Baselines that extend others, and a check against several.

use bootdiff::Baseline;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::logs::Log;
use crate::sandbox::{Output, Sandbox, project_file};

const STRICT: &str = "--fail-on warning";

/// Ceph comes between cert-manager and billing, and there is one more plugin.
fn storage() -> Log {
    let log =
        Log::healthy().shift(39.0..99.0, 30.0).group(45.0, "ceph.rook.io v1").service(45.5, "rook-ceph/mon");
    log.replace("LimitRanger,NodeRestriction", "LimitRanger,AlwaysPullImages,NodeRestriction")
        .replace("3 mutating", "4 mutating")
}

fn edge() -> Log {
    Log::healthy().without("billing")
}

fn put_runs(sandbox: &Sandbox, folder: &str, log: &Log) {
    for day in 1..=3 {
        sandbox.put(&format!("{folder}/{day}.log"), log.clone().on_day(day).text());
    }
}

/// `golden.yaml`, and in `b/` three flavours that extend it.
fn flavours() -> Sandbox {
    let sandbox = Sandbox::golden();
    std::fs::create_dir(sandbox.path("b")).unwrap();
    for (name, log) in [("plain", Log::healthy()), ("storage", storage()), ("edge", edge())] {
        put_runs(&sandbox, name, &log);
        sandbox.run(&format!("learn {name} --extends golden.yaml -o b/{name}.yaml")).exits(0);
    }
    sandbox
}

fn all_pass_after(sandbox: &Sandbox, change: impl Fn(Log) -> Log) {
    for (name, log) in [("plain", Log::healthy()), ("storage", storage()), ("edge", edge())] {
        sandbox.put("a.log", change(log).text());
        let report = sandbox.run(&format!("check -b b/{name}.yaml a.log --format json")).json();
        assert_eq!(report["runs"][0]["deviations"], serde_json::json!([]), "{name}");
    }
}

#[test]
fn learning_writes_only_the_difference() {
    let sandbox = flavours();
    insta::assert_snapshot!(
        ["plain", "storage", "edge"].map(|name| sandbox.get(&format!("b/{name}.yaml"))).join("---\n")
    );
    all_pass_after(&sandbox, |log| log);
    sandbox.run("check -b b/storage.yaml plain/1.log").exits(1).prints("rook-ceph/mon");
    sandbox.run("check -b b/edge.yaml plain/1.log").exits(1).prints("billing");
    sandbox.run("learn plain --extends golden.yaml -o golden.yaml --force").refuses("one of the inputs");
    sandbox.run("check -b b/edge.yaml edge --report json=golden.yaml").refuses("one of the inputs");
}

#[test]
fn a_shared_change_is_one_edit() {
    let changes: [fn(Log) -> Log; 4] = [
        |log| log.replace("v1.34.3", "v1.35.0").group(1.5, "policy v1"),
        |log| log.replace("storefront", "web"),
        |log| log.group(25.0, "argoproj.io v1").service(25.5, "argocd/server"),
        |log| log.without("cert-manager"),
    ];
    for change in changes {
        let sandbox = flavours();
        let before = sandbox.get("b/storage.yaml");
        sandbox
            .put("a.log", change(storage()).text())
            .run("accept -b b/storage.yaml --into golden.yaml a.log")
            .exits(0);
        assert_eq!(sandbox.get("b/storage.yaml"), before);
        assert!(
            !sandbox.get("golden.yaml").contains("ceph")
                && !sandbox.get("golden.yaml").contains("AlwaysPull")
        );
        all_pass_after(&sandbox, change);
    }
}

#[test]
fn accept_edits_only_the_named_file() {
    let sandbox = flavours();
    let core = sandbox.get("golden.yaml");
    let changed = storage().without("manager/webhook").replace("rook-ceph/mon", "rook-ceph/monitor");
    sandbox.put("a.log", changed.text());
    let shared = sandbox.run("accept -b b/storage.yaml --into golden.yaml a.log --dry-run").exits(0);
    assert!(
        shared.err.contains("Left for b/storage.yaml itself") && !shared.out.contains("ceph"),
        "{shared:?}"
    );
    sandbox.run("accept -b b/edge.yaml --into golden.yaml plain").exits(0);
    assert_eq!(sandbox.get("golden.yaml"), core);
    sandbox.run("accept -b b/storage.yaml --into b/edge.yaml a.log").refuses("does not extend it");

    sandbox.run("accept -b b/storage.yaml a.log").exits(0).prints("+without:");
    sandbox.run(&format!("check -b b/storage.yaml a.log {STRICT}")).exits(0);
    sandbox.run("accept -b b/storage.yaml storage").exits(0).prints("-without:");
    sandbox.run(&format!("check -b b/storage.yaml storage {STRICT}")).exits(0);
    assert_eq!(sandbox.get("golden.yaml"), core);
}

#[test]
fn a_row_points_at_the_file_and_line_that_asked() {
    let sandbox = flavours();
    sandbox.put("a.log", storage().without("rook-ceph/mon").without("manager/webhook").text());
    let report = sandbox.run("check -b b/storage.yaml a.log --format json").exits(1).json();
    let rows = report["runs"][0]["deviations"].as_array().unwrap();
    assert_eq!(rows.len(), 2);
    for (row, (file, subject)) in
        rows.iter().zip([("golden.yaml", "cert-manager/webhook"), ("b/storage.yaml", "rook-ceph/mon")])
    {
        let line = sandbox.get(file).lines().position(|line| line.ends_with(subject)).unwrap() + 1;
        assert_eq!((&row["baseline_file"], &row["baseline_line"]), (&file.into(), &line.into()));
        sandbox.run("check -b b/storage.yaml a.log").prints(&format!("{file}:{line}"));
        sandbox
            .run("check -b b/storage.yaml a.log --format github")
            .prints(&format!("file={file},line={line},"));
    }
}

#[test]
fn layers_combine_by_the_stated_rules() {
    let sandbox = Sandbox::new();
    sandbox.put(
        "core.yaml",
        "schema: 1\nname: core\nabstract: true\nclusters: '*'\nkubernetes: v1.33\nwindow: 5m
admission: {mutating: [A, C]}
stages:
- {name: start, takes: 1s, apis: [v1]}
- {name: net, takes: 2s, crds: {cilium.io/v2: 3}, services: [net/a, net/b, net/c]}
- {name: old, services: [old/a]}
waivers: [{service: x/*, reason: core}, {service: y/*, reason: core}, {service: z/*, reason: core}]
severity: {slow: error, order: info}",
    );
    sandbox.put(
        "mixin/dns.yaml",
        "schema: 1\nextends: ../core.yaml\nstages: [{name: dns, services: [dns/a]}]\nwindow: 6m",
    );
    sandbox.put(
        "site.yaml",
        "schema: 1\nextends: [mixin/dns.yaml, core.yaml]\nkubernetes: 1.30
without: {stages: [old], services: ['*/c'], waivers: [z/*]}
admission: {mutating: [A, B]}
stages:
- {name: net, crds: {cilium.io/v2: 4}, services: [net/d]}
- {name: early, after: start, services: [net/a]}
optional: {services: [net/b]}
waivers: [{service: x/*, reason: site}]
severity: {slow: info}",
    );
    let flat = "schema: 1\nname: site\nkubernetes: '1.30'\nwindow: 6m
admission: {mutating: [A, B, C]}
stages:
- {name: start, takes: 1s, apis: [v1]}
- {name: early, services: [net/a]}
- {name: net, takes: 2s, crds: {cilium.io/v2: 4}, services: [net/d]}
- {name: dns, services: [dns/a]}
optional: {services: [net/b]}
waivers: [{service: y/*, reason: core}, {service: x/*, reason: site}]
severity: {slow: info, order: info}";
    assert_eq!(
        Baseline::from_path(sandbox.path("site.yaml")).unwrap().to_yaml(),
        Baseline::from_yaml("flat", flat).unwrap().to_yaml()
    );
    let alone = Baseline::from_yaml("site", &sandbox.get("site.yaml"));
    assert!(alone.unwrap_err().to_string().contains("site:2: only a file can extend"));
}

#[test]
fn a_broken_chain_is_a_clear_error() {
    let sandbox = Sandbox::golden();
    let extends = |name: &str, parent: &str| _ = sandbox.put(name, format!("schema: 1\nextends: {parent}\n"));
    let check =
        |name: &str| sandbox.put("a.log", Log::healthy().text()).run(&format!("check -b {name} a.log"));
    extends("a.yaml", "b.yaml");
    check("a.yaml").refuses("a.yaml:2: it extends b.yaml, which does not exist");
    extends("b.yaml", "./a.yaml");
    check("a.yaml").refuses("cycle: a.yaml extends b.yaml extends a.yaml");
    sandbox.put("b.yaml", "schema: 1\nstagez: []\n");
    check("a.yaml").refuses("b.yaml:2: unknown key");
    sandbox.put("b.yaml", "schema: 1\nwindow: 5m\n");
    check("a.yaml").refuses("no stages");

    extends("1.yaml", "golden.yaml");
    (2..=17).for_each(|level| extends(&format!("{level}.yaml"), &format!("[{0}.yaml, {0}.yaml]", level - 1)));
    check("16.yaml").exits(0);
    check("17.yaml").refuses("more than 16 levels");

    sandbox.put("a.yaml", "schema: 1\nextends: golden.yaml\nwithout: {services: [shop/typo]}\n");
    check("a.yaml").exits(0).prints("`without` names shop/typo, which is not inherited");
    sandbox
        .put("b.yaml", "schema: 1\nscope: restart\n")
        .put("a.yaml", "schema: 1\nextends: [golden.yaml, b.yaml]\nscope: full\n");
    check("a.yaml").refuses("a.yaml:3: it inherits `scope: restart`");
}

#[test]
fn a_run_goes_to_its_pin_or_else_to_the_nearest() {
    let sandbox = flavours();
    sandbox.put("b/part.yaml", "schema: 1\nabstract: true\n").put("b/README.md", "Ours.");
    sandbox.put("fleet/storage-1.log", storage().text()).put("fleet/edge-1.log", edge().text());
    sandbox.put("fleet/storage-2.log", Log::healthy().text());
    let outcome = |code| {
        let report = sandbox.run("check -b b fleet --format json").exits(code).json();
        let runs = report["runs"].as_array().unwrap().iter();
        runs.map(|run| {
            ["baseline_file", "chosen_by", "verdict"].map(|key| run[key].as_str().unwrap()).join(" ")
        })
        .collect::<Vec<_>>()
    };
    assert_eq!(
        outcome(0),
        ["b/edge.yaml nearest pass", "b/storage.yaml nearest pass", "b/plain.yaml nearest warn"]
    );
    sandbox.run("check -b b/edge.yaml -b b/storage.yaml edge").exits(0).prints("PASS");

    sandbox.put("b/storage.yaml", sandbox.get("b/storage.yaml") + "clusters: [storage-*]\nwindow: 30m\n");
    assert_eq!(
        outcome(1),
        ["b/edge.yaml nearest pass", "b/storage.yaml pin pass", "b/storage.yaml pin fail"]
    );
    sandbox.put("b/edge.yaml", sandbox.get("b/edge.yaml") + "clusters: '*-2.log'\n");
    sandbox
        .run("check -b b fleet")
        .refuses("storage-2.log: it is pinned to b/edge.yaml by *-2.log and to b/storage.yaml");
    sandbox.run("check -b b --follow fleet").refuses("one baseline");
    sandbox.run("check -b fleet fleet").refuses("no baseline");
}

#[test]
fn a_fleet_in_mid_upgrade_may_have_either_version() {
    let sandbox = Sandbox::golden();
    let new = Log::healthy().group(1.5, "resource.k8s.io v1");
    sandbox.put("new.log", new.text()).put("old.log", Log::healthy().replace("v1.34.3", "v1.33.5").text());
    sandbox.put("patch.log", Log::healthy().replace("v1.34.3", "v1.33.6").text());
    sandbox.put("older.log", Log::healthy().replace("v1.34.3", "v1.32.1").text());
    for taught_by in ["old", "new"] {
        sandbox.run(&format!("learn {taught_by}.log -o core.yaml --force")).exits(0);
        sandbox.put("b.yaml", "schema: 1\nextends: core.yaml\nkubernetes: [v1.33.5, v1.34]\n");
        let report = sandbox.run("check -b b.yaml old.log new.log --format json").exits(0).out;
        assert!(!report.contains("summary"), "{report}");
        sandbox.run("check -b b.yaml patch.log").exits(0).prints("another patch");
        sandbox.run("check -b b.yaml older.log").exits(1).prints("downgraded");
    }
}

/// The healthy log with some of its add-ons dropped, delayed or joined by others.
fn variant() -> impl Strategy<Value = Log> {
    prop::collection::vec(0..9u8, 0..4).prop_map(|steps| {
        steps.into_iter().fold(Log::healthy(), |log, step| match step {
            0 => log.without("cilium"),
            1 => log.without("manager/webhook"),
            2 => log.shift(30.0..32.0, 40.0),
            3 => log.service(30.95, "cert-manager/injector"),
            4 => log.service(10.0, "dns/cache"),
            5 => log.service(90.0, "audit/sink"),
            6 => log.replace("NodeRestriction", "AlwaysPullImages"),
            7 => log.replace("10.96.0.", "10.43.0."),
            _ => log.group(20.1, "cilium.io v2").repeat(21..25, |log, at| log.webhook(at, "open", "EOF")),
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_flavour_can_extend_any_core_and_take_any_change(core in variant(), flavour in variant(), next in variant()) {
        let sandbox = Sandbox::new();
        put_runs(&sandbox, "core", &core);
        put_runs(&sandbox, "flavour", &flavour);
        sandbox.put("next.log", next.text()).run("learn core -o core.yaml").exits(0);
        sandbox.run("learn flavour --extends core.yaml -o b.yaml").exits(0);
        sandbox.run(&format!("check -b b.yaml flavour {STRICT}")).exits(0);
        sandbox.run("accept -b b.yaml next.log").exits(0);
        sandbox.run(&format!("check -b b.yaml next.log {STRICT}")).exits(0);
    }
}

#[test]
fn the_layered_example_has_nothing_idle() {
    let sandbox = Sandbox::new();
    let mut check = sandbox.put("ceph.log", Log::healthy().text()).command("check ceph.log --format json -b");
    let report =
        Output::from(check.arg(project_file("baselines/flavours")).output().unwrap()).exits(1).json();
    assert_eq!((&report["runs"][0]["chosen_by"], &report["notes"]), (&"pin".into(), &serde_json::json!([])));
}

#[cfg(unix)]
mod with_objects {
    use super::*;
    use crate::objects::{dump, recorded};

    const IMAGE: &str = "cert-manager-controller:v1.18.2";

    #[test]
    fn a_flavour_says_only_which_attributes_differ() {
        let sandbox = recorded();
        sandbox.run("learn runs/healthy-1 runs/healthy-2 -o core.yaml").exits(0);
        let layer =
            |run: &str| sandbox.run(&format!("learn runs/{run} --extends core.yaml -o -")).exits(0).out;
        assert!(!layer("healthy-3").contains("objects:"), "{}", layer("healthy-3"));
        let release = layer("release");
        assert!(release.contains("cert-manager/cert-manager: {chart: v1.19.1, app: v1.19.1}\n"), "{release}");
        assert!(
            release.contains("without:\n  definitions:\n  - applicationsets.argoproj.io\n\n"),
            "{release}"
        );
        sandbox
            .put("release.yaml", release)
            .run(&format!("check -b release.yaml runs/release {STRICT}"))
            .exits(0);
        sandbox.run("check -b release.yaml runs/pods-unready").exits(1).prints("unready");

        sandbox.put("sick.yaml", layer("pods-unready --allow-broken argocd/argocd-redis"));
        sandbox.run("check -b sick.yaml runs/pods-unready runs/healthy-3").exits(0);
    }

    #[test]
    fn a_shared_bump_is_one_edit_and_the_flavours_own_stays_out() {
        let sandbox = Sandbox::new();
        let own = |dump: String| dump.replace("argocd", "gitops");
        sandbox.put("core.dump", dump()).put("own.dump", own(dump()));
        sandbox.run("learn core.dump -o core.yaml").exits(0);
        sandbox.run("learn own.dump --extends core.yaml -o own.yaml").exits(0);
        sandbox.run(&format!("check -b own.yaml own.dump {STRICT}")).exits(0);

        let bumped = dump().replace(IMAGE, "cert-manager-controller:v1.18.3");
        sandbox.put("core.dump", &bumped).put("own.dump", own(bumped).replace("redis:", "redis:9"));
        let shared = sandbox.run("accept -b own.yaml --into core.yaml own.dump").exits(0);
        assert_eq!(shared.out.lines().filter(|line| line.starts_with("+ ")).count(), 1, "{}", shared.out);
        assert!(shared.err.contains("Left for own.yaml itself"), "{}", shared.err);
        sandbox.run("accept -b own.yaml own.dump").exits(0);
        for name in ["own", "core"] {
            sandbox.run(&format!("check -b {name}.yaml {name}.dump {STRICT}")).exits(0);
        }
        assert!(!sandbox.get("own.yaml").contains("cert-manager"));
    }
}
