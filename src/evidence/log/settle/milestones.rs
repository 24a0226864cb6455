//! Finds a log's milestones, and whether etcd was empty when the log began.

use std::time::Duration;

use itertools::Itertools;

use super::logged::{LoggedEvent, with_event};
use super::starts::Starts;
use crate::evidence::log::messages::event::Event;
use crate::kubernetes;
use crate::kubernetes::group_of;
use crate::model::{Datastore, Kind, Milestone, ProblemKind};

/// After a restart, the apiserver announces all existing groups again within this long of each other, and of
/// serving.
const REPLAY_MARGIN: Duration = Duration::from_secs(1);

/// The milestones, in the order of time.
pub(super) fn settle(events: &[LoggedEvent], starts: &Starts) -> Vec<Milestone> {
    let is_built_in = |logged: &&LoggedEvent| {
        kubernetes::is_built_in(group_of(&logged.subject)) || starts.is_booting(logged.first())
    };
    let (built_in, added): (Vec<_>, Vec<_>) = with_event(events, Event::GroupVersion).partition(is_built_in);

    let mut milestones = Vec::with_capacity(events.len());
    let versions = from_configuring_start(starts, with_event(events, Event::Version));
    milestones.extend(versions.first().map(|version| version.milestone(Kind::Version)));
    let chains = from_configuring_start(starts, with_event(events, Event::Admission));
    for chain in chains.into_iter().unique_by(|chain| &chain.subject) {
        milestones.push(Milestone { value: list(&chain.detail), ..chain.milestone(Kind::Admission) });
    }
    milestones
        .extend(from_configuring_start(starts, built_in).into_iter().map(|api| api.milestone(Kind::Api)));
    for serving in with_event(events, Event::Serving) {
        milestones
            .push(Milestone { subject: "kube-apiserver".to_owned(), ..serving.milestone(Kind::Serving) });
    }
    milestones.extend(added_groups(added, events, starts));
    for service in with_event(events, Event::Service) {
        let value = list(&service.example.value);
        milestones.push(Milestone { count: service.count(), value, ..service.milestone(Kind::Service) });
    }
    milestones.extend(service_ranges(events));
    milestones.extend(with_event(events, Event::Resource).map(|resource| resource.milestone(Kind::Resource)));
    milestones.sort_by_cached_key(|milestone| milestone.at);
    milestones
}

/// A milestone for each group-version that a CRD or an APIService added.
fn added_groups(
    added: Vec<&LoggedEvent>,
    events: &[LoggedEvent],
    starts: &Starts,
) -> impl Iterator<Item = Milestone> {
    let aggregated = aggregated(events);
    added.into_iter().filter(|group| !is_metrics_servers_own(group, events)).map(move |group| {
        let is_aggregated = kubernetes::is_aggregated(group_of(&group.subject))
            || aggregated.contains(&group.subject.as_str());
        let kind = if is_aggregated { Kind::Aggregated } else { Kind::Crd };
        Milestone { count: announcements(group, starts), ..group.milestone(kind) }
    })
}

/// A milestone for each range. A dual-stack cluster logs two in one record.
fn service_ranges(events: &[LoggedEvent]) -> impl Iterator<Item = Milestone> {
    with_event(events, Event::ServiceCidr)
        .flat_map(|logged| logged.subject.split_whitespace().map(move |range| (range, logged)))
        .unique_by(|(range, _)| *range)
        .map(|(range, logged)| Milestone { subject: range.to_owned(), ..logged.milestone(Kind::ServiceCidr) })
}

fn list(text: &str) -> Option<Vec<String>> {
    Some(text.split(',').filter(|item| !item.is_empty()).map(str::to_owned).collect())
}

/// The candidates that [`Starts::configuring_start`] logged, or all candidates if it logged none.
fn from_configuring_start<'a>(
    starts: &Starts,
    candidates: impl IntoIterator<Item = &'a LoggedEvent>,
) -> Vec<&'a LoggedEvent> {
    let all = candidates.into_iter().collect_vec();
    let Some(configuring_start) = starts.configuring_start().filter(|_| starts.all.len() > 1) else {
        return all;
    };
    let is_current =
        |logged: &&LoggedEvent| logged.moments().any(|(at, _)| starts.index(at) == configuring_start);
    let current = all.iter().copied().filter(is_current).collect_vec();
    if current.is_empty() { all } else { current }
}

/// The group-versions that the log shows to have an APIService.
fn aggregated(events: &[LoggedEvent]) -> hashbrown::HashSet<&str> {
    let shows = |logged: &&LoggedEvent| {
        matches!(logged.event, Event::Aggregated | Event::Problem(ProblemKind::Apiservice, _))
    };
    events.iter().filter(shows).map(|logged| logged.subject.as_str()).collect()
}

/// Whether metrics-server logged this record in a shared log. It announces its group in the apiserver's words,
/// just before it serves.
fn is_metrics_servers_own(announced: &LoggedEvent, events: &[LoggedEvent]) -> bool {
    let serves = || {
        with_event(events, Event::OtherComponent)
            .filter(|logged| logged.subject == "metrics-server")
            .flat_map(LoggedEvent::moments)
    };
    announced.subject.starts_with("metrics.k8s.io/")
        && announced
            .moments()
            .all(|(at, _)| serves().any(|(served, _)| (at..at + REPLAY_MARGIN).contains(&served)))
}

/// How often a group was announced. The burst in which each restart announces it again does not count.
fn announcements(group: &LoggedEvent, starts: &Starts) -> u64 {
    let mut count = 0;
    let by_start = group.sightings.chunk_by(|a, b| starts.index(a.at) == starts.index(b.at));
    for (index, sightings) in by_start.enumerate() {
        let new =
            sightings.iter().filter(|sighting| index == 0 || sighting.at > sightings[0].at + REPLAY_MARGIN);
        count += new.map(|sighting| sighting.count).sum::<u64>();
    }
    count
}

pub(super) fn datastore(events: &[LoggedEvent], milestones: &[Milestone]) -> Datastore {
    let has = |event| with_event(events, event).next().is_some();
    if has(Event::BootstrapObjectCreated)
        || with_event(events, Event::Service).any(|service| service.subject == "default/kubernetes")
    {
        return Datastore::Fresh;
    }
    let served = with_event(events, Event::Serving).next().map(LoggedEvent::first);
    let is_replayed = milestones.iter().any(|milestone| {
        milestone.kind.is_group() && served.is_some_and(|served| milestone.at < served + REPLAY_MARGIN)
    });
    if has(Event::BootstrapFinished) || is_replayed { Datastore::Existing } else { Datastore::Unknown }
}
