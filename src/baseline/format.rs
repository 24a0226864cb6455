//! The shape of a baseline file. The comments on its fields are also the JSON Schema's descriptions.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

use super::selector::{Deadline, KnownProblem, Waiver};
use super::values::{Count, Takes, Time};
use crate::kubernetes::Release;
use crate::parse::Kind;

pub(super) const SCHEMA: u32 = 1;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// What a bring-up should look like.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Baseline {
    /// The version of this format.
    #[schemars(range(min = 1, max = 1))]
    pub(crate) schema: u32,
    /// What reports call this baseline.
    #[serde(default)]
    pub(crate) name: String,
    /// How many runs taught it. With fewer than 3, order and slowness are only info.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) learned_from: Option<usize>,
    /// Marks a release's stock baseline, which asks only for what every start shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) stock: Option<Provenance>,
    /// The version, as v1.34.3; or v1.34, to allow any patch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) kubernetes: Option<String>,
    /// How much of a bring-up is judged.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) scope: Scope,
    /// What happens later than this after the first record is ignored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) window: Option<Time>,
    /// The ranges of cluster IPs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) service_cidrs: Vec<String>,
    /// The services whose cluster IP is fixed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) addresses: BTreeMap<String, String>,
    /// The admission plugins, in order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) admission: Admission,
    /// In this order; within a stage, any order. The first ends when serving begins.
    pub(crate) stages: Vec<Stage>,
    /// What a run may have or lack.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) optional: Optional,
    /// Problems that are excused, for this cause and at about this size.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) known_problems: Vec<KnownProblem>,
    /// Times by which things must have happened.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) deadlines: Vec<Deadline>,
    /// Deviations that are only info, each with its reason.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) waivers: Vec<Waiver>,
    /// Another severity for a type of deviation.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) severity: BTreeMap<DeviationType, Severity>,
}

impl Baseline {
    pub(super) fn empty(name: &str) -> Self {
        Self {
            schema: SCHEMA,
            name: name.to_owned(),
            learned_from: None,
            stock: None,
            kubernetes: None,
            scope: Scope::Full,
            window: None,
            service_cidrs: Vec::new(),
            addresses: BTreeMap::new(),
            admission: Admission::default(),
            stages: Vec::new(),
            optional: Optional::default(),
            known_problems: Vec::new(),
            deadlines: Vec::new(),
            waivers: Vec::new(),
            severity: BTreeMap::new(),
        }
    }

    /// The time after which it ignores a run. Give it to [`read`](crate::read) with the logs to compare.
    pub fn window(&self) -> Option<Duration> {
        self.window.map(|window| window.0)
    }

    pub(crate) fn release(&self) -> Option<Release> {
        Release::parse(self.kubernetes.as_deref()?)
    }

    /// What is required, each with the index of its stage.
    pub(crate) fn required(&self) -> impl Iterator<Item = (usize, Entry<'_>)> {
        self.stages
            .iter()
            .enumerate()
            .flat_map(|(index, stage)| stage.entries().map(move |entry| (index, entry)))
    }

    /// Whether the logs that taught it would have shown milestones of this kind.
    pub(crate) fn can_show(&self, kind: Kind) -> bool {
        let has = |kind: Kind| self.required().any(|(_, entry)| entry.kind.family() == kind.family());
        self.release().is_none_or(|release| kind.is_logged_by(release))
            || has(kind)
            || (kind.is_group() && has(Kind::Api))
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

/// How much of a bring-up is judged.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Scope {
    /// All that a new cluster's first start shows.
    #[default]
    Full,
    /// What a restart shows too: version, plugins, APIs, CRD groups and problems.
    Restart,
}

impl Scope {
    pub(crate) fn covers(self, kind: Kind) -> bool {
        self == Self::Full || !matches!(kind, Kind::Service | Kind::Resource | Kind::ServiceCidr)
    }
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

    pub fn chains_mut(&mut self) -> [(&'static str, &mut Vec<String>); 2] {
        [("mutating", &mut self.mutating), ("validating", &mut self.validating)]
    }

    pub fn plugins(&self) -> impl Iterator<Item = &String> {
        self.mutating.iter().chain(&self.validating)
    }
}

/// One thing that a baseline lists.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Entry<'a> {
    pub kind: Kind,
    /// A name or a pattern.
    pub subject: &'a str,
    pub count: Count,
}

/// The lists that a stage and `optional` both have.
pub(crate) trait Inventory {
    fn entries(&self) -> impl Iterator<Item = Entry<'_>>;

