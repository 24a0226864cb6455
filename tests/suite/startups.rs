//! Why a bring-up took long: slow rows that name an object and a phase, deadlines from a dump, and `explain`.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, project_file};

/// The seconds that a pod spends in each phase.
#[derive(Clone, Copy)]
struct Phases {
    scheduling: i64,
    pulling: i64,
    init: i64,
    crashing: i64,
    probe: i64,
}

const USUAL: Phases = Phases { scheduling: 0, pulling: 2, init: 1, crashing: 0, probe: 2 };

/// A dump that is built up as an installer would, which waits for each workload before the next.
struct Cluster {
    items: Vec<Value>,
    day: i64,
    now: i64,
}

impl Cluster {
    fn time(&self, second: i64) -> String {
        jiff::Timestamp::from_second(1_750_000_000 + self.day * 86_400 + second).unwrap().to_string()
    }

    fn add(&mut self, api: &str, kind: &str, path: &str, created: i64, mut rest: Value) {
        let (namespace, name) = path.split_once('/').unwrap_or(("", path));
        (rest["apiVersion"], rest["kind"]) = (api.into(), kind.into());
        rest["metadata"]["name"] = name.into();
        rest["metadata"]["namespace"] = namespace.into();
        rest["metadata"]["resourceVersion"] = (self.items.len() + 1).to_string().into();
        rest["metadata"]["creationTimestamp"] = self.time(created).into();
        self.items.push(rest);
    }

    fn condition(&self, name: &str, at: i64) -> Value {
        json!({"type": name, "status": "True", "lastTransitionTime": self.time(at)})
    }

    fn event(&mut self, kind: &str, path: &str, at: i64, reason: &str, message: &str) {
        let (namespace, name) = path.split_once('/').unwrap();
        let is_warning = reason.starts_with("Failed") || reason == "Unhealthy";
        let event = json!({
            "involvedObject": {"kind": kind, "namespace": namespace, "name": name}, "reason": reason, "message": message,
            "firstTimestamp": self.time(at), "type": if is_warning { "Warning" } else { "Normal" },
        });
        self.add("v1", "Event", &format!("{path}.{}", self.items.len()), at, event);
    }

    /// Gives the time at which it is ready.
    fn start(&mut self, kind: &str, path: &str, phases: Phases) -> i64 {
        let name = path.split_once('/').unwrap().1;
        let scheduled = self.now + phases.scheduling;
        let pulled = scheduled + phases.pulling;
        let initialized = pulled + phases.init;
        let started = initialized + phases.crashing;
        let ready = started + phases.probe;
        let spec = json!({"containers": [{"name": "main", "image": format!("example.com/{name}:1")}]});
        let status = json!({"observedGeneration": 1, "replicas": 1, "readyReplicas": 1, "updatedReplicas": 1,
            "availableReplicas": 1, "desiredNumberScheduled": 1, "numberReady": 1, "numberAvailable": 1,
            "updatedNumberScheduled": 1, "currentNumberScheduled": 1});
        self.add(
            "apps/v1",
            kind,
            path,
            self.now,
            json!({"spec": {"template": {"spec": spec}}, "status": status}),
        );

        let ended = |from, to, code| json!({"terminated": {"startedAt": self.time(from), "finishedAt": self.time(to), "exitCode": code}});
        let owner = match kind {
            "Deployment" => json!({"kind": "ReplicaSet", "name": format!("{name}-5d8f7")}),
            _ => json!({"kind": kind, "name": name}),
        };
        let pod = json!({"metadata": {"ownerReferences": [owner]}, "spec": spec, "status": {
            "phase": "Running",
            "conditions": [self.condition("PodScheduled", scheduled), self.condition("Initialized", initialized), self.condition("Ready", ready)],
            "initContainerStatuses": [{"name": "migrate", "state": ended(pulled, initialized, 0)}],
            "containerStatuses": [{"name": "main", "ready": true, "state": {"running": {"startedAt": self.time(started)}},
                "lastState": if phases.crashing > 0 { ended(initialized, initialized + 1, 1) } else { json!({}) }}],
        }});
        let path = format!("{path}-x7kqp");
        self.add("v1", "Pod", &path, self.now, pod);
        self.event("Pod", &path, scheduled, "Pulling", &format!("Pulling image \"example.com/{name}:1\""));
        self.event(
            "Pod",
            &path,
            pulled,
            "Pulled",
            &format!("Successfully pulled image \"example.com/{name}:1\""),
        );
        self.event("Pod", &path, started, "Unhealthy", "Get https://admin:hunter2@10.0.0.7/healthz: refused");
        ready
    }

    fn install(&mut self, kind: &str, path: &str, phases: Phases) {
        self.now = self.start(kind, path, phases) + 1;
    }
}

#[derive(Clone, Copy)]
struct Plan {
    plugin: Phases,
    /// From the network plugin's readiness to the node's.
    node: i64,
    /// The installer does not wait for this one.
    metrics: Phases,
    database: Phases,
    hook: i64,
    pause: i64,
    web: Phases,
}

