//! Text for a terminal of some width, with or without colour.

use anstyle::{AnsiColor, Style as Paint};
use similar::{ChangeTag, TextDiff};
use textwrap::core::display_width;
use textwrap::{Options, WordSplitter};

use super::label::{Label, Tone};
use super::plain;

/// For a table that goes to a file or a pipe.
const DEFAULT_WIDTH: usize = 120;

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

    /// Colours the label with which a text begins.
    pub(super) fn labelled(self, text: &str, Label { word, tone }: Label) -> String {
        tone.map_or_else(|| text.to_owned(), |tone| text.replacen(word, &self.paint(word, tone), 1))
    }

    /// `FAIL: 1 error`.
    pub(super) fn last_line(self, label: Label, outcome: &str) -> String {
        self.labelled(&self.paragraph(&format!("{label}: {outcome}")), label)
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

/// Breaks only at spaces where it can, so that names stay whole.
pub(super) fn wrap(text: &str, width: usize, first: &str, rest: &str) -> String {
    textwrap::fill(
        &plain(text),
        Options::new(width)
            .word_splitter(WordSplitter::NoHyphenation)
            .initial_indent(first)
            .subsequent_indent(rest),
    )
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
