//! Splits bytes into lines, faster than `split` does.

/// Each line with its line feed. The last line may lack one.
pub(crate) fn lines_with_ends(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let length = memchr::memchr(b'\n', text).map_or(text.len(), |at| at + 1);
        text.split_off(..length).filter(|line| !line.is_empty())
    })
}
