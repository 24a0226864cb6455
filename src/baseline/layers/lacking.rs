//! Works out a layer's `without`.

use hashbrown::HashSet;
use itertools::Itertools;

use super::removal::remove;
use crate::baseline::format::document::Document;
use crate::baseline::format::without::Without;
use crate::model::{Expected, Kind, ObjectId};

/// The `without` that removes everything that is in `inherited` but not in `whole`. Names that the file already
/// had (`written`) stay, unless `whole` has them again. A name may remove too much, as a workload's name also
/// removes its settings, and `subtract` then lists the rest again.
pub(super) fn lacking(whole: &Document, inherited: &Document, written: &Without) -> Without {
    let present = Present::new(whole);
    let mut without = written.clone();
    without.subjects.0.retain(|&kind, names| {
        names.retain(|name| {
            !present.lists(kind, name) && whole.object(&ObjectId::parse(kind, name)).is_none()
        });
        !names.is_empty()
    });
    without.stages.retain(|name| !present.stages.contains(name.as_str()));
    without.objects.retain(|name| !present.components.contains(name.as_str()));

    let mut base = inherited.clone();
    remove(&mut base, &without);
    let Without { stages, subjects, objects, service_cidrs, addresses, known_problems, deadlines, waivers } =
        &mut without;
    let lost_stages = base.stages.extract_if(.., |stage| !present.stages.contains(stage.name.as_str()));
    stages.extend(lost_stages.map(|stage| stage.name));
    let (parts, wholes): (Vec<_>, Vec<_>) = base
        .all_objects()
        .filter(|(id, listed)| is_lost(id, listed, whole))
        .partition(|(_, listed)| present.components.contains(listed.component.as_str()));
    objects.extend(wholes.iter().map(|(_, listed)| listed.component.clone()).sorted().dedup());
    let entries = base.entries().filter(|entry| !present.lists(entry.kind, entry.subject));
    let lost = (entries.map(|entry| (entry.kind, entry.subject.to_owned())))
        .chain(parts.iter().map(|(id, _)| (id.kind.listed_as(), id.subject())))
        .chain(unchained(&base, whole).map(|plugin| (Kind::Admission, plugin.to_owned())));
    for (kind, subject) in lost.unique() {
        subjects.0.entry(kind).or_default().push(subject);
    }

    if whole.service_cidrs.is_empty() {
        service_cidrs.extend(base.service_cidrs.clone());
    }
    addresses
        .extend(base.addresses.keys().filter(|service| !whole.addresses.contains_key(*service)).cloned());
    let lost = dropped(&base.known_problems, &whole.known_problems, |old, new| old.is_about_the_same(new));
    known_problems.extend(lost.map(|old| old.selector().pattern.clone()).unique());
    let lost = dropped(&base.deadlines, &whole.deadlines, |old, new| old.selector() == new.selector());
    deadlines.extend(lost.map(|old| old.selector().pattern.clone()));
    let lost = dropped(&base.waivers, &whole.waivers, |old, new| old.is_about_the_same(new));
    waivers.extend(lost.map(|old| old.selector().pattern.clone()));
    without
}

/// The names in a baseline.
struct Present<'a> {
    entries: HashSet<(Kind, &'a str)>,
    stages: HashSet<&'a str>,
    components: HashSet<&'a str>,
}

impl<'a> Present<'a> {
    fn new(whole: &'a Document) -> Self {
        let plugins = whole.admission.plugins().map(|plugin| (Kind::Admission, plugin.as_str()));
        Self {
            entries: whole
                .entries()
                .map(|entry| (entry.kind.family(), entry.subject))
                .chain(plugins)
                .collect(),
            stages: whole.stages.iter().map(|stage| stage.name.as_str()).collect(),
            components: whole.all_objects().map(|(_, listed)| listed.component.as_str()).collect(),
        }
    }

    fn lists(&self, kind: Kind, subject: &str) -> bool {
        self.entries.contains(&(kind.family(), subject))
    }
}

/// A layer cannot remove one attribute, so an object that lost an attribute is removed and listed again.
fn is_lost(id: &ObjectId, inherited: &Expected, whole: &Document) -> bool {
    match whole.object(id) {
        Some(kept) => {
            inherited.fields.keys().any(|field| field.attribute().is_some_and(|it| kept.get(it).is_none()))
        }
        None => whole.optional.lists.get(id.kind.listed_as(), &id.subject()).is_none(),
    }
}

/// The plugins that left a chain, and not by becoming optional.
fn unchained<'a>(base: &'a Document, whole: &'a Document) -> impl Iterator<Item = &'a str> {
    let left = base
        .admission
        .chains()
        .into_iter()
        .flat_map(|(name, chain)| dropped(chain, whole.admission.chain(name), String::eq));
    left.map(String::as_str).filter(|plugin| whole.optional.lists.get(Kind::Admission, plugin).is_none())
}

fn dropped<'a, T>(old: &'a [T], new: &[T], is_same: impl Fn(&T, &T) -> bool) -> impl Iterator<Item = &'a T> {
    old.iter().filter(move |old| !new.iter().any(|new| is_same(old, new)))
}
