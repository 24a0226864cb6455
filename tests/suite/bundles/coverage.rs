//! What a bundle says of its cluster beside its objects: the version, and which kinds and namespaces it covers.

use serde_json::{Value, json};

use crate::evidence::platform::{list, object, recorded};
use crate::logs::Log;
use crate::sandbox::Sandbox;

const NAMESPACES: [&str; 4] = ["default", "kube-node-lease", "kube-public", "kube-system"];

fn typed(kind: &str, items: impl IntoIterator<Item = Value>) -> String {
    json!({"apiVersion": "v1", "kind": format!("{kind}List"), "items": Vec::from_iter(items)}).to_string()
}

fn named(kind: &str, id: &str) -> Value {
    object(kind, id, json!({}))
}

fn version(git_version: &str) -> Value {
    json!({"major": "1", "minor": "33", "gitVersion": git_version})
}

fn put_services(sandbox: &Sandbox, folder: &str) {
    let services = ["default/kubernetes", "kube-system/kube-dns"].map(|id| named("Service", id));
    sandbox.put(&format!("{folder}/services.json"), list(services));
}

#[test]
fn the_servers_version_is_read_in_every_form() {
    let server = version("v1.33.4+k3s1");
    let kubectl = json!({"clientVersion": version("v1.34.0"), "serverVersion": server});
    for text in [
        format!(
            "{kubectl:#}\nWARNING: version difference between client and server exceeds the supported skew\n"
        ),
        serde_yaml::to_string(&kubectl).unwrap(),
        server.to_string(),
        format!("{:#}", json!({"info": server, "string": "v1.33.4+k3s1"})),
        "bundleversion: 0.1.0\nkubernetesversion: v1.33.4+k3s1\n".to_owned(),
    ] {
        let sandbox = Sandbox::new();
        put_services(&sandbox, "run/objects");
        sandbox.put("run/about/server", &text);
        let versions: Vec<_> = sandbox.runs("run").iter().map(|run| run["version"].clone()).collect();
        assert_eq!(versions, ["v1.33.4+k3s1"], "{text}");
    }
}

#[test]
fn a_clients_version_is_not_the_servers() {
    let sandbox = Sandbox::new();
    put_services(&sandbox, "run");
    sandbox.put("run/version.json", json!({"clientVersion": version("v1.34.0")}).to_string());
    assert_eq!(sandbox.runs("run")[0]["version"], Value::Null);
}

#[test]
fn an_upgrade_shows_in_dumps_alone() {
    let sandbox = Sandbox::new();
    for (folder, git_version) in [("old", "v1.33.4"), ("new", "v1.34.1")] {
        put_services(&sandbox, folder);
        sandbox.put(&format!("{folder}/version.json"), version(git_version).to_string());
    }
    sandbox.run("learn old -o golden.yaml").exits(0);
    sandbox.run("check -b golden.yaml old").exits(0);
    sandbox.run("check -b golden.yaml new").exits(1).prints("upgraded from v1.33.4 to v1.34.1");
}

#[test]
fn a_version_is_no_run_and_does_not_override_the_log() {
    let sandbox = Sandbox::golden();
    sandbox.put("run/version.json", version("v1.20.0").to_string());
    sandbox.run("check run").refuses("it has the server's version, but no log");
    sandbox.put("run/kube-apiserver.log", Log::healthy().text());
    sandbox.run("check -b golden.yaml run").exits(0);
}

#[test]
fn the_only_typed_list_of_a_kind_covers_all_namespaces() {
    let sandbox = Sandbox::new();
    for (folder, sets) in [("old", None), ("new", Some(named("StatefulSet", "shop/db")))] {
        let namespaces = NAMESPACES.iter().chain(&["shop"]).map(|name| named("Namespace", name));
        sandbox
            .put(&format!("{folder}/namespaces.json"), typed("Namespace", namespaces))
            .put(
                &format!("{folder}/services.json"),
                typed("Service", [named("Service", "default/kubernetes")]),
            )
            .put(&format!("{folder}/statefulsets.json"), typed("StatefulSet", sets));
    }
    sandbox.run("learn old -o golden.yaml").exits(0);
    sandbox.run("check -b golden.yaml new").exits(1).prints("shop/db");
}

#[test]
fn typed_lists_of_one_namespace_say_nothing_of_the_others() {
    let sandbox = Sandbox::new();
    put_services(&sandbox, "all");
    sandbox.put("one/services.json", typed("Service", [named("Service", "kube-system/kube-dns")]));
    sandbox.run("learn all -o golden.yaml").exits(0);
    assert_eq!(
        sandbox.run("check -b golden.yaml one --format json").json()["runs"][0]["deviations"][0]["type"],
        "unseen"
    );
}

/// Sonobuoy writes no list that would be empty, but every namespace has a service account.
#[test]
fn lists_from_the_idle_namespaces_show_that_all_were_visited() {
    let sandbox = Sandbox::new();
    for (folder, added) in [("old", None), ("new", Some("shop"))] {
        for namespace in NAMESPACES.into_iter().chain(added) {
            let account = named("ServiceAccount", &format!("{namespace}/default"));
            sandbox
                .put(&format!("{folder}/ns/{namespace}/accounts.json"), typed("ServiceAccount", [account]));
        }
        for namespace in ["default"].into_iter().chain(added) {
            let service = named("Service", &format!("{namespace}/web"));
            sandbox.put(&format!("{folder}/ns/{namespace}/services.json"), typed("Service", [service]));
        }
    }
    sandbox.run("learn old -o golden.yaml").exits(0);
    sandbox.run("check -b golden.yaml new").exits(1).prints("shop/web");
    sandbox.run("notes new old").exits(0).prints("shop");
}

