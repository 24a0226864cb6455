//! Works out the smallest layer that turns an inherited baseline into a wanted one.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::apply_without::apply_without;
use super::combine::merge_chain;
use super::derive_without::derive_without;
use crate::baseline::format::document::{Admission, Document};
use crate::baseline::format::inventory::{Inventory, Optional};
use crate::baseline::format::object_sections::Objects;
use crate::baseline::{Entry, Names, Stage};
use crate::model::{Expect, Expected, Kind, ObjectId};

/// The layer that, combined with `inherited`, gives `whole`. Whatever the file already says (`written`) is kept
/// even if it is redundant, since its author may want it to outlast a change in the extended file.
pub(crate) fn subtract(combined: &Document, inherited: &Document, written: &Document) -> Document {
    let without = derive_without(combined, inherited, &written.without);
    let mut base = inherited.clone();
    apply_without(&mut base, &without);
    Document {
        schema: combined.schema,
        extends: written.extends.clone(),
        name: combined.name.clone(),
        is_abstract: combined.is_abstract,
        clusters: combined.clusters.clone(),
        without,
        learned_from: own_value(&combined.learned_from, &base.learned_from, &written.learned_from),
        evidence: own_value(&combined.evidence, &base.evidence, &written.evidence),
        not_seen: own_value(&combined.not_seen, &base.not_seen, &written.not_seen),
        settings_of: own_value(&combined.settings_of, &base.settings_of, &written.settings_of),
        stock: combined.stock,
        kubernetes: own_value(&combined.kubernetes, &base.kubernetes, &written.kubernetes),
        scope: own_value(&combined.scope, &base.scope, &written.scope),
        window: own_value(&combined.window, &base.window, &written.window),
        restarts: own_value(&combined.restarts, &base.restarts, &written.restarts),
        feature_gates: own_value(&combined.feature_gates, &base.feature_gates, &written.feature_gates),
        tolerance: own_value(&combined.tolerance, &base.tolerance, &written.tolerance),
        components: own_pairs(&combined.components, &base.components, &written.components),
        redact: Names(own_items(&combined.redact.0, &base.redact.0, &written.redact.0)),
        service_cidrs: own_value(&combined.service_cidrs, &base.service_cidrs, &written.service_cidrs),
        addresses: own_pairs(&combined.addresses, &base.addresses, &written.addresses),
        admission: own_chains(&combined.admission, &base.admission, &written.admission),
        stages: own_stages(&combined.stages, &base.stages, &written.stages),
        objects: own_objects(&combined.objects, &base.objects, &written.objects),
        settings: own_objects(&combined.settings, &base.settings, &written.settings),
        startups: own_pairs(&combined.startups, &base.startups, &written.startups),
        optional: Optional {
            lists: own_entries(
                &combined.optional.lists,
                Some(&base.optional.lists),
                Some(&written.optional.lists),
            ),
        },
        known_problems: own_items(&combined.known_problems, &base.known_problems, &written.known_problems),
        deadlines: own_items(&combined.deadlines, &base.deadlines, &written.deadlines),
        waivers: own_items(&combined.waivers, &base.waivers, &written.waivers),
        severity: own_pairs(&combined.severity, &base.severity, &written.severity),
    }
}

fn own_value<T: Clone + Default + PartialEq>(combined: &T, base: &T, written: &T) -> T {
    if combined != base || *written != T::default() { combined.clone() } else { T::default() }
}

fn own_pairs<K: Ord + Clone, V: PartialEq + Clone>(
    combined: &BTreeMap<K, V>,
    base: &BTreeMap<K, V>,
    written: &BTreeMap<K, V>,
) -> BTreeMap<K, V> {
    let mut own = combined.clone();
    own.retain(|key, value| base.get(key) != Some(value) || written.contains_key(key));
    own
}

fn own_items<T: PartialEq + Clone>(combined: &[T], base: &[T], written: &[T]) -> Vec<T> {
    combined.iter().filter(|item| !base.contains(item) || written.contains(item)).cloned().collect()
}

fn own_entries(combined: &Inventory, base: Option<&Inventory>, written: Option<&Inventory>) -> Inventory {
    fn by_name(lists: Option<&Inventory>) -> HashMap<(Kind, &str), Entry<'_>> {
        lists
            .into_iter()
            .flat_map(Inventory::entries)
            .map(|entry| ((entry.kind, entry.subject), entry))
            .collect()
    }
    let (base, written, mut own) = (by_name(base), by_name(written), combined.clone());
    own.retain(|entry| {
        let name = (entry.kind, entry.subject);
        base.get(&name) != Some(&entry) || written.contains_key(&name)
    });
    own
}

