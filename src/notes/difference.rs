//! One change between the two sides, and whether users must act on it.

use hashbrown::HashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::access::{Access, wider_than_default};
use super::grants::{self, Grant};
use super::schema::SchemaChange;
use super::sides::ComparedSides;
use crate::baseline::Baseline;
use crate::kubernetes::{self, fails_more_openly, group_of};
use crate::model::{
    Attribute, Change, Expect, Field, FieldChange, FieldPath, Finding, Kind, ObjectChange, ObjectId, Topic,
};

/// One milestone, object or setting that was added, removed or changed.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Change")]
pub(crate) struct Difference {
    /// A kind of milestone or object, or `address`.
    #[schemars(with = "String")]
    pub kind: Topic,
    pub subject: String,
    /// The subject's component, or `Kubernetes`.
    pub addon: String,
    /// The kind of change.
    #[serde(flatten)]
    pub effect: Effect,
    /// The path of a setting that changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setting: Option<String>,
    /// Present if the change affects security.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub access: Option<Access>,
    /// The rights that a change to a role or a binding gives or takes away.
    #[serde(skip)]
    pub grants: Vec<Grant>,
    /// The object as the cluster has it, so a Deployment rather than a workload.
    #[serde(skip)]
    pub object: Option<ObjectId>,
    /// The list item that was added or removed with the setting, as `volumes[cache]`.
    #[serde(skip)]
    pub item: Option<FieldPath>,
    /// The values of a changed attribute or setting.
    #[serde(skip)]
    pub values: Option<FieldChange>,
    /// Null for what was added.
    pub from: Option<String>,
    /// Null for what was removed.
    pub to: Option<String>,
    /// For an API version that is gone, the versions of its group that are still served.
    pub still_served: Vec<String>,
    /// The served version to move to.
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
    /// The subject has another name, version or address.
    Replaced,
    /// A plugin has another place in its chain.
    Reordered,
    Altered(Attribute),
    /// One of the object's settings has another value.
    Reconfigured,
}

impl Difference {
    /// `None` for a finding that does not matter to a user of the cluster.
    pub(super) fn new(finding: &Finding, sides: &ComparedSides<'_>) -> Option<Self> {
        let kind = if finding.key.topic == Topic::Address { Kind::Service } else { finding.kind()? };
        let subject = finding.subject();
        let (effect, from, to) =
            effect(finding, sides).filter(|_| !matches!(kind, Kind::Resource | Kind::Version))?;
        let is_gone = (kind.is_group() || kind == Kind::Api) && from.is_some();
        let still_served = if is_gone { sides.served_versions(kind, group_of(subject)) } else { Vec::new() };
        let fields =
            if effect == Effect::Altered(Attribute::Schema) { sides.schema_changes(subject) } else { None };
        // The digest also changes when a version is added or removed, which has an entry of its own.
        let is_only_versions = || {
            let versions =
                |side: &Baseline| side.object(finding.object.as_ref()?)?.get(Attribute::Versions).cloned();
            versions(sides.before) != versions(sides.after)
        };
        if fields.as_ref().is_some_and(Vec::is_empty) && is_only_versions() {
            return None;
        }
        let mut difference = Self {
            kind: finding.key.topic,
            subject: subject.to_owned(),
            addon: sides.components.name_of(kind, subject),
            effect,
            setting: None,
            access: None,
            grants: Vec::new(),
            object: sides.stored_id(finding.object.clone().unwrap_or_else(|| ObjectId::parse(kind, subject))),
            item: None,
            values: finding.field_change().cloned(),
            from,
            to,
            successor: kubernetes::successor(subject, still_served.iter().map(String::as_str))
                .map(str::to_owned),
            still_served,
            fields: fields.unwrap_or_default(),
        };
        difference.read_settings(sides);
        Some(difference)
    }

