//! Rows about problems.

use itertools::Itertools;

use super::advice;
use super::denials::Denials;
use super::sentence::{NAMED, Wording, log_or_window_ends, stage_or_components};
use crate::compare::case::Case;
use crate::compare::rows::Row;
use crate::model::{
    Callee, Cause, Change, Diagnosis, Failing, Finding, Kind, Problem, ProblemKind, Standing, words,
};

/// An error in a summary keeps about this many characters of each end.
const ENDS: usize = 110;

fn name(callee: Callee) -> &'static str {
    match callee {
        Callee::Datastore => "the datastore",
        Callee::KmsPlugin => "the KMS plugin",
        Callee::TokenWebhook => "the token webhook",
        Callee::AuthorizationWebhook => "the authorization webhook",
        Callee::AuditWebhook => "the audit webhook",
        Callee::ConversionWebhook => "the conversion webhook",
        Callee::OidcIssuer => "the OIDC issuer",
        Callee::Kubelet => "the kubelet",
        Callee::Konnectivity => "konnectivity",
        Callee::AggregatedApi => "an aggregated API's service",
        Callee::TracingCollector => "the tracing collector",
    }
}

/// An error's whole text, or both ends of a long one.
pub(super) fn shortened(error: &str) -> String {
    let length = error.chars().count();
    if length <= 2 * ENDS + 20 {
        return error.to_owned();
    }
    format!("{} … {}", error.chars().take(ENDS).join(""), error.chars().skip(length - ENDS).join(""))
}

/// A problem in plain words.
pub(super) fn describe(problem: &Problem) -> String {
    describe_all(problem, &[problem])
}

/// Some problems with one cause, of which `first` says the most.
fn describe_all(first: &Problem, all: &[&Problem]) -> String {
    let Problem { cause, target, .. } = first;
    let alike =
        || all.iter().filter(|problem| (problem.kind, problem.diagnosis) == (first.kind, first.diagnosis));
    let subjects = alike().map(|problem| &problem.subject).unique().collect_vec();
    let (names, s) = (words::some(&subjects, NAMED), if subjects.len() > 1 { "s" } else { "" });
    match (first.callee, first.kind, first.diagnosis) {
        (Some(Callee::Konnectivity), ProblemKind::Apiservice, _) => {
            format!("konnectivity could not reach aggregated API{s} {names} ({cause})")
        }
        (Some(Callee::Konnectivity), ProblemKind::Webhook, _) => {
            format!("konnectivity could not reach webhook{s} {names} ({cause})")
        }
        (Some(Callee::Konnectivity), ..) => format!("konnectivity could not reach the nodes ({cause})"),
        (Some(callee), ..) => failed_call(name(callee), first),
        (_, ProblemKind::Etcd, Some(Diagnosis::EtcdFull)) => {
            format!("etcd is full, and refuses writes ({cause})")
        }
        (_, ProblemKind::Etcd, _) if first.class == Cause::RequestTimeout => {
            "requests timed out, as they do when etcd is slow".to_owned()
        }
        (_, ProblemKind::Etcd, _) => failed_call("etcd", first),
        (_, ProblemKind::Webhook, _) => {
            let how = match (first.class, first.failing) {
                (Cause::Rejected, _) => "rejected requests",
                (_, Some(Failing::Closed)) => "failed closed",
                _ => "failed open",
            };
            format!("webhook{s} {names} {how} ({cause})")
        }
        (_, ProblemKind::Apiservice, _) => {
            format!(
                "aggregated API{s} {names} {} unavailable ({cause})",
                if s.is_empty() { "was" } else { "were" }
            )
        }
        (_, ProblemKind::Storage, Some(Diagnosis::DroppedVersion)) => {
            format!("{names} are stored in a version that was dropped ({cause})")
        }
        (_, ProblemKind::Storage, _) => {
            let how = if first.class == Cause::Decryption { "decrypted" } else { "read" };
            format!("stored {names} could not be {how} ({cause})")
        }
        (_, ProblemKind::Auth, Some(Diagnosis::Distrusted)) if !target.is_empty() => {
            format!("a client at {target} does not trust the apiserver's certificate ({cause})")
        }
        (_, ProblemKind::Denied, _) => format!("{names} was denied"),
        (_, ProblemKind::Auth, _) => format!("a client could not be authenticated ({cause})"),
        (_, _, Some(Diagnosis::FailingCheck)) => {
            let checks = words::some(alike().map(|check| &check.target), NAMED);
            format!("the health check{s} {checks} kept failing")
        }
        (_, _, Some(Diagnosis::Stall)) => {
            format!("the apiserver stalled for minutes: {}", shortened(&first.message))
        }
        _ => shortened(&first.message),
    }
}

