//! Makes a startup of each object that became ready, and decides whether its times can be trusted.

use std::collections::BTreeMap;
use std::time::Duration;

use hashbrown::HashMap;
use itertools::Itertools;

use super::phases::{pod_spans, warning};
use crate::model::generated::generalise;
use crate::model::thresholds::{CLOCK_ERROR, EVENTS_LAST, LONG_RUN, REACTION};
use crate::model::{
    Happening, History, Kind, Moment, Object, ObjectId, ObjectKind, Phase, PhaseSpan, Run, Startup, Write,
};

type PodMoments<'a> = (&'a ObjectId, &'a History);

pub(super) struct StartupSources<'a> {
    pub run: &'a Run,
    pub histories: &'a BTreeMap<ObjectId, History>,
    /// The time of the last moment of any object.
    pub end: Duration,
}

impl<'a> StartupSources<'a> {
    pub fn startups(&self) -> Vec<Startup> {
        let mut pods = HashMap::<ObjectId, Vec<PodMoments<'a>>>::new();
        for pod in self.histories.iter().filter(|(id, _)| id.kind == ObjectKind::Pod) {
            pods.entry(self.owner(pod)).or_default().push(pod);
        }
        pods.values_mut().for_each(|pods| pods.sort_by_key(|(_, pod)| began(pod)));
        let pods_of = |id: &ObjectId| pods.get(id).map_or(&[][..], Vec::as_slice);
        let others = self.histories.iter().filter_map(|(id, history)| match id.kind {
            ObjectKind::Job if history.owner.is_none() => job(id, history, pods_of(id)),
            ObjectKind::Deployment | ObjectKind::DaemonSet | ObjectKind::StatefulSet => {
                self.workload(id, pods_of(id)).or_else(|| self.audited_workload(id, history))
            }
            _ if id.kind == ObjectKind::Node || id.kind.custom_group().is_some() => {
                self.by_condition(id, history)
            }
            _ => None,
        });
        // These pods stand for themselves: static pods, pods without an owner, and pods whose workload is in no
        // source.
        let is_podlike = |id: &ObjectId| id.kind == ObjectKind::Pod || !self.histories.contains_key(id);
        let loose = pods.iter().filter(|(id, _)| id.kind != ObjectKind::Job && is_podlike(id));
        others.chain(loose.filter_map(|(id, pods)| self.workload(id, pods))).collect()
    }

    /// Only the events of a Helm hook's pod may be left. The pod's name then tells its Job.
    fn owner(&self, (id, pod): PodMoments<'_>) -> ObjectId {
        let job = || Some(ObjectId::new(ObjectKind::Job, id.namespace(), id.name.rsplit_once('-')?.0));
        let owner = pod.owner.clone().or_else(|| job().filter(|job| self.histories.contains_key(job)));
        owner.unwrap_or_else(|| id.clone())
    }

