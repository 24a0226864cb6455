//! A run's apiserver processes, as their logs show them.

use std::time::Duration;

use crate::model::{ClockStep, Kind, Place, Problem, Start};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Apiservers {
    pub members: Vec<Member>,
    pub datastore: Datastore,
    /// The most apiservers that the cluster had at once.
    pub peers: usize,
    pub rosters: Vec<Roster>,
    pub disagreements: Vec<Disagreement>,
    /// The connections to etcd that failed before the apiserver began to serve. They are no problem, but can
    /// explain a slow start.
    pub etcd_waits: Vec<Problem>,
    /// The moments when the node's clock was set back. All times of the run are already corrected for them.
    pub clock_steps: Vec<ClockStep>,
}

/// One apiserver of a run.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Member {
    pub name: String,
    pub starts: Vec<Start>,
}

impl Member {
    /// The indexes of the starts that followed a graceful stop, and then served.
    pub fn graceful_restarts(&self) -> impl Iterator<Item = usize> {
        (1..self.starts.len()).filter(|&index| {
            let (before, start) = (&self.starts[index - 1], &self.starts[index]);
            before.served.is_some()
                && before.stopped.is_some()
                && before.fatal.is_none()
                && start.served.is_some()
        })
    }

    pub fn never_served(&self) -> bool {
        !self.starts.is_empty() && self.starts.iter().all(Start::never_served)
    }
}

/// What etcd held when the run began.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Datastore {
    #[default]
    Unknown,
    Existing,
    Fresh,
}

/// Something that only some members of a cluster have.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Disagreement {
    pub kind: Kind,
    pub subject: String,
    pub lacking: Vec<String>,
    pub place: Place,
}

/// The addresses of a cluster's apiservers, as one of them logged them.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Roster {
    pub at: Duration,
    pub addresses: Vec<String>,
    pub place: Place,
}
