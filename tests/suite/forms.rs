//! Each wrapper, encoding and mixture gives the same run as the clean log.

use itertools::Itertools;
use jiff::civil::{DateTime, date};
use serde_json::{Value, json};

use crate::logs::{Log, essence, one_run};
use crate::sandbox::{Sandbox, project_file};

const POD: &str = "kube-apiserver-cp-1";

/// A bring-up with a trace and a problem whose cause is on a later line.
pub fn sample() -> Log {
    let unavailable = "\"Unhandled Error\" err=<\n\tloading OpenAPI spec for \"v1beta1.metrics.k8s.io\" failed with: ResponseCode: 503, Body: service unavailable\n\t, Header: map[]\n > logger=\"UnhandledError\"";
    let trace = "Trace[7]: \"Get\" verb:GET (01-Jun-2025 10:00:09.000) (total time: 612ms):\nTrace[7]: [612ms] [612ms] END";
    Log::healthy()
        .info(10.0, trace)
        .webhook(21.0, "open", r#"service "guard" not found"#)
        .error(33.0, unavailable)
}

/// Another component, with lines that resemble an apiserver's.
pub fn neighbour() -> Log {
    Log::empty().group(12.0, "metrics.k8s.io v1beta1").info(12.1, "Serving securely on [::]:10250").record(
        12.2,
        'E',
        "scraper.go",
        "Failed to scrape node",
    )
}

pub fn each_line(log: &Log, wrap: impl Fn(DateTime, &str) -> String) -> String {
    log.lines().iter().map(|(time, line)| wrap(*time, line) + "\n").collect()
}

fn entries(log: &Log, entry: impl Fn(String, &str) -> Value) -> Vec<Value> {
    log.lines().iter().map(|(time, line)| entry(format!("{time:.6}Z"), line)).collect()
}

pub fn cri(log: &Log) -> String {
    each_line(log, |time, line| format!("{time:.9}+09:00 stderr F {line}"))
}

pub fn cri_in_pieces(log: &Log) -> String {
    each_line(log, |time, line| {
        let pieces = line.as_bytes().chunks(70).map(String::from_utf8_lossy).collect_vec();
        pieces
            .iter()
            .enumerate()
            .map(|(at, piece)| {
                format!("{time:.9}Z stderr {} {piece}", if at + 1 < pieces.len() { 'P' } else { 'F' })
            })
            .join("\n")
    })
}

pub fn docker_in_pieces(log: &Log) -> String {
    each_line(log, |time, line| {
        let piece = |bytes| json!({"log": String::from_utf8_lossy(bytes), "stream": "stderr", "time": format!("{time:.9}Z")});
        format!("{line}\n").as_bytes().chunks(70).map(piece).join("\n")
    })
}

pub fn loki_newest_first(log: &Log) -> String {
    entries(
        log,
        |time, line| json!({"labels": {"pod": POD, "level": "info"}, "line": line, "timestamp": time}),
    )
    .iter()
    .rev()
    .join("\n")
}

fn pretty(value: &Value) -> String {
    serde_json::to_string_pretty(value).unwrap()
}

#[track_caller]
fn reads_the_same(form: impl AsRef<[u8]>) {
    assert_eq!(essence(&one_run(form.as_ref())), essence(&sample().run()));
}

#[test]
fn the_sample_has_what_the_forms_must_keep() {
    let run = sample().run();
    let causes = run.problems.iter().map(|problem| problem.cause.as_str()).collect_vec();
    assert_eq!(
        (run.milestones.len(), run.slow_requests.count, causes),
        (20, 1, vec![r#"service "guard" not found"#, "service unavailable"])
    );
}

#[test]
fn encodings() {
    let text = sample().text();
    reads_the_same(format!("\u{feff}{}", text.replace('\n', "\r\n")));
    reads_the_same(text.replace('\n', "\r"));
    reads_the_same(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect_vec());
    reads_the_same(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect_vec());
    reads_the_same([&[0; 100_000][..], b"\xff\xfd\n", text.as_bytes()].concat());
    reads_the_same(text.replace("  ", " \u{a0}"));
    reads_the_same(each_line(&sample(), |_, line| format!("\x1b[32m{}\x1b[0m{}", &line[..1], &line[1..])));
}

#[test]
fn pastes() {
    let text = sample().text();
    reads_the_same(text.split_whitespace().join(" "));
    reads_the_same(format!("Tuesday\n$ kubectl -n kube-system logs {POD}\n{}$ ", text.replace('\n', "\n\n")));
    reads_the_same(format!(
        "{text}I0601 10:00:51.000000       1 handler.go:1] Adding GroupVersion cert-mana"
    ));
    reads_the_same(format!("{text}{text}"));
    let task = pretty(&json!({"stdout": text, "stdout_lines": text.lines().collect_vec()}));
    reads_the_same(format!("TASK [get the log] ****\nok: [cp-1] => {task}\n"));
    for width in [45, 80, 120] {
        reads_the_same(each_line(&sample(), |_, line| {
            line.as_bytes()
                .chunks(width)
                .map(|row| String::from_utf8_lossy(row).trim_end().to_owned())
                .join("\n")
        }));
    }
}

#[test]
fn a_paste_that_cannot_be_repaired_is_named() {
    let cut = each_line(&sample(), |_, line| {
        line.chars().take(79).chain(['>'].into_iter().filter(|_| line.len() > 79)).collect()
    });
    Sandbox::new().put("a.log", cut).run("check a.log").refuses("hard-wrapped or cut");
}

#[test]
fn prefixes() {
    reads_the_same(cri(&sample()));
    reads_the_same(cri_in_pieces(&sample()));
    reads_the_same(each_line(&sample(), |_, line| format!("[pod/{POD}/kube-apiserver] {line}")));
    reads_the_same(each_line(&sample(), |time, line| format!("{POD} kube-apiserver {time:.9}Z {line}")));
    reads_the_same(each_line(&sample(), |time, line| {
        format!("{} cp-1 k3s[{}]: {line}", time.strftime("%b %e %T"), time.second())
    }));
    reads_the_same(
        each_line(&sample(), |time, line| format!("job-{}\t{time:.7}Z {line}", time.second()))
            + "Error: Process completed with exit code 1.\n",
    );
}

#[test]
fn json_lines() {
    reads_the_same(docker_in_pieces(&sample()));
    reads_the_same(
        entries(&sample(), |_, line| json!({"properties": json!({"log": line}).to_string()}))
            .iter()
            .join("\n"),
    );
    reads_the_same(loki_newest_first(&sample()));
    reads_the_same(
        entries(
            &sample(),
            |_, line| json!({"MESSAGE": line.as_bytes(), "_SYSTEMD_UNIT": "k3s.service", "PRIORITY": "6"}),
        )
        .iter()
        .join("\n"),
    );
    reads_the_same(entries(&sample(), |time, line| json!({"category": "kube-apiserver", "properties": {"log": line, "pod": POD}, "time": time})).iter().join("\n"));
    reads_the_same(
        entries(&sample(), |time, line| json!({"log": format!("{time} stderr F {line}")})).iter().join("\n"),
    );
}

#[test]
fn json_documents() {
    let rows = |entry: fn(String, &str) -> Value| entries(&sample(), entry);
    reads_the_same(pretty(
        &json!({"events": rows(|_, line| json!({"logStreamName": POD, "message": line}))}),
    ));
    reads_the_same(json!({"data": {"result": [{"stream": {"pod": POD}, "values": rows(|time, line| json!([time, line]))}]}}).to_string());
    reads_the_same(format!(
        "$ aws logs\n{}",
        pretty(
            &json!({"results": rows(|_, line| json!([{"field": "@message", "value": line}, {"field": "@logStream", "value": POD}]))})
        )
    ));
    reads_the_same(pretty(&json!(rows(|_, line| json!(line)))));
    reads_the_same(pretty(&json!({"output": sample().text()})));
}

#[test]
fn a_header_taken_apart_into_fields() {
    let log = sample();
    let entries = log.records.iter().rev().map(|record| {
        json!({
            "jsonPayload": {"message": log.message(record)},
            "resource": {"labels": {"component_name": "apiserver"}},
            "severity": match record.level { 'I' => "INFO", 'W' => "WARNING", _ => "ERROR" },
            "sourceLocation": {"file": record.file, "line": "1"},
            "timestamp": format!("{:.6}Z", log.time(record)),
        })
    });
    reads_the_same(pretty(&entries.clone().collect()));
    reads_the_same(entries.clone().join("\n"));
    reads_the_same(entries.clone().update(|entry| entry["sourceLocation"] = Value::Null).join("\n"));
}

#[test]
fn logfmt_and_csv() {
    reads_the_same(each_line(&sample(), |time, line| {
        format!("Jun 01 10:00:00 n k0s[1]: time=\"{time}\" level=info msg={line:?} component=kube-apiserver")
    }));
    let rows = |delimiter: char| {
        each_line(&sample(), |time, line| {
            format!("{time}{delimiter}\"{}\"{delimiter}{POD}", line.replace('"', "\"\""))
        })
    };
    reads_the_same(format!("@timestamp,@message,@logStream\n{}", rows(',')));
    reads_the_same(rows(';'));
    let quote = |line: &str| {
        if line.contains(['"', '\t']) {
            format!("\"{}\"", line.replace('"', "\"\""))
        } else {
            line.to_owned()
        }
    };
    reads_the_same(each_line(&sample(), |time, line| format!("{time}\t{}", quote(line))));
}

#[test]
fn json_logging_reads_as_text_does() {
    let subjects = |name: &str| {
        let run = bootdiff::read(&[project_file(&format!("tests/fixtures/lab/{name}"))], Default::default())
            .unwrap()
            .remove(0);
        let milestones = run
            .milestones
            .into_iter()
            .map(|milestone| (milestone.kind, milestone.subject, milestone.count))
            .sorted()
            .collect_vec();
        (milestones, run.problems.into_iter().map(|problem| (problem.subject, problem.count)).collect_vec())
    };
    assert_eq!(subjects("json-logging.log"), subjects("healthy-1.log"));
    assert_eq!(subjects("verbose.log.gz"), subjects("healthy-1.log"));
}

#[test]
fn neighbours_do_not_count() {
    let (ours, theirs) = (sample().text(), neighbour().text());
    reads_the_same(format!(
        "==> metrics-server [a1] <==\n{theirs}==> kube-apiserver [b2] <==\n{ours}==> kubelet <==\nE0601 10:00:01.000000 9 x.go:1] no\n"
    ));
    let section = |name: &str, text: &str| {
        format!(
            "==== START logs for container {name} of pod kube-system/{name}-a ====\n{text}==== END logs for container {name} ====\n"
        )
    };
    let status = pretty(
        &json!({"items": [{"lastState": {"terminated": {"message": Log::empty().begin(-60.0).text()}}}]}),
    );
    reads_the_same(format!(
        "{status}\n{}{status}\n{}",
        section("kube-apiserver", &ours),
        section("metrics-server", &theirs)
    ));
    let mut mixed = sample();
    mixed.records.extend(neighbour().record(-5.0, 'E', "kuberuntime.go", "no sandbox").records);
    reads_the_same(mixed.shift(0.0..0.0, 0.0).text());
}

#[test]
fn a_quoted_record_is_not_a_record() {
    reads_the_same(
        sample()
            .info(45.0, r#""Event" message="I0601 10:00:45.000000 1 server.go:1] Version: v1.2.3 and so on""#)
            .text(),
    );
}

#[test]
fn interleaved_apiservers_are_separate_runs() {
    let lines = |pod: &str| {
        sample()
            .lines()
            .into_iter()
            .map(|(time, line)| (time, format!("[pod/{pod}/kube-apiserver] {line}\n")))
            .collect_vec()
    };
    let text: String = lines("kube-apiserver-a")
        .into_iter()
        .interleave(lines("kube-apiserver-b"))
        .map(|(_, line)| line)
        .collect();
    let runs = bootdiff::read_from(
        "all.log",
        text.replace("a/kube-apiserver] I0601 10:00:50", "a/kube-apiserver] I0601 10:00:51").as_bytes(),
        Default::default(),
    )
    .unwrap();
    assert_eq!(
        runs.iter().map(|run| run.name.as_str()).collect_vec(),
        ["all.log (kube-apiserver-a)", "all.log (kube-apiserver-b)"]
    );
    assert_eq!(essence(&runs[1]), essence(&sample().run()));
}

#[test]
fn the_calendar_does_not_move_a_milestone() {
    for day in [date(2025, 4, 1), date(2025, 12, 1), date(2025, 2, 1), date(2024, 2, 1)]
        .map(|month| month.last_of_month())
        .into_iter()
        .chain([date(2024, 2, 28)])
    {
        let log = Log { begins: day.at(23, 59, 45, 0), ..sample() };
        let address = format!("10.100.0.{}", day.day());
        reads_the_same(log.text().replace(&address, "10.100.0.1"));
        reads_the_same(loki_newest_first(&log).replace(&address, "10.100.0.1"));
    }
}

#[test]
fn a_supervisor_can_report_the_death() {
    let log = Log::empty().begin(0.0).text()
        + "time=\"2025-06-01T10:00:01Z\" level=fatal msg=\"apiserver exited: no key\"\n";
    assert_eq!(one_run(log.as_bytes()).problems[0].cause, "apiserver exited: no key");
}

#[test]
fn a_start_up_error_needs_a_name() {
    let sandbox = Sandbox::new();
    sandbox
        .put("kube-apiserver/0.log", "2025-06-01T10:00:00.1Z stderr F Error: unknown flag: --x\n")
        .put("a.log", "Error: unknown flag: --x\n");
    sandbox.run("check kube-apiserver").exits(1).prints("never served: unknown flag: --x");
    sandbox.run("check a.log").refuses("`unknown flag: --x`");
}

#[test]
fn text_after_a_part_in_another_form_is_read() {
    let (first, second) = (sample().between(0.0, 0.55), sample().between(0.56, 99.0).text());
    let table = each_line(&first, |time, line| format!("{time},\"{line}\""));
    let document = pretty(&json!(entries(&first, |_, line| json!({"log": line}))));
    for part in [format!("time,message\n{table}"), document + "\n"] {
        reads_the_same(part + &second);
    }
}

#[test]
fn a_long_document_reads_as_its_lines_do() {
    let error =
        sample().records.iter().find(|record| record.message.contains("err=<")).unwrap().message.clone();
    let log = sample().repeat(60..1060, |log, at| log.error(at, &error)).service(1100.0, "shop/last");
    let rows = |entry: fn(String, &str) -> Value| entries(&log, entry);
    let pairs = rows(|time, line| json!([time, line]));
    let other = json!({"stream": {"pod": "etcd-a"}, "values": [["0", neighbour().text()]]});
    let table = each_line(&log, |time, line| format!("{time},\"{}\",{POD}", line.replace('"', "\"\"")));
    let forms = [
        pretty(&json!({"events": rows(|_, line| json!({"logStreamName": POD, "message": line}))})),
        pretty(&json!(rows(|_, line| json!(line)).iter().rev().collect_vec())),
        rows(|_, line| json!({"log": line})).iter().map(pretty).join("\n"),
        json!({"data": {"result": [other, {"stream": {"pod": POD}, "values": pairs}]}}).to_string(),
        format!("time,message,pod\n{table}"),
    ];
    for form in forms {
        let run = one_run(form.as_bytes());
        assert_eq!(essence(&run), essence(&log.run()), "{}", &form[..40]);
        let line = form.lines().position(|line| line.contains("shop/last")).unwrap() as u64 + 1;
        assert_eq!(run.milestones.last().unwrap().place.line, line, "{}", &form[..40]);
    }
}
