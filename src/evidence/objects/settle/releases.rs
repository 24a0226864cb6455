//! Helm releases, from their revisions and from what their objects say.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::store::{Store, Stored};
use crate::evidence::objects::read::helm::{self, Chart};
use crate::evidence::objects::read::snapshot::{Snapshot, State};
use crate::model::{Attribute, Health, Kind, Labels, Object, ObjectId, ObjectKind, Value};

#[derive(Default)]
struct HelmRelease<'a> {
    revisions: BTreeMap<u32, Stored>,
    members: Vec<(&'a ObjectKind, &'a Stored, &'a Snapshot)>,
}

pub(super) fn all(store: &Store) -> Vec<Object> {
    let mut releases = BTreeMap::<ObjectId, HelmRelease<'_>>::new();
    for (id, stored) in &store.0 {
        if let (ObjectKind::HelmRevision, Some((name, number))) = (&id.kind, helm::revision(&id.name)) {
            releases
                .entry(ObjectId::derived(Kind::Release, id.namespace(), name))
                .or_default()
                .revisions
                .insert(number, stored.clone());
        } else if let Some(snapshot) = &stored.snapshot
            && let Some(release) = &snapshot.labels.release
        {
            releases
                .entry(ObjectId::parse(Kind::Release, release))
                .or_default()
                .members
                .push((&id.kind, stored, snapshot));
        }
    }
    join_storage_namespaces(&mut releases);
    releases.into_iter().filter_map(|(id, release)| release.object(id)).collect()
}

/// Flux keeps a release's revisions in the HelmRelease's namespace, which need not be the release's own.
/// Revisions with no objects beside them go to the only release of that name that has no stored revisions.
fn join_storage_namespaces(releases: &mut BTreeMap<ObjectId, HelmRelease<'_>>) {
    // Only `helm list` gives a revision its chart, and only the audit log its time.
    let is_listed = |revision: &Stored| revision.snapshot.as_ref().is_some_and(|it| it.chart.is_some());
    for ids in releases.keys().cloned().into_group_map_by(|id| id.name.clone()).into_values() {
        let storages = ids.iter().filter(|id| {
            releases[*id].members.is_empty() && !releases[*id].revisions.values().any(is_listed)
        });
        let targets = ids.iter().filter(|id| {
            releases[*id].revisions.values().all(|revision| is_listed(revision) && revision.at.is_none())
        });
        let Some((storage, target)) = storages.exactly_one().ok().zip(targets.exactly_one().ok()) else {
            continue;
        };
        let revisions = releases.remove(storage).unwrap_or_default().revisions;
        let target = releases.entry(target.clone()).or_default();
        for (number, stored) in revisions {
            let listed = target.revisions.remove(&number).and_then(|listed| listed.snapshot);
            target.revisions.insert(number, Stored { snapshot: listed.or(stored.snapshot), ..stored });
        }
    }
}

impl HelmRelease<'_> {
    fn object(&self, id: ObjectId) -> Option<Object> {
        let last = self.revisions.values().next_back();
        let status = match last.map(Stored::state) {
            Some(State::Revision { status }) => status.as_str(),
            _ => "",
        };
        // Uninstalling leaves CRDs behind. An operator copies annotations to what it makes.
        let mut installed = self.members.iter().filter(|(kind, ..)| {
            kind.derives().is_some()
                && !matches!(kind, ObjectKind::CustomResourceDefinition | ObjectKind::Pod)
        });
        let shown =
            last.or(installed.next().map(|(_, stored, _)| *stored)).filter(|_| status != "uninstalled")?;

        let listed = last.and_then(|last| last.snapshot.as_ref()).filter(|snapshot| snapshot.chart.is_some());
        let sources = listed.map_or_else(|| self.own_chart_members(&id.name), |listed| vec![listed]);
        let chart = sources.iter().filter_map(|it| it.chart.as_ref()).all_equal_value().ok();
        let app_version = sources.iter().filter_map(|it| it.app_version.as_ref()).all_equal_value().ok();

        let mut object = Object::new(id.clone(), shown.place.clone());
        object.at = self.revisions.get(&1).and_then(|first| first.at);
        object.ready_at = self.members.iter().filter_map(|(_, stored, _)| stored.ready_at).max();
        object.labels = Labels {
            release: Some(id.path()),
            chart: chart.map(|chart| chart.name.clone()),
            ..Labels::default()
        };
        object.set(Attribute::Chart, chart.map(|chart| Value::text(&chart.version)));
        object.set(Attribute::App, app_version.map(|version| Value::text(version)));
        object.health = self.health(status, last.is_some_and(|last| last.is_rollback));
        Some(object)
    }

    /// The members that come from the release's own chart, not from one that it depends on.
    fn own_chart_members(&self, name: &str) -> Vec<&Snapshot> {
        // Helm does not upgrade a chart's `crds/`, and a hook's Job may be an older revision's.
        let current = self.members.iter().filter(|(kind, ..)| {
            kind.derives().is_some()
                && !matches!(kind, ObjectKind::CustomResourceDefinition | ObjectKind::Job)
        });
        let all =
            current.map(|(.., snapshot)| *snapshot).filter(|snapshot| snapshot.chart.is_some()).collect_vec();
        let has_release_name = |snapshot: &&Snapshot| matches!(&snapshot.chart, Some(Chart { name: chart, .. }) if chart == name);
        let same_name = all.iter().copied().filter(has_release_name).collect_vec();
        if same_name.is_empty() { all } else { same_name }
    }

    fn health(&self, status: &str, is_rollback: bool) -> Option<Health> {
        let from = self.members.iter().find_map(|(_, stored, _)| stored.abandoned_chart.clone());
        match status {
            "failed" => Some(Health::Failed { reason: None }),
            _ if status.starts_with("pending") || status == "uninstalling" => {
                Some(Health::Pending { status: status.to_owned() })
            }
            _ if is_rollback || from.is_some() => Some(Health::RolledBack { from }),
            "deployed" => Some(Health::Ready),
            _ => None,
        }
    }
}
