//! `collect` and `check --follow --cluster`, with a script in place of kubectl.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::kubectl::{self, deployment, fail, object, run, serve, shop};
use crate::logs::Log;
use crate::sandbox::{Output, Sandbox};

const FOLLOW: &str = "check -b golden.yaml --follow --cluster --settle 0s";

/// A sandbox that serves these objects, with `golden.yaml` learned from a collection of them.
fn learned(objects: &[Value]) -> Sandbox {
    let sandbox = Sandbox::new();
    serve(&sandbox, objects);
    run(&sandbox, "collect golden").exits(0);
    sandbox.run("learn golden -o golden.yaml").exits(0);
    sandbox
}

/// The text of all files in a folder.
fn written(sandbox: &Sandbox, folder: &str) -> String {
    let mut text = String::new();
    for path in fs::read_dir(sandbox.path(folder)).unwrap().map(|entry| entry.unwrap().path()) {
        let mut file = fs::File::open(&path).unwrap();
        match path.extension().unwrap() == "gz" {
            true => GzDecoder::new(file).read_to_string(&mut text).unwrap(),
            false => file.read_to_string(&mut text).unwrap(),
        };
    }
    text
}

/// The type of each row of a check against `golden.yaml`.
fn row_types(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let report = sandbox.run(&format!("check -b golden.yaml --format json {folder}")).json();
    let rows = report["runs"][0]["deviations"].as_array().unwrap();
    rows.iter().map(|row| row["type"].as_str().unwrap().to_owned()).collect()
}

fn pod(name: &str, container: &str, status: Value) -> Value {
    let spec = json!({"containers": [{"name": container, "image": "app:1"}]});
    object("v1", "Pod", name, json!({"spec": spec, "status": {"containerStatuses": [status]}}))
}

fn crashing_pod(message: &str) -> Value {
    let last = json!({"terminated": {"exitCode": 1, "finishedAt": "2026-06-01T10:01:00Z", "reason": "Error", "message": message}});
    let state = json!({"waiting": {"reason": "CrashLoopBackOff"}});
    pod("worker", "main", json!({"name": "main", "restartCount": 3, "state": state, "lastState": last}))
}

/// Every credential here has `leak` in it, but for those in `OTHER_CREDENTIALS`.
fn objects_with_credentials() -> Vec<Value> {
    let encoded = BASE64_STANDARD.encode("leak-of-data-1x");
    let copy = json!({"apiVersion": "v1", "metadata": {}, "stringData": {"note": "leak"}}).to_string();
    let annotations =
        json!({"kubectl.kubernetes.io/last-applied-configuration": copy, "example.com/copy": copy});
    let container = json!({
        "name": "db", "image": "token:1",
        "args": ["--password", "leak", "--api-token=leak", "-pleak1", "--db-password", "-leak", "--url=pg://u:leak@db", "--port=5", "set", "secret", "leak"],
        "command": ["sh", "-c", "echo hello\nexport DB_PASSWORD=leak\nrun"],
        "env": [
            {"name": "DB_PASSWORD", "value": "leak"}, {"name": "PIN", "value": "731984"}, {"name": "MODE", "value": "fast"},
            {"name": "TOKEN", "valueFrom": {"secretKeyRef": {"name": "db", "key": "password"}}},
            {"name": "SEED", "value": OTHER_CREDENTIALS[0]}, {"name": "ID", "value": OTHER_CREDENTIALS[1]},
        ],
    });
    let data = json!({
        "password": "leak",
        "app.json": r#"{"password": "leak", "workers": 4}"#,
        "app.yaml": "workers: 4\nclientSecret: leak\nhost: db\n",
        "pem": "-----BEGIN PRIVATE KEY-----\nleak\n-----END PRIVATE KEY-----\n",
    });
    let spec = json!({
        "credentials": {"user": "leak", "secretName": "db"}, "tokens": ["leak"], "pin": 731984,
        "endpoints": ["https://a", "https://u:leak@b"], "tolerations": [{"key": "gpu"}],
        "users": {OTHER_CREDENTIALS[0]: "admin"}, "values": {"env": {"API_KEY": "leak"}},
        "resources": [{"kind": "Secret", "data": {"anything": "leak"}}],
    });
    let status = json!({"token": "leak", "conditions": [{"type": "Synced", "status": "True", "message": "used leak-of-data-1x"}]});
    vec![
        object(
            "v1",
            "Secret",
            "db",
            json!({"metadata": {"annotations": annotations}, "type": "Opaque", "data": {"note": encoded}}),
        ),
        object(
            "v1",
            "ConfigMap",
            "app",
            json!({"data": data, "binaryData": {"store.jks": "leak".repeat(60), "small": "leak"}}),
        ),
        object("example.com/v1", "Widget", "red", json!({"spec": spec, "status": status})),
        object(
            "apps/v1",
            "ReplicaSet",
            "db-1",
            json!({"spec": {"template": {"spec": {"containers": [container]}}}}),
        ),
        object(
            "v1",
            "Event",
            "db.1",
            json!({"reason": "Failed", "message": "cannot log in with password=leak"}),
        ),
        deployment("db", container, 1),
    ]
}

