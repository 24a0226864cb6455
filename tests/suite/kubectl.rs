//! A `kubectl` script that answers from files in a sandbox.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::{Value, json};

use crate::sandbox::{Output, Sandbox, project_file};

/// The sandbox's `bin` comes first, and always has the script, so that no test reaches a real cluster.
pub fn search_path(sandbox: &Sandbox) -> OsString {
    fs::create_dir_all(sandbox.path("bin")).unwrap();
    _ = symlink(project_file("tests/fixtures/kubectl"), sandbox.path("bin/kubectl"));
    let inherited = std::env::var_os("PATH").unwrap();
    std::env::join_paths([sandbox.path("bin")].into_iter().chain(std::env::split_paths(&inherited))).unwrap()
}

pub fn command(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = sandbox.command(arguments);
    command.env("PATH", search_path(sandbox));
    command
}

pub fn run(sandbox: &Sandbox, arguments: &str) -> Output {
    command(sandbox, arguments).output().unwrap().into()
}

/// Makes these objects the cluster's. A kind that was served before stays, with no objects.
pub fn serve(sandbox: &Sandbox, objects: &[Value]) {
    let earlier = fs::read_to_string(sandbox.path("answers/api-resources")).unwrap_or_default();
    let mut rows: BTreeMap<String, Vec<&Value>> =
        earlier.lines().map(|row| (row.into(), Vec::new())).collect();
    for object in objects {
        let [api_version, kind] = ["apiVersion", "kind"].map(|field| object[field].as_str().unwrap());
        rows.entry(format!("{}s {api_version} true {kind}", kind.to_lowercase())).or_default().push(object);
    }
    for (row, items) in &rows {
        let columns: Vec<_> = row.split(' ').collect();
        let group = columns[1].split_once('/').map(|(group, _)| format!(".{group}")).unwrap_or_default();
        sandbox.put(&format!("answers/get-{}{group}", columns[0]), list(items));
    }
    sandbox.put("answers/api-resources", rows.keys().map(|row| format!("{row}\n")).collect::<String>());
    sandbox.put("answers/version", version());
}

/// Makes a request fail, such as `version` or `get-secrets`.
pub fn fail(sandbox: &Sandbox, request: &str, message: &str) {
    sandbox.put(&format!("answers/{request}.error"), format!("Warning: this is not the error\n{message}\n"));
}

pub fn version() -> String {
    json!({"clientVersion": {"gitVersion": "v1.33.0"}, "serverVersion": {"gitVersion": "v1.34.3"}})
        .to_string()
}

pub fn list(items: &[impl serde::Serialize]) -> String {
    format!("{:#}", json!({"apiVersion": "v1", "kind": "List", "items": items}))
}

/// An object in the namespace `shop`, with these fields and any `metadata` that they have.
pub fn object(api_version: &str, kind: &str, name: &str, mut fields: Value) -> Value {
    (fields["apiVersion"], fields["kind"]) = (api_version.into(), kind.into());
    let metadata = [("name", name), ("namespace", "shop"), ("creationTimestamp", "2026-06-01T10:00:00Z")];
    for (field, value) in metadata.into_iter().chain([("resourceVersion", "7")]) {
        fields["metadata"][field] = value.into();
    }
    fields
}

pub fn deployment(name: &str, container: Value, ready: u32) -> Value {
    let spec = json!({"replicas": 1, "template": {"spec": {"containers": [container]}}});
    let status = json!({"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "readyReplicas": ready, "availableReplicas": ready});
    object("apps/v1", "Deployment", name, json!({"spec": spec, "status": status}))
}

/// A small healthy cluster.
pub fn shop() -> Vec<Value> {
    vec![
        deployment("web", json!({"name": "web", "image": "web:1"}), 1),
        object("v1", "ConfigMap", "settings", json!({"data": {"workers": "4"}})),
        object("v1", "Secret", "login", json!({"type": "Opaque", "data": {"user": "YWRtaW4="}})),
        object("example.com/v1", "Widget", "blue", json!({"spec": {"size": 3}})),
    ]
}
