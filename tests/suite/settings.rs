//! Settings in each command: changed, accepted, waived, and kept secret.

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::evidence::platform::{list, object};
use crate::sandbox::Sandbox;

/// A small cluster with two components. `edit` is given each object.
fn cluster(edit: impl Fn(&mut Value)) -> String {
    let deployment = |id: &str| {
        let container =
            json!({"name": "app", "image": "app:1", "resources": {"limits": {"memory": "64Mi", "cpu": "1"}}});
        let spec = json!({"replicas": 2, "template": {"spec": {"containers": [container]}}});
        let status = json!({"replicas": 2, "readyReplicas": 2, "availableReplicas": 2, "updatedReplicas": 2});
        object("Deployment", id, json!({"spec": spec, "status": status}))
    };
    let config = object("ConfigMap", "shop/options", json!({"data": {"retries": "3"}}));
    list([deployment("shop/web"), deployment("billing/api"), config].into_iter().update(edit))
}

fn limit(item: &mut Value, resource: &str, to: &str) {
    if let Some(limits) = item.pointer_mut("/spec/template/spec/containers/0/resources/limits") {
        limits[resource] = json!(to);
    }
}

fn with_web_limit(resource: &str, to: &str) -> String {
    cluster(|item| {
        if item["metadata"]["name"] == "web" {
            limit(item, resource, to);
        }
    })
}

fn learned() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.put("old.json", cluster(|_| ())).run("learn old.json -o golden.yaml").exits(0);
    sandbox
}

fn rows(sandbox: &Sandbox, run: &str) -> Vec<Value> {
    let mut report = sandbox.run(&format!("check -b golden.yaml --format json {run}")).json();
    serde_json::from_value(report["runs"][0]["deviations"].take()).unwrap()
}

#[test]
fn a_changed_setting_is_told_in_every_command_and_format() {
    let sandbox = learned();
    sandbox.put("new.json", with_web_limit("memory", "32Mi"));
    for format in ["table", "json", "markdown", "junit", "github", "html"] {
        for command in ["check -b golden.yaml", "diff old.json"] {
            sandbox
                .run(&format!("{command} new.json --format {format}"))
                .exits(1)
                .prints("limits.memory")
                .prints("32Mi");
        }
    }
    sandbox.run("check -b golden.yaml --follow --timeout 1s new.json").exits(1).prints("limits.memory");
    let layer = sandbox.run("learn new.json --extends golden.yaml -o -").exits(0).out;
    assert!(layer.contains("32Mi") && !layer.contains("limits.cpu"), "{layer}");
}

#[test]
fn accepting_one_setting_changes_one_line() {
    let sandbox = learned();
    let before = sandbox.get("golden.yaml");
    sandbox.put("new.json", with_web_limit("memory", "32Mi")).run("accept -b golden.yaml new.json").exits(0);
    assert_eq!(before.lines().zip_eq(sandbox.get("golden.yaml").lines()).filter(|(a, b)| a != b).count(), 1);
    sandbox.run("check -b golden.yaml new.json").exits(0);
}

#[test]
fn one_edit_in_two_components_is_one_row() {
    let sandbox = learned();
    sandbox.put("new.json", cluster(|item| ["memory", "cpu"].iter().for_each(|it| limit(item, it, "2"))));
    let rows = rows(&sandbox, "new.json");
    assert_eq!((rows.len(), rows[0]["items"].as_array().unwrap().len()), (1, 4));
}

#[test]
fn a_generated_name_in_a_domain_is_no_change_and_a_chosen_one_is() {
    let at = |domain: &str| {
        cluster(|item| {
            item["metadata"]["annotations"] = json!({"host": format!("shop.{domain}.example.com")})
        })
    };
    let sandbox = Sandbox::new();
    sandbox
        .put("old.json", at("ci-x7k2p"))
        .put("like.json", at("ci-m4zzq"))
        .put("other.json", at("ci-stage"));
    sandbox.run("diff old.json like.json").exits(0);
    sandbox.run("diff old.json other.json").exits(1);
}

#[test]
fn clusters_that_were_made_in_the_same_second_are_told_apart_by_their_uids() {
    let sandbox = Sandbox::new();
    for name in ["a", "b"] {
        sandbox.put(
            &format!("all/{name}/objects.json"),
            cluster(|item| {
                item["metadata"]["uid"] = json!(name);
                item["metadata"]["creationTimestamp"] = json!("2025-06-01T10:00:00Z");
            }),
        );
    }
    assert_eq!(sandbox.runs("all").len(), 2);
}

