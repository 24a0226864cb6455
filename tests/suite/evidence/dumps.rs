//! What is learned from dumps of objects, in every form.

use bootdiff::{Evidence, Kind, Run};
use itertools::Itertools;
use serde_json::{Value, json};

use super::platform::{Audit, find, health, list, object, recorded, recorded_run, state, subjects};
use crate::logs::{Log, one_run};
use crate::sandbox::Sandbox;

fn run_of(items: impl IntoIterator<Item = Value>) -> Run {
    one_run(list(items).as_bytes())
}

fn service(id: &str) -> Value {
    object("Service", id, json!({}))
}

fn pod(id: &str, owner: (&str, &str), node: &str, status: Value) -> Value {
    let metadata = json!({"ownerReferences": [{"kind": owner.0, "name": owner.1}]});
    object("Pod", id, json!({"metadata": metadata, "spec": {"nodeName": node}, "status": status}))
}

fn waiting(reason: &str) -> Value {
    json!({"containerStatuses": [{"state": {"waiting": {"reason": reason}}}]})
}

/// As `kubectl get -o kyaml` prints it, with some strings folded as it folds those of several lines.
fn kyaml(value: &Value, indent: &str) -> String {
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            let inner = format!("{indent}  ");
            let line = |(key, value): (&String, _)| {
                let key = if key.chars().all(char::is_alphabetic) { key.clone() } else { format!("{key:?}") };
                format!("{inner}{key}: {},\n", kyaml(value, &inner))
            };
            format!("{{\n{}{indent}}}", fields.iter().map(line).join(""))
        }
        Value::Array(items) => format!("[{}]", items.iter().map(|item| kyaml(item, indent)).join(", ")),
        Value::String(text) if text.contains(' ') => format!("\"\\\n{indent}   {}", &value.to_string()[1..]),
        _ => value.to_string(),
    }
}

#[test]
fn each_source_agrees_with_what_the_api_said() {
    let truth: Value = serde_json::from_str(&recorded("pods-unready.truth.json")).unwrap();
    let all = |key: &str| truth[key].as_array().unwrap();
    let id =
        |item: &Value| format!("{}/{}", item["namespace"].as_str().unwrap(), item["name"].as_str().unwrap());
    for source in ["", "audit.log.gz", "objects.yaml.gz"] {
        let run = recorded_run(&format!("pods-unready/{source}"));
        assert_eq!(
            subjects(&run, Kind::Definition),
            truth["crds"].as_object().unwrap().keys().cloned().collect_vec()
        );
        assert_eq!(subjects(&run, Kind::Service), all("services").iter().map(id).sorted().collect_vec());
        for workload in all("workloads") {
            let is_ready = health(&run, Kind::Workload, &id(workload)) == "ready";
            assert_eq!(is_ready, workload["healthy"], "{source} {workload}");
        }
        for release in all("helm_releases") {
            assert_eq!(
                find(&run, Kind::Release, &id(release))["attributes"]["chart"],
                release["chart_version"]
            );
        }
        assert!(health(&run, Kind::Workload, "argocd/argocd-redis") == "unready 0/1 ImagePullBackOff");
    }
}

#[test]
fn yaml_json_and_audit_bodies_give_one_state() {
    let yaml = recorded("healthy-1/objects.yaml.gz");
    let expected = state(&recorded_run("healthy-1/audit.log.gz"));
    let document: Value = serde_yaml::from_str(&yaml).unwrap();
    let items = document["items"].as_array().unwrap();
    for text in [
        format!("$ kubectl get all -A -o yaml\n{}", yaml.replace('\n', "\r\n")),
        yaml.repeat(2),
        items.iter().map(|item| serde_yaml::to_string(item).unwrap()).join("---\n"),
        list(items.clone()),
        document.to_string(),
        document["items"].to_string(),
        items.iter().join("\n"),
        format!("---\n{}\n", kyaml(&document, "")).replace("{\n", "{ \n"),
        items.iter().map(|item| format!("---\n{}\n", kyaml(item, ""))).join("").replace('\n', "\r\n"),
    ] {
        assert_eq!(state(&one_run(text.as_bytes())), expected, "{}", &text[..60]);
    }
}

#[test]
fn a_typed_list_names_its_items_kind_before_or_after_them() {
    let typed = json!({"apiVersion": "v1", "kind": "ServiceList", "items": [{"metadata": {"name": "web", "namespace": "a", "uid": "1"}}]});
    for text in [typed.to_string(), serde_yaml::to_string(&typed).unwrap()] {
        assert_eq!(subjects(&one_run(text.as_bytes()), Kind::Service), ["a/web"]);
    }
}

