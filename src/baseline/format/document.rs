//! The shape of a baseline file. The comments on its fields are also the JSON Schema's descriptions.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::coverage::Uncovered;
use super::inventory::{Entry, Inventory, Optional};
use super::names::Names;
use super::object_sections::{self, Objects};
use super::selector::{Deadline, KnownProblem, Waiver};
use super::stage::Stage;
use super::without::Without;
use super::{is_default, keyed};
use crate::kubernetes::Release;
use crate::model::pattern::matches;
use crate::model::values::{Time, number, some_number};
use crate::model::{Count, DeviationType, Evidence, Kind, Scope, Severity, Tolerance};

pub(crate) const SCHEMA: u32 = 1;

/// What a bring-up should look like.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(rename = "Baseline")]
pub struct Document {
    /// The version of this format.
    #[serde(deserialize_with = "number")]
    #[schemars(range(min = 1, max = 1))]
    pub(crate) schema: u32,
    /// The baseline's name in reports.
    #[serde(default)]
    pub(crate) name: String,
    /// The baselines that this one extends, in order. Each path is relative to this file.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) extends: Names,
    /// This baseline exists only to be extended. `check -b FOLDER` does not judge runs by it.
    #[serde(default, rename = "abstract", skip_serializing_if = "is_default")]
    pub(crate) is_abstract: bool,
    /// When several baselines are given, this one judges the runs whose name matches one of these patterns.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) clusters: Names,
    /// How many runs the baseline was learned from. With fewer than 3, order and slowness are only info.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "some_number")]
    pub(crate) learned_from: Option<u32>,
    /// The kinds of source that the baseline was learned from. The default is the apiserver's log alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) evidence: Vec<Evidence>,
    /// The objects that those sources could not show.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) not_seen: Uncovered,
    /// The kinds for which `settings` lists every object, so that any other object of the kind is unexpected.
    /// `all` means every kind but Secrets.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) settings_of: Names,
    /// Marks the stock baseline of a Kubernetes release, which requires only what every start of that release
    /// shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) stock: Option<Provenance>,
    /// The version, as v1.34.3; or v1.34, to allow any patch; or a list of those that are allowed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) kubernetes: Names,
    /// How much of a bring-up is judged.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) scope: Scope,
    /// Anything that happens later than this after a run's first record is ignored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) window: Option<Time>,
    /// How far a stage may exceed its slowest learned time, in place of the default rule.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) tolerance: Option<Tolerance>,
    /// Your own names for components, each with the patterns of its subjects or API groups.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) components: BTreeMap<String, Names>,
    /// Regular expressions that match more credentials. A word with a match is hidden, and so is the value of a
    /// setting whose path has a match.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) redact: Names,
    /// What this baseline does not inherit from those that it extends.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "keyed::one")]
    pub(crate) without: Without,
    /// How many times the installer restarts the apiserver gracefully. The default is 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) restarts: Option<Count>,
    /// The feature gates that the log must show as set, as Name=false. By default they are not checked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) feature_gates: Option<Vec<String>>,
    /// The ranges of cluster IPs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) service_cidrs: Vec<String>,
    /// The services whose cluster IP is fixed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) addresses: BTreeMap<String, String>,
    /// The admission plugins, in order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) admission: Admission,
    /// The stages must happen in this order, and the milestones within a stage in any order. The first stage ends
    /// when the apiserver begins to serve.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "keyed::list")]
    pub(crate) stages: Vec<Stage>,
    /// The objects that must exist at the end, by component.
    #[serde(default, skip_serializing_if = "is_default", with = "object_sections::derived")]
    #[schemars(with = "object_sections::derived::Written")]
    pub(crate) objects: Objects,
    /// When each workload, Job, custom resource and role of nodes is created, and how long it takes to be ready.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) startups: crate::model::UsualStartups,
    /// Milestones and objects that a run may have or lack.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "keyed::one")]
    pub(crate) optional: Optional,
    /// Problems that healthy runs have. Each is excused if it has the same cause and is logged about as often.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "keyed::list")]
    pub(crate) known_problems: Vec<KnownProblem>,
    /// Times by which milestones, stages or objects must be there.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "keyed::list")]
    pub(crate) deadlines: Vec<Deadline>,
    /// Deviations that are only info, each with its reason.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "keyed::list")]
    pub(crate) waivers: Vec<Waiver>,
    /// Overrides the severity of a type of deviation.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) severity: BTreeMap<DeviationType, Severity>,
    /// The fields of what is installed, by component and then by kind and name. A field that is not listed must not be set.
    #[serde(default, skip_serializing_if = "is_default", with = "object_sections::settings")]
    #[schemars(with = "object_sections::settings::Written")]
    pub(crate) settings: Objects,
}

