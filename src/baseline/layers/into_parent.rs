//! Moves a change from a baseline into a file that it extends, for `accept --into`.

use hashbrown::HashSet;

use super::combine::combine;
use super::subtract::subtract;
use crate::baseline::format::baseline::Baseline;
use crate::baseline::format::document::Document;
use crate::model::Kind;

/// Applies the difference between `old` and `new` to `target`, which `old` extends. Stages, components and
/// entries that only one of `old` and `target` has are left alone, since the other baselines that extend `target`
/// may not have them.
pub(crate) fn apply_to_parent(old: &Document, new: &Document, target: &Baseline) -> Baseline {
    let has = |document: &Document, name: &str| document.stages.iter().any(|stage| stage.name == name);
    let is_shared = |name: &str| has(target, name) == has(old, name);
    let mut change = subtract(new, old, &Document::default());
    change.stages.retain(|stage| is_shared(&stage.name));
    for stage in change.stages.iter_mut().filter(|stage| stage.after.is_some()) {
        let earlier = new.stages.iter().map(|earlier| &earlier.name).take_while(|name| **name != stage.name);
        stage.after = earlier.filter(|name| is_shared(name)).last().cloned();
    }
    retain_shared(&mut change, old, target);

    let (name, clusters) = (target.name.clone(), target.clusters.clone());
    let layer = Document { name, clusters, is_abstract: target.is_abstract, stock: target.stock, ..change };
    target.changed(|target| _ = combine(target, &layer))
}

fn retain_shared(change: &mut Document, old: &Document, target: &Document) {
    fn subjects_in(document: &Document) -> HashSet<(Kind, String)> {
        let objects = document.all_objects().map(|(id, _)| (id.kind.listed_as(), id.subject()));
        document
            .entries()
            .map(|entry| (entry.kind.family(), entry.subject.to_owned()))
            .chain(objects)
            .collect()
    }
    fn components(document: &Document) -> HashSet<&str> {
        document.all_objects().map(|(_, listed)| listed.component.as_str()).collect()
    }
    let (unshared_subjects, unshared_components) =
        (&subjects_in(old) ^ &subjects_in(target), &components(old) ^ &components(target));
    let is_shared =
        |kind: Kind, subject: &str| !unshared_subjects.contains(&(kind.family(), subject.to_owned()));
    change.inventories_mut().for_each(|lists| lists.retain(|entry| is_shared(entry.kind, entry.subject)));
    change.retain_objects(|id, listed| {
        is_shared(id.kind.listed_as(), &id.subject())
            && !unshared_components.contains(listed.component.as_str())
    });
}
