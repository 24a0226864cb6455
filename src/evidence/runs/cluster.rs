//! Makes one run of the logs of a cluster's apiservers. They must be merged, since only the apiserver that
//! served a write logs it.

use std::time::Duration;

use hashbrown::HashMap;
use itertools::Itertools;

use super::logs::history::LogHistory;
use crate::error::Error;
use crate::evidence::log::clock::{Clock, ClockCoverage};
use crate::evidence::log::settle::timeline::Timeline;
use crate::evidence::log::settle::{inferred, problems};
use crate::input::Summarize;
use crate::model::{
    Apiservers, Datastore, Disagreement, Evidence, Kind, Milestone, Namespaces, ObjectClass, Place, Run,
    RunSources, words,
};

pub(super) fn run(members: Vec<LogHistory>, window: Option<Duration>) -> Result<Run, Error> {
    let members = members.into_iter().map(|mut history| {
        history.finalize();
        (history.summary.fingerprint(), history)
    });
    // Two copies of a log are one member.
    let (fingerprints, members): (Vec<_>, Vec<_>) =
        members.unique_by(|(fingerprint, _)| *fingerprint).unzip();
    let mut coverage = ClockCoverage::default();
    for history in &members {
        if let Some(overflow) = history.summary.overflow() {
            return Err(Error::log(&history.name(), overflow));
        }
        coverage.merge(&history.summary.coverage);
    }
    let files = members.iter().flat_map(|history| &history.files);
    let paths = files.map(|file| file.path().to_string_lossy().into_owned()).unique().collect_vec();

    let flags = members.iter().map(|history| history.summary.flags.objects()).find(|flags| !flags.is_empty());
    let timelines = timelines(members, &Clock::new(&coverage));
    let zero = timelines.iter().map(Timeline::zero).min().unwrap_or_default();
    let end = timelines.iter().map(Timeline::end).max().unwrap_or_default().saturating_sub(zero);
    let cut_by_window = window.filter(|&window| end > window);
    let mut run = settle(timelines, zero, window)?;
    inferred::add(&mut run);
    run.notes.extend(cut_by_window.map(|window| {
        let (rest, window) = (words::time(end - window), words::time(window));
        format!("the window of {window} leaves out the last {rest} of the log, except for a crash or a kill")
    }));
    Ok(Run {
        sources: RunSources {
            cut_by_window,
            source_ends: [(Evidence::Log, run.end)].into(),
            coverage: flags.iter().map(|_| (ObjectClass::Derived(Kind::Flag), Namespaces::ALL)).collect(),
            paths,
            fingerprint: fingerprints.into_iter().fold(0, u64::wrapping_add),
            ..RunSources::default()
        },
        objects: flags.unwrap_or_default(),
        ..run
    })
}

fn timelines(members: Vec<LogHistory>, clock: &Clock) -> Vec<Timeline> {
    let names_files = !members.iter().map(|history| &history.files).all_equal();
    let timeline = |history: LogHistory| {
        let files = history.files.iter().map(|file| file.to_string().into()).collect_vec();
        Timeline::new(history.name(), &files, history.summary, history.is_named, clock, names_files)
    };
    members.into_iter().map(timeline).collect()
}

fn settle(timelines: Vec<Timeline>, zero: Duration, window: Option<Duration>) -> Result<Run, Error> {
    let mut runs = Vec::with_capacity(timelines.len());
    for timeline in timelines {
        let joins_after_window = window.is_some_and(|window| timeline.zero() - zero > window);
        if !joins_after_window {
            runs.push(timeline.settle(zero, window)?);
        } else if timeline.was_crashed_or_killed() {
            runs.push(timeline.settle(zero, None)?);
        }
    }
    Ok(if runs.len() == 1 { runs.remove(0) } else { merge(runs) })
}

