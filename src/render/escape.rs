//! Keeps text from a log or a file name from acting as anything but text.

use std::fmt::Write;

/// Controls, and the marks that reorder or break a line.
fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// One line with no escape sequence. Every other format starts from this.
pub(crate) fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\t' => plain.push(' '),
            _ if is_active(c) => plain.extend(c.escape_default()),
            _ => plain.push(c),
        }
    }
    // GitHub's and Azure's runners obey these anywhere in a line.
    if plain.contains("##") { plain.replace("##[", "## [").replace("##vso[", "## vso[") } else { plain }
}

/// Defuses each line that GitHub's runner would take for a command. Apply it after wrapping, which decides
/// where lines begin.
pub(crate) fn without_workflow_commands(text: &str) -> String {
    let line = |line: &str| match line.trim_start().strip_prefix("::") {
        Some(rest) if rest.contains("::") => line.replacen("::", ": :", 1),
        _ => line.to_owned(),
    };
    text.split_inclusive('\n').map(line).collect()
}

/// serde_json leaves the controls above ASCII as they are, and terminals obey some.
pub(super) fn json(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if c >= '\u{7f}' && is_active(c) {
            _ = write!(safe, "\\u{:04x}", c as u32);
        } else {
            safe.push(c);
        }
    }
    safe.replace("##[", "#\\u0023[").replace("##vso[", "#\\u0023vso[")
}

pub(super) fn markdown(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    let text = plain(text);
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let follows = |word: &str| {
            before.get(at.saturating_sub(word.len())..).is_some_and(|end| end.eq_ignore_ascii_case(word))
        };
        match c {
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '&' => safe.push_str("&amp;"),
            // GitHub finds mentions after it has rendered, so only a joiner keeps one from notifying.
            '@' => safe.push_str("@\u{2060}"),
            // GitHub does the same with references such as `GH-1` and with emoji.
            '-' if follows("gh") && after.starts_with(|c: char| c.is_ascii_digit()) => {
                safe.push_str("\u{2060}-")
            }
            ':' if !before.ends_with(char::is_alphanumeric) && is_emoji(after) => safe.push_str(":\u{2060}"),
            '.' if follows("www") => safe.push_str("\\."),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' | '!' => safe.extend(['\\', c]),
            _ => safe.push(c),
        }
    }
    safe.replace("://", "\\://")
}

/// Whether the text after a colon completes a shortcode such as `:tada:`.
fn is_emoji(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_+-".contains(c));
    let ends = rest.strip_prefix(':').is_some_and(|rest| !rest.starts_with(char::is_alphanumeric));
    ends && rest.len() < text.len()
}

/// A name as code, if it has nothing that could end the span or the table's cell.
pub(super) fn code(name: &str) -> String {
    let is_tame =
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "._/-*:+, =[]".contains(c));
    if is_tame { format!("`{name}`") } else { markdown(name) }
}

/// The message of a workflow command.
pub(super) fn workflow(text: &str) -> String {
    plain(text).replace('%', "%25")
}

pub(super) fn workflow_property(text: &str) -> String {
    workflow(text).replace(':', "%3A").replace(',', "%2C")
}
