//! Tables, paragraphs and diffs for a terminal of some width, with or without colour.

use std::fmt::Display;

use anstyle::{AnsiColor, Style as Paint};
use comfy_table::{Attribute, Cell, Color, ColumnConstraint, ContentArrangement, Table, presets};
use similar::{ChangeTag, TextDiff};
use textwrap::{Options, WordSplitter};

use super::plain;

/// For a table that goes to a file or a pipe.
const DEFAULT_WIDTH: usize = 120;
/// The least that a table's main column gets, however narrow the terminal.
const NARROWEST: usize = 12;
const PADDING: usize = 2;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Style {
    /// `None` where there is no terminal to fit.
    pub width: Option<usize>,
    pub colour: bool,
    pub verbose: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Tone {
    Bad,
    Doubtful,
    Good,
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

    /// A command that can be pasted although it is wrapped.
    pub(super) fn command(self, lead: &str, command: &str) -> String {
        let (line, width) = (plain(&format!("{lead} {command}")), self.width.unwrap_or(usize::MAX));
        if textwrap::core::display_width(&line) <= width {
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

/// A borderless table in which one column takes the room that the others leave.
pub(super) struct Grid {
    header: Vec<&'static str>,
    main: usize,
    rows: Vec<Row>,
}

pub(super) struct Row {
    pub cells: Vec<String>,
    /// Indented lines under the main cell.
    pub details: Vec<String>,
    /// The colour of the first cell.
    pub tone: Option<Tone>,
}

impl Row {
    pub fn new(cells: impl IntoIterator<Item = impl Display>) -> Self {
        Self {
            cells: cells.into_iter().map(|cell| cell.to_string()).collect(),
            details: Vec::new(),
            tone: None,
        }
    }
}

impl Grid {
    pub fn new(header: &[&'static str], main: usize, rows: impl IntoIterator<Item = Row>) -> Self {
        Self { header: header.to_vec(), main, rows: rows.into_iter().collect() }
    }

    pub fn render(&self, style: Style) -> String {
        let total = style.table_width();
        let natural = |column: usize| {
            let cells = self.rows.iter().map(|row| textwrap::core::display_width(&plain(&row.cells[column])));
            cells
                .max()
                .filter(|&widest| widest > 0)
                .map(|widest| widest.min(total / 5).max(self.header[column].len()))
        };
        let mut widths: Vec<_> = (0..self.header.len()).map(natural).collect();
        let others: usize = widths
            .iter()
            .enumerate()
            .filter(|(column, _)| *column != self.main)
            .filter_map(|(_, width)| Some((*width)? + PADDING))
            .sum();
        widths[self.main] = Some(total.saturating_sub(others + PADDING).max(NARROWEST));
        // A column with nothing in it is left out.
        let shown = || widths.iter().enumerate().filter_map(|(column, width)| Some((column, (*width)?)));

        let mut table = Table::new();
        table.load_style(presets::NOTHING).force_no_tty().set_width(u16::try_from(total).unwrap_or(u16::MAX));
        table.set_content_arrangement(if others + PADDING + NARROWEST > total {
            ContentArrangement::Dynamic
        } else {
            ContentArrangement::Disabled
        });
        if style.colour {
            table.enforce_styling().style_text_only();
        }
        table.set_header(
            shown().map(|(column, _)| Cell::new(self.header[column]).add_attribute(Attribute::Bold)),
        );
        for row in &self.rows {
            table.add_row(shown().map(|(column, width)| {
                let mut text = wrap(&row.cells[column], width, "", "");
                for detail in row.details.iter().filter(|_| column == self.main) {
                    text = text + "\n" + &wrap(detail, width, "  ", "    ");
                }
                match row.tone.filter(|_| column == 0) {
                    Some(tone) => Cell::new(text)
                        .fg([Color::DarkRed, Color::DarkYellow, Color::DarkGreen][tone as usize]),
                    None => Cell::new(text),
                }
            }));
        }
        table
            .column_iter_mut()
            .take(1)
            .for_each(|first| _ = first.set_constraint(ColumnConstraint::ContentWidth));
        table.trim_fmt() + "\n"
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
