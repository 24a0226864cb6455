//! Decides which errors are problems, and merges those with the same cause.

use std::collections::BTreeMap;
use std::time::Duration;

use itertools::Itertools;

use super::logged::{self, LoggedEvent};
use super::stalls;
use super::starts::{StartPhase, Starts};
use crate::evidence::log::messages::event::{Call, Event};
use crate::model::thresholds::PERSISTENT_SPAN;
use crate::model::{Cause, Diagnosis, Problem, ProblemKind, Sighting};

/// Handler timeouts this close to an etcd error are counted as part of it.
const NEAR_ETCD_ERROR: Duration = Duration::from_secs(10);
/// A client that hangs up causes at most this many "Handler timeout" records, within this time.
const HANG_UP_RECORDS: u64 = 6;
const HANG_UP_MARGIN: Duration = Duration::from_millis(250);
const PROBE_PERIOD: Duration = Duration::from_secs(10);
/// If no failure is logged for this long, the health check has passed in between.
const PROBE_PAUSE: Duration = Duration::from_secs(30);
/// Every start fails its health checks until its hooks have run, which takes less than this.
const MAX_HOOK_TIME: Duration = Duration::from_secs(30);
/// A graceful stop fails the first of these checks. The others belong to other components.
const IGNORED_CHECKS: [&str; 4] = ["shutdown", "leaderElection", "syncloop", "sched-handler-sync"];

/// Of the components that may share a log, only the apiserver logs errors from these files.
const APISERVER_SOURCES: [&str; 27] = [
    "aggregator.go",
    "apf_controller.go",
    "autoregister_controller.go",
    "cacher.go",
    "cidrallocator.go",
    "client_ca_hook.go",
    "cluster_authentication_trust_controller.go",
    "compact.go",
    "crdregistration_controller.go",
    "customresource_discovery_controller.go",
    "customresource_handler.go",
    "default_servicecidr_controller.go",
    "dispatcher.go",
    "dynamic_serving_content.go",
    "errors.go",
    "fieldmanager.go",
    "ipallocator.go",
    "lease.go",
    "policy_source.go",
    "repair.go",
    "repairip.go",
    "status.go",
    "storage_rbac.go",
    "storage_scheduling.go",
    "watcher.go",
    "wrap.go",
    "writers.go",
];
/// Phrases of the apiserver's errors from Go files whose names other components have too.
const APISERVER_PHRASES: [&str; 4] = [
    "kubernetes service",
    "Unable to perform initial",
    "required kubernetes system namespace",
    "unable to transform key",
];

fn is_from_apiserver(logged: &LoggedEvent) -> bool {
    APISERVER_SOURCES.contains(&logged.example.source.as_str())
        || APISERVER_PHRASES.iter().any(|words| logged.example.error.contains(words))
}

/// Returns the problems, and separately the etcd errors from before serving, in starts that did go on to serve.
pub(super) fn settle(
    events: &[LoggedEvent],
    starts: &Starts,
    is_shared: bool,
    end: Duration,
) -> (Vec<Problem>, Vec<Problem>) {
    let is_problem = |logged: &&LoggedEvent| match logged.event {
        Event::Problem(ProblemKind::Fatal, _) => false,
        Event::Problem(ProblemKind::Other, Call::NONE) => !is_shared || is_from_apiserver(logged),
        Event::Problem(..) | Event::HandlerTimeout | Event::Rejection | Event::OverLimit => true,
        _ => false,
    };
    let (mut problems, mut waits) = (failing_checks(events, starts, end), Vec::new());
    problems.extend(stalls::find(events, starts, is_shared));
    let follows_a_hang_up = hang_up_test(events);
    for logged in events.iter().filter(is_problem) {
        let may_be_hang_up = logged.event == Event::HandlerTimeout && logged.subject.is_empty();
        let kept = logged.sightings.iter().copied().filter(|it| !(may_be_hang_up && follows_a_hang_up(it)));
        // The kubelet starts etcd and the apiserver together, so a healthy start can find etcd absent.
        let waits_for_etcd = logged.event == Event::Problem(ProblemKind::Etcd, Call::NONE);
        let phase = |sighting: &Sighting| match starts.phase(sighting.last) {
            StartPhase::Waiting if !waits_for_etcd => StartPhase::Running,
            StartPhase::Stopping if starts.phase(sighting.at) == StartPhase::Running => StartPhase::Running,
            phase => phase,
        };
        for (wanted, list) in [(StartPhase::Running, &mut problems), (StartPhase::Waiting, &mut waits)] {
            let sightings = kept.clone().filter(|sighting| phase(sighting) == wanted).collect_vec();
            if !sightings.is_empty() {
                list.push(logged.problem(sightings));
            }
        }
    }
    problems.extend(starts.all.iter().filter_map(|start| start.fatal.clone()));
    (merge_similar(problems), merge_similar(waits))
}

