//! What the targets for audit logs and dumps ask of any bytes.

use bootdiff::{Baseline, CompareOptions, LearnOptions, ReadOptions};

/// They give runs or an error; the runs can be judged, and what is learned from them can be read back.
pub fn read_learn_and_compare(bytes: &[u8]) {
    let options = ReadOptions::default();
    let read = |bytes| bootdiff::read_from("fuzz", bytes, options).unwrap_or_default();
    let (whole, beginning) = (read(bytes), read(&bytes[..bytes.len() * 2 / 3]));
    bootdiff::compare(None, &whole, CompareOptions::default());
    if let Ok(learned) = bootdiff::learn(&whole, &LearnOptions::default()) {
        assert_eq!(Baseline::from_yaml("fuzz", &learned.baseline.to_yaml()).as_ref(), Ok(&learned.baseline));
        bootdiff::compare(Some(&learned.baseline), &beginning, CompareOptions::default());
    }
}
