//! `collect` and `check --follow --cluster`, with a real kubectl.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::cluster::{Cluster, Process, wait_for};

const CONFIG_MAPS: &str = "/api/v1/namespaces/billing/configmaps";
const RBAC: &str = "/apis/rbac.authorization.k8s.io/v1";
const PASSWORD: &str = "Tr0ub4dor-and-3";

/// A cluster with an add-on, and a folder with its kubeconfig and with `golden.yaml`, learned from `golden/`.
struct Learned {
    cluster: Cluster,
    folder: TempDir,
}

impl Learned {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let cluster = Cluster::start(&folder.path().join("a.log"), &[]).ready();
        cluster.install("billing");
        cluster.create(CONFIG_MAPS, &json!({"metadata": {"name": "settings"}, "data": {"workers": "4"}}));
        fs::write(folder.path().join("kubeconfig"), cluster.kubeconfig()).unwrap();
        let learned = Self { cluster, folder };

        // `kubectl apply` copies the Secret into an annotation.
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"note": PASSWORD}});
        learned.apply(&secret.to_string());
        let role = include_str!("../../docs/collect.md").split_once("```yaml\n").unwrap().1;
        learned.apply(role.split_once("```").unwrap().0);
        learned.run("collect golden", 0);
        learned.run("learn golden -o golden.yaml", 0);
        learned
    }

    /// The program sees no kubeconfig and no kubectl but those of the test.
    fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).current_dir(&self.folder).env_clear().env("COLUMNS", "300");
        command.env("PATH", std::env::var_os("LIVE_KUBECTL_BIN").unwrap());
        command.env("HOME", self.folder.path()).env("KUBECONFIG", "kubeconfig");
        command
    }

    fn apply(&self, manifest: &str) {
        fs::write(self.folder.path().join("manifest"), manifest).unwrap();
        assert!(self.command("kubectl", "apply -n billing -f manifest").output().unwrap().status.success());
    }

    /// Returns all that bootdiff printed.
    #[track_caller]
    fn run(&self, arguments: &str, status: i32) -> String {
        let output = self.command(env!("CARGO_BIN_EXE_bootdiff"), arguments).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{text}");
        text
    }

    fn set_workers(&self, workers: &str) {
        let body = json!({"metadata": {"name": "settings"}, "data": {"workers": workers}}).to_string();
        self.cluster
            .request(&format!("{CONFIG_MAPS}/settings"), &["--request", "PUT", "--json", &body])
            .unwrap();
    }

    fn grant_reader(&self, role: &str) {
        let subjects = json!([{"kind": "User", "name": "reader"}]);
        let binding = json!({"metadata": {"name": role}, "roleRef": {"kind": "ClusterRole", "name": role}, "subjects": subjects});
        self.cluster.create(&format!("{RBAC}/clusterrolebindings"), &binding);
    }
}

#[test]
#[ignore = "needs a kube-apiserver: tests/live/run"]
fn a_collection_passes_has_no_secret_and_shows_a_change() {
    let learned = Learned::new();
    let mut text = fs::read_to_string(learned.folder.path().join("golden/collection.json")).unwrap();
    let objects = fs::File::open(learned.folder.path().join("golden/objects.json.gz")).unwrap();
    GzDecoder::new(objects).read_to_string(&mut text).unwrap();
    assert!(text.contains(r#""data":{"note":""}"#));
    assert!(!text.contains(PASSWORD) && !text.contains(&BASE64_STANDARD.encode(PASSWORD)));

    assert!(!learned.run("collect tonight --kubeconfig kubeconfig", 0).contains("could not"));
    assert!(learned.run("check -b golden.yaml tonight", 0).contains("v1."));
    learned.set_workers("8");
    learned.run("collect tonight", 0);
    let report = learned.run("check -b golden.yaml tonight", 1);
    assert!(report.contains("billing/settings") && report.contains("workers"), "{report}");

    let follow = "check -b golden.yaml --follow --cluster --timeout 5m --settle 1s";
    let mut command = learned.command(env!("CARGO_BIN_EXE_bootdiff"), follow);
    let mut gate = Process(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    let mut told = BufReader::new(gate.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(told.any(|line| line.contains("billing/settings")));
    learned.set_workers("4");
    assert!(gate.0.wait().unwrap().success());
}

#[test]
#[ignore = "needs a kube-apiserver: tests/live/run"]
fn what_a_user_may_not_list_is_unseen_and_the_documented_role_lists_all() {
    let learned = Learned::new();
    let rule = json!({"apiGroups": [""], "resources": ["configmaps", "namespaces"], "verbs": ["list"]});
    learned
        .cluster
        .create(&format!("{RBAC}/clusterroles"), &json!({"metadata": {"name": "little"}, "rules": [rule]}));
    learned.grant_reader("little");
    assert!(learned.run("collect little --context reader", 0).contains("deployments.apps"));
    let report: Value =
        serde_json::from_str(&learned.run("check -b golden.yaml --format json little", 1)).unwrap();
    let rows = report["runs"][0]["deviations"].as_array().unwrap();
    assert!(!rows.is_empty() && rows.iter().all(|row| row["type"] == "unseen"), "{rows:#?}");

    learned.grant_reader("bootdiff-collect");
    assert!(!learned.run("collect all --context reader", 0).contains("could not"));
}

#[test]
#[ignore = "needs a kube-apiserver: tests/live/run"]
fn a_dead_aggregated_api_costs_only_its_own_kinds() {
    let learned = Learned::new();
    let services = "/apis/apiregistration.k8s.io/v1/apiservices";
    // There is no such Service, so nothing is dialled.
    let spec = json!({
        "group": "dead.example.com", "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 100,
        "service": {"namespace": "billing", "name": "gone"}, "insecureSkipTLSVerify": true,
    });
    learned.cluster.create(services, &json!({"metadata": {"name": "v1.dead.example.com"}, "spec": spec}));
    wait_for("the API to be unavailable", || {
        learned.cluster.get(&format!("{services}/v1.dead.example.com"))["status"]["conditions"][0]["status"]
            == "False"
    });
    let told = learned.run("collect tonight", 0);
    assert!(told.contains("could not get the kinds of dead.example.com"), "{told}");
    assert_eq!(told.matches("could not get").count(), 1, "{told}");
    let report = learned.run("check -b golden.yaml tonight", 1);
    assert!(report.contains("v1.dead.example.com") && !report.contains("missing"), "{report}");
}
