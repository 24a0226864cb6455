//! Reads every member of a gzip file, and any plain text or zeros that were appended to it.

use std::io::{self, BufRead, Read};

use flate2::bufread::GzDecoder;

const FIRST_OF_MAGIC: u8 = 0x1F;

pub(super) enum Members<R> {
    Within(Box<GzDecoder<R>>),
    /// Plain text after the last member, as from `cat a.log.gz b.log`.
    Text(R),
    Ended,
}

impl<R: BufRead> Members<R> {
    pub fn new(reader: R) -> Self {
        Self::Within(Box::new(GzDecoder::new(reader)))
    }

    fn after_member(mut reader: R) -> io::Result<Self> {
        loop {
            let next = reader.fill_buf()?;
            match next.iter().take_while(|&&byte| byte == 0).count() {
                0 if next.is_empty() => return Ok(Self::Ended),
                0 if next[0] == FIRST_OF_MAGIC => return Ok(Self::new(reader)),
                0 if is_text(next) => return Ok(Self::Text(reader)),
                0 => return Err(io::Error::other("what follows its gzip data is neither gzip nor text")),
                zeros => reader.consume(zeros),
            }
        }
    }
}

/// Tells text from a damaged member. Compressed data has a control character every few bytes.
fn is_text(bytes: &[u8]) -> bool {
    bytes.iter().take(256).all(|&byte| !byte.is_ascii_control() || b"\t\n\r\x1b".contains(&byte))
}

impl<R: BufRead> Read for Members<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self {
                Self::Within(member) => match member.read(buffer)? {
                    0 if !buffer.is_empty() => {}
                    count => return Ok(count),
                },
                Self::Text(reader) => return reader.read(buffer),
                Self::Ended => return Ok(0),
            }
            if let Self::Within(member) = std::mem::replace(self, Self::Ended) {
                *self = Self::after_member(member.into_inner())?;
            }
        }
    }
}
