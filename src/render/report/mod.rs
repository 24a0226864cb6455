//! What `check`, `diff` and `fleet` found, a file for each format. `phrases` and `timing` have the wording that they share.

mod chart;
mod distinct;
mod github;
mod html;
mod items;
mod junit;
mod markdown;
mod overview;
mod phrases;
mod presentation;
mod table;
mod timing;
mod unified;

pub(crate) use presentation::Presentation;

use super::{Format, Render, Style, json};

impl Render for Presentation<'_> {
    fn render(&self, format: Format, style: Style) -> String {
        match format {
            Format::Table if self.runs.iter().any(|run| run.sequences.is_some()) => {
                unified::render(self, style)
            }
            Format::Table => table::render(self, style),
            Format::Json => json(self),
            Format::Markdown => markdown::render(self),
            Format::Junit => junit::render(self),
            Format::Github => github::render(self),
            Format::Html => html::render(self),
        }
    }
}
