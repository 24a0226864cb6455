//! The cluster's last state, from the audit log and the dumps together, and what they can show.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use strum::VariantArray;

use super::attachment::Attachment;
use crate::evidence::audit::replay::{Gone, Replay};
use crate::evidence::audit::spot::{Frame, Spot};
use crate::evidence::objects::dump::{Dump, Dumped};
use crate::evidence::objects::reach::{self, Form};
use crate::evidence::objects::read::helm;
use crate::evidence::objects::read::resource::{Id, Resource};
use crate::evidence::objects::read::snapshot::{Snapshot, State};
use crate::evidence::objects::settle;
use crate::evidence::objects::settle::store::{Store, Stored};
use crate::model::{Damage, Deletion, Evidence, Kind, Object, Reach, Sight, View};

pub(super) struct Ending {
    pub store: Store,
    pub gone: BTreeMap<Id, Gone>,
    reaches: Vec<(Resource, Reach)>,
}

impl Ending {
    pub fn of(replay: &Replay<'_>, attachments: &[&Attachment], damage: &[Damage]) -> Self {
        let (store, gone) = replay.outcome();
        let mut ending = Self { store, gone, reaches: Vec::new() };
        let dumps = (0..).zip(attachments).filter_map(|(file, it)| Some((file, it.dump()?))).collect_vec();
        // Whatever a damaged source lacks may have been in the damage.
        let is_whole = |evidence| damage.iter().all(|it| it.evidence != evidence);
        let (has_whole_dumps, has_whole_audit) = (is_whole(Evidence::Objects), is_whole(Evidence::Audit));
        let listings =
            dumps.iter().filter(|_| has_whole_dumps).flat_map(|(_, dump)| &dump.listings).collect_vec();
        for &resource in Resource::VARIANTS {
            ending.drop_unlisted(resource, &dumps, replay.frame);
            ending.reaches.extend(reach::of(resource, &listings).into_iter().map(|reach| (resource, reach)));
            let logged =
                replay.reach(resource).filter(|_| has_whole_audit && ending.has_names_of_webhooks(resource));
            ending.reaches.extend(logged.map(|reach| (resource, reach)));
        }
        for (file, dump) in dumps {
            dump.objects.iter().for_each(|(id, dumped)| ending.add(id, dumped, file, replay.frame));
        }
        ending.drop_terminating();
        ending
    }

    /// The names of webhooks are only in their configuration's body.
    fn has_names_of_webhooks(&self, resource: Resource) -> bool {
        let configurations = [Resource::MutatingWebhooks, Resource::ValidatingWebhooks];
        let mut all = configurations.iter().flat_map(|&each| self.store.of(each));
        !configurations.contains(&resource)
            || all.all(|(_, stored)| matches!(stored.state(), State::Webhooks(_)))
    }

    /// What a later list lacks was deleted after the audit log's end. A list that lacks most of what it
    /// could hold was narrowed by a selector, and says nothing of the rest.
    fn drop_unlisted(&mut self, resource: Resource, dumps: &[(u32, &Dump)], frame: &Frame) {
        let is_listed = |id: &Id| dumps.iter().any(|(_, dump)| dump.objects.contains_key(id));
        let lists = |dump: &Dump| {
            dump.listings.iter().any(|it| it.form == Form::List && it.resources.contains(&resource))
        };
        // `helm list` has only a release's last revision, and no release that is pending.
        for (_, dump) in dumps
            .iter()
            .filter(|(_, dump)| resource != Resource::Revision && dump.flaw.is_none() && lists(dump))
        {
            let namespaces: BTreeSet<_> =
                dump.objects.keys().filter(|id| id.resource == resource).map(|id| &id.namespace).collect();
            let taken =
                dump.objects.values().filter_map(|it| it.snapshot.created).max().map(|time| frame.at(time));
            let expected = self
                .store
                .of(resource)
                .filter(|(id, stored)| namespaces.contains(&id.namespace) && stored.at < taken);
            let (listed, unlisted): (Vec<_>, Vec<_>) =
                expected.map(|(id, _)| id.clone()).partition(is_listed);
            if unlisted.len() < listed.len() {
                unlisted.iter().for_each(|id| _ = self.store.0.remove(id));
            }
        }
    }

