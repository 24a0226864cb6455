//! Recorded bring-ups with their audit logs and dumps, and a builder of audit logs.

use std::io::Read;

use bootdiff::{Kind, Run};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::sandbox::project_file;

/// A file of `tests/fixtures/platform`, unpacked.
pub fn recorded(name: &str) -> String {
    let bytes = std::fs::read(project_file("tests/fixtures/platform").join(name)).unwrap();
    if !name.ends_with(".gz") {
        return String::from_utf8(bytes).unwrap();
    }
    let mut text = String::new();
    flate2::read::GzDecoder::new(&bytes[..]).read_to_string(&mut text).unwrap();
    text
}

pub fn recorded_run(path: &str) -> Run {
    let runs = bootdiff::read(&[project_file("tests/fixtures/platform").join(path)], Default::default());
    runs.unwrap().into_iter().exactly_one().unwrap()
}

/// A run's objects of one kind, as `parse --format json` prints them.
pub fn objects(run: &Run, kind: Kind) -> Vec<Value> {
    let all = json!(run)["objects"].take();
    all.as_array().unwrap().iter().filter(|object| object["kind"] == json!(kind)).cloned().collect()
}

pub fn subjects(run: &Run, kind: Kind) -> Vec<String> {
    objects(run, kind).iter().map(|object| object["subject"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
pub fn find(run: &Run, kind: Kind, subject: &str) -> Value {
    let found = objects(run, kind).into_iter().find(|object| object["subject"] == subject);
    found.unwrap_or_else(|| panic!("no {subject} among {:?}", subjects(run, kind)))
}

/// An object's health in short: its state, how many are ready, and the reason's code or nodes.
#[track_caller]
pub fn health(run: &Run, kind: Kind, subject: &str) -> String {
    let health = find(run, kind, subject)["health"].take();
    let counts = health.get("desired").map(|desired| format!("{}/{desired}", health["ready"]));
    let reason = health["reason"]["stated"]["code"].as_str().or(health["reason"]["nodes-down"][0].as_str());
    [health["state"].as_str().or(Some("unknown")), counts.as_deref(), reason].iter().flatten().join(" ")
}

/// All that is judged of the objects, without where and when it was seen.
pub fn state(run: &Run) -> Vec<String> {
    let judged =
        |it: &Value| ["kind", "subject", "attributes", "health"].map(|key| it[key].to_string()).join(" ");
    json!(run)["objects"].as_array().unwrap().iter().map(judged).collect()
}

/// A stored object. `id` is `namespace/name` or a name, and `rest` has its spec, status and other metadata.
pub fn object(kind: &str, id: &str, mut rest: Value) -> Value {
    let (namespace, name) = id.split_once('/').unwrap_or(("", id));
    rest["apiVersion"] = json!(match kind {
        "Deployment" | "DaemonSet" | "StatefulSet" => "apps/v1",
        "Job" | "CronJob" => "batch/v1",
        _ => "v1",
    });
    rest["kind"] = json!(kind);
    rest["metadata"]["name"] = json!(name);
    rest["metadata"]["namespace"] = json!(namespace);
    rest["metadata"]["uid"] = json!(id);
    rest
}

pub fn list(items: impl IntoIterator<Item = Value>) -> String {
    let list = json!({"apiVersion": "v1", "kind": "List", "items": items.into_iter().collect_vec()});
    serde_json::to_string_pretty(&list).unwrap() + "\n"
}

/// An audit log with one event a second.
#[derive(Clone, Default)]
pub struct Audit(pub Vec<Value>);

impl Audit {
    /// One that begins with the cluster.
    pub fn new() -> Self {
        Self::default().add("system:apiserver create services default/kubernetes 201")
    }

    /// Adds a request, written as `USER VERB RESOURCE[.GROUP][/SUBRESOURCE] [NAMESPACE/]NAME CODE [MESSAGE]`.
    pub fn add(mut self, request: &str) -> Self {
        let words = request.splitn(6, ' ').collect_vec();
        let (resource, subresource) = words[2].split_once('/').unwrap_or((words[2], ""));
        let (resource, group) = resource.split_once('.').unwrap_or((resource, ""));
        let (namespace, name) = words[3].split_once('/').unwrap_or(("", words[3]));
        let time = format!("2025-06-01T10:{:02}:{:02}.000000Z", self.0.len() / 60, self.0.len() % 60);
        self.0.push(json!({
            "auditID": self.0.len().to_string(), "stage": "ResponseComplete", "requestURI": "/", "verb": words[1],
            "user": {"username": words[0]}, "stageTimestamp": time,
            "objectRef": {"apiGroup": group, "resource": resource, "subresource": subresource, "namespace": namespace, "name": name},
            "responseStatus": {"code": words[4].parse::<u16>().unwrap(), "message": words.get(5).unwrap_or(&"")},
        }));
        self
    }

    pub fn repeat(self, times: usize, request: &str) -> Self {
        (0..times).fold(self, |audit, _| audit.add(request))
    }

    /// Sets a field of the last event.
    pub fn with(mut self, field: &str, value: Value) -> Self {
        self.0.last_mut().unwrap()[field] = value;
        self
    }

    pub fn text(&self) -> String {
        let line = |event: &Value| {
            format!("{{\"kind\":\"Event\",\"apiVersion\":\"audit.k8s.io/v1\",{}\n", &event.to_string()[1..])
        };
        self.0.iter().map(line).collect()
    }

    pub fn run(&self) -> Run {
        crate::logs::one_run(self.text().as_bytes())
    }
}
