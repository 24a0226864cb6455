//! The parts of a pull request's comment.

use super::escape::markdown;

const LONGEST_TEXT: usize = 1_000;

pub(super) fn text(text: &str) -> String {
    match text.char_indices().nth(LONGEST_TEXT) {
        Some((end, _)) => markdown(&text[..end]) + "…",
        None => markdown(text),
    }
}

/// As many lines as fit in `size`, and how many did not.
pub(super) fn within(size: usize, lines: impl Iterator<Item = String>) -> String {
    let (mut out, mut left_out) = (String::new(), 0);
    for line in lines {
        if out.len() + line.len() > size { left_out += 1 } else { out += &line }
    }
    if left_out > 0 {
        out += &format!("\n{left_out} more are left out; the JSON and HTML reports have them all.\n");
    }
    out
}

pub(super) fn table<const N: usize>(
    header: [&str; N],
    size: usize,
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let rows = within(size, rows.map(|cells| format!("| {} |\n", cells.join(" | "))));
    format!("| {} |\n|{}\n{rows}", header.join(" | "), " --- |".repeat(N))
}

pub(super) fn folded(summary: &str, is_long: bool, body: String) -> String {
    if is_long { format!("<details><summary>{summary}</summary>\n\n{body}\n</details>\n") } else { body }
}
