//! What exists at the end: objects that are `missing`, `unexpected` or `changed`.

use hashbrown::HashSet;

use crate::compare::case::Case;
use crate::kubernetes::{ImageChange, Release};
use crate::model::{
    Attribute, Change, Expect, Field, FieldChange, Finding, InfoReason, Key, ObjectChange, ObjectId,
    ObjectPair, RequiredHealth, Severity, WorkloadType,
};

/// A finding about the object that the baseline calls `listed`, and the run `found`.
pub(super) fn object_finding(
    case: &Case<'_>,
    listed: &ObjectId,
    found: &ObjectId,
    change: ObjectChange,
) -> Finding {
    let object = case.object(found);
    Finding {
        object: Some(found.clone()),
        at: object.and_then(|object| object.at),
        place: object.map(|object| object.place.clone()),
        ..Finding::new(listed.into(), Change::Object(change), Severity::Error)
    }
}

/// The workloads that are now of another type. Their old and new objects need no finding of their own.
fn retyped<'a>(case: &'a Case<'_>) -> impl Iterator<Item = &'a ObjectId> {
    let is_retyped = |pair: &&ObjectPair| pair.changes.iter().any(|change| change.is_about(Attribute::Type));
    case.objects.pairs.iter().filter(is_retyped).map(|pair| &pair.new)
}

/// Leaves out the objects that already have a finding: a Service that has one as a milestone, and a Deployment that
/// has one as a workload.
fn without_duplicates<'a>(
    case: &'a Case<'_>,
    ids: &'a [ObjectId],
    milestones: impl Iterator<Item = Key>,
) -> impl Iterator<Item = &'a ObjectId> {
    let mut reported: HashSet<_> = milestones.chain(retyped(case).map(Key::from)).collect();
    // The derived objects are first.
    ids.iter().filter(move |&id| reported.insert(id.into()))
}

pub(super) fn missing(case: &Case<'_>) -> Vec<Finding> {
    let gaps = case.aligned.gaps.iter().chain(case.aligned.renames.iter().map(|rename| &rename.old));
    let missing = |id: &ObjectId| {
        let deletion = case.run.and_then(|run| run.deletions.iter().rfind(|gone| gone.id == *id));
        let finding = object_finding(case, id, id, ObjectChange::Missing(deletion.cloned())).pending(true);
        deletion.into_iter().fold(finding, |finding, gone| finding.logged(gone.at, Some(&gone.place)))
    };
    without_duplicates(case, &case.objects.missing, gaps.map(|gap| Key::for_kind(gap.kind, gap.subject)))
        .map(missing)
        .collect()
}

pub(super) fn unexpected(case: &Case<'_>) -> Vec<Finding> {
    let (aligned, coverage) = (&case.aligned, &case.expected.coverage);
    let extras = aligned.extras.iter().chain(aligned.renames.iter().map(|rename| &rename.new));
    let listed = aligned.pairs.iter().map(|pair| Key::for_kind(pair.entry.kind, &pair.milestone.subject));
    let listed: HashSet<_> = listed.chain(case.objects.pairs.iter().map(|pair| (&pair.new).into())).collect();
    let unexpected = |id: &ObjectId| {
        let (workload, is_listed) =
            (case.found.objects.objects[id].workload_type(), listed.contains(&Key::from(id)));
        let is_reported = match id.kind.is_derived() {
            true => !is_listed && workload != Some(WorkloadType::Job),
            false => coverage.has_settings() && !case.object(id).is_some_and(|object| object.is_transient),
        };
        // An object that is listed without its settings was added to the baseline by hand.
        is_reported.then(|| {
            object_finding(case, id, id, ObjectChange::Unexpected)
                .info_if(is_listed, InfoReason::Implied)
                .info_if(!coverage.shows(id, workload), InfoReason::Untaught)
        })
    };
    if case.expected.objects.is_empty() {
        return Vec::new();
    }
    without_duplicates(
        case,
        &case.objects.extra,
        extras.map(|extra| Key::for_kind(extra.kind, extra.subject)),
    )
    .filter_map(unexpected)
    .collect()
}

pub(super) fn changed(case: &Case<'_>) -> Vec<Finding> {
    let pairs = case.objects.pairs.iter();
    pairs
        .flat_map(|pair| pair.changes.iter().filter_map(move |change| changed_field(case, pair, change)))
        .collect()
}

fn changed_field(case: &Case<'_>, pair: &ObjectPair, change: &FieldChange) -> Option<Finding> {
    let FieldChange { field, old, new } = change;
    let is_implied = match field.attribute() {
        Some(Attribute::Ready) => {
            // Only for a workload is this a finding. Other objects are idle by a setting, or because they are done.
            let is_idle = *new == Expect::Health(RequiredHealth::MayIdle) && pair.new.kind.is_derived();
            return is_idle.then(|| object_finding(case, &pair.old, &pair.new, ObjectChange::Idle).pending(true));
        }
        // A lost condition is reported as `unready`.
        Some(Attribute::Conditions) if case.run.is_some() => return None,
        // Labels and Helm can disagree on the app's version, so it is listed only beside a new chart version.
        Some(Attribute::App) => pair.changes.iter().any(|other| other.is_about(Attribute::Chart)).then_some(true)?,
        Some(Attribute::Images) => new.value().is_some() && old.image_changes(new).iter().all(|change| {
            matches!(change, ImageChange::Retagged(old, new)
                if new.name().starts_with("kube-") && is_upgrade(case, old.short_version(), new.short_version()))
        }),
        Some(Attribute::Kubelet) => is_upgrade(case, &old.to_string(), &new.to_string()),
        _ => false,
    };
    let finding = object_finding(case, &pair.old, &pair.new, ObjectChange::Field(change.clone()));
    // Charts and operators may change a field again later in the bring-up, but surplus nodes will not go away.
    let finding = finding.pending(!change.is_growth()).info_if(is_implied, InfoReason::Implied);
    Some(finding.info_if(is_placeholder(pair, change), InfoReason::Placeholder))
}

