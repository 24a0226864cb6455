//! Finds the apiservers that are members of one cluster, where `--merge` does not say so.
//!
//! Two apiservers are members if one lists the other's address among the cluster's endpoints while both run, or
//! if they run at the same time and share a dump or an audit log. Clusters in CI often have the same addresses
//! at the same time. So apiservers in the nearest folder are joined first, and none are joined if there is more
//! than one way to do it.

use std::collections::BTreeSet;
use std::net::IpAddr;

use itertools::Itertools;

use super::logs::history::LogHistory;
use crate::evidence::log::messages::event::Event;
use crate::input::Stamp;

/// A member may have logged nothing for this many microseconds when another one lists it.
const LONGEST_SILENCE: i64 = 600_000_000;
/// Paths are cut at this depth.
const MAX_DEPTH: usize = 64;

/// What one log says about its apiserver's place in a cluster.
#[derive(Debug, Default)]
pub(super) struct Membership {
    address: Option<IpAddr>,
    /// The other apiservers that the log lists among the endpoints, each with the time.
    peers: Vec<(IpAddr, Stamp)>,
    span: Option<(Stamp, Stamp)>,
    /// This apiserver created `default/kubernetes`, which only one member of a cluster does.
    created_cluster: bool,
    /// The cluster's name in lower case, where a cloud's export gives one.
    cluster: String,
}

impl Membership {
    pub fn new(history: &LogHistory) -> Self {
        let summary = &history.summary;
        let events = |wanted| summary.events.iter().filter(move |(key, _)| key.event == wanted);
        // The line is `external host was not specified, using 192.0.2.10`.
        let address = events(Event::Starting)
            .find_map(|(_, seen)| seen.example.record.split_whitespace().find_map(|word| word.parse().ok()));
        let mut peers = Vec::new();
        for (key, seen) in events(Event::Peers) {
            let (endpoints, _) = key.subject_and_detail();
            let others = endpoints.split_whitespace().flat_map(str::parse).filter(|&it| Some(it) != address);
            peers.extend(others.cartesian_product(seen.exact().0.collect_vec()));
        }
        Self {
            address,
            peers,
            span: summary.coverage.span(),
            created_cluster: summary.has_service("default/kubernetes"),
            cluster: history.cluster.to_lowercase(),
        }
    }

    pub fn created_cluster(&self) -> bool {
        self.created_cluster
    }

    /// Whether the two cannot be members of one cluster. That holds for two copies of a log too.
    fn excludes(&self, other: &Self) -> bool {
        (self.created_cluster && other.created_cluster)
            || (self.address.is_some() && self.address == other.address)
            || (!self.cluster.is_empty() && !other.cluster.is_empty() && self.cluster != other.cluster)
    }

    /// Whether the two are known to be in different clusters. A mere lack of evidence that they are in one is
    /// not enough.
    pub fn is_surely_apart_from(&self, other: &Self) -> bool {
        let is_alone = |it: &Self| it.address.is_some() && it.peers.is_empty();
        self.excludes(other) || !self.runs_with(other, LONGEST_SILENCE) || (is_alone(self) && is_alone(other))
    }

    fn runs_at(&self, time: Stamp, silence: i64) -> bool {
        self.span.is_some_and(|(first, last)| time.since(first) >= 0 && time.since(last) <= silence)
    }

    fn runs_with(&self, other: &Self, silence: i64) -> bool {
        let begins_during = |a: &Self, b: &Self| a.span.is_some_and(|(first, _)| b.runs_at(first, silence));
        begins_during(self, other) || begins_during(other, self)
    }

    /// Whether this log lists `other` as a peer while `other` runs. This log's own address must be known, or
    /// the listed address could be its own.
    fn lists(&self, other: &Self, silence: i64) -> bool {
        self.address.is_some()
            && self.peers.iter().any(|&(peer, at)| Some(peer) == other.address && other.runs_at(at, silence))
    }
}