fn failed_call(callee: &str, problem: &Problem) -> String {
    let Problem { cause, target, .. } = problem;
    let callee = if target.is_empty() { callee.to_owned() } else { format!("{callee} at {target}") };
    match (problem.diagnosis, problem.class) {
        (Some(Diagnosis::HungUp), _) => format!("{callee} closed each connection at once ({cause})"),
        (Some(Diagnosis::MissingFile), _) | (_, Cause::NotReady) => {
            format!("{callee} could not be reached ({cause})")
        }
        (_, Cause::Certificate) => format!("the TLS handshake with {callee} failed ({cause})"),
        (_, Cause::Address) => format!("the address of {callee} is wrong ({cause})"),
        (_, Cause::Timeout) => format!("{callee} did not answer in time ({cause})"),
        _ => format!("calls to {callee} failed ({cause})"),
    }
}

pub(super) fn problem<'a>(case: &Case<'_>, row: &Row<'a>, first: &Problem) -> Wording<'a> {
    let problems = row.heads.iter().filter_map(|head| head.problem()).collect_vec();
    let is_blocked = |effect: &&Finding| effect.is_missing_or_unwell() || effect.lacks(Kind::is_timed);
    let blocked = row.effects.iter().copied().filter(is_blocked).collect_vec();
    let denials = Denials::behind(case, &problems);
    let is_denial = first.kind == ProblemKind::Denied;
    let what = denials.summary().filter(|_| is_denial).unwrap_or_else(|| describe_all(first, &problems));
    let standing = problems.iter().map(|problem| case.standing(problem)).max().unwrap_or(Standing::Over);
    let is_unknown = first.kind == ProblemKind::Other && first.callee.is_none() && first.diagnosis.is_none();
    let mut wording = if is_unknown && problems.len() > 1 && !first.persists() {
        Wording::new(format!("{} kinds of error were logged briefly", problems.len()))
    } else if blocked.is_empty() {
        Wording::new(what).covers(&row.heads)
    } else {
        // Nothing is written while etcd or the start itself is broken. Otherwise only the times fit.
        let is_sure =
            standing == Standing::Stuck || (standing == Standing::Lasting && first.kind == ProblemKind::Etcd);
        let has_stopped = row.effects.iter().any(|it| matches!(it.change, Change::StoppedEarly { .. }));
        let verb = if is_sure || (is_denial && !has_stopped) || denials.refused_any(case, &blocked) {
            "blocked"
        } else {
            "may have blocked"
        };
        let whom = match blocked[..] {
            [only] if only.kind() == Some(Kind::Workload) => only.subject().to_owned(),
            _ => stage_or_components(case, &blocked),
        };
        Wording::new(format!("{what}, which {verb} {whom}")).covers(&row.heads)
    };
    wording.evidence.extend(denials.evidence());
    wording.evidence.extend(further_errors(row));
    wording.evidence.extend(at_the_end(case, first, standing));

    let times = words::count(problems.iter().map(|problem| problem.count).sum::<u64>(), "time");
    let from = problems.iter().map(|problem| problem.at).min().unwrap_or(first.at);
    let span = problems.iter().map(|problem| problem.last - from).max().unwrap_or_default();
    let found = match first.diagnosis {
        Some(Diagnosis::MemberLeft | Diagnosis::RangeFull) => format!("at {}", words::offset(from)),
        _ if span.as_secs() > 0 => format!("{times} in {}", words::time(span)),
        _ => times,
    };
    let known = case.baseline.known_problems.iter().find(|known| known.describes(first));
    wording
        .expected(known.map(|known| format!("{} times", known.times)))
        .found(found)
        .stage(blocked.first().and_then(|gap| gap.stage))
        .advice(denials.advice().filter(|_| first.kind != ProblemKind::Auth).or(advice::for_problem(first)))
}

/// Whether the row's cause led to so many other errors that they are counted, and not listed.
pub(super) fn has_many_effects(row: &Row<'_>) -> bool {
    row.heads[0].problem().is_some() && row.effects.iter().filter_map(|it| it.problem()).nth(NAMED).is_some()
}

fn further_errors(row: &Row<'_>) -> Option<String> {
    let subjects = row.effects.iter().filter_map(|effect| Some(&effect.problem()?.subject)).collect_vec();
    has_many_effects(row)
        .then(|| format!("it led to {} other errors: {}", subjects.len(), words::some(&subjects, NAMED)))
}

fn at_the_end(case: &Case<'_>, first: &Problem, standing: Standing) -> Option<String> {
    let (ends, end) =
        (log_or_window_ends(case), words::offset(case.stopped_at().unwrap_or(case.run?.end_for(first))));
    Some(match standing {
        Standing::Persistent | Standing::Lasting => format!("it is still failing when {ends}, at {end}"),
        Standing::Stuck => {
            format!("it is still failing when {ends}, at {end}, and the start never completed")
        }
        _ if first.may_be_one_etcd_member() => {
            "only dials failed, so etcd's other members may have answered".to_owned()
        }
        Standing::Recent => format!("{ends} at {end}, too soon to tell whether it recovered"),
        Standing::Over => return None,
    })
}