/// The objects that the layer must list. Of an inherited object it lists only the fields that differ.
fn own_objects(combined: &Objects, base: &Objects, written: &Objects) -> Objects {
    let own = |(id, object): (&ObjectId, &Expected)| {
        let written = written.get(id);
        let component = written.unwrap_or(object).component.clone();
        let Some(Expected { fields: inherited, .. }) = base.get(id) else {
            return Some((id.clone(), Expected { component, fields: object.fields.clone() }));
        };
        let stated = written.map(|it| it.fields.clone()).unwrap_or_default();
        let mut fields = own_pairs(&object.fields, inherited, &stated);
        let unset = inherited.keys().filter(|field| !object.fields.contains_key(field));
        fields.extend(unset.map(|field| (field.clone(), Expect::Absent)));
        (written.is_some() || !fields.is_empty())
            .then(|| (id.clone(), Expected { component, fields: fields.into() }))
    };
    Objects::new(combined.iter().filter_map(own).collect())
}

/// The admission plugins that the layer must list: each new plugin and the one before it, or the whole chain if
/// that would not give the right order.
fn own_chains(combined: &Admission, base: &Admission, written: &Admission) -> Admission {
    let mut own = Admission::default();
    for (name, layer) in own.chains_mut() {
        let chain = combined.chain(name);
        // Listing a plugin as optional already takes it out of the chain.
        let inherited =
            base.chain(name).iter().filter(|plugin| chain.contains(plugin)).cloned().collect_vec();
        let is_new = |at: usize| chain.get(at).is_some_and(|plugin| !inherited.contains(plugin));
        let is_needed = |at: usize| {
            is_new(at)
                || is_new(at + 1)
                || (at > 0 && (0..at).all(is_new))
                || written.chain(name).contains(&chain[at])
        };
        let least = (0..chain.len()).filter(|&at| is_needed(at)).map(|at| chain[at].clone()).collect_vec();
        *layer = if merge_chain(&inherited, &least) == chain { least } else { chain.to_vec() };
    }
    own
}

fn own_stages(combined: &[Stage], base: &[Stage], written: &[Stage]) -> Vec<Stage> {
    let [old, new] =
        [base, combined].map(|stages| stages.iter().map(|stage| stage.name.as_str()).collect_vec());
    let in_order =
        capture_diff_slices(Algorithm::Myers, &old, &new).into_iter().filter(|op| op.tag() == DiffTag::Equal);
    let unmoved: HashSet<usize> = in_order.flat_map(|op| op.new_range()).collect();
    let last_inherited = new.iter().rposition(|name| old.contains(name));

    let mut own = Vec::new();
    for (index, stage) in combined.iter().enumerate() {
        let [base, written] =
            [base, written].map(|stages| stages.iter().find(|other| other.name == stage.name));
        let Stage { name, after: _, takes, tolerance, learned_from, has_unknown_order, lists } = stage;
        let written_after = written.and_then(|written| written.after.clone());
        let needs_no_after = unmoved.contains(&index) || Some(index) > last_inherited;
        let after = match index.checked_sub(1) {
            _ if *has_unknown_order && written_after.is_some() => written_after,
            Some(before) if !needs_no_after || written_after.is_some() => Some(combined[before].name.clone()),
            _ => None,
        };
        let is_timed_here = written.is_some_and(|written| written.takes.is_some())
            || base.is_none_or(|base| (base.takes, base.learned_from) != (*takes, *learned_from));
        let layer = Stage {
            name: name.clone(),
            after,
            takes: takes.filter(|_| is_timed_here),
            tolerance: own_value(
                tolerance,
                &base.and_then(|base| base.tolerance),
                &written.and_then(|written| written.tolerance),
            ),
            learned_from: learned_from.filter(|_| is_timed_here),
            has_unknown_order: false,
            lists: own_entries(lists, base.map(|base| &base.lists), written.map(|written| &written.lists)),
        };
        let is_empty = layer == Stage { name: name.clone(), ..Stage::default() };
        if !is_empty || base.is_none() || written == Some(&layer) {
            own.push(layer);
        }
    }
    own
}
