//! What a run's audit logs and dumps can show. What they cannot is unknown, not missing.

use std::collections::BTreeSet;
use std::fmt;

use strum::VariantArray;

use crate::model::{Evidence, Kind, WorkloadType};

/// The objects that a run would show if they existed.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Sight(pub Vec<View>);

/// Where one source shows all objects of a sort.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct View {
    pub kind: Kind,
    pub workload: Option<WorkloadType>,
    pub reach: Reach,
}

impl View {
    pub const FLAGS: Self = Self { kind: Kind::Flag, workload: None, reach: Reach::ALL };

    /// Every sort of object that a baseline can require.
    pub fn sorts() -> impl Iterator<Item = (Kind, Option<WorkloadType>)> {
        let workloads = WorkloadType::VARIANTS.iter().filter(|&&it| it != WorkloadType::Job);
        let others = Kind::VARIANTS.iter().filter(|&&kind| kind.is_object() && kind != Kind::Workload);
        others.map(|&kind| (kind, None)).chain(workloads.map(|&it| (Kind::Workload, Some(it))))
    }
}

/// Some namespaces.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Reach {
    Only(BTreeSet<String>),
    AllBut(BTreeSet<String>),
}

impl Reach {
    pub const ALL: Self = Self::AllBut(BTreeSet::new());

    /// The namespace of what has none is empty.
    pub fn covers(&self, namespace: &str) -> bool {
        match self {
            Self::Only(namespaces) => namespaces.contains(namespace),
            Self::AllBut(namespaces) => !namespaces.contains(namespace),
        }
    }
}

impl Sight {
    /// Whether the run would show this object if it existed. A workload of unknown type may be any of
    /// the usual three.
    pub fn shows(&self, kind: Kind, workload: Option<WorkloadType>, subject: &str) -> bool {
        use WorkloadType::{DaemonSet, Deployment, StatefulSet};
        if kind == Kind::Workload && workload.is_none() {
            return [Deployment, DaemonSet, StatefulSet]
                .iter()
                .all(|&each| self.shows(kind, Some(each), subject));
        }
        let namespace = subject.split_once('/').map_or("", |(namespace, _)| namespace);
        self.0
            .iter()
            .any(|view| (view.kind, view.workload) == (kind, workload) && view.reach.covers(namespace))
    }
}

/// An audit log or a dump that could be read only in part.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Damage {
    pub evidence: Evidence,
    pub file: String,
    /// What was wrong, and what to do.
    pub cause: String,
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.file, self.cause)
    }
}
