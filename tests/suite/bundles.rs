//! Whole CI artifacts and support bundles give the right runs, and lose none without a word.

mod coverage;

use itertools::Itertools;
use serde_json::json;

use crate::containers::{gzip, tar};
use crate::forms::{cri, each_line};
use crate::logs::{Log, essence, one_run};
use crate::sandbox::Sandbox;

const REFUSED: &str =
    "The connection to the server 127.0.0.1:6443 was refused - did you specify the right host or port?\n";

fn names(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    sandbox.runs(arguments).iter().map(|run| run["name"].as_str().unwrap().to_owned()).collect()
}

fn must_gather(namespace: &str, pod: &str, container: &str, file: &str) -> String {
    format!("mg/quay-io-sha256-0f3a/namespaces/{namespace}/pods/{pod}/{container}/{container}/logs/{file}")
}

/// The same bring-up, in another cluster at the same time.
fn parallel() -> Log {
    Log::healthy().shift(0.0..99.0, 1.25)
}

#[test]
fn a_must_gather_has_a_run_for_each_apiserver_and_no_more() {
    let (sandbox, log) = (Sandbox::golden(), Log::healthy());
    let own = |file| must_gather("openshift-kube-apiserver", "kube-apiserver-m0", "kube-apiserver", file);
    let quoting = Log::empty().info(1.0, "starting").resource(2.0, "routes.route.openshift.io").text();
    sandbox
        .put(&own("rotated/0.log.20250601-100020.gz"), gzip(cri(&log.clone().between(0.0, 20.0))))
        .put(&own("current.log"), log.clone().between(20.1, 99.0).text())
        .put(&own("previous.log"), "")
        .put(&own("previous.insecure.log"), "")
        .put(
            &must_gather("openshift-kube-apiserver", "kube-apiserver-m0", "setup", "current.log"),
            Log::empty().info(0.0, "waiting").text(),
        )
        .put(
            &must_gather(
                "openshift-kube-apiserver",
                "apiserver-watcher-m0",
                "apiserver-watcher",
                "current.log",
            ),
            Log::empty().info(0.0, "watching").text(),
        )
        .put(
            &must_gather(
                "openshift-kube-apiserver-operator",
                "kube-apiserver-operator-1",
                "kube-apiserver-operator",
                "current.log",
            ),
            &quoting,
        )
        .put(
            &must_gather("openshift-apiserver", "apiserver-5d7c", "openshift-apiserver", "current.log"),
            &quoting,
        )
        .put(
            "mg/quay-io-sha256-0f3a/audit_logs/kube-apiserver/m0-termination.log.gz",
            gzip(parallel().text()),
        );
    assert_eq!(names(&sandbox, "mg"), ["mg (kube-apiserver-m0)"]);
    assert_eq!(sandbox.run("check -b golden.yaml mg").exits(0).err, "");
    assert_eq!(
        sandbox.runs("mg/quay-io-sha256-0f3a/audit_logs/kube-apiserver/m0-termination.log.gz").len(),
        1
    );
}

#[test]
fn a_long_path_is_abridged_to_its_pod_and_file() {
    let sandbox = Sandbox::golden();
    let file = |pod| must_gather("openshift-kube-apiserver", pod, "kube-apiserver", "current.log");
    sandbox.put(&file("kube-apiserver-m0"), Log::healthy().text());
    sandbox.put(
        &file("kube-apiserver-m1"),
        Log::warm().shift(0.0..9.0, 60.0).service(70.0, "shop/extra").text(),
    );
    sandbox.run("check -b golden.yaml --merge mg").prints("in …/kube-apiserver-m1/…/logs/current.log");
}

#[test]
fn plugin_names_may_hold_dots_and_slashes() {
    let name = "image.openshift.io/ImagePolicy";
    for plugin in ["NamespaceLifecycle", "NodeRestriction"] {
        let run = Log::healthy().replace(plugin, name).run();
        assert!(run.notes.is_empty(), "{:?}", run.notes);
        assert!(essence(&run).iter().any(|line| line.contains(&format!("\"{name}\""))), "{plugin}");
    }
}

#[test]
fn unknown_wording_is_not_called_hard_wrapped() {
    let reworded = Log::healthy().replace("to ResourceManager", "to the discovery manager").run();
    assert!(reworded.notes[0].contains("words that this bootdiff does not know"), "{:?}", reworded.notes);

    let cut = |log: Log| log.text().trim_end().strip_suffix("Manager").unwrap().to_owned();
    let sandbox = Sandbox::new();
    sandbox
        .put("a/a.log.1", cut(Log::healthy().between(0.0, 20.0)))
        .put("a/a.log", cut(Log::healthy().between(21.0, 39.5)));
    assert!(sandbox.runs("a")[0]["notes"][0].as_str().unwrap().contains("is cut short"));
}

