//! The milestones and objects of runs, in a form that can be compared among many runs.

use std::borrow::Cow;

use hashbrown::{HashMap, HashSet};

use crate::fitness::{Purpose, ensure_fit};
use crate::kubernetes::is_built_in;
use crate::model::generated::shared_patterns;
use crate::model::{Datastore, Kind, Object, ObjectId, Run, Scope, WorkloadType};

/// A milestone, admission plugin or object of a run.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct RunContent<'a> {
    pub kind: Kind,
    pub subject: Cow<'a, str>,
    form: ShownAs,
}

/// A service is a milestone when it is created, and also an object if it still exists at the end.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum ShownAs {
    Milestone,
    /// The id has no name, since only its kind and namespace decide whether a source shows it.
    Object(ObjectId, Option<WorkloadType>),
}

impl<'a> RunContent<'a> {
    pub fn milestone(kind: Kind, subject: impl Into<Cow<'a, str>>) -> Self {
        Self { kind, subject: subject.into(), form: ShownAs::Milestone }
    }

    pub fn object(object: &'a Object, names: &GeneratedNames) -> Self {
        Self {
            kind: object.kind(),
            subject: names.general(&object.id.subject()).into_owned().into(),
            form: ShownAs::Object(ObjectId { name: "".into(), ..object.id.clone() }, object.workload_type()),
        }
    }

    /// Whether the run's sources would show this if the cluster had it.
    pub fn could_show_in(&self, run: &Run, scope: Scope) -> bool {
        match &self.form {
            ShownAs::Milestone => scope.covers(self.kind) && run.can_show(self.kind),
            ShownAs::Object(id, workload) => run.sources.coverage.shows(id, *workload),
        }
    }

    /// A copy without the subject. What is left decides whether a run's sources could show it.
    pub fn category(&self) -> RunContent<'static> {
        RunContent { kind: self.kind, subject: "".into(), form: self.form.clone() }
    }
}

/// Maps each generated name, such as `web-x7kqp`, to the pattern that it shares with those of other runs.
pub(super) struct GeneratedNames(HashMap<String, String>);

impl GeneratedNames {
    pub fn from_runs<'a>(runs: impl IntoIterator<Item = &'a Run>) -> Self {
        let names = runs.into_iter().flat_map(|run| {
            let objects = run.objects.iter().filter(|it| it.id.namespace.is_some()).map(|it| it.id.subject());
            run.milestones_of(Kind::Service).map(|service| service.subject.clone()).chain(objects)
        });
        let names: HashSet<_> = names.collect();
        let patterns = shared_patterns(names.iter().map(String::as_str));
        Self(patterns.into_iter().map(|(name, pattern)| (name.to_owned(), pattern)).collect())
    }

    fn general<'s>(&self, subject: &'s str) -> Cow<'s, str> {
        self.0.get(subject).cloned().map_or(Cow::Borrowed(subject), Cow::Owned)
    }
}

/// The run's plugins, APIs, CRD groups, services and objects, and the resources of its components. A service can
/// be listed twice.
pub(super) fn contents<'a>(run: &'a Run, names: &GeneratedNames) -> impl Iterator<Item = RunContent<'a>> {
    let listed = run.milestones.iter().filter(|milestone| match milestone.kind {
        Kind::Resource => milestone.kind.group(&milestone.subject).is_some_and(|group| !is_built_in(group)),
        kind => kind.is_staged(),
    });
    let listed = listed
        .map(|milestone| RunContent::milestone(milestone.kind.family(), names.general(&milestone.subject)));
    let plugins = run.milestones_of(Kind::Admission).flat_map(|chain| chain.values());
    let objects = run.all_objects().filter(|it| it.id.summary().is_none() && !it.is_transient);
    listed
        .chain(plugins.map(|plugin| RunContent::milestone(Kind::Admission, plugin.as_str())))
        .chain(objects.map(|object| RunContent::object(object, names)))
}

/// The scope to compare in: the one that was asked for, or `restart` if most runs are restarts of existing clusters.
pub(super) fn scope_for_runs<'a>(runs: impl Iterator<Item = &'a Run> + Clone, asked: Scope) -> Scope {
    let count = |datastore| runs.clone().filter(|run| run.apiservers.datastore == datastore).count();
    if count(Datastore::Existing) > count(Datastore::Fresh) { Scope::Restart } else { asked }
}

/// Whether the run is fit to learn a baseline of this scope from.
pub(super) fn is_fit_reference(run: &Run, scope: Scope) -> bool {
    ensure_fit(run, scope, Purpose::Reference, &[]).is_ok() && !is_restart_among_first_starts(run, scope)
}

pub(super) fn is_restart_among_first_starts(run: &Run, scope: Scope) -> bool {
    scope == Scope::Full && run.apiservers.datastore == Datastore::Existing
}