#[test]
fn a_custom_resource_of_any_group_has_settings_of_any_type() {
    for group in ["acme.io", "db.example.com"] {
        let sized = |size: Value| {
            let mut custom = object("Database", "shop/db", json!({"spec": {"replicas": size}}));
            custom["apiVersion"] = json!(format!("{group}/v1"));
            list([custom])
        };
        let sandbox = Sandbox::new();
        sandbox.put("old.json", sized(json!(3))).put("new.json", sized(json!("many")));
        sandbox.run("diff old.json new.json").exits(1).prints("spec.replicas");
    }
}

#[test]
fn a_quota_of_secrets_is_no_credential() {
    let quota =
        |most| list([object("ResourceQuota", "shop/all", json!({"spec": {"hard": {"secrets": most}}}))]);
    let sandbox = Sandbox::new();
    sandbox.put("old.json", quota("10")).put("new.json", quota("20"));
    sandbox.run("diff old.json new.json").exits(1).prints("is now 20");
}

#[test]
fn waive_covers_one_field_of_one_object() {
    let sandbox = learned();
    sandbox.put("new.json", with_web_limit("memory", "32Mi")).put("cpu.json", with_web_limit("cpu", "2"));
    let id = "changed:workload:shop/web";
    sandbox.run("check -b golden.yaml new.json").exits(1).prints(&format!("id: {id}"));
    let waive = |rest: &str| sandbox.run(&format!("waive -b golden.yaml new.json {rest}"));
    waive("changed:workload:shop/db --reason typo").refuses(&format!("the ids are {id}"));
    waive(&format!("{id} --reason late --until 2001-01-01")).refuses("in the past");
    waive(&format!("{id} --reason trial --until 2999-01-01")).exits(0);

    sandbox.run("check -b golden.yaml new.json").exits(0).prints("waived: trial");
    sandbox.run("check -b golden.yaml cpu.json").exits(1).prints("limits.cpu");
    let waived = sandbox.get("golden.yaml");
    waive(&format!("{id} --reason again")).exits(0);
    assert_eq!(sandbox.get("golden.yaml"), waived);
}

#[test]
fn a_waiver_s_field_covers_what_is_within_it_and_its_type_no_other() {
    let sandbox = learned();
    let golden = sandbox.put("new.json", with_web_limit("memory", "32Mi")).get("golden.yaml");
    for (narrowed, status) in [
        ("field: 'containers[app].resources'", 0),
        ("field: '*.limits.memory', type: changed", 0),
        ("field: 'containers[app].res'", 1),
        ("type: missing", 1),
    ] {
        sandbox.put(
            "waived.yaml",
            format!("{golden}\nwaivers: [{{workload: shop/web, {narrowed}, reason: r}}]\n"),
        );
        sandbox.run("check -b waived.yaml new.json").exits(status);
    }
}

#[test]
fn a_baseline_without_settings_says_so_and_can_be_given_them() {
    let sandbox = learned();
    let mut golden: serde_yaml::Mapping = serde_yaml::from_str(&sandbox.get("golden.yaml")).unwrap();
    golden.retain(|key, _| key != "settings" && key != "settings-of");
    sandbox.put("golden.yaml", serde_yaml::to_string(&golden).unwrap());
    sandbox.put("new.json", with_web_limit("memory", "32Mi"));
    sandbox.run("check -b golden.yaml new.json").exits(0).prints("learn --update");
    sandbox.run("learn --update golden.yaml old.json").exits(0);
    sandbox.run("check -b golden.yaml new.json").exits(1);
}

/// All that the commands print and write about a change from `old.json` to `new.json`.
fn every_output(sandbox: &Sandbox) -> String {
    let commands = [
        "check -v -b golden.yaml new.json --format json",
        "check -v -b golden.yaml new.json --format html",
        "diff --unified golden.yaml new.json",
        "notes golden.yaml new.json",
        "accept -b golden.yaml new.json",
    ];
    let printed = commands.map(|command| sandbox.run(command)).map(|output| output.out + &output.err);
    printed.concat() + &sandbox.get("golden.yaml")
}

#[test]
fn a_crd_s_names_and_subresources_are_settings() {
    let definition = |short_name: &str, subresources: Value, column: &str| {
        let columns = json!([{"name": column, "type": "string", "jsonPath": ".spec.size"}]);
        let version = json!({
            "name": "v1", "served": true, "storage": true,
            "subresources": subresources, "additionalPrinterColumns": columns,
        });
        let spec = json!({"names": {"kind": "Widget", "shortNames": [short_name]}, "versions": [version]});
        list([object("CustomResourceDefinition", "widgets.example.com", json!({"spec": spec}))])
    };
    let (sandbox, status) = (Sandbox::new(), || json!({"status": {}}));
    sandbox.put("old.json", definition("wd", status(), "Size")).run("learn old.json -o golden.yaml").exits(0);
    let check = |new| sandbox.put("new.json", new).run("check -b golden.yaml new.json");
    check(definition("wd", status(), "Capacity")).exits(0);
    check(definition("wd", json!({}), "Size")).exits(1).prints("subresources.status");
    check(definition("wdg", status(), "Size")).exits(1).prints("names.shortNames");
}

