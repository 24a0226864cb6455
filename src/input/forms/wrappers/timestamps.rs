//! Removes the times that `kubectl logs --timestamps` puts in the middle of a long line. It prints one before
//! each piece that the runtime stored.

use memchr::memmem;

use crate::input::stamp;

/// The length of `2025-01-01T10:00:00.123456789`.
const NANOSECONDS: usize = 29;
const DATE: usize = 11;

/// The line without the times in its middle, if it has any.
pub(crate) fn without_inner_times(line: &[u8]) -> Option<Vec<u8>> {
    // `--prefix` puts `[pod/NAME/CONTAINER] ` before the time.
    let start = if line.starts_with(b"[pod/") { memchr::memchr(b' ', line)? + 1 } else { 0 };
    let text = &line[start..];
    if text.get(DATE - 1) != Some(&b'T') || !text.get(NANOSECONDS - 1)?.is_ascii_digit() {
        return None;
    }
    let length = memchr::memchr(b' ', text).filter(|&length| length > NANOSECONDS)?;
    let is_same_moment = |at: &usize| {
        let inner = text.get(*at..=at + length).and_then(|inner| stamp::instant(inner.strip_suffix(b" ")?));
        inner.is_some_and(|inner| {
            stamp::instant(&text[..length]).is_some_and(|first| inner.duration_since(first).as_secs() == 0)
        })
    };
    let (mut joined, mut from) = (Vec::new(), 0);
    for at in memmem::find_iter(text, &text[..DATE]).skip(1).filter(is_same_moment) {
        joined.extend_from_slice(line.get(from..start + at)?);
        from = start + at + length + 1;
    }
    (from > 0).then(|| [&joined, &line[from..]].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_runtimes_own_times_are_removed() {
        let joined =
            |line: String| without_inner_times(line.as_bytes()).map(|it| String::from_utf8(it).unwrap());
        for (prefix, time) in
            [("", "2025-01-01T10:00:00.123456789Z "), ("[pod/a/b] ", "2025-01-01T10:00:00.123456789+02:00 ")]
        {
            assert_eq!(
                joined(format!("{prefix}{time}ab{time}cd{time}e")),
                Some(format!("{prefix}{time}abcde"))
            );
            assert_eq!(joined(format!("{prefix}{time}expired at {}today", time.replace("T10", "T09"))), None);
        }
    }
}
