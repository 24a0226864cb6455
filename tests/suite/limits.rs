//! Each limit gives a clear refusal or a note.

use std::io::{Read, repeat};

use bootdiff::Baseline;
use itertools::Itertools;

use crate::containers::gzip;
use crate::logs::{Log, one_run};

fn refusal(input: impl Read) -> String {
    bootdiff::read_from("x", input, Default::default()).unwrap_err().to_string()
}

fn followed_by(lines: impl Iterator<Item = String>) -> String {
    Log::healthy().text()
        + &lines.map(|message| format!("E0601 10:01:00.000000 1 a.go:1] {message}\n")).join("")
}

#[test]
fn containers_nest_four_deep() {
    let nested = |depth| (0..depth).fold(Log::healthy().text().into_bytes(), |bytes, _| gzip(bytes));
    assert_eq!(one_run(&nested(4)).starts, 1);
    assert_eq!(
        refusal(&nested(5)[..]),
        "x: its containers are nested more than 4 deep; unpack the outer ones first"
    );
}

#[test]
fn json_nests_128_deep() {
    let nested = |depth| {
        format!(
            "{}{}{}\n",
            "{\"a\":".repeat(depth),
            serde_json::json!(Log::healthy().text()),
            "}".repeat(depth)
        )
    };
    assert_eq!(one_run(nested(127).as_bytes()).starts, 1);
    assert_eq!(refusal(nested(129).as_bytes()), "x: its JSON is nested more than 128 deep");
    assert_eq!(refusal(repeat(b'[').take(1 << 20)), "x: its JSON is nested more than 128 deep");
}

#[test]
fn a_value_in_a_json_document_is_bounded() {
    assert_eq!(refusal(b"[\"".chain(repeat(b'x').take(17 << 20))), "x: one of its values is over 16 MiB");
}

#[test]
fn a_json_export_that_is_cut_short_does_not_pass() {
    let whole = serde_json::to_string_pretty(&Log::healthy().text().lines().collect_vec()).unwrap();
    assert!(refusal(&whole.as_bytes()[..whole.len() - 30]).contains("its JSON is cut short at line"));
}

#[test]
fn a_decompression_bomb_is_stopped() {
    // A tar of nothing but padding, which no scanner need look at.
    let mut header = tar::Header::new_gnu();
    header.set_size(0);
    header.set_cksum();
    let bomb = [gzip(header.as_bytes()), gzip(vec![0; 1 << 22]).repeat(70)].concat();
    assert!(refusal(&bomb[..]).contains("expands more than 500-fold"));

    // The size of a file does not raise the limit for what has been read of it.
    let sandbox = crate::sandbox::Sandbox::new();
    sandbox
        .put("x.gz", [bomb, vec![b' '; 1 << 20]].concat())
        .run("check x.gz")
        .refuses("expands more than 500-fold");
}

#[test]
fn a_huge_record_is_cut() {
    let run = one_run(
        followed_by(
            ["x".repeat(5 << 20), "quota admission added evaluator for: after".to_owned()].into_iter(),
        )
        .as_bytes(),
    );
    assert!(run.notes[0].starts_with("records over 1 MiB were cut"));
    assert_eq!(run.milestones.last().unwrap().subject, "after");
}

#[test]
fn problems_beyond_a_thousand_kinds_are_folded() {
    let word = |number: usize| {
        number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect::<String>()
    };
    let run = one_run(followed_by((0..3000).map(|number| format!("trouble {}", word(number)))).as_bytes());
    assert_eq!(
        (run.problems.len(), run.problems.iter().map(|problem| problem.count).sum::<u64>()),
        (1001, 3000)
    );
}

#[test]
fn too_many_milestones_are_refused() {
    let log =
        followed_by((0..100_001).map(|number| format!("quota admission added evaluator for: r{number}")));
    assert!(refusal(log.as_bytes()).contains("more than 100,000 distinct milestones"));
}

/// Runs `check` on a file with 1 GB of address space.
#[cfg(target_os = "linux")]
fn check_in_little_memory(text: String) -> crate::sandbox::Output {
    let sandbox = crate::sandbox::Sandbox::new();
    let mut shell = std::process::Command::new("sh");
    shell.args([
        "-c",
        "ulimit -v 1000000 && exec \"$0\" check --jobs 2 \"$1\"",
        env!("CARGO_BIN_EXE_bootdiff"),
    ]);
    shell.arg(sandbox.put("evidence", text).path("evidence")).output().unwrap().into()
}

#[test]
#[cfg(target_os = "linux")]
fn too_many_objects_are_refused_in_little_memory() {
    let service = |number| {
        format!(r#"{{"apiVersion":"v1","kind":"Service","metadata":{{"name":"s{number}","uid":"1"}}}}"#)
    };
    check_in_little_memory((0..300_002).map(service).join("\n"))
        .refuses("evidence: it tells of more objects or requests than a bring-up has at line 300002");
}

#[test]
#[cfg(target_os = "linux")]
fn too_many_distinct_refusals_are_refused_in_little_memory() {
    let refused = |user| {
        let event =
            r#"{"kind":"Event","apiVersion":"audit.k8s.io/v1","auditID":"1","stage":"ResponseComplete""#;
        let asked =
            format!(r#""verb":"get","user":{{"username":"u{user}"}},"objectRef":{{"resource":"pods"}}"#);
        format!(
            r#"{event},{asked},"responseStatus":{{"code":403}},"stageTimestamp":"2026-01-01T00:00:00Z"}}"#
        )
    };
    check_in_little_memory((0..10_001).map(refused).join("\n"))
        .refuses("evidence: it tells of more objects or requests than a bring-up has");
}

#[test]
fn a_gzip_that_was_appended_to_text_is_not_passed_over() {
    let both = [Log::healthy().text().into_bytes(), gzip(Log::healthy().text())].concat();
    assert_eq!(refusal(&both[..]), "x: a gzip follows its text; pass the two as files of their own");
}

#[test]
fn a_baseline_may_not_be_a_bomb() {
    let error = |text: String| Baseline::from_yaml("b", &text).unwrap_err().to_string();
    let levels = (1..12)
        .map(|level| format!("l{level}: &l{level} [{}]\n", vec![format!("*l{}", level - 1); 9].join(",")))
        .join("");
    assert!(error(format!("l0: &l0 [x]\n{levels}")).contains("alias bomb"));
    assert!(
        error(format!("schema: 1\nname: &n {}\nservice-cidrs: [{}]", "x".repeat(1 << 16), "*n,".repeat(300)))
            .contains("alias bomb")
    );
    assert!(error("[".repeat(100_000)).contains("nested more than 128 deep"));
    assert!(error(" ".repeat(65 << 20)).contains("over 64 MiB"));
}

#[test]
fn a_baseline_may_be_larger_than_an_object() {
    let kubeadm = include_str!("../../baselines/kubeadm.yaml");
    let padded = format!("# {}\n{kubeadm}", "x".repeat(17 << 20));
    let yaml = |text| Baseline::from_yaml("b", text).unwrap().to_yaml();
    assert_eq!(yaml(&padded), yaml(kubeadm));
}
