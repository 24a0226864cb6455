//! Checks a release's stock baseline against a real start with default flags, or records it.

use std::path::Path;

use bootdiff::Kind;
use itertools::Itertools;
use tempfile::TempDir;

use crate::cluster::Cluster;

#[test]
#[ignore = "needs a kube-apiserver: tests/live/run"]
fn the_stock_baseline_is_what_a_default_start_has() {
    let folder = TempDir::new().unwrap();
    let log = folder.path().join("a.log");
    let cluster = Cluster::start(&log, &[]).ready();
    let run = crate::read(&log);
    let version = run.version.unwrap();
    let release = version[1..].split('.').take(2).join(".");
    let list = |items: &[String]| items.iter().map(|item| format!("  - {item}\n")).join("");
    let chains = run.milestones.iter().filter(|milestone| milestone.kind == Kind::Admission);
    let admission = chains
        .map(|chain| format!("  {}:\n{}", chain.subject, list(chain.value.as_deref().unwrap())))
        .join("");
    // The APIs come from discovery, because releases before 1.27 do not log them.
    let body = format!(
        "schema: 1\nname: kubernetes-{release}\nstock: recorded\nkubernetes: v{release}\nadmission:\n{admission}stages:\n- name: api-server\n  apis:\n{}",
        list(&cluster.group_versions())
    );

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("baselines/kubernetes/{release}.yaml"));
    if std::env::var_os("LIVE_RECORD").is_some() {
        std::fs::write(
            &path,
            format!("# Recorded from kube-apiserver {version} with default flags.\n{body}"),
        )
        .unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap().split_once('\n').unwrap().1, body);
}
