//! `diff` and `notes`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::logs::Log;
use crate::objects::{dump, recorded};
use crate::sandbox::{Sandbox, project_file};

fn release() -> Log {
    let log = Log::healthy()
        .without("cilium")
        .replace("storefront", "web")
        .replace("acme.com v1alpha1", "acme.com v1");
    log.replace("NodeRestriction", "AlwaysPullImages")
        .shift(30.0..99.0, 70.0)
        .group(130.0, "argoproj.io v1")
        .service(131.0, "argocd/server")
}

fn sides(new: &Log) -> Sandbox {
    let sandbox = Sandbox::golden();
    sandbox.put("old.log", Log::healthy().text()).put("new.log", new.clone().on_day(9).text());
    sandbox
}

#[test]
fn two_healthy_runs_do_not_differ() {
    let sandbox =
        sides(&Log::healthy().shift(30.0..99.0, 40.0).without("jobs.batch").group(20.1, "cilium.io v2"));
    sandbox.run("diff old.log new.log").exits(0);
    assert_eq!(sandbox.run("diff --unified golden.yaml new.log").exits(0).out, "");
    let line =
        "The API surface did not change. Images and CRD schemas are not visible without object dumps.\n";
    assert_eq!(sandbox.run("notes old.log new.log").exits(0).out, line);
}

#[test]
fn a_diff_has_the_rows_and_the_times() {
    let sandbox = sides(&release());
    insta::assert_snapshot!("diff", sandbox.run("diff golden.yaml new.log").exits(1).out);
    insta::assert_snapshot!("unified", sandbox.run("diff -u old.log new.log").exits(1).out);
}

#[test]
fn a_restarts_replay_is_not_timed_against_the_bring_up() {
    let report =
        sides(&Log::warm()).run("diff golden.yaml new.log --scope restart --format json").exits(0).json();
    let is_compared = |stage: usize| report["runs"][0]["stages"][stage]["takes"].is_string();
    assert_eq!([0, 2].map(is_compared), [true, false]);
}

#[test]
fn notes_are_the_same_from_logs_and_from_baselines() {
    let sandbox = sides(&release());
    sandbox.run("learn new.log -o new.yaml").exits(0);
    let notes = sandbox.run("notes old.log new.log --title 2.0").exits(0).out;
    assert_eq!(sandbox.run("notes golden.yaml new.yaml --title 2.0").out, notes);
    insta::assert_snapshot!("notes", notes);
    jsonschema::validate(
        &sandbox.run("schema notes").json(),
        &sandbox.run("notes old.log new.log --format json").json(),
    )
    .unwrap();
}

#[test]
fn an_upgrade_has_its_own_section() {
    let [old, new] = ["v1.31", "v1.33"].map(|name| project_file(&format!("tests/fixtures/lab/{name}.log")));
    let output = Sandbox::new().command("notes").args([old, new]).output().unwrap();
    insta::assert_snapshot!("upgrade", String::from_utf8(output.stdout).unwrap());
}

#[test]
fn a_side_that_cannot_show_what_it_has_is_refused() {
    let blocked = Log::healthy().without("billing").webhook(35.0, "closed", "EOF");
    for log in [Log::warm(), Log::empty().begin(0.0), Log::healthy().between(3.0, 99.0), blocked] {
        assert_eq!(sides(&log).run("notes old.log new.log").refuses("new.log: ").out, "");
    }
    sides(&Log::warm()).run("notes old.log new.log --scope restart").exits(0).prints("did not change");
}

#[test]
fn prepending_is_safe_to_repeat() {
    let sandbox = sides(&release());
    sandbox.put("CHANGELOG.md", "# Changelog\n\n## 1.0\n\n- First.\n");
    let prepend = || {
        sandbox.run("notes old.log new.log --title 2.0 --prepend CHANGELOG.md").exits(0);
        sandbox.get("CHANGELOG.md")
    };
    let once = prepend();
    assert!(once.starts_with("# Changelog\n\n## 2.0\n") && once.ends_with("\n\n## 1.0\n\n- First.\n"));
    assert_eq!(prepend(), once);
}

/// The notes from a recorded dump to the same one with these replacements.
fn of_dump(changes: &[(&str, &str)], flags: &str) -> String {
    let replace = |text: String, (from, to): &(&str, &str)| {
        assert!(text.contains(from), "{from}");
        text.replace(from, to)
    };
    let sandbox = Sandbox::new();
    sandbox.put("old.yaml", dump()).put("new.yaml", changes.iter().fold(dump(), replace));
    sandbox.run(&format!("notes old.yaml new.yaml {flags}")).exits(0).out
}

