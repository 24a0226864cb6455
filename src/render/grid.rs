//! Tables for a terminal.

use std::fmt::Display;

use comfy_table::{Attribute, Cell, Color, ColumnConstraint, Table, Width, presets};
use itertools::Itertools;
use textwrap::core::display_width;

use super::label::Tone;
use super::plain;
use super::terminal::{Style, wrap};

/// The least that a table's main column gets, however narrow the terminal.
const NARROWEST: usize = 12;
/// A space on each side of a cell.
const PADDING: usize = 2;
const WORTH_SAVING: usize = 3;
/// Room for the longest names that are common.
const ROOMY: usize = 70;

/// A borderless table in which one column takes the room that the others leave.
pub(super) struct Grid {
    header: Vec<String>,
    main: usize,
    /// Columns that are wrapped only if they would take over a third of the width.
    whole: &'static [usize],
    rows: Vec<GridRow>,
}

pub(super) struct GridRow {
    pub cells: Vec<String>,
    /// Indented lines under the main cell.
    pub details: Vec<String>,
    /// The colour of the first cell.
    pub tone: Option<Tone>,
}

impl GridRow {
    pub fn new(cells: impl IntoIterator<Item = impl Display>) -> Self {
        Self {
            cells: cells.into_iter().map(|cell| cell.to_string()).collect(),
            details: Vec::new(),
            tone: None,
        }
    }
}

impl Grid {
    pub fn new(header: &[&str], main: usize, rows: impl IntoIterator<Item = GridRow>) -> Self {
        let header = header.iter().map(|name| (*name).to_owned()).collect();
        Self { header, main, whole: &[], rows: rows.into_iter().collect() }
    }

    pub fn keeping_whole(self, whole: &'static [usize]) -> Self {
        Self { whole, ..self }
    }

    /// The index and the width, with padding, of each column that has something in it.
    fn columns(&self, total: usize) -> Vec<(usize, usize)> {
        let cells = |column: usize| self.rows.iter().map(move |row| plain(&row.cells[column]));
        let widest = |column: usize| {
            cells(column)
                .map(|cell| display_width(&cell))
                .fold(display_width(&self.header[column]), usize::max)
        };
        let is_used = |column: &usize| *column != self.main && cells(*column).any(|cell| !cell.is_empty());
        let width = |column: usize| {
            let most = (total / if self.whole.contains(&column) { 3 } else { 5 }).max(NARROWEST);
            (column, widest(column).min(most) + PADDING)
        };
        let mut columns = (0..self.header.len()).filter(is_used).map(width).collect_vec();
        let room = total.saturating_sub(columns.iter().map(|(_, width)| width).sum::<usize>() + PADDING);
        let room = room.max(NARROWEST);
        // Once its cells are wrapped, the main column is only as wide as its longest line, if that saves much.
        let wrapped = cells(self.main).map(|cell| wrap(&cell, room, "", "")).join("\n");
        let longest =
            wrapped.lines().map(display_width).fold(display_width(&self.header[self.main]), usize::max);
        let main = if longest + WORTH_SAVING <= room { longest } else { widest(self.main).min(room) };
        columns.push((self.main, main + PADDING));
        columns.sort_unstable();
        columns
    }

    pub fn render(&self, style: Style) -> String {
        let total = style.table_width();
        let columns = self.columns(total);
        let mut lines = draw_row(&columns, style, |column| {
            Cell::new(&self.header[column]).add_attribute(Attribute::Bold)
        });

        // Details start under the main column. In a narrow terminal they start at the left, so that names stay whole.
        let left: usize =
            columns.iter().filter(|(column, _)| *column < self.main).map(|(_, width)| width).sum();
        let first = " ".repeat(if total >= left + ROOMY { left + 3 } else { 3 });
        let rest = format!("{first}  ");
        for row in &self.rows {
            lines.extend(draw_row(&columns, style, |column| {
                match (Cell::new(plain(&row.cells[column])), row.tone) {
                    (cell, Some(tone)) if column == 0 => {
                        cell.fg([Color::DarkRed, Color::DarkYellow, Color::DarkGreen][tone as usize])
                    }
                    (cell, _) => cell,
                }
            }));
            lines.extend(row.details.iter().map(|detail| wrap(detail, total, &first, &rest)));
        }
        lines.join("\n") + "\n"
    }
}

/// The lines of one row. Each row is drawn by itself, so that its details can follow it.
fn draw_row(columns: &[(usize, usize)], style: Style, cell: impl Fn(usize) -> Cell) -> Vec<String> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).force_no_tty();
    if style.colour {
        table.enforce_styling().style_text_only();
    }
    let fixed = |width: usize| ColumnConstraint::Absolute(Width::Fixed(width.try_into().unwrap_or(u16::MAX)));
    table.add_row(columns.iter().map(|(column, _)| cell(*column)));
    table.set_constraints(columns.iter().map(|(_, width)| fixed(*width)));
    table.lines().map(|line| line.trim_end().to_owned()).collect()
}
