//! Which objects a run's sources would show if they existed. An object outside the coverage is
//! unknown, and not missing.

use std::collections::{BTreeMap, BTreeSet};

use strum::VariantArray;

use crate::model::{Kind, ObjectId, ObjectKind, WorkloadType};

/// For each class of object, the namespaces in which all of that class are shown.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Coverage(BTreeMap<ObjectClass, Namespaces>);

/// Objects that a source shows either all or none of.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ObjectClass {
    /// Derived objects other than workloads. An audit log without bodies is enough for most.
    Derived(Kind),
    Workloads(WorkloadType),
    /// The objects of one kind, with their settings.
    Settings(ObjectKind),
    /// The same for every kind but Secrets, which a dump of everything often leaves out.
    AllSettings,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Namespaces {
    Only(BTreeSet<String>),
    AllBut(BTreeSet<String>),
}

impl ObjectClass {
    /// Every class of derived object that a baseline can require.
    pub fn derived() -> impl Iterator<Item = Self> {
        let workloads = WorkloadType::VARIANTS.iter().filter(|&&it| it != WorkloadType::Job);
        let others = Kind::VARIANTS.iter().filter(|&&kind| kind.is_derived() && kind != Kind::Workload);
        others.copied().map(Self::Derived).chain(workloads.copied().map(Self::Workloads))
    }
}

impl Namespaces {
    pub const ALL: Self = Self::AllBut(BTreeSet::new());

    /// An object in no namespace has the empty one.
    pub fn contains(&self, namespace: &str) -> bool {
        match self {
            Self::Only(namespaces) => namespaces.contains(namespace),
            Self::AllBut(namespaces) => !namespaces.contains(namespace),
        }
    }

    pub fn union(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Only(a), Self::Only(b)) => Self::Only(a | b),
            (Self::AllBut(a), Self::AllBut(b)) => Self::AllBut(a & b),
            (Self::AllBut(lacking), Self::Only(shown)) | (Self::Only(shown), Self::AllBut(lacking)) => {
                Self::AllBut(lacking - shown)
            }
        }
    }
}

impl Coverage {
    pub fn add(&mut self, class: ObjectClass, namespaces: Namespaces) {
        self.0.entry(class).and_modify(|known| *known = known.union(&namespaces)).or_insert(namespaces);
    }

    pub fn union(mut self, other: Self) -> Self {
        other.0.into_iter().for_each(|(class, namespaces)| self.add(class, namespaces));
        self
    }

    pub fn iter(&self) -> impl Iterator<Item = (&ObjectClass, &Namespaces)> {
        self.0.iter()
    }

    pub fn namespaces(&self, class: &ObjectClass) -> Option<&Namespaces> {
        self.0.get(class)
    }

    pub fn has_settings(&self) -> bool {
        self.0.keys().any(|class| matches!(class, ObjectClass::Settings(_) | ObjectClass::AllSettings))
    }

    /// Whether this object would be shown. A workload of unknown type may be any of the usual three.
    pub fn shows(&self, id: &ObjectId, workload: Option<WorkloadType>) -> bool {
        use WorkloadType::{DaemonSet, Deployment, StatefulSet};
        let has = |class| self.0.get(&class).is_some_and(|shown| shown.contains(id.namespace()));
        match (&id.kind, workload) {
            (ObjectKind::Derived(Kind::Workload), Some(workload)) => has(ObjectClass::Workloads(workload)),
            (ObjectKind::Derived(Kind::Workload), None) => {
                [Deployment, DaemonSet, StatefulSet].map(ObjectClass::Workloads).into_iter().all(has)
            }
            (ObjectKind::Derived(kind), _) => has(ObjectClass::Derived(*kind)),
            (kind, _) => {
                has(ObjectClass::Settings(kind.clone()))
                    || (*kind != ObjectKind::Secret && has(ObjectClass::AllSettings))
            }
        }
    }
}

impl FromIterator<(ObjectClass, Namespaces)> for Coverage {
    fn from_iter<I: IntoIterator<Item = (ObjectClass, Namespaces)>>(classes: I) -> Self {
        let mut coverage = Self::default();
        classes.into_iter().for_each(|(class, namespaces)| coverage.add(class, namespaces));
        coverage
    }
}
