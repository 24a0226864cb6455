//! Results to text. `report/` has a file for each format, and so has each other result with many formats.
//! `terminal`, `grid`, `markdown`, `junit`, `github` and `html` have the parts of which those are made, and `escape`
//! keeps text from a log plain in each.

mod escape;
mod explain;
mod github;
mod grid;
mod html;
mod junit;
mod label;
mod markdown;
mod notes;
mod report;
mod terminal;
mod timeline;
mod trend;

use schemars::JsonSchema;
use serde::Serialize;
use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

pub(crate) use escape::{plain, without_workflow_commands};
pub(crate) use explain::explanation;
pub(crate) use notes::{NotesStyle, notes, prepend};
pub(crate) use report::Presentation;
pub(crate) use terminal::{Style, unified};
pub(crate) use timeline::timeline;

use crate::model::{Run, RunJson};

#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr, EnumString, EnumMessage, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Format {
    Table,
    Json,
    Markdown,
    Junit,
    Github,
    Html,
}

/// A result that comes in every format.
pub(crate) trait Render {
    fn render(&self, format: Format, style: Style) -> String;
}

/// What `parse` found.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Timelines<'a> {
    /// The version of this format.
    schema: u32,
    #[schemars(with = "Vec<RunJson<'a>>")]
    runs: &'a [Run],
}

impl<'a> Timelines<'a> {
    pub fn new(runs: &'a [Run]) -> Self {
        Self { schema: 1, runs }
    }
}

pub(crate) fn json(value: &impl Serialize) -> String {
    escape::json(&serde_json::to_string_pretty(value).expect("reports have only text keys")) + "\n"
}
