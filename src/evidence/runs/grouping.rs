//! Decides which logs, audit logs and dumps become one run. [`Grouping::new`] makes a [`FileGroup`] for each
//! run.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::attachments::batch::Batch;
use super::attachments::nearest::LogInfo;
use super::attachments::{batch, nearest};
use super::found::FoundLog;
use super::membership::Candidate;
use super::options::Merge;
use super::skipped::Skipped;
use super::{found, membership, naming};
use crate::evidence::attach::attachment::Attachment;
use crate::model::words;

/// The files that become one run.
pub(super) struct FileGroup<T> {
    pub argument: usize,
    pub name: String,
    /// The apiservers' logs. There are none if an audit log or a dump is a run by itself.
    pub members: Vec<FoundLog<T>>,
    /// Indices into [`Grouping::batches`].
    pub batches: BTreeSet<usize>,
    cluster: String,
}

impl<T> FileGroup<T> {
    /// The indices of its audit logs and dumps.
    pub fn attachments(&self, batches: &[Batch]) -> impl Iterator<Item = usize> {
        self.batches.iter().flat_map(|&batch| &batches[batch].members).copied()
    }
}

pub(super) struct Grouping<'a, T> {
    pub groups: Vec<FileGroup<T>>,
    pub batches: Vec<Batch>,
    pub copies: Vec<Skipped>,
    pub notices: Vec<String>,
    /// The arguments, as they are shown.
    names: &'a [String],
    merge: Merge,
    attachments: &'a [(usize, Attachment)],
}

impl<'a, T> Grouping<'a, T> {
    /// Each attachment comes with its argument.
    pub fn new(
        found: Vec<FoundLog<T>>,
        attachments: &'a [(usize, Attachment)],
        names: &'a [String],
        merge: Merge,
    ) -> Self {
        let mut grouping = Self {
            groups: Vec::new(),
            batches: Vec::new(),
            copies: Vec::new(),
            notices: Vec::new(),
            names,
            merge,
            attachments,
        };
        let mut scopes = BTreeMap::<usize, (Vec<FoundLog<T>>, Vec<Batch>)>::new();
        for found in found.into_iter().sorted_by(|a, b| (a.argument, &a.name).cmp(&(b.argument, &b.name))) {
            scopes.entry(merge.scope(found.argument)).or_default().0.push(found);
        }
        for (index, (argument, it)) in attachments.iter().enumerate() {
            let batch = Batch::new(index, &it.location, &it.origin.cluster, it.evidence(), it.creations());
            scopes.entry(merge.scope(*argument)).or_default().1.push(batch);
        }
        let mut without_log = Vec::new();
        for (found, batches) in scopes.into_values() {
            without_log.extend(if merge.is_explicit() {
                grouping.group_merged(found, batches)
            } else {
                grouping.group_separately(found, batches)
            });
        }
        grouping.join_members();
        if !without_log.is_empty() {
            grouping.place_without_log(without_log);
            grouping.join_members();
        }
        if merge == Merge::Auto {
            naming::name_clusters(&mut grouping.groups, names);
        }
        grouping.groups.sort_by(|a, b| (a.argument, &a.name).cmp(&(b.argument, &b.name)));
        grouping.drop_stray_versions();
        grouping
    }

    /// A file with only a server's version, which fits none of its argument's clusters, is no cluster itself.
    fn drop_stray_versions(&mut self) {
        let Self { groups, batches, attachments, notices, .. } = self;
        let has_only_a_version = |group: &FileGroup<T>| {
            let mut files = group.attachments(batches).map(|at| &attachments[at].1);
            group.members.is_empty() && files.all(|file| !file.has_content() && file.damage().is_none())
        };
        let arguments_with_runs: BTreeSet<_> =
            groups.iter().filter(|group| !has_only_a_version(group)).map(|group| group.argument).collect();
        let stray = groups.extract_if(.., |group| {
            let is_one_file =
                group.batches.iter().all(|&batch| batches[batch].location.to_string() == group.name);
            has_only_a_version(group) && is_one_file && arguments_with_runs.contains(&group.argument)
        });
        notices
            .extend(stray.map(|group| format!("{} is not used: it has only a server's version", group.name)));
    }

