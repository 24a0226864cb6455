//! Which audit logs and dumps belong to which run.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::containers::{gzip, tar};
use crate::logs::Log;
use crate::sandbox::Sandbox;

const SERVICES: [&str; 4] = ["a", "b", "c", "d"];

/// The services of the cluster that came up on this day, with one that only it has.
fn services(day: i8) -> impl Iterator<Item = (String, String)> {
    let names = SERVICES.map(str::to_owned).into_iter().chain([format!("only-{day}")]);
    names.map(move |name| (name, format!("2025-06-{day:02}T10:00:30Z")))
}

fn dump(day: i8) -> String {
    let item = |(name, made): (String, String)| {
        let metadata = json!({"name": name, "namespace": "shop", "uid": format!("{day}-{name}"), "resourceVersion": "7", "creationTimestamp": made});
        json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"clusterIP": "None"}, "status": {}})
    };
    serde_json::to_string_pretty(
        &json!({"apiVersion": "v1", "kind": "List", "items": services(day).map(item).collect_vec()}),
    )
    .unwrap()
}

fn audit(day: i8) -> String {
    let event = |(name, made): (String, String)| {
        format!(
            r#"{{"kind":"Event","apiVersion":"audit.k8s.io/v1","level":"Metadata","auditID":"{day}-{name}","stage":"ResponseComplete","requestURI":"/api/v1/namespaces/shop/services","verb":"create","user":{{"username":"admin"}},"objectRef":{{"resource":"services","namespace":"shop","name":"{name}","apiVersion":"v1"}},"responseStatus":{{"metadata":{{}},"code":201}},"requestReceivedTimestamp":"{made}","stageTimestamp":"{made}"}}"#
        ) + "\n"
    };
    services(day).map(event).collect()
}

fn log(day: i8) -> String {
    Log::healthy().on_day(day).text()
}

/// Each run's name, its kinds of source, and the services that tell whose they were.
fn runs(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let words = |list: &Value, word: fn(&Value) -> Option<&str>| {
        list.as_array().into_iter().flatten().filter_map(word).join(" ")
    };
    let describe = |run: &Value| {
        let own = words(&run["objects"], |object| object["subject"].as_str()?.strip_prefix("shop/only-"));
        format!("{}: {} {own}", run["name"].as_str().unwrap(), words(&run["evidence"], Value::as_str))
            .trim_end()
            .to_owned()
    };
    sandbox.runs(arguments).iter().map(describe).collect()
}

#[test]
fn the_nearest_folder_decides_in_a_folder_and_in_an_archive() {
    let files = [
        ("a/logs/api.log", log(1)),
        ("a/objects/all.json", dump(1)),
        ("b/api.log", log(2)),
        ("b/audit.log", audit(2)),
        ("c/api.log", log(3)),
        ("d/audit.log", audit(4)),
        ("d/all.json", dump(4)),
    ];
    let sandbox = Sandbox::new();
    files.iter().for_each(|(name, text)| _ = sandbox.put(&format!("ci/{name}"), text));
    sandbox.put("ci.tgz", gzip(tar(&files.each_ref().map(|(name, text)| (*name, text.as_bytes())))));
    for (argument, lead) in [("ci", "ci/"), ("ci.tgz", "ci.tgz!")] {
        let expected = [
            "a/logs/api.log: log objects 1",
            "b/api.log: log audit 2",
            "c/api.log: log",
            "d: audit objects 4",
        ];
        assert_eq!(runs(&sandbox, argument), expected.map(|run| format!("{lead}{run}")));
    }
}

#[test]
fn members_share_a_dump() {
    let sandbox = Sandbox::new();
    sandbox.put("ha/n1/api.log", log(1)).put("ha/n2/api.log", Log::warm().text()).put("ha/all.json", dump(1));
    assert_eq!(runs(&sandbox, "ha"), ["ha/n1/api.log: log objects 1", "ha/n2/api.log: log objects 1"]);
    assert_eq!(runs(&sandbox, "--merge ha"), ["ha: log objects 1"]);
}

