//! Works out the smallest layer that turns an inherited baseline into a wanted one.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::combine::merge_chain;
use super::lacking::lacking;
use super::removal::remove;
use crate::baseline::format::document::{Admission, Document};
use crate::baseline::format::inventory::{Inventory, Optional};
use crate::baseline::format::objects::Objects;
use crate::baseline::{Entry, Names, Stage};
use crate::model::{Expect, Expected, Kind, ObjectId};

/// The layer that, combined with `inherited`, gives `whole`. Whatever the file already says (`written`) is kept
/// even if it is redundant, since its author may want it to outlast a change in the extended file.
pub(crate) fn subtract(whole: &Document, inherited: &Document, written: &Document) -> Document {
    let without = lacking(whole, inherited, &written.without);
    let mut base = inherited.clone();
    remove(&mut base, &without);
    Document {
        schema: whole.schema,
        extends: written.extends.clone(),
        name: whole.name.clone(),
        is_abstract: whole.is_abstract,
        clusters: whole.clusters.clone(),
        without,
        learned_from: setting(&whole.learned_from, &base.learned_from, &written.learned_from),
        evidence: setting(&whole.evidence, &base.evidence, &written.evidence),
        not_seen: setting(&whole.not_seen, &base.not_seen, &written.not_seen),
        settings_of: setting(&whole.settings_of, &base.settings_of, &written.settings_of),
        stock: whole.stock,
        kubernetes: setting(&whole.kubernetes, &base.kubernetes, &written.kubernetes),
        scope: setting(&whole.scope, &base.scope, &written.scope),
        window: setting(&whole.window, &base.window, &written.window),
        restarts: setting(&whole.restarts, &base.restarts, &written.restarts),
        feature_gates: setting(&whole.feature_gates, &base.feature_gates, &written.feature_gates),
        tolerance: setting(&whole.tolerance, &base.tolerance, &written.tolerance),
        components: pairs(&whole.components, &base.components, &written.components),
        redact: Names(items(&whole.redact.0, &base.redact.0, &written.redact.0)),
        service_cidrs: setting(&whole.service_cidrs, &base.service_cidrs, &written.service_cidrs),
        addresses: pairs(&whole.addresses, &base.addresses, &written.addresses),
        admission: chains(&whole.admission, &base.admission, &written.admission),
        stages: own_stages(&whole.stages, &base.stages, &written.stages),
        objects: own_objects(&whole.objects, &base.objects, &written.objects),
        settings: own_objects(&whole.settings, &base.settings, &written.settings),
        startups: pairs(&whole.startups, &base.startups, &written.startups),
        optional: Optional {
            lists: entries(&whole.optional.lists, Some(&base.optional.lists), Some(&written.optional.lists)),
        },
        known_problems: items(&whole.known_problems, &base.known_problems, &written.known_problems),
        deadlines: items(&whole.deadlines, &base.deadlines, &written.deadlines),
        waivers: items(&whole.waivers, &base.waivers, &written.waivers),
        severity: pairs(&whole.severity, &base.severity, &written.severity),
    }
}

fn setting<T: Clone + Default + PartialEq>(whole: &T, base: &T, written: &T) -> T {
    if whole != base || *written != T::default() { whole.clone() } else { T::default() }
}

fn pairs<K: Ord + Clone, V: PartialEq + Clone>(
    whole: &BTreeMap<K, V>,
    base: &BTreeMap<K, V>,
    written: &BTreeMap<K, V>,
) -> BTreeMap<K, V> {
    let mut own = whole.clone();
    own.retain(|key, value| base.get(key) != Some(value) || written.contains_key(key));
    own
}

fn items<T: PartialEq + Clone>(whole: &[T], base: &[T], written: &[T]) -> Vec<T> {
    whole.iter().filter(|item| !base.contains(item) || written.contains(item)).cloned().collect()
}

fn entries(whole: &Inventory, base: Option<&Inventory>, written: Option<&Inventory>) -> Inventory {
    fn by_name(lists: Option<&Inventory>) -> HashMap<(Kind, &str), Entry<'_>> {
        lists
            .into_iter()
            .flat_map(Inventory::entries)
            .map(|entry| ((entry.kind, entry.subject), entry))
            .collect()
    }
    let (base, written, mut own) = (by_name(base), by_name(written), whole.clone());
    own.retain(|entry| {
        let name = (entry.kind, entry.subject);
        base.get(&name) != Some(&entry) || written.contains_key(&name)
    });
    own
}

/// Of an inherited object, only the fields that differ.
fn own_objects(whole: &Objects, base: &Objects, written: &Objects) -> Objects {
    let own = |(id, object): (&ObjectId, &Expected)| {
        let (base, written) = (base.get(id), written.get(id));
        let [inherited, stated] =
            [base, written].map(|it| it.map(|it| it.fields.clone()).unwrap_or_default());
        let mut fields = pairs(&object.fields, &inherited, &stated);
        let unset = inherited.into_keys().filter(|field| !object.fields.contains_key(field));
        fields.extend(unset.map(|field| (field, Expect::Absent)));
        let component = written.unwrap_or(object).component.clone();
        (base.is_none() || written.is_some() || !fields.is_empty())
            .then(|| (id.clone(), Expected { component, fields }))
    };
    whole.iter().filter_map(own).collect()
}

/// Each new plugin with the one before it, or the whole chain where that would not give its order.
fn chains(whole: &Admission, base: &Admission, written: &Admission) -> Admission {
    let mut own = Admission::default();
    for (name, layer) in own.chains_mut() {
        let chain = whole.chain(name);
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

fn own_stages(whole: &[Stage], base: &[Stage], written: &[Stage]) -> Vec<Stage> {
    let [old, new] = [base, whole].map(|stages| stages.iter().map(|stage| stage.name.as_str()).collect_vec());
    let in_order =
        capture_diff_slices(Algorithm::Myers, &old, &new).into_iter().filter(|op| op.tag() == DiffTag::Equal);
    let unmoved: HashSet<usize> = in_order.flat_map(|op| op.new_range()).collect();
    let last_inherited = new.iter().rposition(|name| old.contains(name));

    let mut own = Vec::new();
    for (index, stage) in whole.iter().enumerate() {
        let [base, written] =
            [base, written].map(|stages| stages.iter().find(|other| other.name == stage.name));
        let Stage { name, after: _, takes, tolerance, learned_from, has_unknown_order, lists } = stage;
        let written_after = written.and_then(|written| written.after.clone());
        let falls_in_place = unmoved.contains(&index) || Some(index) > last_inherited;
        let after = match index.checked_sub(1) {
            _ if *has_unknown_order && written_after.is_some() => written_after,
            Some(before) if !falls_in_place || written_after.is_some() => Some(whole[before].name.clone()),
            _ => None,
        };
        let is_timed_here = written.is_some_and(|written| written.takes.is_some())
            || base.is_none_or(|base| (base.takes, base.learned_from) != (*takes, *learned_from));
        let layer = Stage {
            name: name.clone(),
            after,
            takes: takes.filter(|_| is_timed_here),
            tolerance: setting(
                tolerance,
                &base.and_then(|base| base.tolerance),
                &written.and_then(|written| written.tolerance),
            ),
            learned_from: learned_from.filter(|_| is_timed_here),
            has_unknown_order: false,
            lists: entries(lists, base.map(|base| &base.lists), written.map(|written| &written.lists)),
        };
        let says_nothing = layer == Stage { name: name.clone(), ..Stage::default() };
        if !says_nothing || base.is_none() || written == Some(&layer) {
            own.push(layer);
        }
    }
    own
}
