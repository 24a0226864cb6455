//! How problems relate to each other.

use std::cmp::Reverse;

use crate::kubernetes::group_of;
use crate::model::thresholds::{AFTERSHOCK, RECOVERED_AFTER};
use crate::model::{Callee, Cause, Diagnosis, Failing, Finding, Problem, ProblemKind};

/// Problems with an equal `CommonCause` share a row.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum CommonCause<'a> {
    Callee(Callee),
    Etcd,
    /// The webhooks of one service that fail in the same way.
    Webhooks(&'a str, Option<Failing>, Cause),
    Subject(ProblemKind, &'a str),
    Diagnosis(Diagnosis),
    /// The same innermost error.
    Error(ProblemKind, &'a str),
    /// Unknown errors that were soon over.
    Brief,
}

pub(super) fn common_cause(problem: &Problem) -> CommonCause<'_> {
    let Problem { kind, subject, target, failing, class, .. } = problem;
    match (problem.callee, kind, problem.diagnosis) {
        (Some(Callee::Datastore), ..) | (None, ProblemKind::Etcd, _) => CommonCause::Etcd,
        (Some(callee), ..) => CommonCause::Callee(callee),
        (_, ProblemKind::Webhook, _) => {
            CommonCause::Webhooks(if target.is_empty() { subject } else { target }, *failing, *class)
        }
        // The log gives the reason for a 401, and the audit log the client.
        (_, _, Some(Diagnosis::Unauthenticated)) => {
            CommonCause::Subject(ProblemKind::Auth, Problem::CREDENTIALS)
        }
        (_, ProblemKind::Denied, _) => CommonCause::Subject(*kind, target),
        (_, ProblemKind::Apiservice, _) => CommonCause::Subject(*kind, vendor(subject)),
        (_, ProblemKind::Other, Some(Diagnosis::Stall)) => CommonCause::Subject(*kind, subject),
        (_, ProblemKind::Other, Some(diagnosis)) => CommonCause::Diagnosis(diagnosis),
        (_, ProblemKind::Other, None) if !problem.persists() => CommonCause::Brief,
        (_, ProblemKind::Storage | ProblemKind::Other | ProblemKind::Fatal, _) => {
            CommonCause::Error(*kind, &problem.masked_cause)
        }
        _ => CommonCause::Subject(*kind, subject),
    }
}

/// One server provides all of a vendor's aggregated APIs, such as those of `openshift.io`.
fn vendor(group_version: &str) -> &str {
    let group = group_of(group_version);
    let domain = group.rmatch_indices('.').nth(1).map_or(group, |(dot, _)| &group[dot + 1..]);
    if domain == "k8s.io" { group } else { domain }
}

/// Sorts the problems with one cause so that the first says the most.
pub(super) fn informativeness(finding: &Finding) -> Option<impl Ord + use<>> {
    let problem = finding.problem()?;
    let is_indirect = problem.diagnosis == Some(Diagnosis::Unauthenticated)
        || (problem.callee.is_some() && (problem.kind == ProblemKind::Auth || problem.target.is_empty()));
    let is_diagnosed = problem.diagnosis.is_some() && problem.persists();
    Some((
        Reverse(is_diagnosed && !is_indirect),
        Reverse(finding.severity),
        is_indirect,
        problem.diagnosis.is_none(),
        problem.class,
    ))
}

/// How far down a chain of failures a problem is. An effect is always further than its cause.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Depth {
    /// Something that the apiserver calls.
    Called,
    Etcd,
    /// Storage, authentication and aggregation, which rest on etcd.
    Service,
    /// Handler timeouts, health checks and the aggregator's proxy.
    Symptom,
    Unknown,
    Unrelated,
}

fn depth(problem: &Problem) -> Depth {
    match (problem.callee, problem.kind, problem.diagnosis) {
        (_, _, Some(Diagnosis::MemberLeft | Diagnosis::RangeFull)) => Depth::Unrelated,
        (Some(Callee::AggregatedApi), ..) | (_, _, Some(Diagnosis::FailingCheck)) => Depth::Symptom,
        (Some(Callee::Datastore), ..) => Depth::Etcd,
        (Some(_), ..) | (_, ProblemKind::Webhook, _) => Depth::Called,
        (_, ProblemKind::Etcd, _) if problem.class == Cause::RequestTimeout => Depth::Symptom,
        (_, ProblemKind::Etcd, _) => Depth::Etcd,
        (_, ProblemKind::Storage | ProblemKind::Auth | ProblemKind::Apiservice, _) => Depth::Service,
        (_, ProblemKind::Other, _) => Depth::Unknown,
        _ => Depth::Unrelated,
    }
}

pub(super) fn follows_from(effect: &Problem, cause: &Problem) -> bool {
    let (cause_depth, effect_depth) = (depth(cause), depth(effect));
    if cause_depth >= effect_depth || effect_depth == Depth::Unrelated {
        return false;
    }
    let is_during = effect.at + AFTERSHOCK >= cause.at && effect.last <= cause.last + AFTERSHOCK;
    let overlaps = effect.at <= cause.last + RECOVERED_AFTER && cause.at <= effect.last + RECOVERED_AFTER;
    let is_elsewhere = !effect.target.is_empty() && !cause.target.is_empty() && effect.target != cause.target;
    let says_the_same =
        !is_elsewhere && (effect.cause == cause.cause || effect.masked_cause == cause.masked_cause);
    match effect_depth {
        _ if cause_depth == Depth::Etcd && is_during && !cause.may_be_one_etcd_member() => {
            effect.class != Cause::Decryption
        }
        Depth::Symptom if effect.callee.is_some() => cause.kind == ProblemKind::Apiservice && overlaps,
        Depth::Symptom if effect.class == Cause::RequestTimeout => cause.class == Cause::Timeout && is_during,
        Depth::Symptom => cause.stops_work() && overlaps,
        // A plugin's or a watch's error is passed up with the same end.
        Depth::Etcd | Depth::Service => cause.callee == Some(Callee::KmsPlugin) && overlaps && says_the_same,
        _ if cause_depth == Depth::Symptom => false,
        // The apiserver's own controllers fail in their own words while storage does.
        _ => {
            (says_the_same && overlaps)
                || (cause.kind == ProblemKind::Storage && cause.persists() && is_during)
        }
    }
}

/// Whether the problem can be why something was not installed.
pub(super) fn can_block(problem: &Problem) -> bool {
    match (problem.kind, problem.class) {
        // The audit log says what it refused, so its time proves nothing more.
        (ProblemKind::Denied, _) => false,
        (_, Cause::Rejected) => true,
        (_, Cause::RequestTimeout) | (ProblemKind::Storage, _) => problem.persists(),
        _ => problem.stops_work() || problem.callee == Some(Callee::ConversionWebhook),
    }
}
