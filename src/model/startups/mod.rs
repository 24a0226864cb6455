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
use super::ObjectId;
use super::thresholds::ONE_INSTALL;

/// What an audit log and dumps show of how a run's objects came up.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Startups {
    /// In the order in which they became ready.
    pub all: Vec<Startup>,
    pub histories: BTreeMap<ObjectId, History>,
    /// When anything was installed, in order. Pods, leases and the like are left out.
    pub installs: Vec<Duration>,
    /// The cluster's age, if that is why it has no startups.
    pub too_old: Option<Duration>,
}

impl Startups {
    /// Those whose times are known, and are not only upper bounds.
    pub fn exact(&self) -> impl DoubleEndedIterator<Item = &Startup> + Clone {
        self.all.iter().filter(|startup| startup.is_exact)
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