impl Document {
    pub(crate) fn empty(name: &str) -> Self {
        Self { schema: SCHEMA, name: name.to_owned(), ..Self::default() }
    }

    pub(crate) fn evidence(&self) -> &[Evidence] {
        if self.evidence.is_empty() { &[Evidence::Log] } else { &self.evidence }
    }

    pub(crate) fn was_learned_from(&self, sources: &[Evidence]) -> bool {
        sources.iter().any(|source| self.evidence().contains(source))
    }

    pub(crate) fn releases(&self) -> impl Iterator<Item = Release> {
        self.kubernetes.iter().filter_map(|version| Release::parse(version))
    }

    /// The baseline's Kubernetes release, or the oldest if it allows several.
    pub(crate) fn release(&self) -> Option<Release> {
        self.releases().min()
    }

    /// Whether the baseline allows a run of this Kubernetes version.
    pub(crate) fn expects(&self, version: &str) -> bool {
        let series = Release::parse(version).map(Release::series);
        self.kubernetes.iter().any(|own| {
            own.trim_start_matches('v') == version.trim_start_matches('v')
                || Release::parse(own).is_some_and(|own| own.patch.is_none() && Some(own.series()) == series)
        })
    }

    /// The required entries, and then the optional ones.
    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.required().map(|(_, entry)| entry).chain(self.optional.lists.entries())
    }

    pub(crate) fn inventories_mut(&mut self) -> impl Iterator<Item = &mut Inventory> {
        self.stages.iter_mut().map(|stage| &mut stage.lists).chain([&mut self.optional.lists])
    }

    /// The required entries, each with the index of its stage.
    pub(crate) fn required(&self) -> impl Iterator<Item = (usize, Entry<'_>)> {
        self.stages
            .iter()
            .enumerate()
            .flat_map(|(index, stage)| stage.lists.entries().map(move |entry| (index, entry)))
    }

    /// Whether the sources that the baseline was learned from would have shown milestones of this kind.
    pub(crate) fn can_show(&self, kind: Kind) -> bool {
        let has = |kind: Kind| self.required().any(|(_, entry)| entry.kind.family() == kind.family());
        if !self.was_learned_from(&[Evidence::Log]) {
            // An audit log gives stages only if it began with the cluster, and the baseline then has a service.
            return self.was_learned_from(kind.about().milestone_in) && has(Kind::Service);
        }
        self.release().is_none_or(|release| kind.is_logged_by(release))
            || has(kind)
            || (kind.is_group() && has(Kind::Api))
    }

    /// Whether this milestone is listed as optional, by its name or by a pattern.
    pub(crate) fn allows(&self, kind: Kind, subject: &str) -> bool {
        let is_match =
            |entry: Entry<'_>| entry.kind.family() == kind.family() && matches(entry.subject, subject);
        self.optional.lists.entries().any(is_match)
    }

    pub(crate) fn is_derived(&self) -> bool {
        self.stock == Some(Provenance::Derived)
    }

    /// Whether a stock baseline has this API or plugin by default.
    pub(crate) fn has(&self, kind: Kind, subject: &str) -> bool {
        match kind {
            Kind::Admission => self.admission.plugins().any(|plugin| plugin == subject),
            _ => self.required().any(|(_, entry)| entry.kind == kind && entry.subject == subject),
        }
    }
}

/// How a stock baseline was made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Provenance {
    /// From a real start of that release.
    Recorded,
    /// From a neighbouring release and the changes that upstream lists.
    Derived,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Admission {
    #[serde(skip_serializing_if = "is_default")]
    pub mutating: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub validating: Vec<String>,
}

impl Admission {
    pub fn chains(&self) -> [(&'static str, &Vec<String>); 2] {
        [("mutating", &self.mutating), ("validating", &self.validating)]
    }

    pub fn chain(&self, name: &str) -> &[String] {
        self.chains().into_iter().find(|(own, _)| *own == name).map_or(&[], |(_, plugins)| plugins)
    }

    pub fn chains_mut(&mut self) -> [(&'static str, &mut Vec<String>); 2] {
        [("mutating", &mut self.mutating), ("validating", &mut self.validating)]
    }

    pub fn plugins(&self) -> impl Iterator<Item = &String> {
        self.mutating.iter().chain(&self.validating)
    }
}
