//! What is expected of all the objects of a cluster.

use std::collections::{BTreeMap, BTreeSet};

use super::generated::patterns_for;
use super::object::Expected;
use crate::model::{Coverage, Kind, ObjectId, ObjectKind, Run};

/// The objects of a run, of a baseline, or what several runs have in common.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct ObjectSet {
    pub objects: BTreeMap<ObjectId, Expected>,
    /// The objects that may be absent. A baseline keeps only their names.
    pub optional: BTreeSet<ObjectId>,
    pub coverage: Coverage,
}

impl ObjectSet {
    /// What the runs have in common. Names that differ among them only in a generated part become one pattern.
    pub fn common_to(runs: &[&Run]) -> Self {
        let paths: Vec<BTreeSet<_>> =
            runs.iter().map(|run| run.all_objects().map(|it| it.id.path()).collect()).collect();
        let patterns = patterns_for(paths.iter().map(|paths| paths.iter().map(String::as_str).collect()));
        let general = |id: &ObjectId| match patterns.get(id.path().as_str()) {
            Some(pattern) => id.with_path(pattern),
            None => id.clone(),
        };
        runs.iter().map(|run| Self::renamed(run, general)).fold(Self::default(), Self::join)
    }

    fn renamed(run: &Run, name: impl Fn(&ObjectId) -> ObjectId) -> Self {
        let mut set = Self { coverage: run.sources.coverage.clone(), ..Self::default() };
        for object in run.all_objects() {
            // No run is required to repeat a fault.
            if object.is_transient {
                set.optional.insert(name(&object.id));
            }
            set.add(name(&object.id), object.into());
        }
        set
    }

    fn add(&mut self, id: ObjectId, expected: Expected) {
        let joined = match self.objects.remove(&id) {
            Some(known) => known.join(expected),
            None => expected,
        };
        self.objects.insert(id, joined);
    }

    /// Makes a set that admits both sides. An object becomes optional only if one side lacks it although its
    /// sources would have shown it. So a run with fewer sources never weakens the result.
    pub fn join(mut self, other: Self) -> Self {
        let lacked: Vec<_> = self.lacked_by(&other).chain(other.lacked_by(&self)).cloned().collect();
        self.optional.extend(lacked.into_iter().chain(other.optional));
        other.objects.into_iter().for_each(|(id, expected)| self.add(id, expected));
        Self { coverage: self.coverage.union(other.coverage), ..self }
    }

    fn lacked_by<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a ObjectId> {
        let is_lacked = |(id, own): &(&ObjectId, &Expected)| {
            !other.objects.contains_key(*id)
                && other.coverage.shows(id, own.workload_type())
                && !other.lacks_program_of(id)
        };
        self.objects.iter().filter(is_lacked).map(|(id, _)| id)
    }

    /// Whether this is a flag of a program other than the apiserver, and the set has none of that program's.
    /// Coverage speaks only for the apiserver's flags.
    pub(super) fn lacks_program_of(&self, id: &ObjectId) -> bool {
        let is_sibling = |other: &ObjectId| (&other.kind, &other.namespace) == (&id.kind, &id.namespace);
        let first_sibling = || self.objects.range(ObjectId { name: "".into(), ..id.clone() }..).next();
        id.kind == ObjectKind::Derived(Kind::Flag)
            && !id.is_apiserver_flag()
            && !first_sibling().is_some_and(|(other, _)| is_sibling(other))
    }
}

/// Exactly this run's objects.
impl From<&Run> for ObjectSet {
    fn from(run: &Run) -> Self {
        Self::renamed(run, ObjectId::clone)
    }
}
