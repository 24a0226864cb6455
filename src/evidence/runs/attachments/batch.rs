//! Groups audit logs and dumps into a [`Batch`] for each cluster.
//!
//! Two clusters have objects of the same names, such as the namespace `kube-system`, but made them at different
//! times. So the creation times of the objects that two files share tell whether both are from one cluster.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use crate::evidence::attach::attachment::Creation;
use crate::input::{Location, Stamp};
use crate::model::Evidence;

/// How far a creation time may differ between a dump, which has whole seconds, and an audit log, which has the
/// end of the request.
const SAME_CREATION_SECONDS: i64 = 5;
/// Fewer objects than this with different times prove nothing, since a cluster recreates some objects under the
/// same name.
const MIN_DIFFERENT: usize = 3;
/// A batch is compared with this many others on either side of it, in the order of their paths.
const MAX_NEIGHBOURS: usize = 128;

/// When each object was made, by a hash of its name.
type CreationTimes = HashMap<u64, Creation, foldhash::fast::FixedState>;

/// The audit logs and dumps that are taken to be from one cluster.
#[derive(Debug, Clone)]
pub(crate) struct Batch {
    /// The indices of its attachments.
    pub members: Vec<usize>,
    /// The location of its first attachment.
    pub location: Location,
    /// The cluster's name, where a cloud's export gives one.
    pub cluster: String,
    /// Another cluster has files in the same folder, so the folder's name cannot serve as this run's name.
    pub shares_folder: bool,
    file_names: BTreeSet<String>,
    audited: CreationTimes,
    dumped: CreationTimes,
}

/// Of the objects that two sources both have, how many were made at the same time, and how many not.
#[derive(Default)]
struct Agreement {
    same: usize,
    different: usize,
    sizes: [usize; 2],
}

impl Agreement {
    /// `is_undated_different` says whether an object counts as different if neither has a time for it.
    fn between(a: &CreationTimes, b: &CreationTimes, tolerance: i64, is_undated_different: bool) -> Self {
        let (smaller, larger) = if a.len() <= b.len() { (a, b) } else { (b, a) };
        let mut agreement = Self { sizes: [smaller.len(), larger.len()], ..Self::default() };
        for (own, other) in smaller.iter().filter_map(|(object, own)| Some((own, larger.get(object)?))) {
            let has_other_uid = own.uid.zip(other.uid).is_some_and(|(a, b)| a != b);
            match (own.at, other.at) {
                (Some(a), Some(b))
                    if (a.as_second() - b.as_second()).abs() <= tolerance && !has_other_uid =>
                {
                    agreement.same += 1
                }
                (Some(_), Some(_)) => agreement.different += 1,
                (None, None) if is_undated_different => agreement.different += 1,
                _ => {}
            }
        }
        agreement
    }

    fn shows_two_clusters(&self) -> bool {
        let [smaller, larger] = self.sizes;
        self.different > self.same
            && (2 * self.different > larger
                || (self.different >= MIN_DIFFERENT && 4 * self.different >= smaller))
    }
}

impl Batch {
    pub fn new(
        index: usize,
        location: &Location,
        cluster: &str,
        evidence: Evidence,
        creations: Vec<(u64, Creation)>,
    ) -> Self {
        let creations = creations.into_iter().collect();
        let (audited, dumped) = if evidence == Evidence::Audit {
            (creations, CreationTimes::default())
        } else {
            (CreationTimes::default(), creations)
        };
        Self {
            members: vec![index],
            location: location.clone(),
            cluster: cluster.to_owned(),
            shares_folder: false,
            file_names: location.steps().pop().map(String::from).into_iter().collect(),
            audited,
            dumped,
        }
    }

    pub fn absorb(&mut self, mut other: Self) {
        self.members.append(&mut other.members);
        self.file_names.append(&mut other.file_names);
        if self.cluster.is_empty() {
            self.cluster = other.cluster;
        }
        for (own, others) in [(&mut self.audited, other.audited), (&mut self.dumped, other.dumped)] {
            others.into_iter().for_each(|(object, created)| _ = own.entry(object).or_insert(created));
        }
    }

    /// When the cluster was created, which is when its oldest object was.
    pub fn created_at(&self) -> Option<Stamp> {
        Stamp::from_instant(self.audited.values().chain(self.dumped.values()).filter_map(|it| it.at).min()?)
    }

    pub fn may_belong_to(&self, cluster: &str) -> bool {
        self.cluster.is_empty() || cluster.is_empty() || self.cluster.eq_ignore_ascii_case(cluster)
    }

