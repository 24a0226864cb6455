//! Turns all that reading gave into runs, and accounts for the rest.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use itertools::Itertools;
use rayon::prelude::*;

use super::beside::batch::Batch;
use super::folders::Contents;
use super::found::{Found, State};
use super::grouping::{Group, Grouping};
use super::logs::history::History;
use super::options::{Merge, ReadOptions};
use super::skipped::{Reason, Skipped};
use super::{cluster, folders, identity, skipped};
use crate::Error;
use crate::evidence::attach::attach;
use crate::evidence::attach::attachment::Attachment;
use crate::evidence::hash::hash;
use crate::model::{Kind, Milestone, Place, Run};

pub(crate) struct Gathered<T> {
    pub runs: Vec<T>,
    pub errors: Vec<Error>,
    pub skipped: Vec<Skipped>,
    /// What the user would not expect of the grouping, and is always told.
    pub notices: Vec<String>,
}

pub(super) struct Harvest<T> {
    pub found: Vec<Found<T>>,
    /// Each with its argument.
    pub attachments: Vec<(usize, Attachment)>,
    pub skipped: Vec<Skipped>,
    /// The arguments that have a part in what was found.
    pub answered: Vec<usize>,
}

impl<T: Send> Harvest<T> {
    pub fn of_all(harvests: Vec<Self>, skipped: Vec<Skipped>) -> Self {
        let mut all = Self { found: Vec::new(), attachments: Vec::new(), skipped, answered: Vec::new() };
        for harvest in harvests {
            all.found.extend(harvest.found);
            all.attachments.extend(harvest.attachments);
            all.skipped.extend(harvest.skipped);
            all.answered.extend(harvest.answered);
        }
        all
    }

    /// `names` are the arguments. `read_again` gives back a history that was used too soon.
    pub fn finish(
        mut self,
        names: &[String],
        options: ReadOptions,
        use_run: &(impl Fn(Run) -> T + Sync),
        read_again: impl Fn(&Found<T>) -> Option<History> + Sync,
    ) -> Gathered<T> {
        self.excuse_descriptions();
        let mut errors = self.errors(names);
        let Self { found, attachments, mut skipped, .. } = self;

        let Grouping { mut groups, batches, copies, notices: of_grouping, .. } =
            Grouping::of(found, &attachments, names, options.merge);
        let named = skipped.iter().filter(|file| names[file.argument] == file.location.to_string());
        let mut notices = named.chain(&copies).filter_map(Skipped::notice).chain(of_grouping).collect_vec();
        skipped.extend(copies);
        // A record of the version that fits none of an argument's clusters is no cluster itself.
        let has_only_a_version = |group: &Group<T>| {
            let mut files = group.batches.iter().flat_map(|&batch| &batches[batch].members);
            group.members.is_empty()
                && files.all(|&at| !attachments[at].1.has_content() && attachments[at].1.damage().is_none())
        };
        let with_runs: HashSet<_> =
            groups.iter().filter(|group| !has_only_a_version(group)).map(|group| group.argument).collect();
        let is_stray = |group: &mut Group<T>| {
            let is_one_file =
                group.batches.iter().all(|&batch| batches[batch].location.to_string() == group.name);
            has_only_a_version(group) && is_one_file && with_runs.contains(&group.argument)
        };
        let strays = groups.extract_if(.., is_stray);
        notices.extend(strays.map(|it| format!("{} is not used: it has only a server's version", it.name)));
        if options.merge == Merge::Auto {
            for (argument, contents) in contents(&groups, &batches, &attachments, &skipped) {
                for folder in folders::find(&names[argument], &contents) {
                    match folder.is_a_clusters {
                        true => errors.push((argument, folder.error())),
                        false => notices.push(folder.notice()),
                    }
                }
            }
        }
        skipped.retain(|file| file.error().is_none());
        notices.extend(skipped::exclusion_notice(&skipped));

        let complete = |Group { argument, name, members, batches: own, .. }| {
            let indices = own.iter().flat_map(|&batch| &batches[batch].members);
            let beside = indices.map(|&at| attachments[at].1.clone()).collect_vec();
            let (mut histories, is_alone) = (Vec::new(), members.len() == 1 && beside.is_empty());
            for member in members {
                match member.state {
                    State::Held(history) => histories.push(*history),
                    State::Used(outcome) if is_alone => return (argument, outcome),
                    State::Used(_) => match read_again(&member) {
                        Some(history) => histories.push(history),
                        None => {
                            return (argument, Err(Error::log(&name, "it changed while it was being read")));
                        }
                    },
                }
            }
            (argument, run(name, histories, &beside, options).map(use_run))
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
    fn excuse_descriptions(&mut self) {
        if !self.skipped.iter().any(|file| matches!(file.reason, Reason::NotCollected { .. })) {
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
                .filter(|file| matches!(file.reason, Reason::Excluded | Reason::Unwanted(_)));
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
    groups: &'a [Group<T>],
    batches: &'a [Batch],
    attachments: &'a [(usize, Attachment)],
    skipped: &'a [Skipped],
) -> BTreeMap<usize, Contents<'a>> {
    let mut all = BTreeMap::<usize, Contents<'_>>::new();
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

/// Makes a run of some apiservers' logs, or of none, with the audit logs and dumps beside them.
pub(super) fn run(
    name: String,
    logs: Vec<History>,
    beside: &[Attachment],
    options: ReadOptions,
) -> Result<Run, Error> {
    if logs.is_empty() && !beside.iter().any(Attachment::has_content) {
        return Err(match beside.iter().find_map(Attachment::damage) {
            Some(damage) => Error::log(&damage.file, damage.cause),
            None => Error::log(&name, "it has the server's version, but no log, audit log or objects"),
        });
    }
    let of_logs = if logs.is_empty() { None } else { Some(cluster::run(logs, options.window)?) };
    let mut run = attach(of_logs, beside, options.window);
    add_recorded_version(&mut run, beside);
    let paths = beside.iter().map(|it| it.location.path().to_string_lossy().into_owned());
    run.paths = run.paths.into_iter().chain(paths).unique().collect();
    Ok(Run { name, wanted: options.evidence, ..run })
}

/// Takes the version from a dump, unless the log or the audit log shows with which one the cluster came up.
fn add_recorded_version(run: &mut Run, beside: &[Attachment]) {
    let mut recorded = beside.iter().filter_map(|file| Some((file, file.dump()?.server_version.as_ref()?)));
    let (None, Some((file, (version, line)))) = (&run.version, recorded.next()) else { return };
    let place = Place { line: *line, file: Some(file.location.to_string().into()), ..Place::default() };
    run.milestones.insert(0, Milestone { place, ..Milestone::new(Kind::Version, version, Duration::ZERO) });
    run.version = Some(version.clone());
    run.fingerprint = run.fingerprint.wrapping_add(hash(version));
}
