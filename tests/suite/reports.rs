//! Every format: its look, its validity, and that text from a log stays text in it.

use std::fs;

use itertools::Itertools;

use crate::forms::sample;
use crate::logs::Log;
use crate::nights::dump;
use crate::sandbox::{Output, Sandbox, project_file};

const FORMATS: [&str; 6] = ["table", "json", "markdown", "junit", "github", "html"];

fn deviant() -> Sandbox {
    let sandbox = Sandbox::golden();
    let log = sample()
        .without("cilium")
        .replace("storefront", "web")
        .shift(39.0..99.0, 30.0)
        .service(95.0, "audit/sink");
    sandbox.put("a.log", log.text());
    sandbox
}

fn fleet(size: i32) -> Sandbox {
    let sandbox = Sandbox::golden();
    for number in 0..size {
        let log = Log::healthy().shift(30.0..99.0, f64::from(number) / 100.0);
        let log = if number % 10 == 1 { log.without("cilium") } else { log };
        sandbox.put(&format!("fleet/c{number:03}.log"), log.text());
    }
    sandbox
}

#[test]
fn each_format_has_its_snapshot_and_one_run_writes_them_all() {
    let sandbox = deviant();
    sandbox
        .run(&format!(
            "check -b golden.yaml a.log {}",
            FORMATS.map(|format| format!("--report {format}=out.{format}")).join(" ")
        ))
        .exits(1);
    for format in FORMATS {
        let printed = sandbox.run(&format!("check -b golden.yaml a.log --format {format}")).exits(1).out;
        assert_eq!(sandbox.get(&format!("out.{format}")), printed);
        insta::assert_snapshot!(
            format,
            printed.split_once("</style>").map_or(printed.clone(), |(_, body)| body
                .replace("><div", ">\n<div")
                .replace("><article", ">\n<article"))
        );
    }
    insta::assert_snapshot!("timeline", sandbox.run("parse a.log").exits(0).out);
}

#[test]
fn tables_fit_the_terminal_and_have_no_colour_in_a_pipe() {
    let sandbox = deviant();
    for (width, arguments) in [50, 80, 200].into_iter().cartesian_product([
        "check -b golden.yaml a.log",
        "parse a.log",
        "diff golden.yaml a.log",
    ]) {
        let output =
            Output::from(sandbox.command(arguments).env("COLUMNS", width.to_string()).output().unwrap());
        // An id stays on one line, so that it can be pasted.
        let fits = |line: &str| line.chars().count() <= width || line.trim_start().starts_with("id: ");
        assert!(
            output.out.lines().all(|line| fits(line) && !line.contains('\x1b')),
            "{width}:\n{}",
            output.out
        );
    }
}

#[test]
fn json_fits_its_schema_and_the_schemas_in_docs_are_current() {
    let sandbox = deviant();
    for (schema, command) in [
        ("report", "check -b golden.yaml a.log"),
        ("report", "diff golden.yaml a.log"),
        ("parse", "parse a.log"),
    ] {
        jsonschema::validate(
            &sandbox.run(&format!("schema {schema}")).json(),
            &sandbox.run(&format!("{command} --format json")).json(),
        )
        .unwrap();
    }
    for name in ["baseline", "report", "parse", "notes", "trend"] {
        let kept = fs::read_to_string(project_file(&format!("docs/schemas/{name}.json"))).unwrap();
        assert!(
            kept == sandbox.run(&format!("schema {name}")).out,
            "run: bootdiff schema {name} > docs/schemas/{name}.json"
        );
    }
}

#[test]
fn junit_has_passing_stages_too() {
    let xml = deviant().run("check -b golden.yaml a.log --format junit").out;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let fails = |name: &str| {
        document
            .descendants()
            .find(|node| node.attribute("name") == Some(name))
            .unwrap()
            .children()
            .any(|node| node.has_tag_name("failure"))
    };
    assert_eq!(["stage cert-manager", "stage Cilium"].map(fails), [false, true]);
}

#[test]
fn annotations_point_at_the_baselines_line() {
    let sandbox = deviant();
    let line = sandbox.get("golden.yaml").lines().position(|line| line.contains("cilium.io/v2")).unwrap() + 1;
    sandbox
        .run("check -b golden.yaml a.log --format github")
        .prints(&format!("::error file=golden.yaml,line={line},title=bootdiff missing::Cilium"));
}

#[test]
fn a_fleet_has_each_deviation_once() {
    insta::assert_snapshot!("fleet", fleet(12).run("check -b golden.yaml fleet").exits(1).out);
    let large = fleet(200)
        .run("check -b golden.yaml fleet")
        .exits(1)
        .prints("in 20 runs: c001.log")
        .prints("PASS (180) all other runs");
    assert!(large.out.lines().count() < 60, "{}", large.out);
}

