//! The milestones that the apiserver's own log would have had, for a run that has only its audit log.

use itertools::Itertools;

use super::history::ObjectHistory;
use super::position::Position;
use super::replay::Replay;
use crate::evidence::objects::read::snapshot::State;
use crate::kubernetes;
use crate::model::{Kind, Milestone, ObjectId, ObjectKind};

/// In the order in which they first happened.
pub(crate) fn all(replay: &Replay<'_>) -> Vec<Milestone> {
    let Replay { audit, frame, .. } = replay;
    let Some(first) = audit.first else { return Vec::new() };
    let milestone = |kind, subject: String, position: Position, value| Milestone {
        kind,
        subject,
        at: frame.at(position.time),
        count: 1,
        place: frame.place(position),
        value,
    };
    let mut milestones = vec![milestone(Kind::Serving, "kube-apiserver".to_owned(), first, None)];
    if let Some((position, version)) = &audit.version {
        milestones.push(milestone(
            Kind::Version,
            version.clone(),
            Position { time: first.time, ..*position },
            None,
        ));
    }
    let is_from_start = replay.is_from_start();
    for (id, history) in &audit.objects {
        let Some(position) =
            replay.began(history, is_from_start).filter(|position| position.time <= frame.until)
        else {
            continue;
        };
        match (&id.kind, history.seen.as_ref().map(|seen| &seen.snapshot.state)) {
            (ObjectKind::Service, Some(State::Service { cluster_ips })) if cluster_ips.is_empty() => {}
            (ObjectKind::Service, state) => {
                let ips =
                    if let Some(State::Service { cluster_ips }) = state { &cluster_ips[..] } else { &[] };
                let given = ips.iter().filter(|ip| !ip.is_empty()).cloned().collect_vec();
                milestones.push(milestone(
                    Kind::Service,
                    id.path(),
                    position,
                    (!given.is_empty()).then_some(given),
                ));
            }
            (ObjectKind::ApiService, _) => {
                milestones.extend(
                    registered(id, history).map(|(kind, subject)| milestone(kind, subject, position, None)),
                );
            }
            (_, Some(State::Definition(definition))) => {
                let group = kubernetes::resource_group(&id.name);
                let served = definition.versions.iter().map(|version| format!("{group}/{version}"));
                milestones.extend(served.map(|subject| milestone(Kind::Crd, subject, position, None)));
            }
            _ => {}
        }
    }
    // The apiserver serves apiregistration.k8s.io without an APIService for it.
    let first_api =
        milestones.iter().filter(|it| it.kind == Kind::Api).min_by_key(|it| (it.at, it.place.line));
    milestones.extend(
        first_api.cloned().map(|api| Milestone { subject: "apiregistration.k8s.io/v1".to_owned(), ..api }),
    );
    milestones.sort_by(|a, b| (a.at, a.kind, &a.subject).cmp(&(b.at, b.kind, &b.subject)));
    milestones
        .into_iter()
        .unique_by(|milestone| (milestone.kind.family(), milestone.subject.clone()))
        .collect()
}

/// The apiserver registers each group-version that it serves as an APIService called `VERSION.GROUP`,
/// which even a log without bodies names.
fn registered(id: &ObjectId, history: &ObjectHistory) -> Option<(Kind, String)> {
    let (version, group) = id.name.split_once('.')?;
    let is_aggregated = match history.seen.as_ref().map(|seen| &seen.snapshot.state) {
        Some(State::ApiService { is_aggregated }) => *is_aggregated,
        _ => !history.is_apiservers_own,
    };
    let kind = match group {
        _ if is_aggregated => Kind::Aggregated,
        "" => return Some((Kind::Api, version.to_owned())),
        _ if kubernetes::is_built_in(group) => Kind::Api,
        _ => Kind::Crd,
    };
    Some((kind, format!("{group}/{version}")))
}