fn merge(members: Vec<Run>) -> Run {
    let created_cluster = |member: &Run| member.from_start && member.apiservers.datastore == Datastore::Fresh;
    let mut cluster = Run {
        evidence: vec![Evidence::Log],
        from_start: members.iter().any(created_cluster) || members.iter().all(|member| member.from_start),
        began: members.iter().filter_map(|member| member.began).max_by_key(|began| began.year()),
        feature_gates: members.iter().flat_map(|member| member.feature_gates.clone()).unique().collect(),
        apiservers: Apiservers { disagreements: disagreements(&members), ..Apiservers::default() },
        ..Run::default()
    };
    let mut milestones = Vec::new();
    for mut member in members {
        cluster.starts += member.starts;
        cluster.end = cluster.end.max(member.end);
        cluster.apiservers.datastore = cluster.apiservers.datastore.max(member.apiservers.datastore);
        cluster.apiservers.peers = cluster.apiservers.peers.max(member.apiservers.peers);
        cluster.slow_requests.count += member.slow_requests.count;
        cluster.slow_requests.max = cluster.slow_requests.max.max(member.slow_requests.max);
        cluster.slow_requests.sightings.append(&mut member.slow_requests.sightings);
        cluster.notes.extend(member.notes.iter().map(|note| format!("{}: {note}", member.name)));
        cluster.apiservers.rosters.append(&mut member.apiservers.rosters);
        cluster.apiservers.members.append(&mut member.apiservers.members);
        cluster.problems.append(&mut member.problems);
        cluster.apiservers.etcd_waits.append(&mut member.apiservers.etcd_waits);
        milestones.append(&mut member.milestones);
    }
    cluster.problems = problems::merge_similar(cluster.problems);
    cluster.milestones = earliest(milestones);
    let version = cluster.milestones_of(Kind::Version).next().map(|version| version.subject.clone());
    Run { version, ..cluster }
}

/// Each milestone once, with its earliest time, highest count and longest value.
fn earliest(mut milestones: Vec<Milestone>) -> Vec<Milestone> {
    milestones.sort_by_key(|milestone| milestone.at);
    let mut merged: Vec<Milestone> = Vec::new();
    let mut index = HashMap::new();
    for milestone in milestones {
        let subject = if milestone.kind == Kind::Version { String::new() } else { milestone.subject.clone() };
        let at = *index.entry((milestone.kind.family(), subject)).or_insert(merged.len());
        let Some(kept) = merged.get_mut(at) else {
            merged.push(milestone);
            continue;
        };
        (kept.count, kept.kind) = (kept.count.max(milestone.count), kept.kind.max(milestone.kind));
        if milestone.values().len() > kept.values().len() {
            kept.value = milestone.value;
        }
    }
    merged
}

/// A member's version, plugins and built-in APIs.
fn configuration(member: &Run) -> impl Iterator<Item = (Kind, &String, &Place)> {
    member.milestones.iter().flat_map(|milestone| {
        let subjects = match milestone.kind {
            Kind::Admission => milestone.values(),
            Kind::Version | Kind::Api => std::slice::from_ref(&milestone.subject),
            _ => &[],
        };
        subjects.iter().map(|subject| (milestone.kind, subject, &milestone.place))
    })
}

fn disagreements(members: &[Run]) -> Vec<Disagreement> {
    let known = members.iter().filter(|member| member.shows_a_start()).collect_vec();
    let all = known
        .iter()
        .flat_map(|member| configuration(member))
        .unique_by(|(kind, subject, _)| (*kind, *subject));
    all.filter_map(|(kind, subject, place)| {
        let lacks = |member: &&&Run| {
            member.can_show(kind) && !configuration(member).any(|(k, s, _)| (k, s) == (kind, subject))
        };
        let lacking = known.iter().filter(lacks).map(|member| member.name.clone()).collect_vec();
        (!lacking.is_empty()).then(|| Disagreement {
            kind,
            subject: subject.clone(),
            lacking,
            place: place.clone(),
        })
    })
    .collect()
}
