//! Judging what exists at the end: learning it, checking it and accepting a change to it.

use std::fs;
use std::io::Read;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::evidence::platform::list;
use crate::sandbox::{Sandbox, project_file};

/// With the recorded bring-ups under `runs/`.
pub fn recorded() -> Sandbox {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(project_file("tests/fixtures/platform"), sandbox.path("runs")).unwrap();
    sandbox
}

/// The text of a healthy run's dump.
pub fn dump() -> String {
    let (packed, mut text) =
        (fs::read(project_file("tests/fixtures/platform/healthy-1/objects.yaml.gz")).unwrap(), String::new());
    flate2::read::GzDecoder::new(&packed[..]).read_to_string(&mut text).unwrap();
    text
}

/// That dump's objects.
fn items() -> Vec<Value> {
    let document: Value = serde_yaml::from_str(&dump()).unwrap();
    document["items"].as_array().unwrap().clone()
}

/// That dump, with each object edited.
fn edited(edit: impl Fn(&mut Value)) -> String {
    list(items().into_iter().update(edit))
}

/// With `golden.yaml`, learned from three whole runs.
fn golden() -> Sandbox {
    let sandbox = recorded();
    sandbox.run("learn runs/healthy-1 runs/healthy-2 runs/healthy-3 -o golden.yaml").exits(0);
    sandbox
}

/// With `old.yaml`, a dump, and `golden.yaml`, learned from it.
fn from_a_dump() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.put("old.yaml", dump()).run("learn old.yaml -o golden.yaml").exits(0);
    sandbox
}

/// `severity type: summary` for each error and each warning that is not about time.
fn rows(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let report = sandbox.run(&format!("check -b golden.yaml --format json {arguments}")).json();
    let text = |row: &Value, key: &str| row[key].as_str().unwrap().to_owned();
    let rows = report["runs"][0]["deviations"].as_array().unwrap().iter();
    let rows =
        rows.filter(|row| row["severity"] != "info" && row["type"] != "order" && row["type"] != "slow");
    rows.map(|row| format!("{} {}: {}", text(row, "severity"), text(row, "type"), text(row, "summary")))
        .collect()
}

#[test]
fn the_baseline_is_a_file_to_review() {
    let text = golden().get("golden.yaml");
    let settings = text.find("\nstartups:").unwrap();
    assert!(text[..settings].lines().count() < 400);
    insta::assert_snapshot!(text[text.find("objects:").unwrap()..settings]);
}

#[test]
fn each_recorded_fault_is_one_row_with_its_cause() {
    let sandbox = golden();
    assert_eq!(rows(&sandbox, "runs/healthy-1"), [""; 0]);
    for run in ["rbac-denied", "pods-unready"] {
        insta::assert_snapshot!(run, sandbox.run(&format!("check -b golden.yaml runs/{run}")).exits(1).out);
    }
}

#[test]
fn a_run_with_fewer_sources_gets_one_error_unless_that_is_meant() {
    let sandbox = golden();
    let found = rows(&sandbox, "runs/healthy-1/kube-apiserver.log.gz");
    assert!(
        matches!(&found[..], [only] if only.starts_with("error unseen: with no audit log or object dump")),
        "{found:?}"
    );
    assert_eq!(rows(&sandbox, "--evidence log runs/pods-unready"), [""; 0]);
    sandbox.put("golden.yaml", sandbox.get("golden.yaml") + "severity: {unseen: warning}\n");
    sandbox.run("check -b golden.yaml runs/healthy-1/kube-apiserver.log.gz").exits(0);
}

#[test]
fn a_baseline_from_logs_alone_judges_health_and_nothing_else_of_objects() {
    let sandbox = recorded();
    sandbox.run("learn --evidence log runs/healthy-1 runs/healthy-2 -o golden.yaml").exits(0);
    assert!(!sandbox.get("golden.yaml").contains("objects"));
    assert_eq!(rows(&sandbox, "runs/healthy-3"), [""; 0]);
    sandbox.run("check -b golden.yaml runs/pods-unready").exits(1).prints("ImagePullBackOff");
    sandbox
        .run("check -b golden.yaml runs/healthy-1/objects.yaml.gz")
        .exits(1)
        .prints("with no apiserver log");
    sandbox.run("check runs/pods-unready").exits(1).prints("ImagePullBackOff");
}

