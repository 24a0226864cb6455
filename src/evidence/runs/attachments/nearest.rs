//! Assigns each audit log and dump under one argument to the logs with which it shares the nearest folder.
//!
//! For example, `a/objects/all.yaml` belongs to `a/pods/x/0.log`, and not to `b/0.log`.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::batch;
use super::batch::Batch;
use crate::input::{Location, Stamp};

/// Paths are cut at this depth, since a name in an archive can have any number of folders.
const MAX_DEPTH: usize = 64;
/// A dump's times are rounded down to a second.
const SECOND: i64 = 1_000_000;

/// What is known of an apiserver's log.
pub(crate) struct LogInfo<'a> {
    pub files: &'a [Location],
    pub cluster: &'a str,
    pub span: Option<(Stamp, Stamp)>,
    /// The log shows its cluster being created.
    pub created_cluster: bool,
}

#[derive(Default)]
pub(crate) struct Placement {
    pub batches: Vec<Batch>,
    /// The batches of each log, as indices. HA members share them.
    pub batches_by_log: Vec<BTreeSet<usize>>,
    /// The batches that lie near logs, but are from other clusters.
    pub other_clusters: Vec<Batch>,
    /// The batches that have no log near them.
    pub without_log: Vec<Batch>,
}

/// A folder, an archive or a file.
#[derive(Default)]
struct FolderNode {
    children: BTreeMap<String, FolderNode>,
    logs: Vec<usize>,
    batches: Vec<Batch>,
}

impl FolderNode {
    fn at(&mut self, location: &Location) -> &mut Self {
        let steps = location.steps().into_iter().take(MAX_DEPTH);
        steps.fold(self, |node, step| node.children.entry(step.into_owned()).or_default())
    }
}