const HEALTHY: Plan =
    Plan { plugin: USUAL, node: 0, metrics: USUAL, database: USUAL, hook: 3, pause: 0, web: USUAL };

fn dump(day: i64, plan: Plan) -> String {
    let mut cluster = Cluster { items: Vec::new(), day, now: 2 };
    cluster.add("v1", "Namespace", "kube-system", 0, json!({}));
    let node_ready = cluster.start("DaemonSet", "kube-system/plugin", plan.plugin) + plan.node;
    let node = json!({"status": {"conditions": [cluster.condition("Ready", node_ready)]}});
    cluster.add("v1", "Node", "node-a", 1, node);
    cluster.install("Deployment", "kube-system/dns", Phases { scheduling: node_ready - 2, ..USUAL });
    cluster.start("Deployment", "metrics/scraper", plan.metrics);
    cluster.install("Deployment", "certs/issuer", USUAL);
    cluster.install("StatefulSet", "data/database", plan.database);
    // Of a hook, only the events are left.
    cluster.event("Job", "shop/schema", cluster.now, "SuccessfulCreate", "Created pod: schema-b2tq5");
    cluster.event("Job", "shop/schema", cluster.now + plan.hook, "Completed", "Job completed");
    cluster.now += plan.hook + plan.pause;
    cluster.install("Deployment", "shop/web", plan.web);
    json!({"apiVersion": "v1", "kind": "List", "items": cluster.items}).to_string()
}

fn learned() -> Sandbox {
    let sandbox = Sandbox::new();
    for day in 0..3 {
        sandbox.put(&format!("good/{day}/objects.json"), dump(day, Plan { hook: 3 + day, ..HEALTHY }));
    }
    sandbox.run("learn good/0 good/1 good/2 -o golden.yaml").exits(0);
    sandbox
}

