//! One thing that came, went or became another, and whether users must act on it.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::schema::{self, SchemaChange};
use crate::baseline::{Baseline, stock};
use crate::kubernetes::{self, group_of};
use crate::model::{
    Attribute, Change, Components, Expect, Field, FieldChange, Finding, Kind, ObjectChange, ObjectId, Topic,
};
use crate::series::Side;

/// One thing that came, went or became another.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Change")]
pub(crate) struct Difference {
    /// A kind of milestone or object, or `address`.
    #[schemars(with = "String")]
    pub kind: Topic,
    pub subject: String,
    /// The component that it belongs to, or `Kubernetes`.
    pub addon: String,
    /// What became of it.
    #[serde(flatten)]
    pub effect: Effect,
    /// The path of a setting that changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setting: Option<String>,
    /// The values of a changed attribute or setting.
    #[serde(skip)]
    pub values: Option<FieldChange>,
    /// Null for what was added.
    pub from: Option<String>,
    /// Null for what was removed.
    pub to: Option<String>,
    /// For a version that is gone, those of its group that are served now.
    pub still_served: Vec<String>,
    /// Of those, the one to move to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub successor: Option<String>,
    /// What changed in a schema. Absent where a side has only its digest.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<SchemaChange>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "change", content = "attribute", rename_all = "kebab-case")]
pub(crate) enum Effect {
    Added,
    Removed,
    /// It has another name, version or address.
    Replaced,
    /// A plugin has another place in its chain.
    Reordered,
    Altered(Attribute),
    /// One of its settings has another value.
    Reconfigured,
}

/// The two sides, and what their things are called.
pub(super) struct Sides<'a> {
    pub old: &'a Side,
    pub new: &'a Side,
    pub before: &'a Baseline,
    pub after: &'a Baseline,
    pub components: Components,
}

impl Sides<'_> {
    /// Where the log does not show the built-in APIs, the release's defaults do.
    fn served(&self, kind: Kind, group: &str) -> Vec<String> {
        let side = if kind == Kind::Api && !self.after.can_show(kind) {
            stock::nearest(self.after.release())
        } else {
            self.after
        };
        let entries =
            side.required().map(|(_, entry)| entry).filter(|entry| entry.kind.family() == kind.family());
        entries
            .filter(|entry| group_of(entry.subject) == group)
            .map(|entry| entry.subject.to_owned())
            .collect()
    }

    /// The changes within each version that both sides serve.
    fn fields(&self, definition: &str) -> Option<Vec<SchemaChange>> {
        let schemas = |side: &'_ Side| {
            let mut known = side
                .runs()
                .iter()
                .filter_map(|run| run.object(&ObjectId::derived(Kind::Definition, "", definition)));
            known.rfind(|object| !object.schemas.is_empty()).map(|object| object.schemas.clone())
        };
        let (old, new) = (schemas(self.old)?, schemas(self.new)?);
        let changes = old.iter().filter_map(|(version, old)| Some(schema::changes(old, new.get(version)?)));
        Some(changes.flatten().unique().collect())
    }
}

impl Difference {
    /// `None` for a finding that is nothing to a user of the cluster.
    pub(super) fn of(finding: &Finding, sides: &Sides<'_>) -> Option<Self> {
        let kind = if finding.key.topic == Topic::Address { Kind::Service } else { finding.kind()? };
        let subject = finding.subject();
        let (effect, from, to) =
            effect(finding, sides).filter(|_| !matches!(kind, Kind::Resource | Kind::Version))?;
        let is_gone = (kind.is_group() || kind == Kind::Api) && from.is_some();
        let still_served = if is_gone { sides.served(kind, group_of(subject)) } else { Vec::new() };
        let fields = if effect == Effect::Altered(Attribute::Schema) { sides.fields(subject) } else { None };
        // The digest also changes with the versions, which are told by themselves.
        let is_only_versions = || {
            let versions =
                |side: &Baseline| side.object(finding.object.as_ref()?)?.get(Attribute::Versions).cloned();
            versions(sides.before) != versions(sides.after)
        };
        if fields.as_ref().is_some_and(Vec::is_empty) && is_only_versions() {
            return None;
        }
        Some(Self {
            kind: finding.key.topic,
            subject: subject.to_owned(),
            addon: sides.components.name_of(kind, subject),
            effect,
            setting: finding
                .field_change()
                .filter(|it| it.field.attribute().is_none())
                .map(|it| it.field.to_string()),
            values: finding.field_change().cloned(),
            from,
            to,
            successor: kubernetes::successor(subject, still_served.iter().map(String::as_str))
                .map(str::to_owned),
            still_served,
            fields: fields.unwrap_or_default(),
        })
    }

