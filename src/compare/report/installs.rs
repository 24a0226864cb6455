//! When each component was installed and when it was ready, as an audit log shows it.

use std::time::Duration;

use hashbrown::HashSet;
use itertools::Itertools;

use crate::compare::case::Case;
use crate::model::{Kind, Object};

#[derive(Debug, Clone)]
pub(crate) struct Install {
    pub component: String,
    /// When its first object was made.
    pub at: Duration,
    pub readiness: Readiness,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Readiness {
    /// When the last of its workloads was first ready.
    At(Duration),
    /// One of its objects is not well at the end.
    Never,
    /// Something that the baseline requires of it is missing.
    Incomplete,
    /// It has no workload, or no source says when.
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
    let incomplete: HashSet<_> =
        absent.chain(gaps).filter_map(|(kind, subject)| case.components().of(kind, &subject)).collect();
    let made = case
        .run
        .iter()
        .flat_map(|run| &run.objects)
        .filter(|object| object.at.is_some() || object.health.is_some());
    let owned =
        made.filter_map(|object| Some((case.components().of(object.kind(), &object.id.subject())?, object)));
    let installs = owned.into_group_map().into_iter().filter_map(|(component, objects)| {
        let at = objects.iter().filter_map(|object| object.at).min()?;
        let readiness = readiness(&objects, incomplete.contains(&component));
        Some(Install { component: component.to_string(), at, readiness })
    });
    installs.sorted_by_key(|install| (install.at, install.component.clone())).collect()
}

fn readiness(objects: &[&Object], is_incomplete: bool) -> Readiness {
    if objects.iter().any(|object| object.health.as_ref().is_some_and(|health| !health.is_well())) {
        return Readiness::Never;
    }
    if is_incomplete {
        return Readiness::Incomplete;
    }
    let workloads = objects.iter().filter(|object| object.kind() == Kind::Workload);
    workloads.filter_map(|workload| workload.ready_at).max().map_or(Readiness::Unknown, Readiness::At)
}
