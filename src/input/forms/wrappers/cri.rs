//! The container runtime's line format: `<time> stdout|stderr P|F <text>`.

pub(crate) struct CriLine<'a> {
    pub time: &'a [u8],
    pub is_stderr: bool,
    /// The text continues in the stream's next line.
    pub is_partial: bool,
    pub text: &'a [u8],
}

/// The possible lengths of an RFC 3339 time.
const TIME: std::ops::Range<usize> = 20..40;
/// The length of a time in UTC with nine decimals.
const USUAL_TIME: usize = 30;

#[inline]
pub(crate) fn split(line: &[u8]) -> Option<CriLine<'_>> {
    if !line.first()?.is_ascii_digit() {
        return None;
    }
    let space = if line.get(USUAL_TIME..=USUAL_TIME + 3) == Some(b" std") {
        USUAL_TIME
    } else {
        TIME.start + memchr::memchr(b' ', line.get(TIME.start..line.len().min(TIME.end))?)?
    };
    let (marks, text) = line[space..].split_first_chunk::<9>()?;
    let is_stderr = match &marks[..8] {
        b" stderr " => true,
        b" stdout " => false,
        _ => return None,
    };
    let text = if text.is_empty() { text } else { text.strip_prefix(b" ")? };
    matches!(marks[8], b'P' | b'F').then(|| CriLine {
        time: &line[..space],
        is_stderr,
        is_partial: marks[8] == b'P',
        text,
    })
}