#[test]
fn a_kubelets_record_about_the_pod_is_not_the_pods() {
    let about = json!({"ts": 1_748_772_000_000.5, "caller": "kuberuntime/kuberuntime_container.go:1", "msg": "Killing container",
        "v": 0, "pod": {"name": "kube-apiserver-cp-1", "namespace": "kube-system"}, "containerName": "kube-apiserver"});
    let sandbox = Sandbox::new();
    sandbox
        .put("talos/service-logs/kubelet.log", format!("{about}\n"))
        .put("talos/kube-apiserver.log", Log::healthy().text());
    assert_eq!(names(&sandbox, "talos"), ["talos/kube-apiserver.log"]);
}

#[test]
fn a_node_may_be_named_like_a_companion() {
    for pod in ["kube-apiserver-audit-cp-1", "kube-apiserver-proxy-1"] {
        let log = each_line(&Log::healthy(), |_, line| format!("[pod/{pod}/kube-apiserver] {line}"));
        assert_eq!(essence(&one_run(log.as_bytes())), essence(&Log::healthy().run()));
        assert_eq!(Sandbox::new().put(&format!("d/{pod}.log"), Log::healthy().text()).runs("d").len(), 1);
    }
}

#[test]
fn talosctl_prefixes_keep_nodes_apart() {
    for [first, second] in [["172.20.0.2", "172.20.0.3"], ["fd00::2", "fd00::3"], ["cp-1", "cp-2"]] {
        let of =
            |node: &str, log: Log| cri(&log).lines().map(|line| format!("{node}: {line}\n")).collect_vec();
        let text: String = of(first, Log::healthy()).into_iter().interleave(of(second, parallel())).collect();
        let runs = bootdiff::read_from("t", text.as_bytes(), Default::default()).unwrap();
        assert_eq!(
            runs.iter().map(|run| run.name.clone()).collect_vec(),
            [format!("t ({first})"), format!("t ({second})")]
        );
        assert_eq!(essence(&runs[1]), essence(&Log::healthy().run()));
    }
}

#[test]
fn headings_divide_the_text_within_json_fields() {
    let text = format!(
        "==> kube-apiserver [0f3a] <==\n{}==> kube-proxy <==\n{}",
        Log::healthy().text(),
        Log::empty().begin(60.0).text()
    );
    for key in ["Output", "payload"] {
        let events: String = text
            .lines()
            .map(|line| format!("{}\n", json!({"Test": "TestUp", key: format!("  \t{line}\n")})))
            .collect();
        assert_eq!(essence(&one_run(events.as_bytes())), essence(&Log::healthy().run()), "{key}");
    }
}

#[test]
fn merge_keeps_apart_the_clusters_that_an_export_names() {
    let export = |streams: &[(&str, &str, Log)]| -> String {
        let lines = |(cluster, pod, log): &(&str, &str, Log)| {
            each_line(log, |_, line| {
                json!({"cluster_name": cluster, "pod_name": pod, "log": line}).to_string()
            })
        };
        streams.iter().map(lines).collect()
    };
    let sandbox = Sandbox::new();
    sandbox.put(
        "a.json",
        export(&[("prod", "a", Log::healthy()), ("prod", "b", Log::warm()), ("test", "a", parallel())]),
    );
    assert_eq!(names(&sandbox, "--merge a.json"), ["a.json (prod)", "a.json (test)"]);
    assert!(
        sandbox
            .run("parse --merge a.json")
            .err
            .contains("keeps apart the clusters that the export names: prod, test")
    );
}

#[test]
fn openstack_helms_previous_log_is_its_pods() {
    let sandbox = Sandbox::golden();
    let file = "kube-system/kube-apiserver-n1/kube-apiserver.txt";
    sandbox.put(&format!("z/pod-logs/{file}"), Log::healthy().text());
    sandbox
        .put(&format!("z/pod-logs/failed-pods/{file}"), "")
        .put("z/objects/pods/kube-apiserver-n1.txt", "");
    sandbox.run("check -b golden.yaml z").exits(0);
    sandbox.put(&format!("z/pod-logs/failed-pods/{file}"), Log::empty().start(-30.0).text());
    assert_eq!(sandbox.runs("z").iter().map(|run| &run["starts"]).collect_vec(), [2]);
}

#[test]
fn parallel_shards_and_dated_first_starts_are_separate_runs() {
    let sandbox = Sandbox::new();
    sandbox
        .put("kube-apiserver/1.log", Log::healthy().text())
        .put("kube-apiserver/2.log", parallel().between(0.0, 35.0).text())
        .put("nights/a.log.20250601", Log::healthy().text())
        .put("nights/a.log.20250602", Log::healthy().on_day(2).text());
    assert_eq!(names(&sandbox, "kube-apiserver"), ["kube-apiserver/1.log", "kube-apiserver/2.log"]);
    assert_eq!(sandbox.runs("--merge=each kube-apiserver/1.log kube-apiserver/2.log").len(), 2);
    assert_eq!(sandbox.runs("nights").len(), 2);
}