    fn workload(&self, id: &ObjectId, pods: &[PodMoments<'_>]) -> Option<Startup> {
        let history = self.histories.get(id);
        let mut first_pods = first_pods(pods);
        let (mut pod, ready) = first_pods.pop()?;
        let (mut spans, mut is_exact, mut until) = (Vec::new(), true, ready.at);
        loop {
            let from = began(pod.1)?;
            spans.splice(..0, pod_spans(&pod.0.name, pod.1, (from, until), Phase::Probe));
            is_exact &= self.was_first_ready(pod.1, until);
            // A StatefulSet creates each pod when the one before it is ready.
            let before = first_pods.pop().filter(|_| id.kind == ObjectKind::StatefulSet);
            let Some((before, _)) = before.filter(|(_, ready)| ready.at <= from + CLOCK_ERROR) else { break };
            (pod, until) = (before, from);
        }
        let pods_began = began(pod.1)?;
        let created = history.and_then(History::created).map_or(pods_began, |created| created.at);
        if let Some(history) =
            history.filter(|it| it.event("FailedCreate").is_some_and(|it| it.at < pods_began))
        {
            let span = PhaseSpan::new(Phase::CreatingPods, created, pods_began);
            spans.insert(0, PhaseSpan { warning: warning(history, &span), ..span });
        }
        // The workload's own record can show that these pods were not the first to make it ready.
        let rolled_out =
            history.and_then(|it| it.first(|what| *what == Happening::RolledOut)).map(|it| it.at);
        let audited = self.audited_ready(id).filter(|_| id.kind != ObjectKind::DaemonSet);
        let crashed_early = is_exact && spans.iter().any(|span| span.phase == Phase::Crashing);
        if let Some(earlier) = audited.or(rolled_out).filter(|at| *at + REACTION < ready.at && !crashed_early)
        {
            let spans = vec![PhaseSpan::new(Phase::NotReady, created, earlier)];
            return Some(startup(id, created, &Moment { at: earlier, ..ready }, spans));
        }
        // It can also show that the workload was not ready when these pods were.
        if let Some(later) = self.audited_ready(id).filter(|at| *at > ready.at + REACTION) {
            spans.push(PhaseSpan::new(Phase::NotReady, ready.at, later));
            let place = self.summary(id).map_or(ready.place, |workload| workload.place.clone());
            return Some(startup(id, created, &Moment { at: later, place, ..ready }, spans));
        }
        is_exact |= rolled_out.is_some_and(|at| at.abs_diff(ready.at) <= REACTION);
        Some(Startup { is_exact, ..startup(id, created, &ready, spans) })
    }

    fn summary(&self, id: &ObjectId) -> Option<&Object> {
        self.run.object(&ObjectId::derived(Kind::Workload, id.namespace(), &id.name))
    }

    fn audited_ready(&self, id: &ObjectId) -> Option<Duration> {
        self.summary(id)?.ready_at
    }

    /// For an audit policy that logs a workload's status and not its pods'.
    fn audited_workload(&self, id: &ObjectId, history: &History) -> Option<Startup> {
        let (created, ready) = (history.created()?, self.audited_ready(id)?);
        let spans = vec![PhaseSpan::new(Phase::NotReady, created.at, ready)];
        Some(startup(id, created.at, &Moment { at: ready, ..created.clone() }, spans))
    }

    fn by_condition(&self, id: &ObjectId, history: &History) -> Option<Startup> {
        let (created, ready) =
            (history.created()?.at, history.became("Ready").or(history.became("Available"))?);
        let span = PhaseSpan::new(Phase::NotReady, created, ready.at);
        let spans = vec![PhaseSpan { warning: warning(history, &span), ..span }];
        let is_exact = self.was_first_ready(history, ready.at);
        Some(Startup { is_exact, ..startup(id, created, ready, spans) })
    }

    /// Whether nothing suggests that it had been ready before, and lost its readiness for a while.
    fn was_first_ready(&self, history: &History, ready: Duration) -> bool {
        let began = began(history).unwrap_or(ready);
        let was_unready = |what: &Happening| matches!(what, Happening::Condition { name, is_true: false, .. } if &**name == "Ready");
        let saw_it_all =
            history.has_audited_status() && history.first(was_unready).is_some_and(|it| it.at < ready);
        if saw_it_all || ready <= began + LONG_RUN {
            return true;
        }
        let starts =
            history.moments.iter().filter(|it| matches!(it.what, Happening::ContainerStarted { .. }));
        let last_first_start = starts.clone().map(|start| start.at).max().unwrap_or(began);
        let first_trouble = history.first(|what| match what {
            Happening::Event { reason, .. } => ["Unhealthy", "BackOff", "NodeNotReady"].contains(&&**reason),
            Happening::ContainerEnded { exit_code, .. } => *exit_code != 0,
            _ => false,
        });
        let ran_well = first_trouble.is_some_and(|it| it.at > last_first_start + LONG_RUN && it.at <= ready);
        !ran_well && (self.end < began + EVENTS_LAST || history.event("Scheduled").is_some())
    }
}

/// When a pod was created. If only its events are left, the time of the first.
fn began(history: &History) -> Option<Duration> {
    history.created().or(history.moments.first()).map(|moment| moment.at)
}

/// A pod without a probe is ready as soon as it starts. If it crashes at once, its last readiness is the one that counts.
fn lasting_readiness(pod: &History) -> Option<Moment> {
    let ready = pod.became("Ready")?;
    let has_crashed = pod.moments.iter().any(|moment| {
        matches!(moment.what, Happening::ContainerEnded { exit_code: 1.., .. })
            && (ready.at..ready.at + LONG_RUN).contains(&moment.at)
    });
    let at = if has_crashed && ready.last < ready.at + EVENTS_LAST { ready.last } else { ready.at };
    Some(Moment { at, ..ready.clone() })
}

/// The pods of a workload's first rollout, in the order in which they became ready. A pod that was created
/// after all earlier pods were ready is a later replacement, and is left out.
fn first_pods<'a>(pods: &[PodMoments<'a>]) -> Vec<(PodMoments<'a>, Moment)> {
    let mut all_ready = None;
    let ready = pods.iter().filter_map(|pod| Some((*pod, lasting_readiness(pod.1)?)));
    let first = ready.take_while(|(pod, ready)| {
        let is_first = all_ready.is_none_or(|at| began(pod.1) <= Some(at + REACTION));
        all_ready = all_ready.max(Some(ready.at));
        is_first
    });
    first.sorted_by_key(|(pod, ready)| (ready.at, std::cmp::Reverse(began(pod.1)))).collect()
}

/// An installer deletes a hook's Job when it is complete, which may be all that an audit log shows.
fn job(id: &ObjectId, history: &History, pods: &[PodMoments<'_>]) -> Option<Startup> {
    let created = began(history)?;
    let deleted =
        |it: &&Moment| matches!(it.what, Happening::Written { write: Write::Delete, .. }) && it.at > created;
    let complete =
        history.became("Complete").or(history.event("Completed")).or(history.moments.iter().find(deleted))?;
    let times = pods
        .iter()
        .filter_map(|pod| Some((pod, began(pod.1).filter(|at| *at <= complete.at)?)))
        .collect_vec();
    let mut spans = match times.last() {
        Some(((id, pod), from)) => pod_spans(&id.name, pod, (*from, complete.at), Phase::Running),
        None => vec![PhaseSpan::new(Phase::Running, created, complete.at)],
    };
    // A Job replaces a pod that has failed.
    if let [(_, first), .., (_, last)] = times[..] {
        let failed = times.iter().find_map(|((_, pod), _)| {
            pod.first(|what| matches!(what, Happening::ContainerEnded { exit_code: 1.., .. }))
        });
        let phase = if failed.is_some() { Phase::Crashing } else { Phase::Running };
        spans.insert(
            0,
            PhaseSpan { warning: failed.map(|it| it.what.to_string()), ..PhaseSpan::new(phase, first, last) },
        );
    }
    Some(startup(id, created, complete, spans))
}

fn startup(id: &ObjectId, created: Duration, ready: &Moment, spans: Vec<PhaseSpan>) -> Startup {
    let stable = generalise(&id.path()).map_or_else(|| id.clone(), |path| id.with_path(&path));
    Startup {
        id: id.clone(),
        name: stable.subject(),
        created,
        ready: ready.at,
        spans,
        is_exact: true,
        is_background: false,
        place: ready.place.clone(),
    }
}
