//! `fleet` finds the groups and the odd ones, and reports on many runs stay short and true.

use serde_json::Value;

use crate::logs::{Log, golden_with};
use crate::sandbox::Sandbox;

fn storage() -> Log {
    Log::healthy().group(55.0, "ceph.rook.io v1").service(55.5, "rook-ceph/mon")
}

/// Twelve clusters of each flavour, with these in place of their namesakes.
fn fleet(flavours: &[(&str, Log)], odd: &[(&str, Log)]) -> Sandbox {
    let sandbox = Sandbox::new();
    let usual = flavours
        .iter()
        .flat_map(|(name, log)| (1..=12).map(move |day| (format!("{name}-{day:02}"), log, day)));
    for (index, (name, log, day)) in usual.enumerate() {
        let log = odd.iter().find(|(own, _)| *own == name).map_or(log, |(_, log)| log);
        let mut log = log.clone().on_day(day);
        log.begins += jiff::SignedDuration::from_mins(index as i64);
        sandbox.put(&format!("fleet/{name}.log"), log.text());
    }
    sandbox
}

fn two_flavours(odd: &[(&str, Log)]) -> Sandbox {
    fleet(&[("edge", Log::healthy()), ("storage", storage())], odd)
}

fn oddities(report: &Value) -> Vec<&str> {
    let odd = report["groups"].as_array().unwrap().iter().flat_map(|group| group["odd"].as_array().unwrap());
    odd.map(|odd| odd["summary"].as_str().unwrap()).collect()
}

#[test]
fn flavours_are_groups_and_pass() {
    let report = two_flavours(&[]).run("fleet fleet --format json --fail-on warning").exits(0).json();
    let groups = report["groups"].as_array().unwrap();
    assert_eq!(
        groups.iter().map(|group| group["name"].as_str().unwrap()).collect::<Vec<_>>(),
        ["edge", "storage"]
    );
    assert_eq!(groups[1]["runs"].as_array().unwrap().len(), 12);
    assert_eq!(groups[1]["components"][0], "Rook");
}

#[test]
fn the_odd_ones_are_named_in_every_format() {
    let sandbox = two_flavours(&[
        ("edge-03", Log::healthy().service(45.0, "default/debug-shell")),
        ("storage-07", storage().without("cert-manager")),
    ]);
    insta::assert_snapshot!(sandbox.run("fleet fleet").exits(1).out);
    for format in ["markdown", "html", "json"] {
        sandbox
            .run(&format!("fleet fleet --format {format}"))
            .exits(1)
            .prints("storage-07: like 11 others, but lacks cert-manager");
    }
    for format in ["junit", "github"] {
        sandbox
            .run(&format!("fleet fleet --format {format}"))
            .exits(1)
            .prints("cert-manager was not installed");
    }
    jsonschema::validate(
        &sandbox.run("schema report").json(),
        &sandbox.run("fleet fleet --format json").json(),
    )
    .unwrap();
}

#[test]
fn an_odd_cluster_does_not_teach_its_group_to_excuse_it() {
    let odd = [
        (
            "edge-01",
            Log::healthy().repeat(41..49, |log, at| log.webhook(at, "open", "connect: connection refused")),
        ),
        ("edge-02", Log::healthy().shift(45.0..60.0, 600.0)),
        ("edge-03", Log::healthy().replace("v1.34.3", "v1.34.1")),
        ("edge-04", Log::healthy().replace("10.96.0.10", "10.96.0.53")),
        ("edge-05", Log::healthy().between(0.0, 1.5)),
    ];
    let report = two_flavours(&odd).run("fleet fleet --format json").exits(1).json();
    let named: Vec<_> = oddities(&report).iter().map(|summary| summary.split(':').next().unwrap()).collect();
    assert_eq!(named, odd.map(|(name, _)| name));
}

#[test]
fn two_clusters_with_one_fault_are_no_flavour() {
    let lacking = Log::healthy().without("cilium");
    let report = two_flavours(&[("edge-01", lacking.clone()), ("edge-02", lacking)])
        .run("fleet fleet --format json")
        .exits(1)
        .json();
    assert_eq!(
        oddities(&report),
        ["edge-01: like 10 others, but lacks Cilium", "edge-02: like 10 others, but lacks Cilium"]
    );
}

#[test]
fn what_every_cluster_has_of_its_own_is_no_oddity() {
    let sandbox = Sandbox::new();
    for (day, tenant) in (1..).zip(["ada", "bob", "cy", "dee", "eve"]) {
        let log = Log::healthy().service(60.0, &format!("{tenant}/web")).on_day(day);
        sandbox.put(
            &format!("fleet/{tenant}.log"),
            if tenant == "cy" { log.without("cilium") } else { log }.text(),
        );
    }
    let report = sandbox.run("fleet fleet --format json").exits(1).json();
    assert!(
        matches!(oddities(&report)[..], [only] if only.starts_with("cy: like 4 others, but lacks Cilium")),
        "{report}"
    );
}

