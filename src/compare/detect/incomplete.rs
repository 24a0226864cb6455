//! `incomplete`: the log cannot show what the baseline asks, so what it lacks proves nothing.

use crate::compare::case::Case;
use crate::model::{Change, Datastore, Evidence, Finding, Key, Kind, LogLimit, Scope, Severity};

pub(super) fn limits(case: &Case<'_>, differences: &[Finding]) -> Vec<Finding> {
    let Some(run) = case.run.filter(|run| run.has_any(&[Evidence::Log])) else { return Vec::new() };
    let lacks = |kind: Kind| differences.iter().any(|finding| finding.lacks(|own| own == kind));
    let place =
        run.milestones.first().map(|first| &first.place).or(run.problems.first().map(|first| &first.place));
    let finding = |log_limit, is_pending| Finding {
        place: place.cloned(),
        ..Finding::new(Key::process(), Change::Incomplete(log_limit), Severity::Error).pending(is_pending)
    };
    if !run.shows_a_start() {
        return vec![finding(LogLimit::StartCutOff, run.each_start().next().is_none())];
    }

    let writes = if !run.from_start && case.scope == Scope::Full && !case.is_stock() {
        Some(finding(LogLimit::FirstStartCutOff, false))
    } else if !lacks(Kind::Service) {
        None
    } else if run.apiservers.peers > run.apiservers.members.len() {
        Some(finding(LogLimit::OneMemberOf(run.apiservers.peers), true))
    } else {
        (run.apiservers.datastore == Datastore::Existing).then(|| finding(LogLimit::ExistingCluster, false))
    };
    // Every start from 1.27 announces its built-in groups, unless the feature is off.
    let groups = (run.milestones_of(Kind::Api).next().is_none() && lacks(Kind::Api))
        .then(|| finding(LogLimit::NoGroups, false));
    writes.into_iter().chain(groups).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::samples::Sample;

    fn log_limits(sample: Sample) -> Vec<Change> {
        sample.conclude(limits).into_iter().map(|finding| finding.change).collect()
    }

    #[test]
    fn a_whole_log_has_none_whatever_it_lacks() {
        assert_eq!(log_limits(Sample::healthy()), []);
        assert_eq!(
            log_limits(Sample::healthy().without(&["shop/web", "certs/webhook", "kube-system/dns"])),
            []
        );
    }

    #[test]
    fn a_log_that_cannot_show_services_is_incomplete_only_if_it_lacks_some() {
        let member = || Sample::healthy().changed(|run| run.apiservers.peers = 3);
        assert_eq!(log_limits(member()), []);
        assert_eq!(
            log_limits(member().without(&["shop/web"])),
            [Change::Incomplete(LogLimit::OneMemberOf(3))]
        );
        let restart = Sample::healthy()
            .changed(|run| run.apiservers.datastore = Datastore::Existing)
            .without(&["shop/web"]);
        assert_eq!(log_limits(restart), [Change::Incomplete(LogLimit::ExistingCluster)]);
    }

    #[test]
    fn a_log_without_its_start_or_its_groups_is_incomplete() {
        let cut = Sample::healthy().last_start(|start| start.place = None);
        assert_eq!(log_limits(cut), [Change::Incomplete(LogLimit::StartCutOff)]);
        let filtered = Sample::healthy().without(&["v1", "apps/v1"]);
        assert_eq!(log_limits(filtered), [Change::Incomplete(LogLimit::NoGroups)]);
    }
}
