//! `check --follow`. No test measures time: one that should end early has a timeout that it must not report.

use std::fs::{self, OpenOptions};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStderr, Stdio};

use crate::containers::gzip;
use crate::forms::cri;
use crate::logs::Log;
use crate::sandbox::{Output, Sandbox};

const POD: &str = "pods/kube-system_kube-apiserver-cp-1_0f3a/kube-apiserver";

struct Gate {
    child: Child,
    progress: BufReader<ChildStderr>,
}

impl Gate {
    fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        let mut command =
            sandbox.command(&format!("check -b golden.yaml --follow --timeout 60s --settle 0s {arguments}"));
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        Self { progress: BufReader::new(child.stderr.take().unwrap()), child }
    }

    fn send(&mut self, log: &Log) -> &mut Self {
        self.child.stdin.as_ref().unwrap().write_all(log.text().as_bytes()).unwrap();
        self
    }

    fn reaches(&mut self, stage: &str) {
        assert!(
            (&mut self.progress)
                .lines()
                .any(|line| line.unwrap().starts_with(&format!("stage {stage} done at")))
        );
    }

    /// Waits with the input still open.
    fn ends(mut self) -> Output {
        let _open = self.child.stdin.take();
        let output = Output::from(self.child.wait_with_output().unwrap());
        assert!(!output.out.contains("timed out"), "{}", output.out);
        output
    }
}

fn part(from: f64, to: f64) -> Log {
    Log::healthy().between(from, to)
}

fn piped(sandbox: &Sandbox, log: &Log) -> Output {
    let mut gate = Gate::start(sandbox, "-");
    gate.send(log);
    gate.ends()
}

#[test]
fn it_waits_for_what_is_not_there_yet_and_passes_with_the_input_open() {
    let sandbox = Sandbox::golden();
    let mut gate = Gate::start(&sandbox, "-");
    gate.send(&Log::empty().info(-0.1, "FLAG: --v=\"2\"")).send(&part(0.0, 19.85)).reaches("Cilium");
    gate.send(&part(19.86, 99.0));
    gate.ends().exits(0).prints("something unexpected can still follow").prints("PASS");
}

#[test]
fn it_fails_at_once_on_what_waiting_cannot_mend() {
    let sandbox = Sandbox::golden();
    piped(&sandbox, &Log::empty().begin(0.0).error(0.1, r#""command failed" err="no key""#))
        .exits(1)
        .prints("never served: no key");
    piped(&sandbox, &part(0.0, 3.0).without("batch")).exits(1).prints("API batch/v1 is not served");
    piped(&sandbox, &part(0.0, 25.0).stop(26.0)).exits(1).prints("was told to stop");
}

#[test]
fn a_deadline_passes_while_the_log_is_silent() {
    let sandbox = Sandbox::golden();
    sandbox.put("golden.yaml", sandbox.get("golden.yaml") + "deadlines: [{crd: cilium.io/*, by: 5s}]\n");
    piped(&sandbox, &part(0.0, 4.9)).exits(1).prints("the deadline for crd cilium.io/*, +5.0s, has passed");
}

#[test]
fn an_input_that_ends_early_gives_the_offline_deviations() {
    let sandbox = Sandbox::golden();
    sandbox.put("a.log", part(0.0, 25.0).text());
    let check = |flags: &str| {
        Output::from(
            sandbox
                .command(&format!("check -b golden.yaml --format json - {flags}"))
                .stdin(fs::File::open(sandbox.path("a.log")).unwrap())
                .output()
                .unwrap(),
        )
        .exits(1)
        .json()
    };
    let followed = check("--follow");
    assert_eq!(followed["runs"], check("")["runs"]);
    assert_eq!(followed["notes"][0], "the input ended early, before the bring-up was complete");
}

#[test]
fn the_timeout_reports_what_is_outstanding() {
    let sandbox = Sandbox::golden();
    sandbox.put("a.log", part(0.0, 45.0).text());
    sandbox
        .run("check -b golden.yaml --follow --timeout 0.3s a.log")
        .exits(1)
        .prints("shop/storefront")
        .prints("timed out after 0.3s");
    sandbox.run("check -b golden.yaml --follow --timeout 0.3s b.log").refuses("b.log: it did not appear");
}

#[test]
fn a_kubelet_folder_may_appear_late_and_rotate() {
    let sandbox = Sandbox::golden();
    let mut gate = Gate::start(&sandbox, "pods");
    let (current, rotated) = (format!("{POD}/0.log"), format!("{POD}/0.log.20250601-100025"));
    sandbox.put(&current, cri(&part(0.0, 25.0)));
    gate.reaches("Cilium");
    fs::rename(sandbox.path(&current), sandbox.path(&rotated)).unwrap();
    OpenOptions::new()
        .append(true)
        .open(sandbox.path(&rotated))
        .unwrap()
        .write_all(cri(&part(25.0, 35.0)).as_bytes())
        .unwrap();
    gate.reaches("cert-manager");
    sandbox.put(&format!("{rotated}.gz"), gzip(sandbox.get(&rotated)));
    fs::remove_file(sandbox.path(&rotated)).unwrap();
    sandbox.put(&current, cri(&part(35.0, 99.0)));
    gate.ends().exits(0).prints("PASS");
}

#[test]
fn a_file_may_be_truncated_and_a_restart_is_seen() {
    let sandbox = Sandbox::golden();
    let mut gate = Gate::start(sandbox.put("a.log", part(0.0, 25.0).text()), "a.log");
    gate.reaches("Cilium");
    sandbox.put("a.log", part(25.0, 35.0).text());
    gate.reaches("cert-manager");
    sandbox.put("a.log", Log::empty().start(36.0).text());
    gate.ends().exits(1).prints("kube-apiserver restarted");
}

#[cfg(unix)]
#[test]
fn an_interrupt_still_prints_the_report() {
    let sandbox = Sandbox::golden();
    let mut gate = Gate::start(&sandbox, "-");
    gate.send(&part(0.0, 25.0)).reaches("Cilium");
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &format!("kill -INT {}", gate.child.id())])
            .status()
            .unwrap()
            .success()
    );
    gate.ends().exits(1).prints("cert-manager was next").prints("interrupted");
}