#[test]
fn each_change_to_an_object_is_one_row_and_can_be_accepted() {
    for (from, to, row, lines) in CHANGES {
        let sandbox = from_a_dump();
        assert!(dump().contains(from), "{from}");
        sandbox.put("new.yaml", dump().replace(from, to));
        assert_eq!(rows(&sandbox, "new.yaml"), [*row]);
        let before = sandbox.get("golden.yaml");
        sandbox.run("accept -b golden.yaml new.yaml").exits(0);
        assert_eq!(rows(&sandbox, "new.yaml"), [""; 0], "{row}");
        let after = sandbox.get("golden.yaml");
        assert_eq!(after.lines().filter(|line| !before.lines().contains(line)).count(), *lines, "{row}");
    }
}

/// What is replaced in the dump and by what, the row for it, and how many new lines accept it.
const CHANGES: &[(&str, &str, &str, usize)] = &[
    (
        "grafana/grafana:12.1.1",
        "grafana/grafana:12.2.0",
        "error changed: image grafana of monitoring went from 12.1.1 to 12.2.0 in container grafana",
        1,
    ),
    (
        "quay.io/metallb/speaker",
        "ghcr.io/acme/speaker",
        "error changed: MetalLB now pulls ghcr.io/acme/speaker in place of quay.io/metallb/speaker in container speaker",
        1,
    ),
    (
        "renewBefore:",
        "renewAhead:",
        "error changed: the schema of CRD certificates.cert-manager.io changed",
        1,
    ),
    (
        "--secure-port=6443",
        "--secure-port=443",
        "error changed: flag --secure-port is now 443, and was 6443",
        1,
    ),
];

#[test]
fn a_waiver_or_a_pattern_covers_an_object() {
    let sandbox = from_a_dump();
    let golden = sandbox
        .put("new.yaml", dump().replace("grafana/grafana:12.1.1", "grafana/grafana:12.2.0"))
        .get("golden.yaml");
    for edited in [
        format!("{golden}waivers: [{{workload: monitoring/graf*, reason: r}}]"),
        golden.replace(":12.1.1", ":12.*"),
    ] {
        assert_eq!(rows(sandbox.put("golden.yaml", edited), "new.yaml"), [""; 0]);
    }
}

#[test]
fn a_tag_that_differs_between_the_learned_runs_is_free() {
    let sandbox = from_a_dump();
    let tagged = |tag: &str| dump().replace("grafana/grafana:12.1.1", &format!("grafana/grafana:{tag}"));
    sandbox.put("a/objects.yaml", tagged("a")).put("b/objects.yaml", tagged("b")).put("c.yaml", tagged("c"));
    sandbox.run("learn a b -o golden.yaml --force").exits(0);
    assert!(sandbox.get("golden.yaml").contains("grafana/grafana:*"));
    assert_eq!(rows(&sandbox, "c.yaml"), [""; 0]);
}

#[test]
fn a_broken_workload_passes_only_if_the_baseline_lists_it_as_known() {
    let sandbox = from_a_dump();
    let golden = sandbox.get("golden.yaml");
    let line = golden.lines().find(|line| line.contains("argocd/argocd-redis: {")).unwrap();
    let with = |attributes: &str| {
        let edited = format!("      argocd/argocd-redis: {{{attributes}}}");
        sandbox.put("golden.yaml", golden.replace(line, &edited));
        sandbox.run("check -b golden.yaml runs/pods-unready/objects.yaml.gz").code
    };
    std::os::unix::fs::symlink(project_file("tests/fixtures/platform"), sandbox.path("runs")).unwrap();
    assert_eq!(["ready: true", "type: Deployment", "ready: false"].map(with), [1, 1, 0]);
}

#[test]
fn what_the_baselines_dump_could_not_show_is_only_info() {
    let sandbox = recorded();
    sandbox.run("learn runs/pods-unready/cluster-info-dump.txt.gz -o golden.yaml --allow-broken *").exits(0);
    assert_eq!(rows(&sandbox, "runs/healthy-1/objects.yaml.gz"), [""; 0]);
    sandbox
        .run("check -b golden.yaml runs/healthy-1/objects.yaml.gz")
        .prints("where the baseline has not looked");
}

#[test]
fn an_audit_log_alone_teaches_stages_and_meets_deadlines() {
    let sandbox = recorded();
    sandbox.run("learn runs/healthy-1/audit.log.gz -o golden.yaml").exits(0);
    let golden = sandbox.get("golden.yaml");
    assert!(golden.matches("  takes: ").count() > 2, "{golden}");
    let by = |time: &str| {
        sandbox.put("golden.yaml", format!("{golden}deadlines: [{{workload: monitoring/*, by: {time}}}]"));
        sandbox.run("check -b golden.yaml runs/healthy-1/audit.log.gz").code
    };
    assert_eq!([by("10m"), by("5s")], [0, 1]);
}

