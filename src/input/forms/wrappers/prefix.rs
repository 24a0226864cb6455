//! What tools put before each line: times, hosts, pods, containers.
//!
//! Only names that are recognised make an [`Origin`]. An unknown word may differ on every line, and
//! would then split one run into many.

use std::net::IpAddr;

use jiff::Timestamp;

use super::cri;
use crate::input::origin::{Origin, names_other_component};
use crate::input::stamp;
use crate::input::utf8::lossy_text;

/// A longer prefix is ordinary text, and is not searched for names.
const MAX_LENGTH: usize = 512;
const NON_NAMES: [&str; 31] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec", "mon", "tue", "wed",
    "thu", "fri", "sat", "sun", "utc", "am", "pm", "stdout", "stderr", "info", "warn", "warning", "error",
    "fatal", "debug", "notice",
];

/// The part of a prefix after its time. That part stays the same from line to line.
pub(crate) fn untimed(prefix: &[u8]) -> &[u8] {
    let is_month = matches!(prefix, [first, _, _, b' ', ..] if first.is_ascii_uppercase());
    let skipped = if is_month { 3 } else { 0 };
    let time = prefix[skipped..]
        .iter()
        .position(|byte| !matches!(byte, b'0'..=b'9' | b'-' | b':' | b'.' | b'+' | b'T' | b'Z' | b' '));
    let Some(time) = time else { return &[] };
    let word = prefix[..skipped + time].iter().rposition(|&byte| byte == b' ');
    &prefix[word.map_or(0, |space| space + 1)..]
}

/// Splits off the node that `talosctl logs` puts before each line: an address, or any name before a CRI line.
pub(crate) fn node(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (word, text) = line.split_at(memchr::memchr(b' ', line)?);
    let (node, text) = (word.strip_suffix(b":")?, &text[1..]);
    let is_address = std::str::from_utf8(node).is_ok_and(|node| node.parse::<IpAddr>().is_ok());
    (is_address || cri::split(text).is_some()).then_some((node, text))
}

/// The time in a prefix, if it is written in full.
pub(crate) fn instant(prefix: &[u8]) -> Option<Timestamp> {
    prefix.split(u8::is_ascii_whitespace).filter(|word| word.contains(&b':')).find_map(stamp::instant)
}

pub(crate) fn origin(prefix: &[u8]) -> Origin {
    if prefix.len() > MAX_LENGTH {
        return Origin::default();
    }
    let prefix = lossy_text(prefix);
    let words: Vec<&str> = prefix
        .split(|c: char| !(c.is_alphanumeric() || "._-".contains(c)))
        .filter(|word| word.starts_with(char::is_alphabetic))
        .filter(|word| !NON_NAMES.iter().any(|filler| filler.eq_ignore_ascii_case(word)))
        .collect();
    match words[..] {
        [.., "pod", pod, container] => Origin::new(pod, container),
        [.., host, unit] if prefix.trim_end().ends_with(':') => Origin::new(host, unit),
        [name] if prefix.trim_end().ends_with([':', '|']) => Origin::new(name, ""),
        _ => {
            // The namespace that stern prints is the same for every pod.
            let is_known = |word: &&str| {
                (word.contains("apiserver") && *word != "openshift-kube-apiserver")
                    || names_other_component(word)
            };
            let mut known = words.iter().copied().filter(is_known);
            let first = known.next().unwrap_or_default();
            Origin::new(first, known.next_back().unwrap_or(first))
        }
    }
}

/// The form of the last record's prefix. It tells where the prefix ends in a line that has no header.
#[derive(Debug, Default)]
pub(crate) struct LastPrefix(Vec<u8>);

impl LastPrefix {
    #[inline]
    pub fn set(&mut self, prefix: &[u8]) {
        self.0.clear();
        if (1..=MAX_LENGTH).contains(&prefix.len()) {
            self.0.extend_from_slice(prefix);
        }
    }

    /// Splits a line into prefix and text.
    pub fn split<'a>(&self, line: &'a [u8]) -> (&'a [u8], &'a [u8]) {
        let class =
            |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_alphabetic(), byte.is_ascii_whitespace());
        if self.0.is_empty() || self.0.first().map(class) != line.first().map(class) {
            return (&[], line);
        }
        let mut ends = word_ends(line);
        let length = match word_ends(&self.0).count().checked_sub(1) {
            Some(last) if self.0.last().is_some_and(u8::is_ascii_whitespace) => {
                ends.nth(last).map(|end| end + 1)
            }
            _ => Some(self.0.len()),
        };
        line.split_at(length.unwrap_or(line.len()).min(line.len()))
    }
}

/// The position of the blank after each word.
fn word_ends(text: &[u8]) -> impl Iterator<Item = usize> {
    (1..text.len()).filter(|&at| text[at].is_ascii_whitespace() && !text[at - 1].is_ascii_whitespace())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_name_their_origin() {
        for (prefix, instance, component) in [
            ("2025-01-01T10:00:00.1Z ", "", ""),
            ("[pod/kube-apiserver-cp-1/kube-apiserver] ", "kube-apiserver-cp-1", "kube-apiserver"),
            ("kube-system kube-apiserver-cp-2 kube-apiserver ", "kube-apiserver-cp-2", "kube-apiserver"),
            (
                "openshift-kube-apiserver kube-apiserver-m0 kube-apiserver ",
                "kube-apiserver-m0",
                "kube-apiserver",
            ),
            ("Oct 29 17:22:59 vm k3s[2978]: ", "vm", "k3s"),
            ("kube-apiserver-1  | ", "kube-apiserver-1", ""),
            ("event-a91f INFO ", "", ""),
        ] {
            assert_eq!(origin(untimed(prefix.as_bytes())), Origin::new(instance, component), "{prefix}");
        }
    }

    #[test]
    fn a_continuation_keeps_its_indent() {
        let mut last_prefix = LastPrefix::default();
        last_prefix.set(b"2025-01-01T10:00:00.123Z pod ");
        assert_eq!(last_prefix.split(b"2025-01-01T10:00:00.2Z pod  > x").1, b" > x");
        assert_eq!(last_prefix.split(b"\tunprefixed").1, b"\tunprefixed");
    }
}
