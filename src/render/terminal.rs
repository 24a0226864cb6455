//! Text for a terminal of some width, with or without colour.

use anstyle::{AnsiColor, Style as Paint};
use itertools::Itertools;
use similar::{ChangeTag, TextDiff};
use textwrap::core::{Word, display_width};
use textwrap::wrap_algorithms::wrap_first_fit;
use textwrap::{Options, WordSplitter};

use super::label::{Label, Tone};
use super::plain;

/// For a table that goes to a file or a pipe.
const DEFAULT_WIDTH: usize = 120;
/// The characters after which a line may break, the best first. Each group is used only for a piece that is
/// still too long, so `containers[web].args[--log-level]` breaks after `[web]` and keeps its flag whole.
const BREAKS: [&[char]; 6] = [&[' '], &[']'], &['/', '['], &[':', '=', ','], &['.'], &['-', '_']];

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Style {
    /// `None` where there is no terminal to fit.
    pub width: Option<usize>,
    pub colour: bool,
    pub verbose: bool,
}

impl Style {
    pub(super) fn table_width(self) -> usize {
        self.width.unwrap_or(DEFAULT_WIDTH)
    }

    pub(super) fn paint(self, text: &str, tone: Tone) -> String {
        let colour = [AnsiColor::Red, AnsiColor::Yellow, AnsiColor::Green][tone as usize];
        let paint =
            if self.colour { Paint::new().fg_color(Some(colour.into())).bold() } else { Paint::new() };
        format!("{paint}{text}{paint:#}")
    }

    pub(super) fn paragraph(self, text: &str) -> String {
        wrap(text, self.width.unwrap_or(usize::MAX), "", "") + "\n"
    }

    /// The label's word, in its colour.
    pub(super) fn label(self, Label { word, tone }: Label) -> String {
        tone.map_or_else(|| word.to_owned(), |tone| self.paint(word, tone))
    }

    /// `FAIL: 1 error`.
    pub(super) fn last_line(self, label: Label, outcome: &str) -> String {
        wrap(outcome, self.width.unwrap_or(usize::MAX), &format!("{}: ", self.label(label)), "") + "\n"
    }

    /// A command that can be pasted although it is wrapped.
    pub(super) fn command(self, lead: &str, command: &str) -> String {
        let (line, width) = (plain(&format!("{lead} {command}")), self.width.unwrap_or(usize::MAX));
        if display_width(&line) <= width {
            return line + "\n";
        }
        let room = if command.contains('\'') { usize::MAX } else { width.saturating_sub(4) };
        let options = Options::new(room).word_splitter(WordSplitter::NoHyphenation).break_words(false);
        format!("{lead}\n  {}\n", textwrap::wrap(&plain(command), options).join(" \\\n  "))
    }
}

/// Escapes a text and fits it to a width. `first` goes before the first line, and `rest` before each other.
pub(super) fn wrap(text: &str, width: usize, first: &str, rest: &str) -> String {
    let text = plain(text);
    let rooms = [first, rest].map(|indent| width.saturating_sub(display_width(indent)).max(1));
    let pieces = split_to_fit(&text, rooms[0].min(rooms[1]), &BREAKS);
    let lines = wrap_first_fit(&pieces, &rooms.map(|room| room as f64));
    let mut lines = lines.into_iter().map(|line| {
        let line: String = line.iter().flat_map(|piece| [piece.word, piece.whitespace]).collect();
        line.trim_end().to_owned()
    });
    format!("{first}{}", lines.join(&format!("\n{rest}")))
}

fn split_to_fit<'a>(text: &'a str, room: usize, breaks: &[&[char]]) -> Vec<Word<'a>> {
    let whole = Word::from(text);
    match breaks {
        _ if display_width(whole.word) <= room && !whole.word.contains(' ') => vec![whole],
        [best, others @ ..] => {
            text.split_inclusive(*best).flat_map(|piece| split_to_fit(piece, room, others)).collect()
        }
        [] => whole.break_apart(room).collect(),
    }
}

/// A unified diff, which is empty if the texts are the same.
pub(crate) fn unified(names: [&str; 2], old: &str, new: &str, style: Style) -> String {
    let diff = TextDiff::configure().timeout(std::time::Duration::from_secs(5)).diff_lines(old, new);
    let mut text = String::new();
    for hunk in diff.unified_diff().iter_hunks() {
        if text.is_empty() {
            text = format!("--- {}\n+++ {}\n", plain(names[0]), plain(names[1]));
        }
        text += &format!("{}\n", hunk.header());
        for change in hunk.iter_changes() {
            let line = format!("{}{}", change.tag(), plain(change.value().trim_end_matches(['\r', '\n'])));
            text += &match change.tag() {
                ChangeTag::Equal => line,
                ChangeTag::Delete => style.paint(&line, Tone::Bad),
                ChangeTag::Insert => style.paint(&line, Tone::Good),
            };
            text.push('\n');
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_is_too_long_breaks_between_its_parts() {
        for (text, wrapped) in [
            ("in kube-system/metrics-server now", "in\nkube-system/metrics-server\nnow"),
            ("containers[web].args[--log-level] is set", "containers[web]\n.args[--log-level] is set"),
            ("in artifacts/nightly/kube-apiserver.log", "in artifacts/nightly/\nkube-apiserver.log"),
            ("env[CONTROLLER_ENABLE_API_METRICS]", "env[CONTROLLER_ENABLE_API_\nMETRICS]"),
            ("0123456789abcdef0123456789abcdef", "0123456789abcdef0123456789\nabcdef"),
        ] {
            assert_eq!(wrap(text, 26, "", ""), wrapped);
        }
    }
}