    /// Adds an entry, or widens its count.
    fn insert(&mut self, entry: Entry<'_>);

    /// Adds an entry that is new, at the end of its list.
    fn push(&mut self, entry: Entry<'_>);

    /// Returns the count of what was removed.
    fn remove(&mut self, kind: Kind, subject: &str) -> Option<Count>;
}

/// Repeats the lists in each struct, because serde cannot both flatten and reject unknown keys.
macro_rules! inventory {
    ($(#[$about:meta])* struct $name:ident { $($(#[$meta:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$about])*
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub(crate) struct $name {
            $($(#[$meta])* pub $field: $type,)*
            /// Built-in group-versions, as apps/v1.
            #[serde(default, skip_serializing_if = "is_default")]
            pub apis: Vec<String>,
            /// Group-versions of CRDs, each with how often it is announced; or only a list of them.
            #[serde(default, skip_serializing_if = "is_default", deserialize_with = "map_or_list")]
            #[schemars(extend("type" = ["object", "array"], "items" = {"type": "string"}))]
            pub crds: BTreeMap<String, Count>,
            /// Group-versions that an APIService provides.
            #[serde(default, skip_serializing_if = "is_default")]
            pub aggregated: Vec<String>,
            /// Services, as namespace/name.
            #[serde(default, skip_serializing_if = "is_default")]
            pub services: Vec<String>,
            /// Kinds of resource that get written, as deployments.apps.
            #[serde(default, skip_serializing_if = "is_default")]
            pub resources: Vec<String>,
        }

        impl $name {
            fn list(&mut self, kind: Kind) -> Option<&mut Vec<String>> {
                match kind {
                    Kind::Api => Some(&mut self.apis),
                    Kind::Aggregated => Some(&mut self.aggregated),
                    Kind::Service => Some(&mut self.services),
                    Kind::Resource => Some(&mut self.resources),
                    _ => None,
                }
            }
        }

        impl Inventory for $name {
            fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
                let crds = self.crds.iter().map(|(subject, &count)| Entry { kind: Kind::Crd, subject, count });
                listed(Kind::Api, &self.apis)
                    .chain(crds)
                    .chain(listed(Kind::Aggregated, &self.aggregated))
                    .chain(listed(Kind::Service, &self.services))
                    .chain(listed(Kind::Resource, &self.resources))
            }

            fn insert(&mut self, Entry { kind, subject, count }: Entry<'_>) {
                if let Some(list) = self.list(kind) {
                    insert_sorted(list, subject);
                } else if kind == Kind::Crd {
                    self.crds.entry(subject.to_owned()).and_modify(|kept| *kept = kept.union(count)).or_insert(count);
                }
            }

            fn push(&mut self, entry: Entry<'_>) {
                match self.list(entry.kind) {
                    Some(list) => list.push(entry.subject.to_owned()),
                    None => self.insert(entry),
                }
            }

            fn remove(&mut self, kind: Kind, subject: &str) -> Option<Count> {
                let Some(list) = self.list(kind) else { return self.crds.remove(subject) };
                list.remove(list.iter().position(|listed| listed == subject)?);
                Some(Count::ANY)
            }
        }
    };
}

inventory! {
    /// Things that happen together.
    struct Stage {
        /// What reports call it. Change it freely.
        name: String,
        /// Its learned time, from the end of the stage before.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        takes: Option<Takes>,
    }
}

inventory! {
    struct Optional {
        /// Admission plugins.
        #[serde(default, skip_serializing_if = "is_default")]
        plugins: Vec<String>,
    }
}

fn listed(kind: Kind, list: &[String]) -> impl Iterator<Item = Entry<'_>> {
    list.iter().map(move |subject| Entry { kind, subject, count: Count::ANY })
}

/// Keeps a sorted list sorted, and any other as people ordered it.
fn insert_sorted(list: &mut Vec<String>, subject: &str) {
    if !list.iter().any(|listed| listed == subject) {
        list.insert(
            list.iter().rposition(|listed| listed.as_str() < subject).map_or(0, |at| at + 1),
            subject.to_owned(),
        );
    }
}

fn map_or_list<'de, D: Deserializer<'de>>(value: D) -> Result<BTreeMap<String, Count>, D::Error> {
    struct Crds;
    impl<'de> de::Visitor<'de> for Crds {
        type Value = BTreeMap<String, Count>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("group-versions with their counts, or a list of group-versions")
        }

        fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
            Deserialize::deserialize(de::value::MapAccessDeserializer::new(map))
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
            let groups = Vec::<String>::deserialize(de::value::SeqAccessDeserializer::new(list))?;
            Ok(groups.into_iter().map(|group| (group, Count::ANY)).collect())
        }

        fn visit_unit<E: de::Error>(self) -> Result<Self::Value, E> {
            Ok(BTreeMap::new())
        }
    }
    value.deserialize_any(Crds)
}

/// How much a deviation matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// Shown, and never a reason to fail.
    Info,
    /// Worth a look.
    Warning,
    /// The run differs from the baseline.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The ways in which a run can deviate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DeviationType {
    /// The apiserver did not come to serve.
    NeverServed,
    /// The log cannot show what the baseline asks.
    Incomplete,
    /// The process started again, or died after serving.
    Restart,
    /// Nothing after some stage happened.
    StoppedEarly,
    /// Something required never happened.
    Missing,
    /// Something was renamed, moved, reordered or upgraded.
    Changed,
    /// Something happened that the baseline does not list.
    Unexpected,
    /// Errors that the baseline does not know.
    Problem,
    /// A CRD group was announced more or less often.
    Count,
    /// A later stage came before an earlier one.
    Order,
    /// A stage took far longer than it did, or a deadline was missed.
    Slow,
}

impl fmt::Display for DeviationType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
