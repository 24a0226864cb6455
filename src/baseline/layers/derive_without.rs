//! Works out a layer's `without`.

use hashbrown::HashSet;
use itertools::Itertools;

use super::apply_without::apply_without;
use crate::baseline::format::document::Document;
use crate::baseline::format::without::Without;
use crate::model::{Expected, Kind, ObjectId};

/// The `without` that removes everything that is in `inherited` but not in `combined`.
///
/// The names that the file already has (`written`) stay, unless `combined` lists them again. A name can remove
/// too much: a workload's name also removes its settings. `subtract` then lists those again.
pub(super) fn derive_without(combined: &Document, inherited: &Document, written: &Without) -> Without {
    let listed_names = ListedNames::new(combined);
    let mut without = written.clone();
    without.subjects.0.retain(|&kind, names| {
        names.retain(|name| {
            !listed_names.lists(kind, name) && combined.object(&ObjectId::parse(kind, name)).is_none()
        });
        !names.is_empty()
    });
    without.stages.retain(|name| !listed_names.stages.contains(name.as_str()));
    without.objects.retain(|name| !listed_names.components.contains(name.as_str()));

    let mut base = inherited.clone();
    apply_without(&mut base, &without);
    let Without { stages, subjects, objects, service_cidrs, addresses, known_problems, deadlines, waivers } =
        &mut without;
    let lost_stages = base.stages.extract_if(.., |stage| !listed_names.stages.contains(stage.name.as_str()));
    stages.extend(lost_stages.map(|stage| stage.name));
    let (parts, lost_components): (Vec<_>, Vec<_>) = base
        .all_objects()
        .filter(|(id, listed)| is_lost(id, listed, combined))
        .partition(|(_, listed)| listed_names.components.contains(listed.component.as_str()));
    objects.extend(lost_components.iter().map(|(_, listed)| listed.component.clone()).sorted().dedup());
    let entries = base.entries().filter(|entry| !listed_names.lists(entry.kind, entry.subject));
    let lost = (entries.map(|entry| (entry.kind, entry.subject.to_owned())))
        .chain(parts.iter().map(|(id, _)| (id.kind.listed_as(), id.subject())))
        .chain(removed_plugins(&base, combined).map(|plugin| (Kind::Admission, plugin.to_owned())));
    for (kind, subject) in lost.unique() {
        subjects.0.entry(kind).or_default().push(subject);
    }

    if combined.service_cidrs.is_empty() {
        service_cidrs.extend(base.service_cidrs.clone());
    }
    addresses
        .extend(base.addresses.keys().filter(|service| !combined.addresses.contains_key(*service)).cloned());
    let lost = dropped(&base.known_problems, &combined.known_problems, |old, new| old.is_about_the_same(new));
    known_problems.extend(lost.map(|old| old.selector().pattern.clone()).unique());
    let lost = dropped(&base.deadlines, &combined.deadlines, |old, new| old.selector() == new.selector());
    deadlines.extend(lost.map(|old| old.selector().pattern.clone()));
    let lost = dropped(&base.waivers, &combined.waivers, |old, new| old.is_about_the_same(new));
    waivers.extend(lost.map(|old| old.selector().pattern.clone()));
    without
}

/// The names of a baseline's entries, stages and components, for quick lookup.
struct ListedNames<'a> {
    entries: HashSet<(Kind, &'a str)>,
    stages: HashSet<&'a str>,
    components: HashSet<&'a str>,
}

impl<'a> ListedNames<'a> {
    fn new(combined: &'a Document) -> Self {
        let plugins = combined.admission.plugins().map(|plugin| (Kind::Admission, plugin.as_str()));
        Self {
            entries: combined
                .entries()
                .map(|entry| (entry.kind.family(), entry.subject))
                .chain(plugins)
                .collect(),
            stages: combined.stages.iter().map(|stage| stage.name.as_str()).collect(),
            components: combined.all_objects().map(|(_, listed)| listed.component.as_str()).collect(),
        }
    }

    fn lists(&self, kind: Kind, subject: &str) -> bool {
        self.entries.contains(&(kind.family(), subject))
    }
}

/// Whether an inherited object must be named in `without`. A layer cannot remove a single attribute, so an object
/// that lost one is removed and listed again.
fn is_lost(id: &ObjectId, inherited: &Expected, combined: &Document) -> bool {
    match combined.object(id) {
        Some(kept) => {
            inherited.fields.keys().any(|field| field.attribute().is_some_and(|it| kept.get(it).is_none()))
        }
        None => combined.optional.lists.get(id.kind.listed_as(), &id.subject()).is_none(),
    }
}

/// The admission plugins that were removed from a chain and did not become optional.
fn removed_plugins<'a>(base: &'a Document, combined: &'a Document) -> impl Iterator<Item = &'a str> {
    let left = base
        .admission
        .chains()
        .into_iter()
        .flat_map(|(name, chain)| dropped(chain, combined.admission.chain(name), String::eq));
    left.map(String::as_str).filter(|plugin| combined.optional.lists.get(Kind::Admission, plugin).is_none())
}

fn dropped<'a, T>(old: &'a [T], new: &[T], is_same: impl Fn(&T, &T) -> bool) -> impl Iterator<Item = &'a T> {
    old.iter().filter(move |old| !new.iter().any(|new| is_same(old, new)))
}
