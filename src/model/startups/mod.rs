//! Why a bring-up took as long as it did.
//!
//! Each object has a `history` of moments. From those, each workload, Job, node and custom resource has a
//! `startup`, which is divided into phases. `usual` is what a baseline keeps of the startups, `chain` finds
//! which one followed which, and `holdup` finds the one that made a wait long.

pub(super) mod chain;
pub(super) mod history;
pub(super) mod holdup;
pub(super) mod startup;
pub(super) mod usual;

use std::collections::BTreeMap;
use std::time::Duration;

use self::history::History;
use self::startup::Startup;
use super::thresholds::{ONE_INSTALL, STARTUP_MARGIN};
use super::{Kind, Object, ObjectId, ObjectKind, Run};

/// What an audit log and dumps show of how a run's objects came up.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Startups {
    /// In the order in which they became ready.
    pub all: Vec<Startup>,
    pub histories: BTreeMap<ObjectId, History>,
    /// When anything was installed, in order. Pods, leases and the like are left out.
    pub installs: Vec<Duration>,
    /// The cluster's age, if it is too old for a dump to show how it came up.
    pub too_old: Option<Duration>,
}

impl Startups {
    /// The startups whose times are exact, and not only upper bounds.
    pub fn exact(&self) -> impl DoubleEndedIterator<Item = &Startup> + Clone {
        self.all.iter().filter(|startup| startup.is_exact)
    }

    /// The slowest startup with this name. All nodes of a role have the same name.
    pub fn slowest_named(&self, name: &str) -> Option<&Startup> {
        self.exact().filter(|startup| startup.name == name).max_by_key(|startup| startup.took())
    }

    /// When a derived object became ready, or when it was created if it need not become ready. The flag says
    /// whether that time is exact, and not only an upper bound.
    pub fn ready_at(&self, run: &Run, object: &Object, must_become_ready: bool) -> Option<(Duration, bool)> {
        use ObjectKind::{CronJob, CustomResourceDefinition, DaemonSet, Deployment, StatefulSet};
        if !must_become_ready && object.kind() != Kind::Release {
            let stored = [CustomResourceDefinition, CronJob, Deployment, DaemonSet, StatefulSet]
                .map(|kind| ObjectId { kind, ..object.id.clone() });
            let mut own = stored.iter().filter(|id| id.kind.listed_as() == object.kind());
            return Some((own.find_map(|id| self.histories.get(id)?.created())?.at, true));
        }
        let (path, role) = (object.id.path(), format!("Node {}", object.id.name));
        let is_part = |startup: &&Startup| match object.kind() {
            Kind::Node => startup.name == role,
            Kind::Release => {
                let workload = startup.id.summary().and_then(|id| run.object(&id));
                workload.is_some_and(|it| it.labels.release.as_ref() == Some(&path))
            }
            _ => (&startup.id.name, &startup.id.namespace) == (&object.id.name, &object.id.namespace),
        };
        let last = self.all.iter().rfind(is_part)?;
        // A pod that began long after its workload may have replaced an earlier one.
        Some((last.ready, last.is_exact && last.began() <= last.created + STARTUP_MARGIN))
    }

    /// Sets `is_background` on each startup.
    pub fn mark_background(&mut self) {
        let workloads = self.all.iter().filter(|startup| startup.is_workload());
        let mut created: Vec<_> = workloads.map(|it| (it.created, it.id.namespace.clone())).collect();
        created.sort();
        for startup in &mut self.all {
            let later = &created[created.partition_point(|(at, _)| *at <= startup.created + ONE_INSTALL)..];
            let mut meanwhile = later.iter().take_while(|(at, _)| *at + ONE_INSTALL < startup.ready);
            startup.is_background = meanwhile.any(|(_, namespace)| *namespace != startup.id.namespace);
        }
    }
}
