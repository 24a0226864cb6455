//! Finds klog headers: `Lmmdd hh:mm:ss.uuuuuu pid file.go:line] `.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::{Level, Stamp};

/// From the level to the first colon.
const COLON_AT: usize = 8;
/// From the level to `.go:`, at the most.
const LONGEST: usize = 160;

static GO_FILE: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(".go:"));

#[derive(Debug, Clone, Copy)]
pub(super) struct Header<'a> {
    pub level: Level,
    pub stamp: Stamp,
    pub source: &'a [u8],
    /// All that follows the header.
    pub rest: &'a [u8],
}

fn two_digits(text: &[u8], at: usize) -> Option<i64> {
    let (tens, ones) = (text[at].wrapping_sub(b'0'), text[at + 1].wrapping_sub(b'0'));
    (tens < 10 && ones < 10).then(|| i64::from(tens * 10 + ones))
}

fn skip(text: &[u8], wanted: impl Fn(u8) -> bool) -> &[u8] {
    &text[text.iter().position(|&byte| !wanted(byte)).unwrap_or(text.len())..]
}

/// The header with which `text` begins.
#[inline]
pub(super) fn header(text: &[u8]) -> Option<Header<'_>> {
    let (fixed, rest) = text.split_first_chunk::<21>()?;
    let level = Level::from_initial(fixed[0])?;
    if !is_blank(fixed[5]) || fixed[8] != b':' || fixed[11] != b':' || fixed[14] != b'.' {
        return None;
    }
    let seconds = (two_digits(fixed, 6)? * 60 + two_digits(fixed, 9)?) * 60 + two_digits(fixed, 12)?;
    let micros = (two_digits(fixed, 15)? * 100 + two_digits(fixed, 17)?) * 100 + two_digits(fixed, 19)?;
    let stamp =
        Stamp::new(two_digits(fixed, 1)? as usize, two_digits(fixed, 3)?, seconds * 1_000_000 + micros)?;

    let rest = skip(rest, |byte| is_blank(byte) || byte.is_ascii_digit());
    let close = memchr::memchr(b']', &rest[..rest.len().min(LONGEST)])?;
    let colon = rest[..close].iter().rposition(|byte| !byte.is_ascii_digit())?;
    (rest[colon] == b':').then(|| Header {
        level,
        stamp,
        source: &rest[..colon],
        rest: skip(&rest[close + 1..], is_blank),
    })
}

fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

/// The first header in `text`, and where it begins.
pub(super) fn find(text: &[u8]) -> Option<(usize, Header<'_>)> {
    memchr::memchr_iter(b':', text).find_map(|colon| {
        let start = colon.checked_sub(COLON_AT)?;
        Some((start, header(&text[start..])?))
    })
}

/// Like [`find`], and quicker on a message, which has many colons and rarely another header.
#[inline]
pub(super) fn find_in_message(text: &[u8]) -> Option<(usize, Header<'_>)> {
    GO_FILE.find_iter(text).find_map(|file| {
        let from = file.saturating_sub(LONGEST);
        memchr::memchr_iter(b':', &text[from..file]).find_map(|colon| {
            let start = (from + colon).checked_sub(COLON_AT)?;
            Some((start, header(&text[start..])?))
        })
    })
}

/// Every header in `text`, and where it begins.
pub(super) fn all(text: &[u8]) -> impl Iterator<Item = (usize, Header<'_>)> {
    std::iter::successors(find(text), |(_, last)| {
        find_in_message(last.rest).map(|(at, next)| (text.len() - last.rest.len() + at, next))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_is_optional() {
        for text in ["W0102 03:04:05.000006       1 a.go:7] hi", "W0102 03:04:05.000006 1 a.go:7] hi"] {
            let header = header(text.as_bytes()).unwrap();
            assert_eq!(
                (header.level, header.source, header.rest),
                (Level::Warning, &b"a.go"[..], &b"hi"[..])
            );
            assert_eq!(Some(header.stamp), Stamp::new(1, 2, 11_045_000_006));
        }
    }

    #[test]
    fn near_misses_are_not_headers() {
        for text in [
            "I1302 03:04:05.000006 1 a.go:7] x",
            "I0102 03:04:05.000006 1 a.go",
            "X0102 03:04:05.000006 1 a.go:7]",
        ] {
            assert!(find(text.as_bytes()).is_none(), "{text}");
        }
    }

    #[test]
    fn headers_are_found_without_line_ends() {
        let text = b"x I0102 03:04:05.000006 1 a.go:7] see b.go:1I0102 03:04:06.000006 1 c.go:7] two";
        assert_eq!(all(text).map(|(at, _)| at).collect::<Vec<_>>(), [2, 44]);
    }
}
