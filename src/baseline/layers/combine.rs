//! Applies a layer to the baseline that it extends.

use hashbrown::HashSet;
use itertools::Itertools;

use super::apply_without::{apply_without, retain_entries};
use crate::baseline::format::document::Document;
use crate::baseline::{Deadline, KnownProblem, Stage, Waiver};
use crate::model::{Kind, ObjectId};

/// Changes `combined` as the layer says. Returns a note on each part of the layer that had no effect.
pub(crate) fn combine(combined: &mut Document, layer: &Document) -> Vec<String> {
    let Document {
        schema: _,
        extends: _,
        name,
        is_abstract,
        clusters,
        without,
        learned_from,
        evidence,
        not_seen,
        settings_of,
        stock,
        kubernetes,
        scope,
        window,
        restarts,
        feature_gates,
        tolerance,
        components,
        redact,
        service_cidrs,
        addresses,
        admission,
        stages,
        objects,
        settings,
        startups,
        optional,
        known_problems,
        deadlines,
        waivers,
        severity,
    } = layer;
    let unused = apply_without(combined, without).into_iter();
    let mut remarks =
        unused.map(|name| format!("`without` names {name}, which is not inherited")).collect_vec();

    // These keys describe the file itself, and are not inherited.
    combined.name.clone_from(name);
    combined.is_abstract = *is_abstract;
    combined.clusters.clone_from(clusters);
    combined.stock = *stock;

    override_if_given(&mut combined.learned_from, learned_from);
    override_if_given(&mut combined.evidence, evidence);
    override_if_given(&mut combined.not_seen, not_seen);
    override_if_given(&mut combined.settings_of, settings_of);
    override_if_given(&mut combined.kubernetes, kubernetes);
    override_if_given(&mut combined.scope, scope);
    override_if_given(&mut combined.window, window);
    override_if_given(&mut combined.restarts, restarts);
    override_if_given(&mut combined.feature_gates, feature_gates);
    override_if_given(&mut combined.tolerance, tolerance);
    combined.components.extend(components.clone());
    add_or_replace(&mut combined.redact.0, &redact.0, String::eq);
    override_if_given(&mut combined.service_cidrs, service_cidrs);
    combined.addresses.extend(addresses.clone());
    combined.startups.extend(startups.clone());
    combined.severity.extend(severity.clone());
    add_or_replace(&mut combined.known_problems, known_problems, KnownProblem::is_about_the_same);
    add_or_replace(&mut combined.deadlines, deadlines, |a: &Deadline, b| a.selector() == b.selector());
    add_or_replace(&mut combined.waivers, waivers, Waiver::is_about_the_same);

    // An entry that the layer lists again replaces the inherited entry. Admission chains are merged further
    // down.
    let restated: HashSet<_> = layer.entries().map(|entry| (entry.kind.family(), entry.subject)).collect();
    retain_entries(combined, |kind, subject| !restated.contains(&(kind.family(), subject)));
    combined
        .optional
        .lists
        .retain(|entry| entry.kind != Kind::Admission || !layer.has(entry.kind, entry.subject));
    combined
        .optional
        .lists
        .retain(|entry| layer.object(&ObjectId::parse(entry.kind, entry.subject)).is_none());
    let made_optional: HashSet<_> =
        optional.lists.entries().map(|entry| (entry.kind, entry.subject)).collect();
    combined.retain_objects(|id, _| !made_optional.contains(&(id.kind.listed_as(), id.subject().as_str())));
    for (id, given) in objects.iter().chain(settings.iter()) {
        let listed = combined.section_mut(id).entry(id.clone()).or_insert_with(|| given.clone());
        given.fields.iter().for_each(|(field, expect)| listed.set(field.clone(), expect.clone()));
    }
    combined.optional.lists.append(&optional.lists);
    for (name, chain) in combined.admission.chains_mut() {
        *chain = merge_chain(chain, admission.chain(name));
    }
    remarks.extend(add_stages(&mut combined.stages, stages));
    remarks
}

/// Replaces the inherited value, if the layer gives one.
fn override_if_given<T: Clone + Default + PartialEq>(inherited: &mut T, given: &T) {
    if *given != T::default() {
        inherited.clone_from(given);
    }
}

/// Adds the layer's items. Each replaces an inherited item for which `is_same` holds.
fn add_or_replace<T: Clone>(inherited: &mut Vec<T>, given: &[T], is_same: impl Fn(&T, &T) -> bool) {
    inherited.retain(|old| !given.iter().any(|new| is_same(old, new)));
    inherited.extend_from_slice(given);
}

/// Inserts each new plugin next to the inherited plugin that the layer writes beside it, or else at the end.
pub(super) fn merge_chain(inherited: &[String], given: &[String]) -> Vec<String> {
    if inherited.iter().all(|plugin| given.contains(plugin)) {
        return given.to_vec();
    }
    let mut chain = inherited.to_vec();
    let place = |chain: &[String], plugin: &String| chain.iter().position(|own| own == plugin);
    let mut next = given.iter().find_map(|plugin| place(&chain, plugin)).unwrap_or(chain.len());
    for plugin in given {
        let at = place(&chain, plugin).unwrap_or_else(|| {
            chain.insert(next, plugin.clone());
            next
        });
        next = at + 1;
    }
    chain
}

fn add_stages(stages: &mut Vec<Stage>, given: &[Stage]) -> Vec<String> {
    let (mut remarks, mut placed) = (Vec::new(), HashSet::new());
    // A stage that `accept` added to an extended file was seen in one run. That run may have lacked this layer's
    // new stages, so their order is not known.
    if given.iter().any(|layer| !stages.iter().any(|stage| stage.name == layer.name)) {
        stages.iter_mut().for_each(|stage| stage.has_unknown_order = stage.is_provisional());
    }
    for layer in given {
        let inherited = stages.iter().position(|stage| stage.name == layer.name);
        let mut stage = inherited.map_or_else(Stage::default, |index| stages.remove(index));
        merge_stage(&mut stage, layer);
        let unmoved = inherited.unwrap_or(stages.len());
        let wanted = layer.after.as_ref().filter(|_| unmoved > 0);
        let index = match wanted.map(|after| (after, stages.iter().position(|stage| stage.name == *after))) {
            None => unmoved,
            Some((_, Some(before))) => {
                let siblings = stages[before + 1..].iter().take_while(|stage| placed.contains(&stage.name));
                let index = before + 1 + siblings.count();
                placed.insert(stage.name.clone());
                index
            }
            // Renaming a stage in the extended file must not break the files that extend it.
            Some((after, None)) => {
                remarks.push(format!(
                    "stage {} is to come after {after}, which is no stage, so its place is not judged",
                    stage.name
                ));
                stage.has_unknown_order = true;
                unmoved
            }
        };
        stages.insert(index, stage);
    }
    remarks
}

fn merge_stage(stage: &mut Stage, layer: &Stage) {
    let Stage { name, after: _, takes, tolerance, learned_from, has_unknown_order: _, lists } = layer;
    stage.name.clone_from(name);
    override_if_given(&mut stage.tolerance, tolerance);
    if takes.is_some() {
        stage.takes = *takes;
        stage.has_unknown_order = false;
    }
    if takes.is_some() || learned_from.is_some() {
        stage.learned_from = *learned_from;
    }
    stage.lists.append(lists);
}
