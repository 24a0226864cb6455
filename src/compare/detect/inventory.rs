//! `missing`, `unexpected` and renamed milestones.

use super::configuration::is_by_default;
use crate::compare::alignment::{Extra, Gap, Rename};
use crate::compare::case::Case;
use crate::kubernetes::{self, Component, resource_group};
use crate::model::{Change, Finding, InfoReason, Key, Kind, Severity};

/// A log with no start has no version, so there is no telling which stock baseline applies.
fn expects_nothing(case: &Case<'_>) -> bool {
    case.is_stock() && !case.shows_a_start()
}

pub(super) fn missing(case: &Case<'_>) -> Vec<Finding> {
    let may_yet_come = case.stopped_at().is_none();
    let finding = |gap: &Gap<'_>| {
        // A custom resource's first write shows that its add-on works. A built-in kind may be written by
        // anything.
        let is_telling =
            || case.has_enough_golden_runs() && !kubernetes::is_built_in(resource_group(gap.subject));
        let severity =
            if gap.kind != Kind::Resource || is_telling() { Severity::Error } else { Severity::Warning };
        let is_configured = matches!(gap.kind, Kind::Api | Kind::Admission);
        let is_pending = if is_configured { !case.shows_a_start() } else { may_yet_come };
        Finding::new(Key::for_kind(gap.kind, gap.subject), Change::Missing, severity)
            .in_stage(gap.stage)
            .pending(is_pending)
    };
    let gaps = case.aligned.gaps.iter().filter(|_| !expects_nothing(case));
    gaps.filter(|gap| !is_by_default(case, gap.kind, gap.subject, false)).map(finding).collect()
}

pub(super) fn unexpected(case: &Case<'_>) -> Vec<Finding> {
    let is_in_every_cluster = |extra: &Extra<'_>| {
        extra.kind == Kind::Resource
            || extra.kind.addon(extra.subject) == Some(Component::for_service("default/kubernetes"))
    };
    let is_reported = |extra: &&Extra<'_>| {
        !(is_by_default(case, extra.kind, extra.subject, true)
            || case.is_stock() && is_in_every_cluster(extra))
    };
    let finding = |extra: &Extra<'_>| {
        Finding::new(Key::for_kind(extra.kind, extra.subject), Change::Unexpected, Severity::Error)
            .info_if(extra.kind == Kind::Resource, InfoReason::Routine)
            .info_if(case.is_stock(), InfoReason::Stock)
            .shown_by(extra.milestone)
    };
    case.aligned.extras.iter().filter(|_| !expects_nothing(case)).filter(is_reported).map(finding).collect()
}

pub(super) fn renamed(case: &Case<'_>) -> Vec<Finding> {
    let finding = |&Rename { old, new, is_generated }: &Rename<'_>| {
        let change = Change::Renamed { to: new.subject.to_owned(), is_generated };
        Finding::new(Key::for_kind(old.kind, old.subject), change, Severity::Error)
            .info_if(is_generated, InfoReason::Routine)
            .in_stage(old.stage)
            .shown_by(new.milestone)
    };
    case.aligned.renames.iter().map(finding).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::samples::{Sample, summaries};

    #[test]
    fn the_same_inventory_is_silent() {
        let sample = Sample::healthy();
        assert!([missing, unexpected, renamed].into_iter().all(|detect| sample.detect(detect).is_empty()));
    }

    #[test]
    fn a_built_in_resource_is_weaker_evidence_than_a_custom_one() {
        let found =
            Sample::healthy().without(&["shop/web", "jobs.batch", "issuers.certs.io"]).detect(missing);
        let severities: Vec<_> =
            found.iter().map(|finding| (finding.subject(), finding.stage, finding.severity)).collect();
        let expected = [
            ("issuers.certs.io", Some(2), Severity::Error),
            ("shop/web", Some(3), Severity::Error),
            ("jobs.batch", Some(3), Severity::Warning),
        ];
        assert_eq!(severities, expected);
    }

    #[test]
    fn an_unexpected_resource_is_only_info() {
        let sample = Sample::healthy().with(Kind::Service, "debug/shell", 70).with(
            Kind::Resource,
            "cronjobs.batch",
            71,
        );
        let expected = [
            ("debug/shell".to_owned(), Change::Unexpected, Severity::Error),
            ("cronjobs.batch".to_owned(), Change::Unexpected, Severity::Info),
        ];
        assert_eq!(summaries(sample.detect(unexpected)), expected);
    }

    #[test]
    fn a_rename_is_neither_a_loss_nor_a_gain() {
        let sample = Sample::healthy().without(&["shop/web"]).with(Kind::Service, "shop/web-v2", 42);
        let change = Change::Renamed { to: "shop/web-v2".to_owned(), is_generated: false };
        assert_eq!(summaries(sample.detect(renamed)), [("shop/web".to_owned(), change, Severity::Error)]);
        assert_eq!((sample.detect(missing), sample.detect(unexpected)), (vec![], vec![]));
    }
}
