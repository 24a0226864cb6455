//! `bootdiff trend`.

use std::path::PathBuf;

use clap::Args;

use crate::baseline::BaselineFile;
use crate::cli::options::{FailOn, InputArgs, ReportArgs, ScopeArgs};
use crate::cli::{Exit, Session};
use crate::error::Error;
use crate::series;

#[derive(Debug, Args)]
pub(in crate::cli) struct TrendArgs {
    /// The baseline that gives the stages and each run's verdict [default: the stages of the latest runs]
    #[arg(short, long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    #[command(flatten)]
    pub logs: InputArgs,
    #[command(flatten)]
    pub judging: ScopeArgs,
    /// What gives exit status 1: with error, a latest run that failed; with warning, also any change for the
    /// worse
    #[arg(long, value_enum, default_value_t = FailOn::Error, value_name = "SEVERITY")]
    pub fail_on: FailOn,
    #[command(flatten)]
    pub reports: ReportArgs,
}

pub(in crate::cli) fn run(session: &Session, arguments: &TrendArgs) -> Result<Exit, Error> {
    let TrendArgs { logs, reports, .. } = arguments;
    let file = arguments.baseline.as_deref().map(BaselineFile::read).transpose()?;
    let baseline = file.as_ref().map(|file| &file.baseline);
    session.check_report_paths(reports, logs.paths.iter().chain(&arguments.baseline))?;
    let gathered = session.read_series(baseline, logs);
    session.note_damage(&gathered.runs);

    let errors = gathered.errors.iter().map(Error::to_string).collect();
    let (options, fails_on) = (arguments.judging.options(), arguments.fail_on.severity());
    let trend = series::Trend::new(&gathered.runs, errors, baseline, options, fails_on);
    session.publish(&trend, reports)?;
    session.fail(&gathered.errors);
    Ok(Exit::from(trend.outcome))
}
