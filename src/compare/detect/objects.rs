//! What exists at the end: objects that are `missing`, `unexpected`, `changed` or `unready`.

use hashbrown::HashSet;

use crate::baseline::{Expected, image_changes, is_as_expected};
use crate::compare::case::Case;
use crate::kubernetes::ImageChange;
use crate::model::{
    Attribute, Change, Finding, Health, Key, Kind, Object, ObjectChange, Severity, WorkloadType,
};

fn finding(kind: Kind, subject: &str, change: ObjectChange, severity: Severity) -> Finding {
    Finding::new(Key::of(kind, subject), Change::Object(change), severity)
}

fn about(object: &Object, subject: &str, change: ObjectChange, severity: Severity) -> Finding {
    Finding {
        at: object.at,
        place: Some(object.place.clone()),
        ..finding(object.kind, subject, change, severity)
    }
}

/// A flag is one setting, where any other object is a part of the cluster.
fn weight(kind: Kind) -> Severity {
    if kind == Kind::Flag { Severity::Warning } else { Severity::Error }
}

pub(super) fn missing(case: &Case<'_>) -> Vec<Finding> {
    // A service that never came has its finding as a milestone.
    let gaps = case.aligned.gaps.iter().chain(case.aligned.renames.iter().map(|rename| &rename.old));
    let told: HashSet<_> = gaps.map(|gap| (gap.kind, gap.subject)).collect();
    let missing = |&Expected { kind, subject, .. }: &Expected<'_>| {
        let deletion =
            case.run.deletions.iter().rfind(|gone| (gone.kind, gone.subject.as_str()) == (kind, subject));
        let finding =
            finding(kind, subject, ObjectChange::Missing(deletion.cloned()), weight(kind)).pending(true);
        match deletion {
            Some(deletion) => finding.logged(deletion.at, Some(&deletion.place)),
            None => finding,
        }
    };
    case.objects
        .absent
        .iter()
        .filter(|absent| !told.contains(&(absent.kind, absent.subject)))
        .map(missing)
        .collect()
}

pub(super) fn unexpected(case: &Case<'_>) -> Vec<Finding> {
    if case.baseline.objects.iter().next().is_none() {
        return Vec::new();
    }
    let extras = case.aligned.extras.iter().chain(case.aligned.renames.iter().map(|rename| &rename.new));
    let paired = case.aligned.pairs.iter().map(|pair| (pair.entry.kind, pair.milestone.subject.as_str()));
    let told: HashSet<_> = extras.map(|extra| (extra.kind, extra.subject)).chain(paired).collect();
    let is_news = |object: &&&Object| {
        !told.contains(&(object.kind, object.subject.as_str()))
            && !case.baseline.allows(object.kind, &object.subject)
            && object.workload != Some(WorkloadType::Job)
    };
    let unexpected = |object: &&Object| {
        let is_untaught = case.baseline.not_seen.hides(object.kind, object.workload, &object.subject);
        about(
            object,
            &object.subject,
            ObjectChange::Unexpected,
            if is_untaught { Severity::Info } else { weight(object.kind) },
        )
    };
    case.objects.extra.iter().filter(is_news).map(unexpected).collect()
}

pub(super) fn changed(case: &Case<'_>) -> Vec<Finding> {
    let pairs = case.objects.pairs.iter();
    pairs
        .flat_map(|(expected, object)| attributes(expected, object).into_iter().chain(idle(expected, object)))
        .collect()
}

fn idle(expected: &Expected<'_>, object: &Object) -> Option<Finding> {
    (expected.attributes.must_be_ready() && object.health == Some(Health::Idle))
        .then(|| about(object, expected.subject, ObjectChange::Idle, Severity::Warning).pending(true))
}

fn attributes(expected: &Expected<'_>, object: &Object) -> Vec<Finding> {
    let differs = |name: Attribute| {
        let (old, new) = (expected.attributes.get(name)?, object.attributes.get(&name)?);
        (!is_as_expected(name, old, new)).then_some((old, new))
    };
    let judge = |&name: &Attribute| {
        let (old, new) = differs(name)?;
        let severity = match name {
            Attribute::Count => return count(expected, object, new.parse().ok()?),
            // Labels and Helm can disagree on it, so it only goes along with the chart's version.
            Attribute::App => differs(Attribute::Chart).map(|_| Severity::Info)?,
            Attribute::Images
                if image_changes(old, new).iter().all(|it| matches!(it, ImageChange::Retagged(..))) =>
            {
                Severity::Warning
            }
            Attribute::Chart
            | Attribute::Schema
            | Attribute::Kubelet
            | Attribute::Value
            | Attribute::Ready => Severity::Warning,
            // A list of mixed kinds may only have been asked for the one sort.
            Attribute::Phases => Severity::Warning,
            Attribute::Images | Attribute::Type | Attribute::FailurePolicy => Severity::Error,
            Attribute::Versions | Attribute::Stored | Attribute::Scope => Severity::Error,
        };
        let change = ObjectChange::Attribute { name, old: old.to_owned(), new: new.to_owned() };
        // Charts and operators change what they made, later in the same bring-up.
        Some(about(object, expected.subject, change, severity).pending(true))
    };
    expected.attributes.0.keys().filter_map(judge).collect()
}

