//! Any bytes, as a container, an encoding or a wrapper, give runs or an error.
#![no_main]

use bootdiff::ReadOptions;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = ReadOptions::default();
    _ = bootdiff::read_from("fuzz", bytes, options);
});