#[test]
fn a_list_that_names_no_kind_is_read_by_its_fields() {
    let sandbox = Sandbox::new();
    let metadata = |name: &str| json!({"name": name, "namespace": "shop", "resourceVersion": "7"});
    let node = json!({"metadata": metadata("a"), "status": {"nodeInfo": {"kubeletVersion": "v1.33.4"}}});
    let template = json!({"spec": {"containers": [{"image": "web:1"}]}});
    let deployment = json!({"metadata": metadata("web"), "spec": {"strategy": {}, "template": template}});
    let nodes = serde_yaml::to_string(&json!({"items": [node], "metadata": {}})).unwrap();
    sandbox.put("run/a.yaml", &nodes).put("run/b.json", json!([deployment]).to_string());
    let objects = sandbox.runs("run")[0]["objects"].take();
    assert_eq!([&objects[0]["subject"], &objects[1]["subject"]], ["shop/web", "worker"]);

    sandbox.put("run/a.yaml", nodes.strip_suffix("metadata: {}\n").unwrap());
    sandbox.run("check run").refuses("cut short");
}

#[test]
fn an_encrypted_bundle_is_refused_as_that() {
    let sandbox = Sandbox::new();
    for beginning in ["age-encryption.org/v1\n-> X25519 ", "-----BEGIN AGE ENCRYPTED FILE-----\n"] {
        sandbox.put("support.zip", beginning.repeat(9));
        sandbox.run("check support.zip").refuses("it is encrypted");
    }
}

/// Rancher's bundles list all namespaces, and visit a few.
#[test]
fn a_bundle_of_some_namespaces_teaches_a_baseline_of_those() {
    let sandbox = Sandbox::new();
    for (folder, added) in [("old", None), ("new", Some("kube-system/miner"))] {
        let namespaces = NAMESPACES.iter().chain(&["shop"]).map(|name| named("Namespace", name));
        let services = ["kube-system/kube-dns"].into_iter().chain(added).map(|id| named("Service", id));
        sandbox
            .put(&format!("{folder}/cluster/namespaces.yaml"), list(namespaces))
            .put(&format!("{folder}/kube-system/services.yaml"), list(services));
    }
    sandbox.run("learn old -o golden.yaml").exits(0);
    sandbox.run("check -b golden.yaml new").exits(1).prints("kube-system/miner");
}

#[test]
fn a_webhook_belongs_to_the_component_whose_service_it_calls() {
    let sandbox = Sandbox::new();
    let service = json!({"namespace": "ledger-system", "name": "webhook-service"});
    let webhooks = json!({"webhooks": [{"name": "vaccount.kb.io", "clientConfig": {"service": service}}]});
    let configuration =
        object("ValidatingWebhookConfiguration", "validating-webhook-configuration", webhooks);
    sandbox.put("run/objects.json", list([configuration, named("Service", "ledger-system/webhook-service")]));
    sandbox.run("learn run -o golden.yaml").exits(0);
    let baseline: Value = serde_yaml::from_str(&sandbox.get("golden.yaml")).unwrap();
    assert_eq!(Vec::from_iter(baseline["objects"].as_object().unwrap().keys()), ["ledger"]);
}

#[test]
fn a_log_without_a_version_is_held_only_to_what_all_releases_share() {
    let sandbox = Sandbox::new();
    let log = recorded("healthy-1/kube-apiserver.log.gz");
    let without = |words: &[&str]| {
        let lines = log.split_inclusive('\n');
        lines.filter(|line| words.iter().all(|word| !line.contains(word))).collect::<String>()
    };
    sandbox.put("older.log", without(&["] Version: ", "GroupVersion resource.k8s.io "]));
    assert!(!sandbox.run("check older.log").exits(0).out.contains("stock 1."));
    sandbox.put("broken.log", without(&["] Version: ", "GroupVersion batch "]));
    sandbox.run("check broken.log").exits(1).prints("batch/v1");
}

#[test]
fn an_object_that_has_a_file_to_itself_and_names_no_kind_is_read() {
    let stored = |name: &str, spec: Value, status: Value| {
        json!({"metadata": {"name": name, "resourceVersion": "7"}, "spec": spec, "status": status})
            .to_string()
    };
    let not_ready = json!({"nodeInfo": {}, "conditions": [{"type": "Ready", "status": "False"}]});
    let failing = json!({"desired": {}, "conditions": [{"type": "Failing", "status": "True"}]});
    let sandbox = Sandbox::new();
    sandbox.put("run/config/node/a.json", stored("a", json!({}), not_ready));
    sandbox.put("run/config/version.json", stored("version", json!({"clusterID": "1"}), failing));
    sandbox.run("check run").exits(1).prints("node a is not ready").prints("ClusterVersion");
}
