//! `bootdiff collect`.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use clap::{Args, ValueHint};
use indicatif::{ProgressBar, ProgressStyle};
use serde::{Deserialize, Serialize};

use crate::cli::{Exit, Session, files};
use crate::collect::{Collection, FailureLogs, Kubectl, Target, collect};
use crate::error::Error;
use crate::evidence::{CollectionRecord, ListRequest};
use crate::input::describe;
use crate::model::{parse_duration, words};

/// The file that records what a collection has and lacks. `collect` replaces only the files that it lists.
const INDEX: &str = "collection.json";
/// More failures than this are named in one line, without their reasons.
const MOST_REASONS: usize = 5;

#[derive(Debug, Args)]
pub(in crate::cli) struct CollectArgs {
    /// The folder to write: a new one, an empty one, or an earlier collection to replace
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub folder: PathBuf,
    #[command(flatten)]
    pub cluster: ClusterChoice,
    /// Give up on a kind or a log after this long
    #[arg(long, value_parser = parse_duration, default_value = "60s", value_name = "DURATION")]
    pub request_timeout: Duration,
}

#[derive(Debug, Args)]
pub(in crate::cli) struct ClusterChoice {
    /// The kubeconfig to use [default: kubectl's]
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context to use [default: the current one]
    // kubectl takes an empty name for the current context, which an unset CI variable must not choose.
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub context: Option<String>,
}

impl ClusterChoice {
    pub fn target(&self) -> Target {
        Target { kubeconfig: self.kubeconfig.clone(), context: self.context.clone() }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct CollectionIndex {
    collected_by: String,
    files: Vec<String>,
    #[serde(flatten)]
    record: CollectionRecord,
}

pub(in crate::cli) fn run(session: &Session, arguments: &CollectArgs) -> Result<Exit, Error> {
    let (folder, target) = (&arguments.folder, arguments.cluster.target());
    replaceable_files(folder)?;
    let style = ProgressStyle::with_template("collecting {bar:30} {pos}/{len} kinds");
    let progress = ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let kubectl = Kubectl { target: &target, limit: arguments.request_timeout, is_cancelled: &|| false };
    let outcome = collect(kubectl, FailureLogs::Kept, &progress);
    progress.finish_and_clear();
    let Collection { mut files, record, object_count } = outcome.map_err(|error| error.about(&target))?;

    let names = files.iter().map(|(name, _)| name.clone()).collect();
    let index = CollectionIndex {
        collected_by: format!("bootdiff {}", env!("CARGO_PKG_VERSION")),
        files: names,
        record,
    };
    files.push((INDEX.to_owned(), format!("{:#}\n", serde_json::json!(index)).into_bytes()));
    // The folder may have changed while the cluster was read.
    write_folder(folder, &files, &replaceable_files(folder)?)
        .map_err(|error| files::error(folder, format!("cannot write it: {}", describe(&error))))?;

    tell_failures(session, &index.record, folder);
    let (objects, kinds) =
        (words::count(object_count, "object"), words::count(index.record.listed.len(), "kind"));
    session.tell(&format!("Collected {objects} of {kinds} into {}.", folder.display()));
    Ok(Exit::Passed)
}

fn tell_failures(session: &Session, record: &CollectionRecord, folder: &Path) {
    let most = if session.style.verbose { usize::MAX } else { MOST_REASONS };
    let (logs, kinds): (Vec<_>, Vec<_>) =
        record.not_collected.iter().partition(|it| matches!(it.request, ListRequest::Log { .. }));
    for failures in [kinds, logs] {
        let (first, rest) = failures.split_at(failures.len().min(most));
        for failure in first {
            session.complain(&format!("could not get {}: {}", failure.request.name(), failure.reason));
        }
        if !rest.is_empty() {
            let names = words::and(rest.iter().map(|it| it.request.name()));
            session.complain(&format!("could not get {names}; {} says why", folder.join(INDEX).display()));
        }
    }
}

/// The names of the files of an earlier collection in the folder. Anything else in it is an error.
fn replaceable_files(folder: &Path) -> Result<Vec<String>, Error> {
    let unusable = |error| files::error(folder, format!("cannot use it as a folder: {}", describe(&error)));
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(unusable)?,
    };
    let index = fs::read(folder.join(INDEX))
        .ok()
        .and_then(|text| serde_json::from_slice::<CollectionIndex>(&text).ok());
    let replaceable = |entry: io::Result<fs::DirEntry>| {
        let name = entry.map_err(unusable)?.file_name().to_string_lossy().into_owned();
        if index.as_ref().is_some_and(|index| name == INDEX || index.files.contains(&name)) {
            return Ok(name);
        }
        Err(files::error(
            folder,
            format!("it holds {name}, which `collect` did not write; name a new or empty folder"),
        ))
    };
    entries.map(replaceable).collect()
}

/// All files are written to a temporary folder first. A folder that exists is kept, since it may be a mount
/// point or the working directory, and the files are moved into it. If a move fails, all are undone.
fn write_folder(folder: &Path, files: &[(String, Vec<u8>)], earlier: &[String]) -> io::Result<()> {
    let exists = folder.is_dir();
    let absolute = std::path::absolute(folder)?;
    let parent = absolute.parent().filter(|_| !exists).unwrap_or(&absolute);
    fs::create_dir_all(parent)?;
    let temporary = tempfile::Builder::new().prefix(".bootdiff-").tempdir_in(parent)?;
    // The temporary folder itself is readable only by its owner.
    let staged = temporary.path().join("new");
    fs::create_dir(&staged)?;
    files.iter().try_for_each(|(name, content)| fs::write(staged.join(name), content))?;
    if !exists {
        return fs::rename(staged, folder);
    }
    let replaced = temporary.path().join("old");
    fs::create_dir(&replaced)?;
    // The earlier files all leave before a new one comes, so that the two collections are never mixed.
    let out = earlier.iter().map(|name| (folder.join(name), replaced.join(name)));
    let into = files.iter().rev().map(|(name, _)| (staged.join(name), folder.join(name)));
    let moves: Vec<_> = out.chain(into).collect();
    for (done, (from, to)) in moves.iter().enumerate() {
        let Err(error) = fs::rename(from, to) else { continue };
        if moves[..done].iter().rev().try_for_each(|(from, to)| fs::rename(to, from)).is_err() {
            let kept = temporary.keep().join("old");
            let cause = describe(&error);
            return Err(io::Error::other(format!("{cause}; the earlier files are in {}", kept.display())));
        }
        return Err(error);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_that_fails_leaves_the_earlier_collection_whole() {
        let folder = tempfile::tempdir().unwrap();
        let earlier = ["objects.json", "gone.log"].map(str::to_owned);
        earlier.iter().for_each(|name| fs::write(folder.path().join(name), "old").unwrap());
        // No file can be moved over a folder.
        fs::create_dir(folder.path().join("blocked")).unwrap();
        let files = ["blocked", "objects.json", "new.log"].map(|name| (name.to_owned(), b"new".to_vec()));

        assert!(write_folder(folder.path(), &files, &earlier).is_err());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
        assert_eq!(earlier.map(|name| fs::read_to_string(folder.path().join(name)).unwrap()), ["old"; 2]);
    }
}