/// Returns a test for whether a handler timeout only comes from a client that hung up, with no sign of a slow
/// etcd near it.
fn hang_up_test(events: &[LoggedEvent]) -> impl Fn(&Sighting) -> bool {
    let sightings = |wanted: fn(&LoggedEvent) -> bool| {
        events
            .iter()
            .filter(|logged| wanted(logged))
            .flat_map(|logged| logged.sightings.clone())
            .collect_vec()
    };
    let hang_ups = sightings(|logged| logged.event == Event::ClientHungUp);
    let slowness = sightings(|logged| match logged.event {
        Event::HandlerTimeout => !logged.subject.is_empty(),
        event => matches!(event, Event::Problem(ProblemKind::Etcd, _)),
    });
    move |timeout| {
        let near = |others: &[Sighting], margin| {
            Sighting::count_within(others, timeout.at.saturating_sub(margin), timeout.last + margin)
        };
        timeout.count <= HANG_UP_RECORDS * near(&hang_ups, HANG_UP_MARGIN)
            && near(&slowness, NEAR_ETCD_ERROR) == 0
    }
}

/// A problem for each health check that failed for longer than a start takes, or that still fails at the `end`.
fn failing_checks(events: &[LoggedEvent], starts: &Starts, end: Duration) -> Vec<Problem> {
    let mut by_check = BTreeMap::<&str, Vec<&LoggedEvent>>::new();
    for logged in logged::with_event(events, Event::FailedChecks) {
        for check in logged.subject.split(',').filter(|check| !IGNORED_CHECKS.contains(check)) {
            by_check.entry(check).or_default().push(logged);
        }
    }
    let problems = by_check.into_iter().filter_map(|(check, records)| {
        let all = records.iter().flat_map(|logged| logged.sightings.iter().copied());
        let mut failures =
            all.filter(|failure| starts.phase(failure.at) != StartPhase::Stopping).sorted().collect_vec();
        starts.keep_long_streaks(&mut failures, PROBE_PAUSE, |streak| {
            let lasts_to_the_end = streak.last + PROBE_PERIOD >= end;
            streak.span() >= MAX_HOOK_TIME || (lasts_to_the_end && streak.span() >= PERSISTENT_SPAN)
        });
        let first = failures.first()?;
        let record = records.iter().find(|logged| logged.sightings.contains(first))?;
        let problem = Problem {
            diagnosis: Some(Diagnosis::FailingCheck),
            target: check.to_owned(),
            message: format!("health check {check} failed"),
            ..Problem::new(ProblemKind::Other, &format!("health check {check}"), "check failed")
        };
        Some(problem.seen(record.place(first), failures))
    });
    problems.collect()
}

/// Joins problems with the same subject and class of cause. Handler timeouts join an etcd problem of the same time.
pub(crate) fn merge_similar(mut problems: Vec<Problem>) -> Vec<Problem> {
    problems.sort_by_key(|problem| (problem.class == Cause::RequestTimeout, problem.at));
    let mut merged: Vec<Problem> = Vec::new();
    let mut index = BTreeMap::new();
    for problem in problems {
        let is_timeout = problem.class == Cause::RequestTimeout;
        let etcd_problem = || {
            let overlaps = |other: &Problem| {
                other.at <= problem.last + NEAR_ETCD_ERROR && problem.at <= other.last + NEAR_ETCD_ERROR
            };
            merged.iter().position(|other| other.kind == ProblemKind::Etcd && overlaps(other))
        };
        let fatal_error = (problem.kind == ProblemKind::Fatal).then(|| problem.cause.clone());
        let Problem { kind, failing, class, callee, diagnosis, .. } = problem;
        let key = (kind, problem.subject.clone(), failing, class, callee, diagnosis, fatal_error);
        let etcd_problem = if is_timeout { etcd_problem() } else { None };
        let at = etcd_problem.unwrap_or_else(|| *index.entry(key).or_insert(merged.len()));
        match merged.get_mut(at) {
            Some(kept) => absorb(kept, problem, is_timeout),
            None => merged.push(problem),
        }
    }
    merged.sort_by_key(|problem| problem.at);
    merged
}

fn absorb(kept: &mut Problem, other: Problem, is_timeout: bool) {
    if other.last >= kept.last && !is_timeout {
        kept.cause = other.cause;
        kept.masked_cause = other.masked_cause;
        kept.message = other.message;
    }
    kept.is_only_dials &= other.is_only_dials || is_timeout;
    if kept.target.is_empty() {
        kept.target = other.target;
    }
    if other.at < kept.at {
        kept.at = other.at;
        kept.place = other.place;
    }
    kept.last = kept.last.max(other.last);
    kept.count += other.count;
    kept.sightings.extend(other.sightings);
}