#[test]
fn a_recorded_release_is_told_by_component() {
    let sandbox = recorded();
    let told = sandbox.run("notes runs/healthy-1 runs/release --versions").exits(0);
    insta::assert_snapshot!("release", told.out);
    insta::assert_snapshot!(
        "release-undone",
        sandbox.run("notes runs/release runs/healthy-1 -v").exits(0).out
    );
    let json = sandbox.run("notes runs/healthy-1 runs/release --format json").json();
    jsonschema::validate(&sandbox.run("schema notes").json(), &json).unwrap();
    assert_eq!(sandbox.run("notes runs/healthy-1 runs/healthy-2").exits(0).out, "Nothing changed.\n");
}

#[test]
fn what_only_objects_show_is_told() {
    let changes = [
        ("grafana/grafana:12.1.1", "grafana/grafana:12.2.0"),
        ("quay.io/metallb/", "ghcr.io/acme/metallb/"),
        ("--secure-port=6443", "--secure-port=443"),
        ("failurePolicy: Fail", "failurePolicy: Ignore"),
        ("renewBefore:", "renewAhead:"),
    ];
    insta::assert_snapshot!("objects", of_dump(&changes, ""));
}

#[test]
fn a_baselines_digest_only_says_that_a_schema_changed() {
    let sandbox = Sandbox::new();
    sandbox.put("old.yaml", dump()).put("new.yaml", dump().replace("renewBefore:", "renewAhead:"));
    sandbox.run("learn old.yaml -o golden.yaml").exits(0);
    let notes = sandbox.run("notes golden.yaml new.yaml").exits(0).out;
    assert!(notes.contains("schema") && !notes.contains("Breaking") && !notes.contains("renew"), "{notes}");
}

#[test]
fn a_failure_is_not_announced_as_a_release() {
    for (run, cause) in [("pods-unready", "argocd-redis"), ("rbac-denied", "is still denied")] {
        assert_eq!(recorded().run(&format!("notes runs/healthy-1 runs/{run}")).refuses(cause).out, "");
    }
}

#[test]
fn a_title_stays_text() {
    let notes = sides(&release()).run("notes old.log new.log --title GH-12,:tada:,WWW.host").exits(0).out;
    assert_eq!(notes.lines().next(), Some("## GH\u{2060}-12,:\u{2060}tada:,WWW\\.host"));
}

#[test]
fn a_side_that_stopped_early_is_not_called_unchanged() {
    let notes = sides(&Log::healthy().between(0.0, 25.0)).run("notes old.log new.log").exits(0).out;
    assert!(notes.contains("incomplete") && !notes.contains("did not change"), "{notes}");
}

fn crd(spec: &Value, status: &Value) -> String {
    let schema = json!({"type": "object", "properties": {"spec": spec, "status": status}});
    let version =
        json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}});
    let spec = json!({"group": "acme.example", "scope": "Namespaced", "versions": [version]});
    let metadata = json!({"name": "tills.acme.example", "uid": "1", "resourceVersion": "1"});
    json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": metadata, "spec": spec})
        .to_string()
}

fn schema_notes(old: String, new: String) -> String {
    Sandbox::new().put("old.json", old).put("new.json", new).run("notes old.json new.json").exits(0).out
}

#[test]
fn a_schema_change_is_breaking_if_it_refuses_or_loses_something() {
    let cases: BTreeMap<String, Vec<(String, Value, Value, Value)>> =
        serde_yaml::from_str(include_str!("../fixtures/schema-changes.yaml")).unwrap();
    let mut told = String::new();
    for (verdict, cases) in cases {
        for (name, old, new, _) in cases {
            let notes = schema_notes(crd(&old, &json!({})), crd(&new, &json!({})));
            assert_eq!(notes.contains("Breaking"), verdict == "breaking", "{name}: {notes}");
            told += &format!("{name}\n");
            told.extend(notes.lines().filter(|line| line.contains("- ")).map(|line| format!("  {line}\n")));
        }
    }
    insta::assert_snapshot!("schemas", told);
}

#[test]
fn a_status_breaks_no_manifest() {
    let [old, new] =
        ["string", "integer"].map(|name| crd(&json!({"type": "object"}), &json!({"type": name})));
    let notes = schema_notes(old, new);
    assert!(notes.contains("`status` must now be of type integer") && !notes.contains("Breaking"), "{notes}");
}

