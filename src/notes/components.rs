//! Whether each component was added, removed, upgraded or downgraded.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use indexmap::IndexSet;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::difference::{Difference, Effect};
use super::sides::ComparedSides;
use crate::baseline::Baseline;
use crate::kubernetes::{Image, compare_versions};
use crate::model::{Attribute, Expect, Expected, KUBERNETES, Kind, ObjectId};

/// One component, with its version on both sides.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub(crate) struct ComponentChange {
    pub name: String,
    pub change: VersionStep,
    /// The old version, if known: that of the Helm release's application, or the tag that all its images have.
    pub from: Option<String>,
    pub to: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum VersionStep {
    Added,
    Removed,
    Upgraded,
    Downgraded,
    /// The component has another version, which is neither clearly later nor earlier.
    Updated,
    /// The component has the same version, or its version is not known.
    Kept,
}

/// Every component of either side, in the order in which it is installed.
pub(super) fn changes(sides: &ComparedSides<'_>, differences: &[Difference]) -> Vec<ComponentChange> {
    let (old, new) = (SideComponents::new(sides, sides.before), SideComponents::new(sides, sides.after));
    let by_component = differences.iter().into_group_map_by(|difference| difference.addon.as_str());
    let change = |name: &String| {
        let own = by_component.get(name.as_str()).map_or(&[][..], Vec::as_slice);
        let is_all = |effect| !own.is_empty() && own.iter().all(|difference| difference.effect == effect);
        let (from, to) = (old.version(name), new.version(name));
        let change = match (&from, &to) {
            _ if !old.names.contains(name) && is_all(Effect::Added) => VersionStep::Added,
            _ if !new.names.contains(name) && is_all(Effect::Removed) => VersionStep::Removed,
            (Some(from), Some(to))
                if from != to && own.iter().any(|difference| is_version_change(difference)) =>
            {
                match compare_versions(from, to) {
                    Some(Ordering::Less) => VersionStep::Upgraded,
                    Some(_) => VersionStep::Downgraded,
                    None => VersionStep::Updated,
                }
            }
            _ => VersionStep::Kept,
        };
        ComponentChange { name: name.clone(), change, from, to }
    };
    new.names.iter().chain(&old.names).unique().filter(|name| *name != KUBERNETES).map(change).collect()
}

fn is_version_change(difference: &Difference) -> bool {
    matches!(difference.effect, Effect::Altered(Attribute::App | Attribute::Chart | Attribute::Images))
}

/// One side's components.
struct SideComponents<'a> {
    names: IndexSet<String>,
    objects: BTreeMap<String, Vec<(&'a ObjectId, &'a Expected)>>,
}

impl<'a> SideComponents<'a> {
    fn new(sides: &ComparedSides<'_>, side: &'a Baseline) -> Self {
        let objects: BTreeMap<_, _> = side
            .all_objects()
            .into_group_map_by(|(id, _)| sides.components.heading(id))
            .into_iter()
            .collect();
        let staged = side.required().filter(|(_, entry)| entry.kind.is_timed());
        let staged = staged.map(|(_, entry)| sides.components.name_of(entry.kind, entry.subject));
        Self { names: staged.chain(objects.keys().cloned()).collect(), objects }
    }

    fn version(&self, name: &str) -> Option<String> {
        let objects = self.objects.get(name)?;
        // The core services have no common version. The version of CoreDNS is reported as an image's.
        if objects.iter().any(|(id, _)| **id == ObjectId::derived(Kind::Service, "default", "kubernetes")) {
            return None;
        }
        let values =
            |attribute| objects.iter().filter_map(move |(_, it)| it.get(attribute)).flat_map(Expect::members);
        let released = |attribute| values(attribute).all_equal_value().ok();
        let tagged = || {
            values(Attribute::Images).map(|image| Image::parse(image).short_version()).all_equal_value().ok()
        };
        released(Attribute::App)
            .or_else(tagged)
            .or_else(|| released(Attribute::Chart))
            .filter(|it| *it != "*")
            .map(str::to_owned)
    }
}
