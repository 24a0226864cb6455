//! The milestones that the apiserver's own log would have had, for a run that has only its audit log.

use itertools::Itertools;

use super::life::Life;
use super::replay::Replay;
use super::spot::Spot;
use crate::evidence::objects::read::snapshot::State;
use crate::kubernetes;
use crate::model::{Kind, Milestone, ObjectId, ObjectKind};

/// In the order in which they first happened.
pub(crate) fn all(replay: &Replay<'_>) -> Vec<Milestone> {
    let Replay { trail, frame, .. } = replay;
    let Some(first) = trail.first else { return Vec::new() };
    let milestone = |kind, subject: String, spot: Spot, value| Milestone {
        kind,
        subject,
        at: frame.at(spot.time),
        count: 1,
        place: frame.place(spot),
        value,
    };
    let mut milestones = vec![milestone(Kind::Serving, "kube-apiserver".to_owned(), first, None)];
    if let Some((spot, version)) = &trail.version {
        milestones.push(milestone(Kind::Version, version.clone(), Spot { time: first.time, ..*spot }, None));
    }
    let is_from_start = replay.is_from_start();
    for (id, life) in &trail.lives {
        let Some(spot) = replay.began(life, is_from_start).filter(|spot| spot.time <= frame.until) else {
            continue;
        };
        match (&id.kind, life.seen.as_ref().map(|seen| &seen.snapshot.state)) {
            (ObjectKind::Service, Some(State::Service { cluster_ips })) if cluster_ips.is_empty() => {}
            (ObjectKind::Service, state) => {
                let ips =
                    if let Some(State::Service { cluster_ips }) = state { &cluster_ips[..] } else { &[] };
                let given = ips.iter().filter(|ip| !ip.is_empty()).cloned().collect_vec();
                milestones.push(milestone(
                    Kind::Service,
                    id.path(),
                    spot,
                    (!given.is_empty()).then_some(given),
                ));
            }
            (ObjectKind::ApiService, _) => {
                milestones
                    .extend(registered(id, life).map(|(kind, subject)| milestone(kind, subject, spot, None)));
            }
            (_, Some(State::Definition(definition))) => {
                let group = kubernetes::resource_group(&id.name);
                let served = definition.versions.iter().map(|version| format!("{group}/{version}"));
                milestones.extend(served.map(|subject| milestone(Kind::Crd, subject, spot, None)));
            }
            _ => {}
        }
    }
    // It does not register the group in which it registers the others.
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
fn registered(id: &ObjectId, life: &Life) -> Option<(Kind, String)> {
    let (version, group) = id.name.split_once('.')?;
    let is_aggregated = match life.seen.as_ref().map(|seen| &seen.snapshot.state) {
        Some(State::ApiService { is_aggregated }) => *is_aggregated,
        _ => !life.is_apiservers_own,
    };
    let kind = match group {
        _ if is_aggregated => Kind::Aggregated,
        "" => return Some((Kind::Api, version.to_owned())),
        _ if kubernetes::is_built_in(group) => Kind::Api,
        _ => Kind::Crd,
    };
    Some((kind, format!("{group}/{version}")))
}