#[test]
fn the_last_workload_of_a_type_is_missing_if_its_pods_went_too() {
    for kind in ["StatefulSet", "DaemonSet"] {
        let without = |pods: bool| {
            let is_its_pod = |item: &Value| item["metadata"]["ownerReferences"][0]["kind"] == kind;
            list(items().into_iter().filter(|item| item["kind"] != kind && !(pods && is_its_pod(item))))
        };
        let sandbox = from_a_dump();
        let types = |dump| {
            rows(&sandbox, dump)
                .iter()
                .map(|row| row.split(':').next().unwrap().to_owned())
                .dedup()
                .collect_vec()
        };
        sandbox.put("gone.json", without(true)).put("unasked.json", without(false));
        assert_eq!(types("gone.json"), ["error missing"], "{kind}");
        assert_eq!(types("unasked.json"), ["error unseen"], "{kind}");
        sandbox.run("learn gone.json --force -o golden.yaml").exits(0);
        assert_eq!(types("old.yaml"), ["error unexpected"], "{kind}");
    }
}

/// The healthy dump with these workloads wanting no pods, and without these nodes.
fn with_idle(workloads: &[&str], lost_nodes: &str) -> String {
    let mut items = items();
    items.retain(|item| item["kind"] != "Node" || !item["metadata"]["name"].to_string().contains(lost_nodes));
    for item in &mut items {
        if item["status"]["observedGeneration"].is_u64()
            && workloads.iter().any(|name| item["metadata"]["name"] == *name)
        {
            item["spec"]["replicas"] = json!(0);
            item["status"] = json!({"observedGeneration": 2});
        }
    }
    list(items)
}

#[test]
fn a_workload_that_wants_no_pods_is_a_change_and_can_be_accepted() {
    let sandbox = from_a_dump();
    sandbox.put("new.json", with_idle(&["cert-manager", "cert-manager-webhook", "kube-proxy"], "none"));
    assert_eq!(
        rows(&sandbox, "new.json"),
        [
            "error changed: workload cert-manager/cert-manager and 1 more of cert-manager run no pods",
            "error changed: workload kube-system/kube-proxy runs no pods",
        ]
    );
    sandbox.run("diff old.yaml new.json").prints("kube-proxy runs no pods");
    sandbox.run("notes old.yaml new.json").exits(0);
    sandbox.run("accept -b golden.yaml new.json").exits(0);
    assert_eq!(rows(&sandbox, "new.json"), [""; 0]);
    assert!(!sandbox.run("learn new.json --force -o golden.yaml").exits(0).err.contains("not required"));
    let report = sandbox.run("check -b golden.yaml --format json new.json").exits(0).json();
    assert_eq!(report["runs"][0]["deviations"], json!([]));
}

#[test]
fn lost_nodes_explain_a_daemon_set_that_fits_none() {
    let sandbox = from_a_dump();
    for lost in ["md-0", "nlgfl"] {
        sandbox.put("new.json", with_idle(&["kube-proxy"], lost));
        let found = rows(&sandbox, "new.json");
        assert!(
            matches!(&found[..], [only] if only.starts_with("error missing: ") && only.contains("worker")),
            "{found:?}"
        );
    }
}

#[test]
fn a_definition_that_serves_no_version_has_changed() {
    let sandbox = from_a_dump();
    let name = "issuers.cert-manager.io";
    sandbox.put(
        "new.json",
        edited(|item| {
            if item["metadata"]["name"] == name {
                item["spec"]["versions"][0]["served"] = json!(false);
            }
        }),
    );
    assert_eq!(
        rows(&sandbox, "new.json"),
        [format!("error changed: CRD {name} now serves none, and served v1")]
    );
    let [lost, gained] = ["old.yaml new.json", "new.json old.yaml"]
        .map(|sides| sandbox.run(&format!("notes {sides}")).exits(0).out);
    assert!(lost.contains("no longer serves `v1`.\n") && !lost.contains("none"), "{lost}");
    assert!(!gained.contains("no longer serves") && !gained.contains("none"), "{gained}");
}

#[test]
fn one_of_two_webhooks_with_one_name_can_come_to_fail_open() {
    let sandbox = from_a_dump();
    let half = edited(|item| {
        if item["kind"] == "MutatingWebhookConfiguration" {
            item["webhooks"][0]["failurePolicy"] = json!("Ignore");
        }
    });
    sandbox
        .put("half.json", half)
        .put("open.yaml", dump().replace("failurePolicy: Fail", "failurePolicy: Ignore"));
    for (sides, manner) in [
        ("old.yaml half.json", "open"),
        ("half.json open.yaml", "open"),
        ("open.yaml half.json", "closed"),
        ("half.json old.yaml", "closed"),
    ] {
        let said = format!("now fails {manner}");
        sandbox.run(&format!("diff {sides}")).exits(1).prints(&said);
        sandbox.run(&format!("notes {sides}")).prints(&format!("`webhook.cert-manager.io` {said}"));
    }
}

