//! `never-served` and `restart`: the process itself failed, or restarted other than as planned.

use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;

use super::failure_reasons;
use crate::compare::case::Case;
use crate::model::{
    Change, Count, Finding, InfoReason, Key, Member, Outage, Recovery, Run, Scope, Severity, Shutdown, Start,
};

/// A crash loop's further starts add nothing to the first few.
const MOST_LISTED: usize = 10;

pub(super) fn never_served(case: &Case<'_>) -> Vec<Finding> {
    let Some(run) = case.run else { return Vec::new() };
    let finding = |member: &Member| {
        let start = member.starts.iter().rfind(|start| start.fatal.is_some()).or(member.starts.last())?;
        let outage = Outage {
            member: member_name(run, member),
            starts: member.starts.len(),
            planned: 0,
            recovery: Recovery::StayedDown,
            shutdown: Shutdown::Failed,
            // Starts that all failed most likely failed alike.
            reasons: failure_reasons::find(run, start, member.starts[0].at, Duration::MAX),
            last_error: failure_reasons::last_error(run, start, Duration::MAX),
            from: start.at,
            to: Duration::MAX,
            is_routine: false,
        };
        let is_overdue = case.baseline.deadlines.iter().any(|deadline| case.now > deadline.by.0);
        let may_yet_serve = start.fatal.is_none() && member.starts.len() == 1 && !is_overdue;
        let finding = Finding::new(Key::process(), Change::NeverServed(Arc::new(outage)), Severity::Error);
        Some(finding.logged(start.at, start.place.as_ref()).in_stage(0).pending(may_yet_serve))
    };
    run.apiservers.members.iter().filter(|member| member.never_served()).filter_map(finding).collect()
}

fn planned_restarts(case: &Case<'_>) -> Count {
    case.baseline.restarts.filter(|_| case.scope == Scope::Full).unwrap_or(Count::exactly(0))
}

pub(super) fn restarts(case: &Case<'_>) -> Vec<Finding> {
    let Some(run) = case.run else { return Vec::from_iter(replanned(case)) };
    let mut allowed = usize::try_from(planned_restarts(case).max).unwrap_or(usize::MAX);
    let mut findings = Vec::new();
    for member in run.apiservers.members.iter().filter(|member| !member.never_served()) {
        let planned = member.graceful_restarts().take(allowed).collect_vec();
        allowed -= planned.len();
        findings.extend(member_restarts(case, run, member, &planned, allowed > 0));
    }
    findings
}

/// Another baseline plans another number of restarts.
fn replanned(case: &Case<'_>) -> Option<Finding> {
    let (old, new) = (planned_restarts(case), case.found.restarts);
    let change = Change::Replaced { old: old.to_string(), new: new.to_string() };
    (case.scope == Scope::Full && !old.overlaps(new))
        .then(|| Finding::new(Key::process(), change, Severity::Error))
}

/// Whether a planned restart is still to come, which may bring other flags with it.
pub(super) fn awaits_restart(case: &Case<'_>) -> bool {
    case.run.is_some() && case.found.restarts.max < planned_restarts(case).min
}

pub(super) fn not_restarted(case: &Case<'_>, differences: &[Finding]) -> Option<Finding> {
    let has_failed = differences.iter().any(|finding| finding.outage().is_some());
    let change = Change::NotRestarted { planned: planned_restarts(case), found: case.found.restarts.max };
    (awaits_restart(case) && !has_failed)
        .then(|| Finding::new(Key::process(), change, Severity::Warning).pending(true))
}