    /// Makes a group of each apiserver under one argument. If the argument has no log, returns its batches.
    fn group_separately(&mut self, mut found: Vec<FoundLog<T>>, batches: Vec<Batch>) -> Vec<Batch> {
        let logs = found.iter().map(|found| LogInfo {
            files: &found.files,
            cluster: found.cluster(),
            span: found.signature.span(),
            created_cluster: found.membership.created_cluster(),
        });
        let placement = nearest::place(&logs.collect_vec(), batches);
        for (found, own) in found.iter_mut().zip(placement.batches_by_log) {
            found.batches = own.into_iter().map(|at| self.batches.len() + at).collect();
        }
        self.batches.extend(placement.batches);
        for found in self.without_copies(found) {
            self.groups.push(FileGroup {
                argument: found.argument,
                name: found.name.clone(),
                batches: found.batches.clone(),
                cluster: found.cluster().to_owned(),
                members: vec![found],
            });
        }
        placement.other_clusters.into_iter().for_each(|batch| self.add_run_without_log(batch));
        placement.without_log
    }

    /// Makes one group of all that `--merge` joins, or one for each cluster that an export names. Returns the
    /// batches of clusters that have no log.
    fn group_merged(&mut self, found: Vec<FoundLog<T>>, batches: Vec<Batch>) -> Vec<Batch> {
        let found = self.without_copies(found);
        let is_split = self.notice_several_clusters(&found, &batches);
        let key = |cluster: &str| if is_split { cluster.to_lowercase() } else { String::new() };
        let mut clusters = BTreeMap::<String, (Vec<FoundLog<T>>, Option<Batch>)>::new();
        for member in found {
            clusters.entry(key(member.cluster())).or_default().0.push(member);
        }
        for batch in batches {
            match &mut clusters.entry(key(&batch.cluster)).or_default().1 {
                Some(earlier) => earlier.absorb(batch),
                none => *none = Some(batch),
            }
        }
        let mut without_log = Vec::new();
        for (members, batch) in clusters.into_values() {
            let Some(first) = members.first() else {
                without_log.extend(batch);
                continue;
            };
            let (argument, cluster) = (first.argument, first.cluster().to_owned());
            let name = match members.iter().all(|member| member.argument == argument) {
                true if is_split && !cluster.is_empty() => format!("{} ({cluster})", self.names[argument]),
                true if self.merge == Merge::Each || self.names.len() == 1 => self.names[argument].clone(),
                _ => members.iter().map(|member| &member.name).join(" + "),
            };
            let batches = batch.map(|batch| self.keep(batch)).into_iter().collect();
            self.groups.push(FileGroup { argument, name, members, batches, cluster });
        }
        without_log
    }

    /// Returns whether the exports name more than one cluster, and if so adds a notice.
    fn notice_several_clusters(&mut self, found: &[FoundLog<T>], batches: &[Batch]) -> bool {
        let names = found.iter().map(FoundLog::cluster).chain(batches.iter().map(|batch| &*batch.cluster));
        // Azure writes one resource's id in either case.
        let distinct = names.filter(|name| !name.is_empty()).unique_by(|name| name.to_lowercase()).sorted();
        let are_several = distinct.len() > 1;
        if are_several {
            let names = words::some(distinct, 5);
            self.notices.push(format!("--merge keeps apart the clusters that the export names: {names}"));
        }
        are_several
    }