fn warnings(sandbox: &Sandbox, dump: String) -> Vec<String> {
    sandbox.put("run/objects.json", dump);
    let report = sandbox.run("check -b golden.yaml run --format json").json();
    let rows =
        report["runs"][0]["deviations"].as_array().unwrap().iter().filter(|row| row["severity"] != "info");
    rows.map(|row| row["summary"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn one_row_names_the_object_and_the_phase_and_accept_takes_it_in() {
    let database = |database| Plan { database, ..HEALTHY };
    for (plan, summary) in [
        (
            database(Phases { pulling: 80, ..USUAL }),
            "data/database spent 1m20s pulling example.com/database:1",
        ),
        (database(Phases { init: 80, ..USUAL }), "data/database spent 1m20s in init container migrate"),
        (database(Phases { crashing: 80, ..USUAL }), "data/database spent 1m20s restarting container main"),
        (database(Phases { scheduling: 80, ..USUAL }), "data/database spent 1m20s waiting to be scheduled"),
        (
            Plan { web: Phases { probe: 600, ..USUAL }, ..HEALTHY },
            "shop/web spent 10m00s waiting for its readiness",
        ),
        (Plan { hook: 80, ..HEALTHY }, "Job shop/schema spent 1m20s running"),
        (Plan { pause: 80, ..HEALTHY }, "the installer was idle for 1m20s before Deployment shop/web"),
        (Plan { node: 80, ..HEALTHY }, "Node node-a spent 1m26s"),
        (
            Plan { plugin: Phases { pulling: 80, ..USUAL }, ..HEALTHY },
            "kube-system/plugin spent 1m20s pulling",
        ),
        (
            Plan { metrics: Phases { pulling: 90, ..USUAL }, ..database(Phases { probe: 80, ..USUAL }) },
            "data/database spent 1m20s waiting for its readiness probe",
        ),
    ] {
        let sandbox = learned();
        let rows = warnings(&sandbox, dump(9, plan));
        assert!(matches!(&rows[..], [row] if row.contains(summary)), "{summary}: {rows:?}");
        sandbox.run("accept -b golden.yaml run").exits(0);
        assert_eq!(warnings(&sandbox, dump(9, plan)), [""; 0], "{summary}");
    }
}

#[test]
fn a_slow_host_a_background_pull_and_an_old_cluster_are_quiet() {
    let sandbox = learned();
    let slow = Phases { pulling: 30, probe: 15, ..USUAL };
    let slow_host = Plan { plugin: slow, metrics: slow, database: slow, web: slow, hook: 30, ..HEALTHY };
    let background = Plan { metrics: Phases { pulling: 42, ..USUAL }, ..HEALTHY };
    let old = Plan { web: Phases { probe: 3 * 86_400, ..USUAL }, ..HEALTHY };
    for plan in [HEALTHY, slow_host, background, old] {
        assert_eq!(warnings(&sandbox, dump(9, plan)), [""; 0]);
    }
    sandbox.run("explain run").exits(0).prints("has no timeline");
}

#[test]
fn a_dump_times_a_deadline_while_its_cluster_is_new() {
    let sandbox = learned();
    sandbox.put("golden.yaml", sandbox.get("golden.yaml") + "deadlines: [{workload: shop/web, by: 45s}]\n");
    let late = |probe| warnings(&sandbox, dump(9, Plan { web: Phases { probe, ..USUAL }, ..HEALTHY }));
    assert_eq!(late(2), [""; 0]);
    assert_eq!(late(25), ["workload shop/web missed its deadline"]);
    assert!(!late(3 * 86_400).is_empty());
    sandbox.run("check -b golden.yaml run").exits(1).prints("unseen");
}

#[test]
fn explain_follows_the_chain_back_through_the_node() {
    let sandbox = Sandbox::new();
    sandbox.put("run/objects.json", dump(0, Plan { pause: 60, ..HEALTHY }));
    let explained = sandbox.run("explain run --format json").exits(0).json();
    let chain = explained["runs"][0]["chain"].as_array().unwrap();
    let names: Vec<_> = chain.iter().map(|step| step["subject"].as_str().unwrap_or("idle")).collect();
    assert_eq!(names[..4], ["shop/web", "idle", "shop/schema", "data/database"]);
    assert_eq!(names[5..], ["kube-system/dns", "node-a", "kube-system/plugin"]);
}

#[test]
fn explain_tells_of_one_object_without_its_secrets() {
    let sandbox = Sandbox::new();
    sandbox.put("run/objects.json", dump(0, HEALTHY));
    for subject in ["shop/web", "web", "deployment/web", "shop/w*"] {
        let told = sandbox.run(&format!("explain run {subject}")).exits(0).prints("pulled example.com/web:1");
        assert!(told.out.contains("Unhealthy") && !told.out.contains("hunter2"), "{}", told.out);
    }
    sandbox.run("explain run shop/wbe").refuses("the nearest names are shop/web");
}

#[test]
fn events_in_a_file_of_their_own_count() {
    let (sandbox, mut list) = (Sandbox::new(), serde_json::from_str::<Value>(&dump(0, HEALTHY)).unwrap());
    let items = list["items"].as_array().unwrap().clone();
    for (file, are_events) in [("run/events.json", true), ("run/objects.json", false)] {
        list["items"] =
            items.iter().filter(|item| (item["kind"] == "Event") == are_events).cloned().collect();
        sandbox.put(file, list.to_string());
    }
    sandbox.run("explain run web").exits(0).prints("pulling example.com/web:1");
}

#[test]
fn diff_and_trend_name_the_phase_that_grew() {
    let sandbox = Sandbox::new();
    for day in 0..12 {
        let (side, init) = if day < 6 { ("a", 1 + day % 2) } else { ("b", 70) };
        let plan = Plan { database: Phases { init, ..USUAL }, ..HEALTHY };
        sandbox.put(&format!("{side}/{day:02}/objects.json"), dump(day, plan));
    }
    for command in ["diff a b", "trend a b"] {
        sandbox
            .run(&format!("{command} --format json"))
            .prints("data/database spent 1m10s in init container migrate");
    }
}

#[test]
fn an_audit_log_says_who_created_an_object_and_the_page_marks_the_chain() {
    let (sandbox, run) = (Sandbox::new(), project_file("tests/fixtures/platform/healthy-1"));
    let run = run.to_str().unwrap();
    sandbox.run(&format!("explain {run} kube-system/coredns")).exits(0).prints("created by kubernetes-admin");
    sandbox.put("run/objects.json", dump(0, HEALTHY));
    sandbox.run("check run --format html").prints("on the critical chain").prints("phase pulling");
}

#[test]
fn a_row_quotes_its_audit_record() {
    let sandbox = Sandbox::new();
    let run = project_file("tests/fixtures/platform/pods-unready");
    sandbox.run(&format!("check -v --evidence audit {}", run.display())).prints("status written by");
}

#[test]
fn a_workload_that_the_audit_log_shows_ready_long_after_its_pods_is_late() {
    let sandbox = learned();
    let write = |resource: &str, name: &str, at: i64, code: u16, body: &Value| {
        let time = Cluster { items: Vec::new(), day: 9, now: 0 }.time(at);
        let (verb, subresource) = if code == 201 { ("create", "") } else { ("update", "status") };
        let target = json!({"apiGroup": "apps", "resource": resource, "subresource": subresource, "namespace": "shop", "name": name});
        let rest = json!({"stage": "ResponseComplete", "verb": verb, "user": {"username": "admin"}, "objectRef": target,
            "responseStatus": {"code": code}, "responseObject": body, "stageTimestamp": time});
        format!(
            "{{\"kind\":\"Event\",\"apiVersion\":\"audit.k8s.io/v1\",\"level\":\"RequestResponse\",{}\n",
            &rest.to_string()[1..]
        )
    };
    let list: Value = serde_json::from_str(&dump(9, HEALTHY)).unwrap();
    let ready = list["items"].as_array().unwrap().iter().find(|it| it["metadata"]["name"] == "web").unwrap();
    let mut new = ready.clone();
    new["status"] = json!({});
    let log = write("deployments", "web", 0, 201, &new) + &write("deployments", "web", 600, 200, ready);
    sandbox.put("run/audit.log", log);
    let rows = warnings(&sandbox, dump(9, HEALTHY));
    assert!(rows.iter().any(|row| row.contains("shop/web spent 9m")), "{rows:?}");
}