#[test]
fn a_schema_change_under_many_paths_is_told_once() {
    let side = |url: Value| {
        let source =
            json!({"type": "object", "properties": {"source": {"type": "object", "properties": url}}});
        let places: serde_json::Map<_, _> =
            (0..40).map(|at| (format!("place{at}"), source.clone())).collect();
        crd(&json!({"type": "object", "properties": places}), &source)
    };
    let text = json!({"type": "string"});
    let notes = schema_notes(
        side(json!({"url": text})),
        side(json!({"url": {"type": "string", "maxLength": 9}, "tag": text})),
    );
    insta::assert_snapshot!("repeated", notes);
}

/// Has both sides of an upgrade. `OLD→NEW` is the one on the old side, and the other on the new.
const SHOP: &str = r#"
{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: restricted→baseline }}}
{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}, spec: {type: ClusterIP→LoadBalancer , ports: [{port: 80}]}}
{apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: shop}, data: {debug: "false"→"true" , motd: a→b , old→new : "1"}}
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, status: {READY}, spec: {template: {spec: {hostNetwork: false→true , containers: [{name: web, image: "web:1", args: [ --log=text→--verbose ], securityContext: {readOnlyRootFilesystem: false→true }, resources: {limits: {memory: 1Gi→2Gi }}}]}}}}
{apiVersion: apps/v1, kind: Deployment, metadata: {name: cart, namespace: shop}, status: {READY}, spec: {template: {spec: {volumes: [ →{"name":"tmp","emptyDir":{"medium":"Memory","sizeLimit":"1Gi"}} ], containers: [{name: main, image: "cart:1", resources: {limits: {memory: 1Gi→2Gi }}}]}}}}
{apiVersion: apps/v1, kind: Deployment, metadata: {name: mail, namespace: shop}, status: { READY→ }, spec: {replicas: 1→0 , template: {spec: {containers: [{name: mail, image: "mail:1"}]}}}}
{apiVersion: apps/v1, kind: Deployment, metadata: {name: probe→agent , namespace: shop}, status: {READY}, spec: {template: {spec: {containers: [{name: agent, image: "agent:1", securityContext: {privileged: true}}]}}}}
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: web, namespace: shop}, rules: [{apiGroups: [""], resources: [pods], verbs: [get, →delete ]}]}
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: cart, namespace: shop}, rules: [{apiGroups: [""], resources: [secrets], resourceNames: [ →cart ], verbs: [get]}]}
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: web, namespace: shop}, roleRef: {kind: Role, name: web}, subjects: [{kind: ServiceAccount, name: web}]}
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: shop}, roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: Group, name: staff→guests }]}
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: web, namespace: shop}, spec: {podSelector: {matchLabels: {app: web}}, ingress: [{ports: [{port: 80}], from: [ {"podSelector":{}}→ ]}]}}
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: cart→mail , namespace: shop}, spec: {podSelector: {matchLabels: {app: cart→mail }}}}
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: shop}, webhooks: [{name: guard.shop.example, rules: [{apiGroups: [""], resources: [pods], operations: [CREATE, →DELETE ]}]}]}
"#;

fn shop(side: usize) -> String {
    let object = |line: &str| {
        let words: Vec<_> = line.split(' ').map(|word| word.split('→').nth(side).unwrap_or(word)).collect();
        let ready = "replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1";
        let mut object: Value = serde_yaml::from_str(&words.join(" ").replace("READY", ready)).unwrap();
        object["metadata"]["uid"] = "1".into();
        object["metadata"]["resourceVersion"] = "1".into();
        object
    };
    json!({"apiVersion": "v1", "kind": "List", "items": SHOP.trim().lines().map(object).collect::<Vec<_>>()})
        .to_string()
}

#[test]
fn security_and_settings_are_told_from_dumps_and_from_baselines() {
    let sandbox = Sandbox::new();
    sandbox.put("old.json", shop(0)).put("new.json", shop(1));
    let notes = sandbox.run("notes old.json new.json").exits(0).out;
    insta::assert_snapshot!("settings", notes);
    sandbox.run("learn old.json -o old.yaml").exits(0);
    sandbox.run("learn new.json -o new.yaml").exits(0);
    assert_eq!(sandbox.run("notes old.yaml new.yaml").exits(0).out, notes);
    let json = sandbox.run("notes old.json new.json --format json").json();
    jsonschema::validate(&sandbox.run("schema notes").json(), &json).unwrap();
}