    pub fn is_of(&self, kind: Kind) -> bool {
        self.kind == Topic::Milestone(kind)
    }

    /// Whether it is a built-in or added group-version.
    pub fn is_api(&self) -> bool {
        self.kind.kind().is_some_and(|kind| kind.is_group() || kind == Kind::Api)
    }

    /// The items of the old value and of the new one, where they are lists.
    pub fn lists(&self) -> [Vec<&str>; 2] {
        match &self.values {
            Some(change) if !self.is_of(Kind::Flag) => {
                [&change.old, &change.new].map(|it| it.members().collect())
            }
            // A flag's value lists its items with commas.
            _ => [&self.from, &self.to]
                .map(|list| list.iter().flat_map(|list| list.split(',')).map(str::trim).collect()),
        }
    }

    /// The items of a list that only the old value has, and those that only the new one has.
    pub fn lost_and_gained(&self) -> [Vec<&str>; 2] {
        let [old, new] = self.lists();
        [(&old, &new), (&new, &old)]
            .map(|(own, other)| own.iter().copied().filter(|item| !other.contains(item)).collect())
    }

    /// Whether a user of the cluster must act.
    pub fn is_breaking(&self) -> bool {
        match self.effect {
            Effect::Added => self.is_of(Kind::Admission),
            Effect::Removed => {
                self.is_api()
                    || [Kind::Admission, Kind::Service, Kind::Definition]
                        .map(|it| self.is_of(it))
                        .contains(&true)
            }
            Effect::Replaced | Effect::Altered(Attribute::Scope) => true,
            Effect::Altered(Attribute::Versions) => !self.lost_and_gained()[0].is_empty(),
            Effect::Altered(Attribute::Schema) => self.fields.iter().any(SchemaChange::is_breaking),
            Effect::Reordered | Effect::Reconfigured | Effect::Altered(_) => false,
        }
    }
}

/// With the old value and the new.
fn effect(finding: &Finding, sides: &Sides<'_>) -> Option<(Effect, Option<String>, Option<String>)> {
    let subject = finding.subject();
    let both = |effect, old: &dyn ToString, new: &dyn ToString| {
        (effect, Some(old.to_string()), Some(new.to_string()))
    };
    // A flag's value says more than its name.
    let value = |side: &Baseline| {
        let value = finding.object.as_ref().and_then(|id| side.object(id)?.get(Attribute::Value));
        Some(value.map_or_else(|| subject.to_owned(), Expect::to_string))
    };
    Some(match &finding.change {
        Change::Missing
        | Change::ByDefault { is_added: false }
        | Change::Object(ObjectChange::Missing(_)) => (Effect::Removed, value(sides.before), None),
        Change::Unexpected
        | Change::ByDefault { is_added: true }
        | Change::Object(ObjectChange::Unexpected) => (Effect::Added, None, value(sides.after)),
        Change::Renamed { to, is_generated: false } => both(Effect::Replaced, &subject, to),
        Change::Replaced { old, new } => both(Effect::Replaced, old, new),
        Change::Moved { old, new } => both(Effect::Reordered, old, new),
        Change::Object(ObjectChange::Field(FieldChange { field, old, new })) => match field {
            Field::Attribute(name) => both(Effect::Altered(*name), old, new),
            Field::Setting(_) => both(Effect::Reconfigured, old, new),
        },
        _ => return None,
    })
}