/// Whether `change` is an empty map that came or went only because a setting inside it went or came.
fn is_placeholder(pair: &ObjectPair, change: &FieldChange) -> bool {
    let (Field::Setting(outer), (Expect::Is(value), Expect::Absent) | (Expect::Absent, Expect::Is(value))) =
        (&change.field, (&change.old, &change.new))
    else {
        return false;
    };
    // The changes are sorted by path, so those that begin with this path come right after it.
    let later = &pair.changes[pair.changes.partition_point(|other| other.field <= change.field)..];
    let mut endings = later.iter().map_while(|other| match &other.field {
        Field::Setting(path) => path.as_str().strip_prefix(outer.as_str()),
        Field::Attribute(_) => None,
    });
    value.as_text() == Some("{}") && endings.any(|ending| ending.starts_with(['.', '[']))
}

/// Whether a kubelet or an image only followed Kubernetes from the baseline's version to the run's.
fn is_upgrade(case: &Case<'_>, old: &str, new: &str) -> bool {
    let is_the_runs = Release::parse(new).is_some_and(|new| Some(new) == case.found.release());
    is_the_runs && case.baseline.expects(old) && Release::parse(old) != Release::parse(new)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::samples::Sample;
    use crate::model::{Coverage, DeviationType, Kind, Object, Place, Value};

    fn found(sample: &Sample, detector: fn(&Case<'_>) -> Vec<Finding>) -> Vec<(DeviationType, Severity)> {
        sample.detect(detector).iter().map(|finding| (finding.deviation_type(), finding.severity)).collect()
    }

    fn with(subject: &str, name: Attribute, value: Value) -> Vec<(DeviationType, Severity)> {
        found(&Sample::with_objects("").object(subject, |object| object.set(name, value)), changed)
    }

    #[test]
    fn the_same_objects_are_silent() {
        let sample = Sample::with_objects("");
        assert!([missing, unexpected, changed].into_iter().all(|detect| sample.detect(detect).is_empty()));
    }

    #[test]
    fn what_a_run_would_not_show_is_not_missing() {
        let lacking = || {
            Sample::with_objects("")
                .changed(|run| run.objects.retain(|object| object.kind() != Kind::Definition))
        };
        assert_eq!(found(&lacking(), missing), [(DeviationType::Missing, Severity::Error)]);
        assert_eq!(found(&lacking().changed(|run| run.sources.coverage = Coverage::default()), missing), []);
    }

    #[test]
    fn what_a_baseline_would_not_have_seen_is_only_info() {
        let more = |yaml| {
            let object = Object::new(ObjectId::parse(Kind::Webhook, "guard.acme.io"), Place::default());
            found(&Sample::with_objects(yaml).changed(|run| run.objects.push(object)), unexpected)
        };
        assert_eq!(more(""), [(DeviationType::Unexpected, Severity::Error)]);
        assert_eq!(more("not-seen: {kinds: [webhook]}"), [(DeviationType::Unexpected, Severity::Info)]);
        assert_eq!(more("optional: {webhooks: [guard.*]}"), []);
    }

    #[test]
    fn any_other_value_is_an_error() {
        let images = |image: &str| Value::images([image.to_owned()]);
        for (subject, name, value) in [
            ("certs/controller", Attribute::Images, images("quay.io/certs:v2")),
            ("certs/controller", Attribute::Images, images("quay.io/certs:v1@sha256:00")),
            ("certs/controller", Attribute::Images, images("ghcr.io/certs:v1")),
            ("issuers.certs.io", Attribute::Schema, Value::text("ff")),
            ("issuers.certs.io", Attribute::Scope, Value::text("Cluster")),
        ] {
            assert_eq!(
                with(subject, name, value.clone()),
                [(DeviationType::Changed, Severity::Error)],
                "{value}"
            );
        }
    }

    #[test]
    fn a_kubelet_may_only_follow_the_apiserver_to_another_patch() {
        let severity = |apiserver, kubelet: &str| {
            let sample = Sample::under("objects: {Kubernetes: {nodes: {worker: {kubelet: [v1.33.4]}}}}")
                .with_version(apiserver)
                .object("worker", |nodes| nodes.set(Attribute::Kubelet, Value::set([kubelet])));
            sample.detect(changed)[0].severity
        };
        assert_eq!(severity("v1.33.5", "v1.33.5"), Severity::Info);
        assert_eq!([severity("v1.33.4", "v1.33.5"), severity("v1.33.5", "v1.33.1")], [Severity::Error; 2]);
    }

    #[test]
    fn nodes_are_counted_against_a_range() {
        assert_eq!(with("worker", Attribute::Count, Value::Count(3)), []);
        assert_eq!(
            with("worker", Attribute::Count, Value::Count(1)),
            [(DeviationType::Missing, Severity::Error)]
        );
        assert_eq!(
            with("worker", Attribute::Count, Value::Count(4)),
            [(DeviationType::Unexpected, Severity::Error)]
        );
    }
}
