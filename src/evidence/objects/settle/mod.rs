//! The last state of everything, to a run's objects.

mod nodes;
mod plain;
mod releases;
pub(crate) mod store;
mod workloads;

use itertools::Itertools;

use self::store::Store;
use crate::model::{Denial, Kind, Object, Sight};

pub(crate) use self::nodes::role;

/// Sorted by kind and subject.
pub(crate) fn objects(store: &Store, denials: &[Denial], sight: &Sight) -> Vec<Object> {
    let has_all = |kind| sight.shows(kind, None, "");
    let all = [
        plain::definitions(store),
        plain::services(store),
        plain::webhooks(store, has_all(Kind::Webhook)),
        plain::flags(store),
        workloads::all(store, denials),
        releases::all(store),
        nodes::roles(store, has_all(Kind::Node)),
    ];
    all.into_iter().flatten().sorted_by(|a, b| (a.kind, &a.subject).cmp(&(b.kind, &b.subject))).collect()
}
