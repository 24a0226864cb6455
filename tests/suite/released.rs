//! What the manual promises to keep: the library's four functions, the JSON fields, and stored baselines.

use std::fs;
use std::time::Duration;

use bootdiff::{
    Baseline, CompareOptions, DeviationType, Error, LearnOptions, ReadOptions, Severity, Verdict,
};

use crate::logs::Log;
use crate::sandbox::{Sandbox, project_file};

#[test]
fn a_program_reads_learns_and_compares() {
    let sandbox = Sandbox::new();
    sandbox.put("good.log", Log::healthy().text());
    let mut reading = ReadOptions::default();
    reading.window = Some(Duration::from_secs(600));
    let good = bootdiff::read(&[sandbox.path("good.log")], reading).unwrap();
    let baseline = bootdiff::learn(&good, &LearnOptions::default()).unwrap().baseline;
    assert_eq!(Baseline::from_yaml("golden", &baseline.to_yaml()), Ok(baseline.clone()));

    let bad = Log::healthy().without("cilium").text();
    let runs = bootdiff::read_from("bad.log", bad.as_bytes(), reading).unwrap();
    let report = bootdiff::compare(Some(&baseline), &runs, CompareOptions::default());
    assert_eq!(report.verdict(), Verdict::Fail);
    let row = &report.runs[0].deviations[0];
    assert_eq!((row.kind, row.severity), (DeviationType::Missing, Severity::Error));
    assert_eq!((row.items[0].kind(), &*row.items[0].subject), ("crd", "cilium.io/v2"));
}

#[test]
fn a_program_tells_errors_apart() {
    let empty = bootdiff::read_from("empty.log", &b""[..], ReadOptions::default());
    assert!(matches!(empty, Err(Error::Log { name, .. }) if name == "empty.log"));
    let newer = Baseline::from_yaml("b.yaml", "schema: 9\nstages: []");
    assert!(matches!(newer, Err(Error::Baseline { line: Some(1), .. })));
}

/// A sandbox with the baselines that release 0.1.0 wrote from the recorded platform, and that platform.
fn with_released_baselines() -> Sandbox {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(project_file("tests/fixtures/platform"), sandbox.path("runs")).unwrap();
    for name in ["platform.yaml", "layer.yaml"] {
        sandbox.put(name, fs::read(project_file("tests/fixtures/released").join(name)).unwrap());
    }
    sandbox
}

#[test]
fn a_released_baseline_with_objects_opens_whole() {
    let text = fs::read_to_string(project_file("tests/fixtures/released/platform.yaml")).unwrap();
    let written = Baseline::from_yaml("platform.yaml", &text).unwrap().to_yaml();
    let tree = |text| serde_yaml::from_str::<serde_yaml::Value>(text).unwrap();
    assert_eq!(tree(&written), tree(&text));
}

#[test]
fn released_baselines_judge_as_they_did() {
    let sandbox = with_released_baselines();
    let verdict = |arguments| {
        sandbox.run(&format!("check --format json {arguments}")).json()["runs"][0]["verdict"].take()
    };
    assert_eq!(verdict("-b platform.yaml runs/healthy-2"), "pass");
    assert_eq!(verdict("-b platform.yaml runs/release"), "fail");
    assert_eq!(verdict("-b layer.yaml runs/release"), "pass");
    assert_eq!(verdict("-b layer.yaml runs/healthy-2"), "fail");
}

#[test]
fn json_still_fits_the_released_schemas() {
    let lab = Sandbox::new();
    std::os::unix::fs::symlink(project_file("tests/fixtures/lab"), lab.path("lab")).unwrap();
    lab.put("golden.yaml", fs::read(project_file("tests/fixtures/released/kubeadm.yaml")).unwrap());
    for (schema, command) in [
        ("parse", "parse lab"),
        ("report", "check lab"),
        ("report", "check -b golden.yaml lab"),
        ("report", "diff lab/healthy-1.log lab/service-renamed.log"),
        ("notes", "notes lab/v1.31.log lab/v1.33.log"),
        ("notes", "notes golden.yaml lab/addon-missing.log"),
    ] {
        let schema = fs::read(project_file(&format!("tests/fixtures/released/{schema}.json"))).unwrap();
        let output = lab.run(&format!("{command} --format json")).json();
        if let Err(error) = jsonschema::validate(&serde_json::from_slice(&schema).unwrap(), &output) {
            panic!("{command}: {error}");
        }
    }
}