    /// Fills in what the object's settings show about the change.
    fn read_settings(&mut self, sides: &ComparedSides<'_>) {
        let Some(id) = &self.object else { return };
        match (&self.values, self.effect) {
            (Some(change @ FieldChange { field: Field::Setting(path), old, new }), _) => {
                self.setting = Some(path.to_string());
                self.item = sides.whole_item(id, path);
                self.grants = grants::for_field_change(&sides.objects, id, change);
                self.access = Access::for_setting(&id.kind, path, old, new);
            }
            (Some(FieldChange { old, new, .. }), Effect::Altered(Attribute::FailurePolicy)) => {
                let is_wider = fails_more_openly(old.members(), new.members());
                self.access = Some(if is_wider { Access::Wider } else { Access::Narrower });
            }
            (_, Effect::Altered(Attribute::FailsOpen | Attribute::Phases)) => {
                self.access = Some(Access::Changed)
            }
            (_, Effect::Added | Effect::Removed) => {
                let is_added = self.effect == Effect::Added;
                let [old, new] = &sides.objects;
                let (without, with) = if is_added { (old, new) } else { (new, old) };
                self.grants = grants::for_binding(with, id, is_added);
                self.access = Access::for_object(id, [without, with], is_added);
            }
            _ => {}
        }
        self.access = self.grants.iter().map(Grant::access).min().or(self.access);
    }

    /// For a new object, a difference for each setting that widens access, such as `hostNetwork`.
    pub(super) fn settings_that_widen_access(&self, sides: &ComparedSides<'_>) -> Vec<Self> {
        let id = self.object.as_ref().filter(|_| self.effect == Effect::Added);
        let Some((id, object)) = id.and_then(|id| Some((id, sides.after.object(id)?))) else {
            return Vec::new();
        };
        let difference = |(field, value): (&Field, &Expect)| Self {
            effect: Effect::Reconfigured,
            setting: Some(field.to_string()),
            access: Some(Access::Wider),
            values: Some(FieldChange { field: field.clone(), old: Expect::Absent, new: value.clone() }),
            to: Some(value.to_string()),
            ..self.clone()
        };
        wider_than_default(id, object).map(difference).collect()
    }

    pub fn has_kind(&self, kind: Kind) -> bool {
        self.kind == Topic::Milestone(kind)
    }

    /// Whether the subject is an API group and version, built in or added.
    pub fn is_api(&self) -> bool {
        self.kind.kind().is_some_and(|kind| kind.is_group() || kind == Kind::Api)
    }

    /// The items of the old value and of the new one, where they are lists.
    pub fn lists(&self) -> [Vec<&str>; 2] {
        match &self.values {
            Some(change) if !self.has_kind(Kind::Flag) => {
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
        [(&old, &new), (&new, &old)].map(|(own, other)| {
            let other: HashSet<_> = other.iter().collect();
            own.iter().copied().filter(|item| !other.contains(item)).collect()
        })
    }

    /// Whether a user of the cluster must act.
    pub fn is_breaking(&self) -> bool {
        match self.effect {
            Effect::Added => self.has_kind(Kind::Admission),
            Effect::Removed => {
                self.is_api()
                    || matches!(self.kind.kind(), Some(Kind::Admission | Kind::Service | Kind::Definition))
            }
            Effect::Replaced | Effect::Altered(Attribute::Scope) => true,
            Effect::Altered(Attribute::Versions) => !self.lost_and_gained()[0].is_empty(),
            Effect::Altered(Attribute::Schema) => self.fields.iter().any(|field| field.is_breaking),
            Effect::Reordered | Effect::Reconfigured | Effect::Altered(_) => false,
        }
    }
}

/// The kind of change that a finding is, with the old value and the new.
fn effect(finding: &Finding, sides: &ComparedSides<'_>) -> Option<(Effect, Option<String>, Option<String>)> {
    let subject = finding.subject();
    let both = |effect, old: &dyn ToString, new: &dyn ToString| {
        (effect, Some(old.to_string()), Some(new.to_string()))
    };
    // For a flag, its value is used in place of its name.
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
        Change::Object(ObjectChange::Idle) => both(Effect::Altered(Attribute::Ready), &"ready", &"idle"),
        _ => return None,
    })
}
