//! The detectors: a pure function for each kind of deviation. First come the `differences`, which are
//! independent of each other, and then the `conclusions`, which also see the differences.

mod addresses;
mod configuration;
mod counts;
mod deadlines;
mod failure_reasons;
mod health;
mod incomplete;
mod inventory;
mod object_diff;
mod order;
mod problems;
mod slow;
mod starts;
mod stopped;
mod unseen;

pub(super) use configuration::emulated;
pub(super) use unseen::left_out;

use super::case::Case;
use crate::model::{Change, Finding, Run, Scope, Topic};

/// What the run has that the baseline does not, and the reverse.
pub(super) fn differences(case: &Case<'_>) -> Vec<Finding> {
    let detectors: &[fn(&Case<'_>) -> Vec<Finding>] = if case.run.is_some_and(Run::never_served) {
        &[starts::never_served, problems::reasons_for_not_serving]
    } else {
        &[
            starts::never_served,
            starts::restarts,
            configuration::version,
            configuration::defaults,
            configuration::plugin_order,
            configuration::members,
            configuration::feature_gates,
            inventory::renamed,
            inventory::missing,
            inventory::unexpected,
            addresses::changed,
            problems::unknown,
            object_diff::missing,
            object_diff::unexpected,
            object_diff::changed,
            health::unready,
            unseen::asked_for,
        ]
    };
    let mut findings: Vec<_> = detectors.iter().flat_map(|detect| detect(case)).collect();
    // Until a planned restart has come, the flags are not yet the baseline's, and a stop is not the end.
    if starts::awaits_restart(case) {
        let may_change = |finding: &&mut Finding| {
            finding.change == Change::Missing
                || finding.kind().is_some_and(|kind| !kind.is_timed())
                || finding.key.topic == Topic::Gates
        };
        findings.iter_mut().filter(may_change).for_each(|finding| finding.is_pending = true);
    }
    findings
}

/// What follows from the differences, such as an early stop, and the checks of counts, order and time.
pub(super) fn conclusions(case: &Case<'_>, differences: &[Finding]) -> Vec<Finding> {
    if case.run.is_some_and(Run::never_served) {
        return Vec::new();
    }
    let incomplete = incomplete::incomplete_log(case, differences);
    if !incomplete.is_empty() {
        return incomplete;
    }
    let mut findings = Vec::from_iter(stopped::early(case, differences));
    if case.scope == Scope::Full && !case.is_stock() {
        findings.extend(starts::not_restarted(case, differences));
        findings.extend(counts::out_of_range(case));
        findings.extend(slow::stages(case));
        findings.extend(order::out_of_order(case));
    }
    findings.extend(deadlines::missed(case, differences));
    findings
}