#[test]
fn restarts_of_running_clusters_are_compared_on_what_they_show() {
    let sandbox = fleet(
        &[("mtl", Log::warm())],
        &[("mtl-04", Log::warm().without("cert-manager")), ("mtl-05", Log::healthy())],
    );
    let report = sandbox.run("fleet fleet --format json").exits(1).json();
    assert_eq!(oddities(&report), ["mtl-04: like 11 others, but lacks cert-manager"]);
    fleet(&[("mtl", Log::healthy())], &[("mtl-04", Log::warm())]).run("fleet fleet").exits(0);
}

#[test]
fn with_no_two_alike_none_is_odd() {
    let sandbox = Sandbox::new();
    sandbox.put("a.log", Log::healthy().text()).run("fleet a.log").refuses("no two healthy runs are alike");
}

#[test]
fn the_written_baselines_share_a_core_and_give_the_same_verdicts() {
    let sandbox = two_flavours(&[("storage-07", storage().without("cert-manager"))]);
    sandbox.run("fleet fleet -o baselines").exits(1);
    let storage = sandbox.get("baselines/storage.yaml");
    assert!(
        storage.contains("extends: core.yaml")
            && storage.contains("rook-ceph/mon")
            && !storage.contains("cilium"),
        "{storage}"
    );
    sandbox.run("check -b baselines fleet").exits(1).prints("1 failed, 0 warned and 23 passed");
    // Only its pin tells that it is no edge cluster.
    sandbox.put("storage-13.log", Log::healthy().text()).run("check -b baselines storage-13.log").exits(1);
    sandbox.run("fleet fleet -o baselines").refuses("--force");
    sandbox.run("fleet fleet -o baselines --force").exits(1);
}

/// Twelve `edge` clusters, of which the last three have this log.
fn three_of_twelve(log: Log) -> Sandbox {
    fleet(&[("edge", Log::healthy())], &["edge-10", "edge-11", "edge-12"].map(|name| (name, log.clone())))
}

#[test]
fn a_plugin_or_a_part_that_several_clusters_lack_is_still_a_fault() {
    let lacking = [
        (Log::healthy().replace(",NodeRestriction", ""), "NodeRestriction"),
        (Log::healthy().without("cert-manager/webhook"), "cert-manager/webhook"),
    ];
    for (log, name) in lacking {
        three_of_twelve(log)
            .run("fleet fleet")
            .exits(1)
            .prints("3 failed, 0 warned and 9 passed")
            .prints(name);
    }
}

#[test]
fn a_group_that_only_lacks_an_add_on_is_warned_about() {
    three_of_twelve(Log::healthy().without("cilium"))
        .run("fleet fleet")
        .exits(0)
        .prints("all of group-2 lacks Cilium, which group-1 has")
        .prints("WARN: 0 failed, 3 warned and 9 passed");
}

#[test]
fn a_problem_that_goes_on_is_reported_however_many_clusters_have_it() {
    let failing = |way| {
        Log::healthy().repeat(10..40, |log, n| log.webhook(n * 10.0, way, "connect: connection refused"))
    };
    three_of_twelve(failing("closed")).run("fleet fleet").exits(1).prints("3 failed, 0 warned and 9 passed");
    three_of_twelve(failing("open")).run("fleet fleet --fail-on warning").exits(1).prints("and 9 passed");
    fleet(&[("edge", failing("open"))], &[])
        .run("fleet fleet --fail-on warning")
        .exits(1)
        .prints("and 0 passed");
}

#[test]
fn every_format_says_how_the_groups_differ_and_who_is_in_them() {
    let sandbox = two_flavours(&[]);
    for format in ["table", "markdown", "html", "github", "junit", "json"] {
        sandbox
            .run(&format!("fleet fleet --format {format}"))
            .exits(0)
            .prints("has Rook")
            .prints("storage-09");
    }
}

#[test]
fn two_clusters_that_differ_are_not_alike() {
    let sandbox = Sandbox::new();
    sandbox
        .put("a.log", Log::healthy().text())
        .put("b.log", Log::healthy().without("cilium").on_day(2).text());
    sandbox.run("fleet a.log b.log").refuses("no two healthy runs are alike");
}

#[test]
fn a_large_fleet_is_judged_as_a_small_one_is() {
    let sandbox = Sandbox::new();
    let letter = |number: u8| char::from(b'a' + number);
    for number in 0..230 {
        let tenant = format!("team{}o{}", letter(number / 26), letter(number % 26));
        let mut log = Log::healthy().service(60.0, &format!("{tenant}/web"));
        log.begins += jiff::SignedDuration::from_hours(number.into());
        sandbox.put(&format!("fleet/{tenant}.log"), log.text());
    }
    sandbox.run("fleet fleet --fail-on warning").exits(0).prints("were not compared");
}

#[test]
fn an_image_that_several_clusters_share_is_still_a_difference() {
    for (size, odd) in [(2, 1), (9, 3)] {
        let sandbox = Sandbox::new();
        for cluster in 1..=size {
            let dump = crate::nights::dump(if cluster > size - odd { "v0" } else { "v1" }, true)
                .replace("uid: a1", &format!("uid: a{cluster}"))
                .replace("12-10T", &format!("12-0{cluster}T"));
            sandbox.put(&format!("fleet/mtl-{cluster}/objects.yaml"), dump);
        }
        let report = sandbox.run("fleet fleet --fail-on warning --format json").exits(1).json();
        assert_eq!(oddities(&report).len(), odd, "{report}");
    }
}