#[test]
fn one_of_two_webhooks_with_one_name_is_missed() {
    let sandbox = from_a_dump();
    sandbox.put(
        "new.json",
        list(items().into_iter().filter(|item| item["kind"] != "MutatingWebhookConfiguration")),
    );
    let change = "is now validating, and was mutating and validating";
    let found = rows(&sandbox, "new.json");
    assert!(found.contains(&format!("error changed: webhook webhook.cert-manager.io {change}")), "{found:?}");
    assert!(found.iter().all(|row| !row.contains("unseen")), "{found:?}");
    sandbox.run("notes old.yaml new.json").exits(0).prints(change);
    sandbox.run("accept -b golden.yaml new.json").exits(0);
    assert_eq!(rows(&sandbox, "new.json"), [""; 0]);
}

#[test]
fn a_component_that_lacks_three_kinds_is_one_sentence() {
    let sandbox = from_a_dump();
    let is_kept = |item: &Value| {
        let name = item["metadata"]["name"].as_str().unwrap();
        let is_the_service = name == "cert-manager" && item["kind"] == "Service";
        !is_the_service && !["issuers.cert-manager.io", "cert-manager-cainjector"].contains(&name)
    };
    sandbox.put("new.json", list(items().into_iter().filter(is_kept)));
    assert_eq!(
        rows(&sandbox, "new.json"),
        ["error missing: cert-manager lacks 1 service, 1 CRD and 1 workload"]
    );
}

#[test]
fn brackets_in_text_are_no_nesting() {
    let (sandbox, open) = (Sandbox::new(), "[{".repeat(2000));
    let dump = dump().replace("grafana/grafana:12.1.1", &format!("grafana/grafana:{open}"));
    sandbox.put("old.yaml", dump).run("learn old.yaml -o golden.yaml").exits(0);
    assert!(sandbox.get("golden.yaml").contains(&open));
    sandbox.put("golden.yaml", format!("# {open}\n{}", sandbox.get("golden.yaml")));
    assert_eq!(rows(&sandbox, "old.yaml"), [""; 0]);
}

#[test]
fn a_damaged_dump_is_trouble_unless_it_is_left_out() {
    let sandbox = golden();
    let log = fs::read(sandbox.path("runs/healthy-1/kube-apiserver.log.gz")).unwrap();
    let dump = dump();
    let (head, tail) = dump.split_at(dump.len() / 2);
    sandbox.put("run/kube-apiserver.log.gz", log).put("run/objects.yaml", format!("{head}\n\t[{{: {tail}"));
    sandbox.run("check -b golden.yaml run").refuses("run/objects.yaml");
    let report = sandbox.run("check run --format json").refuses("run/objects.yaml").json();
    assert_eq!(report["runs"][0]["verdict"], "fail");
    sandbox.run("check run --evidence log").exits(0);
}

#[test]
fn an_item_whose_kind_is_damaged_is_not_dropped_in_silence() {
    let sandbox = from_a_dump();
    sandbox.put("new.yaml", dump().replacen("\n  kind: Service\n", "\n\tkind: Service\n", 1));
    sandbox.run("check -b golden.yaml new.yaml").refuses("new.yaml: it is cut short at line");
}

#[test]
fn what_was_in_the_damage_is_not_taken_to_be_absent() {
    let sandbox = recorded();
    for run in ["1", "2", "3"] {
        let log = fs::read(sandbox.path(&format!("runs/healthy-{run}/kube-apiserver.log.gz"))).unwrap();
        let name = if run == "2" { "\n    name: [grafana\n" } else { "\n    name: grafana\n" };
        let dump = dump().replacen("\n    name: grafana\n", name, 1);
        sandbox
            .put(&format!("all/{run}/kube-apiserver.log.gz"), log)
            .put(&format!("all/{run}/objects.yaml"), dump);
    }
    sandbox.run("learn --evidence log all -o log.yaml").exits(0);
    for command in ["learn all -o golden.yaml", "learn --update log.yaml all", "accept -b log.yaml all"] {
        sandbox.run(command).refuses("all/2/objects.yaml: it is damaged at line");
    }
    for command in ["diff all/2 all/1", "trend all"] {
        let done = sandbox.run(command).exits(0);
        assert!(
            done.err.contains("Note: all/2/objects.yaml: it is damaged at line"),
            "{command}: {}",
            done.err
        );
        assert!(!(done.out + &done.err).contains("monitoring/grafana"), "{command}");
    }
    sandbox.run("learn all/2/objects.yaml -o alone.yaml").refuses("all/2/objects.yaml: it is damaged");
}
