//! `bootdiff waive`.

use std::path::PathBuf;

use clap::Args;
use jiff::civil::Date;

use crate::baseline::BaselineFile;
use crate::cli::edit::BaselineEdit;
use crate::cli::options::{ReadArgs, ScopeArgs};
use crate::cli::{Exit, Session, files};
use crate::error::Error;
use crate::learn::{WaiveOptions, waive};

#[derive(Debug, Args)]
pub(in crate::cli) struct WaiveArgs {
    /// The baseline to change
    #[arg(short, long, value_name = "FILE", env = "BOOTDIFF_BASELINE")]
    pub baseline: PathBuf,
    /// The run that has the deviation
    #[arg(required = true, value_name = "RUN")]
    pub paths: Vec<PathBuf>,
    /// The row's id, as the report shows it
    pub id: String,
    /// Why the deviation is acceptable
    #[arg(long, value_name = "TEXT")]
    pub reason: String,
    /// The last day on which the waiver applies, as in 2030-01-31
    #[arg(long, value_name = "DATE")]
    pub until: Option<Date>,
    #[command(flatten)]
    pub reading: ReadArgs,
    #[command(flatten)]
    pub judging: ScopeArgs,
    /// Show the change and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

pub(in crate::cli) fn run(session: &Session, arguments: &WaiveArgs) -> Result<Exit, Error> {
    let WaiveArgs { baseline: path, id, reason, until, .. } = arguments;
    let file = BaselineFile::read(path)?;
    let runs = session.read_for(Some(&file.baseline), &arguments.paths, &arguments.reading)?;
    let options = WaiveOptions { id, reason, until: *until, compare: arguments.judging.options() };

    let edit = BaselineEdit::begin(file)?;
    let waived = waive(&edit.file.baseline, &runs, &options).map_err(|cause| files::error(path, cause))?;
    if waived == edit.file.baseline {
        session.tell(&format!("Nothing to waive: {id} is only info."));
        return Ok(Exit::Passed);
    }
    let edited = edit.file.edited(&waived)?;
    edit.finish(session, &edited, arguments.dry_run)?;
    let verb = if arguments.dry_run { "Would waive" } else { "Waived" };
    session.tell(&format!("{verb} {id} in {}.", path.display()));
    Ok(Exit::Passed)
}