/// `planned` has the indexes of the starts that the baseline expects.
fn member_restarts(
    case: &Case<'_>,
    run: &Run,
    member: &Member,
    planned: &[usize],
    may_restart: bool,
) -> Vec<Finding> {
    let starts = &member.starts[..];
    let is_unplanned = |index: &usize| starts[*index].place.is_some() && !planned.contains(index);
    let unplanned = (1..starts.len()).filter(is_unplanned).collect_vec();
    let failed = starts.iter().rposition(|start| start.fatal.is_some() || start.never_served());
    // `first` is the earliest start that ended badly. The last one that failed gives the reasons.
    let Some(first) = unplanned.first().map(|next| next - 1).into_iter().chain(failed).min() else {
        return Vec::new();
    };
    let reported = failed.unwrap_or(first);

    let last = &starts[starts.len() - 1];
    let is_up = last.fatal.is_none() && !last.never_served();
    let deaths = starts.iter().filter(|start| start.fatal.is_some()).count();
    let next_at = |index: usize| starts.get(index + 1).map_or(Duration::MAX, |next| next.at);
    let end_of = |start: &Start| start.fatal.as_ref().map(|fatal| fatal.at).or(start.stopped);
    let reasons = failure_reasons::find(run, &starts[reported], starts[reported].at, next_at(reported));
    // If a start was killed, the next one may not have failed. It may just not have served yet.
    let follows_a_kill =
        reported == first + 1 && starts[first].served.is_some() && end_of(&starts[first]).is_none();
    let ended = if follows_a_kill && !is_up { first } else { reported };
    let outage = Arc::new(Outage {
        member: member_name(run, member),
        starts: (1 + planned.len() + unplanned.len()).max(if run.apiservers.members.len() == 1 {
            run.starts
        } else {
            0
        }),
        planned: planned.len(),
        recovery: match (is_up, deaths) {
            (true, _) => Recovery::CameBack,
            (false, 2..) => Recovery::CrashLoop,
            (false, _) => Recovery::StayedDown,
        },
        shutdown: match failed {
            Some(_) if follows_a_kill && !is_up && deaths == 0 && reasons.is_empty() => Shutdown::Killed,
            Some(_) => Shutdown::Failed,
            None if unplanned.iter().all(|next| starts[next - 1].stopped.is_some()) => Shutdown::Graceful,
            None => Shutdown::Killed,
        },
        reasons,
        last_error: failure_reasons::last_error(run, &starts[ended], next_at(ended)),
        from: end_of(&starts[first]).unwrap_or(next_at(first).min(run.end)),
        to: last.served.filter(|_| is_up).unwrap_or(Duration::MAX),
        is_routine: case.scope == Scope::Restart && failed.is_none(),
    });

    let is_restarting_as_planned = may_restart
        && deaths == 0
        && unplanned == [starts.len() - 1]
        && !is_up
        && starts[first].stopped.is_some();
    let finding = || {
        Finding::new(Key::process(), Change::Restart(outage.clone()), Severity::Error)
            .info_if(outage.is_routine, InfoReason::Routine)
            .pending(is_restarting_as_planned)
    };
    if unplanned.is_empty() {
        return vec![Finding { place: starts[reported].place.clone(), ..finding() }];
    }
    let listed = unplanned.iter().take(MOST_LISTED).map(|&index| &starts[index]);
    listed.map(|start| finding().logged(start.at, start.place.as_ref())).collect()
}

fn member_name(run: &Run, member: &Member) -> Option<String> {
    (run.apiservers.members.len() > 1).then(|| member.name.clone())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::samples::{Sample, problem, secs};
    use crate::model::ProblemKind;

    fn outages(findings: Vec<Finding>) -> Vec<(Recovery, Shutdown, usize, Severity)> {
        let summaries = |finding: Finding| match finding.change {
            Change::Restart(outage) | Change::NeverServed(outage) => {
                (outage.recovery, outage.shutdown, outage.reasons.len(), finding.severity)
            }
            other => panic!("{other:?}"),
        };
        findings.into_iter().map(summaries).collect()
    }

    #[test]
    fn one_start_that_serves_is_silent_even_if_it_is_stopped() {
        let sample = Sample::healthy().last_start(|start| start.stopped = Some(secs(60)));
        assert_eq!((sample.detect(restarts), sample.detect(never_served)), (vec![], vec![]));
    }

    #[test]
    fn a_restart_knows_how_the_process_before_it_ended() {
        let restarted =
            |end: fn(&mut Start)| outages(Sample::healthy().last_start(end).restarted(70).detect(restarts));
        assert_eq!(restarted(|_| {}), [(Recovery::CameBack, Shutdown::Killed, 0, Severity::Error)]);
        assert_eq!(
            restarted(|start| start.stopped = Some(secs(60))),
            [(Recovery::CameBack, Shutdown::Graceful, 0, Severity::Error)]
        );
        assert_eq!(
            restarted(|start| start.fatal = Some(problem(ProblemKind::Fatal, "kube-apiserver", &[60]))),
            [(Recovery::CameBack, Shutdown::Failed, 1, Severity::Error)]
        );
    }

    #[test]
    fn a_kill_is_known_before_the_next_start_serves() {
        let sample = Sample::healthy().restarted(70).last_start(|start| start.served = None);
        assert_eq!(
            outages(sample.detect(restarts)),
            [(Recovery::StayedDown, Shutdown::Killed, 0, Severity::Error)]
        );
    }

    #[test]
    fn a_start_that_waits_in_vain_has_etcd_for_its_reason() {
        let sample = Sample::healthy().last_start(|start| start.served = None).with_problem(problem(
            ProblemKind::Etcd,
            "etcd",
            &[1, 2],
        ));
        assert_eq!(
            outages(sample.detect(never_served)),
            [(Recovery::StayedDown, Shutdown::Failed, 1, Severity::Error)]
        );
    }
}
