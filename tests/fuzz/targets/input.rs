//! Any bytes, as a container, an encoding or a wrapper, give runs or an error.
#![no_main]

use bootdiff::ReadOptions;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut options = ReadOptions::default();
    options.block_size = std::num::NonZeroUsize::new(bytes.len() % 3 * 400);
    _ = bootdiff::read_from("fuzz", bytes, options);
});
