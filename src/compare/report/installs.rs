//! When each component was installed and when it was ready, and the phases in between.

use std::time::Duration;

use hashbrown::HashSet;
use itertools::Itertools;

use crate::compare::case::Case;
use crate::model::{Kind, Link, Object, Startup};

#[derive(Debug, Clone)]
pub(crate) struct Install {
    pub component: String,
    /// When its first object was made.
    pub at: Duration,
    pub readiness: Readiness,
    /// The component's longest startup, and its startups on the critical chain, which are marked `true`.
    pub startups: Vec<(Startup, bool)>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Readiness {
    /// When the last of its workloads was first ready.
    At(Duration),
    /// One of its objects is not well at the end.
    Never,
    /// Something that the baseline requires of it is missing.
    Incomplete,
    /// The component has no workload, or no source says when.
    Unknown,
}

/// In the order in which they began.
pub(in crate::compare) fn installs(case: &Case<'_>) -> Vec<Install> {
    let absent = case.objects.missing.iter().map(|id| (id.kind.listed_as(), id.subject()));
    let gaps = case
        .aligned
        .gaps
        .iter()
        .filter(|gap| gap.kind.is_timed())
        .map(|gap| (gap.kind, gap.subject.to_owned()));
    let incomplete: HashSet<_> = absent
        .chain(gaps)
        .filter_map(|(kind, subject)| Some(case.components().component_of(kind, &subject)?.to_string()))
        .collect();
    let made = case
        .run
        .iter()
        .flat_map(|run| &run.objects)
        .filter(|object| object.at.is_some() || object.health.is_some());
    let owned = made.filter_map(|object| {
        Some((case.components().component_of(object.kind(), &object.id.subject())?, object))
    });
    let mut objects = owned.map(|(component, object)| (component.to_string(), object)).into_group_map();
    let Some(run) = case.run else { return Vec::new() };
    let chain: HashSet<_> =
        run.startups.critical_chain().iter().filter_map(Link::startup).map(|it| &it.id).collect();
    let mut startups = run.startups.exact().into_group_map_by(|startup| startup.component(case.components()));
    let names = objects.keys().chain(startups.keys()).cloned().sorted().dedup().collect_vec();
    let installs = names.into_iter().filter_map(|component| {
        let objects = objects.remove(&component).unwrap_or_default();
        let startups = startups.remove(&component).unwrap_or_default();
        let at = objects.iter().filter_map(|it| it.at).chain(startups.iter().map(|it| it.created)).min()?;
        let readiness = readiness(&objects, &startups, incomplete.contains(&component));
        let longest = startups.iter().max_by_key(|it| it.took()).map(|it| &it.id);
        let drawn = startups.iter().filter(|it| chain.contains(&it.id) || Some(&it.id) == longest);
        let startups = drawn.map(|&it| (it.clone(), chain.contains(&it.id))).collect();
        Some(Install { component, at, readiness, startups })
    });
    installs.sorted_by_key(|install| install.at).collect()
}

fn readiness(objects: &[&Object], startups: &[&Startup], is_incomplete: bool) -> Readiness {
    if objects.iter().any(|object| object.health.as_ref().is_some_and(|health| !health.is_well())) {
        return Readiness::Never;
    }
    if is_incomplete {
        return Readiness::Incomplete;
    }
    let workloads = objects.iter().filter(|object| object.kind() == Kind::Workload);
    let times = workloads.filter_map(|workload| workload.ready_at).chain(startups.iter().map(|it| it.ready));
    times.max().map_or(Readiness::Unknown, Readiness::At)
}
