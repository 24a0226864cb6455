//! Nothing secret in a dump or an audit log reaches any output.

use itertools::Itertools;
use serde_json::{Value, json};

use super::platform::{Audit, list, object};
use crate::logs::Log;
use crate::sandbox::Sandbox;

const MARKER: &str = "s3cr3tMarker";

/// Each with its resource. `tag` tells two runs apart, in secret and open values alike.
fn objects(tag: &str) -> Vec<(&'static str, Value)> {
    let secret = format!("{MARKER}{tag}");
    let container = |name: &str| {
        let flags =
            ["--oidc-client-secret=", "--token=", "--etcd-servers=https://u:", "--unknown=https://u:"];
        json!({
            "name": name, "image": format!("app:{tag}"), "env": [{"name": "PASSWORD", "value": secret}],
            "command": flags.map(|flag| format!("{flag}{secret}")),
        })
    };
    let applied = json!({"kubectl.kubernetes.io/last-applied-configuration": secret, "kubernetes.io/config.mirror": "1"});
    let died = json!({"conditions": [{"type": "Ready", "status": "False"}], "containerStatuses": [{"state": {"terminated": {"exitCode": 1, "reason": "Error", "message": secret}}}]});
    let data = json!({"metadata": {"annotations": applied, "labels": {"status": "deployed"}}, "data": {"key": secret}, "stringData": {"key": secret}});
    vec![
        ("secrets", object("Secret", "a/login", data.clone())),
        ("secrets", object("Secret", "a/sh.helm.release.v1.web.v1", data.clone())),
        ("configmaps", object("ConfigMap", "a/settings", data)),
        (
            "deployments.apps",
            object(
                "Deployment",
                "a/web",
                json!({"spec": {"template": {"spec": {"containers": [container("web")]}}}}),
            ),
        ),
        (
            "pods",
            object(
                "Pod",
                "kube-system/kube-apiserver-n",
                json!({"metadata": {"annotations": applied}, "spec": {"nodeName": "n", "containers": [container("kube-apiserver")]}, "status": died}),
            ),
        ),
    ]
}

fn audit(tag: &str) -> Audit {
    let written = objects(tag).into_iter().fold(Audit::new(), |audit, (resource, body)| {
        let id = ["namespace", "name"].map(|key| body["metadata"][key].as_str().unwrap()).join("/");
        audit
            .add(&format!("admin create {resource} {id} 201"))
            .with("requestObject", body.clone())
            .with("responseObject", body)
    });
    written
        .add("admin create serviceaccounts/token a/default 201")
        .with("responseObject", json!({"kind": "TokenRequest", "status": {"token": MARKER}}))
        .add("admin create tokenreviews.authentication.k8s.io x 201")
        .with("requestObject", json!({"kind": "TokenReview", "spec": {"token": MARKER}}))
}

#[test]
fn a_marker_in_data_environments_flags_and_tokens_is_in_no_output() {
    let sandbox = Sandbox::new();
    let dump = |tag| list(objects(tag).into_iter().map(|(_, body)| body));
    let refusal = format!(
        "ci create secrets a/weak 400 admission webhook \"guard\" denied the request: {MARKER} is weak"
    );
    for (run, audit) in [("old", audit("old")), ("new", audit("new").repeat(5, &refusal))] {
        sandbox.put(&format!("{run}/kube-apiserver.log"), Log::healthy().text());
        sandbox.put(&format!("{run}/audit.log"), audit.text()).put(&format!("{run}/objects.json"), dump(run));
    }
    // A parser's error would quote the value that it did not expect.
    let mistyped = object("Deployment", "a/web", json!({"spec": {"replicas": MARKER}}));
    sandbox
        .put("bad/mistyped.yaml", serde_yaml::to_string(&mistyped).unwrap())
        .put("bad/mistyped.json", list([mistyped]));
    sandbox.put("bad/cut.json", &dump("")[..dump("").find(MARKER).unwrap() + MARKER.len()]);

    let reports = ["json", "markdown", "html", "junit", "github"]
        .map(|format| format!("check -v -b golden.yaml new --format {format}"));
    let others = [
        "check -v -b golden.yaml new",
        "check -v -b golden.yaml bad",
        "parse -v new",
        "parse --format json new",
        "parse -v bad",
        "diff old new",
        "diff --unified old new",
        "notes old new --force",
        "accept -b golden.yaml new --force",
    ];
    sandbox.run("learn old -o golden.yaml --allow-broken *").exits(0);
    let mut all = sandbox.get("golden.yaml");
    for command in reports.iter().map(String::as_str).chain(others) {
        let output = sandbox.run(command);
        assert!(!output.err.contains("Usage:"), "{command}: {}", output.err);
        all += &[output.out, output.err].join("\n");
    }
    all += &sandbox.get("golden.yaml");
    assert!(all.contains("app:new") && all.contains("--oidc-client-secret") && all.contains("guard"));
    assert_eq!(all.lines().filter(|line| line.contains(MARKER)).collect_vec(), [""; 0]);
}

#[test]
fn a_credential_in_a_logged_error_is_in_no_report_or_baseline() {
    let errors = [
        format!("cannot log in with password: {MARKER}"),
        format!("cannot open root:{MARKER}@tcp(db)/app"),
        format!(r#""Sync failed" err="bad settings {{\"apiKey\": \"{MARKER}\"}}""#),
        format!(r#"rejected by webhook "guard": Message:"denied the request: API_TOKEN={MARKER}""#),
    ];
    let log =
        errors.iter().fold(Log::healthy(), |log, error| log.repeat(20..40, |log, at| log.error(at, error)));
    let sandbox = Sandbox::new();
    sandbox.put("good.log", Log::healthy().text()).put("bad.log", log.text());
    sandbox.run("learn good.log -o golden.yaml").exits(0);
    let commands =
        ["check -v -b golden.yaml bad.log", "parse --format json bad.log", "accept -b golden.yaml bad.log"];
    let all = commands.map(|command| sandbox.run(command)).map(|it| it.out + &it.err).concat()
        + &sandbox.get("golden.yaml");
    assert!(all.contains("password: ***") && all.contains("root:***@tcp"), "{all}");
    assert!(!all.contains(MARKER), "{all}");
}
