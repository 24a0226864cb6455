//! `incomplete`: the log cannot show what the baseline asks, so what it lacks proves nothing.

use crate::compare::case::Case;
use crate::model::{Blindspot, Change, Datastore, Evidence, Finding, Key, Kind, Scope, Severity};

pub(super) fn incomplete(case: &Case<'_>, differences: &[Finding]) -> Vec<Finding> {
    let Some(run) = case.run.filter(|run| run.has_any(&[Evidence::Log])) else { return Vec::new() };
    let lacks = |kind: Kind| differences.iter().any(|finding| finding.lacks(|own| own == kind));
    let place =
        run.milestones.first().map(|first| &first.place).or(run.problems.first().map(|first| &first.place));
    let finding = |blindspot, is_pending| Finding {
        place: place.cloned(),
        ..Finding::new(Key::process(), Change::Incomplete(blindspot), Severity::Error).pending(is_pending)
    };
    if !run.shows_a_start() {
        return vec![finding(Blindspot::StartCutOff, run.each_start().next().is_none())];
    }

    let writes = if !run.from_start && case.scope == Scope::Full && !case.is_stock() {
        Some(finding(Blindspot::FirstStartCutOff, false))
    } else if !lacks(Kind::Service) {
        None
    } else if run.peers > run.members.len() {
        Some(finding(Blindspot::OneMemberOf(run.peers), true))
    } else {
        (run.datastore == Datastore::Existing).then(|| finding(Blindspot::ExistingCluster, false))
    };
    // Every start from 1.27 announces its built-in groups, unless the feature is off.
    let groups =
        (run.of(Kind::Api).next().is_none() && lacks(Kind::Api)).then(|| finding(Blindspot::NoGroups, false));
    writes.into_iter().chain(groups).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::samples::Sample;

    fn blindspots(sample: Sample) -> Vec<Change> {
        sample.conclude(incomplete).into_iter().map(|finding| finding.change).collect()
    }

    #[test]
    fn a_whole_log_has_none_whatever_it_lacks() {
        assert_eq!(blindspots(Sample::healthy()), []);
        assert_eq!(
            blindspots(Sample::healthy().without(&["shop/web", "certs/webhook", "kube-system/dns"])),
            []
        );
    }

    #[test]
    fn a_log_that_cannot_show_services_is_incomplete_only_if_it_lacks_some() {
        let member = || Sample::healthy().changed(|run| run.peers = 3);
        assert_eq!(blindspots(member()), []);
        assert_eq!(
            blindspots(member().without(&["shop/web"])),
            [Change::Incomplete(Blindspot::OneMemberOf(3))]
        );
        let restart =
            Sample::healthy().changed(|run| run.datastore = Datastore::Existing).without(&["shop/web"]);
        assert_eq!(blindspots(restart), [Change::Incomplete(Blindspot::ExistingCluster)]);
    }

    #[test]
    fn a_log_without_its_start_or_its_groups_is_incomplete() {
        let cut = Sample::healthy().last_start(|start| start.place = None);
        assert_eq!(blindspots(cut), [Change::Incomplete(Blindspot::StartCutOff)]);
        let filtered = Sample::healthy().without(&["v1", "apps/v1"]);
        assert_eq!(blindspots(filtered), [Change::Incomplete(Blindspot::NoGroups)]);
    }
}
