//! What the rest of a cluster says about one object: its pods, its warnings, and the nodes.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::nodes::Nodes;
use super::store::Store;
use crate::evidence::objects::read::pod::{OUT_OF_MEMORY, Pod};
use crate::evidence::objects::read::snapshot::{Snapshot, State};
use crate::evidence::objects::read::status::Warning;
use crate::model::{Health, ObjectId, Reason};

/// Controllers back off for up to 1000 s between tries, and a kubelet forgets a crash sooner than that.
const RECENT: SignedDuration = SignedDuration::from_mins(17);
/// Memory can take long to fill again.
const RECENT_MEMORY_KILL: SignedDuration = SignedDuration::from_hours(1);
/// Probes fail for a while on every way up.
const SLOW_START: SignedDuration = SignedDuration::from_mins(2);

pub(super) type NamedPod<'a> = (&'a ObjectId, &'a Pod);

pub(super) struct ClusterContext<'a> {
    pub store: &'a Store,
    /// About when the dump was taken.
    pub taken: Option<Timestamp>,
    pub nodes: Nodes<'a>,
    /// The pods, Jobs and events of each object, oldest first.
    owned: BTreeMap<&'a ObjectId, Vec<(&'a ObjectId, &'a Snapshot)>>,
}

impl<'a> ClusterContext<'a> {
    pub fn new(store: &'a Store) -> Self {
        let mut owned = BTreeMap::<_, Vec<_>>::new();
        for (id, snapshot) in
            store.0.iter().filter_map(|(id, stored)| Some((id, stored.snapshot.as_deref()?)))
        {
            if let Some(owner) = &snapshot.owner {
                owned.entry(owner).or_default().push((id, snapshot));
            }
        }
        owned.values_mut().for_each(|all| all.sort_by_key(|(_, snapshot)| snapshot.created));
        Self { store, taken: store.latest_time(), nodes: Nodes::new(store), owned }
    }

    pub fn owned_by(&self, id: &ObjectId) -> &[(&'a ObjectId, &'a Snapshot)] {
        self.owned.get(id).map_or(&[], Vec::as_slice)
    }

    pub fn pods(&self, id: &ObjectId) -> Vec<NamedPod<'a>> {
        let pod = |&(id, snapshot): &(_, &'a Snapshot)| {
            if let State::Pod(pod) = &snapshot.state { Some((id, pod)) } else { None }
        };
        self.owned_by(id).iter().filter_map(pod).collect()
    }

    pub fn is_older(&self, time: Option<Timestamp>, age: SignedDuration) -> bool {
        time.zip(self.taken).is_some_and(|(time, taken)| taken.duration_since(time) > age)
    }

    /// An event about an earlier object of the same name is left out.
    fn warnings(&self, id: &ObjectId) -> impl Iterator<Item = &'a Warning> {
        let created = self.store.0.get(id).and_then(|stored| stored.snapshot.as_ref()?.created);
        self.owned_by(id).iter().filter_map(move |(_, snapshot)| match &snapshot.state {
            State::Warning(warning) if warning.last.is_none() || warning.last >= created => Some(warning),
            _ => None,
        })
    }

    /// The object's latest such warning, unless it has not been repeated for a long time.
    pub fn warning(&self, id: &ObjectId, is_such: impl Fn(&Warning) -> bool) -> Option<Reason> {
        let current = self.warnings(id).filter(|it| is_such(it) && !self.is_older(it.last, RECENT));
        current.max_by_key(|it| it.last).map(|it| it.reason.clone())
    }

    /// The most specific reason why a pod is not ready.
    pub fn pod_reason(&self, (id, pod): NamedPod<'_>) -> Option<Reason> {
        if let Some(obstacle) = &pod.obstacle {
            // An older kubelet says only in an event why a pull failed.
            let lacks_cause =
                obstacle.code() == "ImagePullBackOff" && !obstacle.message().contains("ErrImagePull");
            let pulls = self
                .warnings(id)
                .filter(|it| lacks_cause && it.reason.message().starts_with("Failed to pull"));
            let pull =
                pulls.max_by_key(|it| it.last).map(|it| Reason::new(obstacle.code(), it.reason.message()));
            return pull.or_else(|| Some(obstacle.clone()));
        }
        let details = pod.details.as_ref()?;
        let still_holds = |warning: &Warning| match warning.reason.code() {
            "Unhealthy" => {
                let lasted = warning.first.zip(warning.last).map(|(first, last)| last.duration_since(first));
                details.has_started && lasted.is_none_or(|lasted| lasted >= SLOW_START)
            }
            // The others are about volumes and the sandbox, which come before any container.
            code => !details.has_started && code != "DNSConfigForming",
        };
        (self.restarting(&[(id, pod)]).and_then(|health| health.reason().cloned()))
            .or_else(|| details.unfinished_init.clone())
            .or_else(|| self.warning(id, still_holds))
    }

    /// The health of pods that are ready, if one of them has kept crashing until lately.
    pub fn restarting(&self, pods: &[NamedPod<'_>]) -> Option<Health> {
        let all =
            pods.iter().filter(|(_, pod)| !pod.has_ended).filter_map(|(_, pod)| pod.restarts.as_deref());
        let recent = all.filter(|it| {
            !self.is_older(
                it.last,
                if it.reason.code() == OUT_OF_MEMORY { RECENT_MEMORY_KILL } else { RECENT },
            )
        });
        recent
            .max_by_key(|it| it.times)
            .map(|it| Health::Restarting { times: it.times, reason: it.reason.clone() })
    }
}
