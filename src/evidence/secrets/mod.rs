//! Takes credentials out of the text that reports and baselines quote.
//!
//! A credential is found by the name before it (`named`, `names`) or by its own shape (`shapes`). Hide
//! secrets before a text is cut short or taken apart, since that can remove what marks them.

mod named;
mod names;
mod own;
mod shapes;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

use crate::input::lossy_text;

pub(crate) use names::is_credential_name;
pub(crate) use own::Redactor;

const HIDDEN: &[u8] = b"***";

/// The text with `***` in place of each credential.
pub(crate) fn hide_secrets(text: &str) -> Cow<'_, str> {
    if !holds_credential(text) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(lossy_text(&hide_secrets_in_bytes(text.as_bytes())).into_owned())
}

/// Whether [`hide_secrets`] would hide any of the text.
pub(crate) fn holds_credential(text: &str) -> bool {
    !is_short_word(text) && credentials(text.as_bytes()).next().is_some()
}

/// Most names and values are one short word, which no pattern for a credential can match.
pub(crate) fn is_short_word(text: &str) -> bool {
    text.len() < 16 && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// Like [`hide_secrets`], for a log's message, which need not be UTF-8.
pub(crate) fn hide_secrets_in_bytes(text: &[u8]) -> Cow<'_, [u8]> {
    let mut found: Vec<_> = credentials(text).collect();
    if found.is_empty() {
        return Cow::Borrowed(text);
    }
    found.sort_by_key(|credential| credential.start);
    let (mut hidden, mut copied) = (Vec::new(), 0);
    for credential in found {
        if credential.start >= copied {
            hidden.extend_from_slice(&text[copied..credential.start]);
            hidden.extend_from_slice(HIDDEN);
        }
        copied = copied.max(credential.end);
    }
    hidden.extend_from_slice(&text[copied..]);
    Cow::Owned(hidden)
}

/// Where the credentials are. The ranges may overlap.
fn credentials(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    named::find(text).chain(shapes::find(text)).filter(|found| !found.is_empty())
}
