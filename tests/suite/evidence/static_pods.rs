//! The flags of the control plane's static pods.

use serde_json::{Value, json};

use super::platform::{list, object};
use crate::sandbox::Sandbox;

const APISERVER: &str = "kube-apiserver --secure-port=6443";
const ETCD: &str = "etcd --name=NODE --initial-cluster=NODE=https://NODE:2380 --snapshot-count=10000";
const MANAGER: &str = "kube-controller-manager --cluster-name=NODE --controllers=*,tokencleaner";

/// A dump with a static pod for each command. `NODE` stands for the node's name.
fn control_plane(node: &str, commands: &[&str]) -> String {
    let pod = |command: &&str| -> Value {
        let command = command.replace("NODE", node);
        let words = Vec::from_iter(command.split(' '));
        let rest = json!({
            "metadata": {"annotations": {"kubernetes.io/config.mirror": "1"}},
            "spec": {"nodeName": node, "containers": [{"name": words[0], "image": "k:1", "command": words}]},
            "status": {"conditions": [{"type": "Ready", "status": "True"}]},
        });
        object("Pod", &format!("kube-system/{}-{node}", words[0]), rest)
    };
    list(commands.iter().map(pod))
}

fn learned(commands: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.put("old.json", control_plane("north", commands)).run("learn old.json -o golden.yaml").exits(0);
    sandbox
}

#[test]
fn another_program_s_flag_is_compared_unless_it_names_the_cluster() {
    let sandbox = learned(&[APISERVER, ETCD, MANAGER]);
    let check = |etcd: &str, manager: &str| {
        let dump = control_plane("south", &[APISERVER, etcd, manager]);
        sandbox.put("new.json", dump).run("check -b golden.yaml new.json")
    };
    check(ETCD, MANAGER).exits(0);
    check(&ETCD.replace("10000", "5"), MANAGER).exits(1).prints("etcd/--snapshot-count is now 5");
    check(&ETCD.replace(" --snapshot-count=10000", ""), MANAGER).exits(1).prints("is no longer set");
    check(ETCD, &format!("{MANAGER},-ttl --profiling"))
        .exits(1)
        .prints("kube-controller-manager/--profiling");
    sandbox.run("notes old.json new.json").prints("`kube-controller-manager` now has `--profiling` set");
    sandbox.run("accept -b golden.yaml new.json").exits(0);
    sandbox.run("check -b golden.yaml new.json").exits(0);
}

#[test]
fn a_baseline_with_only_the_apiserver_s_flags_asks_for_no_others() {
    let sandbox = learned(&[APISERVER, "etcd"]);
    sandbox.put("new.json", control_plane("south", &[APISERVER, ETCD]));
    sandbox.run("check -b golden.yaml new.json").exits(0);
}

#[test]
fn a_program_that_is_gone_is_one_row() {
    let sandbox = learned(&[APISERVER, ETCD]);
    sandbox.put("new.json", control_plane("south", &[APISERVER]));
    let report = sandbox.run("check -b golden.yaml new.json --format json").json();
    let rows = report["runs"][0]["deviations"].as_array().unwrap();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["type"])), ["missing"]);
}
