//! `bootdiff check`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use itertools::Itertools;

use super::collect::ClusterChoice;
use crate::baseline::{self, Baseline, BaselineFile};
use crate::cli::options::{BaselinePathParser, FailOn, InputArgs, ReportArgs, ScopeArgs};
use crate::cli::suggestion::accept_command;
use crate::cli::{Exit, Session, live};
use crate::compare::{BaselineCandidate, Report, RunReport, judge};
use crate::error::Error;
use crate::fitness::{Comparison, Purpose, ensure_fit};
use crate::follow::Watch;
use crate::input::STDIN;
use crate::model::{Severity, parse_duration};
use crate::render::Presentation;

#[derive(Debug, Args)]
#[command(
    mut_arg("paths", |paths| paths.required(false).required_unless_present("cluster")),
    mut_arg("kubeconfig", |it| it.requires("cluster").conflicts_with("paths").help_heading("Following")),
    mut_arg("context", |it| it.requires("cluster").conflicts_with("paths").help_heading("Following"))
)]
pub(in crate::cli) struct CheckArgs {
    /// The baseline, or a folder of them; repeatable [default: the stock baseline of the log's release]
    #[arg(short, long, value_name = "FILE", env = "BOOTDIFF_BASELINE", value_parser = BaselinePathParser)]
    pub baseline: Vec<PathBuf>,
    #[command(flatten)]
    pub logs: InputArgs,
    #[command(flatten)]
    pub judging: ScopeArgs,
    /// The lowest severity that gives exit status 1
    #[arg(long, value_enum, default_value_t = FailOn::Error, value_name = "SEVERITY")]
    pub fail_on: FailOn,
    #[command(flatten)]
    pub reports: ReportArgs,
    /// Wait for the bring-up, reading the logs as they grow
    #[arg(short, long, help_heading = "Following")]
    pub follow: bool,
    /// Ignore what is in the files already, and wait for the apiserver's next start
    #[arg(long, requires = "follow", help_heading = "Following")]
    pub new_start: bool,
    /// Poll the cluster through kubectl, in place of reading files
    #[arg(long, requires = "follow", conflicts_with_all = ["paths", "new_start"], help_heading = "Following")]
    pub cluster: bool,
    #[command(flatten)]
    pub cluster_choice: ClusterChoice,
    /// Give up waiting after this long
    #[arg(long, requires = "follow", value_parser = parse_duration, default_value = "30m", value_name = "DURATION", help_heading = "Following")]
    pub timeout: Duration,
    /// Keep watching for this long after the last required milestone
    #[arg(long, requires = "follow", value_parser = parse_duration, default_value = "5s", value_name = "DURATION", help_heading = "Following")]
    pub settle: Duration,
}

pub(in crate::cli) fn run(session: &Session, arguments: &CheckArgs) -> Result<Exit, Error> {
    let CheckArgs { logs, reports, .. } = arguments;
    let files = baseline::read_all(&arguments.baseline)?;
    session.inputs().add(files.iter().flat_map(BaselineFile::paths));
    session.check_report_paths(reports, &logs.paths)?;
    let file = files.iter().exactly_one().ok();
    let baseline = file.map(|file| &file.baseline);
    let (read, compare, fails_on) =
        (logs.reading.options(baseline), arguments.judging.options(), arguments.fail_on.severity());

    let mut are_all_fit = false;
    let (mut report, mut errors) = if files.len() > 1 {
        against_several(session, arguments, &files.iter().map(|file| &file.baseline).collect_vec())?
    } else if arguments.follow {
        let watch = Watch {
            paths: &logs.paths,
            cluster: arguments.cluster.then(|| arguments.cluster_choice.target()),
            baseline,
            read,
            compare,
            stops_on: fails_on.unwrap_or(Severity::Error),
            new_start: arguments.new_start,
            settle: arguments.settle,
            timeout: arguments.timeout,
        };
        live::follow(session, &watch)
    } else {
        let gathered = session.read(&logs.paths, read, |run| {
            let report = judge(baseline, &run, compare);
            let is_fit = baseline.is_some_and(|baseline| {
                let (scope, purpose) = (compare.scope.max(baseline.scope), Purpose::Accept { force: false });
                ensure_fit(&run, scope, purpose, &[Comparison::new(baseline, &report)]).is_ok()
            });
            (report, is_fit)
        });
        are_all_fit = gathered.runs.iter().all(|(_, is_fit)| *is_fit);
        let reports = gathered.runs.into_iter().map(|(report, _)| report).collect();
        (Report::new(baseline, reports, compare), gathered.errors)
    };
    errors.extend(report.runs.iter().flat_map(RunReport::unreadable));
    report.errors = errors.iter().map(Error::to_string).collect();
    let accept = file
        .filter(|_| are_all_fit)
        .and_then(|file| accept_command(&file.own.path, logs, compare.scope, &report));
    let presentation = Presentation { accept, ..Presentation::new(&report, fails_on) };
    session.publish(&presentation, reports)?;
    session.fail(&errors);
    Ok(Exit::from(presentation.outcome))
}

/// Judges each run by the baseline nearest to it. The logs are read once for each different window.
fn against_several(
    session: &Session,
    arguments: &CheckArgs,
    baselines: &[&Baseline],
) -> Result<(Report, Vec<Error>), Error> {
    let (logs, compare) = (&arguments.logs, arguments.judging.options());
    let window = |baseline: &Baseline| logs.reading.options(Some(baseline)).window;
    let one_for_each_window = baselines.iter().copied().unique_by(|baseline| window(baseline)).collect_vec();
    let refuse = |cause| Err(Error::baseline(&arguments.baseline[0].to_string_lossy(), None, cause));
    if arguments.follow {
        return refuse(
            "--follow takes one baseline, since a bring-up that is half done looks like a smaller flavour",
        );
    }
    if one_for_each_window.len() > 1 && logs.paths.iter().any(|path| path == Path::new(STDIN)) {
        return refuse(
            "the baselines have different windows, and standard input can be read only once; pass --window",
        );
    }
    let (mut best, mut errors) = (Vec::new(), Vec::new());
    for baseline_with_window in one_for_each_window {
        let is_tried = |baseline: &Baseline| window(baseline) == window(baseline_with_window);
        let options = logs.reading.options(Some(baseline_with_window));
        let gathered = session
            .read(&logs.paths, options, |run| BaselineCandidate::best(baselines, is_tried, &run, compare));
        best.resize_with(best.len().max(gathered.runs.len()), || None);
        for (best, outcome) in best.iter_mut().zip(gathered.runs) {
            match outcome {
                Ok(candidate) => {
                    *best = best.take().into_iter().chain(candidate).reduce(BaselineCandidate::nearer)
                }
                Err(error) => errors.push(error),
            }
        }
        errors.extend(gathered.errors);
    }
    let errors = errors.into_iter().unique_by(Error::to_string).collect();
    Ok((Report::among(baselines, best.into_iter().flatten().collect(), compare), errors))
}
