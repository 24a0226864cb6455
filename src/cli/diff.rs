//! `bootdiff diff`.

use clap::Args;

use super::options::{FailOn, Reports};
use super::sides::Sides;
use super::{Exit, Session, sides};
use crate::compare::{CompareOptions, Deviation, RunReport};
use crate::render::Presentation;
use crate::{Error, series};

#[derive(Debug, Args)]
pub(super) struct Diff {
    #[command(flatten)]
    pub sides: Sides,
    /// Print the aligned milestones as a unified diff, in place of the table
    #[arg(short, long, conflicts_with = "format")]
    pub unified: bool,
    /// The least severity that gives exit status 1 [default: any inventory difference]
    #[arg(long, value_enum, value_name = "SEVERITY")]
    pub fail_on: Option<FailOn>,
    #[command(flatten)]
    pub reports: Reports,
}

pub(super) fn run(session: &Session, arguments: &Diff) -> Result<Exit, Error> {
    session.prepare(&arguments.reports, [&arguments.sides.old, &arguments.sides.new])?;
    let [old, new] = sides::read(session, &arguments.sides)?;
    let options = CompareOptions { sequences: arguments.unified, ..arguments.sides.judging.options() };
    let series::Diff { report, timing } = series::Diff::new(&old, &new, options)?;
    report.runs.iter().flat_map(RunReport::unreadable).next().map_or(Ok(()), Err)?;
    session.note_damage(old.runs());
    let fails_on = arguments.fail_on.and_then(FailOn::severity);
    let presentation = Presentation { timing: Some(&timing), ..Presentation::new(&report, fails_on) };
    session.publish(&presentation, &arguments.reports)?;
    let differs = match arguments.fail_on {
        Some(_) => fails_on.is_some_and(|severity| presentation.worst() >= Some(severity)),
        None => report.deviations().any(Deviation::changes_inventory),
    };
    Ok(if differs { Exit::Deviated } else { Exit::Passed })
}
