//! Learns what exists at the end of healthy runs, and where their sources were blind.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::generated::patterns_for;
use crate::baseline::format::attributes::Attributes;
use crate::baseline::format::objects::{Expected, NotSeen};
use crate::baseline::{Baseline, Entry};
use crate::model::{Components, Kind, Object, Reach, Run, View, WorkloadType};
use crate::words;

/// Returns what a person should know of it.
pub(super) fn learn(runs: &[&Run], components: &Components, baseline: &mut Baseline) -> Vec<String> {
    let patterns = patterns_for(
        runs.iter().map(|run| run.objects.iter().map(|object| object.subject.as_str()).collect()),
    );
    let mut seen = BTreeMap::<(Kind, &str), Vec<(usize, &Object)>>::new();
    for (index, run) in runs.iter().enumerate() {
        for object in &run.objects {
            let subject = patterns.get(object.subject.as_str()).unwrap_or(&object.subject);
            seen.entry((object.kind, subject)).or_default().push((index, object));
        }
    }

    let (mut optional, mut unready, mut varying) = (Vec::new(), Vec::new(), Vec::new());
    for ((kind, subject), seen) in seen {
        let objects = seen.iter().map(|(_, object)| *object).collect_vec();
        let (first, thing) = (objects[0], format!("{kind} {subject}"));
        let lacks = |(index, run): (usize, &&Run)| {
            !seen.iter().any(|(own, _)| *own == index) && run.sight.shows(kind, first.workload, subject)
        };
        let sick =
            objects.iter().filter_map(|object| object.health.as_ref()).find(|health| !health.is_well());
        unready.extend(sick.map(|health| format!("{thing} ({health})")));
        // A Job is an object only when it has failed, which no run is required to repeat.
        if runs.iter().enumerate().any(lacks) || first.workload == Some(WorkloadType::Job) {
            baseline.optional.lists.insert(Entry::new(kind, subject));
            optional.push(thing);
            continue;
        }
        let attributes = Attributes::common_to(&objects);
        let differs =
            |name| objects.iter().filter_map(|object| object.attributes.get(name)).dedup().count() > 1;
        varying.extend(
            first.attributes.keys().filter(|&name| differs(name)).map(|name| format!("{name} of {thing}")),
        );
        let component = &components.name_of(kind, &first.subject);
        baseline.objects.insert(Expected { component, kind, subject, attributes: &attributes });
    }
    if runs.iter().any(|run| !run.objects.is_empty()) {
        baseline.not_seen = not_seen(runs);
    }

    let notes = [
        ("not required to be ready, since it was not in every run", unready),
        ("optional, since only some runs have it", optional),
        ("judged loosely or not at all, since it differs between the runs", varying),
    ];
    let notes = notes.into_iter().filter(|(_, things)| !things.is_empty());
    notes.map(|(why, things)| format!("{why}: {}", words::some(things, 20))).collect()
}

/// What none of the runs would have shown.
fn not_seen(runs: &[&Run]) -> NotSeen {
    let (mut not_seen, mut limits) = (NotSeen::default(), Vec::new());
    for (kind, workload) in View::sorts() {
        let views = runs
            .iter()
            .flat_map(|run| &run.sight.0)
            .filter(|view| (view.kind, view.workload) == (kind, workload));
        if views.clone().any(|view| view.reach == Reach::ALL) {
            continue;
        }
        let namespaces = views.filter_map(|view| match &view.reach {
            Reach::Only(namespaces) => Some(namespaces),
            Reach::AllBut(_) => None,
        });
        let namespaces: BTreeSet<_> = namespaces.flatten().cloned().collect();
        match workload {
            // Releases show only where there are some, which says nothing of where the rest was seen.
            _ if !namespaces.is_empty() && kind != Kind::Release => limits.push(namespaces),
            Some(workload) => _ = not_seen.workloads.insert(workload),
            None => _ = not_seen.kinds.insert(kind),
        }
    }
    not_seen.outside = limits.into_iter().reduce(|a, b| &a & &b).unwrap_or_default();
    not_seen
}
