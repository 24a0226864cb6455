//! The entry points: lists the arguments' files, and reads them in parallel. Files that may be one log are read
//! together.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;

use itertools::Itertools;
use rayon::prelude::*;

use super::found::{FoundLog, LogState};
use super::intake::{FileFacts, SortedFiles};
use super::logs::history::LogHistory;
use super::logs::selection;
use super::options::ReadOptions;
use super::path_info::PathInfo;
use super::skipped::{SkipReason, Skipped};
use super::sources::{Gathered, Sources};
use super::{assembly, intake};
use crate::error::Error;
use crate::evidence::attach::facts::StreamSummary;
use crate::input;
use crate::input::{Location, STDIN, Unlistable};
use crate::model::{Evidence, EvidenceSet, Run};

/// Up to this many files, all logs stay in memory until it is known which audit logs and dumps belong to them.
const MAX_FILES_IN_MEMORY: usize = 256;
/// A log with more records than this always stays in memory, since it would be slow to read twice.
const LONG_LOG: u64 = 100_000;

/// Reads logs in any form, folders and archives of them, on rayon's threads. `-` is standard input.
///
/// # Errors
///
/// The first path that cannot be read or holds no kube-apiserver log.
pub fn read(paths: &[impl AsRef<Path> + Sync], options: ReadOptions) -> Result<Vec<Run>, Error> {
    all_or_error(gather(paths, options, &AtomicU64::new(0), |run| run))
}

/// Like [`read`], for one log or archive that is not a file. `name` stands for it in runs and errors.
///
/// # Errors
///
/// If it cannot be read or holds no kube-apiserver log.
pub fn read_from(name: &str, mut reader: impl Read, options: ReadOptions) -> Result<Vec<Run>, Error> {
    let texts = options.reader(&AtomicU64::new(0)).stream(name, &mut reader)?;
    all_or_error(gather_texts(vec![(name.to_owned(), texts)], options))
}

fn all_or_error(gathered: Gathered<Run>) -> Result<Vec<Run>, Error> {
    gathered.errors.into_iter().next().map_or(Ok(gathered.runs), Err)
}

struct ListedFile {
    argument: usize,
    path: PathBuf,
    is_argument: bool,
}

/// Hands each run to `use_run`. In a fleet that happens as soon as a log is read, so that the fleet is
/// never in memory at once. If an audit log or a dump then turns out to belong to it, the log is read
/// and used again, and the first result is dropped.
pub(crate) fn gather<T: Send>(
    paths: &[impl AsRef<Path> + Sync],
    options: ReadOptions,
    progress: &AtomicU64,
    use_run: impl Fn(Run) -> T + Sync,
) -> Gathered<T> {
    let shown = |path: &Path| if path == STDIN { "stdin".to_owned() } else { path.display().to_string() };
    let names = paths.iter().map(|path| shown(path.as_ref())).collect_vec();
    let (files, skipped) = list(paths, options);
    let is_fleet = files.len() > MAX_FILES_IN_MEMORY && !options.merge.is_explicit();
    let sources = grouped_by_log(files, |file| &file.path).into_par_iter().map(|files| {
        // A folder's listing has only regular files, but an argument may be a pipe.
        let may_use_at_once = is_fleet && files.iter().all(|file| !file.is_argument || file.path.is_file());
        let keep = |history: LogHistory| match may_use_at_once && can_be_read_again(&history) {
            true => LogState::AlreadyUsed(
                assembly::run(history.name(), vec![history], &[], options).map(&use_run),
            ),
            false => LogState::InMemory(Box::new(history)),
        };
        let texts = read_files(&files, options, progress);
        classify(texts, files.iter().map(|file| file.argument), options, keep)
    });
    let read_again = |found: &FoundLog<T>| {
        let file = |at: &Location| ListedFile {
            argument: found.argument,
            path: at.path().to_owned(),
            is_argument: true,
        };
        let texts = read_files(&found.files.iter().map(file).collect_vec(), options, progress);
        let histories = selection::select(SortedFiles::new(texts, options.evidence).logs).histories;
        histories.into_iter().find(|history| history.files == found.files && history.label().is_empty())
    };
    Sources::concat(sources.collect(), skipped).finish(&names, options, &use_run, read_again)
}

/// Whether a log can be dropped from memory. A labelled stream cannot, since another file may continue it.
fn can_be_read_again(history: &LogHistory) -> bool {
    history.label().is_empty()
        && history.summary.records <= LONG_LOG
        && history.files.iter().all(|file| !file.is_in_archive())
}

