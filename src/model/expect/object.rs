//! What is expected of one object.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::sync::Arc;

use itertools::{EitherOrBoth, Itertools};

use super::leaf::{Expect, RequiredHealth};
use crate::kubernetes::ContainerImage;
use crate::model::{Attribute, Field, Object, Value, WorkloadType};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Expected {
    /// The component under which a baseline lists the object.
    pub component: String,
    /// Shared between copies until one changes it, since fields are most of a large cluster's baseline.
    pub fields: Arc<BTreeMap<Field, Expect>>,
}

/// A field that is not as expected.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct FieldChange {
    pub field: Field,
    pub old: Expect,
    pub new: Expect,
}

impl Expected {
    pub fn get(&self, attribute: Attribute) -> Option<&Expect> {
        self.fields.get(&attribute.into())
    }

    pub fn required_health(&self) -> Option<RequiredHealth> {
        if let Expect::Health(readiness) = self.get(Attribute::Ready)? { Some(*readiness) } else { None }
    }

    /// Whether the object is known to be unwell, and that is accepted.
    pub fn may_fail(&self) -> bool {
        self.required_health() == Some(RequiredHealth::MayFail)
    }

    pub fn workload_type(&self) -> Option<WorkloadType> {
        self.get(Attribute::Type).and_then(Expect::value).and_then(Value::as_workload_type)
    }

    /// A setting that is to be absent is left out, since that means the same.
    pub fn set(&mut self, field: Field, expect: Expect) {
        if expect == Expect::Absent {
            Arc::make_mut(&mut self.fields).remove(&field);
        } else if self.fields.get(&field) != Some(&expect) {
            Arc::make_mut(&mut self.fields).insert(field, expect);
        }
    }

    /// If only one side knows an attribute, that side's value is kept.
    pub fn join(self, other: Self) -> Self {
        let [own, others] = [self.fields, other.fields].map(Arc::unwrap_or_clone);
        let both = own.into_iter().merge_join_by(others, |a, b| a.0.cmp(&b.0));
        let fields = both.map(|sides| match sides {
            EitherOrBoth::Both((field, a), (_, b)) => (field, a.join(b)),
            EitherOrBoth::Left((field, only)) | EitherOrBoth::Right((field, only)) => match field {
                // A side that lists no conditions had no good one.
                Field::Attribute(Attribute::Conditions) => (field, Expect::Includes(BTreeSet::new())),
                Field::Attribute(_) => (field, only),
                Field::Setting(_) => (field, only.join(Expect::Absent)),
            },
        });
        let fields = fields.filter(|(_, expect)| *expect != Expect::Includes(BTreeSet::new()));
        Self { component: self.component.max(other.component), fields: Arc::new(fields.collect()) }
    }

    /// The fields of `new` that `is_same` does not hold for. An attribute that a side lacks is not compared.
    pub fn changes(&self, new: &Self, is_same: impl Fn(&Expect, &Expect) -> bool) -> Vec<FieldChange> {
        let both = self.fields.iter().merge_join_by(new.fields.iter(), |a, b| a.0.cmp(b.0));
        let changes = both.filter_map(|sides| {
            let (field, old, new) = match sides {
                EitherOrBoth::Both((field, old), (_, new)) => (field, old, new),
                EitherOrBoth::Left((field @ Field::Setting(_), old)) => (field, old, &Expect::Absent),
                EitherOrBoth::Right((field @ Field::Setting(_), new)) => (field, &Expect::Absent, new),
                _ => return None,
            };
            (!is_same(old, new)).then(|| FieldChange {
                field: field.clone(),
                old: old.clone(),
                new: new.clone(),
            })
        });
        changes.collect()
    }
}

/// Exactly this object.
impl From<&Object> for Expected {
    fn from(object: &Object) -> Self {
        let values = object.fields.iter().map(|(field, value)| (field.clone(), value.clone().into()));
        let health =
            object.health.iter().map(|health| (Attribute::Ready.into(), Expect::Health(health.into())));
        let good = object.conditions.iter().map(|it| &it.good).filter(|good| !good.is_empty());
        let conditions = good.map(|good| (Attribute::Conditions.into(), Expect::Includes(good.clone())));
        let mut fields: BTreeMap<_, _> = values.chain(health).chain(conditions).collect();
        // With several containers, it also matters which of them runs which image.
        if !object.containers.iter().map(|it| &it.container).all_equal() {
            let images = Value::images(ContainerImage::written(&object.containers));
            fields.insert(Attribute::Images.into(), images.into());
        }
        Self { component: String::new(), fields: Arc::new(fields) }
    }
}

impl FieldChange {
    /// Whether there are more of something than expected.
    pub fn is_growth(&self) -> bool {
        matches!((&self.old, &self.new), (Expect::Range(old), Expect::Range(new)) if new.max > old.max)
    }

    /// A key that is equal for the same edit in several objects, whose containers and ports may have other
    /// names.
    pub fn edit(&self) -> impl Eq + Hash {
        let last_step = if let Field::Setting(path) = &self.field { path.steps().last() } else { None };
        (last_step, self.field.attribute(), &self.old, &self.new)
    }

    pub fn is_about(&self, attribute: Attribute) -> bool {
        self.field == Field::Attribute(attribute)
    }
}
