//! Removes what terminals and web pages add to a log.

use std::borrow::Cow;
use std::io::{self, Read};
use std::sync::LazyLock;

use memchr::memmem::Finder;

/// Web pages pad a header with these.
pub(crate) static NO_BREAK_SPACE: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("\u{a0}"));

/// Removes colours and NULs, and makes no-break spaces plain. Line ends stay where they are.
pub(crate) fn clean(text: &[u8]) -> Cow<'_, [u8]> {
    // 0xC2 is the first byte of a no-break space, and of a few other characters.
    let from_suspect = &text[memchr::memchr3(0x1b, 0, 0xC2, text).unwrap_or(text.len())..];
    if memchr::memchr2(0x1b, 0, from_suspect).is_none() && NO_BREAK_SPACE.find(from_suspect).is_none() {
        return Cow::Borrowed(text);
    }
    let mut clean = Vec::with_capacity(text.len());
    // Line by line, so that an escape sequence with no end cannot swallow the log.
    for line in text.split(|&byte| byte == b'\n') {
        for plain in anstream::adapter::strip_bytes(line) {
            let mut from = 0;
            for at in NO_BREAK_SPACE.find_iter(plain) {
                clean.extend_from_slice(&plain[from..at]);
                clean.push(b' ');
                from = at + 2;
            }
            clean.extend_from_slice(&plain[from..]);
        }
        clean.push(b'\n');
    }
    clean.pop();
    Cow::Owned(clean)
}

/// Where a block of zeros begins. A host that lost power leaves zeros in place of data that it had not written
/// yet. Docker's stream headers have too few zeros to count.
pub(crate) fn find_zeros(text: &[u8]) -> Option<usize> {
    let first = memchr::memchr(0, text)?;
    memchr::memmem::find(&text[first..], &[0; 8]).map(|at| first + at)
}

/// Turns carriage returns into line feeds, for a text whose lines end in a carriage return alone.
pub(crate) struct CarriageReturnReader<R>(pub R);

pub(crate) fn has_bare_returns(head: &[u8]) -> bool {
    memchr::memchr(b'\n', head).is_none() && memchr::memchr_iter(b'\r', head).nth(1).is_some()
}

pub(crate) fn replace_returns(text: &mut [u8]) {
    text.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
}

impl<R: Read> Read for CarriageReturnReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        replace_returns(&mut buffer[..count]);
        Ok(count)
    }
}
