//! `bootdiff check`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use itertools::Itertools;

use super::collect::ClusterChoice;
use crate::baseline::{self, Baseline, BaselineFile};
use crate::cli::options::{BaselinePathParser, FailOn, InputArgs, ReportArgs, ScopeArgs};
use crate::cli::{Exit, Session, live};
use crate::compare::{BaselineCandidate, Report, RunReport, judge};
use crate::error::Error;
use crate::evidence::Merge;
use crate::fitness::{Comparison, Purpose, ensure_fit};
use crate::follow::Watch;
use crate::input::STDIN;
use crate::model::{DeviationType, Finding, ObjectChange, Scope, Severity, Topic, parse_duration, words};
use crate::render::Presentation;

/// With more arguments or runs than this, the `accept` command is too long to suggest.
const MOST_SHOWN: usize = 5;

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
    let paths = arguments.baseline.iter().map(PathBuf::as_path).filter(|path| !path.as_os_str().is_empty());
    let files = baseline::read_all(&paths.collect_vec())?;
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
    let accept = file.filter(|_| are_all_fit).and_then(|file| accept_command(arguments, file, &report));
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
    let readings = baselines.iter().copied().unique_by(|baseline| window(baseline)).collect_vec();
    let refuse = |cause| Err(Error::baseline(&arguments.baseline[0].to_string_lossy(), None, cause));
    if arguments.follow {
        return refuse(
            "--follow takes one baseline, since a bring-up that is half done looks like a smaller flavour",
        );
    }
    if readings.len() > 1 && logs.paths.iter().any(|path| path == Path::new(STDIN)) {
        return refuse(
            "the baselines have different windows, and standard input can be read only once; pass --window",
        );
    }
    let (mut best, mut errors) = (Vec::new(), Vec::new());
    for reading in readings {
        let is_tried = |baseline: &Baseline| window(baseline) == window(reading);
        let options = logs.reading.options(Some(reading));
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

/// The `accept` command to suggest for fit runs, if it would work and their deviations may be intended.
fn accept_command(arguments: &CheckArgs, file: &BaselineFile, report: &Report) -> Option<String> {
    let (logs, rows) = (&arguments.logs, || report.deviations().filter(|row| row.severity > Severity::Info));
    // `accept` would take these too, but they are seldom intended: a problem that is an error, and a workload
    // with no pods.
    let is_suspect = |finding: &Finding| {
        (finding.problem().is_some() && finding.severity == Severity::Error)
            || finding.object_change() == Some(&ObjectChange::Idle)
    };
    let is_refused = rows().flat_map(|row| &row.findings).any(is_suspect)
        || !report.runs.iter().map(|run| &run.version).all_equal();
    let is_acceptable = rows().any(|row| {
        row.items.iter().any(|item| {
            item.kind != Topic::Deadline
                && !matches!(item.change, DeviationType::Unready | DeviationType::Unseen)
        })
    });
    let is_from_stdin = logs.paths.iter().any(|path| path.as_os_str() == STDIN);
    if is_refused
        || !is_acceptable
        || is_from_stdin
        || logs.paths.len() > MOST_SHOWN
        || report.runs.len() > MOST_SHOWN
        || !report.errors.is_empty()
    {
        return None;
    }
    let mut command = vec!["bootdiff accept -b".to_owned(), words::shell_path(&file.own.path)];
    command.extend(
        logs.reading
            .merge
            .map(|merge| if matches!(merge, Merge::All) { "--merge" } else { "--merge=each" }.to_owned()),
    );
    command.extend(logs.reading.window.map(|window| format!("--window {}s", window.as_secs_f64())));
    command
        .extend(logs.reading.exclude.iter().map(|glob| format!("--exclude={}", words::shell(glob.as_str()))));
    command.extend(logs.reading.evidence.iter().map(|evidence| format!("--evidence {evidence}")));
    command.extend((arguments.judging.scope == Scope::Restart).then(|| "--scope restart".to_owned()));
    command.extend(logs.paths.iter().map(|path| words::shell_path(&path.to_string_lossy())));
    Some(command.join(" "))
}
