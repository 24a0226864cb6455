//! Learns what exists at the end of healthy runs, and where their sources were blind.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use strum::VariantArray;

use super::generated::patterns_for;
use crate::baseline::format::attributes::Attributes;
use crate::baseline::format::objects::{Expected, NotSeen};
use crate::baseline::{Baseline, Entry};
use crate::model::{Attribute, Components, Health, Kind, Object, Reach, Run, View, WorkloadType};
use crate::words;

/// Returns what a person should know of it.
pub(super) fn learn(
    runs: &[&Run],
    components: &Components,
    writes_faults_as_known: bool,
    baseline: &mut Baseline,
) -> Vec<String> {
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

    let (mut optional, mut unready, mut idle, mut varying) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for ((kind, subject), seen) in seen {
        let objects = seen.iter().map(|(_, object)| *object).collect_vec();
        let (first, thing) = (objects[0], format!("{kind} {subject}"));
        let lacks = |(index, run): (usize, &&Run)| {
            !seen.iter().any(|(own, _)| *own == index) && run.sight.shows(kind, first.workload, subject)
        };
        let sick =
            objects.iter().filter_map(|object| object.health.as_ref()).find(|health| !health.is_well());
        // A Job is an object only when it has failed, which no run is required to repeat.
        let is_job = first.workload == Some(WorkloadType::Job);
        let is_known_fault = sick.is_some() && writes_faults_as_known;
        if is_job || runs.iter().enumerate().any(lacks) {
            baseline.optional.lists.insert(Entry::new(kind, subject));
            optional.extend((!is_job).then(|| thing.clone()));
            if !is_known_fault {
                continue;
            }
        }
        let mut attributes = common_attributes(&objects);
        let is_ever = |health| objects.iter().any(|object| object.health.as_ref() == Some(&health));
        if let Some(health) = sick {
            attributes.0.insert(Attribute::Ready, (!is_known_fault).to_string());
            unready.push(format!("{thing} ({health})"));
        } else if is_ever(Health::Idle) && is_ever(Health::Ready) {
            idle.push(thing.clone());
        }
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
        ("listed with `ready: false`, so its health fails no run until you change that", unready),
        ("not required to run pods, since it wants none in some runs", idle),
        ("optional, since only some runs have it", optional),
        ("judged loosely or not at all, since it differs between the runs", varying),
    ];
    let notes = notes.into_iter().filter(|(_, things)| !things.is_empty());
    notes.map(|(why, things)| format!("{why}: {}", words::some(things, 20))).collect()
}

/// What holds wherever it is known. A run whose sources do not show an attribute says nothing against it.
fn common_attributes(objects: &[&Object]) -> Attributes {
    let common = |&name: &Attribute| {
        let shows = |object: &&Object| match name {
            Attribute::Ready => object.health.is_some(),
            _ => object.attributes.contains_key(&name),
        };
        let showing = objects.iter().copied().filter(shows).collect_vec();
        (!showing.is_empty()).then(|| Attributes::common_to(&showing).0.remove_entry(&name))?
    };
    Attributes(Attribute::VARIANTS.iter().filter_map(common).collect())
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