    fn add(&mut self, id: &Id, Dumped { snapshot, line }: &Dumped, file: u32, frame: &Frame) {
        let is_deleted_since = self.gone.get(id).is_some_and(|gone| snapshot.created <= Some(gone.spot.time));
        if is_deleted_since || snapshot.created > Some(frame.until) {
            return;
        }
        let stored = self.store.0.entry(id.clone()).or_default();
        if stored.snapshot.as_ref().is_none_or(|known| replaces(snapshot, known)) {
            stored.snapshot = Some(snapshot.clone());
            stored.place = frame.place(Spot { file, line: *line, ..Spot::default() });
        }
    }

    /// What is being deleted, itself or with its namespace, is as good as gone.
    fn drop_terminating(&mut self) {
        let is_terminating = |stored: &Stored| stored.snapshot.as_ref().is_some_and(|it| it.is_terminating);
        let ending = self.store.of(Resource::Namespace).filter(|(_, stored)| is_terminating(stored));
        let ending: BTreeSet<_> = ending.map(|(id, _)| id.name.clone()).collect();
        self.store.0.retain(|id, stored| !is_terminating(stored) && !ending.contains(&id.namespace));
    }

    /// The services that are known to have no cluster IP, which the apiserver's log never names.
    pub fn headless_services(&self) -> BTreeSet<String> {
        let is_headless = |stored: &Stored| matches!(stored.state(), State::Service { cluster_ips } if cluster_ips.is_empty());
        self.store
            .of(Resource::Service)
            .filter(|(_, it)| is_headless(it))
            .map(|(id, _)| id.subject())
            .collect()
    }

    pub fn sight(&self) -> Sight {
        let views = self.reaches.iter().filter_map(|(resource, reach)| {
            resource.sort().map(|(kind, workload)| View { kind, workload, reach: reach.clone() })
        });
        let mut pods = self.store.of(Resource::Pod);
        let has_flags =
            pods.any(|(_, stored)| matches!(stored.state(), State::Pod(pod) if !pod.flags.is_empty()));
        Sight(views.chain(has_flags.then_some(View::FLAGS)).collect())
    }

    /// The last deletion of each thing that is not among the objects, and of each node.
    pub fn deletions(&self, objects: &[Object], frame: &Frame) -> Vec<Deletion> {
        let existing: BTreeSet<_> =
            objects.iter().filter(|it| it.kind != Kind::Node).map(|it| (it.kind, &it.subject)).collect();
        let all = self.gone.iter().sorted_by_key(|(_, gone)| gone.spot).flat_map(|(id, gone)| {
            let deletion = |(kind, subject)| Deletion {
                kind,
                subject,
                at: frame.at(gone.spot.time),
                by: gone.by.clone(),
                place: frame.place(gone.spot),
            };
            subjects(id, &gone.stored).into_iter().map(deletion).collect_vec()
        });
        let absent = all.filter(|it| !existing.contains(&(it.kind, &it.subject))).collect_vec();
        absent
            .into_iter()
            .rev()
            .unique_by(|it| (it.kind, it.subject.clone()))
            .sorted_by_key(|it| it.at)
            .collect()
    }
}

/// Whether a dump's snapshot is later or fuller than the known one. `helm list` has no version, and says most.
fn replaces(dumped: &Snapshot, known: &Snapshot) -> bool {
    let is_listed_release = |it: &Snapshot| it.chart.is_some() && matches!(it.state, State::Revision { .. });
    is_listed_release(dumped)
        || (!is_listed_release(known) && (dumped.version >= known.version || dumped.version.is_none()))
}

/// The objects of a run that one of the cluster's stands for. Pods and Jobs come and go.
fn subjects(id: &Id, stored: &Stored) -> Vec<(Kind, String)> {
    match (id.resource, id.resource.sort(), stored.state()) {
        (Resource::Pod | Resource::Job, ..) | (_, None, _) => Vec::new(),
        (Resource::Node, ..) => vec![(Kind::Node, settle::role(stored).to_owned())],
        (Resource::Revision, ..) => {
            let release = helm::revision(&id.name).map(|(name, _)| format!("{}/{name}", id.namespace));
            release.into_iter().map(|subject| (Kind::Release, subject)).collect()
        }
        (.., State::Webhooks(hooks)) => hooks.iter().map(|(name, _)| (Kind::Webhook, name.clone())).collect(),
        (_, Some((Kind::Webhook, _)), _) => Vec::new(),
        (_, Some((kind, _)), _) => vec![(kind, id.subject())],
    }
}
