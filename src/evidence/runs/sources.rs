//! Turns all the sources that were read into runs, and reports the files that are in none.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use rayon::prelude::*;

use super::folders::FolderContents;
use super::found::{FoundLog, LogState};
use super::grouping::{FileGroup, Grouping};
use super::logs::history::LogHistory;
use super::options::{Merge, ReadOptions};
use super::skipped::{SkipReason, Skipped};
use super::{assembly, folders, path_info, skipped};
use crate::error::Error;
use crate::evidence::attach::attachment::Attachment;
use crate::model::Run;

/// The result of reading all arguments. `T` is a run, or what the caller made of one.
pub(crate) struct Gathered<T> {
    pub runs: Vec<T>,
    pub errors: Vec<Error>,
    pub skipped: Vec<Skipped>,
    /// Remarks on how the files were grouped. They are printed even without `--verbose`.
    pub notices: Vec<String>,
}

/// The logs, audit logs and dumps that some files hold.
pub(super) struct Sources<T> {
    pub found: Vec<FoundLog<T>>,
    /// Each attachment with the index of its argument.
    pub attachments: Vec<(usize, Attachment)>,
    pub skipped: Vec<Skipped>,
    /// The indices of the arguments that led to a source, or to a file that could not be read.
    pub productive_arguments: Vec<usize>,
}

impl<T: Send> Sources<T> {
    pub fn concat(parts: Vec<Self>, skipped: Vec<Skipped>) -> Self {
        let mut all =
            Self { found: Vec::new(), attachments: Vec::new(), skipped, productive_arguments: Vec::new() };
        for part in parts {
            all.found.extend(part.found);
            all.attachments.extend(part.attachments);
            all.skipped.extend(part.skipped);
            all.productive_arguments.extend(part.productive_arguments);
        }
        all
    }

    /// `names` are the arguments. `read_again` reads a log that became a run before its dump or audit log was found.
    pub fn finish(
        mut self,
        names: &[String],
        options: ReadOptions,
        use_run: &(impl Fn(Run) -> T + Sync),
        read_again: impl Fn(&FoundLog<T>) -> Option<LogHistory> + Sync,
    ) -> Gathered<T> {
        self.ignore_empty_descriptions();
        let mut errors = self.errors(names);
        let Self { found, attachments, mut skipped, .. } = self;

        let mut grouping = Grouping::new(found, &attachments, names, options.merge);
        let named = skipped.iter().filter(|file| file.is_argument(names));
        let mut notices = named.chain(&grouping.copies).filter_map(Skipped::notice).collect_vec();
        notices.append(&mut grouping.notices);
        skipped.append(&mut grouping.copies);
        if options.merge == Merge::Auto {
            for (argument, contents) in contents(&grouping, &attachments, &skipped) {
                for folder in folders::find(&names[argument], &contents) {
                    match folder.is_a_cluster_folder {
                        true => errors.push((argument, folder.error())),
                        false => notices.push(folder.notice()),
                    }
                }
            }
        }
        skipped.retain(|file| file.error().is_none());
        notices.extend(skipped::exclusion_notice(&skipped));

        let Grouping { groups, batches, .. } = grouping;
        let beside = |group: &FileGroup<T>| {
            group.attachments(&batches).map(|at| attachments[at].1.clone()).collect_vec()
        };
        let groups = groups.into_iter().map(|group| (beside(&group), group)).collect_vec();
        // Each dump and audit log is then freed as soon as its run is made.
        drop(attachments);
        let outcomes = groups
            .into_par_iter()
            .map(|(beside, group)| (group.argument, complete(group, &beside, options, use_run, &read_again)));
        let (runs, errors) = runs_and_errors(outcomes.collect(), errors, options.merge);
        Gathered { runs, errors, skipped, notices }
    }

    /// OpenStack-Helm saves each pod's description under the pod's name, and leaves it empty on an error.
    fn ignore_empty_descriptions(&mut self) {
        if !self.skipped.iter().any(|file| matches!(file.reason, SkipReason::NotCollected { .. })) {
            return;
        }
        let folder = |found: &FoundLog<T>| {
            Some((found.argument, found.files[0].steps().iter().rev().nth(1)?.to_string()))
        };
        let pods: HashSet<_> =
            self.found.iter().filter_map(folder).filter(|(_, pod)| pod.contains("apiserver-")).collect();
        for file in &mut self.skipped {
            let pod = path_info::stem(&file.location.steps().pop().unwrap_or_default()).to_owned();
            let has_log = pods.contains(&(file.argument, pod));
            file.ignore_if_pod_has_log(|_| has_log);
        }
    }

