//! `never-served` and `restart`: the process itself failed, or restarted other than as planned.

use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;

use super::reasons;
use crate::compare::case::Case;
use crate::model::{
    Change, Count, Course, Finding, InfoReason, Key, Manner, Member, Outage, Run, Scope, Severity, Start,
};

/// A crash loop's further starts add nothing to the first few.
const MOST_LISTED: usize = 10;

pub(super) fn never_served(case: &Case<'_>) -> Vec<Finding> {
    let Some(run) = case.run else { return Vec::new() };
    let finding = |member: &Member| {
        let start = member.starts.iter().rfind(|start| start.fatal.is_some()).or(member.starts.last())?;
        let outage = Outage {
            member: name_of(run, member),
            starts: member.starts.len(),
            planned: 0,
            course: Course::StayedDown,
            manner: Manner::Failed,
            // Starts that all failed most likely failed alike.
            reasons: reasons::find(run, start, member.starts[0].at, Duration::MAX),
            last_error: reasons::last_error(run, start, Duration::MAX),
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

fn plan(case: &Case<'_>) -> Count {
    case.baseline.restarts.filter(|_| case.scope == Scope::Full).unwrap_or(Count::exactly(0))
}

pub(super) fn restarts(case: &Case<'_>) -> Vec<Finding> {
    let Some(run) = case.run else { return Vec::from_iter(replanned(case)) };
    let mut allowed = usize::try_from(plan(case).max).unwrap_or(usize::MAX);
    let mut findings = Vec::new();
    for member in run.apiservers.members.iter().filter(|member| !member.never_served()) {
        let planned = member.graceful_restarts().take(allowed).collect_vec();
        allowed -= planned.len();
        findings.extend(of_member(case, run, member, &planned, allowed > 0));
    }
    findings
}

/// Another baseline plans another number of restarts.
fn replanned(case: &Case<'_>) -> Option<Finding> {
    let (old, new) = (plan(case), case.found.restarts);
    let change = Change::Replaced { old: old.to_string(), new: new.to_string() };
    (case.scope == Scope::Full && !old.overlaps(new))
        .then(|| Finding::new(Key::process(), change, Severity::Error))
}

/// Whether a planned restart is still to come, which may bring other flags with it.
pub(super) fn awaits_restart(case: &Case<'_>) -> bool {
    case.run.is_some() && case.found.restarts.max < plan(case).min
}

pub(super) fn not_restarted(case: &Case<'_>, differences: &[Finding]) -> Option<Finding> {
    let has_failed = differences.iter().any(|finding| finding.outage().is_some());
    let change = Change::NotRestarted { planned: plan(case), found: case.found.restarts.max };
    (awaits_restart(case) && !has_failed)
        .then(|| Finding::new(Key::process(), change, Severity::Warning).pending(true))
}

/// `planned` has the indexes of the starts that the baseline expects.
fn of_member(
    case: &Case<'_>,
    run: &Run,
    member: &Member,
    planned: &[usize],
    may_restart: bool,
) -> Vec<Finding> {
    let starts = &member.starts[..];
    let is_unplanned = |index: &usize| starts[*index].place.is_some() && !planned.contains(index);
    let again = (1..starts.len()).filter(is_unplanned).collect_vec();
    let failed = starts.iter().rposition(|start| start.fatal.is_some() || start.never_served());
    // The start whose end is the first sign of trouble, and the one that tells the most.
    let Some(first) = again.first().map(|next| next - 1).into_iter().chain(failed).min() else {
        return Vec::new();
    };
    let telling = failed.unwrap_or(first);

    let last = &starts[starts.len() - 1];
    let is_up = last.fatal.is_none() && !last.never_served();
    let deaths = starts.iter().filter(|start| start.fatal.is_some()).count();
    let next_at = |index: usize| starts.get(index + 1).map_or(Duration::MAX, |next| next.at);
    let end_of = |start: &Start| start.fatal.as_ref().map(|fatal| fatal.at).or(start.stopped);
    let reasons = reasons::find(run, &starts[telling], starts[telling].at, next_at(telling));
    // The start after a kill may only not have served yet.
    let follows_a_kill =
        telling == first + 1 && starts[first].served.is_some() && end_of(&starts[first]).is_none();
    let ended = if follows_a_kill && !is_up { first } else { telling };
    let outage = Arc::new(Outage {
        member: name_of(run, member),
        starts: (1 + planned.len() + again.len()).max(if run.apiservers.members.len() == 1 {
            run.starts
        } else {
            0
        }),
        planned: planned.len(),
        course: match (is_up, deaths) {
            (true, _) => Course::CameBack,
            (false, 2..) => Course::CrashLoop,
            (false, _) => Course::StayedDown,
        },
        manner: match failed {
            Some(_) if follows_a_kill && !is_up && deaths == 0 && reasons.is_empty() => Manner::Killed,
            Some(_) => Manner::Failed,
            None if again.iter().all(|next| starts[next - 1].stopped.is_some()) => Manner::Graceful,
            None => Manner::Killed,
        },
        reasons,
        last_error: reasons::last_error(run, &starts[ended], next_at(ended)),
        from: end_of(&starts[first]).unwrap_or(next_at(first).min(run.end)),
        to: last.served.filter(|_| is_up).unwrap_or(Duration::MAX),
        is_routine: case.scope == Scope::Restart && failed.is_none(),
    });

    let is_restarting_as_planned = may_restart
        && deaths == 0
        && again == [starts.len() - 1]
        && !is_up
        && starts[first].stopped.is_some();
    let finding = || {
        Finding::new(Key::process(), Change::Restart(outage.clone()), Severity::Error)
            .info_if(outage.is_routine, InfoReason::Routine)
            .pending(is_restarting_as_planned)
    };
    if again.is_empty() {
        return vec![Finding { place: starts[telling].place.clone(), ..finding() }];
    }
    let listed = again.iter().take(MOST_LISTED).map(|&index| &starts[index]);
    listed.map(|start| finding().logged(start.at, start.place.as_ref())).collect()
}

fn name_of(run: &Run, member: &Member) -> Option<String> {
    (run.apiservers.members.len() > 1).then(|| member.name.clone())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::samples::{Sample, problem, secs};
    use crate::model::ProblemKind;

    fn outages(findings: Vec<Finding>) -> Vec<(Course, Manner, usize, Severity)> {
        let essence = |finding: Finding| match finding.change {
            Change::Restart(outage) | Change::NeverServed(outage) => {
                (outage.course, outage.manner, outage.reasons.len(), finding.severity)
            }
            other => panic!("{other:?}"),
        };
        findings.into_iter().map(essence).collect()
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
        assert_eq!(restarted(|_| {}), [(Course::CameBack, Manner::Killed, 0, Severity::Error)]);
        assert_eq!(
            restarted(|start| start.stopped = Some(secs(60))),
            [(Course::CameBack, Manner::Graceful, 0, Severity::Error)]
        );
        assert_eq!(
            restarted(|start| start.fatal = Some(problem(ProblemKind::Fatal, "kube-apiserver", &[60]))),
            [(Course::CameBack, Manner::Failed, 1, Severity::Error)]
        );
    }

    #[test]
    fn a_kill_is_known_before_the_next_start_serves() {
        let sample = Sample::healthy().restarted(70).last_start(|start| start.served = None);
        assert_eq!(
            outages(sample.detect(restarts)),
            [(Course::StayedDown, Manner::Killed, 0, Severity::Error)]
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
            [(Course::StayedDown, Manner::Failed, 1, Severity::Error)]
        );
    }
}