fn count(expected: &Expected<'_>, nodes: &Object, found: u64) -> Option<Finding> {
    let range = expected.attributes.count().filter(|range| !(range.min..=range.max).contains(&found))?;
    Some(
        about(nodes, expected.subject, ObjectChange::Count { expected: range, found }, Severity::Error)
            .pending(found < range.min),
    )
}

pub(super) fn unready(case: &Case<'_>) -> Vec<Finding> {
    let is_taught = case.baseline.objects.iter().any(|expected| expected.kind != Kind::Flag);
    let listed = case.objects.pairs.iter().map(|(expected, object)| {
        let is_rolled_back = matches!(object.health, Some(Health::RolledBack { .. }));
        let severity = match expected.attributes.must_be_ready() {
            true if is_rolled_back => Severity::Warning,
            true => Severity::Error,
            false => Severity::Info,
        };
        (*object, expected.subject, severity)
    });
    let others = case.objects.extra.iter().map(|&object| {
        let is_new_failure = is_taught
            && object.workload == Some(WorkloadType::Job)
            && !case.baseline.allows(object.kind, &object.subject);
        (object, object.subject.as_str(), if is_new_failure { Severity::Error } else { Severity::Info })
    });
    let judge = |(object, subject, severity): (&Object, &str, Severity)| {
        let health = object.health.as_ref().filter(|health| !health.is_well())?;
        let may_recover = matches!(health, Health::Unready { .. } | Health::Pending { .. });
        Some(about(object, subject, ObjectChange::Health(health.clone()), severity).pending(may_recover))
    };
    listed.chain(others).filter_map(judge).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::samples::Sample;
    use crate::model::{DeviationType, Place};

    fn found(sample: &Sample, detector: fn(&Case<'_>) -> Vec<Finding>) -> Vec<(DeviationType, Severity)> {
        sample.detect(detector).iter().map(|finding| (finding.deviation_type(), finding.severity)).collect()
    }

    fn with(subject: &str, name: Attribute, value: &str) -> Vec<(DeviationType, Severity)> {
        found(
            &Sample::with_objects("")
                .object(subject, |object| _ = object.attributes.insert(name, value.to_owned())),
            changed,
        )
    }

    #[test]
    fn the_same_objects_are_silent() {
        let sample = Sample::with_objects("");
        assert!(
            [missing, unexpected, changed, unready]
                .into_iter()
                .all(|detect| sample.detect(detect).is_empty())
        );
    }

    #[test]
    fn what_a_run_would_not_show_is_not_missing() {
        let lacking = || {
            Sample::with_objects("")
                .changed(|run| run.objects.retain(|object| object.kind != Kind::Definition))
        };
        assert_eq!(found(&lacking(), missing), [(DeviationType::Missing, Severity::Error)]);
        assert_eq!(found(&lacking().changed(|run| run.sight.0.clear()), missing), []);
    }

    #[test]
    fn what_a_baseline_would_not_have_seen_is_only_info() {
        let more = |yaml| {
            let object = Object::new(Kind::Webhook, "guard.acme.io".to_owned(), Place::default());
            found(&Sample::with_objects(yaml).changed(|run| run.objects.push(object)), unexpected)
        };
        assert_eq!(more(""), [(DeviationType::Unexpected, Severity::Error)]);
        assert_eq!(more("not-seen: {kinds: [webhook]}"), [(DeviationType::Unexpected, Severity::Info)]);
        assert_eq!(more("optional: {webhooks: [guard.*]}"), []);
    }

    #[test]
    fn another_tag_is_a_warning_and_another_repository_an_error() {
        assert_eq!(
            with("certs/controller", Attribute::Images, "quay.io/certs:v2"),
            [(DeviationType::Changed, Severity::Warning)]
        );
        assert_eq!(
            with("certs/controller", Attribute::Images, "ghcr.io/certs:v1"),
            [(DeviationType::Changed, Severity::Error)]
        );
        assert_eq!(
            with("issuers.certs.io", Attribute::Schema, "ff"),
            [(DeviationType::Changed, Severity::Warning)]
        );
        assert_eq!(
            with("issuers.certs.io", Attribute::Scope, "Cluster"),
            [(DeviationType::Changed, Severity::Error)]
        );
    }

    #[test]
    fn nodes_are_counted_against_a_range() {
        assert_eq!(with("worker", Attribute::Count, "3"), []);
        assert_eq!(with("worker", Attribute::Count, "1"), [(DeviationType::Missing, Severity::Error)]);
        assert_eq!(with("worker", Attribute::Count, "4"), [(DeviationType::Unexpected, Severity::Error)]);
    }

    #[test]
    fn only_what_was_learned_ready_must_be() {
        let sick = |subject| {
            let health = Health::Unready { ready: 0, desired: 1, reason: None };
            found(&Sample::with_objects("").object(subject, |object| object.health = Some(health)), unready)
        };
        assert_eq!(sick("certs/controller"), [(DeviationType::Unready, Severity::Error)]);
        assert_eq!(sick("shop/flaky"), [(DeviationType::Unready, Severity::Info)]);
    }
}