fn read_files(files: &[ListedFile], options: ReadOptions, progress: &AtomicU64) -> Vec<intake::InputFile> {
    let reader = options.reader(progress);
    let is_log_only = options.evidence == EvidenceSet::from_iter([Evidence::Log]);
    let read = |file: &ListedFile| {
        let texts = match is_log_only {
            true => reader.path(&file.path).into_iter().map(StreamSummary::from_log).collect(),
            false => reader.path(&file.path),
        };
        texts
            .into_iter()
            .map(|text| intake::InputFile { text, argument: file.argument, is_named: file.is_argument })
            .collect_vec()
    };
    files.iter().unique_by(|file| &file.path).collect_vec().into_par_iter().flat_map_iter(read).collect()
}

/// Like [`gather`], for files that are already read. `arguments` has each argument's name and files.
pub(crate) fn gather_texts(arguments: Vec<(String, Vec<FileFacts>)>, options: ReadOptions) -> Gathered<Run> {
    let (names, texts): (Vec<_>, Vec<_>) = arguments.into_iter().unzip();
    let (mut all, mut skipped) = (Vec::new(), Vec::new());
    for (argument, texts) in texts.into_iter().enumerate() {
        let root = Path::new(&names[argument]);
        for text in texts {
            let mut folders = text.location.path().ancestors().take_while(|path| path.starts_with(root));
            if folders.any(|path| options.excludes(&Location::new(path))) || options.excludes(&text.location)
            {
                skipped.push(Skipped { location: text.location, reason: SkipReason::Excluded, argument });
            } else {
                let is_named = text.location.path() == root;
                all.push(intake::InputFile { text, argument, is_named });
            }
        }
    }
    let sources = grouped_by_log(all, |given| given.text.location.path()).into_iter().map(|texts| {
        let arguments = texts.iter().map(|given| given.argument).collect_vec();
        classify(texts, arguments, options, |history| LogState::InMemory(Box::new(history)))
    });
    Sources::concat(sources.collect(), skipped).finish(&names, options, &|run| run, |_| None)
}

/// The files to read, and those that are left out or cannot be listed.
fn list(paths: &[impl AsRef<Path>], options: ReadOptions) -> (Vec<ListedFile>, Vec<Skipped>) {
    let (mut files, skipped) = (Vec::new(), RefCell::new(Vec::new()));
    for (argument, path) in paths.iter().map(AsRef::as_ref).enumerate() {
        let skip = |location, reason| skipped.borrow_mut().push(Skipped { location, reason, argument });
        let is_wanted = |path: &Path| {
            let is_excluded = !options.exclusions.is_empty() && options.excludes(&Location::new(path));
            if is_excluded {
                skip(Location::new(path), SkipReason::Excluded);
            }
            !is_excluded
        };
        if !is_wanted(path) {
            continue;
        }
        let Some(listing) = input::list(path, is_wanted) else {
            files.push(ListedFile { argument, path: path.to_owned(), is_argument: true });
            continue;
        };
        for file in listing {
            match file {
                Ok(path) => files.push(ListedFile { argument, path, is_argument: false }),
                Err(Unlistable { path: folder, cause }) => skip(
                    Location::new(&folder),
                    SkipReason::Unreadable { cause, is_argument: folder == path },
                ),
            }
        }
    }
    (files, skipped.into_inner())
}

/// Groups the files whose paths say that they may be one log, such as a log and its rotations.
fn grouped_by_log<I>(items: Vec<I>, path: impl Fn(&I) -> &Path) -> Vec<Vec<I>> {
    let mut by_key = BTreeMap::<String, Vec<I>>::new();
    for item in items {
        by_key.entry(PathInfo::from_location(&Location::new(path(&item))).key).or_default().push(item);
    }
    by_key.into_values().collect()
}

/// Finds the logs, audit logs and dumps in a group of files that may be one log. `arguments` are those that led
/// to the files.
fn classify<T>(
    texts: Vec<intake::InputFile>,
    arguments: impl IntoIterator<Item = usize>,
    options: ReadOptions,
    keep: impl Fn(LogHistory) -> LogState<T>,
) -> Sources<T> {
    let SortedFiles { logs, attachments, mut skipped } = SortedFiles::new(texts, options.evidence);
    let selection = selection::select(logs);
    let attached: HashSet<&Location> = attachments.iter().map(|(_, it)| &it.location).collect();
    skipped.extend(selection.skipped.into_iter().filter(|file| !attached.contains(&file.location)));
    let is_unreadable = |file: &Skipped| matches!(file.reason, SkipReason::Unreadable { .. });
    let has_outcome =
        !selection.histories.is_empty() || !attachments.is_empty() || skipped.iter().any(is_unreadable);
    Sources {
        found: selection.histories.into_iter().map(|history| FoundLog::new(history, &keep)).collect(),
        attachments,
        skipped,
        productive_arguments: arguments.into_iter().filter(|_| has_outcome).collect(),
    }
}
