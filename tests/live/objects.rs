//! The audit log of a real apiserver, under the policy that the docs give.

use std::fs;
use std::time::Duration;

use bootdiff::{Kind, ProblemKind, Refuser, Run};
use itertools::Itertools;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::cluster::Cluster;
use crate::read;

const SERVICES: &str = "/api/v1/namespaces/billing/services";
const HOOKS: &str = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";

fn documented_policy() -> &'static str {
    let docs = include_str!("../../docs/evidence.md");
    docs.split_once("```yaml\n").unwrap().1.split_once("```").unwrap().0
}

/// What is compared of the objects that the API can list.
fn state(run: &Run) -> Vec<String> {
    let line = |it: &Value| format!("{} {} {}", it["kind"], it["subject"], it["attributes"]);
    json!(run)["objects"].as_array().unwrap().iter().map(line).collect()
}

fn change_things(cluster: &Cluster) {
    let service = |name| json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": {"clusterIP": "None"}});
    let apply = [
        "--request",
        "PATCH",
        "--header",
        "Content-Type: application/apply-patch+yaml",
        "--data",
        &service("applied").to_string(),
    ];
    cluster.request(&format!("{SERVICES}/applied?fieldManager=test"), &apply).unwrap();
    cluster.create(&format!("{SERVICES}?dryRun=All"), &service("probe"));
    cluster.request(&format!("{SERVICES}/web"), &["--request", "DELETE"]).unwrap();

    let labels = json!({"app": "api"});
    let template =
        json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "api", "image": "api:1"}]}});
    let spec = json!({"selector": {"matchLabels": labels}, "template": template});
    cluster.create(
        "/apis/apps/v1/namespaces/billing/deployments",
        &json!({"metadata": {"name": "api"}, "spec": spec}),
    );

    // Nothing listens on that port.
    let hook = json!({
        "name": "guard.example.com", "sideEffects": "None", "admissionReviewVersions": ["v1"],
        "clientConfig": {"url": "https://127.0.0.1:1/"},
        "rules": [{"operations": ["CREATE"], "apiGroups": [""], "apiVersions": ["v1"], "resources": ["services"]}],
    });
    cluster.create(HOOKS, &json!({"metadata": {"name": "guard"}, "webhooks": [hook]}));
    for _ in 0..4 {
        std::thread::sleep(Duration::from_millis(1100));
        assert_eq!(cluster.request(SERVICES, &["--header", "Impersonate-User: stranger"]), None);
    }
    assert_eq!(cluster.request(SERVICES, &["--json", &service("blocked").to_string()]), None);
}

#[test]
#[ignore = "needs a kube-apiserver: tests/live/run"]
fn the_audit_log_agrees_with_the_api() {
    let folder = TempDir::new().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::write(path("policy.yaml"), documented_policy()).unwrap();
    let policy = format!("--audit-policy-file={}", path("policy.yaml").display());
    let audit = format!("--audit-log-path={}", path("audit.log").display());
    let cluster = Cluster::start(&path("a.log"), &[&policy, &audit]).ready();
    cluster.install("billing");
    change_things(&cluster);

    let lists = [
        "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
        "/api/v1/services",
        "/apis/apps/v1/deployments",
        HOOKS,
    ];
    fs::write(path("objects.json"), lists.iter().map(|list| cluster.get(list)).join("\n")).unwrap();
    let (audited, dumped) = (read(&path("audit.log")), read(&path("objects.json")));
    assert_eq!(state(&audited), state(&dumped));
    let (objects, deletions) = (&json!(audited)["objects"], &json!(audited)["deletions"]);
    assert_eq!(
        objects.as_array().unwrap().iter().map(|it| &it["subject"]).collect_vec(),
        [
            "billing/applied",
            "default/kubernetes",
            "things.billing.example.com",
            "billing/api",
            "guard.example.com"
        ]
    );
    assert_eq!(objects[3]["attributes"]["images"], "api:1");
    assert_eq!([&deletions[0]["subject"], &deletions[0]["by"]], ["billing/web", "admin"]);

    let groups = audited.milestones.iter().filter(|it| matches!(it.kind, Kind::Api | Kind::Crd));
    assert_eq!(groups.map(|it| it.subject.clone()).sorted().collect_vec(), cluster.group_versions());
    let problems = audited.problems.iter().map(|it| (it.kind, &*it.subject));
    assert_eq!(problems.collect_vec(), [(ProblemKind::Denied, "stranger list services in billing")]);
    let blocked = audited.denials.last().unwrap();
    assert_eq!(
        (&blocked.by, &*blocked.names[0]),
        (&Refuser::FailedWebhook("guard.example.com".into()), "blocked")
    );
}
