//! Any messages give runs that can be judged, and a baseline that is learned from them can be read back.
#![no_main]

use std::io::Write;

use bootdiff::{Baseline, CompareOptions, LearnOptions, ReadOptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Each line becomes a record, so that the fuzzer spends its time on messages.
    let mut log = Vec::new();
    for (number, line) in bytes.split(|&byte| byte == b'\n').enumerate().take(3600) {
        let level = if line.len() % 4 == 0 { 'E' } else { 'I' };
        _ = write!(log, "{level}0601 10:{:02}:{:02}.000000 1 server.go:1] ", number / 60, number % 60);
        log.extend(line.iter().chain(b"\n"));
    }
    let read =
        |log| bootdiff::read_from("kube-apiserver.log", log, ReadOptions::default()).unwrap_or_default();
    let (whole, beginning) = (read(&log[..]), read(&log[..log.len() * 2 / 3]));
    bootdiff::compare(None, &whole, CompareOptions::default());
    for (model, other) in [(&whole, &beginning), (&beginning, &whole)] {
        if let Ok(learned) = bootdiff::learn(model, &LearnOptions::default()) {
            assert_eq!(
                Baseline::from_yaml("fuzz", &learned.baseline.to_yaml()).as_ref(),
                Ok(&learned.baseline)
            );
            bootdiff::compare(Some(&learned.baseline), other, CompareOptions::default());
        }
    }
});
