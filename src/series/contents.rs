//! What runs have, in a form that compares between them.

use std::borrow::Cow;

use hashbrown::{HashMap, HashSet};

use crate::baseline::shared_patterns;
use crate::fitness::{Purpose, ensure_fit};
use crate::kubernetes::is_built_in;
use crate::model::{Datastore, Kind, Object, Run, Scope, WorkloadType};

/// Something that a run has.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct RunContent<'a> {
    pub kind: Kind,
    pub subject: Cow<'a, str>,
    form: ShownAs,
}

/// A service can have been made, and yet not be there at the end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum ShownAs {
    Milestone,
    Object(Option<WorkloadType>),
}

impl<'a> RunContent<'a> {
    pub fn milestone(kind: Kind, subject: impl Into<Cow<'a, str>>) -> Self {
        Self { kind, subject: subject.into(), form: ShownAs::Milestone }
    }

    pub fn object(object: &'a Object, names: &GeneratedNames<'_>) -> Self {
        Self {
            kind: object.kind,
            subject: names.general(&object.subject),
            form: ShownAs::Object(object.workload),
        }
    }

    /// Whether the run would show it if it had it.
    pub fn could_show_in(&self, run: &Run, scope: Scope) -> bool {
        match self.form {
            ShownAs::Milestone => scope.covers(self.kind) && run.can_show(self.kind),
            ShownAs::Object(workload) => run.sight.shows(self.kind, workload, &self.subject),
        }
    }

    /// Its kind and namespace, which decide whether a run's sources could show it.
    pub fn sort(&self) -> RunContent<'static> {
        let namespace = self.subject.split_once('/').filter(|_| self.form != ShownAs::Milestone);
        let subject = namespace.map(|(namespace, _)| format!("{namespace}/")).unwrap_or_default();
        RunContent { kind: self.kind, subject: subject.into(), form: self.form }
    }
}

/// The pattern for each name that is generated anew from run to run.
pub(super) struct GeneratedNames<'a>(HashMap<&'a str, String>);

impl<'a> GeneratedNames<'a> {
    pub fn from_runs(runs: impl IntoIterator<Item = &'a Run>) -> Self {
        let names = runs.into_iter().flat_map(|run| {
            let objects = run
                .objects
                .iter()
                .map(|object| object.subject.as_str())
                .filter(|subject| subject.contains('/'));
            run.of(Kind::Service).map(|service| service.subject.as_str()).chain(objects)
        });
        Self(shared_patterns(names.collect::<HashSet<_>>().into_iter()))
    }

    fn general<'s>(&self, subject: &'s str) -> Cow<'s, str> {
        self.0.get(subject).cloned().map_or(Cow::Borrowed(subject), Cow::Owned)
    }
}

/// Its plugins, APIs, CRD groups, services and objects, and the resources of its components. A service can be listed twice.
pub(super) fn contents<'a>(run: &'a Run, names: &GeneratedNames<'_>) -> impl Iterator<Item = RunContent<'a>> {
    let listed = run.milestones.iter().filter(|milestone| match milestone.kind {
        Kind::Resource => milestone.kind.group(&milestone.subject).is_some_and(|group| !is_built_in(group)),
        kind => kind.is_staged(),
    });
    let listed = listed
        .map(|milestone| RunContent::milestone(milestone.kind.family(), names.general(&milestone.subject)));
    let plugins = run.of(Kind::Admission).flat_map(|chain| chain.values());
    // A Job is there only if it has failed.
    let objects = run.objects.iter().filter(|object| object.workload != Some(WorkloadType::Job));
    listed
        .chain(plugins.map(|plugin| RunContent::milestone(Kind::Admission, plugin.as_str())))
        .chain(objects.map(|object| RunContent::object(object, names)))
}

/// The scope to compare in: the one that was asked for, or `restart` if most runs are restarts of existing clusters.
pub(super) fn scope_of<'a>(runs: impl Iterator<Item = &'a Run> + Clone, asked: Scope) -> Scope {
    let count = |datastore| runs.clone().filter(|run| run.datastore == datastore).count();
    if count(Datastore::Existing) > count(Datastore::Fresh) { Scope::Restart } else { asked }
}

/// Whether a baseline of this scope can be learned from it.
pub(super) fn is_model(run: &Run, scope: Scope) -> bool {
    ensure_fit(run, scope, Purpose::Reference, &[]).is_ok()
        && (scope == Scope::Restart || run.datastore != Datastore::Existing)
}