/// One apiserver, or several that are already known to be one cluster.
pub(super) struct Candidate<'a> {
    /// The caller's index for it. A joined candidate has those of all its parts.
    pub indices: Vec<usize>,
    pub members: Vec<&'a Membership>,
    /// The steps of its first log's path.
    pub path: Vec<String>,
    /// The dumps and audit logs that it shares with other candidates, by their index.
    pub shared: BTreeSet<usize>,
}

impl Candidate<'_> {
    fn any_pair(&self, other: &Self, test: impl Fn(&Membership, &Membership) -> bool) -> bool {
        self.members.iter().any(|a| other.members.iter().any(|b| test(a, b)))
    }

    fn may_have_peers(&self) -> bool {
        !self.shared.is_empty() || self.members.iter().any(|member| !member.peers.is_empty())
    }

    fn is_linked_to(&self, other: &Self, silence: i64) -> bool {
        self.any_pair(other, |a, b| a.lists(b, silence) || b.lists(a, silence))
            || (!self.shared.is_disjoint(&other.shared)
                && self.any_pair(other, |a, b| a.runs_with(b, silence)))
    }
}

/// Returns the indices of each cluster's candidates. `have_other_objects` says whether the dumps or audit logs
/// of two candidates are from different clusters.
pub(super) fn clusters(
    candidates: Vec<Candidate<'_>>,
    have_other_objects: impl Fn(usize, usize) -> bool,
) -> Vec<Vec<usize>> {
    let depth = candidates.iter().map(|it| it.path.len().min(MAX_DEPTH)).max().unwrap_or_default();
    let mut clusters = candidates;
    let conflict = |a: &Candidate<'_>, b: &Candidate<'_>| {
        a.any_pair(b, Membership::excludes)
            || a.indices.iter().any(|&a| b.indices.iter().any(|&b| have_other_objects(a, b)))
    };
    // From the deepest folders up. A level at which no folders come together has nothing new to join.
    let mut folders_before = None;
    for depth in (0..=depth).rev() {
        let folder = |it: &Candidate<'_>| it.path.iter().take(depth).cloned().collect_vec();
        let mut folders = clusters.into_iter().into_group_map_by(folder).into_values().collect_vec();
        if folders_before.replace(folders.len()) != Some(folders.len()) {
            // Members that were logging at the time are joined first, and then those that may have been silent.
            for silence in [0, LONGEST_SILENCE] {
                folders = folders.into_iter().map(|folder| join(folder, silence, &conflict)).collect();
            }
        }
        clusters = folders.into_iter().flatten().collect();
    }
    clusters.into_iter().map(|it| it.indices.into_iter().sorted().collect_vec()).sorted().collect()
}

/// Joins each set of linked clusters, unless two in the set conflict.
fn join<'a>(
    mut rest: Vec<Candidate<'a>>,
    silence: i64,
    conflict: &impl Fn(&Candidate<'a>, &Candidate<'a>) -> bool,
) -> Vec<Candidate<'a>> {
    let mut joined = Vec::new();
    while let Some(first) = rest.iter().rposition(|it| it.may_have_peers()) {
        let (mut linked, mut searched) = (vec![rest.swap_remove(first)], 0);
        while let Some(one) = linked.get(searched) {
            let is_linked = |it: &mut Candidate<'a>| one.is_linked_to(it, silence) && !conflict(one, it);
            let found = rest.extract_if(.., is_linked).collect_vec();
            linked.extend(found);
            searched += 1;
        }
        if linked.iter().tuple_combinations().any(|(a, b)| conflict(a, b)) {
            joined.extend(linked);
            continue;
        }
        joined.extend(linked.into_iter().reduce(|mut all, one| {
            all.members.extend(one.members);
            all.shared.extend(one.shared);
            all.indices.extend(one.indices);
            all
        }));
    }
    joined.extend(rest);
    joined
}
