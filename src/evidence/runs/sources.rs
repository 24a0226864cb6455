//! Turns all the sources that were read into runs, and reports the files that are in none.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use rayon::prelude::*;

use super::beside::batch::Batch;
use super::folders::FolderContents;
use super::found::{FileState, Found};
use super::grouping::{FileGroup, Grouping};
use super::logs::history::LogHistory;
use super::options::{Merge, ReadOptions};
use super::skipped::{SkipReason, Skipped};
use super::{assembly, folders, identity, skipped};
use crate::error::Error;
use crate::evidence::attach::attachment::Attachment;
use crate::model::Run;

pub(crate) struct Gathered<T> {
    pub runs: Vec<T>,
    pub errors: Vec<Error>,
    pub skipped: Vec<Skipped>,
    /// Remarks on how the files were grouped. They are printed even without `--verbose`.
    pub notices: Vec<String>,
}

/// The logs, audit logs and dumps that some files hold.
pub(super) struct Sources<T> {
    pub found: Vec<Found<T>>,
    /// Each with its argument.
    pub attachments: Vec<(usize, Attachment)>,
    pub skipped: Vec<Skipped>,
    /// The arguments that gave a source, or a file that could not be read.
    pub answered: Vec<usize>,
}

impl<T: Send> Sources<T> {
    pub fn concat(parts: Vec<Self>, skipped: Vec<Skipped>) -> Self {
        let mut all = Self { found: Vec::new(), attachments: Vec::new(), skipped, answered: Vec::new() };
        for part in parts {
            all.found.extend(part.found);
            all.attachments.extend(part.attachments);
            all.skipped.extend(part.skipped);
            all.answered.extend(part.answered);
        }
        all
    }

    /// `names` are the arguments. `read_again` reads a log that became a run before its dump or audit log was found.
    pub fn finish(
        mut self,
        names: &[String],
        options: ReadOptions,
        use_run: &(impl Fn(Run) -> T + Sync),
        read_again: impl Fn(&Found<T>) -> Option<LogHistory> + Sync,
    ) -> Gathered<T> {
        self.ignore_empty_descriptions();
        let mut errors = self.errors(names);
        let Self { found, attachments, mut skipped, .. } = self;

        let Grouping { mut groups, batches, copies, notices: about_grouping, .. } =
            Grouping::new(found, &attachments, names, options.merge);
        let named = skipped.iter().filter(|file| names[file.argument] == file.location.to_string());
        let mut notices =
            named.chain(&copies).filter_map(Skipped::notice).chain(about_grouping).collect_vec();
        skipped.extend(copies);
        // A record of the version that fits none of an argument's clusters is no cluster itself.
        let has_only_a_version = |group: &FileGroup<T>| {
            let mut files = group.batches.iter().flat_map(|&batch| &batches[batch].members);
            group.members.is_empty()
                && files.all(|&at| !attachments[at].1.has_content() && attachments[at].1.damage().is_none())
        };
        let with_runs: HashSet<_> =
            groups.iter().filter(|group| !has_only_a_version(group)).map(|group| group.argument).collect();
        let is_unplaced = |group: &mut FileGroup<T>| {
            let is_one_file =
                group.batches.iter().all(|&batch| batches[batch].location.to_string() == group.name);
            has_only_a_version(group) && is_one_file && with_runs.contains(&group.argument)
        };
        let unplaced = groups.extract_if(.., is_unplaced);
        notices.extend(unplaced.map(|it| format!("{} is not used: it has only a server's version", it.name)));
        if options.merge == Merge::Auto {
            for (argument, contents) in contents(&groups, &batches, &attachments, &skipped) {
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

        let complete = |FileGroup { argument, name, members, batches: own, .. }| {
            let indices = own.iter().flat_map(|&batch| &batches[batch].members);
            let beside = indices.map(|&at| attachments[at].1.clone()).collect_vec();
            let (mut histories, is_alone) = (Vec::new(), members.len() == 1 && beside.is_empty());
            for member in members {
                match member.state {
                    FileState::Held(history) => histories.push(*history),
                    FileState::Used(outcome) if is_alone => return (argument, outcome),
                    FileState::Used(_) => match read_again(&member) {
                        Some(history) => histories.push(history),
                        None => {
                            return (argument, Err(Error::log(&name, "it changed while it was being read")));
                        }
                    },
                }
            }
            (argument, assembly::run(name, histories, &beside, options).map(use_run))
        };
        let mut runs = Vec::new();
        for (argument, outcome) in groups.into_par_iter().map(complete).collect::<Vec<_>>() {
            match outcome {
                Ok(run) => runs.push((argument, run)),
                Err(error) => errors.push((argument, error)),
            }
        }
        // A cluster with a member unread would be judged on the others.
        let broken: HashSet<usize> =
            errors.iter().map(|(argument, _)| options.merge.scope(*argument)).collect();
        runs.retain(|(argument, _)| {
            !options.merge.is_explicit() || !broken.contains(&options.merge.scope(*argument))
        });
        errors.sort_by_key(|(argument, _)| *argument);
        Gathered {
            runs: runs.into_iter().map(|(_, run)| run).collect(),
            errors: errors.into_iter().map(|(_, error)| error).collect(),
            skipped,
            notices,
        }
    }

    /// OpenStack-Helm saves each pod's description under the pod's name, and leaves it empty on an error.
    fn ignore_empty_descriptions(&mut self) {
        if !self.skipped.iter().any(|file| matches!(file.reason, SkipReason::NotCollected { .. })) {
            return;
        }
        let folder = |found: &Found<T>| {
            Some((found.argument, found.files[0].steps().iter().rev().nth(1)?.to_string()))
        };
        let pods: HashSet<_> =
            self.found.iter().filter_map(folder).filter(|(_, pod)| pod.contains("apiserver-")).collect();
        for file in &mut self.skipped {
            let pod = identity::stem(&file.location.steps().pop().unwrap_or_default()).to_owned();
            let has_log = pods.contains(&(file.argument, pod));
            file.excuse_if(|_| has_log);
        }
    }

    /// The files that could not be read, and the arguments that gave nothing.
    fn errors(&self, names: &[String]) -> Vec<(usize, Error)> {
        let mut errors =
            self.skipped.iter().filter_map(|file| Some((file.argument, file.error()?))).collect_vec();
        let mut answered: HashSet<usize> =
            errors.iter().map(|(argument, _)| argument).chain(&self.answered).copied().collect();
        // The shell's glob may have named what an option leaves out. If that is all there is, nothing was checked.
        if !answered.is_empty() {
            let unwanted = self
                .skipped
                .iter()
                .filter(|file| matches!(file.reason, SkipReason::Excluded | SkipReason::Unwanted(_)));
            answered.extend(
                unwanted
                    .filter(|file| names[file.argument] == file.location.to_string())
                    .map(|file| file.argument),
            );
        }
        let by_argument = self
            .skipped
            .iter()
            .filter(|file| !answered.contains(&file.argument))
            .into_group_map_by(|file| file.argument);
        for (argument, name) in names.iter().enumerate().filter(|(argument, _)| !answered.contains(argument))
        {
            errors.push((
                argument,
                skipped::nothing_found(name, by_argument.get(&argument).map_or(&[], Vec::as_slice)),
            ));
        }
        errors
    }
}

/// What became of the files under each argument.
fn contents<'a, T>(
    groups: &'a [FileGroup<T>],
    batches: &'a [Batch],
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
