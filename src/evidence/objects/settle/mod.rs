//! The last state of everything, to a run's objects.

mod context;
mod jobs;
mod links;
mod nodes;
mod own;
mod plain;
mod releases;
pub(crate) mod store;
mod workloads;

use itertools::Itertools;

use self::context::ClusterContext;
use self::store::Store;
use crate::model::{Coverage, Denial, Kind, Object, ObjectId};

pub(crate) use self::nodes::role;
pub(crate) use self::own::{drop_terminating, settings};

/// The derived objects, sorted by id.
pub(crate) fn objects(store: &Store, denials: &[Denial], coverage: &Coverage) -> Vec<Object> {
    let has_all = |kind| coverage.shows(&ObjectId::derived(kind, "", ""), None);
    let context = ClusterContext::new(store);
    let all = [
        plain::definitions(store),
        plain::services(store),
        plain::webhooks(store, has_all(Kind::Webhook)),
        plain::flags(store),
        workloads::all(&context, denials),
        releases::all(store),
        nodes::roles(&context, has_all(Kind::Node)),
    ];
    all.into_iter().flatten().sorted_by(|a, b| a.id.cmp(&b.id)).collect()
}
