//! `bootdiff accept`.

use std::path::PathBuf;

use clap::Args;

use crate::baseline::{BaselineFile, Stage, apply_to_parent};
use crate::cli::edit::BaselineEdit;
use crate::cli::options::{InputArgs, ScopeArgs};
use crate::cli::{Exit, Session, files};
use crate::error::Error;
use crate::learn::{AcceptOptions, AcceptSummary, accept};
use crate::model::words;

#[derive(Debug, Args)]
pub(in crate::cli) struct AcceptArgs {
    /// The baseline to change
    #[arg(short, long, value_name = "FILE", env = "BOOTDIFF_BASELINE")]
    pub baseline: PathBuf,
    #[command(flatten)]
    pub logs: InputArgs,
    #[command(flatten)]
    pub judging: ScopeArgs,
    /// Accept only the deviations whose subject, stage or component matches; repeatable
    #[arg(long, value_name = "PATTERN")]
    pub only: Vec<String>,
    /// Make what was added or removed optional, as for something that only some runs have
    #[arg(long)]
    pub optional: bool,
    /// Write the change to this file, which the baseline extends
    #[arg(long, value_name = "FILE")]
    pub into: Option<PathBuf>,
    /// Accept a run even if it is broken, stopped early, has fewer sources or may be one HA member
    #[arg(long)]
    pub force: bool,
    /// Show the change and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

pub(in crate::cli) fn run(session: &Session, arguments: &AcceptArgs) -> Result<Exit, Error> {
    let named = BaselineFile::read(&arguments.baseline)?;
    let target = target(&named, arguments)?;
    let runs = session.read_for(Some(&named.baseline), &arguments.logs.paths, &arguments.logs.reading)?;
    let is_shared = named.extends_file(&target);
    let options = AcceptOptions {
        only: &arguments.only,
        is_optional: arguments.optional,
        force: arguments.force,
        is_shared: is_shared || target.baseline.is_abstract,
        compare: arguments.judging.options(),
    };

    let edit = BaselineEdit::begin(target)?;
    let named = if is_shared { named.with_layer(&edit.file.own)? } else { edit.file.clone() };
    let mut wanted = accept(&named.baseline, &runs, options)?;
    if is_shared {
        wanted = apply_to_parent(&named.baseline, &wanted, &edit.file.baseline);
    }
    let planned = (wanted != edit.file.baseline).then(|| edit.file.planned(&wanted));
    let changed = named.with_layer(planned.as_ref().unwrap_or(&edit.file.own))?;
    let AcceptSummary { taken, left } =
        AcceptSummary::new(&named.baseline, &changed.baseline, &runs, options);
    // Editing a large baseline takes as much memory as its runs do.
    drop(runs);

    let path = edit.file.own.path.clone();
    if let Some(planned) = planned {
        let edited = edit.file.rewritten(&planned)?;
        edit.finish(session, &edited, arguments.dry_run)?;
        let verb = if arguments.dry_run { "Would take" } else { "Took" };
        session.tell(&format!("{verb} {} into {path}.", words::count(taken.max(1), "deviation")));
        print_hints(session, &named, &changed, arguments);
    } else if left.is_empty() && !arguments.only.is_empty() {
        let cause = format!(
            "no deviation matches --only {}, so it is unchanged; `bootdiff check -v` lists their subjects",
            arguments.only.join(" or ")
        );
        return Err(files::error(path.as_ref(), cause));
    } else {
        session.tell(&format!("Nothing to accept: {path} is unchanged."));
    }
    let lead = if is_shared {
        format!("Left for {} itself", named.own.path)
    } else {
        "Left for you to change by hand".to_owned()
    };
    left.iter().for_each(|summary| session.tell(&format!("{lead}: {summary}.")));
    Ok(Exit::Passed)
}

/// The file to change.
fn target(named: &BaselineFile, arguments: &AcceptArgs) -> Result<BaselineFile, Error> {
    let Some(path) = &arguments.into else { return Ok(named.clone()) };
    let target = BaselineFile::read_allowing_no_stages(path)?;
    if named.extends_file(&target) || named.own.real_path == target.own.real_path {
        return Ok(target);
    }
    Err(files::error(
        path,
        format!("{} does not extend it, so a change to it would not help", named.own.path),
    ))
}

fn print_hints(session: &Session, old: &BaselineFile, new: &BaselineFile, arguments: &AcceptArgs) {
    let is_gone = |stage: &&Stage| {
        let now = new.baseline.stages.iter().find(|own| own.name == stage.name);
        !stage.lists.is_empty() && now.is_none_or(|now| now.lists.is_empty())
    };
    let gone = words::some(old.baseline.stages.iter().filter(is_gone).map(|stage| &stage.name), 20);
    if !gone.is_empty() {
        session.tell(&format!(
            "Note: this removes {gone} from what is required, so a run that stops short of that will pass."
        ));
    }
    let is_new = |name: &str| !old.baseline.stages.iter().any(|stage| stage.name == name);
    let added = new.baseline.stages.iter().filter(|stage| stage.is_provisional() && is_new(&stage.name));
    let added = words::some(added.map(|stage| &stage.name), 3);
    if !added.is_empty() {
        session.tell(&format!("Note: {added} can be slow without a warning until `bootdiff learn --update` has timed it in more runs."));
    }
    if let Some(parent) = old.parents().next_back().filter(|_| arguments.into.is_none()) {
        session.tell(&format!(
            "Note: for a change that others share, pass --into {}.",
            words::shell_path(parent)
        ));
    }
}
