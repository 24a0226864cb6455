//! A real etcd and kube-apiserver on loopback, which stop when they are dropped.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

/// The token of each user is the user's name. `admin` may do anything, and `reader` what a test grants.
const TOKENS: &str = "admin,admin,1,system:masters\nreader,reader,2\n";
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Cluster {
    // Fields drop in this order, so the folder outlives the processes.
    pub apiserver: Process,
    _etcd: Process,
    arguments: String,
    port: u16,
    folder: TempDir,
}

fn program(name: &str) -> Command {
    let folder = std::env::var_os("LIVE_BIN").expect("start these tests with tests/live/run");
    Command::new(Path::new(&folder).join(name))
}

fn spawn(name: &str, arguments: &str, folder: &Path, log: Stdio) -> Process {
    let mut command = program(name);
    command.args(arguments.split_whitespace()).current_dir(folder).stdout(Stdio::null()).stderr(log);
    Process(command.spawn().unwrap())
}

pub fn wait_for(what: &str, mut is_so: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_so() {
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        sleep(Duration::from_millis(200));
    }
}

impl Cluster {
    /// Returns at once, with the apiserver writing to `log`.
    pub fn start(log: &Path, flags: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let listeners = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [client, peer, port] = listeners.map(|listener| listener.local_addr().unwrap().port());
        let key = program("openssl").args(["genrsa", "2048"]).output().unwrap();
        fs::write(folder.path().join("sa.key"), key.stdout).unwrap();
        fs::write(folder.path().join("tokens.csv"), TOKENS).unwrap();
        fs::create_dir_all(log.parent().unwrap()).unwrap();

        let (client, peer) = (format!("http://127.0.0.1:{client}"), format!("http://127.0.0.1:{peer}"));
        let etcd = format!(
            "--data-dir=etcd --unsafe-no-fsync --listen-client-urls={client} --advertise-client-urls={client} \
             --listen-peer-urls={peer} --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}"
        );
        // The advertised address may not be loopback, and is never dialled.
        let arguments = format!(
            "--etcd-servers={client} --bind-address=127.0.0.1 --secure-port={port} --advertise-address=192.0.2.10 \
             --cert-dir=certs --token-auth-file=tokens.csv --authorization-mode=Node,RBAC --service-cluster-ip-range=10.96.0.0/12 \
             --service-account-issuer=https://kubernetes.default.svc --service-account-key-file=sa.key \
             --service-account-signing-key-file=sa.key {}",
            flags.join(" ")
        );
        let etcd = spawn("etcd", &etcd, folder.path(), Stdio::null());
        let apiserver = spawn("kube-apiserver", &arguments, folder.path(), File::create(log).unwrap().into());
        Self { apiserver, _etcd: etcd, arguments, port, folder }
    }

    /// Stops the apiserver gracefully and starts it with more flags, as the kubelet does for a patched manifest.
    pub fn restart(mut self, log: &Path, flags: &str) -> Self {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill {}", self.apiserver.0.id())])
                .status()
                .unwrap()
                .success()
        );
        self.apiserver.0.wait().unwrap();
        let arguments = format!("{} {flags}", self.arguments);
        self.apiserver =
            spawn("kube-apiserver", &arguments, self.folder.path(), File::create(log).unwrap().into());
        self.ready()
    }

    /// The answer, if it is a success. `options` are curl's.
    pub fn request(&self, path: &str, options: &[&str]) -> Option<Vec<u8>> {
        let mut curl = program("curl");
        curl.args([
            "--silent",
            "--fail",
            "--noproxy",
            "*",
            "--max-time",
            "30",
            "--insecure",
            "--oauth2-bearer",
            "admin",
        ]);
        curl.args(options);
        let output = curl
            .arg(format!("https://127.0.0.1:{}{path}", self.port))
            .current_dir(&self.folder)
            .output()
            .unwrap();
        output.status.success().then_some(output.stdout)
    }

    /// A kubeconfig with the contexts `admin`, which is the current one, and `reader`.
    pub fn kubeconfig(&self) -> String {
        let server = format!("https://127.0.0.1:{}", self.port);
        let names = ["admin", "reader"];
        let config = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "admin",
            "clusters": [{"name": "live", "cluster": {"server": server, "insecure-skip-tls-verify": true}}],
            "users": names.map(|name| json!({"name": name, "user": {"token": name}})),
            "contexts": names.map(|name| json!({"name": name, "context": {"cluster": "live", "user": name}})),
        });
        config.to_string()
    }

    pub fn get(&self, path: &str) -> Value {
        serde_json::from_slice(&self.request(path, &[]).unwrap_or_else(|| panic!("GET {path} failed")))
            .unwrap()
    }

    pub fn create(&self, path: &str, object: &Value) {
        assert!(
            self.request(path, &["--json", &object.to_string()]).is_some(),
            "POST {path} failed for {object}"
        );
    }

    pub fn ready(self) -> Self {
        wait_for("the apiserver to be ready", || {
            self.request("/api/v1/namespaces/default/services/kubernetes", &[])
                .and(self.request("/readyz", &[]))
                .is_some()
        });
        self
    }

    /// Installs a CRD, a service and one custom resource, all named after the add-on.
    pub fn install(&self, addon: &str) {
        let group = format!("{addon}.example.com");
        let version = json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object"}}});
        let spec = json!({"group": group, "scope": "Namespaced", "names": {"plural": "things", "kind": "Thing"}, "versions": [version]});
        self.create(
            "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
            &json!({"metadata": {"name": format!("things.{group}")}, "spec": spec}),
        );
        wait_for("the CRD to be served", || self.request(&format!("/apis/{group}/v1"), &[]).is_some());
        self.create("/api/v1/namespaces", &json!({"metadata": {"name": addon}}));
        self.create(
            &format!("/api/v1/namespaces/{addon}/services"),
            &json!({"metadata": {"name": "web"}, "spec": {"ports": [{"port": 80}]}}),
        );
        let thing =
            json!({"apiVersion": format!("{group}/v1"), "kind": "Thing", "metadata": {"name": "first"}});
        self.create(&format!("/apis/{group}/v1/namespaces/{addon}/things"), &thing);
    }

    /// Every group-version in the API's own discovery, sorted.
    pub fn group_versions(&self) -> Vec<String> {
        let groups = self.get("/apis");
        let versions = groups["groups"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|group| group["versions"].as_array().unwrap());
        let mut all: Vec<String> =
            versions.map(|version| version["groupVersion"].as_str().unwrap().to_owned()).collect();
        all.push("v1".to_owned());
        all.sort();
        all
    }
}

/// Where the kubelet would put a pod's log.
pub fn pod_log(pods: &Path, restarts: u32) -> PathBuf {
    pods.join(format!("kube-system_kube-apiserver-live_0f3a/kube-apiserver/{restarts}.log"))
}
