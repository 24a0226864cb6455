//! Merges what some runs have in common into a baseline's objects. `learn`, `accept` and `learn --extends` all do
//! this. They differ only in the baseline that they start from, and in which differences they merge.

use hashbrown::HashSet;
use itertools::Itertools;

use crate::baseline::Document;
use crate::model::{
    Attribute, Components, Expect, Expected, Field, FieldChange, ObjectDiff, ObjectId, ObjectPair, ObjectSet,
    RequiredHealth, Run, WorkloadType, words,
};

/// The join of the runs' objects, each with its component. An object that is not well in some run gets `ready:
/// false` if `knows_faults`, and is otherwise still required to be ready.
pub(super) fn common_objects(runs: &[&Run], components: &Components, knows_faults: bool) -> ObjectSet {
    let mut common = ObjectSet::common_to(runs);
    for (id, expected) in &mut common.objects {
        expected.component = components.heading(id);
        if !knows_faults && expected.may_fail() {
            expected.set(Attribute::Ready.into(), Expect::Health(RequiredHealth::Ready));
        }
    }
    common
}

/// What to do with an expectation that the runs contradict.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum OnConflict {
    /// Use the runs' value.
    Replace,
    /// Join both values, so that earlier runs still pass.
    Widen,
}

/// Changes the document's objects to match `runs`. `is_wanted` chooses the differences: it is called with each
/// changed field, and with no field for each added or removed object.
pub(super) fn merge_objects(
    document: &mut Document,
    runs: &ObjectSet,
    on_conflict: OnConflict,
    is_wanted: impl Fn(&ObjectId, Option<&Field>) -> bool,
) {
    let ObjectDiff { pairs, missing, extra, .. } = ObjectDiff::new(&document.object_set(), runs);
    let mut optional = Vec::new();
    let mut replaced = HashSet::new();
    for ObjectPair { old: id, new, changes } in &pairs {
        if runs.optional.contains(new) && is_wanted(id, None) {
            optional.push(id);
        }
        let Some(listed) = document.section_mut(id).get_mut(id) else { continue };
        for FieldChange { field, old, new } in
            changes.iter().filter(|change| is_wanted(id, Some(&change.field)))
        {
            // A pattern such as `web-*` can match several objects. The first replaces the value, and the others
            // widen it.
            let is_first = replaced.insert((id, field));
            let kept = (on_conflict == OnConflict::Widen || !is_first)
                .then(|| listed.fields.get(field).unwrap_or(old));
            listed.set(field.clone(), kept.cloned().into_iter().fold(new.clone(), Expect::join));
        }
    }
    for id in missing.iter().filter(|id| is_wanted(id, None)) {
        document.section_mut(id).remove(id);
        optional.extend((on_conflict == OnConflict::Widen).then_some(id));
    }
    for id in extra.iter().filter(|id| is_wanted(id, None)) {
        document.section_mut(id).insert(id.clone(), runs.objects[id].clone());
        optional.extend((on_conflict == OnConflict::Widen || runs.optional.contains(id)).then_some(id));
    }
    for &id in &optional {
        // An object with `ready: false` stays listed, or else the runs that have it would fail.
        if !document.object(id).is_some_and(Expected::may_fail) {
            document.section_mut(id).remove(id);
        }
    }
    document.optional.lists.insert_names(optional.iter().map(|id| (id.kind.listed_as(), id.subject())));
}

/// Notes on what a baseline with these objects does not enforce.
pub(super) fn notes(common: &ObjectSet) -> Vec<String> {
    let required = || common.objects.iter().filter(|(id, _)| !common.optional.contains(id));
    let is_unwell = |(_, expected): &(&ObjectId, &Expected)| expected.may_fail();
    let varying = required().flat_map(|(id, expected)| {
        let loose =
            expected.fields.iter().filter(|(_, expect)| matches!(expect, Expect::Varies | Expect::Like(_)));
        loose.map(move |(field, _)| format!("{field} of {id}"))
    });
    let is_job = |id: &&ObjectId| common.objects[*id].workload_type() == Some(WorkloadType::Job);
    let optional = common
        .optional
        .iter()
        .filter(|id| !is_job(id))
        .map(|id| id.summary().unwrap_or(id.clone()).to_string());
    let notes = [
        (
            "listed with `ready: false`, so its health fails no run until you change that",
            common.objects.iter().filter(is_unwell).map(|(id, _)| id.to_string()).collect_vec(),
        ),
        ("optional, since only some runs have it", optional.unique().collect()),
        ("judged loosely or not at all, since it differs between the runs", varying.collect()),
    ];
    let notes = notes.into_iter().filter(|(_, things)| !things.is_empty());
    notes.map(|(why, things)| format!("{why}: {}", words::some(things, 20))).collect()
}