#[test]
fn cluster_info_gives_the_log_between_its_documents_on_its_own_lines() {
    let mark = |end| {
        format!("==== {end} logs for container kube-apiserver of pod kube-system/kube-apiserver-a ====\n")
    };
    let before = list([service("a/web")]) + &mark("START") + "{\"unbalanced\": [\n";
    let text = format!("{before}{}{}{}", Log::healthy().text(), mark("END"), list([service("b/api")]));
    let (run, plain) = (one_run(text.as_bytes()), one_run(Log::healthy().text().as_bytes()));
    assert_eq!(
        (subjects(&run, Kind::Service), &run.evidence),
        (["a/web", "b/api"].map(String::from).to_vec(), &vec![Evidence::Log, Evidence::Objects])
    );
    assert_eq!(run.milestones[0].place.line, plain.milestones[0].place.line + before.lines().count() as u64);
    let line = find(&run, Kind::Service, "b/api")["line"].as_u64().unwrap() as usize;
    assert!(text.lines().skip(line).take(5).any(|line| line.contains("\"api\"")));
}

#[test]
fn manifests_templates_and_other_groups_kinds_are_not_state() {
    let sandbox = Sandbox::new();
    sandbox.put("run/kube-apiserver.log", Log::healthy().text());
    sandbox.put(
        "run/svc.yaml",
        "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n  creationTimestamp: null\n",
    );
    sandbox.put(
        "run/chart.yaml",
        "apiVersion: v1\nkind: Service\nmetadata:\n  name: {{ include \"x\" . }}: [\n{{- end }}\n",
    );
    let run = &sandbox.runs("run")[0];
    assert_eq!((&run["evidence"], &run["notes"]), (&json!(["log"]), &json!([])));
    let knative = "apiVersion: serving.knative.dev/v1\nkind: Service\nmetadata: {name: web, uid: a}\n";
    assert_eq!(subjects(&one_run(knative.as_bytes()), Kind::Service), [""; 0]);
}

#[test]
fn what_is_being_deleted_is_gone() {
    let ending = json!({"metadata": {"deletionTimestamp": "2025-06-01T10:00:00Z"}});
    let run = run_of([
        service("a/web"),
        service("smoke/echo"),
        object("Service", "a/old", ending.clone()),
        object("Namespace", "smoke", ending),
    ]);
    assert_eq!(subjects(&run, Kind::Service), ["a/web"]);
}

#[test]
fn a_job_matters_only_if_it_failed_and_a_cron_job_by_its_latest() {
    let job = |id: &str, second: u8, outcome: &str, owners: Value| {
        let metadata =
            json!({"creationTimestamp": format!("2025-06-01T10:00:0{second}Z"), "ownerReferences": owners});
        object(
            "Job",
            id,
            json!({"metadata": metadata, "status": {"conditions": [{"type": outcome, "status": "True", "reason": "BackoffLimitExceeded"}]}}),
        )
    };
    let cron = json!([{"kind": "CronJob", "name": "backup"}]);
    let mut items = vec![
        object("CronJob", "a/backup", json!({})),
        job("a/done", 1, "Complete", Value::Null),
        job("a/hook", 1, "Failed", Value::Null),
        job("a/backup-9", 1, "Failed", cron.clone()),
    ];
    assert_eq!(subjects(&run_of(items.clone()), Kind::Workload), ["a/backup", "a/hook"]);
    assert_eq!(health(&run_of(items.clone()), Kind::Workload, "a/backup"), "failed BackoffLimitExceeded");
    items.push(job("a/backup-10", 2, "Complete", cron));
    assert_eq!(health(&run_of(items), Kind::Workload, "a/backup"), "unknown");
}