#[test]
fn files_named_one_by_one_join_the_only_log() {
    let sandbox = Sandbox::new();
    sandbox
        .put("a.log", log(1))
        .put("b.log", log(2))
        .put("x/audit.log", audit(1))
        .put("y/all.json", dump(1))
        .put("z/all.json", dump(2));
    assert_eq!(runs(&sandbox, "y/all.json a.log x/audit.log"), ["a.log: log audit objects 1"]);
    assert_eq!(runs(&sandbox, "a.log y"), ["a.log: log objects 1"]);
    assert_eq!(
        runs(&sandbox, "a.log b.log x/audit.log"),
        ["a.log: log", "b.log: log", "x/audit.log: audit 1"]
    );
    assert_eq!(runs(&sandbox, "x/audit.log y/all.json"), ["x/audit.log + y/all.json: audit objects 1"]);
    assert_eq!(runs(&sandbox, "y z"), ["y/all.json: objects 1", "z/all.json: objects 2"]);
}

#[test]
fn a_dumps_many_files_are_one_run_and_two_clusters_are_two() {
    let sandbox = Sandbox::new();
    for day in [1, 2] {
        let list: Value = serde_json::from_str(&dump(day)).unwrap();
        for (at, item) in list["items"].as_array().unwrap().iter().enumerate() {
            sandbox
                .put(&format!("fleet/{day}/objects/{at}/service.yaml"), serde_yaml::to_string(item).unwrap());
        }
        sandbox.put(&format!("flat/{day}.json"), dump(day)).put(&format!("flat/{day}-audit.log"), audit(day));
    }
    assert_eq!(runs(&sandbox, "fleet"), ["fleet/1/objects: objects 1", "fleet/2/objects: objects 2"]);
    assert_eq!(
        runs(&sandbox, "flat"),
        ["flat/1-audit.log: audit objects 1", "flat/2-audit.log: audit objects 2"]
    );
}

#[test]
fn a_copy_of_the_log_with_other_evidence_is_another_run() {
    let sandbox = Sandbox::new();
    sandbox.put("ci/a/api.log", log(1)).put("ci/a/all.json", dump(1)).put("ci/a/again.txt", log(1));
    assert_eq!(runs(&sandbox, "ci").len(), 1);
    sandbox.put("ci/b/api.log", log(1)).put("ci/b/all.json", dump(2));
    assert_eq!(runs(&sandbox, "ci").len(), 2);
}

#[test]
fn a_run_in_a_large_fleet_gets_its_dump() {
    let sandbox = Sandbox::new();
    (0..300).for_each(|number| _ = sandbox.put(&format!("fleet/a/other/{number}.txt"), "nothing"));
    sandbox.put("fleet/a/api.log", log(1)).put("fleet/a/z.json", dump(1)).put("fleet/b/api.log", log(2));
    assert_eq!(runs(&sandbox, "fleet"), ["fleet/a/api.log: log objects 1", "fleet/b/api.log: log"]);
}

#[test]
fn evidence_narrows_what_is_read() {
    let sandbox = Sandbox::new();
    sandbox.put("ci/api.log", log(1)).put("ci/audit.log", audit(1)).put("ci/all.json", dump(1));
    assert_eq!(runs(&sandbox, "ci --evidence log"), ["ci/api.log: log"]);
    assert_eq!(runs(&sandbox, "ci/api.log ci/audit.log --evidence log"), ["ci/api.log: log"]);
    assert_eq!(runs(&sandbox, "ci --evidence log,objects"), ["ci/api.log: log objects 1"]);
    assert_eq!(runs(&sandbox, "ci --evidence audit"), ["ci/audit.log: audit 1"]);
    sandbox.run("parse ci/audit.log --evidence log").refuses("it holds `audit`, which --evidence leaves out");
    sandbox.run("parse ci/api.log --evidence objects").refuses("it holds `log`, which --evidence leaves out");
}

#[test]
fn a_damaged_audit_log_is_a_note_beside_a_log_and_an_error_alone() {
    let (sandbox, whole) = (Sandbox::new(), gzip(audit(1)));
    sandbox.put("ci/api.log", log(1)).put("ci/audit.log.gz", &whole[..whole.len() - 20]);
    assert!(
        sandbox.runs("ci")[0]["notes"][0]
            .as_str()
            .unwrap()
            .starts_with("ci/audit.log.gz: the archive is corrupt")
    );
    sandbox.run("parse ci/audit.log.gz").refuses("ci/audit.log.gz: the archive is corrupt");
}

