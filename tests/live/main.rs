//! Tests against a real kube-apiserver. `tests/live/run` installs one and runs them.

mod cluster;
mod collect;
mod objects;
mod schemas;
mod stock;

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use bootdiff::{Kind, LearnOptions, ReadOptions, Run};
use cluster::{Cluster, Process, pod_log};
use itertools::Itertools;
use serde_json::json;
use tempfile::TempDir;

const NODE_RESTRICTION: &[&str] = &["--enable-admission-plugins=NodeRestriction"];

fn bring_up(log: &Path) -> Cluster {
    let cluster = Cluster::start(log, NODE_RESTRICTION).ready();
    for addon in ["network", "billing"] {
        // Far enough apart to be stages of their own.
        std::thread::sleep(Duration::from_millis(1500));
        cluster.install(addon);
    }
    cluster
}

fn read(log: &Path) -> Run {
    bootdiff::read(&[log], ReadOptions::default()).unwrap().remove(0)
}

/// Learned from two real starts.
static GOLDEN: LazyLock<String> = LazyLock::new(|| {
    let folder = TempDir::new().unwrap();
    let runs = ["a.log", "b.log"].map(|name| {
        let log = folder.path().join(name);
        let _cluster = bring_up(&log);
        read(&log)
    });
    bootdiff::learn(&runs, &LearnOptions::default()).unwrap().baseline.to_yaml()
});

/// `check --follow` on a kubelet folder that is not there yet.
struct Gate {
    process: Process,
    folder: TempDir,
}

impl Gate {
    fn start() -> Self {
        Self::with(&GOLDEN)
    }

    fn with(baseline: &str) -> Self {
        let folder = TempDir::new().unwrap();
        std::fs::write(folder.path().join("golden.yaml"), baseline).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_bootdiff"));
        command
            .args("check -b golden.yaml --follow --timeout 3m --settle 1s pods".split(' '))
            .env("COLUMNS", "300");
        Self {
            process: Process(command.current_dir(&folder).stdout(Stdio::piped()).spawn().unwrap()),
            folder,
        }
    }

    fn log(&self, restarts: u32) -> std::path::PathBuf {
        pod_log(&self.folder.path().join("pods"), restarts)
    }

    #[track_caller]
    fn ends(mut self, status: i32, words: &str) {
        let mut report = String::new();
        self.process.0.stdout.take().unwrap().read_to_string(&mut report).unwrap();
        assert!(report.contains(words) && !report.contains("timed out after"), "{report}");
        assert_eq!(self.process.0.wait().unwrap().code(), Some(status), "{report}");
    }
}

#[test]
#[ignore = "needs a kube-apiserver: tests/live/run"]
fn parse_agrees_with_the_api() {
    let folder = TempDir::new().unwrap();
    let log = folder.path().join("a.log");
    let cluster = bring_up(&log);
    let run = read(&log);
    let of = |kinds: &[Kind]| {
        run.milestones
            .iter()
            .filter(|milestone| kinds.contains(&milestone.kind))
            .sorted_by_key(|milestone| &milestone.subject)
            .collect_vec()
    };

    assert_eq!(
        of(&[Kind::Api, Kind::Crd]).iter().map(|group| group.subject.clone()).collect_vec(),
        cluster.group_versions()
    );
    assert_eq!(of(&[Kind::Crd]).len(), 2);
    let services = cluster.get("/api/v1/services");
    let listed = services["items"].as_array().unwrap().iter().map(|service| {
        let text = |pointer| service.pointer(pointer).unwrap().as_str().unwrap();
        (
            format!("{}/{}", text("/metadata/namespace"), text("/metadata/name")),
            Some(vec![text("/spec/clusterIP").to_owned()]),
        )
    });
    assert_eq!(
        of(&[Kind::Service])
            .iter()
            .map(|service| (service.subject.clone(), service.value.clone()))
            .collect_vec(),
        listed.sorted().collect_vec()
    );
}

#[test]
#[ignore = "needs a kube-apiserver: tests/live/run"]
fn the_next_healthy_start_passes() {
    let gate = Gate::start();
    let _cluster = bring_up(&gate.log(0));
    gate.ends(0, "PASS");
}

#[test]
#[ignore = "needs a kube-apiserver: tests/live/run"]
fn a_disabled_plugin_fails_before_anything_is_installed() {
    let gate = Gate::start();
    let _cluster = Cluster::start(&gate.log(0), &[]);
    gate.ends(1, "admission plugin NodeRestriction is not loaded");
}

#[test]
#[ignore = "needs a kube-apiserver: tests/live/run"]
fn a_killed_apiserver_is_reported() {
    let gate = Gate::start();
    let mut cluster = Cluster::start(&gate.log(0), NODE_RESTRICTION).ready();
    cluster.install("network");
    cluster.apiserver.0.kill().unwrap();
    // A kill logs nothing, so it shows when the kubelet starts the container again.
    let _again = Cluster::start(&gate.log(1), NODE_RESTRICTION);
    gate.ends(1, "kube-apiserver restarted with no error logged, as after a kill");
}

#[test]
#[ignore = "needs a kube-apiserver: tests/live/run"]
fn a_planned_restart_is_learned_and_waited_for() {
    let patched = |pods: &Path| {
        let cluster = Cluster::start(&pod_log(pods, 0), &[]).ready();
        cluster.install("network");
        let cluster = cluster.restart(&pod_log(pods, 1), NODE_RESTRICTION[0]);
        cluster.install("billing");
        cluster
    };
    let folder = TempDir::new().unwrap();
    drop(patched(folder.path()));
    let baseline =
        bootdiff::learn(&[read(folder.path())], &LearnOptions::default()).unwrap().baseline.to_yaml();
    assert!(baseline.contains("\nrestarts: 1\n") && baseline.contains("NodeRestriction"), "{baseline}");

    let gate = Gate::with(&baseline);
    let _cluster = patched(&gate.folder.path().join("pods"));
    gate.ends(0, "PASS");
}

#[test]
#[ignore = "needs a kube-apiserver: tests/live/run"]
fn a_dead_kms_plugin_fails_the_start() {
    let gate = Gate::start();
    let (config, socket) = (gate.folder.path().join("kms.json"), gate.folder.path().join("kms.sock"));
    let provider = json!({"kms": {"apiVersion": "v2", "name": "vault", "endpoint": format!("unix://{}", socket.display())}});
    let resources = json!([{"resources": ["secrets"], "providers": [provider]}]);
    let text = json!({"apiVersion": "apiserver.config.k8s.io/v1", "kind": "EncryptionConfiguration", "resources": resources});
    std::fs::write(&config, text.to_string()).unwrap();
    let flag = format!("--encryption-provider-config={}", config.display());
    let _cluster = Cluster::start(&gate.log(0), &[NODE_RESTRICTION[0], &flag]);
    gate.ends(1, &format!("the KMS plugin at {} could not be reached", socket.display()));
}