#[test]
fn a_node_that_is_down_explains_only_the_pods_that_are_on_it() {
    let daemons = |id| {
        object(
            "DaemonSet",
            id,
            json!({"status": {"observedGeneration": 1, "numberReady": 1, "desiredNumberScheduled": 2}}),
        )
    };
    let run = run_of([
        object("Node", "lost", json!({"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}})),
        daemons("a/agent"),
        pod("a/agent-x", ("DaemonSet", "agent"), "lost", json!({})),
        daemons("a/proxy"),
        pod("a/proxy-x", ("DaemonSet", "proxy"), "well", waiting("CrashLoopBackOff")),
    ]);
    assert_eq!(health(&run, Kind::Workload, "a/agent"), "unready 1/2 lost");
    assert_eq!(health(&run, Kind::Workload, "a/proxy"), "unready 1/2 CrashLoopBackOff");
}

#[test]
fn a_rollout_is_unready_only_if_it_is_stuck() {
    let status =
        json!({"status": {"observedGeneration": 2, "replicas": 2, "updatedReplicas": 1, "readyReplicas": 1}});
    let rolling = |reason| {
        run_of([
            object("Deployment", "a/web", status.clone()),
            pod("a/web-1-x", ("ReplicaSet", "web-1"), "n", waiting(reason)),
        ])
    };
    assert_eq!(health(&rolling("ContainerCreating"), Kind::Workload, "a/web"), "ready");
    assert_eq!(health(&rolling("ErrImagePull"), Kind::Workload, "a/web"), "unready 0/1 ErrImagePull");
}

#[test]
fn an_event_says_why_no_pod_could_be_made() {
    let event = json!({"involvedObject": {"kind": "ReplicaSet", "name": "web-1"}, "reason": "FailedCreate", "message": "over quota"});
    let run = run_of([
        object("Deployment", "a/web", json!({"status": {"observedGeneration": 1}})),
        object("Event", "a/e", event),
    ]);
    assert_eq!(health(&run, Kind::Workload, "a/web"), "unready 0/1 FailedCreate");
    assert_eq!(find(&run, Kind::Workload, "a/web")["health"]["reason"]["stated"]["message"], "over quota");
}

#[test]
fn helm_says_how_a_release_is() {
    let rows = ["deployed", "failed", "pending-upgrade", "uninstalled"].map(|status| {
        json!({"name": status, "namespace": "a", "revision": "2", "status": status, "chart": "web-1.2.3", "app_version": "4"})
    });
    for text in [json!(rows).to_string(), serde_yaml::to_string(&rows).unwrap()] {
        let run = one_run(text.as_bytes());
        let states =
            subjects(&run, Kind::Release).into_iter().map(|subject| health(&run, Kind::Release, &subject));
        assert_eq!(states.collect_vec(), ["ready", "failed", "pending"]);
    }
}

#[test]
fn a_later_list_shows_a_deletion_unless_it_was_narrowed() {
    let audit = ["a", "b", "c"]
        .iter()
        .fold(Audit::new(), |audit, name| audit.add(&format!("x create services ns/{name} 201")));
    let left = |listed: &[&str]| {
        let later = json!({"metadata": {"creationTimestamp": "2025-06-01T11:00:00Z"}});
        let items = listed.iter().map(|id| service(id)).chain([object("Pod", "ns/late", later)]);
        let sandbox = Sandbox::new();
        sandbox.put("run/audit.log", audit.text()).put("run/objects.json", list(items));
        let run = bootdiff::read(&[sandbox.path("run")], Default::default()).unwrap().remove(0);
        subjects(&run, Kind::Service)[1..].join(" ")
    };
    assert_eq!(left(&["ns/a", "ns/b"]), "ns/a ns/b");
    assert_eq!(left(&["ns/a"]), "ns/a ns/b ns/c");
}

#[test]
fn damage_and_each_limit_are_named() {
    let stored = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: a\n  uid: b\n";
    let schema = |value: String| format!("{stored}spec:\n  validation:\n    openAPIV3Schema: {value}\n");
    let aliases =
        (1..12).map(|level| format!("&l{level} [{}]", format!("*l{},", level - 1).repeat(9))).join(", ");
    let (yaml, json) = (recorded("healthy-1/objects.yaml.gz"), list([service("a/web"), service("a/api")]));
    for (text, cause) in [
        (yaml[..yaml.find("\n- apiVersion: apps").unwrap() + 1].to_owned(), "it is cut short"),
        (json[..json.len() - 60].to_owned(), "it is cut short"),
        (json.replacen("\"name\":", "\"name\"", 1), "it is damaged at line 4"),
        (r#"[{"namespace":"a","revision":"1","app_version":"1"}]"#.to_owned(), "it is damaged at line 1"),
        (schema("[".repeat(1 << 20)), "nested more than 128 deep"),
        (schema(format!("{}{}", "[".repeat(200), "]".repeat(200))), "nested more than 128 deep"),
        (schema(format!("[&l0 x, {aliases}]")), "aliases expand"),
        (schema("x".repeat(17 << 20)), "over 16 MiB"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.put("run/kube-apiserver.log", Log::healthy().text()).put("run/dump", text);
        let notes = sandbox.runs("run")[0]["notes"].to_string();
        assert!(notes.contains("run/dump: ") && notes.contains(cause), "{cause}: {notes}");
    }
}

const THROTTLED: &str =
    "I0601 10:00:00.000000   7 request.go:697] Waited for 1.1s due to client-side throttling\n";
const UNREACHABLE: &str =
    "E0601 10:00:00.000000   7 memcache.go:287] couldn't get resource list for a.io/v1: EOF\n";

/// Two outputs, one after the other, in each way that a person or a filter may have left them.
fn rewritten(outputs: [Value; 2]) -> Vec<String> {
    let yaml = |value: &Value| serde_yaml::to_string(value).unwrap();
    let indented = |text: String| text.lines().map(|line| format!("    {line}\n")).join("");
    let reversed = |value: &Value| match value.as_object() {
        Some(fields) => fields.iter().rev().map(|(key, value)| yaml(&json!({key: value}))).join(""),
        None => yaml(value),
    };
    let writers: [&dyn Fn(&Value) -> String; 9] = [
        &|value| format!("{value}\n"),
        &|value| format!("{value:#}\n"),
        &|value| indented(format!("{value:#}")),
        &|value| format!("--- # {{ \"\n{}\n", kyaml(value, "")).replace("{\n", "{ # \"[\n"),
        &yaml,
        &reversed,
        &|value| indented(yaml(value)),
        &|value| format!("# Saved by hand\n---\n{}", yaml(value).replace("items:", "\"items\": # all\n\n")),
        &|value| yaml(value).replace('\n', "\r\n"),
    ];
    let many = [THROTTLED, UNREACHABLE].concat().repeat(500);
    let around =
        ["", "\u{feff}", "error: no such type: \"routes\"\n", "Warning: v1 Endpoints is deprecated\n", &many];
    let [first, second] = &outputs;
    let alike = writers
        .iter()
        .cartesian_product(around)
        .map(|(write, it)| [it, &write(first), it, &write(second), it].concat());
    alike.chain([format!("{first} {second}"), format!("{}{second:#}", yaml(first))]).collect()
}

#[test]
fn a_dump_reads_the_same_however_it_was_rewritten() {
    let ids = ["a/web", "b/api"];
    let lists = ids.map(|id| serde_json::from_str(&list([service(id)])).unwrap());
    for text in [lists, ids.map(service)].into_iter().flat_map(rewritten) {
        let run = one_run(text.as_bytes());
        assert_eq!(subjects(&run, Kind::Service), ids, "{text:.900}");
        assert!(!run.notes.concat().contains("damaged"), "{text:.900}");
    }
}

#[test]
fn a_helm_list_reads_the_same_however_it_was_rewritten() {
    let row = |name| json!([{"name": name, "namespace": "a", "revision": "2", "status": "deployed", "chart": "web-1.2.3", "app_version": "4"}]);
    for text in rewritten(["db", "web"].map(row)) {
        assert_eq!(subjects(&one_run(text.as_bytes()), Kind::Release), ["a/db", "a/web"], "{text:.900}");
    }
}

#[test]
fn zeros_anywhere_in_a_dump_are_damage() {
    let items = ["a/web", "b/api", "c/db"].map(service);
    let json = list(items.clone());
    let yaml = serde_yaml::to_string(&serde_json::from_str::<Value>(&json).unwrap()).unwrap();
    for text in [json, yaml, items.iter().join("\n")] {
        for at in (text.len() / 2..text.len() - 16).step_by(23) {
            let sandbox = Sandbox::new();
            let zeroed = [&text[..at], &"\0".repeat(16), &text[at + 16..]].concat();
            sandbox.put("run/kube-apiserver.log", Log::healthy().text()).put("run/dump", &zeroed);
            let run = bootdiff::read(&[sandbox.path("run")], Default::default()).unwrap().remove(0);
            assert!(run.notes.concat().contains("run/dump: it is "), "{zeroed:?}");
        }
    }
}

#[test]
fn junit_does_not_pass_the_objects_of_a_run_that_has_no_dump() {
    let sandbox = Sandbox::new();
    sandbox.put("good/kube-apiserver.log", Log::healthy().text()).put("a.log", Log::healthy().text());
    sandbox.put("good/objects.json", list([object("Deployment", "a/web", json!({}))]));
    sandbox.run("learn good -o golden.yaml").exits(0);
    let xml = sandbox.run("check -b golden.yaml a.log --fail-on never --format junit").out;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let is_unseen =
        |case: &roxmltree::Node| case.attribute("name").is_some_and(|name| name.starts_with("unseen"));
    let unseen = document.descendants().find(is_unseen).unwrap();
    assert!(unseen.children().any(|it| it.has_tag_name("skipped") || it.has_tag_name("failure")), "{xml}");
}

#[test]
fn a_table_in_place_of_a_dump_names_the_missing_flag() {
    let pods = format!("{UNREACHABLE}NAMESPACE   NAME   READY   AGE\nshop        web    1/1     5m\n");
    for table in [&pods, "NAME\tNAMESPACE\tREVISION\nweb\tshop\t1\n"] {
        Sandbox::new().put("a.txt", table).run("parse a.txt").refuses("-o json");
    }
}
