//! The scripts of the GitHub Action and of the release workflow, run as a runner would.

use std::process::Command;

use crate::kubectl;
use crate::logs::Log;
use crate::sandbox::{Output, Sandbox, project_file};

/// Each input reaches the script as `action.yml` says.
fn step(sandbox: &Sandbox, inputs: &[(&str, &str)]) -> Output {
    let action = std::fs::read_to_string(project_file(".github/actions/check/action.yml")).unwrap();
    let action: serde_yaml::Value = serde_yaml::from_str(&action).unwrap();
    let mut bash = Command::new("bash");
    bash.arg(project_file(".github/actions/check/check")).current_dir(sandbox.path(""));
    for (variable, expression) in action["runs"]["steps"][0]["env"].as_mapping().unwrap() {
        let name = expression.as_str().unwrap().trim_start_matches("${{ inputs.").trim_end_matches(" }}");
        let given = inputs.iter().find(|(input, _)| *input == name).map(|(_, value)| *value);
        bash.env(variable.as_str().unwrap(), given.or(action["inputs"][name]["default"].as_str()).unwrap());
    }
    sandbox.put("summary.md", "Earlier.\n").put("output", "");
    bash.env("PATH", kubectl::search_path(sandbox));
    bash.env("PROGRAM", env!("CARGO_BIN_EXE_bootdiff")).env_remove("BOOTDIFF_BASELINE");
    bash.env("GITHUB_STEP_SUMMARY", "summary.md").env("GITHUB_OUTPUT", "output").output().unwrap().into()
}

fn nights() -> Sandbox {
    let sandbox = Sandbox::golden();
    for day in 1..=9 {
        sandbox.put(&format!("all nights/{day}.log"), Log::healthy().on_day(day).text());
    }
    sandbox.put("-bad.log", Log::healthy().without("cilium").on_day(10).text());
    sandbox
}

#[test]
fn a_failure_is_annotated_summarised_and_returned() {
    let sandbox = nights();
    sandbox
        .put("all nights/cut.log.gz", b"\x1f\x8b\x08")
        .put("own.yaml", "schema: 1\nextends: golden.yaml\nclusters: '*bad*'\n");
    let inputs = [
        ("logs", "all nights\n\n-bad.log\n"),
        ("baseline", "golden.yaml\nown.yaml\n"),
        ("exclude", "*.gz"),
        ("reports", "html=a b.html\njunit=a.xml"),
        ("arguments", "--window 10m\n-v"),
    ];
    step(&sandbox, &inputs).exits(1).prints("::error file=golden.yaml,line=");
    let summary = sandbox.get("summary.md");
    assert!(summary.starts_with("Earlier.\n") && summary.contains("Cilium"), "{summary}");
    assert_eq!(sandbox.get("output"), "status=1\n");
    assert!(sandbox.get("a b.html").contains("Cilium") && sandbox.get("a.xml").contains("Cilium"));
}

#[test]
fn each_command_that_reports_can_be_run() {
    let sandbox = nights();
    for command in ["diff", "fleet", "trend"] {
        let inputs = [("command", command), ("logs", "all nights\n-bad.log"), ("fail-on", "never")];
        step(&sandbox, &inputs).exits(0);
        assert!(sandbox.get("summary.md").contains("Cilium"), "{command}: {}", sandbox.get("summary.md"));
    }
    step(&sandbox, &[("command", "accept"), ("logs", "-bad.log")]).exits(2).prints("::error");
}

#[test]
fn a_cluster_is_collected_and_then_checked() {
    let sandbox = Sandbox::new();
    kubectl::serve(&sandbox, &kubectl::shop());
    kubectl::run(&sandbox, "collect golden").exits(0);
    sandbox.run("learn golden -o golden.yaml").exits(0);
    let inputs = [("collect", "to night"), ("baseline", "golden.yaml")];
    step(&sandbox, &inputs).exits(0);
    assert!(sandbox.path("to night/objects.json.gz").exists());

    // The earlier collection is still there, and must not pass in its place.
    kubectl::fail(&sandbox, "version", "connection refused");
    step(&sandbox, &inputs).exits(2).prints("::error");
    assert_eq!(sandbox.get("output"), "status=2\n");
}

#[test]
fn the_krew_manifest_has_each_archive_with_its_checksum() {
    let sandbox = Sandbox::new();
    let write_manifest = || -> Output {
        let mut script = Command::new(project_file(".github/release/krew-manifest"));
        script.env("GITHUB_SERVER_URL", "https://example.com").env("GITHUB_REPOSITORY", "team/bootdiff");
        script.env("GITHUB_REF_NAME", "v1.2.3").arg(sandbox.path("")).output().unwrap().into()
    };
    sandbox.put("bootdiff-v1.2.3-x86_64-linux.tar.gz", "");
    write_manifest().exits(1);

    sandbox.put("bootdiff-v1.2.3-aarch64-linux.tar.gz", "abc");
    let manifest: serde_yaml::Value = serde_yaml::from_str(&write_manifest().exits(0).out).unwrap();
    assert_eq!(manifest["spec"]["version"], "v1.2.3");
    let [amd64, arm64] = [0, 1].map(|index| &manifest["spec"]["platforms"][index]);
    assert_eq!(amd64["sha256"], "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
    assert_eq!(arm64["sha256"], "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert_eq!(arm64["selector"]["matchLabels"]["arch"], "arm64");
    assert_eq!(
        arm64["uri"],
        "https://example.com/team/bootdiff/releases/download/v1.2.3/bootdiff-v1.2.3-aarch64-linux.tar.gz"
    );
}
