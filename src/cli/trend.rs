//! `bootdiff trend`.

use std::path::PathBuf;

use clap::Args;

use super::options::{FailOn, Judging, Logs, Reports};
use super::{Exit, Session};
use crate::baseline::BaselineFile;
use crate::model::Severity;
use crate::{Error, series};

#[derive(Debug, Args)]
pub(super) struct Trend {
    /// The baseline that gives the stages and each run's verdict [default: the stages of the latest runs]
    #[arg(short, long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    #[command(flatten)]
    pub logs: Logs,
    #[command(flatten)]
    pub judging: Judging,
    /// What gives exit status 1: error if the latest run failed, warning for any change for the worse too
    #[arg(long, value_enum, default_value_t = FailOn::Never, value_name = "SEVERITY")]
    pub fail_on: FailOn,
    #[command(flatten)]
    pub reports: Reports,
}

pub(super) fn run(session: &Session, arguments: &Trend) -> Result<Exit, Error> {
    let Trend { logs, reports, .. } = arguments;
    let file = arguments.baseline.as_deref().map(BaselineFile::read).transpose()?;
    let baseline = file.as_ref().map(|file| &file.baseline);
    session.prepare(reports, logs.paths.iter().chain(&arguments.baseline))?;
    let gathered = session.read(&logs.paths, logs.reading.options(baseline), |run| run);
    session.note_damage(&gathered.runs);

    let fails_on = arguments.fail_on.severity();
    let mut trend = series::Trend::new(&gathered.runs, baseline, arguments.judging.options());
    trend.errors = gathered.errors.iter().map(Error::to_string).collect();
    trend.fails_on = fails_on.unwrap_or(Severity::Error);
    session.publish(&trend, reports)?;
    Ok(match gathered.errors[..] {
        [] if fails_on.is_some_and(|severity| trend.reaches(severity)) => Exit::Deviated,
        [] => Exit::Passed,
        _ => session.fail(&gathered.errors),
    })
}
