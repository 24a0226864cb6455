//! The cluster's last state, from the audit log and the dumps together, and what they can show.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use jiff::SignedDuration;

use super::attachment::Attachment;
use crate::evidence::audit::position::{Position, Timeframe};
use crate::evidence::audit::replay::{Deleted, Replay};
use crate::evidence::objects::answers::Answers;
use crate::evidence::objects::dump::{Dump, Dumped};
use crate::evidence::objects::read::helm;
use crate::evidence::objects::read::kinds::NAMED_KINDS;
use crate::evidence::objects::read::snapshot::{Snapshot, State};
use crate::evidence::objects::settings::has_settings;
use crate::evidence::objects::settle;
use crate::evidence::objects::settle::store::{Store, Stored};
use crate::model::{
    Coverage, Damage, Deletion, Evidence, Kind, Namespaces, ObjectClass, ObjectId, ObjectKind, Run,
};

/// A dump lists one kind after another, which takes up to about this long.
const DUMPING: SignedDuration = SignedDuration::from_secs(30);

pub(super) struct FinalState {
    pub store: Store,
    pub gone: BTreeMap<ObjectId, Deleted>,
    pub coverage: Coverage,
}

impl FinalState {
    pub fn new(replay: &Replay<'_>, attachments: &[&Attachment], damage: &[Damage]) -> Self {
        let (store, gone) = replay.outcome();
        let mut state = Self { store, gone, coverage: Coverage::default() };
        let dumps = (0..).zip(attachments).filter_map(|(file, it)| Some((file, it.dump()?))).collect_vec();
        // Whatever a damaged source lacks may have been in the damage.
        let is_whole = |evidence| damage.iter().all(|it| it.evidence != evidence);
        // Only a dump can show whether these still exist.
        let mut uncertain = replay.possibly_deleted();
        uncertain.retain(|id| !dumps.iter().any(|(_, dump)| dump.objects.contains_key(id)));
        uncertain.retain(|id| state.store.0.remove(id).is_some());
        if is_whole(Evidence::Audit) {
            state.cover_what_is_logged(replay, &uncertain);
        }
        let answers = Answers::new(dumps.iter().flat_map(|(_, dump)| &dump.answers).collect());
        answers.kinds().into_iter().for_each(|kind| state.drop_unlisted(kind, &dumps, replay.frame));
        if is_whole(Evidence::Objects) {
            let unrecorded = dumps.iter().filter(|(_, dump)| dump.record.is_none());
            state.cover_what_is_dumped(&Answers::new(
                unrecorded.flat_map(|(_, dump)| &dump.answers).collect(),
            ));
            dumps.iter().flat_map(|(_, dump)| &dump.record).for_each(|it| it.add_to(&mut state.coverage));
        }
        for (file, dump) in dumps {
            state.undo_dry_runs(dump);
            dump.objects.iter().for_each(|(id, dumped)| state.add(id, dumped, file, replay.frame));
        }
        settle::drop_terminating(&mut state.store);
        let has_flags = |stored: &Stored| match stored.state() {
            State::Pod(pod) => pod.flags.as_ref().is_some_and(|flags| flags.program.is_none()),
            _ => false,
        };
        if state.store.with_kind(ObjectKind::Pod).any(|(_, stored)| has_flags(stored)) {
            state.coverage.add(ObjectClass::Derived(Kind::Flag), Namespaces::ALL);
        }
        state
    }

    fn cover_what_is_logged(&mut self, replay: &Replay<'_>, uncertain: &BTreeSet<&ObjectId>) {
        use ObjectKind::{MutatingWebhookConfiguration, ValidatingWebhookConfiguration};
        // The names of webhooks are only in their configuration's body.
        let has_webhooks = [MutatingWebhookConfiguration, ValidatingWebhookConfiguration]
            .into_iter()
            .flat_map(|kind| self.store.with_kind(kind))
            .all(|(_, stored)| matches!(stored.state(), State::Webhooks(_)));
        for (kind, mut namespaces) in replay.shown() {
            for id in uncertain.iter().filter(|id| id.kind == kind) {
                match &mut namespaces {
                    Namespaces::Only(shown) => shown.remove(id.namespace()),
                    Namespaces::AllBut(hidden) => hidden.insert(id.namespace().to_owned()),
                };
            }
            let bodies = self.store.with_kind(kind.clone()).map(|(_, stored)| stored.json().is_some());
            if has_settings(&kind) && bodies.dedup().eq([true]) {
                self.coverage.add(ObjectClass::Settings(kind.clone()), namespaces.clone());
            }
            if let Some(class) =
                kind.derives().filter(|it| has_webhooks || *it != ObjectClass::Derived(Kind::Webhook))
            {
                self.coverage.add(class, namespaces);
            }
        }
    }

    fn cover_what_is_dumped(&mut self, answers: &Answers<'_>) {
        let has_every_kind = answers.have_every_kind();
        let named = NAMED_KINDS.map(|(kind, _)| kind);
        for kind in answers.kinds().into_iter().chain(&named) {
            let is_implied = has_every_kind && kind.derives().is_some() && *kind != ObjectKind::HelmRevision;
            let Some(shown) =
                is_implied.then_some(Namespaces::ALL).or_else(|| answers.namespaces_showing(kind))
            else {
                continue;
            };
            // Any custom kind can have objects that somebody installed.
            let classes = (has_settings(kind) || kind.custom_group().is_some())
                .then(|| ObjectClass::Settings(kind.clone()))
                .into_iter()
                .chain(kind.derives());
            classes.for_each(|class| self.coverage.add(class, shown.clone()));
        }
        if has_every_kind {
            self.coverage.add(ObjectClass::AllSettings, Namespaces::ALL);
        }
    }

