//! `problem`: errors that the baseline does not know.

use super::starts;
use crate::baseline::KnownProblem;
use crate::compare::case::Case;
use crate::model::thresholds::LASTING_SPAN;
use crate::model::{
    Cause, Change, Diagnosis, Evidence, Failing, Finding, InfoReason, Key, Problem, ProblemKind, Severity,
    Standing, Topic,
};

pub(super) fn unknown(case: &Case<'_>) -> Vec<Finding> {
    let is_unknown = |problem: &&Problem| {
        let is_endless = case.standing(problem) >= Standing::Stuck;
        // A known problem may be logged somewhat more often than `times` says, unless it never ends.
        let excuses = |known: &KnownProblem| {
            known.excuses(problem) && (!is_endless || problem.count <= known.times.max)
        };
        !case.baseline.known_problems.iter().any(excuses)
    };
    case.run
        .iter()
        .flat_map(|run| &run.problems)
        .filter(is_unknown)
        .map(|problem| finding(case, problem))
        .collect()
}

/// If the apiserver never served, only the problems that say why are reported.
pub(super) fn reasons_for_not_serving(case: &Case<'_>) -> Vec<Finding> {
    let failures = starts::never_served(case);
    let reasons = failures.iter().filter_map(Finding::outage).flat_map(|outage| &outage.reasons);
    // These may still pass if the apiserver may still come to serve.
    let is_pending = failures.iter().all(|failure| failure.is_pending);
    reasons.map(|problem| finding(case, problem).pending(is_pending)).collect()
}

fn finding(case: &Case<'_>, problem: &Problem) -> Finding {
    let standing = case.standing(problem);
    let is_pending = match standing {
        Standing::Recent | Standing::Persistent => true,
        Standing::Stuck => case.now < problem.at + LASTING_SPAN,
        Standing::Over | Standing::Lasting => false,
    };
    // Only an audit log could have taught which denials are usual.
    let is_untaught =
        problem.kind == ProblemKind::Denied && !case.baseline.was_learned_from(&[Evidence::Audit]);
    let is_error = problem.kind == ProblemKind::Fatal || (standing.is_broken() && !is_untaught);
    let has_passed = !is_error && standing == Standing::Over;
    let key = Key::new(Topic::Problem(problem.kind), &problem.subject);
    let severity = if is_error { Severity::Error } else { Severity::Warning };
    Finding::new(key, Change::Problem(Box::new(problem.clone())), severity)
        .info_if(has_passed && is_routine(case, problem), InfoReason::Routine)
        .info_if(has_passed && is_untaught, InfoReason::Untaught)
        .logged(problem.at, Some(&problem.place))
        .pending(is_pending)
}

