//! Which problems show why a start ended.

use std::time::Duration;

use crate::model::thresholds::LAST_MOMENTS;
use crate::model::{Cause, Diagnosis, Problem, ProblemKind, Run, Sighting, Start};

/// The problem that led to the start's end, if there is one, and then its fatal error. Only what was logged
/// between `from` and `until` counts.
pub(super) fn find(run: &Run, start: &Start, from: Duration, until: Duration) -> Vec<Problem> {
    let end = start.fatal.as_ref().map(|fatal| fatal.at).or(start.stopped).unwrap_or(until);
    let shortly_before = end.saturating_sub(LAST_MOMENTS).max(from);
    let best = |since: Duration, fits: fn(&Problem) -> bool| {
        let logged =
            run.problems.iter().filter(|problem| Sighting::count_within(&problem.sightings, since, end) > 0);
        logged
            .filter(|problem| fits(problem))
            .min_by_key(|problem| (problem.diagnosis.is_none(), problem.class))
    };
    let is_etcd: fn(&Problem) -> bool =
        |problem| problem.kind == ProblemKind::Etcd && problem.callee.is_none();
    let is_cause: fn(&Problem) -> bool =
        |problem| problem.stops_work() && problem.diagnosis != Some(Diagnosis::FailingCheck);

    let underlying = match start.fatal.as_ref().map(|fatal| fatal.diagnosis) {
        // The same timeout follows a wrong address, a wrong CA and a dead etcd.
        None | Some(Some(Diagnosis::NoEtcd | Diagnosis::TimedOut)) if start.served.is_none() => {
            best(from, is_etcd).or_else(|| best(from, is_cause))
        }
        Some(Some(Diagnosis::WebhookFailed)) => {
            best(shortly_before, |problem| problem.kind == ProblemKind::Webhook && problem.stops_work())
        }
        Some(Some(Diagnosis::HookFailed)) => best(shortly_before, is_cause)
            .or_else(|| best(from, |problem| problem.is_from_hook))
            .or_else(|| best(shortly_before, |problem| problem.class == Cause::RequestTimeout)),
        Some(Some(Diagnosis::LeaseLost | Diagnosis::TimedOut)) => {
            best(shortly_before, is_cause).or_else(|| best(shortly_before, is_etcd))
        }
        // A liveness probe ends a start with a signal.
        None => best(shortly_before, |problem| problem.stops_work() && problem.persists()),
        Some(_) => None,
    };
    underlying.into_iter().chain(&start.fatal).cloned().collect()
}

/// The last problem of a start that ended with no fatal error. A kill logs nothing, and the kubelet may wait
/// minutes before the next start, so an earlier problem counts too if no milestone follows it.
pub(super) fn last_error(run: &Run, start: &Start, until: Duration) -> Option<Problem> {
    let during = start.at..until;
    let last_logged = |problem: &Problem| {
        problem.sightings.iter().flat_map(|it| [it.at, it.last]).filter(|at| during.contains(at)).max()
    };
    let logged = run.problems.iter().filter(|problem| problem.kind != ProblemKind::Denied);
    let (at, problem) = logged.filter_map(|it| Some((last_logged(it)?, it))).max_by_key(|(at, _)| *at)?;
    let went_on = run.milestones.iter().any(|milestone| milestone.at > at && milestone.at < until);
    (!went_on || at + LAST_MOMENTS >= until.min(run.end)).then(|| problem.clone())
}
