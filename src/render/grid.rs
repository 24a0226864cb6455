//! Tables for a terminal.

use std::fmt::Display;

use anstream::adapter::strip_str;
use comfy_table::{
    Attribute, Cell, Color, ColumnConstraint, ContentArrangement, LineStyle, Table, Width, presets,
};
use itertools::Itertools;

use super::label::Tone;
use super::plain;
use super::terminal::{Style, wrap};

/// The least that a table's main column gets, however narrow the terminal.
const NARROWEST: u16 = 12;
const PADDING: u16 = 2;
/// Drawn between rows, to find where details go, and then dropped. No cell has it, since it is a control.
const ROW_END: char = '\u{1e}';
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

    /// The columns that have something in them.
    fn columns(&self) -> Vec<usize> {
        let is_used = |column: &usize| {
            *column == self.main || self.rows.iter().any(|row| !row.cells[*column].is_empty())
        };
        (0..self.header.len()).filter(is_used).collect()
    }

    fn table(&self, style: Style) -> Table {
        let (columns, mut table) = (self.columns(), Table::new());
        let row_ends = LineStyle::none().fill(ROW_END);
        table.load_style(presets::NOTHING.header_separator(row_ends).row_separator(row_ends)).force_no_tty();
        if style.colour {
            table.enforce_styling().style_text_only();
        }
        table.set_header(
            columns.iter().map(|&column| Cell::new(&self.header[column]).add_attribute(Attribute::Bold)),
        );
        for row in &self.rows {
            let cell = |&column: &usize| match (Cell::new(plain(&row.cells[column])), row.tone) {
                (cell, Some(tone)) if column == 0 => {
                    cell.fg([Color::DarkRed, Color::DarkYellow, Color::DarkGreen][tone as usize])
                }
                (cell, _) => cell,
            };
            table.add_row(columns.iter().map(cell));
        }

        let total = u16::try_from(style.table_width()).unwrap_or(u16::MAX);
        let constraint = |(column, widest): (&usize, u16)| {
            let most = (total / if self.whole.contains(column) { 3 } else { 5 }).max(NARROWEST);
            match *column == self.main {
                true => ColumnConstraint::LowerBoundary(Width::Fixed(widest.min(NARROWEST) + PADDING)),
                false => ColumnConstraint::Absolute(Width::Fixed(widest.min(most) + PADDING)),
            }
        };
        let constraints = columns.iter().zip(table.column_max_content_widths()).map(constraint).collect_vec();
        table
            .set_content_arrangement(ContentArrangement::Dynamic)
            .set_width(total)
            .set_constraints(constraints);
        table
    }

    pub fn render(&self, style: Style) -> String {
        let lines = self.table(style).lines().map(|line| line.trim_end().to_owned()).collect_vec();
        let mut blocks = lines.split(|line| line.contains(ROW_END));
        let mut text = blocks.next().unwrap_or_default().to_vec();

        // Details run under the columns to their right, and in a narrow terminal under all, so that names stay whole.
        let heading = text.first().map(|line| strip_str(line).to_string()).unwrap_or_default();
        let (left, total) = (heading.find(&self.header[self.main]).unwrap_or_default(), style.table_width());
        let first = " ".repeat(if total + 1 >= left + ROOMY { left + 2 } else { 3 });
        let rest = format!("{first}  ");
        for (row, block) in self.rows.iter().zip(blocks) {
            text.extend_from_slice(block);
            text.extend(row.details.iter().map(|detail| wrap(detail, total, &first, &rest)));
        }
        text.join("\n") + "\n"
    }
}
