//! `bootdiff parse`.

use clap::{Args, ValueEnum};
use itertools::Itertools;

use crate::cli::options::InputArgs;
use crate::cli::{Exit, Session};
use crate::error::Error;
use crate::evidence::{Merge, ReadOptions};
use crate::render;
use crate::render::Timelines;

#[derive(Debug, Args)]
pub(in crate::cli) struct ParseArgs {
    #[command(flatten)]
    pub logs: InputArgs,
    /// How to print the timelines
    #[arg(long, value_enum, default_value_t = TableOrJson::Table)]
    pub format: TableOrJson,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub(in crate::cli) enum TableOrJson {
    Table,
    Json,
}

pub(in crate::cli) fn run(session: &Session, arguments: &ParseArgs) -> Result<Exit, Error> {
    let InputArgs { paths, reading } = &arguments.logs;
    // By default `parse` shows each apiserver's own timeline.
    let options = ReadOptions { merge: reading.merge.unwrap_or(Merge::None), ..reading.options(None) };
    let gathered = session.read(paths, options, |run| run);
    session.print(&match arguments.format {
        TableOrJson::Table => gathered.runs.iter().map(|run| render::timeline(run, session.style)).join("\n"),
        TableOrJson::Json => render::json(&Timelines::new(&gathered.runs)),
    })?;
    Ok(if gathered.errors.is_empty() { Exit::Passed } else { session.fail(&gathered.errors) })
}