#[test]
fn markdown_stays_under_githubs_limit() {
    let log =
        Log::healthy().repeat(1..1500, |log, n| log.service(60.0 + n * 10.0, &format!("tenant{n}/web")));
    let output = Sandbox::golden()
        .put("a.log", log.text())
        .run("check -b golden.yaml a.log --format markdown")
        .prints("more are left out");
    assert!(output.out.len() < 65_536);
}

#[cfg(unix)]
#[test]
fn hostile_text_stays_text() {
    let name = "<img src=x>\n::error::pwned \x1b[31m##[group]|`[a](b)@all.log";
    let log = Log::healthy()
        .service(60.0, "<script>/]]>\u{9b}2J\u{202e}|`*x*")
        .repeat([10, 20, 30], |log, at| log.error(at, r#""<b>" err="a\n::error::pwned %0A</td>""#));
    let sandbox = Sandbox::golden();
    sandbox.put(name, log.text()).put("old.log", Log::healthy().text());
    let commands = FORMATS
        .map(|format| format!("check -b golden.yaml --format {format}"))
        .into_iter()
        .chain(["parse", "notes old.log", "diff -u old.log"].map(String::from));
    for command in commands {
        let out = Output::from(sandbox.command(&command).arg(name).output().unwrap()).out;
        assert!(out.contains("script"), "{command}");
        assert!(
            !out.contains(['\x1b', '\u{9b}', '\u{202e}'])
                && !out.lines().any(|line| line.trim_start().starts_with("::error::pwned")),
            "{command}"
        );
        if ["markdown", "html", "junit", "old.log"].iter().any(|format| command.ends_with(format))
            && !command.starts_with("diff")
        {
            assert!(
                !["<script", "<img", "<b>&", "]]>"].iter().any(|markup| out.contains(markup)),
                "{command}"
            );
        }
        if command.ends_with("markdown") {
            assert!(!out.contains("[a](b)") && !out.contains("@all") && !out.contains(" *x*"));
        } else if command.ends_with("github") {
            assert!(!out.contains("##["));
        } else if command.ends_with("junit") {
            roxmltree::Document::parse(&out).unwrap();
        }
    }
}

#[test]
fn annotations_beyond_what_github_shows_are_listed_in_the_last() {
    let sandbox = Sandbox::golden();
    let teams = 'a'..='n';
    let log = (1..).zip(teams.clone()).fold(Log::healthy(), |log, (number, team)| {
        log.service(100.0 * f64::from(number), &format!("team-{team}/web-{team}"))
    });
    let printed =
        sandbox.put("a.log", log.text()).run("check -b golden.yaml a.log --format github").exits(1).out;
    assert_eq!(printed.lines().filter(|line| line.starts_with("::error")).count(), 10, "{printed}");
    assert!(teams.into_iter().all(|team| printed.contains(&format!("team-{team}"))), "{printed}");
}

#[test]
fn a_junit_class_is_the_whole_name_of_its_run() {
    let sandbox = Sandbox::golden();
    sandbox.put("v1.2/a.log", Log::healthy().text());
    sandbox
        .run("check -b golden.yaml v1.2/a.log --format junit")
        .prints(r#"classname="bootdiff.v1_2/a_log""#);
}

#[test]
fn the_verdict_agrees_with_the_exit_status() {
    let sandbox = deviant();
    sandbox.put("old.log", Log::healthy().text()).put("empty.log", "");
    sandbox.put("patch.log", Log::healthy().replace("v1.34.3", "v1.34.4").on_day(9).text());
    for (command, code, outcome) in [
        ("check -b golden.yaml old.log", 0, "pass"),
        ("check -b golden.yaml patch.log", 0, "warn"),
        ("check -b golden.yaml patch.log --fail-on warning", 1, "fail"),
        ("check -b golden.yaml a.log --fail-on never", 0, "warn"),
        ("check -b golden.yaml old.log empty.log", 2, "error"),
        ("diff old.log patch.log", 1, "fail"),
        ("diff old.log patch.log --fail-on error", 0, "warn"),
        ("fleet old.log patch.log empty.log", 2, "error"),
        ("trend old.log patch.log empty.log", 2, "error"),
    ] {
        let output = |format: &str| sandbox.run(&format!("{command} --format {format}")).exits(code);
        assert_eq!(output("json").json()["outcome"], outcome, "{command}");
        let label = outcome.to_uppercase();
        output("table").prints(&format!("{label}: "));
        output("github").prints(&format!("{label}: "));
        output("html").prints(&format!("<title>{label}: "));
        output("markdown").prints(&format!(": {label}\n"));
        let junit = output("junit").out;
        assert!(code == 0 || junit.contains("<failure") || junit.contains("<error"), "{command}");
    }
}

#[test]
fn no_annotation_is_longer_than_github_keeps() {
    let log =
        Log::healthy().repeat(1..400, |log, n| log.service(60.0 + n * 100.0, &format!("tenant{n}/web")));
    let sandbox = Sandbox::golden();
    let output = sandbox.put("a.log", log.text()).run("check -b golden.yaml a.log --format github");
    for line in output.prints("This is shortened").out.lines() {
        let message = line.splitn(3, "::").last().unwrap().replace("%0A", "\n");
        assert!(message.chars().count() <= 4096, "{message}");
    }
}

#[test]
fn a_unified_diff_shows_every_reason_for_its_exit_status() {
    let sandbox = Sandbox::new();
    sandbox
        .put("old.yaml", dump("v1", true))
        .put("new.yaml", dump("v2", true))
        .put("sick.yaml", dump("v1", false));
    sandbox.run("diff -u old.yaml new.yaml").exits(1).prints(
        "-workload login/api images: example.org/login:v1\n+workload login/api images: example.org/login:v2",
    );
    sandbox.run("diff -u old.yaml sick.yaml").exits(1).prints("+unready: ");
}

/// A report on a recorded run in which RBAC kept an operator from making its Prometheus.
fn denied(format: &str) -> Output {
    let mut command = Sandbox::new().command(&format!(
        "check -b baselines/platform.yaml tests/fixtures/platform/rbac-denied --format {format}"
    ));
    Output::from(command.current_dir(project_file("")).output().unwrap()).exits(1)
}

#[test]
fn an_annotation_gives_a_line_with_its_own_file() {
    let output = denied("github").prints("audit.log.gz, line 389");
    assert!(!output.out.contains("kube-apiserver.log.gz, line"), "{}", output.out);
}

#[test]
fn a_blocked_component_is_not_drawn_as_ready() {
    let page = denied("html").out;
    let row = page.rsplit("<div class=\"name").find(|row| row.contains(">monitoring</div>")).unwrap();
    assert!(row.contains("partly missing") && !row.contains("ready at"), "{row}");
}

/// A dump of three Deployments whose containers have these further fields.
fn three_deployments(tag: &str, more: serde_json::Value) -> String {
    let items = ["cart", "search", "web"].map(|name| {
        let mut container = serde_json::json!({"name": "app", "image": format!("example.org/{name}:{tag}")});
        container.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        serde_json::json!({
            "apiVersion": "apps/v1", "kind": "Deployment",
            "metadata": {"name": name, "namespace": "shop", "uid": name, "resourceVersion": "1"},
            "spec": {"replicas": 1, "template": {"spec": {"containers": [container]}}},
            "status": {"replicas": 1, "readyReplicas": 1, "updatedReplicas": 1, "availableReplicas": 1},
        })
    });
    serde_json::json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string()
}

#[test]
fn one_new_version_of_several_workloads_is_one_line() {
    let sandbox = Sandbox::new();
    sandbox.put("old.json", three_deployments("v1", serde_json::json!({})));
    sandbox.put("new.json", three_deployments("v2", serde_json::json!({})));
    sandbox
        .run("diff old.json new.json")
        .exits(1)
        .prints("workload shop/cart, shop/search, shop/web: images (v1 → v2)\n");
}

#[test]
fn a_containers_first_or_last_setting_is_the_only_change_and_can_be_accepted() {
    let sandbox = Sandbox::new();
    sandbox.put("bare.json", three_deployments("v1", serde_json::json!({})));
    sandbox.put("args.json", three_deployments("v1", serde_json::json!({"args": ["--level=2"]})));
    let notes = sandbox.run("notes bare.json args.json").prints("--level").out;
    assert!(!notes.contains("removed"), "{notes}");
    sandbox.run("learn bare.json -o golden.yaml").exits(0);
    for dump in ["args.json", "bare.json"] {
        let report = sandbox.run(&format!("check -b golden.yaml {dump} --format json")).exits(1).json();
        let rows = report["runs"][0]["deviations"].as_array().unwrap();
        let fields = rows.iter().flat_map(|row| row["items"].as_array().unwrap()).map(|item| &item["field"]);
        assert_eq!(fields.collect_vec(), ["containers[app].args[--level]"; 3]);
        sandbox.run(&format!("accept -b golden.yaml {dump}")).exits(0);
        sandbox.run(&format!("check -b golden.yaml {dump}")).exits(0);
    }
}