/// Whether healthy clusters have such problems, and get over them.
fn is_routine(case: &Case<'_>, problem: &Problem) -> bool {
    let is_vague = problem.kind == ProblemKind::Other;
    let is_starting_up = problem.failing == Some(Failing::Open) && problem.class == Cause::NotReady;
    match problem.diagnosis {
        // A full range is a fault from its first record on. Managed clusters replace apiservers routinely.
        Some(Diagnosis::RangeFull) => false,
        Some(Diagnosis::MemberLeft) => case.is_stock(),
        _ if problem.kind == ProblemKind::Denied => false,
        _ => {
            (!problem.persists() && (is_vague || case.is_stock()))
                || (case.is_stock() && is_starting_up)
                || problem.class == Cause::Rejected
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::samples::{Sample, problem, secs};
    use crate::model::Kind;

    fn severities(sample: &Sample) -> Vec<Severity> {
        sample.detect(unknown).iter().map(|finding| finding.severity).collect()
    }

    fn logged(yaml: &str, problem: Problem) -> Vec<Severity> {
        severities(&Sample::under(yaml).with_problem(problem))
    }

    /// etcd fails at these seconds, and the log ends at `end`.
    fn etcd(yaml: &str, times: impl IntoIterator<Item = u64>, end: u64) -> Sample {
        let failing = problem(ProblemKind::Etcd, "etcd", &Vec::from_iter(times));
        Sample::under(yaml).with_problem(failing).changed(|run| run.end = secs(end))
    }

    #[test]
    fn a_known_problem_is_silent_at_about_its_size() {
        let known = "known-problems: [{apiservice: metrics.k8s.io/v1, times: 1}]";
        let burst =
            |times: u64| problem(ProblemKind::Apiservice, "metrics.k8s.io/v1", &Vec::from_iter(0..times));
        assert_eq!(Sample::healthy().detect(unknown), []);
        assert_eq!(logged(known, burst(6)), []);
        assert_eq!(logged(known, burst(7)), [Severity::Warning]);
    }

    #[test]
    fn an_error_that_no_rule_knows_must_persist() {
        assert_eq!(logged("", problem(ProblemKind::Other, "odd", &[10, 11, 12])), [Severity::Info]);
        assert_eq!(logged("", problem(ProblemKind::Other, "odd", &[10, 15, 20])), [Severity::Warning]);
    }

    #[test]
    fn what_stops_writes_is_an_error_once_it_has_lasted_to_the_end() {
        let minute = || (100..=160).step_by(10);
        assert_eq!(severities(&etcd("", minute(), 165)), [Severity::Error]);
        assert_eq!(severities(&etcd("", [100, 105, 115, 135, 175, 255, 415], 600)), [Severity::Error]);
        assert_eq!(severities(&etcd("", 150..=160, 160)), [Severity::Error]);
        // Too short, no longer retried, long over, unrelated blips, and followed by a write.
        assert_eq!(severities(&etcd("", 155..=160, 160)), [Severity::Warning]);
        assert_eq!(severities(&etcd("", 150..=160, 180)), [Severity::Warning]);
        assert_eq!(severities(&etcd("", minute(), 300)), [Severity::Warning]);
        assert_eq!(severities(&etcd("", [100, 1000, 2000, 3000], 3000)), [Severity::Warning]);
        assert_eq!(
            severities(&etcd("", minute(), 165).with(Kind::Resource, "pods", 164)),
            [Severity::Warning]
        );
    }

    #[test]
    fn an_aggregated_api_must_not_fail_to_the_end_if_it_is_required() {
        let failing = |api, end| {
            let sample = Sample::healthy().with_problem(problem(ProblemKind::Apiservice, api, &[35, 45, 55]));
            severities(&sample.changed(|run| run.end = secs(end)))
        };
        assert_eq!(failing("certs.io/v1", 60), [Severity::Error]);
        assert_eq!(failing("certs.io/v1", 200), [Severity::Warning]);
        assert_eq!(failing("tenant.io/v1", 60), [Severity::Warning]);
    }

    #[test]
    fn a_denial_must_not_last_to_the_end_unless_it_is_known() {
        let denied = |yaml, end| {
            let denial = problem(ProblemKind::Denied, "shop/web list pods", &[30, 36, 48]);
            severities(&Sample::under(yaml).with_problem(denial).changed(|run| run.end = secs(end)))
        };
        assert_eq!(denied("evidence: [log, audit]", 50), [Severity::Error]);
        assert_eq!(denied("evidence: [log, audit]", 200), [Severity::Warning]);
        assert_eq!(denied("evidence: [log, audit]\nknown-problems: [{denied: shop/web *}]", 50), []);
        assert_eq!([denied("", 50), denied("", 200)], [[Severity::Warning], [Severity::Info]]);
    }

    #[test]
    fn a_known_burst_that_never_ends_is_not_excused() {
        let known = "known-problems: [{etcd: etcd, times: 5}]";
        assert_eq!(severities(&etcd(known, (100..=160).step_by(10), 300)), []);
        assert_eq!(severities(&etcd(known, (100..=160).step_by(10), 160)), [Severity::Error]);
    }
}
