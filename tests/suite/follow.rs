//! `check --follow`. No test measures time: one that should end early has a timeout that it must not report.

use std::fs::{self, OpenOptions};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::time::{Duration, SystemTime};

use crate::containers::gzip;
use crate::forms::cri;
use crate::logs::Log;
use crate::sandbox::{Output, Sandbox};

const FOLLOW: &str = "check -b golden.yaml --follow --timeout 60s --settle 0s";
const POD: &str = "pods/kube-system_kube-apiserver-cp-1_0f3a/kube-apiserver";

struct Gate {
    child: Child,
    progress: BufReader<ChildStderr>,
}

impl Gate {
    fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        Self::of(sandbox.command(&format!("{FOLLOW} {arguments}")))
    }

    fn of(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        Self { progress: BufReader::new(child.stderr.take().unwrap()), child }
    }

    fn send(&mut self, log: &Log) -> &mut Self {
        self.child.stdin.as_ref().unwrap().write_all(log.text().as_bytes()).unwrap();
        self
    }

    fn says(&mut self, words: &str) {
        assert!((&mut self.progress).lines().any(|line| line.unwrap().starts_with(words)));
    }

    fn reaches(&mut self, stage: &str) {
        self.says(&format!("stage {stage} done at"));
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
    piped(&sandbox, &part(0.0, 4.9))
        .exits(1)
        .prints("the deadline for CRD group cilium.io/*, +5.0s, has passed");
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

fn make_old(sandbox: &Sandbox, name: &str) {
    let file = OpenOptions::new().append(true).open(sandbox.path(name)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(2 * 24 * 3600 + 30)).unwrap();
}

#[test]
fn an_old_log_is_left_out_and_the_next_start_is_judged() {
    let sandbox = Sandbox::golden();
    make_old(sandbox.put("a.log", Log::healthy().text()), "a.log");
    sandbox
        .run("check -b golden.yaml --follow --settle 0s --timeout 0.3s a.log")
        .refuses("last written 48h00m");

    let mut gate = Gate::start(&sandbox, "a.log");
    gate.says("Waiting for kube-apiserver's next start");
    append(&sandbox, "a.log", &Log::healthy().on_day(3).text());
    gate.ends().exits(0);
}

#[test]
fn an_old_rotated_file_is_part_of_a_log_that_goes_on() {
    let sandbox = Sandbox::golden();
    sandbox.put("logs/a.log.1", part(0.0, 25.0).text()).put("logs/a.log", part(25.0, 99.0).text());
    make_old(&sandbox, "logs/a.log.1");
    Gate::start(&sandbox, "logs").ends().exits(0);
}

#[test]
fn a_new_start_is_judged_without_what_came_before() {
    let sandbox = Sandbox::golden();
    let (old, log) = (Log::healthy().service(60.0, "old/leftover"), format!("{POD}/0.log"));
    sandbox.put(&log, cri(&old)).put(&format!("{log}.20250601-090000.gz"), gzip(cri(&old)));
    sandbox.run("check -b golden.yaml --follow --new-start --timeout 0.3s pods").refuses("did not start");
    sandbox.run("check -b golden.yaml --follow --new-start -").refuses("pipe");

    let new = Log::healthy().replace("storefront", "web").on_day(3);
    let lines_before = cri(&old).lines().count() + 1;
    for (file, lines_before) in [(log.clone(), lines_before), (log.replace("0f3a", "77b1"), 0)] {
        let mut gate = Gate::start(sandbox.put(&log, cri(&old)), "pods --new-start --format json");
        gate.says("Waiting for kube-apiserver's next start");
        append(&sandbox, &log, &cri(&Log::empty().stop(70.0)));
        append(&sandbox, &file, &cri(&new));
        let report = gate.ends().exits(1).json();
        let rows = report["runs"][0]["deviations"].as_array().unwrap();
        assert_eq!((report["runs"].as_array().unwrap().len(), rows.len()), (1, 1), "{report}");
        let own_line = cri(&new).lines().position(|line| line.contains("shop/web")).unwrap() + 1;
        assert_eq!(rows[0]["line"], lines_before + own_line);
    }
}

fn append(sandbox: &Sandbox, name: &str, text: &str) {
    fs::create_dir_all(sandbox.path(name).parent().unwrap()).unwrap();
    let mut file = OpenOptions::new().create(true).append(true).open(sandbox.path(name)).unwrap();
    file.write_all(text.as_bytes()).unwrap();
}

#[cfg(unix)]
mod unix {
    use super::*;
    use crate::objects::{dump, recorded};

    impl Gate {
        /// Started by a shell, after it has run `setup`.
        fn after(setup: &str, sandbox: &Sandbox, arguments: &str) -> Self {
            let mut shell = Command::new("sh");
            shell.args([
                "-c",
                &format!("{setup}; exec \"$0\" {FOLLOW} {arguments}"),
                env!("CARGO_BIN_EXE_bootdiff"),
            ]);
            shell.current_dir(sandbox.path("")).stdout(Stdio::piped()).stderr(Stdio::piped());
            Self::of(shell)
        }

        fn signal(&self, name: &str) {
            let kill = format!("kill -{name} {}", self.child.id());
            assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        }
    }

    /// With `golden.yaml`, learned from whole recorded runs.
    fn with_objects() -> Sandbox {
        let sandbox = recorded();
        sandbox.run("learn runs/healthy-2 runs/healthy-3 -o golden.yaml").exits(0);
        sandbox
    }

    fn unpacked(sandbox: &Sandbox, name: &str) -> String {
        let packed = fs::File::open(sandbox.path(&format!("runs/{name}.gz"))).unwrap();
        std::io::read_to_string(flate2::read::GzDecoder::new(packed)).unwrap()
    }

    #[test]
    fn it_waits_until_a_rewritten_dump_shows_all_ready() {
        let sandbox = recorded();
        let log = unpacked(&sandbox, "healthy-1/kube-apiserver.log");
        sandbox
            .put("out/a.log", log)
            .put("out/objects.yaml", dump())
            .run("learn out -o golden.yaml")
            .exits(0);
        let unready = |count| dump().replacen("    readyReplicas: ", "    formerReplicas: ", count);
        let unready =
            |count| unready(count).replacen("    availableReplicas: ", "    otherReplicas: ", count);
        for is_renamed in [false, true] {
            let mut gate = Gate::start(sandbox.put("out/objects.yaml", unready(1)), "out");
            gate.says("Waiting while");
            if is_renamed {
                fs::rename(sandbox.put("next", dump()).path("next"), sandbox.path("out/objects.yaml"))
                    .unwrap();
            } else {
                sandbox.put("out/objects.yaml", "").put("out/objects.yaml", dump());
            }
            gate.ends().exits(0).prints("PASS");
        }
    }

    #[test]
    fn an_audit_log_is_read_as_it_grows_and_rotates() {
        let sandbox = recorded();
        sandbox.run("learn runs/healthy-1 --evidence log,audit -o golden.yaml").exits(0);
        let audit = unpacked(&sandbox, "healthy-1/audit.log");
        let (first, rest) = audit.split_at(audit[..audit.len() / 3].rfind('\n').unwrap() + 1);
        sandbox
            .put("out/a.log", unpacked(&sandbox, "healthy-1/kube-apiserver.log"))
            .put("out/audit.log", first);
        let mut gate = Gate::start(&sandbox, "out --fail-on warning");
        gate.says("Waiting while");
        fs::rename(sandbox.path("out/audit.log"), sandbox.path("out/audit-2025-06-01T10-00-00.000.log"))
            .unwrap();
        for piece in rest.as_bytes().chunks(100_000) {
            append(&sandbox, "out/audit.log", &String::from_utf8_lossy(piece));
        }
        gate.ends().exits(0);
    }

    #[test]
    fn a_denial_that_lasts_ends_the_wait_and_a_short_one_does_not() {
        let sandbox = with_objects();
        // The fixtures themselves are too old to be followed.
        for file in ["kube-apiserver.log", "audit.log", "objects.yaml"] {
            sandbox.put(&format!("denied/{file}"), unpacked(&sandbox, &format!("rbac-denied/{file}")));
        }
        Gate::start(&sandbox, "denied").ends().exits(1).prints("RBAC does not let").prints("stopped waiting");

        let audit = unpacked(&sandbox, "rbac-denied/audit.log");
        let is_refusal = |line: &&str| line.contains("servicemonitors") && line.contains(r#""code":403"#);
        let last = audit.lines().rfind(is_refusal).unwrap();
        sandbox
            .put("out/audit.log", audit.replace(last, ""))
            .put("out/a.log", unpacked(&sandbox, "rbac-denied/kube-apiserver.log"));
        let flags = "--follow --timeout 0.3s --fail-on warning --evidence log,audit";
        sandbox
            .run(&format!("check -b golden.yaml out {flags}"))
            .exits(1)
            .prints("RBAC does not let")
            .prints("timed out");
    }

    #[test]
    fn a_dump_that_the_baseline_needs_is_waited_for() {
        let sandbox = recorded();
        let log = unpacked(&sandbox, "healthy-1/kube-apiserver.log");
        sandbox
            .put("good/a.log", &log)
            .put("good/objects.yaml", dump())
            .run("learn good -o golden.yaml")
            .exits(0);
        let mut gate = Gate::start(sandbox.put("out/a.log", &log), "out");
        gate.says("Waiting while");
        sandbox.put("out/objects.yaml", dump());
        gate.ends().exits(0).prints("PASS");
    }

    #[test]
    fn after_a_new_start_a_dump_counts_once_it_is_written_again() {
        let sandbox = recorded();
        let log = unpacked(&sandbox, "healthy-1/kube-apiserver.log");
        sandbox
            .put("good/a.log", &log)
            .put("good/objects.yaml", dump())
            .run("learn good -o golden.yaml")
            .exits(0);
        for (file, is_rewritten) in [("a.log", false), ("b.log", true)] {
            make_old(sandbox.put("objects.yaml", dump()), "objects.yaml");
            let mut gate = Gate::start(&sandbox, &format!("--new-start {file} objects.yaml"));
            gate.says("Waiting for kube-apiserver's next start");
            sandbox.put(file, &log);
            gate.says("Waiting while");
            if is_rewritten {
                sandbox.put("objects.yaml", dump());
                gate.ends().exits(0);
            } else {
                gate.signal("TERM");
                gate.says("bootdiff: objects.yaml: nothing new came");
                gate.ends().exits(2);
            }
        }
    }

    #[test]
    fn an_interrupt_still_prints_the_report() {
        let sandbox = Sandbox::golden();
        let mut gate = Gate::start(&sandbox, "-");
        gate.send(&part(0.0, 25.0)).reaches("Cilium");
        gate.signal("INT");
        gate.ends().exits(1).prints("cert-manager").prints("interrupted");
    }

    #[test]
    fn a_hangup_that_was_ignored_stays_so() {
        let sandbox = Sandbox::golden();
        let mut gate = Gate::after("trap '' HUP", &sandbox, "-");
        gate.send(&part(0.0, 25.0)).reaches("Cilium");
        gate.signal("HUP");
        gate.send(&part(25.0, 35.0)).reaches("cert-manager");
        gate.send(&part(35.0, 99.0));
        gate.ends().exits(0);
    }

    #[test]
    fn a_pipe_may_be_made_after_the_watch_began() {
        let sandbox = Sandbox::golden();
        for is_written in [true, false] {
            let mut gate = Gate::start(&sandbox, "pipe");
            gate.says("Waiting for kube-apiserver's log");
            assert!(Command::new("mkfifo").arg(sandbox.path("pipe")).status().unwrap().success());
            let mut pipe = OpenOptions::new().write(true).open(sandbox.path("pipe")).unwrap();
            match is_written {
                true => pipe.write_all(Log::healthy().text().as_bytes()).unwrap(),
                false => gate.signal("TERM"),
            }
            gate.ends().exits(if is_written { 0 } else { 2 });
            fs::remove_file(sandbox.path("pipe")).unwrap();
        }
    }

    #[test]
    fn a_crowded_folder_needs_few_descriptors() {
        let sandbox = Sandbox::golden();
        for number in 0..300 {
            sandbox.put(&format!("logs/other-{number}.txt"), "unrelated\n");
        }
        let mut gate = Gate::after("ulimit -n 64", sandbox.put("logs/a.log", part(0.0, 25.0).text()), "logs");
        gate.reaches("Cilium");
        append(&sandbox, "logs/a.log", &part(25.0, 99.0).text());
        gate.ends().exits(0);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_rotated_file_is_let_go() {
        let sandbox = Sandbox::golden();
        let mut gate = Gate::start(sandbox.put("logs/a.log", part(0.0, 25.0).text()), "logs");
        gate.reaches("Cilium");
        fs::remove_file(sandbox.path("logs/a.log")).unwrap();
        let is_held = || {
            let descriptors = fs::read_dir(format!("/proc/{}/fd", gate.child.id())).unwrap().flatten();
            descriptors.flat_map(|link| link.path().read_link()).any(|file| file.ends_with("a.log (deleted)"))
        };
        while is_held() {
            std::thread::sleep(Duration::from_millis(50));
        }
        sandbox.put("logs/a.log", part(25.0, 99.0).text());
        gate.ends().exits(0);
    }
}