    /// What a later list lacks was deleted after the audit log's end. A list that lacks most of what it
    /// could hold was narrowed by a selector, and says nothing of the rest.
    fn drop_unlisted(&mut self, kind: &ObjectKind, dumps: &[(u32, &Dump)], frame: &Timeframe) {
        // `helm list` has only a release's last revision, and no release that is pending.
        if *kind == ObjectKind::HelmRevision || self.store.with_kind(kind.clone()).next().is_none() {
            return;
        }
        let is_listed = |id: &ObjectId| dumps.iter().any(|(_, dump)| dump.objects.contains_key(id));
        let lists = |dump: &Dump| dump.answers.iter().any(|it| it.is_list && it.kinds.contains(kind));
        for (_, dump) in dumps.iter().filter(|(_, dump)| dump.flaw.is_none() && lists(dump)) {
            let namespaces: BTreeSet<_> =
                dump.objects.keys().filter(|id| id.kind == *kind).map(|id| &id.namespace).collect();
            let taken =
                dump.objects.values().filter_map(|it| it.snapshot.created).max().map(|time| frame.at(time));
            let expected = self
                .store
                .with_kind(kind.clone())
                .filter(|(id, stored)| namespaces.contains(&id.namespace) && stored.at < taken);
            let (listed, unlisted): (Vec<_>, Vec<_>) =
                expected.map(|(id, _)| id.clone()).partition(is_listed);
            if unlisted.len() < listed.len() {
                unlisted.iter().for_each(|id| _ = self.store.0.remove(id));
            }
        }
    }

    /// A delete was only a dry run if a dump that was taken well after it still has the object.
    fn undo_dry_runs(&mut self, dump: &Dump) {
        let Some(taken) = dump.objects.values().filter_map(|it| it.snapshot.created).max() else { return };
        for (id, Dumped { snapshot, .. }) in &dump.objects {
            let was_dry_run = |deleted: &Deleted| {
                deleted.is_by_name
                    && snapshot.created <= Some(deleted.position.time)
                    && taken.duration_since(deleted.position.time) > DUMPING
            };
            if !snapshot.is_terminating && self.gone.get(id).is_some_and(was_dry_run) {
                self.store.0.extend(self.gone.remove_entry(id).map(|(id, deleted)| (id, deleted.stored)));
            }
        }
    }

    fn add(&mut self, id: &ObjectId, Dumped { snapshot, line }: &Dumped, file: u32, frame: &Timeframe) {
        let is_deleted_since =
            self.gone.get(id).is_some_and(|gone| snapshot.created <= Some(gone.position.time));
        if (is_deleted_since && !snapshot.is_terminating) || snapshot.created > Some(frame.until) {
            return;
        }
        let stored = self.store.0.entry(id.clone()).or_default();
        if stored.snapshot.as_ref().is_none_or(|known| replaces(snapshot, known)) {
            stored.snapshot = Some(snapshot.clone());
            stored.place = frame.place(Position { file, line: *line, ..Position::default() });
        }
    }

    /// The services that are known to have no cluster IP, which the apiserver's log never names.
    pub fn headless_services(&self) -> BTreeSet<String> {
        let is_headless = |stored: &Stored| matches!(stored.state(), State::Service { cluster_ips } if cluster_ips.is_empty());
        self.store
            .with_kind(ObjectKind::Service)
            .filter(|(_, it)| is_headless(it))
            .map(|(id, _)| id.path())
            .collect()
    }

    /// The last deletion of each thing that the run does not have, and of each node.
    pub fn deletions(&self, run: &Run, frame: &Timeframe) -> Vec<Deletion> {
        let all =
            self.gone.iter().sorted_by_key(|(_, gone)| Reverse(gone.position)).flat_map(|(id, gone)| {
                let (at, place) = (frame.at(gone.position.time), frame.place(gone.position));
                ids_in_run(id, &gone.stored).into_iter().map(move |id| Deletion {
                    id,
                    at,
                    by: gone.by.clone(),
                    place: place.clone(),
                })
            });
        let absent =
            all.filter(|it| it.id.kind == ObjectKind::Derived(Kind::Node) || run.object(&it.id).is_none());
        absent.unique_by(|it| it.id.clone()).sorted_by_key(|it| it.at).collect()
    }
}

/// Whether a dump's snapshot is later or fuller than the known one. `helm list` has no version, and says most.
fn replaces(dumped: &Snapshot, known: &Snapshot) -> bool {
    let is_listed_release = |it: &Snapshot| it.chart.is_some() && matches!(it.state, State::Revision { .. });
    is_listed_release(dumped)
        || (!is_listed_release(known) && (dumped.version >= known.version || dumped.version.is_none()))
}

/// The objects of a run that one of the cluster's stands for. Pods and Jobs come and go.
fn ids_in_run(id: &ObjectId, stored: &Stored) -> Vec<ObjectId> {
    match (&id.kind, stored.state()) {
        (ObjectKind::Node, _) => vec![ObjectId::derived(Kind::Node, "", settle::role(stored))],
        (ObjectKind::HelmRevision, _) => Vec::from_iter(
            helm::revision(&id.name).map(|(name, _)| ObjectId::derived(Kind::Release, id.namespace(), name)),
        ),
        (_, State::Webhooks(hooks)) => {
            hooks.iter().map(|(name, _)| ObjectId::derived(Kind::Webhook, "", name)).collect()
        }
        _ => Vec::from_iter(id.summary().or_else(|| stored.json().map(|_| id.clone()))),
    }
}
