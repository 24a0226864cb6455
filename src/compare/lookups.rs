//! Questions that are asked for each finding or row. Each has an index that is built when it is first needed, so
//! that judging takes linear time, and a healthy run builds none.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;

use super::case::Case;
use super::report::Pointer;
use crate::kubernetes::Component;
use crate::model::{Denial, Finding, Kind, ObjectId, Problem, Refuser};

#[derive(Default)]
pub(super) struct Lookups<'a> {
    denials_by_subject: OnceCell<HashMap<String, Vec<&'a Denial>>>,
    rbac_denials_by_user: OnceCell<HashMap<&'a str, Vec<&'a Denial>>>,
    refused_writes_by_namespace: OnceCell<HashMap<&'a str, Vec<&'a Denial>>>,
    workloads_by_account: OnceCell<HashMap<&'a str, &'a ObjectId>>,
    components_with_milestones: OnceCell<HashSet<Component>>,
    components_with_objects: OnceCell<HashSet<Component>>,
    milestone_times_by_line: OnceCell<HashMap<FileLine, Vec<Option<Duration>>>>,
}

type FileLine = (Option<Arc<str>>, u64);

impl<'a> Case<'a> {
    fn denials(&self) -> impl Iterator<Item = &'a Denial> + use<'a> {
        self.run.into_iter().flat_map(|run| &run.denials)
    }

    /// The audit log's refusals that a problem stands for.
    pub fn denials_behind(&self, problem: &Problem) -> &[&'a Denial] {
        let build = || self.denials().into_group_map_by(|denial| denial.subject());
        self.lookups.denials_by_subject.get_or_init(build).get(&problem.subject).map_or(&[], Vec::as_slice)
    }

    pub fn rbac_denials_of(&self, user: &str) -> &[&'a Denial] {
        let build =
            || self.denials().filter(|it| it.by == Refuser::Rbac).into_group_map_by(|&it| it.who.as_str());
        self.lookups.rbac_denials_by_user.get_or_init(build).get(user).map_or(&[], Vec::as_slice)
    }

    /// The refused requests that would have made what `finding` is about, or its namespace, or its pods.
    pub fn refused_writes(&self, finding: &Finding) -> impl Iterator<Item = &'a Denial> {
        let namespaces = |denial: &'a Denial| match denial.resource.as_str() {
            "namespaces" => denial.names.iter().map(String::as_str).chain([""]).collect(),
            _ => vec![denial.namespace.as_deref().unwrap_or_default()],
        };
        let index = self.lookups.refused_writes_by_namespace.get_or_init(|| {
            let writes = self.denials().filter(|denial| denial.is_write());
            writes.flat_map(|it| namespaces(it).into_iter().map(move |name| (name, it))).into_group_map()
        });
        finding.kind().into_iter().flat_map(move |kind| {
            let in_namespace = index.get(ObjectId::parse(kind, finding.subject()).namespace());
            in_namespace.into_iter().flatten().copied().filter(move |it| it.refuses(kind, finding.subject()))
        })
    }

    /// The component whose pods run as this service account.
    pub fn component_of_account(&self, account: &str) -> Option<Component> {
        let workloads = self.lookups.workloads_by_account.get_or_init(|| {
            let accounts = self.run_objects().filter_map(|it| Some((it.service_account.as_deref()?, &it.id)));
            accounts.unique_by(|(account, _)| *account).collect()
        });
        let id =
            workloads.get(account).map_or_else(|| ObjectId::parse(Kind::Workload, account), |&id| id.clone());
        // A user who is no service account has no namespace.
        self.components().component_of(Kind::Workload, &id.subject()).filter(|_| id.namespace.is_some())
    }

    /// Whether the run has any CRD group or service that the baseline requires of the component.
    pub fn has_a_milestone_of(&self, component: &Component) -> bool {
        let present = self.lookups.components_with_milestones.get_or_init(|| {
            let timed =
                self.aligned.pairs.iter().map(|pair| pair.entry).filter(|entry| entry.kind.is_timed());
            timed.filter_map(|entry| self.components().component_of(entry.kind, entry.subject)).collect()
        });
        present.contains(component)
    }

    /// Whether the run has any object that the baseline requires of the component.
    pub fn has_an_object_of(&self, component: &Component) -> bool {
        let present = self.lookups.components_with_objects.get_or_init(|| {
            let ids = self.objects.pairs.iter().map(|pair| &pair.old);
            ids.filter_map(|id| self.components().component_of(id.kind.listed_as(), &id.subject())).collect()
        });
        present.contains(component)
    }

    /// Whether another record is on the same line, as in a log that has lost its line ends.
    pub fn shares_line(&self, pointer: &Pointer) -> bool {
        let times_by_line = self.lookups.milestone_times_by_line.get_or_init(|| {
            let places = self.run.iter().flat_map(|run| &run.milestones).map(|milestone| &milestone.place);
            places.map(|place| ((place.file.clone(), place.line), place.at)).into_group_map()
        });
        let times = pointer.line.and_then(|line| times_by_line.get(&(pointer.file.clone(), line)));
        times.is_some_and(|times| times.iter().any(|at| *at != pointer.at))
    }
}