pub(crate) fn place(logs: &[LogInfo<'_>], batches: Vec<Batch>) -> Placement {
    let mut placement =
        Placement { batches_by_log: vec![BTreeSet::new(); logs.len()], ..Placement::default() };
    if batches.is_empty() {
        return placement;
    }
    let mut root = FolderNode::default();
    for (index, log) in logs.iter().enumerate() {
        log.files.iter().for_each(|file| root.at(file).logs.push(index));
    }
    for batch in batches {
        root.at(&batch.location.clone()).batches.push(batch);
    }
    placement.without_log = placement.place_below(root, logs).batches;
    placement
}

impl Placement {
    /// Returns the node with all the logs below it, and the batches that have no log near them yet.
    fn place_below(&mut self, mut node: FolderNode, logs: &[LogInfo<'_>]) -> FolderNode {
        for child in std::mem::take(&mut node.children).into_values() {
            let child = self.place_below(child, logs);
            node.logs.extend(child.logs);
            node.batches.extend(child.batches);
        }
        // With no log, each of a cluster's nightly dumps is a run. If they were joined, an older dump would
        // hide a deletion.
        let is_apart =
            |a: &Batch, b: &Batch| a.is_from_another_cluster(b) || (logs.is_empty() && a.repeats_all_of(b));
        node.batches = batch::consolidate(node.batches, is_apart);
        if !node.logs.is_empty() && !node.batches.is_empty() {
            self.assign(std::mem::take(&mut node.batches), &node.logs, logs);
        }
        node
    }

    fn assign(&mut self, batches: Vec<Batch>, near: &[usize], logs: &[LogInfo<'_>]) {
        let candidates = batches.iter().map(CandidateBatch::new).collect_vec();
        let mut assigned_logs = vec![Vec::new(); batches.len()];
        let conflicts = |log: usize, batch: &Batch| {
            self.batches_by_log[log].iter().any(|&own| self.batches[own].is_from_another_cluster(batch))
        };
        // A folder is taken for one cluster's unless its files show that there are several.
        let mut creation_times =
            near.iter().filter(|&&log| logs[log].created_cluster).map(|&log| logs[log].span.map(|it| it.0));
        let is_one_cluster = creation_times.all_equal()
            && matches!(&batches[..], [only] if !near.iter().any(|&log| conflicts(log, only)));
        for &log in near.iter().unique() {
            let chosen = match is_one_cluster {
                true => batches[0].may_belong_to(logs[log].cluster).then_some(0),
                false => choose(&logs[log], &candidates).filter(|&at| !conflicts(log, &batches[at])),
            };
            chosen.into_iter().for_each(|at| assigned_logs[at].push(log));
        }
        for (batch, assigned_logs) in batches.into_iter().zip(assigned_logs) {
            assigned_logs.iter().for_each(|&log| _ = self.batches_by_log[log].insert(self.batches.len()));
            if assigned_logs.is_empty() { self.other_clusters.push(batch) } else { self.batches.push(batch) }
        }
    }
}

/// One of the batches in a folder, with what is compared for each log.
struct CandidateBatch<'a> {
    batch: &'a Batch,
    words: BTreeSet<String>,
    created_at: Option<Stamp>,
}

impl<'a> CandidateBatch<'a> {
    fn new(batch: &'a Batch) -> Self {
        Self { batch, words: batch::words(&batch.location), created_at: batch.created_at() }
    }
}

/// Chooses among several clusters' batches. A log takes the batch whose path is most like its own, or else the
/// one whose cluster was created while the log was written.
fn choose(log: &LogInfo<'_>, candidates: &[CandidateBatch<'_>]) -> Option<usize> {
    let possible = candidates.iter().positions(|candidate| candidate.batch.may_belong_to(log.cluster));
    let words = batch::words(&log.files[0]);
    let named = possible.max_set_by_key(|&at| candidates[at].words.intersection(&words).count());
    if let [only] = named[..]
        && (candidates.len() > 1 || !log.cluster.is_empty() && !candidates[only].batch.cluster.is_empty())
    {
        return Some(only);
    }
    let (first, last) = log.span?;
    let wait = |at: usize| {
        let created_at = candidates[at].created_at?;
        (created_at.since(first) >= -SECOND && last.since(created_at) >= 0)
            .then(|| (created_at.since(first), at))
    };
    named.into_iter().filter_map(wait).min().map(|(_, at)| at)
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;
    use crate::evidence::attach::attachment::Creation;
    use crate::model::Evidence;

    /// Takes paths with the hour at which their cluster was made. Gives each log, and then each batch
    /// without one, with its attachments. A name with `.log` and no `audit` is a log.
    fn placed(files: &[(&str, i64)]) -> Vec<String> {
        let is_log = |path: &str| path.ends_with(".log") && !path.contains("audit");
        let time = |hour: i64, second: i64| Timestamp::from_second(hour * 3600 + second).unwrap();
        let locations = files.iter().map(|(path, _)| Location::new(path)).collect_vec();
        let (mut logs, mut batches) = (Vec::new(), Vec::new());
        for (index, &(path, hour)) in files.iter().enumerate() {
            if is_log(path) {
                let span = Stamp::from_instant(time(hour, 0)).zip(Stamp::from_instant(time(hour, 600)));
                logs.push(LogInfo {
                    files: &locations[index..=index],
                    cluster: "",
                    span,
                    created_cluster: false,
                });
                continue;
            }
            let evidence = if path.contains("audit") { Evidence::Audit } else { Evidence::Objects };
            let creations: Vec<_> = match path {
                _ if path.contains("helm") => vec![(100, None)],
                _ if path.contains("member") => vec![(200, Some(time(hour, 9)))],
                _ => (0..10).map(|object| (object, Some(time(hour, 5)))).collect(),
            };
            batches.push(Batch::new(
                index,
                &locations[index],
                "",
                evidence,
                creations.into_iter().map(|(id, at)| (id, Creation { at, uid: None })).collect(),
            ));
        }
        let placement = place(&logs, batches);
        let names = |batch: &Batch| batch.members.iter().map(|&at| files[at].0).sorted().join(" ");
        let with_logs = logs.iter().zip(&placement.batches_by_log).map(|(log, own)| {
            format!("{}: {}", log.files[0], own.iter().map(|&at| names(&placement.batches[at])).join(" "))
        });
        with_logs.chain(placement.other_clusters.iter().chain(&placement.without_log).map(names)).collect()
    }

    #[test]
    fn the_nearest_folder_decides() {
        assert_eq!(
            placed(&[
                ("a/pods/x/0.log", 1),
                ("a/objects/all.yaml", 1),
                ("b/0.log", 2),
                ("b/audit.log", 2),
                ("c/0.log", 3)
            ]),
            ["a/pods/x/0.log: a/objects/all.yaml", "b/0.log: b/audit.log", "c/0.log: "]
        );
    }

    #[test]
    fn members_share_what_lies_above_them() {
        assert_eq!(
            placed(&[("n1/0.log", 1), ("n1/audit.log", 1), ("n2/0.log", 1), ("all.yaml", 1)]),
            ["n1/0.log: n1/audit.log all.yaml", "n2/0.log: all.yaml"]
        );
    }

    #[test]
    fn without_a_log_each_cluster_is_one_batch() {
        assert_eq!(
            placed(&[
                ("a/audit.log", 1),
                ("a/n2/member-audit.log", 1),
                ("a/x/all.yaml", 1),
                ("b/audit.log", 2),
                ("c/all.yaml", 3)
            ]),
            ["a/audit.log a/n2/member-audit.log a/x/all.yaml", "b/audit.log", "c/all.yaml"]
        );
        assert_eq!(placed(&[("a/helm.json", 1), ("b/helm.json", 2)]), ["a/helm.json", "b/helm.json"]);
    }

    #[test]
    fn each_dump_of_one_cluster_is_a_run() {
        assert_eq!(placed(&[("mon/all.yaml", 1), ("tue/all.yaml", 1)]), ["mon/all.yaml", "tue/all.yaml"]);
    }

    #[test]
    fn a_run_that_lost_its_log_does_not_join_its_neighbour() {
        assert_eq!(
            placed(&[("a/0.log", 1), ("a/all.yaml", 1), ("b/0.log", 2), ("c/all.yaml", 3)]),
            ["a/0.log: a/all.yaml", "b/0.log: ", "c/all.yaml"]
        );
        assert_eq!(
            placed(&[("a/0.log", 1), ("a/all.yaml", 1), ("b/audit.log", 2)]),
            ["a/0.log: a/all.yaml", "b/audit.log"]
        );
        assert_eq!(
            placed(&[("a/0.log", 1), ("b/all.yaml", 2), ("c/all.yaml", 3)]),
            ["a/0.log: ", "b/all.yaml", "c/all.yaml"]
        );
    }

    #[test]
    fn in_one_folder_names_and_times_pair_the_runs() {
        assert_eq!(
            placed(&[
                ("x.log", 9),
                ("y.log", 9),
                ("x-helm.json", 1),
                ("y-helm.json", 2),
                ("x.yaml", 1),
                ("y.yaml", 2)
            ]),
            ["x.log: x-helm.json x.yaml", "y.log: y-helm.json y.yaml"]
        );
        assert_eq!(
            placed(&[("p.log", 2), ("q.log", 1), ("x.yaml", 1), ("y.yaml", 2)]),
            ["p.log: y.yaml", "q.log: x.yaml"]
        );
    }
}