    fn same_sources(&self, other: &Self) -> [Agreement; 2] {
        // Helm's list has no times. But a cluster has only one file of each name, so two `helm.json` are two
        // clusters.
        let share_a_file_name = !self.file_names.is_disjoint(&other.file_names);
        [
            Agreement::between(&self.audited, &other.audited, 0, false),
            Agreement::between(&self.dumped, &other.dumped, 0, share_a_file_name),
        ]
    }

    fn audit_with_dump(&self, other: &Self) -> [Agreement; 2] {
        [(&self.audited, &other.dumped), (&self.dumped, &other.audited)]
            .map(|(a, b)| Agreement::between(a, b, SAME_CREATION_SECONDS, false))
    }

    /// Whether the two batches' audit logs, or their dumps, are from different clusters.
    pub fn contradicts(&self, other: &Self) -> bool {
        !self.may_belong_to(&other.cluster)
            || self.same_sources(other).iter().any(Agreement::shows_two_clusters)
    }

    /// Like [`Self::contradicts`], but also compares an audit log with a dump, unless both are in one folder.
    pub fn is_from_another_cluster(&self, other: &Self) -> bool {
        let is_beside = || self.location.clone().parent() == other.location.clone().parent();
        self.contradicts(other)
            || (self.audit_with_dump(other).iter().any(Agreement::shows_two_clusters) && !is_beside())
    }

    /// Whether both batches have a file of the same name, and objects with the same times, as two dumps of one
    /// cluster do.
    pub fn repeats_a_file_of(&self, other: &Self) -> bool {
        !self.file_names.is_disjoint(&other.file_names)
            && self.same_sources(other).iter().any(|agreement| agreement.same > 0)
    }

    /// Whether both batches have the same file names, and their dumps have mostly the same objects.
    pub fn repeats_all_of(&self, other: &Self) -> bool {
        let Agreement { same, sizes: [_, larger], .. } =
            Agreement::between(&self.dumped, &other.dumped, 0, false);
        self.file_names == other.file_names && same > MIN_DIFFERENT && 2 * same > larger
    }

    fn shared_creations(&self, other: &Self) -> usize {
        self.same_sources(other)
            .iter()
            .chain(&self.audit_with_dump(other))
            .map(|agreement| agreement.same)
            .sum()
    }

    fn identifies_its_cluster(&self) -> bool {
        self.audited
            .values()
            .chain(self.dumped.values())
            .filter_map(|it| it.at)
            .nth(MIN_DIFFERENT - 1)
            .is_some()
    }
}

/// The words of a path, as `a` and `audit` in `a-audit.log`.
pub(crate) fn words(location: &Location) -> BTreeSet<String> {
    location.to_string().split(|c: char| !c.is_alphanumeric()).map(str::to_owned).collect()
}

/// Joins the batches for which `is_apart` is false. A batch that fits several joins the most similar one.
pub(crate) fn consolidate(mut batches: Vec<Batch>, is_apart: impl Fn(&Batch, &Batch) -> bool) -> Vec<Batch> {
    // A batch with few creation times fits any cluster. It is placed last, when each cluster has its batch.
    batches.sort_by_key(|batch| !batch.identifies_its_cluster());
    let sizes: HashMap<usize, usize> =
        batches.iter().map(|batch| (batch.members[0], batch.members.len())).collect();
    let mut joined: Vec<Batch> = Vec::new();
    for batch in batches {
        let place = joined.partition_point(|other| other.location <= batch.location);
        let nearest = place.saturating_sub(MAX_NEIGHBOURS)..joined.len().min(place + MAX_NEIGHBOURS);
        let fitting: Vec<usize> = nearest.filter(|&at| !is_apart(&joined[at], &batch)).collect();
        let closeness = |&at: &usize| {
            let shared_words = words(&joined[at].location).intersection(&words(&batch.location)).count();
            (joined[at].shared_creations(&batch), shared_words, Reverse(at))
        };
        match fitting[..] {
            [] => joined.insert(place, batch),
            [only] => joined[only].absorb(batch),
            _ => {
                let closest = fitting.into_iter().max_by_key(closeness).unwrap_or_default();
                joined[closest].absorb(batch)
            }
        }
    }
    // If several clusters remain, a batch that was joined in this folder shares the folder with the others.
    if joined.len() > 1 {
        joined
            .iter_mut()
            .filter(|batch| sizes[&batch.members[0]] < batch.members.len())
            .for_each(|batch| batch.shares_folder = true);
    }
    joined
}
