//! How one group differs from another.

use hashbrown::HashSet;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::grouping::AlikeRuns;
use super::inventories::{ContentId, Inventories, only_in};
use crate::kubernetes::{Component, Release};
use crate::model::{Kind, Run, words};

/// What a group has and lacks compared with another, as far as the sources of both can show. If their Kubernetes
/// releases differ, plugins, APIs and flags are left out.
pub(super) struct GroupContrast {
    pub has: OnlyInGroup,
    pub lacks: OnlyInGroup,
}

/// What only one of two groups has.
pub(super) struct OnlyInGroup {
    /// The add-ons of which the other group has nothing.
    pub add_ons: Vec<Component>,
    /// Plugins, APIs, and parts of add-ons that both have.
    pub parts: Vec<ContentId>,
}

/// A group's differences from the largest group, in words.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub(crate) struct GroupDifference {
    /// What this group has and the largest group lacks: a whole add-on by its name, or else as `admission plugin
    /// AlwaysPullImages`.
    pub has: Vec<String>,
    /// What this group lacks and the largest group has.
    pub lacks: Vec<String>,
}

impl GroupContrast {
    pub fn new(inventories: &Inventories<'_>, group: &AlikeRuns, other: &AlikeRuns) -> Self {
        Self {
            has: OnlyInGroup::new(inventories, group, other),
            lacks: OnlyInGroup::new(inventories, other, group),
        }
    }
}

impl OnlyInGroup {
    fn new(inventories: &Inventories<'_>, group: &AlikeRuns, other: &AlikeRuns) -> Self {
        let [release, other_release] = [group, other].map(|side| inventories.runs[side.runs[0]].release());
        let is_same_release = release.map(Release::series) == other_release.map(Release::series);
        let is_compared = |id: &ContentId| match inventories.content(*id).kind {
            Kind::Version => false,
            Kind::Admission | Kind::Api | Kind::Flag if !is_same_release => false,
            _ => inventories.could_show(other.runs[0], *id),
        };
        let shared: HashSet<_> = other.contents.iter().filter_map(|&id| inventories.component(id)).collect();
        let mut only_in_group = Self { add_ons: Vec::new(), parts: Vec::new() };
        for id in only_in(&group.contents, &other.contents).filter(is_compared) {
            match inventories.component(id).filter(|component| !shared.contains(component)) {
                Some(add_on) if only_in_group.add_ons.contains(&add_on) => {}
                Some(add_on) => only_in_group.add_ons.push(add_on),
                None => only_in_group.parts.push(id),
            }
        }
        only_in_group
    }

    pub fn is_empty(&self) -> bool {
        self.add_ons.is_empty() && self.parts.is_empty()
    }

    /// Plugins and APIs come first, since a list may be cut short.
    pub fn names(&self, inventories: &Inventories<'_>) -> Vec<String> {
        let parts = self.parts.iter().map(|&id| inventories.content(id)).sorted();
        let (settings, parts): (Vec<_>, Vec<_>) =
            parts.partition(|part| matches!(part.kind, Kind::Admission | Kind::Api));
        let [settings, parts] = [settings, parts].map(|list| {
            list.into_iter().map(|part| format!("{} {}", part.kind.noun(), part.subject)).collect_vec()
        });
        settings
            .into_iter()
            .chain(self.add_ons.iter().map(Component::to_string))
            .chain(parts)
            .unique()
            .collect()
    }
}

impl GroupDifference {
    pub(super) fn new(inventories: &Inventories<'_>, group: &AlikeRuns, largest: &AlikeRuns) -> Self {
        let names = |group: &AlikeRuns, other: &AlikeRuns| {
            let [run, other_run] = [group, other].map(|side| &inventories.runs[side.runs[0]]);
            let mut names = OnlyInGroup::new(inventories, group, other).names(inventories);
            names.splice(..0, release_and_sources(run, other_run));
            names
        };
        Self { has: names(group, largest), lacks: names(largest, group) }
    }

    /// `has Rook; lacks admission plugin NodeRestriction`, with at most `most` names in each list.
    pub fn summary(&self, most: usize) -> String {
        let lists = [("has", &self.has), ("lacks", &self.lacks)];
        let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
        lists.map(|(verb, names)| format!("{verb} {}", words::some(names, most))).join("; ")
    }
}

/// The run's release and its plugins, if the other run has another release, and the sources that the other lacks.
fn release_and_sources(run: &Run, other: &Run) -> Vec<String> {
    let [series, other_series] = [run, other].map(|run| run.release().map(Release::series));
    let mut names = Vec::new();
    if let Some((major, minor)) = series.filter(|_| series != other_series) {
        names.push(format!("Kubernetes {major}.{minor}"));
        let plugins = run.milestones_of(Kind::Admission).flat_map(|chain| chain.values()).unique();
        let plugins = plugins.filter(|plugin| other.can_show(Kind::Admission) && !other.loads(plugin));
        names.extend(plugins.map(|plugin| format!("{} {plugin}", Kind::Admission.noun())));
    }
    let sources = run.evidence.iter().filter(|source| !other.evidence.contains(source));
    names.extend(sources.map(|source| format!("the source `{source}`")));
    names
}
