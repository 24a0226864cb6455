//! `bootdiff diff`.

use clap::Args;

use crate::cli::options::{FailOn, ReportArgs};
use crate::cli::sides::SideArgs;
use crate::cli::{Exit, Session, sides};
use crate::compare::{CompareOptions, Deviation, RunReport};
use crate::error::Error;
use crate::model::Severity;
use crate::render::Presentation;
use crate::series;
use crate::series::CommandOutcome;

#[derive(Debug, Args)]
pub(in crate::cli) struct DiffArgs {
    #[command(flatten)]
    pub sides: SideArgs,
    /// Print what differs as a unified diff, in place of the table
    #[arg(short, long, conflicts_with = "format")]
    pub unified: bool,
    /// The lowest severity that gives exit status 1 [default: any error, or anything added, removed or changed]
    #[arg(long, value_enum, value_name = "SEVERITY")]
    pub fail_on: Option<FailOn>,
    #[command(flatten)]
    pub reports: ReportArgs,
}

pub(in crate::cli) fn run(session: &Session, arguments: &DiffArgs) -> Result<Exit, Error> {
    session.check_report_paths(&arguments.reports, [&arguments.sides.old, &arguments.sides.new])?;
    let [old, new] = sides::read(session, &arguments.sides)?;
    let options = CompareOptions { sequences: arguments.unified, ..arguments.sides.judging.options() };
    let series::Diff { report, timing } =
        series::Diff::new(&old.baseline(options.scope)?, &old, &new, options);
    report.runs.iter().flat_map(RunReport::unreadable).next().map_or(Ok(()), Err)?;
    session.note_damage(old.runs());
    let presented = |fails_on| Presentation::with_timing(&report, &timing, fails_on);
    let mut presentation = presented(arguments.fail_on.map_or(Some(Severity::Error), FailOn::severity));
    // By default the sides must have the same things, even where a difference is only a warning.
    let differs = arguments.fail_on.is_none() && report.deviations().any(Deviation::changes_inventory);
    if differs && presentation.outcome == CommandOutcome::Warn {
        presentation = presented(Some(Severity::Warning));
    }
    session.publish(&presentation, &arguments.reports)?;
    Ok(Exit::from(presentation.outcome))
}