#[test]
fn a_baseline_s_own_patterns_hide_more() {
    let sandbox = learned();
    sandbox.put("golden.yaml", sandbox.get("golden.yaml") + "\nredact: ['acme-\\d']\n");
    let licensed = |item: &mut Value| {
        item["metadata"]["annotations"] = json!({"licence": "acme-4"});
        item["spec"]["spares"] = json!(["acme-5", "trial"]);
    };
    sandbox.put("new.json", cluster(licensed));
    let outputs = every_output(&sandbox);
    for (setting, secret) in [("licence", "acme-4"), ("spares", "acme-5")] {
        assert!(outputs.contains(setting) && !outputs.contains(secret), "{outputs}");
    }
    sandbox.run("check -b golden.yaml new.json").exits(0);

    sandbox.put("bad.yaml", "schema: 1\nredact: ['(']\nstages: [{name: a}]");
    sandbox.run("check -b bad.yaml new.json").refuses("regular expression");
}

/// One object for each place where a credential with this name can lie.
fn holding(name: &str, secret: &str) -> Vec<Value> {
    let container = json!({
        "name": "app", "image": "app:1", "env": [{"name": name.to_uppercase(), "value": secret}],
        "args": [format!("--{name}={secret}"), format!("--db=postgres://app:{secret}@db/shop")],
    });
    let copy = json!({"kubectl.kubernetes.io/last-applied-configuration": json!({"data": {"a": secret}}).to_string()});
    let mut custom =
        object("Database", "shop/db", json!({"spec": {"users": [{"name": "app", name: secret}]}}));
    custom["apiVersion"] = json!("acme.io/v1");
    vec![
        object(
            "Deployment",
            "shop/web",
            json!({"spec": {"template": {"spec": {"containers": [container]}}}}),
        ),
        object("Secret", "shop/login", json!({"metadata": {"annotations": copy}, "data": {"a": secret}})),
        object(
            "ConfigMap",
            "shop/options",
            json!({"data": {name: secret, "app.ini": format!("{name} = {secret}")}}),
        ),
        custom,
    ]
}

proptest! {
    #![proptest_config(Config { cases: 4, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_credential_reaches_an_output(name in "(db|admin)_(password|token|secret)", secret in "[a-z]{6}[A-Za-z0-9]{2,20}") {
        let sandbox = learned();
        sandbox.put("new.json", list(holding(&name, &secret)));
        let outputs = every_output(&sandbox) + &sandbox.run("parse --format json new.json").exits(0).out;
        prop_assert!(outputs.contains(&name) && !outputs.contains(&secret), "{outputs}");
    }
}

#[test]
fn a_record_of_work_has_settings_only_if_somebody_installed_it() {
    let custom = |kind: &str, id: &str, metadata: Value, size: u32| {
        let mut object = object(kind, id, json!({"metadata": metadata, "spec": {"size": size}}));
        object["apiVersion"] = json!("example.com/v1");
        object
    };
    let by_helm = json!({"meta.helm.sh/release-name": "shop"});
    let by_kubectl = json!({"kubectl.kubernetes.io/last-applied-configuration": "{}"});
    let owner = json!([{"apiVersion": "example.com/v1", "kind": "Schedule", "name": "daily"}]);
    let dump = |size| {
        list([
            custom("Backup", "shop/first", json!({"annotations": by_helm}), size),
            custom("Workflow", "shop/seed", json!({"annotations": by_kubectl}), size),
            custom("Backup", "shop/daily-20260101020000", json!({"annotations": by_helm}), size),
            custom("Backup", "shop/owned", json!({"annotations": by_helm, "ownerReferences": owner}), size),
            custom("ScanReport", "shop/web", json!({}), size),
        ])
    };
    let sandbox = Sandbox::new();
    sandbox.put("old.json", dump(1)).put("new.json", dump(2)).run("learn old.json -o golden.yaml").exits(0);
    let report = sandbox.run("check -v -b golden.yaml new.json --format json").exits(1).out;
    let named =
        ["shop/first", "shop/seed", "shop/daily", "shop/owned", "shop/web"].map(|id| report.contains(id));
    assert_eq!(named, [true, true, false, false, false], "{report}");
}
