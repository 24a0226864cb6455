//! Finds klog headers: `Lmmdd hh:mm:ss.uuuuuu pid file.go:line] `.

use crate::input::record::Level;
use crate::input::stamp::Stamp;

/// The offset of the first colon in a header.
const COLON_AT: usize = 8;
/// The greatest length of a header.
const MAX_HEADER: usize = 160;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Header<'a> {
    pub level: Level,
    pub stamp: Stamp,
    pub source: &'a [u8],
    /// All that follows the header.
    pub rest: &'a [u8],
}

/// Reads eight bytes at once. Where `shape` has `0` there must be a digit, which becomes its value;
/// elsewhere the bytes must be the same.
#[inline(always)]
fn digits(text: &[u8], shape: &[u8; 8]) -> Option<[u8; 8]> {
    const HIGH_BITS: u64 = u64::from_le_bytes([0x80; 8]);
    let values = u64::from_le_bytes(*text.first_chunk()?) ^ u64::from_le_bytes(*shape);
    // Adding `room` sets the high bit of any byte that is above 9 at a digit, or above 0 elsewhere.
    let room =
        shape.iter().rev().fold(0, |room, &byte| room << 8 | if byte == b'0' { 0x7F - 9 } else { 0x7F });
    ((values | values.wrapping_add(room)) & HIGH_BITS == 0).then_some(values.to_le_bytes())
}

/// The header with which `text` begins.
#[inline(always)]
pub(crate) fn header(text: &[u8]) -> Option<Header<'_>> {
    header_start(text)?.header()
}

/// The level and time with which a header begins.
#[derive(Clone, Copy)]
pub(crate) struct HeaderStart<'a> {
    pub level: Level,
    pub stamp: Stamp,
    pub rest: &'a [u8],
}

#[inline(always)]
pub(crate) fn header_start(text: &[u8]) -> Option<HeaderStart<'_>> {
    let (fixed, rest) = text.split_first_chunk::<21>()?;
    let date = digits(&fixed[1..], b"0000 00:")?;
    let (time, fraction) = (digits(&fixed[6..], b"00:00:00")?, digits(&fixed[13..], b"0.000000")?);
    let level = Level::from_initial(fixed[0])?;
    let pair = |digits: [u8; 8], at: usize| i64::from(digits[at]) * 10 + i64::from(digits[at + 1]);
    let seconds = (pair(time, 0) * 60 + pair(time, 3)) * 60 + pair(time, 6);
    let micros = pair(fraction, 2) * 10_000 + pair(fraction, 4) * 100 + pair(fraction, 6);
    let stamp = Stamp::new(pair(date, 0) as usize, pair(date, 2), seconds * 1_000_000 + micros)?;
    Some(HeaderStart { level, stamp, rest })
}

impl<'a> HeaderStart<'a> {
    #[inline(always)]
    pub fn header(self) -> Option<Header<'a>> {
        let Self { level, stamp, rest } = self;
        let rest = match rest.split_first_chunk::<9>() {
            // The pid is padded to seven places.
            Some(([b' ', b' ', .., b'0'..=b'9', b' '], source @ [b'a'..=b'z', ..])) => source,
            _ => &rest[rest.iter().position(|byte| !matches!(byte, b' ' | b'\t' | b'0'..=b'9'))?..],
        };
        let (source, rest) = rest.split_at(memchr::memchr(b']', &rest[..rest.len().min(MAX_HEADER)])?);
        source.last()?.is_ascii_digit().then(|| Header {
            level,
            stamp,
            source,
            rest: rest[1..].trim_ascii_start(),
        })
    }
}

/// The first header in `text`, and where it begins.
pub(crate) fn find(text: &[u8]) -> Option<(usize, Header<'_>)> {
    memchr::memchr_iter(b':', text).find_map(|colon| {
        let start = colon.checked_sub(COLON_AT)?;
        Some((start, header(&text[start..])?))
    })
}

/// Like [`find`], and quicker on a message, which has many colons and rarely another header.
#[inline(always)]
pub(crate) fn find_in_message(text: &[u8]) -> Option<(usize, Header<'_>)> {
    let ends_source = |&close: &usize| {
        close > 0
            && text[close - 1].is_ascii_digit()
            && text[..close].iter().rev().take(7).any(|&byte| byte == b':')
    };
    // Most messages have no bracket at all.
    let first = memchr::memchr(b']', text)?;
    memchr::memchr_iter(b']', &text[first..]).map(|at| first + at).filter(ends_source).find_map(|close| {
        let from = close.saturating_sub(MAX_HEADER);
        memchr::memchr_iter(b':', &text[from..close]).find_map(|colon| {
            let start = (from + colon).checked_sub(COLON_AT)?;
            Some((start, header(&text[start..])?))
        })
    })
}

/// Every header in `text`, and where it begins.
pub(crate) fn all(text: &[u8]) -> impl Iterator<Item = (usize, Header<'_>)> {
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
                (Level::Warning, &b"a.go:7"[..], &b"hi"[..])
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
