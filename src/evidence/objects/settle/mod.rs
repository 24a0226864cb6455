//! The last state of everything, to a run's objects.

mod nodes;
mod plain;
mod releases;
pub(crate) mod store;
mod workloads;

use itertools::Itertools;

use self::store::Store;
use super::settings::{Settings, read_settings};
use crate::model::{Coverage, Denial, Field, KUBERNETES, Kind, Object, ObjectId};

pub(crate) use self::nodes::role;

/// The derived objects, sorted by id.
pub(crate) fn objects(store: &Store, denials: &[Denial], coverage: &Coverage) -> Vec<Object> {
    let has_all = |kind| coverage.shows(&ObjectId::derived(kind, "", ""), None);
    let all = [
        plain::definitions(store),
        plain::services(store),
        plain::webhooks(store, has_all(Kind::Webhook)),
        plain::flags(store),
        workloads::all(store, denials),
        releases::all(store),
        nodes::roles(store, has_all(Kind::Node)),
    ];
    all.into_iter().flatten().sorted_by(|a, b| a.id.cmp(&b.id)).collect()
}

/// The cluster's own objects with their settings, sorted by id.
pub(crate) fn settings<'a>(
    store: &Store,
    audited_writer: impl Fn(&ObjectId) -> Option<&'a str>,
) -> Vec<Object> {
    let bodies = store.0.iter().filter_map(|(id, stored)| Some((id, stored.json()?))).collect_vec();
    let object = |Settings { id, source, fields, is_kubernetes_own }| {
        let stored = &store.0[&source];
        let mut object = stored.object(id);
        object.stored_name = (source.name != object.id.name).then(|| source.name.clone());
        let manager = || stored.snapshot.as_ref()?.manager.clone();
        object.writer = audited_writer(&source).map(str::to_owned).or_else(manager);
        object.fields = fields.into_iter().map(|(path, value)| (Field::Setting(path), value)).collect();
        if is_kubernetes_own {
            object.labels.part_of = Some(KUBERNETES.to_owned());
        }
        object
    };
    read_settings(&bodies).into_iter().map(object).collect()
}