const OTHER_CREDENTIALS: [&str; 3] = ["x7Kq2mVz9RtB4nWc8LpD", "3f9a6c1e0b7d4852a9c3e6f1b8d07a45", "731984"];

#[test]
fn no_credential_is_written() {
    let (sandbox, mut objects) = (Sandbox::new(), objects_with_credentials());
    objects.push(crashing_pod("logging in as leak-of-data-1x\ntoken: leak"));
    serve(&sandbox, &objects);
    sandbox.put(
        "answers/logs-worker",
        "starting\nusing leak-of-data-1x\nDB_PASSWORD=leak\npanic: no database\n",
    );
    fail(&sandbox, "get-events", "error: cannot get https://u:leak@proxy");
    let told = run(&sandbox, "collect refused").exits(0).err;
    fs::remove_file(sandbox.path("answers/get-events.error")).unwrap();
    run(&sandbox, "collect out").exits(0);

    let text = told + &written(&sandbox, "out") + &written(&sandbox, "refused");
    for credential in
        OTHER_CREDENTIALS.into_iter().chain(["leak", &BASE64_STANDARD.encode("leak-of-data-1x")])
    {
        assert!(!text.contains(credential), "{credential} is in {text}");
    }
    assert!(text.contains(r#""using ***","DB_PASSWORD=***","panic: no database"]"#), "{text}");
    assert!(sandbox.get("answers/calls").contains("--container main --tail=200 --previous"));
}

#[test]
fn explain_shows_the_last_lines_of_a_failed_container() {
    let sandbox = Sandbox::new();
    serve(&sandbox, &[crashing_pod("")]);
    sandbox
        .put("answers/logs-worker", (1..=30).map(|step| format!("step {step} of 30\n")).collect::<String>());
    run(&sandbox, "collect out").exits(0);
    let story = sandbox.run("explain out shop/worker").exits(0).out;
    let [dropped, first, last] = [10, 11, 30].map(|step| story.find(&format!("main logged: step {step} of")));
    assert!(dropped.is_none() && first.is_some() && first < last, "{story}");
}

#[test]
fn a_collection_has_the_objects_and_settings_of_the_raw_dump() {
    let (sandbox, objects) = (Sandbox::new(), objects_with_credentials());
    serve(&sandbox, &objects);
    sandbox.put("raw.json", kubectl::list(&objects));
    run(&sandbox, "collect out").exits(0);
    let compared = |path: &str, list: &str| -> Vec<Value> {
        let objects = sandbox.runs(path)[0][list].as_array().unwrap().clone();
        objects.iter().map(|it| json!([it["kind"], it["subject"], it["attributes"]])).collect()
    };
    assert_eq!(compared("out", "settings"), compared("raw.json", "settings"));
    assert_eq!(compared("out", "objects"), compared("raw.json", "objects"));
    assert_eq!(compared("out", "settings").len(), 4);
}

#[test]
fn a_kind_with_no_objects_is_missing_and_a_refused_one_is_unseen() {
    let sandbox = learned(&shop());
    assert_eq!(sandbox.run("check -b golden.yaml golden").exits(0).err, "");
    for (index, resource) in
        ["deployments.apps", "configmaps", "secrets", "widgets.example.com"].iter().enumerate()
    {
        let mut objects = shop();
        objects.remove(index);
        serve(&sandbox, &objects);
        run(&sandbox, "collect out").exits(0);
        assert_eq!(row_types(&sandbox, "out"), ["missing"], "{resource}");

        fail(&sandbox, &format!("get-{resource}"), "Error from server (Forbidden)");
        let told = run(&sandbox, "collect out").exits(0).err;
        assert!(told.contains(&format!("could not get {resource}: Error from server (Forbidden)")), "{told}");
        assert_eq!(row_types(&sandbox, "out"), ["unseen"], "{resource}");
        sandbox.run("check -b golden.yaml out").exits(1).prints(&format!("could not get {resource}"));
        fs::remove_file(sandbox.path(&format!("answers/get-{resource}.error"))).unwrap();
    }
}

#[test]
fn a_list_that_hangs_costs_only_its_kind() {
    let sandbox = learned(&shop());
    sandbox.put("answers/get-widgets.example.com.hangs", "");
    run(&sandbox, "collect out --request-timeout 3s").exits(0);
    assert!(sandbox.get("out/collection.json").contains("no answer within 3"));
    assert_eq!(row_types(&sandbox, "out"), ["unseen"]);
}

#[test]
fn kinds_that_discovery_fails_to_name_are_unseen() {
    let sandbox = learned(&shop());
    sandbox.put("answers/api-resources", "");
    serve(&sandbox, &shop()[..3]);
    fail(&sandbox, "api-resources", "error: unable to retrieve the complete list of server APIs");
    assert!(run(&sandbox, "collect out").exits(0).err.contains("the complete list"));
    assert_eq!(row_types(&sandbox, "out"), ["unseen"]);
}

#[test]
fn a_release_comes_from_its_last_record_without_its_values() {
    let record = |revision: u32| {
        let chart =
            json!({"metadata": {"name": "shop", "version": format!("1.{revision}.0"), "appVersion": "v3"}});
        let release = json!({
            "name": "shop", "namespace": "shop", "version": revision, "info": {"status": "deployed"},
            "chart": chart, "config": {"note": "leak"},
        });
        let mut gzip = GzEncoder::new(Vec::new(), Default::default());
        gzip.write_all(release.to_string().as_bytes()).unwrap();
        let data = BASE64_STANDARD.encode(BASE64_STANDARD.encode(gzip.finish().unwrap()));
        let labels =
            json!({"owner": "helm", "name": "shop", "status": "deployed", "version": revision.to_string()});
        let fields =
            json!({"metadata": {"labels": labels}, "type": "helm.sh/release.v1", "data": {"release": data}});
        object("v1", "Secret", &format!("sh.helm.release.v1.shop.v{revision}"), fields)
    };
    let sandbox = learned(&[record(10), record(9)]);
    assert!(sandbox.get("golden.yaml").contains("1.10.0"), "{}", sandbox.get("golden.yaml"));
    let text = written(&sandbox, "golden");
    assert!(text.contains(r#""data":{"release":""}"#) && !text.contains("leak"), "{text}");
}

#[test]
fn only_an_apiservers_log_is_read_as_one() {
    let sandbox = Sandbox::new();
    let mut apiserver = pod(
        "kube-apiserver-a",
        "kube-apiserver",
        json!({"name": "kube-apiserver", "state": {"running": {}}}),
    );
    let hosted = apiserver.clone();
    apiserver["metadata"]["namespace"] = "kube-system".into();
    serve(&sandbox, &[apiserver, hosted, crashing_pod("")]);
    let log = Log::healthy().text();
    sandbox.put("answers/logs-kube-apiserver-a", &log).put("raw.log", &log);
    sandbox.put("answers/logs-worker", Log::healthy().on_day(9).text());
    run(&sandbox, "collect out").exits(0);
    assert!(!sandbox.get("answers/calls").contains("kube-apiserver-a --namespace shop"));
    let runs = sandbox.runs("out");
    assert_eq!((runs.len(), &runs[0]["evidence"]), (1, &json!(["log", "objects"])));
    let subjects = |run: &Value| {
        run["milestones"].as_array().unwrap().iter().map(|it| it["subject"].clone()).collect::<Value>()
    };
    assert_eq!(subjects(&runs[0]), subjects(&sandbox.runs("raw.log")[0]));
}

#[test]
fn only_an_earlier_collection_is_replaced() {
    let sandbox = learned(&shop());
    run(&sandbox, "collect golden/").exits(0);
    sandbox.put("golden/notes.txt", "mine").put("own/version.json", "mine");
    run(&sandbox, "collect golden").refuses("it holds notes.txt");
    run(&sandbox, "collect own").refuses("it holds version.json");
    run(&sandbox, "collect golden.yaml").refuses("golden.yaml: cannot use it as a folder");
    assert_eq!([sandbox.get("golden/notes.txt"), sandbox.get("own/version.json")], ["mine"; 2]);
}

#[test]
fn nothing_is_written_if_nothing_can_be_read() {
    let sandbox = Sandbox::new();
    let without_kubectl =
        |arguments| Output::from(sandbox.command(arguments).env("PATH", "none").output().unwrap());
    without_kubectl("collect out").refuses("kubectl is not on the PATH");
    without_kubectl("check --follow --cluster").refuses("kubectl is not on the PATH");
    serve(&sandbox, &shop()[1..2]);
    sandbox.put("answers/get-configmaps", "<html>");
    run(&sandbox, "collect out").refuses("no kind can be listed");
    fail(&sandbox, "version", "The connection to the server was refused");
    run(&sandbox, "collect out --context a;b --kubeconfig $HOME")
        .refuses("cluster a;b: cannot reach it: The connection");
    assert!(sandbox.get("answers/calls").ends_with("--kubeconfig $HOME --context a;b\n"));
    assert!(!sandbox.path("out").exists());
}

#[test]
fn the_gate_waits_for_the_cluster_and_then_for_its_workloads() {
    let sandbox = learned(&shop());
    let mut starting = shop();
    starting[0] = deployment("web", json!({"name": "web", "image": "web:1"}), 0);
    starting.push(object("v1", "ConfigMap", "installer", json!({"data": {"step": "1"}})));
    serve(&sandbox, &starting);
    fail(&sandbox, "version", "connection refused");
    let mut gate = kubectl::command(&sandbox, &format!("{FOLLOW} --timeout 2m")).spawn().unwrap();
    let mut told = BufReader::new(gate.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(told.any(|line| line.contains("connection refused")));
    fs::remove_file(sandbox.path("answers/version.error")).unwrap();
    assert!(told.any(|line| line.contains("shop/web")));
    serve(&sandbox, &shop());
    let output = Output::from(gate.wait_with_output().unwrap()).exits(0);
    assert!(!output.out.contains("timed out"), "{}", output.out);
}

#[test]
fn the_gate_reports_what_differs_at_its_timeout() {
    let sandbox = learned(&shop());
    serve(&sandbox, &shop()[..3]);
    let follow = format!("{FOLLOW} --timeout 0.1s");
    run(&sandbox, &follow).exits(1).prints("shop/blue").prints("timed out after");
    serve(&sandbox, &[deployment("web", json!({"name": "web", "image": "web:1"}), 0)]);
    assert_ne!(run(&sandbox, "check --follow --cluster --timeout 0.1s").code, 0);
    fail(&sandbox, "version", "connection refused");
    run(&sandbox, &follow).refuses("cannot reach it: connection refused");
    run(&sandbox, &format!("{follow} golden")).refuses("cannot be used with");
    run(&sandbox, "check --context other golden").exits(2);
    run(&sandbox, "check").refuses("<LOG>");
}