    /// An error for each file that could not be read, and for each argument that gave nothing.
    fn errors(&self, names: &[String]) -> Vec<(usize, Error)> {
        let mut errors =
            self.skipped.iter().filter_map(|file| Some((file.argument, file.error()?))).collect_vec();
        let mut productive_arguments: HashSet<usize> =
            errors.iter().map(|(argument, _)| argument).chain(&self.productive_arguments).copied().collect();
        // A shell glob may have named files that an option leaves out. That is no error, unless nothing else
        // was given.
        if !productive_arguments.is_empty() {
            let is_left_out =
                |file: &&Skipped| matches!(file.reason, SkipReason::Excluded | SkipReason::Unwanted(_));
            let left_out = self.skipped.iter().filter(is_left_out).filter(|file| file.is_argument(names));
            productive_arguments.extend(left_out.map(|file| file.argument));
        }
        let by_argument = self.skipped.iter().into_group_map_by(|file| file.argument);
        for argument in (0..names.len()).filter(|argument| !productive_arguments.contains(argument)) {
            let files = by_argument.get(&argument).map_or(&[][..], Vec::as_slice);
            errors.push((argument, skipped::nothing_found(&names[argument], files)));
        }
        errors
    }
}

/// Makes the run of one group and hands it to `use_run`, unless that was done when its only log was read.
fn complete<T>(
    FileGroup { name, members, .. }: FileGroup<T>,
    beside: &[Attachment],
    options: ReadOptions,
    use_run: impl Fn(Run) -> T,
    read_again: impl Fn(&FoundLog<T>) -> Option<LogHistory>,
) -> Result<T, Error> {
    let is_alone = members.len() == 1 && beside.is_empty();
    let mut histories = Vec::new();
    for member in members {
        histories.push(match member.state {
            LogState::InMemory(history) => *history,
            LogState::AlreadyUsed(outcome) if is_alone => return outcome,
            LogState::AlreadyUsed(_) => {
                read_again(&member).ok_or_else(|| Error::log(&name, "it changed while it was being read"))?
            }
        });
    }
    assembly::run(name, histories, beside, options).map(use_run)
}

/// Separates the outcomes into runs and errors. Each outcome and each earlier error comes with its argument.
fn runs_and_errors<T>(
    outcomes: Vec<(usize, Result<T, Error>)>,
    mut errors: Vec<(usize, Error)>,
    merge: Merge,
) -> (Vec<T>, Vec<Error>) {
    let mut runs = Vec::new();
    for (argument, outcome) in outcomes {
        match outcome {
            Ok(run) => runs.push((argument, run)),
            Err(error) => errors.push((argument, error)),
        }
    }
    // A cluster with an unreadable member must not be judged on its other members.
    if merge.is_explicit() {
        let incomplete: HashSet<usize> = errors.iter().map(|(argument, _)| merge.scope(*argument)).collect();
        runs.retain(|(argument, _)| !incomplete.contains(&merge.scope(*argument)));
    }
    errors.sort_by_key(|(argument, _)| *argument);
    (runs.into_iter().map(|(_, run)| run).collect(), errors.into_iter().map(|(_, error)| error).collect())
}

/// What became of the files under each argument.
fn contents<'a, T>(
    Grouping { groups, batches, .. }: &'a Grouping<'_, T>,
    attachments: &'a [(usize, Attachment)],
    skipped: &'a [Skipped],
) -> BTreeMap<usize, FolderContents<'a>> {
    let mut all = BTreeMap::<usize, FolderContents<'_>>::new();
    for group in groups {
        let run = match group.members.first() {
            Some(log) => Some((&log.files[0], Some(&log.membership))),
            None => group.batches.first().map(|&batch| (&batches[batch].location, None)),
        };
        all.entry(group.argument).or_default().runs.extend(run);
        for log in &group.members {
            all.entry(log.argument).or_default().used.extend(&log.files);
        }
    }
    for (argument, attachment) in attachments {
        all.entry(*argument).or_default().used.push(&attachment.location);
    }
    skipped.iter().for_each(|file| all.entry(file.argument).or_default().skipped.push(file));
    all
}
