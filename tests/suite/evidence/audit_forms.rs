//! An audit log reads the same in every form.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use bootdiff::{Evidence, Kind, Run};
use itertools::Itertools;
use serde_json::{Value, json};

use super::platform::{objects, recorded, state, subjects};
use crate::logs::one_run;
use crate::sandbox::Sandbox;

static NATIVE: LazyLock<String> = LazyLock::new(|| recorded("rbac-denied/audit.log.gz"));
static CLEAN: LazyLock<Run> = LazyLock::new(|| one_run(NATIVE.as_bytes()));

fn events() -> impl DoubleEndedIterator<Item = Value> {
    NATIVE.lines().map(|line| serde_json::from_str(line).unwrap())
}

fn lines(values: impl Iterator<Item = impl std::fmt::Display>) -> String {
    values.map(|value| format!("{value}\n")).collect()
}

fn pretty(value: Value) -> String {
    serde_json::to_string_pretty(&value).unwrap()
}

#[track_caller]
fn assert_same(run: &Run) {
    let problems = |run: &Run| run.problems.iter().map(|it| (it.subject.clone(), it.count)).collect_vec();
    assert_eq!(state(run), state(&CLEAN));
    assert_eq!((problems(run), &run.notes), (problems(&CLEAN), &CLEAN.notes));
}

#[track_caller]
fn assert_reads(text: String) {
    assert_same(&one_run(text.as_bytes()));
}

/// In pieces, as a container runtime writes a long line.
fn pieces(line: &str) -> impl Iterator<Item = (&str, bool)> {
    let count = line.len().div_ceil(2000);
    line.as_bytes()
        .chunks(2000)
        .enumerate()
        .map(move |(at, piece)| (str::from_utf8(piece).unwrap(), at + 1 == count))
}

#[test]
fn order_and_repeats_change_nothing() {
    assert_reads(lines(NATIVE.lines().rev().chain(NATIVE.lines().step_by(3))));
}

#[test]
fn rotations_and_members_merge() {
    let sandbox = Sandbox::new();
    sandbox.put("run/audit-2025-01-01T10-00-00.000.log", lines(NATIVE.lines().take(200).step_by(2)));
    sandbox.put("run/audit.log", lines(NATIVE.lines().skip(200).step_by(2)));
    sandbox.put("run/cp-2-audit.log", lines(NATIVE.lines().skip(1).step_by(2)));
    assert_same(
        &bootdiff::read(&[sandbox.path("run")], Default::default())
            .unwrap()
            .into_iter()
            .exactly_one()
            .unwrap(),
    );
}

#[test]
fn in_a_containers_log_beside_its_records() {
    let stdout = NATIVE
        .lines()
        .flat_map(pieces)
        .map(|(piece, is_last)| format!("stdout {} {piece}", if is_last { 'F' } else { 'P' }));
    let log = recorded("rbac-denied/kube-apiserver.log.gz");
    let mixed = log.lines().map(|line| format!("stderr F {line}")).interleave(stdout);
    let run = one_run(lines(mixed.map(|line| format!("2026-12-25T14:58:00.000000000Z {line}"))).as_bytes());
    assert_eq!(run.evidence, [Evidence::Log, Evidence::Audit]);
    assert_eq!(
        (state(&run), run.milestones.len()),
        (state(&CLEAN), one_run(log.as_bytes()).milestones.len())
    );
}

#[test]
fn in_dockers_pieces() {
    let entry = |(piece, is_last): (&str, bool)| json!({"log": format!("{piece}{}", if is_last { "\n" } else { "" }), "stream": "stdout", "time": "2026-12-25T14:58:00Z"});
    assert_reads(lines(NATIVE.lines().flat_map(pieces).map(entry)));
}

