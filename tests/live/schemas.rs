//! The notes call a change of schema breaking exactly if a real apiserver then refuses or loses something.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Duration;

use itertools::Itertools;
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use crate::cluster::Cluster;

const DEFINITIONS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

/// A name, the old schema, the new schema, and values that the old one takes.
type Case = (String, Value, Value, Vec<Value>);

/// Installs a CRD whose spec has the field `case0` for the first schema and so on. Gives it as it is stored.
fn install<'a>(cluster: &Cluster, group: &str, schemas: impl Iterator<Item = &'a Value>) -> String {
    let fields: Map<_, _> = schemas.enumerate().map(|(at, it)| (format!("case{at}"), it.clone())).collect();
    let schema = json!({"type": "object", "properties": {"spec": {"type": "object", "properties": fields}}});
    let version =
        json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}});
    let names = json!({"plural": "things", "kind": "Thing"});
    let spec = json!({"group": group, "scope": "Cluster", "names": names, "versions": [version]});
    cluster.create(DEFINITIONS, &json!({"metadata": {"name": format!("things.{group}")}, "spec": spec}));
    let is_served = |_| {
        std::thread::sleep(Duration::from_millis(200));
        cluster.request(&format!("/apis/{group}/v1/things"), &[]).is_some()
    };
    assert!((0..300).any(is_served), "{group} is not served");
    cluster.get(&format!("{DEFINITIONS}/things.{group}")).to_string().replace(group, "example.com")
}

fn is_taken_whole(cluster: &Cluster, group: &str, field: &str, value: &Value) -> bool {
    let thing = json!({"apiVersion": format!("{group}/v1"), "kind": "Thing", "metadata": {"name": "a"}, "spec": {field: value}});
    let answer =
        cluster.request(&format!("/apis/{group}/v1/things?dryRun=All"), &["--json", &thing.to_string()]);
    answer.is_some_and(|answer| {
        contains(&serde_json::from_slice::<Value>(&answer).unwrap()["spec"], &thing["spec"])
    })
}

/// Defaults may add fields.
fn contains(stored: &Value, sent: &Value) -> bool {
    match sent.as_object() {
        Some(sent) => sent.iter().all(|(name, sent)| stored.get(name).is_some_and(|it| contains(it, sent))),
        None => stored == sent,
    }
}

#[test]
#[ignore = "needs a kube-apiserver: tests/live/run"]
fn breaking_is_what_the_apiserver_refuses_or_loses() {
    let cases: BTreeMap<String, Vec<Case>> =
        serde_yaml::from_str(include_str!("../fixtures/schema-changes.yaml")).unwrap();
    let cases = cases.into_values().concat();
    let folder = TempDir::new().unwrap();
    let cluster = Cluster::start(&folder.path().join("apiserver.log"), &[]).ready();
    let old = install(&cluster, "old.example.com", cases.iter().map(|case| &case.1));
    let new = install(&cluster, "new.example.com", cases.iter().map(|case| &case.2));
    std::fs::write(folder.path().join("old.json"), old).unwrap();
    std::fs::write(folder.path().join("new.json"), new).unwrap();

    let mut notes = Command::new(env!("CARGO_BIN_EXE_bootdiff"));
    notes.args(["notes", "old.json", "new.json", "--format", "json"]).current_dir(&folder);
    let notes: Value = serde_json::from_slice(&notes.output().unwrap().stdout).unwrap();
    let fields =
        notes["breaking"][0]["fields"].as_array().unwrap().iter().filter(|it| it["breaking"] == true);
    let breaking = fields.filter_map(|it| it["path"].as_str()?.split(['.', '[']).nth(1)).collect_vec();

    let wrong = cases.iter().enumerate().filter(|(at, (name, _, _, values))| {
        let field = format!("case{at}");
        let takes_all = |group| values.iter().all(|value| is_taken_whole(&cluster, group, &field, value));
        assert!(takes_all("old.example.com"), "{name}: the old schema does not take the values");
        takes_all("new.example.com") == breaking.contains(&field.as_str())
    });
    assert_eq!(wrong.map(|(_, case)| case.0.as_str()).collect_vec(), [""; 0]);
}
