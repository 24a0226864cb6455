//! Divides several baselines into the part that they share and a layer for each.

use hashbrown::HashSet;
use itertools::Itertools;

use super::extend;
use crate::baseline::{Baseline, BaselineFile, Document};
use crate::error::Error;
use crate::model::Run;

/// Returns an abstract baseline with the shared part, to be written as `NAME.yaml`, and a layer for each flavour.
/// A flavour is one sort of cluster, given as its learned baseline and its runs.
pub(crate) fn factor(
    name: &str,
    flavours: &[(&Baseline, &[&Run])],
) -> Result<(Baseline, Vec<Document>), Error> {
    let learned = flavours.iter().map(|(learned, _)| *learned).collect_vec();
    let core = core(name, &learned).ok_or_else(|| Error::unfit(name, "there is no run to learn from"))?;
    let file = BaselineFile::extending_unwritten(&format!("{name}.yaml"), &core)?;
    let layers = flavours.iter().map(|(learned, runs)| extend(&file, learned, runs)).collect();
    Ok((core, layers))
}

/// What every flavour requires, with the stages and top-level keys of the smallest flavour.
fn core(name: &str, flavours: &[&Baseline]) -> Option<Baseline> {
    let mut core = Document::clone(flavours.iter().min_by_key(|flavour| flavour.required().count())?);
    core.name = name.to_owned();
    core.is_abstract = true;
    core.clusters.0.clear();
    for flavour in flavours {
        let required: HashSet<_> =
            flavour.required().map(|(_, entry)| (entry.kind.family(), entry.subject)).collect();
        for stage in &mut core.stages {
            stage.lists.retain(|entry| required.contains(&(entry.kind.family(), entry.subject)));
        }
        core.retain_objects(|id, _| flavour.object(id).is_some());
        core.optional.lists.retain(|entry| flavour.allows(entry.kind, entry.subject));
        for (name, chain) in core.admission.chains_mut() {
            chain.retain(|plugin| flavour.admission.chain(name).contains(plugin));
        }
        core.addresses.retain(|service, address| flavour.addresses.get(service) == Some(address));
        core.known_problems
            .retain(|known| flavour.known_problems.iter().any(|own| own.is_about_the_same(known)));
        core.scope = core.scope.min(flavour.scope);
    }
    let first = core.stages.first().map(|stage| stage.name.clone());
    core.stages.retain(|stage| !stage.lists.is_empty() || Some(&stage.name) == first.as_ref());
    Some(core.into())
}