    /// Merges the groups whose apiservers turn out to be members of one cluster.
    fn join_members(&mut self) {
        if self.merge != Merge::Auto || self.groups.len() < 2 {
            return;
        }
        let users = self.groups.iter().flat_map(|group| &group.batches).counts();
        let is_shared = |batch: &usize| users[batch] > 1 && self.batches[*batch].created_at().is_some();
        let candidates = self.groups.iter().enumerate().map(|(index, group)| Candidate {
            indices: vec![index],
            members: group.members.iter().map(|member| &member.membership).collect(),
            path: group.members.iter().take(1).flat_map(|it| it.files[0].steps()).map(String::from).collect(),
            shared: group.batches.iter().copied().filter(is_shared).collect(),
        });
        let clusters = membership::clusters(candidates.collect(), |a, b| {
            let mut pairs = self.groups[a].batches.iter().cartesian_product(&self.groups[b].batches);
            pairs.any(|(&a, &b)| a != b && self.batches[a].contradicts(&self.batches[b]))
        });
        let mut groups = self.groups.drain(..).map(Some).collect_vec();
        for cluster in clusters {
            let parts = cluster.into_iter().filter_map(|at| groups[at].take());
            self.groups.extend(parts.reduce(|mut whole, part| {
                whole.members.extend(part.members);
                whole.batches.extend(part.batches);
                whole
            }));
        }
    }

    fn without_copies(&mut self, found: Vec<FoundLog<T>>) -> Vec<FoundLog<T>> {
        let (originals, copies) = found::without_copies(found);
        self.copies.extend(copies);
        found::join_continuations(originals)
    }

    /// Places the batches from arguments that have no log. If all arguments together have exactly one log, as
    /// in `check a.log audit.log`, the batches join it. Otherwise each cluster's batch is a run.
    fn place_without_log(&mut self, without_log: Vec<Batch>) {
        let is_one_export =
            || self.groups.iter().map(|group| group.members.first().map(|log| &log.files)).all_equal();
        let has_one_log = !self.groups.is_empty() && is_one_export();
        let argument = |batch: &Batch| self.attachments[batch.members[0]].0;
        let is_apart = |a: &Batch, b: &Batch| {
            argument(a) == argument(b)
                || self.merge == Merge::Each
                || a.repeats_a_file_of(b)
                || a.contradicts(b)
                || (!has_one_log && a.is_from_another_cluster(b))
        };
        for batch in batch::consolidate(without_log, is_apart) {
            let fits = |group: &FileGroup<T>| {
                has_one_log
                    && !group.members.is_empty()
                    && batch.may_belong_to(&group.cluster)
                    && !group.batches.iter().any(|&own| {
                        self.batches[own].contradicts(&batch) || self.batches[own].repeats_a_file_of(&batch)
                    })
            };
            let fitting = self.groups.iter().positions(fits).collect_vec();
            if fitting.is_empty() {
                self.add_run_without_log(batch);
                continue;
            }
            let index = self.keep(batch);
            fitting.into_iter().for_each(|group| _ = self.groups[group].batches.insert(index));
        }
    }

    fn keep(&mut self, batch: Batch) -> usize {
        self.batches.push(batch);
        self.batches.len() - 1
    }

    /// Makes a run with no log. It is named for the folder that holds its files, or else for its arguments.
    fn add_run_without_log(&mut self, batch: Batch) {
        let members = batch.members.iter().map(|&at| &self.attachments[at]);
        let arguments = members.clone().map(|(argument, _)| *argument).sorted().dedup().collect_vec();
        let shared = members.fold(batch.location.clone(), |shared, (_, it)| shared.shared_with(&it.location));
        let others =
            || self.attachments.iter().filter(|(argument, _)| *argument == arguments[0]).map(|(_, it)| it);
        let name = match arguments[..] {
            [_, _, ..] => arguments.iter().map(|&argument| &self.names[argument]).join(" + "),
            _ if !batch.cluster.is_empty() && others().any(|it| !batch.may_belong_to(&it.origin.cluster)) => {
                format!("{shared} ({})", batch.cluster)
            }
            _ if batch.shares_folder || shared.steps().is_empty() => batch.location.to_string(),
            _ => shared.to_string(),
        };
        let (cluster, batches) = (batch.cluster.clone(), BTreeSet::from([self.keep(batch)]));
        self.groups.push(FileGroup { argument: arguments[0], name, members: Vec::new(), batches, cluster });
    }
}