/// A dump of services, each with its creation time and its address.
fn dump_of(services: &[(&str, &str, &str)]) -> String {
    let item = |(name, made, address): &(&str, &str, &str)| {
        let (namespace, name) = name.split_once('/').unwrap();
        let metadata = json!({"name": name, "namespace": namespace, "uid": name, "creationTimestamp": format!("2025-{made}Z")});
        json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"clusterIP": address}})
    };
    let items = services.iter().map(item).collect_vec();
    serde_json::to_string_pretty(&json!({"apiVersion": "v1", "kind": "List", "items": items})).unwrap()
}

/// The services of `log(1)`: the first one made at `founded`, and three others at `made` with `address`.
fn healthy_dump(founded: &str, made: &str, address: &str) -> String {
    let others = ["cert-manager/cert-manager", "cert-manager/webhook", "billing-system/ledger"];
    let others = others.map(|name| (name, made, address));
    dump_of(&[&[("default/kubernetes", founded, "10.96.0.1")], &others[..]].concat())
}

#[test]
fn another_clusters_dump_does_not_vouch_for_a_log() {
    let sandbox = Sandbox::new();
    let own = healthy_dump("06-01T10:00:04", "06-01T10:00:35", "10.100.0.1");
    sandbox.put("run/api.log", log(1)).put("run/all.json", own).run("learn run -o golden.yaml").exits(0);
    let check = |dump| sandbox.put("run/all.json", dump).run("check -b golden.yaml run");

    let in_another_zone = healthy_dump("06-01T04:15:04", "06-01T04:15:35", "10.100.0.1");
    check(in_another_zone).exits(0);
    let reinstalled_days_later = healthy_dump("06-01T10:00:04", "06-09T17:21:00", "10.100.0.77");
    check(reinstalled_days_later).exits(0);

    for (founded, made) in [
        ("05-31T10:00:04", "05-31T10:00:35"),
        ("06-01T09:52:10", "06-01T09:52:41"),
        ("06-01T10:07:10", "06-01T10:07:41"),
        ("06-01T10:00:04", "06-01T10:00:35"),
    ] {
        check(healthy_dump(founded, made, "10.100.0.9")).refuses("run/all.json: it is from another cluster");
    }
    check(dump_of(&[("other/service", "05-30T10:00:00", "None")])).refuses("it has nothing after May 30");
}

#[test]
fn an_old_clusters_dump_belongs_to_the_log_of_its_restart() {
    let sandbox = Sandbox::new();
    let old = healthy_dump("01-05T08:00:04", "01-05T08:00:35", "10.100.0.9");
    sandbox.put("run/api.log", Log::warm().text()).put("run/all.json", old);
    assert_eq!(runs(&sandbox, "run"), ["run/api.log: log objects"]);
}

#[test]
fn an_earlier_clusters_audit_log_is_left_out_and_named() {
    let sandbox = Sandbox::new();
    sandbox.put("run/api.log", log(3)).put("run/audit.log", audit(1));
    assert_eq!(runs(&sandbox, "run"), ["run/api.log: log"]);
    sandbox.run("parse run").prints("run/audit.log: it is from another cluster");
}

#[test]
fn a_dump_that_failed_is_named() {
    let sandbox = Sandbox::new();
    sandbox
        .put("run/api.log", log(1))
        .put("run/objects.json", dump(1))
        .run("learn run -o golden.yaml")
        .exits(0);
    for (instead, cause) in [
        ("", "it is empty"),
        ("error: You must be logged in to the server (Unauthorized)\n", "it holds only an error"),
        ("Error: Kubernetes cluster unreachable: connection refused\n", "it holds only an error"),
    ] {
        let check = || sandbox.run("check -b golden.yaml run");
        sandbox.put("run/objects.json", dump(1)).put("run/helm-list.json", instead);
        check().exits(0).prints(&format!("run/helm-list.json: {cause}"));
        sandbox.put("run/objects.json", instead);
        check().refuses(&format!("run/objects.json: {cause}"));
    }
}

