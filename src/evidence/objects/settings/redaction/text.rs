//! Takes the credentials out of one text: a setting, a message or a log.

use std::borrow::Cow;

use regex::Captures;

use super::secret_values::{Likelihood, SecretValues};
use crate::evidence::objects::settings::secrecy::{
    names_credential, remove_credentials, remove_random_words,
};
use crate::evidence::objects::settings::values::LONGEST_TEXT;
use crate::evidence::objects::settings::{Pattern, noise, pattern};
use crate::evidence::secrets::{hide_secrets, is_short_word};
use crate::model::Value;

pub(super) const REMOVED: &str = "***";
/// Begins a setting that had a credential in it. Redacting twice can remove more than redacting once, so
/// the reader must know not to.
pub(super) const MARK: &str = "<redacted-by-bootdiff>";
/// The mark for a text of several lines. It keeps that text multi-line, even if redaction leaves only one line.
const MARK_OF_DOCUMENT: &str = "<redacted-by-bootdiff>\n\n";

/// The redacted text, if `collect` took a credential out of this one.
pub(in crate::evidence::objects::settings) fn without_marks(text: &str) -> Option<String> {
    text.contains(MARK).then(|| text.replace(MARK_OF_DOCUMENT, "").replace(MARK, ""))
}

/// The setting for a key of a ConfigMap's `binaryData`, whether it has been redacted or not.
pub(in crate::evidence::objects::settings) fn binary_value(key: &str, base64: &str) -> Value {
    match base64.strip_prefix(MARK).and_then(|digest| digest.parse().ok()) {
        Some(digest) => Value::Digest(digest),
        // The digest of a few bytes could be guessed.
        None if names_credential(key) || base64.len() < LONGEST_TEXT => Value::Hidden,
        None => Value::digest(base64),
    }
}

/// Binary data may be a key store, so only its digest is kept.
pub(super) fn redact_binary(key: &str, base64: &str) -> String {
    match binary_value(key, base64) {
        Value::Digest(digest) => format!("{MARK}{digest}"),
        _ => REMOVED.to_owned(),
    }
}

static LONG_HEX: Pattern = pattern!(r"(?-u)(?<digest>@sha256:[0-9a-f]{64})|[0-9a-f]{24,}|[0-9A-F]{24,}");

/// Keys are often generated as hexadecimal numbers. To the reader of settings, all long ones are the same.
fn overwrite_hex(text: &str) -> Cow<'_, str> {
    LONG_HEX.replace_all(text, |found: &Captures| {
        let is_kept = found.name("digest").is_some() || found[0].bytes().all(|byte| byte.is_ascii_digit());
        if is_kept { found[0].to_owned() } else { "f".repeat(found[0].len()) }
    })
}

impl SecretValues {
    pub(super) fn redact_setting(&self, text: &str) -> String {
        let is_word = is_short_word(text);
        let masked = if is_word { text.into() } else { noise::mask_certificates(text) };
        let redacted = if is_word { text.into() } else { remove_credentials(&masked) };
        match self.remove(&redacted, Likelihood::Certain) {
            redacted if redacted == masked => text.to_owned(),
            redacted if text.trim_end().contains('\n') => format!("{MARK_OF_DOCUMENT}{redacted}"),
            redacted => format!("{MARK}{redacted}"),
        }
    }

    /// For ConfigMap data, environment values and arguments, which no other object refers to.
    pub(super) fn redact_data(&self, text: &str) -> String {
        overwrite_hex(&self.redact_setting(text)).into_owned()
    }

    /// Leaves the names of objects as they are, since causes are traced through them.
    pub fn redact_message(&self, message: &str) -> String {
        remove_random_words(&self.remove(&hide_secrets(message), Likelihood::Likely))
    }

    /// A program may print anything, so this removes whatever could be a credential.
    pub fn redact_container_log(&self, log: &str) -> String {
        // Values that only may be secrets are removed last, since one can be a word that marks a credential,
        // such as `password`.
        let log = remove_credentials(&self.remove(log, Likelihood::Likely));
        overwrite_hex(&self.remove(&log, Likelihood::Possible)).into_owned()
    }

    /// Every line stays one line and can still be parsed.
    pub fn redact_apiserver_log(&self, log: &str) -> String {
        log.split_inclusive('\n')
            .map(|line| {
                let text = line.trim_end_matches('\n');
                self.remove(&hide_secrets(text), Likelihood::Certain) + &line[text.len()..]
            })
            .collect()
    }
}
