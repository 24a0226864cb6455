//! Rows about an apiserver that failed or restarted.

use super::sentence::{Wording, the_end};
use super::{advice, problems};
use crate::compare::case::Case;
use crate::compare::rows::Row;
use crate::model::{Count, Course, Diagnosis, Finding, Manner, Outage, Problem, ProblemKind, words};

fn who(outage: &Outage) -> String {
    outage.member.as_ref().map_or("kube-apiserver".to_owned(), |name| format!("member {name}"))
}

/// Ends a sentence with why the process failed. `silence` is said if it logged no fatal error.
fn with_reason<'a>(row: &Row<'a>, outage: &Outage, what: &str, silence: &str) -> Wording<'a> {
    let (fatal, suffered): (Vec<_>, Vec<_>) =
        outage.reasons.iter().partition(|reason| reason.kind == ProblemKind::Fatal);
    let says_no_more = |fatal: &Problem| {
        matches!(fatal.diagnosis, Some(Diagnosis::NoEtcd | Diagnosis::TimedOut | Diagnosis::WebhookFailed))
    };
    let why = match (fatal.first(), suffered.first()) {
        (None, None) => match outage.last_error.as_ref().filter(|_| outage.manner != Manner::Graceful) {
            Some(error) => format!("{silence}; its last error was: {}", problems::describe(error)),
            None => silence.to_owned(),
        },
        (None, Some(problem)) if outage.manner == Manner::Failed => {
            format!(": {}", problems::describe(problem))
        }
        (None, Some(problem)) => format!("{silence}; just before, {}", problems::describe(problem)),
        (Some(fatal), Some(problem)) if says_no_more(fatal) => format!(": {}", problems::describe(problem)),
        (Some(fatal), Some(problem)) => {
            format!(": {}; before that, {}", describe_fatal(fatal), problems::describe(problem))
        }
        (Some(fatal), None) => format!(": {}", describe_fatal(fatal)),
    };
    let is_all_said = |finding: &&Finding| {
        finding
            .problem()
            .zip(outage.reasons.first())
            .is_some_and(|(own, reason)| own.count == 1 && own.cause == reason.cause)
    };
    Wording {
        told: row.effects.iter().copied().find(is_all_said),
        ..Wording::new(format!("{} {what}{why}", who(outage)))
            .at(outage.reasons.first().map(|reason| &reason.place))
            .advice(outage.reasons.iter().find_map(advice::for_problem))
    }
}

fn no_error(outage: &Outage) -> &'static str {
    if outage.last_error.is_some() || !outage.reasons.is_empty() { "no fatal error" } else { "no error" }
}

fn describe_fatal(fatal: &Problem) -> String {
    let error = problems::shortened(&fatal.cause);
    match fatal.diagnosis {
        _ if fatal.is_a_neighbours() => {
            format!("{}, which shares its process, failed ({error})", fatal.subject)
        }
        Some(Diagnosis::NoEtcd) => format!("etcd could not be used ({error})"),
        _ => error,
    }
}

pub(super) fn never_served<'a>(case: &Case<'_>, row: &Row<'a>, outage: &Outage) -> Wording<'a> {
    let tries = if outage.starts > 1 { format!(" in {} starts", outage.starts) } else { String::new() };
    let silence =
        format!(": {} with {}, so it was killed or is still starting", the_end(case), no_error(outage));
    with_reason(row, outage, &format!("never served{tries}"), &silence)
}

pub(super) fn restart<'a>(row: &Row<'a>, outage: &Outage) -> Wording<'a> {
    let unplanned = outage.starts.saturating_sub(1 + outage.planned);
    let beyond = if outage.planned > 0 { " more than planned" } else { "" };
    let has_died = outage.reasons.iter().any(|reason| reason.kind == ProblemKind::Fatal);
    let what = match (outage.course, unplanned) {
        (Course::StayedDown, 0) => "died and stayed down".to_owned(),
        (Course::StayedDown, _) if has_died => "stayed down after a restart".to_owned(),
        (Course::StayedDown, _) if outage.manner == Manner::Killed => "restarted".to_owned(),
        (Course::StayedDown, _) => "restarted but did not come back".to_owned(),
        (Course::CrashLoop, _) => format!("is in a crash loop ({} starts)", outage.starts),
        (Course::CameBack, ..=1) if outage.planned == 0 => "restarted".to_owned(),
        (Course::CameBack, ..=1) => format!("restarted once{beyond}"),
        (Course::CameBack, times) => format!("restarted {times} times{beyond}"),
    };
    let killed = format!(" with {} logged, as after a kill", no_error(outage));
    let silence = match (outage.manner, outage.course) {
        (Manner::Graceful, _) => " after a graceful stop".to_owned(),
        (Manner::Killed, Course::StayedDown) => format!("{killed}, and has not served since"),
        (_, Course::StayedDown) => " by the end of the log, so it hung or is still starting".to_owned(),
        _ => killed,
    };
    let mut wording = with_reason(row, outage, &what, &silence);
    if outage.reasons.is_empty() {
        wording = wording.advice(match (outage.manner, outage.course) {
            (Manner::Graceful, _) => Some("if the installer means to restart it, say so with `restarts` in the baseline"),
            (Manner::Failed, Course::StayedDown) => None,
            _ => Some("look in the kubelet's and the kernel's log for an out-of-memory kill or a failed liveness probe"),
        });
    }
    let (expected, starts) =
        (words::count(1 + outage.planned, "start"), words::count(outage.starts, "start"));
    match outage.course {
        Course::StayedDown => wording.said(expected, if has_died { "died" } else { "down" }),
        Course::CrashLoop => wording.said(expected, starts),
        Course::CameBack => wording.versus(expected, starts),
    }
}

pub(super) fn not_restarted<'a>(case: &Case<'_>, row: &Row<'a>, planned: Count, found: u64) -> Wording<'a> {
    let summary = match case.stopped_at() {
        Some(_) => "the log ends with a graceful stop, and the planned restart did not follow",
        None => "a planned restart did not happen",
    };
    Wording::new(summary)
        .versus(words::count(planned.min, "restart"), found)
        .names(&row.heads)
        .advice(Some("look at the installer's step that changes the apiserver's flags"))
}