#[test]
fn a_copy_taken_earlier_counts_once_and_is_named() {
    let sandbox = Sandbox::golden();
    sandbox
        .put("sos/kubectl_logs_kube-apiserver", Log::healthy().between(0.0, 31.0).text())
        .put("sos/crictl_logs_0f3a", cri(&Log::healthy()));
    let output = sandbox.run("check -b golden.yaml sos").exits(0);
    assert_eq!(
        output.err,
        "bootdiff: sos/kubectl_logs_kube-apiserver is not judged again: all of its records are in sos/crictl_logs_0f3a\n"
    );
    sandbox.put("sos/kubectl_logs_kube-apiserver", Log::healthy().without("cert-manager/webhook").text());
    assert_eq!(sandbox.runs("sos").len(), 2);
}

#[test]
fn a_log_that_was_not_collected_is_no_pass() {
    let discovery =
        "E0601 10:00:00.000000    7 memcache.go:265] couldn't get current server API group list: refused\n";
    for instead in [
        "",
        REFUSED,
        &format!("{discovery}{REFUSED}"),
        "Error from server (NotFound): pods \"x\" not found\n",
    ] {
        let sandbox = Sandbox::golden();
        sandbox
            .put("ci/a/kube-apiserver.log", Log::healthy().text())
            .put("ci/a/kube-apiserver-previous.log", instead);
        sandbox
            .put("ci/a/kube-apiserver.yaml", instead)
            .put("ci/a/etcd.log", instead)
            .run("check -b golden.yaml ci")
            .exits(0);
        sandbox.put("ci/b/kube-apiserver.log", instead);
        sandbox
            .run("check -b golden.yaml ci")
            .refuses("ci/b/kube-apiserver.log: it is named as an apiserver's log, but it")
            .prints("16 milestones checked");
        sandbox.run("check -b golden.yaml ci --exclude b/kube-apiserver.log").exits(0);
        sandbox.put("ci/b/kube-apiserver.log.1", parallel().text()).run("check -b golden.yaml ci").exits(0);
    }
}

#[test]
fn exclude_leaves_out_what_the_error_offers() {
    let (sandbox, broken) = (Sandbox::golden(), &gzip(Log::healthy().text())[..90]);
    let log = Log::healthy().text();
    sandbox.put("ci/api.log", &log).put("ci/out/cover[1].gz", broken);
    sandbox.put("ci.tar", tar(&[("out/cover[1].gz", broken), ("api.log", log.as_bytes())]));
    for input in ["ci", "ci.tar"] {
        sandbox
            .run(&format!("check -b golden.yaml {input}"))
            .refuses("or leave it out with --exclude 'cover[[]1[]].gz'")
            .prints("16 milestones checked");
        for glob in ["cover[[]1[]].gz", "out", "out/*.gz"] {
            sandbox.run(&format!("check -b golden.yaml {input} --exclude {glob}")).exits(0);
        }
    }
    for command in [
        "parse ci",
        "learn ci -o new.yaml",
        "accept -b golden.yaml ci",
        "diff ci ci",
        "notes golden.yaml ci",
        "check -b golden.yaml ci/api.log ci/out",
    ] {
        sandbox.run(&format!("{command} --exclude out")).exits(0);
    }
    sandbox.run("check -b golden.yaml ci/api.log --exclude *.log").refuses("ci/api.log: --exclude names it");
    sandbox.run("check -b golden.yaml ci --exclude a[").exits(2);
}

#[test]
fn a_mark_in_a_files_name_is_no_archive() {
    let rest = Log::empty().webhook(1.0, "open", "timeout").text();
    assert_eq!(names(Sandbox::new().put("wow!.log", rest), "wow!.log"), ["wow!.log"]);
}

#[test]
fn a_fatal_line_that_quotes_a_record_stays_in_its_run() {
    let fatal = r#"time="2025-06-01T10:00:01Z" level=fatal msg="apiserver exited: E0601 10:00:01.000000 1 run.go:72] bad flag""#;
    for prefix in ["", "Jun 01 10:00:01 cp-1 k3s[7]: "] {
        let log =
            each_line(&Log::empty().begin(0.0), |_, line| format!("{prefix}{line}")) + prefix + fatal + "\n";
        let run = one_run(log.as_bytes());
        assert!(run.problems[0].cause.contains("bad flag"), "{:?}", run.problems);
    }
}

#[test]
fn a_journals_export_keeps_an_error_of_several_lines() {
    let log = crate::forms::sample();
    let entry =
        |_, line: &str| format!("__CURSOR=s=0f3a;i=1\nPRIORITY=6\n_HOSTNAME=cp-1\nMESSAGE={line}\n_PID=7\n");
    assert_eq!(essence(&one_run(each_line(&log, entry).as_bytes())), essence(&log.run()));
}
