//! Divides the runs into groups. Healthy runs with the same milestones and objects form a group, unless they look
//! like another group with a fault.

use std::cmp::Reverse;

use hashbrown::HashSet;
use itertools::Itertools;

use super::difference::GroupContrast;
use super::inventories::{ContentId, Inventories, only_in};
use super::naming::common_words;
use crate::model::thresholds::{GROUP_RUNS, OUTNUMBERED, VARIANT_COMPONENTS};
use crate::model::{Kind, Scope};

/// Healthy runs that have the same milestones and objects.
pub(super) struct AlikeRuns {
    pub runs: Vec<usize>,
    /// The milestones and objects of each of these runs, sorted.
    pub contents: Vec<ContentId>,
}

pub(super) struct FleetGrouping<'a> {
    inventories: &'a Inventories<'a>,
    /// The short name of each run's cluster.
    clusters: &'a [&'a str],
    /// The largest group is first. There is no group if no two healthy runs are alike.
    pub groups: Vec<AlikeRuns>,
    /// If most clusters have something that hardly any other has, such as a tenant's services, those things are
    /// not compared.
    pub ignored: HashSet<ContentId>,
}

/// The fewest runs that make a group, if the largest set of alike runs has `largest`. In a small fleet two are
/// enough.
pub(super) fn fewest_in_group(largest: usize) -> usize {
    if largest > 2 * GROUP_RUNS { GROUP_RUNS } else { 2 }
}

impl<'a> FleetGrouping<'a> {
    pub fn new(inventories: &'a Inventories<'a>, clusters: &'a [&'a str], healthy: &[usize]) -> Self {
        let mut grouping = Self { inventories, clusters, groups: Vec::new(), ignored: HashSet::new() };
        let mut alike = grouping.alike(healthy);
        // With only two clusters, there is no telling whether one has something extra or the other has lost it.
        if healthy.len() > 2 && alike.iter().map(|alike| alike.runs.len()).sum::<usize>() * 2 <= healthy.len()
        {
            let holders = (0..clusters.len()).flat_map(|run| inventories.in_run(run)).copied().counts();
            let rare = holders.into_iter().filter(|(_, holders)| *holders < fewest_in_group(healthy.len()));
            grouping.ignored =
                rare.map(|(id, _)| id).filter(|&id| inventories.component(id).is_some()).collect();
            alike = grouping.alike(healthy);
        }
        for group in alike {
            if !grouping.groups.iter().any(|larger| grouping.is_faulty_copy(&group, larger)) {
                grouping.groups.push(group);
            }
        }
        grouping
    }

    /// The sets of alike runs that are large enough to be a group, the largest first. A rare variant of a larger
    /// set is left out.
    fn alike(&self, runs: &[usize]) -> Vec<AlikeRuns> {
        let compared = |run: &usize| {
            self.inventories
                .in_run(*run)
                .iter()
                .copied()
                .filter(|id| !self.ignored.contains(id))
                .collect_vec()
        };
        let sets = runs.iter().copied().into_group_map_by(compared).into_iter();
        let mut sets = sets.map(|(contents, runs)| AlikeRuns { runs, contents }).collect_vec();
        sets.sort_by_key(|set| (Reverse(set.runs.len()), set.runs[0]));
        let fewest = fewest_in_group(sets.first().map_or(0, |set| set.runs.len()));
        sets.retain(|set| set.runs.len() >= fewest);
        let is_rare_variant = |set: &AlikeRuns, larger: &AlikeRuns| {
            set.runs.len() * OUTNUMBERED <= larger.runs.len()
                && self.components_apart(set, larger) <= VARIANT_COMPONENTS
        };
        let mut kept: Vec<AlikeRuns> = Vec::new();
        for set in sets {
            if !kept.iter().any(|larger| is_rare_variant(&set, larger)) {
                kept.push(set);
            }
        }
        kept
    }

    fn components_apart(&self, a: &AlikeRuns, b: &AlikeRuns) -> usize {
        let differing = only_in(&a.contents, &b.contents).chain(only_in(&b.contents, &a.contents));
        differing.map(|id| self.inventories.component(id)).unique().count()
    }

    /// Whether `group` is the same as `larger` except that it lacks a plugin, a part of an add-on or a source.
    /// Such runs have a fault, and are no group of their own.
    fn is_faulty_copy(&self, group: &AlikeRuns, larger: &AlikeRuns) -> bool {
        if group.runs.len() >= larger.runs.len()
            || only_in(&group.contents, &larger.contents).next().is_some()
        {
            return false;
        }
        let lacked = GroupContrast::new(self.inventories, group, larger).lacks;
        self.has_enough_runs_against(larger, group)
            && lacked.add_ons.is_empty()
            && lacked.parts.iter().map(|&id| self.inventories.component(id)).unique().count()
                <= VARIANT_COMPONENTS
    }

    /// Whether `other` has enough runs to suggest that `group` is faulty: at least as many as `group`. If the
    /// clusters' names tell the groups apart, as `edge-01` and `storage-01` do, it takes twice as many.
    fn has_enough_runs_against(&self, other: &AlikeRuns, group: &AlikeRuns) -> bool {
        let name = |runs: &mut dyn Iterator<Item = &usize>| common_words(runs.map(|&run| self.clusters[run]));
        let own = name(&mut group.runs.iter());
        let is_named_apart = own.is_some() && own != name(&mut group.runs.iter().chain(&other.runs));
        other.runs.len() >= group.runs.len() * if is_named_apart { 2 } else { 1 }
    }

    /// The index of a group that has everything that this one has and more, so that this one may have lost
    /// add-ons.
    pub fn superset_group(&self, group: &AlikeRuns) -> Option<usize> {
        let total: usize = self.groups.iter().map(|group| group.runs.len()).sum();
        let is_usual_plugin = |id: &ContentId| {
            let holders = self.groups.iter().filter(|group| group.contents.binary_search(id).is_ok());
            matches!(self.inventories.content(*id).kind, Kind::Admission | Kind::Api)
                && holders.map(|group| group.runs.len()).sum::<usize>() * 2 > total
        };
        self.groups.iter().position(|other| {
            let difference = GroupContrast::new(self.inventories, group, other);
            let only_lacks = difference.has.is_empty() && !difference.lacks.is_empty();
            (only_lacks && self.has_enough_runs_against(other, group))
                || difference.lacks.parts.iter().any(is_usual_plugin)
        })
    }

    /// The index of the group from which a run differs least, counting only what a run of its scope can show.
    pub fn nearest(&self, run: usize, scope: Scope) -> usize {
        let own = self.inventories.in_run(run);
        let is_shown =
            |id: &ContentId| self.inventories.content(*id).could_show_in(&self.inventories.runs[run], scope);
        // If two groups differ only in their sources, the run belongs to the one that has the same sources.
        let distance = |group: &AlikeRuns| {
            let differing = || only_in(own, &group.contents).chain(only_in(&group.contents, own));
            (differing().filter(is_shown).count(), differing().count())
        };
        self.groups.iter().map(distance).position_min().unwrap_or_default()
    }
}
