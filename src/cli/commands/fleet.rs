//! `bootdiff fleet`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use itertools::Itertools;

use crate::baseline::ensure_readable_size;
use crate::cli::files::{self, Existing};
use crate::cli::options::{FailOn, InputArgs, ReportArgs, ScopeArgs};
use crate::cli::{Exit, Session};
use crate::error::Error;
use crate::input::describe;
use crate::learn;
use crate::model::words;
use crate::render::Presentation;
use crate::series;

#[derive(Debug, Args)]
pub(in crate::cli) struct FleetArgs {
    #[command(flatten)]
    pub logs: InputArgs,
    #[command(flatten)]
    pub judging: ScopeArgs,
    /// The lowest severity that gives exit status 1
    #[arg(long, value_enum, default_value_t = FailOn::Error, value_name = "SEVERITY")]
    pub fail_on: FailOn,
    #[command(flatten)]
    pub reports: ReportArgs,
    /// Write a baseline for each group into this folder, and core.yaml with what they share
    #[arg(short, long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub output: Option<PathBuf>,
    /// Replace baselines that exist
    #[arg(long, requires = "output")]
    pub force: bool,
}

pub(in crate::cli) fn run(session: &Session, arguments: &FleetArgs) -> Result<Exit, Error> {
    let FleetArgs { logs, reports, .. } = arguments;
    session.check_report_paths(reports, &logs.paths)?;
    let gathered = session.read_series(None, logs);
    if gathered.runs.is_empty() {
        return Ok(session.fail(&gathered.errors));
    }
    let mut fleet = series::Fleet::new(&gathered.runs, arguments.judging.options(), logs.reading.window)
        .inspect_err(|_| _ = session.fail(&gathered.errors))?;
    fleet.report.errors = gathered.errors.iter().map(Error::to_string).collect();

    // The baselines are written first, so that a report never says PASS and is then followed by a write error.
    if let Some(folder) = &arguments.output {
        let existing = if arguments.force { Existing::Replaced } else { Existing::Refused };
        write_baselines(session, &fleet, folder, existing)
            .inspect_err(|_| _ = session.fail(&gathered.errors))?;
    }
    let presentation = Presentation {
        groups: Some(&fleet.groups),
        ..Presentation::new(&fleet.report, arguments.fail_on.severity())
    };
    session.publish(&presentation, reports)?;
    session.fail(&gathered.errors);
    Ok(Exit::from(presentation.outcome))
}

fn write_baselines(
    session: &Session,
    fleet: &series::Fleet<'_>,
    folder: &Path,
    existing: Existing,
) -> Result<(), Error> {
    let flavours = fleet
        .groups
        .iter()
        .map(|group| &group.baseline)
        .zip(fleet.typical.iter().map(Vec::as_slice))
        .collect_vec();
    let texts = match &fleet.groups[..] {
        [only] => vec![(only.name.as_str(), only.baseline.to_yaml())],
        groups => {
            let (core, layers) = learn::factor(series::Fleet::CORE, &flavours)?;
            let own = groups.iter().zip(layers).map(|(group, mut layer)| {
                layer.clusters = group.baseline.clusters.clone();
                (group.name.as_str(), layer.to_yaml())
            });
            [(series::Fleet::CORE, core.to_yaml())].into_iter().chain(own).collect()
        }
    };
    let paths = texts.iter().map(|(name, _)| folder.join(format!("{name}.yaml"))).collect_vec();
    texts.iter().try_for_each(|(name, text)| ensure_readable_size(name, text))?;
    // Check every name first, so that old and new baselines never end up mixed in one folder.
    if let Some(taken) = paths.iter().find(|path| matches!(existing, Existing::Refused) && path.exists()) {
        return Err(files::error(taken, "it exists; pass --force to replace it, or name another folder"));
    }
    std::fs::create_dir_all(folder)
        .map_err(|cause| files::error(folder, format!("cannot make it: {}", describe(&cause))))?;

    paths.iter().zip(&texts).try_for_each(|(path, (_, text))| session.write(path, text, existing))?;
    let written = words::some(paths.iter().map(|path| path.display()), 10);
    session.tell(&format!(
        "Wrote {written}. Check against them with: bootdiff check -b {} LOG",
        words::shell_path(&folder.to_string_lossy())
    ));
    Ok(())
}
