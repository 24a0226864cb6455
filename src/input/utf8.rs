//! Turns bytes that should be UTF-8 into text.

use std::borrow::Cow;

/// The text with U+FFFD for each invalid sequence. This is several times as fast as `String::from_utf8_lossy`.
pub(crate) fn lossy_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_without_bom_handling(bytes).0
}
