//! The checksum that baselines and changelogs hold. It must be the same in every release.

pub(crate) fn crc32(text: &str) -> u32 {
    let mut checksum = flate2::Crc::new();
    checksum.update(text.as_bytes());
    checksum.sum()
}