/// Three members that begin at `at`. The second serves cert-manager's writes, and the third the shop's.
fn members(at: f64) -> [String; 3] {
    let joiner = |number: u8, peers: &str| {
        let start = Log::empty().start(5.0).replace("192.0.2.10", &format!("192.0.2.{number}"));
        start.info(9.0, &format!(r#"Resetting endpoints for master service "kubernetes" to [{peers}]"#))
    };
    [
        Log::healthy().without("service=\"cert-manager/").without("shop/"),
        joiner(11, "192.0.2.10 192.0.2.11")
            .service(30.9, "cert-manager/cert-manager")
            .service(31.0, "cert-manager/webhook"),
        joiner(12, "192.0.2.10 192.0.2.11 192.0.2.12").service(50.0, "shop/storefront"),
    ]
    .map(|log| log.shift(0.0..99.0, at).text())
}

/// The names of the runs that `check` judges.
fn judged(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let report = sandbox.run(&format!("check --format json {arguments}")).json();
    report["runs"].as_array().unwrap().iter().map(|run| run["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn members_that_list_each_other_are_one_cluster() {
    let sandbox = Sandbox::new();
    (1..).zip(members(0.0)).for_each(|(number, log)| _ = sandbox.put(&format!("ha/n{number}/api.log"), log));
    assert_eq!(sandbox.runs("ha").len(), 3);
    assert_eq!(judged(&sandbox, "ha/n1 ha/n2 ha/n3"), ["ha/n1/api.log + ha/n2/api.log + ha/n3/api.log"]);
    // With so many files, each log is judged as soon as it is read.
    (0..300).for_each(|number| _ = sandbox.put(&format!("ha/worker/{number}.txt"), "nothing"));
    assert_eq!(judged(&sandbox, "ha"), ["ha"]);
    sandbox.run("learn ha -o golden.yaml").exits(0);
    assert!(sandbox.get("golden.yaml").contains("shop/storefront"));
    sandbox.run("check -b golden.yaml ha").exits(0);
}

#[test]
fn clusters_with_the_same_addresses_stay_apart() {
    let sandbox = Sandbox::new();
    for (job, at) in [("a", 0.0), ("b", 1.25), ("c", 120.0)] {
        for (number, log) in (1..).zip(members(at)) {
            sandbox
                .put(&format!("jobs/{job}/{number}.log"), &log)
                .put(&format!("flat/{job}{number}.log"), &log);
        }
    }
    assert_eq!(judged(&sandbox, "jobs"), ["jobs/a", "jobs/b", "jobs/c"]);
    assert_eq!(judged(&sandbox, "jobs/a flat/a2.log"), ["jobs/a", "flat/a2.log"]);
    // Nothing tells which of the first six go together.
    let flat = judged(&sandbox, "flat");
    assert_eq!((flat.len(), &*flat[6]), (7, "flat/c1.log + flat/c2.log + flat/c3.log"));
}

#[test]
fn apiservers_that_share_a_dump_are_one_cluster_unless_each_founded_one() {
    let sandbox = Sandbox::new();
    let elsewhere = |log: Log| log.replace("192.0.2.10", "192.0.2.11").shift(0.0..99.0, 1.0).text();
    sandbox.put("ha/1.log", log(1)).put("ha/2.log", elsewhere(Log::warm())).put("ha/all.json", dump(1));
    assert_eq!(judged(&sandbox, "ha"), ["ha"]);
    sandbox.put("ha/2.log", elsewhere(Log::healthy()));
    assert_eq!(judged(&sandbox, "ha"), ["ha/1.log", "ha/2.log"]);
}

#[test]
fn a_clusters_folder_without_a_log_is_no_pass() {
    let sandbox = Sandbox::golden();
    sandbox.put("ci/night-1/api.log", log(1)).put("ci/night-2/api.log", log(2)).put("ci/junit/a.txt", "ok");
    let check = |flags: &str| sandbox.run(&format!("check -b golden.yaml ci {flags}"));
    assert!(check("").exits(0).err.contains("ci/junit is not judged"));

    std::fs::create_dir(sandbox.path("ci/night-3")).unwrap();
    check("").refuses("ci/night-3: it lies among clusters' folders, but has no kube-apiserver log");
    sandbox.put("ci/night-3/collect.txt", "ssh: no route to host\n");
    check("").refuses("--exclude night-3");
    assert!(check("--exclude night-3").exits(0).err.contains("--exclude leaves out ci/night-3"));
}