#[test]
fn as_a_webhook_gets_them() {
    let bare = |mut event: Value| {
        event.as_object_mut().unwrap().retain(|key, _| key != "kind" && key != "apiVersion");
        event
    };
    let batches = events().map(bare).chunks(100);
    let batch = |items: Vec<_>| {
        format!("{{\"kind\":\"EventList\",\"apiVersion\":\"audit.k8s.io/v1\",\"items\":{}}}", json!(items))
    };
    assert_reads(lines(batches.into_iter().map(|items| batch(items.collect()))));
}

#[test]
fn as_jq_and_collectors_rewrite_them() {
    assert_reads(lines(events().map(pretty)));
    assert_reads(lines(events().map(|event| json!({"host": "a", "jsonPayload": event}))));
}

#[test]
fn as_eks_exports_them() {
    let event = |line| json!({"logStreamName": "kube-apiserver-audit-0f3a", "timestamp": 1, "message": line});
    assert_reads(pretty(json!({"events": NATIVE.lines().map(event).collect_vec()})));
    assert_reads(
        "@timestamp,@message\n".to_owned()
            + &lines(NATIVE.lines().map(|line| format!("1,\"{}\"", line.replace('"', "\"\"")))),
    );
}

#[test]
fn as_aks_exports_them() {
    let record = |line| json!({"category": "kube-audit", "level": "Informational", "time": "2026-12-25T14:58:00Z", "properties": {"log": line}});
    assert_reads(lines(NATIVE.lines().map(record)));
    let row = |event: Value| {
        let cell =
            |field: &str| if event[field].is_null() { "None".to_owned() } else { event[field].to_string() };
        json!({
            "AuditId": event["auditID"], "Stage": event["stage"], "RequestUri": event["requestURI"], "Verb": event["verb"],
            "User": cell("user"), "UserAgent": event["userAgent"], "ObjectRef": cell("objectRef"),
            "ResponseStatus": cell("responseStatus"), "RequestObject": cell("requestObject"),
            "ResponseObject": cell("responseObject"), "StageReceivedTime": event["stageTimestamp"],
        })
    };
    assert_reads(pretty(events().map(row).collect()));

    let table = |time_format: &str| {
        let mut table = csv::Writer::from_writer(Vec::new());
        let rows = events().rev().map(|event| serde_json::from_value(row(event)).unwrap());
        let rows: Vec<BTreeMap<String, Option<String>>> = rows.collect();
        table.write_record(rows[0].keys().map(|name| name.replace("Time", "Time [UTC]"))).unwrap();
        for mut row in rows {
            let time = row.get_mut("StageReceivedTime").unwrap().as_mut().unwrap();
            *time = time.parse::<jiff::Timestamp>().unwrap().strftime(time_format).to_string();
            table.write_record(row.into_values().map(Option::unwrap_or_default)).unwrap();
        }
        table.into_inner().unwrap()
    };
    for time_format in ["%FT%T%.fZ", "%-m/%-d/%Y, %-I:%M:%S%.3f %p", "%d/%m/%Y, %T%.3f"] {
        let run = one_run(&table(time_format));
        assert_same(&run);
        assert!(run.end.abs_diff(CLEAN.end).as_millis() < 2, "{time_format}");
    }
    let sandbox = Sandbox::new();
    sandbox.put("a.csv", table("%e. %B %Y")).run("parse a.csv").refuses("a.csv");
}

fn gke(event: Value) -> Value {
    let field = |name: &str| event["objectRef"][name].as_str();
    let namespace = field("namespace").filter(|_| field("resource") != Some("namespaces"));
    let name = field("name").or(event["responseObject"]["metadata"]["name"].as_str());
    let path = [
        field("apiGroup").or(Some("core")),
        Some("v1"),
        namespace.map(|_| "namespaces"),
        namespace,
        field("resource"),
        name,
        field("subresource"),
    ];
    let is_dry = event["requestURI"].as_str().unwrap().contains("dryRun");
    json!({
        "insertId": event["auditID"],
        "labels": if is_dry { json!({"command.gke.io/dryRun": "All"}) } else { json!({}) },
        "protoPayload": {
            "authenticationInfo": {"principalEmail": event["user"]["username"]},
            "methodName": format!("io.k8s.{}", event["verb"].as_str().unwrap()),
            "resourceName": path.into_iter().flatten().join("/"),
            "request": event["requestObject"], "response": event["responseObject"], "serviceName": "k8s.io",
            "status": match event["responseStatus"]["code"].as_u64() {
                Some(403) => json!({"code": 7, "message": event["responseStatus"]["message"]}),
                Some(400..) => json!({"code": 5}),
                _ => json!({}),
            },
        },
        "resource": {"labels": {"cluster_name": "prod"}, "type": "k8s_cluster"},
        "timestamp": event["stageTimestamp"],
    })
}

