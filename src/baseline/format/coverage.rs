//! The keys `not-seen` and `settings-of`, which record what the golden runs' sources could show.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::document::Document;
use super::is_default;
use super::names::Names;
use crate::model::{Coverage, Kind, Namespaces, ObjectClass, ObjectKind, Subject, WorkloadType};

/// The word in `settings-of` that means every kind but Secrets.
const ALL_KINDS: &str = "all";

/// What the golden runs' audit logs and dumps could not show. If a run has such an object, that is only info.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Uncovered {
    /// Objects of these kinds.
    #[serde(skip_serializing_if = "is_default")]
    kinds: BTreeSet<Kind>,
    /// Workloads of these types.
    #[serde(skip_serializing_if = "is_default")]
    workloads: BTreeSet<WorkloadType>,
    /// Anything in a namespace other than these.
    #[serde(skip_serializing_if = "is_default")]
    outside: BTreeSet<String>,
}

impl Document {
    /// The coverage of the golden runs. An unlisted object within it is unexpected.
    pub(crate) fn coverage(&self) -> Coverage {
        let Uncovered { kinds, workloads, outside } = &self.not_seen;
        let derived = ObjectClass::derived().filter(|class| match class {
            _ if self.objects.is_empty() && self.settings.is_empty() => false,
            ObjectClass::Workloads(workload) => {
                !kinds.contains(&Kind::Workload) && !workloads.contains(workload)
            }
            ObjectClass::Derived(kind) => !kinds.contains(kind),
            _ => true,
        });
        let settings = self.settings_of.iter().map(|kind| match kind.as_str() {
            ALL_KINDS => ObjectClass::AllSettings,
            kind => ObjectClass::Settings(ObjectKind::from(kind)),
        });
        let shown = match outside.is_empty() {
            true => Namespaces::ALL,
            false => Namespaces::Only(outside.iter().cloned().chain([String::new()]).collect()),
        };
        let namespaces = |class: &ObjectClass| match class {
            ObjectClass::Derived(kind) if kind.about().subject != Subject::InNamespace => Namespaces::ALL,
            _ => shown.clone(),
        };
        derived.chain(settings).map(|class| (class.clone(), namespaces(&class))).collect()
    }

    /// Sets `not-seen` and `settings-of`. The file has one list of namespaces for all kinds, so it may record
    /// less coverage than the runs had, but never more.
    pub(crate) fn set_coverage(&mut self, coverage: &Coverage) {
        let (mut uncovered, mut limits) = (Uncovered::default(), Vec::new());
        let mut is_covered = |class: &ObjectClass| match coverage.namespaces(class) {
            Some(Namespaces::AllBut(lacking)) if lacking.is_empty() => true,
            // Some namespaces were not collected. The file can only list those that were, and any namespace with
            // an object was.
            Some(Namespaces::AllBut(lacking)) => {
                let found = self.all_objects().filter_map(|(id, _)| id.namespace.as_deref());
                let visited: BTreeSet<_> =
                    found.filter(|it| !lacking.contains(*it)).map(str::to_owned).collect();
                let is_any = !visited.is_empty();
                limits.extend(is_any.then_some(visited));
                is_any
            }
            // Helm releases are covered only in namespaces that have one, which says nothing about the coverage
            // of other kinds.
            Some(Namespaces::Only(shown))
                if !shown.is_empty() && *class != ObjectClass::Derived(Kind::Release) =>
            {
                limits.push(shown.clone());
                true
            }
            _ => false,
        };
        for class in ObjectClass::derived().filter(|class| !is_covered(class)) {
            match class {
                ObjectClass::Workloads(workload) => uncovered.workloads.insert(workload),
                ObjectClass::Derived(kind) => uncovered.kinds.insert(kind),
                _ => continue,
            };
        }
        uncovered.outside = limits.into_iter().reduce(|a, b| &a & &b).unwrap_or_default();
        self.not_seen = uncovered;
        self.set_settings_coverage(coverage);
    }

    pub(crate) fn set_settings_coverage(&mut self, coverage: &Coverage) {
        let outside = &self.not_seen.outside;
        let is_whole = |shown: &Namespaces| {
            *shown == Namespaces::ALL || (!outside.is_empty() && outside.iter().all(|it| shown.contains(it)))
        };
        let has_all = coverage.namespaces(&ObjectClass::AllSettings).is_some_and(is_whole);
        let kinds =
            coverage.iter().filter(|(_, shown)| is_whole(shown)).filter_map(|(class, _)| match class {
                ObjectClass::AllSettings => Some(ALL_KINDS.to_owned()),
                ObjectClass::Settings(kind) if !has_all || *kind == ObjectKind::Secret => {
                    Some(kind.to_string())
                }
                _ => None,
            });
        self.settings_of = Names(kinds.collect::<BTreeSet<_>>().into_iter().collect());
    }
}
