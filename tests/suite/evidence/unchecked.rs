//! What was not checked does not pass.

use std::fs;
use std::io::Read;

use serde_json::{Value, json};

use super::platform::list;
use crate::logs::Log;
use crate::objects::{dump, recorded};
use crate::sandbox::Sandbox;

fn items(kind: &str) -> Vec<Value> {
    let document: Value = serde_yaml::from_str(&dump()).unwrap();
    document["items"].as_array().unwrap().iter().filter(|item| item["kind"] == kind).cloned().collect()
}

#[test]
fn a_dump_with_no_baseline_is_checked_for_health() {
    let (sandbox, mut nodes) = (Sandbox::new(), items("Node"));
    sandbox.put("well.json", list(nodes.clone()));
    let report = sandbox.run("check well.json --format json").exits(0).json();
    assert_eq!((&report["runs"][0]["matched"], &report["runs"][0]["required"]), (&json!(2), &json!(2)));

    nodes[0]["status"]["conditions"] = json!([{"type": "Ready", "status": "False"}]);
    sandbox.put("sick.json", list(nodes)).run("check sick.json").exits(1).prints("nodes are ready");
}

#[test]
fn a_check_that_compared_nothing_fails() {
    let sandbox = Sandbox::new();
    sandbox.put("services.json", list(items("Service"))).run("check services.json").exits(1).prints("unseen");
}

#[test]
fn what_evidence_leaves_out_is_said() {
    let sandbox = recorded();
    sandbox.run("learn runs/healthy-1 -o golden.yaml").exits(0);
    let notes = |evidence| {
        let command = format!("check -b golden.yaml --format json --evidence {evidence} runs/healthy-1");
        sandbox.run(&command).exits(0).json()["runs"][0]["notes"].to_string()
    };
    let (log, audit) = (notes("log"), notes("audit"));
    assert!(log.contains("left out the audit log and object dump") && log.contains("workloads"), "{log}");
    assert!(audit.contains("admission plugins") && !audit.contains("does not log"), "{audit}");
}

#[test]
fn a_deadline_that_nothing_can_time_fails_unless_its_source_is_left_out() {
    let sandbox = Sandbox::new();
    sandbox.put("objects.yaml", dump()).run("learn objects.yaml -o golden.yaml").exits(0);
    let golden = sandbox.get("golden.yaml");
    for deadline in ["crd: cilium.io/*", "stage: api-server"] {
        sandbox.put("golden.yaml", format!("{golden}deadlines: [{{{deadline}, by: 1h}}]"));
        sandbox.run("check -b golden.yaml objects.yaml").exits(1).prints("can show the deadline for");
        sandbox
            .run("check -b golden.yaml --evidence objects objects.yaml")
            .exits(0)
            .prints("the deadline for");
    }
}

#[test]
fn a_row_names_the_window_that_cut_the_run() {
    let sandbox = Sandbox::golden();
    sandbox.put("a.log", Log::healthy().text());
    for window in [1, 25, 45] {
        let report =
            sandbox.run(&format!("check -b golden.yaml --window {window}s --format json a.log")).exits(1);
        let rows = report.json()["runs"][0]["deviations"].to_string();
        assert!(
            rows.contains(&format!("the {window}.0s window")) && !rows.contains("the log ends"),
            "{rows}"
        );
    }
}

#[test]
fn a_report_claims_no_later_time_than_its_shortest_source() {
    let (sandbox, mut audit) = (recorded(), String::new());
    let packed = fs::read(sandbox.path("runs/healthy-1/audit.log.gz")).unwrap();
    flate2::read::GzDecoder::new(&packed[..]).read_to_string(&mut audit).unwrap();
    sandbox.put(
        "run/kube-apiserver.log.gz",
        fs::read(sandbox.path("runs/healthy-1/kube-apiserver.log.gz")).unwrap(),
    );
    let through =
        || sandbox.run("check --format json run").json()["runs"][0]["checked_through"].as_f64().unwrap();
    let whole = through();
    sandbox.put("run/audit.log", audit.split_inclusive('\n').take(50).collect::<String>());
    assert!(through() < whole / 2.0, "{} of {whole}", through());
}
