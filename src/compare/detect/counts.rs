//! `count`: a CRD group was announced more or less often, which is evidence of more or fewer CRDs.

use crate::compare::alignment::Pair;
use crate::compare::case::Case;
use crate::model::pattern::is_pattern;
use crate::model::{Change, Finding, InfoReason, Key, Kind, ObjectKind, Severity};

pub(super) fn out_of_range(case: &Case<'_>) -> Vec<Finding> {
    // A count only hints at the number of CRDs, so it is not judged where the CRDs themselves are seen.
    let definitions = ObjectKind::Derived(Kind::Definition);
    let are_crds_seen = case.objects.pairs.iter().any(|pair| pair.old.kind == definitions)
        && case.objects.unseen.iter().all(|id| id.kind != definitions);
    if !case.found.has_counts || are_crds_seen {
        return Vec::new();
    }
    // In an HA cluster, announcements that arrive together sometimes coalesce on every member.
    let slack =
        u64::from(case.run.is_some_and(|run| run.apiservers.members.len() > 1 || run.apiservers.peers > 1));
    let is_out_of_range = |Pair { entry, milestone, .. }: &&Pair<'_>| {
        milestone.kind == Kind::Crd
            && !is_pattern(entry.subject)
            && (milestone.count + slack < entry.count.min || milestone.count > entry.count.max)
    };
    let finding = |pair @ &Pair { stage, entry, milestone }: &Pair<'_>| {
        let is_reinstall = is_reinstall(case, pair);
        let change = Change::Count { usual: entry.count, found: milestone.count, is_reinstall };
        let finding = Finding::new(Key::for_kind(Kind::Crd, entry.subject), change, Severity::Warning)
            .info_if(is_reinstall, InfoReason::Routine);
        finding.in_stage(stage).shown_by(milestone).pending(milestone.count < entry.count.min)
    };
    case.aligned.pairs.iter().filter(is_out_of_range).map(finding).collect()
}

/// Deleting a group's n CRDs announces it 2n − 1 times, so with a second install that makes 4n − 1. A service
/// that was made twice confirms it; without one, the count must be exactly that.
fn is_reinstall(case: &Case<'_>, &Pair { stage, entry, milestone }: &Pair<'_>) -> bool {
    let component = |kind, subject: &str| case.components().component_of(kind, subject);
    let is_its_own = |pair: &&Pair<'_>| {
        pair.stage == stage
            || component(Kind::Service, &pair.milestone.subject) == component(Kind::Crd, entry.subject)
    };
    let mut created_twice =
        case.aligned.pairs.iter().filter(|pair| pair.entry.kind == Kind::Service && pair.milestone.count > 1);
    let crds = entry.count.min;
    milestone.count > entry.count.max
        && match created_twice.find(is_its_own) {
            Some(_) => milestone.count >= crds.saturating_mul(3),
            None => crds > 1 && milestone.count + 1 == crds.saturating_mul(4),
        }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::samples::Sample;
    use crate::model::Count;

    fn announced(times: u64, peers: usize) -> Vec<Change> {
        let sample = Sample::healthy()
            .milestone("certs.io/v1", |group| group.count = times)
            .changed(|run| run.apiservers.peers = peers);
        sample.detect(out_of_range).into_iter().map(|finding| finding.change).collect()
    }

    #[test]
    fn a_count_is_off_outside_its_range() {
        assert_eq!((announced(3, 1), announced(4, 1)), (vec![], vec![]));
        assert_eq!(
            announced(5, 1),
            [Change::Count { usual: Count { min: 3, max: 4 }, found: 5, is_reinstall: false }]
        );
    }

    #[test]
    fn a_reinstall_is_info_and_a_deletion_is_not() {
        let severity = |announced, allocated| {
            let sample = Sample::healthy().milestone("certs.io/v1", |group| group.count = announced);
            sample.milestone("certs/webhook", |service| service.count = allocated).detect(out_of_range)[0]
                .severity
        };
        assert_eq!([severity(11, 1), severity(10, 2)], [Severity::Info; 2]);
        assert_eq!([severity(8, 1), severity(8, 2), severity(10, 1)], [Severity::Warning; 3]);
    }

    #[test]
    fn members_of_a_cluster_may_be_one_short() {
        assert_eq!([announced(2, 1).len(), announced(2, 3).len(), announced(1, 3).len()], [1, 0, 1]);
    }
}
