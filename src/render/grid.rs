//! Tables for a terminal.

use std::fmt::Display;

use comfy_table::{Attribute, Cell, Color, Table, presets};
use itertools::Itertools;
use textwrap::core::display_width;

use super::label::Tone;
use super::plain;
use super::terminal::{Style, wrap};

/// The least width that a column is wrapped to, however narrow the terminal.
const NARROWEST: usize = 12;
/// A space on each side of a cell.
const PADDING: usize = 2;
/// Details start under the main column if that leaves them this much room, and otherwise at the left.
const ROOM_FOR_DETAILS: usize = 70;

/// A borderless table in which one column takes the room that the others leave. Empty columns are left out.
pub(super) struct Grid {
    header: Vec<String>,
    main: usize,
    /// The columns that may take up to a third of the width. Any other may take a fifth.
    wide: &'static [usize],
    rows: Vec<GridRow>,
}

pub(super) struct GridRow {
    pub cells: Vec<String>,
    /// Indented lines under the row, across all columns. One that begins with spaces is indented further.
    pub details: Vec<String>,
    /// A last detail that is meant to be pasted, and so is never wrapped.
    pub unwrapped: Option<String>,
    /// The colour of the first cell.
    pub tone: Option<Tone>,
}

impl GridRow {
    pub fn new(cells: impl IntoIterator<Item = impl Display>) -> Self {
        let cells = cells.into_iter().map(|cell| plain(&cell.to_string())).collect();
        Self { cells, details: Vec::new(), unwrapped: None, tone: None }
    }
}

impl Grid {
    pub fn new(header: &[&str], main: usize, rows: impl IntoIterator<Item = GridRow>) -> Self {
        let header = header.iter().map(|name| (*name).to_owned()).collect();
        Self { header, main, wide: &[], rows: rows.into_iter().collect() }
    }

    pub fn with_wide_columns(self, wide: &'static [usize]) -> Self {
        Self { wide, ..self }
    }

    /// The index of each column that has something in it, and the width to which its cells are wrapped.
    fn columns(&self, total: usize) -> Vec<(usize, usize)> {
        let side_column = |column: usize| {
            let widest = self.rows.iter().map(|row| display_width(&row.cells[column])).max()?;
            let share = total / if self.wide.contains(&column) { 3 } else { 5 };
            let width = widest.max(display_width(&self.header[column])).min(share.max(NARROWEST));
            (widest > 0 && column != self.main).then_some((column, width))
        };
        let mut columns = (0..self.header.len()).filter_map(side_column).collect_vec();
        let taken: usize = columns.iter().map(|(_, width)| width + PADDING).sum();
        columns.push((self.main, total.saturating_sub(taken + PADDING).max(NARROWEST)));
        columns.sort_unstable();
        columns
    }

    pub fn render(&self, style: Style) -> String {
        let total = style.table_width();
        let columns = self.columns(total);
        // The cells are wrapped here, because comfy-table would break a long name in mid-word.
        let wrapped = |cells: &[String]| {
            columns.iter().map(|&(column, width)| wrap(&cells[column], width, "", "")).collect_vec()
        };
        let height = |cells: &[String]| cells.iter().map(|cell| cell.lines().count()).fold(1, usize::max);

        let mut table = Table::new();
        table.load_style(presets::NOTHING).force_no_tty();
        if style.colour {
            table.enforce_styling().style_text_only();
        }
        let header = wrapped(&self.header);
        table.set_header(header.iter().map(|name| Cell::new(name).add_attribute(Attribute::Bold)));
        let mut heights = Vec::new();
        for row in &self.rows {
            let cells = wrapped(&row.cells);
            heights.push(height(&cells));
            table.add_row(cells.iter().enumerate().map(|(column, text)| match row.tone {
                Some(tone) if column == 0 => Cell::new(text).fg(colour(tone)),
                _ => Cell::new(text),
            }));
        }

        let before_main = columns.iter().filter(|(column, _)| *column < self.main);
        let left: usize = before_main.map(|(_, width)| width + PADDING).sum();
        let indent = " ".repeat(if total >= left + ROOM_FOR_DETAILS { left + 3 } else { 3 });
        let mut drawn = table.lines().map(|line| line.trim_end().to_owned());
        let mut lines = drawn.by_ref().take(height(&header)).collect_vec();
        for (row, height) in self.rows.iter().zip(heights) {
            lines.extend(drawn.by_ref().take(height));
            lines.extend(row.details.iter().map(|detail| wrap_detail(detail, total, &indent)));
            lines.extend(row.unwrapped.iter().map(|text| format!("{indent}{}", plain(text))));
        }
        lines.join("\n") + "\n"
    }
}

fn colour(tone: Tone) -> Color {
    match tone {
        Tone::Bad => Color::DarkRed,
        Tone::Doubtful => Color::DarkYellow,
        Tone::Good => Color::DarkGreen,
    }
}

fn wrap_detail(detail: &str, width: usize, indent: &str) -> String {
    let indent = if detail.starts_with("  ") { format!("{indent}  ") } else { indent.to_owned() };
    wrap(detail.trim_start(), width, &indent, &format!("{indent}  "))
}
