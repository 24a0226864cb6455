//! The two sides of release notes, as baselines.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::NotesOptions;
use super::schema::{self, SchemaChange};
use crate::baseline::{Baseline, stock};
use crate::compare::{RunReport, between, judge};
use crate::error::Error;
use crate::fitness::{Comparison, Purpose, ensure_fit};
use crate::kubernetes::group_of;
use crate::learn::scope_to_learn;
use crate::model::{
    Attribute, Components, Field, FieldPath, Kind, Namespaces, ObjectClass, ObjectId, ObjectKind, ObjectSet,
    Scope,
};
use crate::series::Side;

/// When an item of one of these lists is added or removed, the notes report it once and not field by field.
const ITEM_LISTS: [&str; 6] =
    ["containers", "initContainers", "volumes", "volumeMounts", "ports", "tolerations"];

pub(super) struct ComparedSides<'a> {
    pub old: &'a Side,
    pub new: &'a Side,
    pub before: &'a Baseline,
    pub after: &'a Baseline,
    /// The old objects and the new.
    pub objects: [ObjectSet; 2],
    pub components: Components,
}

impl<'a> ComparedSides<'a> {
    pub fn new(old: &'a Side, new: &'a Side, [before, after]: &'a [Baseline; 2]) -> Self {
        let mut components = Components::from_runs([old, new].into_iter().flat_map(Side::runs));
        before.name_components(&mut components);
        after.name_components(&mut components);
        Self { old, new, before, after, objects: [before, after].map(|side| side.object_set()), components }
    }

    /// The versions of an API group that the new side serves. If its log does not show built-in APIs, the stock
    /// baseline of its release is used.
    pub fn served_versions(&self, kind: Kind, group: &str) -> Vec<String> {
        let is_unseen = kind == Kind::Api && !self.after.can_show(kind);
        let side = if is_unseen { stock::nearest(self.after.release()) } else { self.after };
        let entries = side.required().map(|(_, entry)| entry);
        entries
            .filter(|entry| entry.kind.family() == kind.family() && group_of(entry.subject) == group)
            .map(|entry| entry.subject.to_owned())
            .collect()
    }

    /// The changes within each version that both sides serve. `None` if a side has only the CRD's digest.
    pub fn schema_changes(&self, definition: &str) -> Option<Vec<SchemaChange>> {
        let id = ObjectId::derived(Kind::Definition, "", definition);
        let schemas = |side: &'a Side| {
            side.runs().iter().filter_map(|run| Some(&run.object(&id)?.schemas)).rfind(|it| !it.is_empty())
        };
        let (old, new) = (schemas(self.old)?, schemas(self.new)?);
        let changes = old.iter().filter_map(|(version, old)| Some(schema::changes(old, new.get(version)?)));
        Some(changes.flatten().unique().collect())
    }

    /// The id under which a workload or a service has its settings. `None` for a workload of unknown type.
    pub fn stored_id(&self, id: ObjectId) -> Option<ObjectId> {
        let kind = match id.kind {
            ObjectKind::Derived(Kind::Service) => ObjectKind::Service,
            ObjectKind::Derived(Kind::Workload) => {
                let workload = self.after.object(&id).or(self.before.object(&id))?.workload_type()?;
                ObjectKind::from(workload.to_string().as_str())
            }
            kind => kind,
        };
        Some(ObjectId { kind, ..id })
    }

    /// The outermost list item around this setting that only one side has, such as `containers[sidecar]` for
    /// `containers[sidecar].image`.
    pub fn whole_item(&self, id: &ObjectId, path: &FieldPath) -> Option<FieldPath> {
        let (old, new, text) = (self.before.object(id)?, self.after.object(id)?, path.as_str());
        let mut items = text.match_indices(']').map(|(end, _)| FieldPath::from(&text[..=end]));
        items.find(|item| {
            let first_within = [old, new].map(|it| it.fields.range(Field::Setting(item.clone())..).next());
            let is_within = |field: &Field| field.to_string().starts_with(item.as_str());
            item.steps().tuple_windows().last().is_some_and(|(list, _)| ITEM_LISTS.contains(&list))
                && !first_within.iter().all(|first| first.is_some_and(|(field, _)| is_within(field)))
        })
    }
}

/// The old and the new side as baselines, and the report on how they differ. An unfit side is refused, since what
/// is absent because of a failure would be listed as removed.
pub(super) fn baselines_if_fit(
    old: &Side,
    new: &Side,
    NotesOptions { compare: options, is_recorded, force }: NotesOptions,
) -> Result<([Baseline; 2], RunReport), Error> {
    let ensure_runs_fit = |side: &Side, purpose, other: &Baseline| {
        let scope = scope_to_learn(side.runs(), options.scope);
        side.runs().iter().try_for_each(|run| {
            ensure_fit(run, scope, purpose, &[Comparison::new(other, &judge(Some(other), run, options))])
        })
    };
    let as_new = Purpose::NewRelease { is_recorded, force };
    let before = as_baseline(old, options.scope)?;
    ensure_runs_fit(new, as_new, &before)?;
    let after = as_baseline(new, options.scope)?;
    ensure_runs_fit(old, Purpose::OldRelease { force }, &after)?;

    // A side that is given as a baseline has no runs, and may have been learned from one that stopped early.
    let report = between(&before, &after, options);
    as_new.ensure_tolerated(&after.name, &[], &Comparison::new(&before, &report).flaws())?;
    Ok(([before, after], report))
}

fn as_baseline(side: &Side, scope: Scope) -> Result<Baseline, Error> {
    let baseline = side.baseline(scope)?;
    if baseline.scope > scope {
        let cause = "it is incomplete: a restart of an existing cluster, or one HA member, does not show the services; \
                     pass --scope restart to compare the rest, or --merge=each with all members";
        return Err(Error::unfit(&baseline.name, cause));
    }
    // Release notes list every change, including those that `check` would tolerate.
    Ok(baseline.changed(|baseline| {
        baseline.waivers.clear();
        baseline.severity.clear();
        baseline.stock = None;
    }))
}

/// The names of the sources, kinds and attributes that both sides have, and `bring-up` if services and times were
/// compared.
pub(super) fn compared(sides: [&Baseline; 2], scope: Scope) -> BTreeSet<String> {
    let [old, new] = sides.map(|side| {
        let coverage = side.coverage();
        let sources = side.evidence().iter().map(ToString::to_string);
        // A kind that is seen in some namespaces only is not seen in full.
        let kinds =
            coverage.iter().filter(|(_, shown)| **shown == Namespaces::ALL).map(|(class, _)| match class {
                ObjectClass::Derived(kind) => kind.to_string(),
                ObjectClass::Workloads(workload) => workload.to_string().to_lowercase(),
                ObjectClass::Settings(_) | ObjectClass::AllSettings => "settings".to_owned(),
            });
        let is_shown = |name: &&Attribute| side.objects.values().any(|it| it.get(**name).is_some());
        let attributes = [Attribute::Images, Attribute::Schema, Attribute::Chart].iter().filter(is_shown);
        let bring_up = (scope == Scope::Full).then(|| "bring-up".to_owned());
        sources
            .chain(kinds)
            .chain(attributes.map(ToString::to_string))
            .chain(bring_up)
            .collect::<BTreeSet<_>>()
    });
    &old & &new
}
