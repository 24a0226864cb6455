//! `bootdiff explain`.

use std::path::{Path, PathBuf};

use clap::Args;
use itertools::Itertools;

use super::parse::TableOrJson;
use crate::baseline::BaselineFile;
use crate::cli::options::{BaselinePathParser, ReadArgs};
use crate::cli::{Exit, Session};
use crate::error::Error;
use crate::explain::Explanations;
use crate::input::STDIN;
use crate::render;

#[derive(Debug, Args)]
pub(in crate::cli) struct ExplainArgs {
    /// The baseline that has the usual times
    #[arg(short, long, value_name = "FILE", value_parser = BaselinePathParser)]
    pub baseline: Option<PathBuf>,
    /// An audit log or a dump in any form, a folder or archive that has one, or - for standard input
    #[arg(value_name = "RUN")]
    pub run: PathBuf,
    /// The object to explain, as shop/web, job/migrate or 'shop/*'. More files of the run may come before it
    #[arg(value_name = "SUBJECT")]
    pub rest: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: ReadArgs,
    /// How to print the explanation
    #[arg(long, value_enum, default_value_t = TableOrJson::Table)]
    pub format: TableOrJson,
}

pub(in crate::cli) fn run(session: &Session, arguments: &ExplainArgs) -> Result<Exit, Error> {
    let file = arguments.baseline.as_deref().map(BaselineFile::read).transpose()?;
    let baseline = file.as_ref().map(|file| &file.baseline);
    let mut paths = [&arguments.run].into_iter().chain(&arguments.rest).collect_vec();
    let subject = if paths.len() > 1 { paths.pop_if(|last| !is_input(last)) } else { None };
    let runs = session.read_for(baseline, &paths, &arguments.reading)?;
    let explained = Explanations::new(&runs, baseline, subject.map(|it| it.to_string_lossy()).as_deref())?;
    session.print(&match arguments.format {
        TableOrJson::Table => {
            explained.runs.iter().map(|run| render::explanation(run, session.style)).join("\n")
        }
        TableOrJson::Json => render::json(&explained),
    })?;
    Ok(Exit::Passed)
}

/// An object can have the name of a folder, so a folder in the subject's place must end with a slash.
fn is_input(path: &Path) -> bool {
    path.is_file() || path.as_os_str() == STDIN || (path.is_dir() && path.to_string_lossy().ends_with('/'))
}
