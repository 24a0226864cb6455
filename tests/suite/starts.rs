//! How a log is divided into starts, what each died of, and a clock that steps back.

use bootdiff::{ProblemKind, Run};

use crate::logs::{Log, essence, one_run};

const HOOK: &str = r#"PostStartHook "rbac/bootstrap-roles" failed: timed out waiting for the condition"#;

/// The number of starts, and `who: cause ×count` for each kind of death.
fn history(run: &Run) -> (usize, Vec<String>) {
    let deaths = run.problems.iter().filter(|problem| problem.kind == ProblemKind::Fatal);
    (run.starts, deaths.map(|death| format!("{}: {} ×{}", death.subject, death.cause, death.count)).collect())
}

fn followed_by(log: &Log, lines: &str) -> Run {
    one_run((log.text() + lines).as_bytes())
}

/// A line of k3s itself, this many seconds after ten.
pub fn k3s(second: u32, level: &str, message: &str) -> String {
    format!("time=\"2025-06-01T10:{:02}:{:02}Z\" level={level} msg={message:?}\n", second / 60, second % 60)
}

/// What k3s says before its apiserver says anything.
pub fn k3s_opening(second: u32) -> String {
    k3s(second, "info", "Starting k3s v1.34.3+k3s1 (0a1b2c3d)")
        + &k3s(second, "info", "Running kube-apiserver --secure-port=6444")
}

#[test]
fn each_start_counts_once_whichever_opening_lines_it_has() {
    let twice = Log::healthy().stop(60.0).start(70.0);
    for log in [twice.clone(), twice.clone().without("external host"), twice.without("Version:")] {
        assert_eq!(history(&log.run()), (2, vec![]));
    }
}

#[test]
fn a_crash_that_says_several_things_is_one() {
    let crash = Log::healthy().record(60.0, 'F', "hooks.go", HOOK);
    assert_eq!(
        history(&followed_by(&crash, "panic: and then\n")),
        (1, vec![format!("kube-apiserver: {HOOK} ×1")])
    );
}

#[test]
fn several_crashes_within_a_second_are_several() {
    let run = followed_by(&Log::healthy().stop(60.0), &"Error: unknown flag: --nope\n".repeat(3));
    assert_eq!(history(&run), (4, vec!["kube-apiserver: unknown flag: --nope ×3".to_owned()]));
}

#[test]
fn a_stop_may_end_in_a_fatal_error_and_a_stray_error_is_no_death() {
    assert_eq!(history(&Log::healthy().stop(60.0).record(61.0, 'F', "hooks.go", HOOK).run()), (1, vec![]));
    assert_eq!(history(&followed_by(&Log::healthy(), "Error: the script after it failed\n")), (1, vec![]));
}

#[test]
fn k3s_dies_with_or_without_a_klog_record() {
    let try_at = |second| k3s_opening(second) + &k3s(second + 1, "fatal", "apiserver exited: no route");
    let run = one_run((try_at(0) + &try_at(7)).as_bytes());
    assert_eq!(history(&run), (2, vec!["kube-apiserver: apiserver exited: no route ×2".to_owned()]));
    assert_eq!(run.end.as_secs(), 8);

    let terminal =
        one_run(b"INFO[0000] Starting k3s v1.34.3+k3s1 (0a1b)\nFATA[0002] preparing server: bad token\n");
    assert_eq!(history(&terminal), (1, vec!["k3s: preparing server: bad token ×1".to_owned()]));
}

#[test]
fn k3s_own_lines_add_no_start_and_move_no_time() {
    for begins in [3.0, 3.4, 20.5] {
        let log = Log::healthy().shift(0.0..99.0, begins);
        let hosted = one_run((k3s_opening(3) + &log.text()).as_bytes());
        assert_eq!(essence(&hosted), essence(&log.run()));
    }
}

#[test]
fn another_components_fatal_counts_only_in_the_same_process() {
    let lost = |log: Log| log.record(60.0, 'F', "controllermanager.go", "leaderelection lost");
    let in_k3s = Log::healthy().replace("v1.34.3", "v1.34.3+k3s1");
    assert_eq!(history(&lost(in_k3s.clone()).run()).1, ["kube-controller-manager: leaderelection lost ×1"]);
    assert_eq!(history(&lost(Log::healthy()).run()), (1, vec![]));

    let exited = k3s(60, "fatal", "kubelet exited: no cgroup");
    assert_eq!(history(&followed_by(&in_k3s, &exited)).1, ["kubelet: kubelet exited: no cgroup ×1"]);
    assert_eq!(history(&followed_by(&Log::healthy(), &exited)), (1, vec![]));

    let microk8s = Log::healthy().record(60.0, 'F', "daemon.go", "Proxy exited no conntrack");
    assert_eq!(history(&microk8s.run()).1, ["proxy: Proxy exited no conntrack ×1"]);
}

#[test]
fn rke2_announces_an_apiserver_that_logs_elsewhere() {
    let journal = k3s(0, "info", "Running kube-apiserver --cert-dir=/var/lib/rancher/rke2/server/tls");
    assert!(bootdiff::read_from("rke2.log", journal.as_bytes(), Default::default()).is_err());
}

#[test]
fn a_clock_that_steps_back_is_a_note() {
    for seconds in [25.0, 3600.0] {
        let mut log = Log::healthy();
        log.records.iter_mut().filter(|record| record.at > 30.7).for_each(|record| record.at -= seconds);
        let run = log.run();
        let shop = run.milestones.last().unwrap();
        // What passed between the two records around the step cannot be known.
        assert_eq!((shop.subject.as_str(), shop.at.as_millis()), ("shop/storefront", 49_600));
        assert_eq!((run.starts, run.from_start, run.end), (1, true, shop.at));
        assert!(run.notes[0].starts_with("the clock stepped back by"), "{:?}", run.notes);
        let shown = log.time(log.records.last().unwrap()).strftime("%T%.3f").to_string();
        assert_eq!(run.clock_at(shop.at).unwrap().time_of_day(), shown);
    }
}

#[test]
fn logs_joined_in_the_wrong_order_are_no_step() {
    let whole = Log::healthy().stop(60.0).start(70.0).repeat(80..120, |log, at| log.info(at, "all is well"));
    let part = |from, to| whole.clone().between(from, to).text();
    for text in [
        part(65.0, 999.0) + &part(0.0, 65.0),
        part(65.0, 999.0) + &part(25.0, 65.0),
        whole.text() + &part(25.0, 999.0),
    ] {
        assert_eq!(one_run(text.as_bytes()).notes, Vec::<String>::new());
    }
}

#[test]
fn a_window_hides_no_death_and_says_what_it_leaves_out() {
    let sandbox = crate::sandbox::Sandbox::golden();
    let check = |log: Log| sandbox.put("a.log", log.text()).run("check -b golden.yaml --window 60s a.log");
    let planned = Log::healthy().service(70.0, "debug/shell").stop(80.0).start(90.0);
    check(planned).exits(0).prints("the window of 1m00s leaves out the last 32.8s of the log");
    check(Log::healthy().record(90.0, 'F', "hooks.go", "out of luck")).exits(1).prints("out of luck");
    check(Log::healthy().start(90.0)).exits(1).prints("restarted");
    assert!(!check(Log::healthy()).exits(0).out.contains("window"));
}
