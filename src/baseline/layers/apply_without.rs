//! Removes from a baseline what a layer's `without` names.

use hashbrown::HashSet;
use itertools::Itertools;

use crate::baseline::format::document::Document;
use crate::baseline::format::without::Without;
use crate::model::Kind;
use crate::model::pattern::{is_pattern, matches};

/// Returns the names in `without` that matched nothing.
pub(super) fn apply_without(document: &mut Document, without: &Without) -> Vec<String> {
    let Without { stages, subjects, objects, service_cidrs, addresses, known_problems, deadlines, waivers } =
        without;
    let mut unused = Vec::new();
    for (&kind, names) in &subjects.0 {
        unused.extend(remove_matching(names, |stays| {
            retain_entries(document, |own, subject| own.family() != kind.family() || stays(subject));
            document.retain_objects(|id, _| id.kind.listed_as() != kind || stays(&id.subject()));
        }));
    }
    // The first stage is the apiserver's own start, and cannot be removed.
    let first = document.stages.first().map(|stage| stage.name.clone());
    unused.extend(remove_matching(stages, |stays| {
        document.stages.retain(|stage| Some(&stage.name) == first.as_ref() || stays(&stage.name));
    }));
    unused.extend(remove_matching(objects, |stays| {
        document.retain_objects(|_, listed| stays(&listed.component))
    }));
    unused
        .extend(remove_matching(service_cidrs, |stays| document.service_cidrs.retain(|range| stays(range))));
    unused.extend(remove_matching(addresses, |stays| document.addresses.retain(|service, _| stays(service))));
    unused.extend(remove_matching(known_problems, |stays| {
        document.known_problems.retain(|known| stays(&known.selector().pattern));
    }));
    unused.extend(remove_matching(deadlines, |stays| {
        document.deadlines.retain(|due| stays(&due.selector().pattern))
    }));
    unused.extend(remove_matching(waivers, |stays| {
        document.waivers.retain(|waiver| stays(&waiver.selector().pattern))
    }));
    unused
}

/// Keeps the required and optional entries for which `stays` holds.
pub(super) fn retain_entries(document: &mut Document, mut stays: impl FnMut(Kind, &str) -> bool) {
    for lists in document.inventories_mut() {
        lists.retain(|entry| stays(entry.kind, entry.subject));
    }
    for (_, chain) in document.admission.chains_mut() {
        chain.retain(|plugin| stays(Kind::Admission, plugin));
    }
}

/// Calls `retain` with a test that is false for every subject that one of the names matches. Returns the names
/// that matched nothing.
fn remove_matching(names: &[String], retain: impl FnOnce(&mut dyn FnMut(&str) -> bool)) -> Vec<String> {
    let all: HashSet<&str> = names.iter().map(String::as_str).collect();
    let patterns = all.iter().copied().filter(|name| is_pattern(name)).collect_vec();
    let mut used: HashSet<&str> = HashSet::new();
    retain(&mut |subject| {
        let fitting = patterns.iter().filter(|pattern| matches(pattern, subject)).chain(all.get(subject));
        fitting.map(|name| used.insert(name)).count() == 0
    });
    names.iter().filter(|name| !used.contains(name.as_str())).cloned().collect()
}
