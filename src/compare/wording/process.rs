//! Rows about an apiserver that failed or restarted.

use super::sentence::{Wording, log_or_window_ends};
use super::{advice, problems};
use crate::compare::case::Case;
use crate::compare::rows::Row;
use crate::model::{Count, Diagnosis, Finding, Outage, Problem, ProblemKind, Recovery, Shutdown, words};

fn apiserver_name(outage: &Outage) -> String {
    outage.member.as_ref().map_or("kube-apiserver".to_owned(), |name| format!("member {name}"))
}

/// Ends a sentence with why the process failed. `if_no_error` is said if it logged no fatal error.
fn with_reason<'a>(row: &Row<'a>, outage: &Outage, what: &str, if_no_error: &str) -> Wording<'a> {
    let (fatal, underlying): (Vec<_>, Vec<_>) =
        outage.reasons.iter().partition(|reason| reason.kind == ProblemKind::Fatal);
    let says_no_more = |fatal: &Problem| {
        matches!(fatal.diagnosis, Some(Diagnosis::NoEtcd | Diagnosis::TimedOut | Diagnosis::WebhookFailed))
    };
    let why = match (fatal.first(), underlying.first()) {
        (None, None) => match outage.last_error.as_ref().filter(|_| outage.shutdown != Shutdown::Graceful) {
            Some(error) => format!("{if_no_error}; its last error was: {}", problems::describe(error)),
            None => if_no_error.to_owned(),
        },
        (None, Some(problem)) if outage.shutdown == Shutdown::Failed => {
            format!(": {}", problems::describe(problem))
        }
        (None, Some(problem)) => format!("{if_no_error}; just before, {}", problems::describe(problem)),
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
        covered: row.effects.iter().copied().find(is_all_said),
        ..Wording::new(format!("{} {what}{why}", apiserver_name(outage)))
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
    let if_no_error = format!(
        ": {} with {}, so it was killed or is still starting",
        log_or_window_ends(case),
        no_error(outage)
    );
    with_reason(row, outage, &format!("never served{tries}"), &if_no_error)
}

pub(super) fn restart<'a>(row: &Row<'a>, outage: &Outage) -> Wording<'a> {
    let unplanned = outage.starts.saturating_sub(1 + outage.planned);
    let beyond = if outage.planned > 0 { " more than planned" } else { "" };
    let has_died = outage.reasons.iter().any(|reason| reason.kind == ProblemKind::Fatal);
    let what = match (outage.recovery, unplanned) {
        (Recovery::StayedDown, 0) => "died and stayed down".to_owned(),
        (Recovery::StayedDown, _) if has_died => "stayed down after a restart".to_owned(),
        (Recovery::StayedDown, _) if outage.shutdown == Shutdown::Killed => "restarted".to_owned(),
        (Recovery::StayedDown, _) => "restarted but did not come back".to_owned(),
        (Recovery::CrashLoop, _) => format!("is in a crash loop ({} starts)", outage.starts),
        (Recovery::CameBack, ..=1) if outage.planned == 0 => "restarted".to_owned(),
        (Recovery::CameBack, ..=1) => format!("restarted once{beyond}"),
        (Recovery::CameBack, times) => format!("restarted {times} times{beyond}"),
    };
    let killed = format!(" with {} logged, as after a kill", no_error(outage));
    let if_no_error = match (outage.shutdown, outage.recovery) {
        (Shutdown::Graceful, _) => " after a graceful stop".to_owned(),
        (Shutdown::Killed, Recovery::StayedDown) => format!("{killed}, and has not served since"),
        (_, Recovery::StayedDown) => " by the end of the log, so it hung or is still starting".to_owned(),
        _ => killed,
    };
    let mut wording = with_reason(row, outage, &what, &if_no_error);
    if outage.reasons.is_empty() {
        wording = wording.advice(match (outage.shutdown, outage.recovery) {
            (Shutdown::Graceful, _) => Some("if the installer means to restart it, say so with `restarts` in the baseline"),
            (Shutdown::Failed, Recovery::StayedDown) => None,
            _ => Some("look in the kubelet's and the kernel's log for an out-of-memory kill or a failed liveness probe"),
        });
    }
    let (expected, starts) =
        (words::count(1 + outage.planned, "start"), words::count(outage.starts, "start"));
    match outage.recovery {
        Recovery::StayedDown => wording.values_in_summary(expected, if has_died { "died" } else { "down" }),
        Recovery::CrashLoop => wording.values_in_summary(expected, starts),
        Recovery::CameBack => wording.values(expected, starts),
    }
}

pub(super) fn not_restarted<'a>(case: &Case<'_>, row: &Row<'a>, planned: Count, found: u64) -> Wording<'a> {
    let summary = match case.stopped_at() {
        Some(_) => "the log ends with a graceful stop, and the planned restart did not follow",
        None => "a planned restart did not happen",
    };
    Wording::new(summary)
        .values(words::count(planned.min, "restart"), found)
        .covers(&row.heads)
        .advice(Some("look at the installer's step that changes the apiserver's flags"))
}
