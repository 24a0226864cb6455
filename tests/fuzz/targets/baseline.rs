//! Any text gives an error, or a baseline that survives a write and can judge a run.
#![no_main]

use std::sync::LazyLock;

use bootdiff::{Baseline, CompareOptions, ReadOptions, Run};

static RUNS: LazyLock<Vec<Run>> = LazyLock::new(|| {
    bootdiff::read_from(
        "fuzz",
        &include_bytes!("../../fixtures/lab/etcd-stall.log")[..],
        ReadOptions::default(),
    )
    .unwrap()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(baseline) = Baseline::from_yaml("fuzz", text) {
        Baseline::from_yaml("again", &baseline.to_yaml()).unwrap();
        bootdiff::compare(Some(&baseline), &RUNS, CompareOptions::default());
    }
});
