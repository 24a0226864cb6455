//! `bootdiff learn`.

use std::path::{Path, PathBuf};

use clap::Args;
use itertools::Itertools;

use crate::baseline::{Baseline, BaselineFile, ensure_readable_size};
use crate::cli::edit::BaselineEdit;
use crate::cli::files::Existing;
use crate::cli::options::{InputArgs, ScopeArgs};
use crate::cli::{Exit, Session};
use crate::compare::compare;
use crate::error::Error;
use crate::learn;
use crate::learn::{ExistingBaseline, LearnOptions, Learned, learn_against};
use crate::model::thresholds::ENOUGH_RUNS;
use crate::model::{Run, Severity, words};

#[derive(Debug, Args)]
pub(in crate::cli) struct LearnArgs {
    #[command(flatten)]
    pub logs: InputArgs,
    /// The baseline to write, or - to print it
    #[arg(short, long, value_name = "FILE", required_unless_present = "update")]
    pub output: Option<PathBuf>,
    /// The baseline's name in reports [default: the file's name]
    #[arg(long)]
    pub name: Option<String>,
    /// Replace the file if it exists; an unfit run is still refused
    #[arg(long)]
    pub force: bool,
    /// Write only how the runs differ from this baseline; repeatable
    #[arg(long, value_name = "FILE")]
    pub extends: Vec<PathBuf>,
    /// Learn this baseline's times, counts and known problems again, and keep the rest of it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["output", "name", "force", "extends"])]
    pub update: Option<PathBuf>,
    /// Show the update and write nothing
    #[arg(long, requires = "update", conflicts_with = "output")]
    pub dry_run: bool,
    /// Learn from runs that differ a lot, stopped earlier than others or have fewer sources
    #[arg(long)]
    pub allow_mixed: bool,
    /// Learn even though this object, aggregated API or request is failing, and list the failure as known;
    /// repeatable
    #[arg(long, value_name = "PATTERN")]
    pub allow_broken: Vec<String>,
    #[command(flatten)]
    pub judging: ScopeArgs,
}

pub(in crate::cli) fn run(session: &Session, arguments: &LearnArgs) -> Result<Exit, Error> {
    let Learned { baseline, notes } = match &arguments.update {
        Some(path) => update(session, arguments, path)?,
        None => create(session, arguments, arguments.output.as_deref().unwrap_or(Path::new("-")))?,
    };
    notes.iter().for_each(|note| session.tell(&format!("Note: {note}.")));
    if baseline.learned_from < Some(ENOUGH_RUNS) {
        session.tell(&format!("Note: with fewer than {ENOUGH_RUNS} runs, order and slowness are only info."));
    }
    Ok(Exit::Passed)
}

/// Reads the runs with the window and `redact` patterns of `known`, and learns a new baseline from them.
fn learn_from(
    session: &Session,
    arguments: &LearnArgs,
    name: String,
    known: &Baseline,
    earlier: &[ExistingBaseline<'_>],
) -> Result<(Vec<Run>, Learned), Error> {
    let runs = session.read_for(Some(known), &arguments.logs.paths, &arguments.logs.reading)?;
    let options = LearnOptions {
        name,
        scope: arguments.judging.options().scope.max(known.scope),
        window: arguments.logs.reading.window,
        allow_mixed: arguments.allow_mixed,
        allow_broken: arguments.allow_broken.clone(),
        ..LearnOptions::default()
    };
    let learned = learn_against(earlier, &runs.iter().collect_vec(), &options)?;
    Ok((runs, learned))
}

fn create(session: &Session, arguments: &LearnArgs, output: &Path) -> Result<Learned, Error> {
    let is_printed = output.as_os_str() == "-";
    let stem =
        output.file_stem().filter(|_| !is_printed).map_or("baseline".into(), |stem| stem.to_string_lossy());
    let name = arguments.name.clone().unwrap_or_else(|| stem.into_owned());
    let file = BaselineFile::extending(output, &arguments.extends)?;
    session.inputs().add(file.parents());
    // If the file to replace is no baseline, the runs are not compared with it.
    let replaced = (arguments.force && output.is_file()).then(|| BaselineFile::read(output).ok()).flatten();
    let extended = Some(&file).filter(|_| !arguments.extends.is_empty());
    let earlier = [(extended, false), (replaced.as_ref(), true)]
        .into_iter()
        .filter_map(|(file, is_replaced)| Some(ExistingBaseline { baseline: &file?.baseline, is_replaced }))
        .collect_vec();
    let (runs, learned) = learn_from(session, arguments, name, &file.baseline, &earlier)?;

    let (text, content) = if arguments.extends.is_empty() {
        (learned.baseline.to_yaml(), words::count(learned.baseline.stages.len(), "stage"))
    } else {
        let layer = learn::extend(&file, &learned.baseline, &runs.iter().collect_vec());
        (layer.to_yaml(), format!("how it differs from {}", words::and(layer.extends.iter())))
    };
    ensure_readable_size(&output.to_string_lossy(), &text)?;
    match (is_printed, arguments.force) {
        (true, _) => session.print(&text)?,
        (false, true) => session.write(output, &text, Existing::Replaced)?,
        (false, false) => session.write(output, &text, Existing::Refused)?,
    }
    let written = if is_printed { "the baseline".into() } else { output.to_string_lossy() };
    session.tell(&format!("Wrote {written}: {content}, learned from {}.", run_count(&learned)));
    Ok(learned)
}

fn update(session: &Session, arguments: &LearnArgs, path: &Path) -> Result<Learned, Error> {
    let file = BaselineFile::read(path)?;
    let earlier = [ExistingBaseline { baseline: &file.baseline, is_replaced: false }];
    let (runs, mut learned) =
        learn_from(session, arguments, file.baseline.name.clone(), &file.baseline, &earlier)?;
    let edit = BaselineEdit::begin(file)?;
    if learned.baseline.scope != edit.file.baseline.scope {
        let cause = "it describes whole bring-ups, which restarts cannot time; update it from fresh starts";
        return Err(Error::baseline(&edit.file.own.path, None, cause));
    }
    let updated = edit.file.baseline.changed(|whole| {
        learn::update(whole, &edit.file, &learned.baseline, &runs.iter().collect_vec());
    });
    if updated == edit.file.baseline {
        session.tell(&format!("Nothing to update: {} is unchanged.", path.display()));
    } else {
        let edited = edit.file.edited(&updated)?;
        edit.finish(session, &edited, arguments.dry_run)?;
        let verb = if arguments.dry_run { "Would update" } else { "Updated" };
        session.tell(&format!("{verb} {} from {}.", path.display(), run_count(&learned)));
    }
    // The notes of `learn` do not apply, since an update changes nothing that is required or optional.
    let report = compare(Some(&updated), &runs, arguments.judging.options());
    let left =
        report.deviations().filter(|row| row.severity > Severity::Info).unique_by(|row| row.identity());
    learned.notes = left.map(|row| format!("left for `bootdiff accept`: {}", row.summary)).collect();
    Ok(learned)
}

fn run_count(learned: &Learned) -> String {
    words::count(learned.baseline.learned_from.unwrap_or_default(), "run")
}
