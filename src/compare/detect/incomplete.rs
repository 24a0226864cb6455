//! `incomplete`: the log cannot show what the baseline asks, so what it lacks proves nothing.

use crate::compare::case::Case;
use crate::model::{Change, Datastore, Evidence, Finding, Key, Kind, Scope, Severity, WhyNotChecked};

pub(super) fn incomplete_log(case: &Case<'_>, differences: &[Finding]) -> Vec<Finding> {
    let Some(run) = case.run.filter(|run| run.has_any(&[Evidence::Log])) else { return Vec::new() };
    let lacks = |kind: Kind| differences.iter().any(|finding| finding.lacks(|own| own == kind));
    let place =
        run.milestones.first().map(|first| &first.place).or(run.problems.first().map(|first| &first.place));
    let finding = |why: WhyNotChecked, is_pending| Finding {
        place: place.cloned(),
        ..Finding::new(Key::process(), Change::NotChecked(Box::new(why.into())), Severity::Error)
            .pending(is_pending)
    };
    if !run.shows_a_start() {
        return vec![finding(WhyNotChecked::StartCutOff, run.each_start().next().is_none())];
    }

    let writes = if !run.from_start && case.scope == Scope::Full && !case.is_stock() {
        Some(finding(WhyNotChecked::FirstStartCutOff, false))
    } else if !lacks(Kind::Service) {
        None
    } else if run.apiservers.peers > run.apiservers.members.len() {
        Some(finding(WhyNotChecked::OneMemberOf(run.apiservers.peers), true))
    } else {
        (run.apiservers.datastore == Datastore::Existing)
            .then(|| finding(WhyNotChecked::ExistingCluster, false))
    };
    // Every start from 1.27 announces its built-in groups, unless the feature is off.
    let groups = (run.milestones_of(Kind::Api).next().is_none() && lacks(Kind::Api))
        .then(|| finding(WhyNotChecked::NoGroups, false));
    writes.into_iter().chain(groups).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::samples::Sample;

    fn reasons(sample: Sample) -> Vec<WhyNotChecked> {
        sample
            .conclude(incomplete_log)
            .iter()
            .map(|finding| finding.not_checked().unwrap().why.clone())
            .collect()
    }

    #[test]
    fn a_whole_log_has_none_whatever_it_lacks() {
        assert_eq!(reasons(Sample::healthy()), []);
        assert_eq!(reasons(Sample::healthy().without(&["shop/web", "certs/webhook", "kube-system/dns"])), []);
    }

    #[test]
    fn a_log_that_cannot_show_services_is_incomplete_only_if_it_lacks_some() {
        let member = || Sample::healthy().changed(|run| run.apiservers.peers = 3);
        assert_eq!(reasons(member()), []);
        assert_eq!(reasons(member().without(&["shop/web"])), [WhyNotChecked::OneMemberOf(3)]);
        let restart = Sample::healthy()
            .changed(|run| run.apiservers.datastore = Datastore::Existing)
            .without(&["shop/web"]);
        assert_eq!(reasons(restart), [WhyNotChecked::ExistingCluster]);
    }

    #[test]
    fn a_log_without_its_start_or_its_groups_is_incomplete() {
        let cut = Sample::healthy().last_start(|start| start.place = None);
        assert_eq!(reasons(cut), [WhyNotChecked::StartCutOff]);
        let filtered = Sample::healthy().without(&["v1", "apps/v1"]);
        assert_eq!(reasons(filtered), [WhyNotChecked::NoGroups]);
    }
}