#[test]
fn as_gke_exports_them() {
    assert_reads(pretty(events().rev().map(gke).collect()));
    assert_reads(lines(events().map(gke)));
    assert_reads(
        events().map(|event| format!("---\n{}", serde_yaml::to_string(&gke(event)).unwrap())).collect(),
    );
}

#[test]
fn the_legacy_text_shows_what_has_a_name_in_its_path() {
    let line = |method: &str, uri: &str, response: &str| {
        format!(
            "2025-06-01T10:00:00.5Z AUDIT: id=\"1\" stage=\"ResponseComplete\" ip=\"::1\" method=\"{method}\" user=\"admin\" \
             groups=\"\\\"a\\\"\" as=\"<self>\" user-agent=\"x\" namespace=\"a\" uri=\"{uri}\" response=\"{response}\"\n"
        )
    };
    let text = line("update", "/apis/apps/v1/namespaces/a/deployments/web/status", "200")
        + &line("patch", "/apis/apps/v1/namespaces/a/deployments/probe?dryRun=All", "201")
        + &line("patch", "/apis/apps/v1/namespaces/a/deployments/asked", "<deferred>");
    assert_eq!(subjects(&one_run(text.as_bytes()), Kind::Workload), ["a/web"]);
}

#[test]
fn a_first_or_last_event_cut_short_is_normal_and_another_is_damage() {
    let (first, rest) = NATIVE.split_once('\n').unwrap();
    for scrap in [&first[..200], &first[200..]] {
        assert_reads(format!("{scrap}\n{}{scrap}", *NATIVE));
        let damaged = one_run(format!("{first}\n{scrap}\n{rest}").as_bytes());
        assert_eq!(damaged.notes, [format!("{}: it is damaged at line 2; fetch it again", damaged.name)]);
    }
}

#[test]
fn an_event_cut_within_its_bodies_still_names_its_object() {
    let cut = |line: &str| line[..line.find("\"openAPIV3Schema\"").unwrap_or(line.len())].to_owned();
    let run = one_run(lines(NATIVE.lines().map(cut)).as_bytes());
    assert_eq!(
        (subjects(&run, Kind::Definition), &run.notes),
        (subjects(&CLEAN, Kind::Definition), &Vec::new())
    );
    let made = |run: &Run| {
        objects(run, Kind::Definition).iter().map(|it| it["at"].as_f64().unwrap()).reduce(f64::min).unwrap()
    };
    assert!((made(&run) - made(&CLEAN)).abs() < 5.0);
}

#[test]
fn zeros_are_damage_only_in_the_middle() {
    let zeros = "\0".repeat(4096);
    assert_reads(format!("{zeros}{}{zeros}", *NATIVE));
    let line_start = NATIVE[..NATIVE.len() / 2].rfind('\n').unwrap() + 1;
    for (text, at) in [(&*NATIVE, line_start), (&*NATIVE, line_start + 700), (&lines(events()), 100_000)] {
        let run = one_run([&text[..at], &zeros, &text[at + zeros.len()..]].concat().as_bytes());
        let line = text[..at].matches('\n').count() + 1;
        assert!(run.notes.concat().contains(&format!("it is damaged at line {line};")), "{:?}", run.notes);
    }
}