#[test]
fn a_run_with_no_pin_that_could_be_a_larger_flavour_is_warned_about() {
    let sandbox = two_flavours(&[]);
    sandbox.run("learn fleet/edge-01.log -o edge.yaml").exits(0);
    sandbox.run("learn fleet/storage-01.log -o storage.yaml").exits(0);
    let check = |name: &str| {
        sandbox
            .put(name, Log::healthy().text())
            .run(&format!("check -b edge.yaml -b storage.yaml --fail-on warning {name}"))
    };
    check("site-7.log").exits(1).prints("could as well be a storage cluster").prints("rook-ceph/mon");
    check("edge-7.log").exits(0);

    sandbox.put("storage.yaml", sandbox.get("storage.yaml") + "clusters: [storage-01, storage-02]\n");
    check("site-7.log").exits(0);
    check("storage-7.log").exits(1);
    sandbox
        .run("check -b edge.yaml -b storage.yaml fleet/storage-01.log fleet/storage-02.log")
        .prints("2 runs against storage");
}

#[test]
fn a_workload_that_is_down_in_many_clusters_fails_each_of_them() {
    for sick in [3, 7, 9] {
        let sandbox = Sandbox::new();
        for cluster in 1..=9 {
            let dump = crate::nights::dump("v1", cluster > sick)
                .replace("uid: a1", &format!("uid: a{cluster}"))
                .replace("12-10T", &format!("12-0{cluster}T"));
            sandbox.put(&format!("fleet/mtl-{cluster}/objects.yaml"), dump);
        }
        sandbox.run("fleet fleet").exits(1).prints(&format!("{sick} failed, 0 warned"));
    }
}

fn checked(odd: &[(&str, Log)], usual: Log, format: &str) -> String {
    let sandbox = fleet(&[("edge", usual)], odd);
    sandbox.put("golden.yaml", golden_with("").to_yaml());
    sandbox.run(&format!("check -b golden.yaml fleet --format {format}")).out
}

#[test]
fn a_row_of_several_runs_has_the_range_of_their_delays() {
    let delayed = |seconds| Log::healthy().shift(45.0..60.0, seconds);
    for format in ["table", "markdown", "html", "github"] {
        let text =
            checked(&[("edge-01", delayed(30.0)), ("edge-02", delayed(900.0))], Log::healthy(), format);
        assert!(text.contains("30.0s to 15m00s"), "{text}");
    }
}

#[test]
fn a_row_that_nearly_all_runs_have_names_the_exception() {
    let text = checked(&[("edge-09", Log::healthy())], Log::healthy().without("cilium"), "table");
    assert!(text.contains("in 11 runs: all but fleet/edge-09.log"), "{text}");
}

#[test]
fn the_html_overview_has_version_baseline_and_cause() {
    let text = checked(&[("edge-09", Log::healthy().without("cilium"))], Log::healthy(), "html");
    let line = text.split("<tr>").find(|line| line.contains("#run-0")).unwrap();
    assert!(
        ["edge-09", "v1.34.3", "golden", "Cilium was not installed"].iter().all(|cell| line.contains(cell)),
        "{line}"
    );
}

#[test]
fn a_teams_own_names_are_used_in_rows_and_stages() {
    let sandbox = Sandbox::new();
    let own = "components:\n  Certificates: [cert-manager/*, '*cert-manager.io']\n  Checkout: shop/*\n  Audit trail: [audit/*]\n";
    sandbox.put("golden.yaml", golden_with(own).to_yaml());
    let log = Log::healthy()
        .without("cert-manager")
        .shift(45.0..60.0, 60.0)
        .service(120.0, "audit/sink")
        .service(120.1, "audit/ui");
    let output =
        sandbox.put("a.log", log.text()).run("check -b golden.yaml a.log --format markdown").exits(1);
    output
        .prints("Certificates was not installed")
        .prints("between billing and Checkout")
        .prints("Audit trail added 2 services");
}

#[test]
fn dumps_alone_show_an_odd_image_and_an_unready_workload() {
    let sandbox = Sandbox::new();
    for cluster in 1..=9 {
        let dump = crate::nights::dump(if cluster == 2 { "v0" } else { "v1" }, cluster != 7);
        // Dumps whose objects were made at one moment are of one cluster.
        let dump = dump
            .replace("uid: a1", &format!("uid: a{cluster}"))
            .replace("12-10T", &format!("12-0{cluster}T"));
        sandbox.put(&format!("fleet/mtl-{cluster}/objects.yaml"), dump);
    }
    let report = sandbox.run("fleet fleet --format json").exits(1).json();
    assert!(
        matches!(oddities(&report)[..], [a, b] if a.contains("mtl-2") && a.contains("v0") && b.contains("mtl-7")),
        "{report}"
    );
}
