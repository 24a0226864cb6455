//! What exists at the end: objects that are `missing`, `unexpected`, `changed` or `unready`.

use hashbrown::HashSet;

use crate::baseline::{Expected, image_changes, is_as_expected};
use crate::compare::case::Case;
use crate::kubernetes::{ImageChange, Release};
use crate::model::{
    Attribute, Change, Finding, Health, InfoReason, Key, Kind, Object, ObjectChange, Severity, WorkloadType,
};

fn finding(kind: Kind, subject: &str, change: ObjectChange) -> Finding {
    Finding::new(Key::of(kind, subject), Change::Object(change), Severity::Error)
}

fn about(object: &Object, subject: &str, change: ObjectChange) -> Finding {
    Finding { at: object.at, place: Some(object.place.clone()), ..finding(object.kind, subject, change) }
}

pub(super) fn missing(case: &Case<'_>) -> Vec<Finding> {
    // A service that never came has its finding as a milestone.
    let gaps = case.aligned.gaps.iter().chain(case.aligned.renames.iter().map(|rename| &rename.old));
    let told: HashSet<_> = gaps.map(|gap| (gap.kind, gap.subject)).collect();
    let missing = |&Expected { kind, subject, .. }: &Expected<'_>| {
        let deletion =
            case.run.deletions.iter().rfind(|gone| (gone.kind, gone.subject.as_str()) == (kind, subject));
        let finding = finding(kind, subject, ObjectChange::Missing(deletion.cloned())).pending(true);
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
        about(object, &object.subject, ObjectChange::Unexpected).info_if(is_untaught, InfoReason::Untaught)
    };
    case.objects.extra.iter().filter(is_news).map(unexpected).collect()
}

pub(super) fn changed(case: &Case<'_>) -> Vec<Finding> {
    let pairs = case.objects.pairs.iter();
    pairs
        .flat_map(|(expected, object)| {
            attributes(case, expected, object).into_iter().chain(idle(expected, object))
        })
        .collect()
}

fn idle(expected: &Expected<'_>, object: &Object) -> Option<Finding> {
    (expected.attributes.must_be_ready() && object.health == Some(Health::Idle))
        .then(|| about(object, expected.subject, ObjectChange::Idle).pending(true))
}

fn attributes(case: &Case<'_>, expected: &Expected<'_>, object: &Object) -> Vec<Finding> {
    let differs = |name: Attribute| {
        let (old, new) = (expected.attributes.get(name)?, object.attributes.get(&name)?);
        (!is_as_expected(name, old, new)).then_some((old, new))
    };
    let judge = |&name: &Attribute| {
        let (old, new) = differs(name)?;
        let is_implied = match name {
            Attribute::Count => return count(expected, object, new.parse().ok()?),
            // Labels and Helm can disagree on it, so it only goes along with the chart's version.
            Attribute::App => differs(Attribute::Chart).map(|_| true)?,
            Attribute::Images => image_changes(old, new).iter().all(|change| {
                matches!(change, ImageChange::Retagged(old, new)
                    if new.name().starts_with("kube-") && is_upgrade(case, old.short_version(), new.short_version()))
            }),
            Attribute::Kubelet => is_upgrade(case, old, new),
            _ => false,
        };
        let change = ObjectChange::Attribute { name, old: old.to_owned(), new: new.to_owned() };
        // Charts and operators change what they made, later in the same bring-up.
        Some(about(object, expected.subject, change).info_if(is_implied, InfoReason::Implied).pending(true))
    };
    expected.attributes.0.keys().filter_map(judge).collect()
}

/// Whether a kubelet or an image only followed Kubernetes from the baseline's version to the run's.
fn is_upgrade(case: &Case<'_>, old: &str, new: &str) -> bool {
    let is_the_runs = Release::parse(new).is_some_and(|new| Some(new) == case.run.release());
    is_the_runs && case.baseline.expects(old) && Release::parse(old) != Release::parse(new)
}

fn count(expected: &Expected<'_>, nodes: &Object, found: u64) -> Option<Finding> {
    let range = expected.attributes.count().filter(|range| !(range.min..=range.max).contains(&found))?;
    Some(
        about(nodes, expected.subject, ObjectChange::Count { expected: range, found })
            .pending(found < range.min),
    )
}

/// Health is judged against any baseline: what may be absent, or is not listed, must still not be broken.
pub(super) fn unready(case: &Case<'_>) -> Vec<Finding> {
    let listed = case.objects.pairs.iter().map(|(expected, object)| (Some(expected), *object));
    let others = case.objects.extra.iter().map(|&object| (None, object));
    let judge = |(expected, object): (Option<&Expected<'_>>, &Object)| {
        let health = object.health.as_ref().filter(|health| !health.is_well())?;
        let must_be_ready = expected.is_some_and(|it| it.attributes.must_be_ready());
        let is_known =
            !must_be_ready && expected.is_some_and(|it| it.attributes.get(Attribute::Ready).is_some());
        let is_error = match health {
            // The release works, and only a baseline can say that it should be another one.
            Health::RolledBack { .. } => expected.is_some(),
            _ => must_be_ready || !health.is_coming_up(),
        };
        let subject = expected.map_or(object.subject.as_str(), |it| it.subject);
        let finding = Finding {
            severity: if is_error { Severity::Error } else { Severity::Warning },
            ..about(object, subject, ObjectChange::Health(health.clone()))
        };
        let may_recover = matches!(health, Health::Unready { .. } | Health::Pending { .. });
        Some(finding.info_if(is_known, InfoReason::Known).pending(may_recover))
    };
    listed.chain(others).filter_map(judge).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::samples::Sample;
    use crate::model::{DeviationType, Place, Reason};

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
    fn any_other_value_is_an_error() {
        for (subject, name, value) in [
            ("certs/controller", Attribute::Images, "quay.io/certs:v2"),
            ("certs/controller", Attribute::Images, "quay.io/certs:v1@sha256:00"),
            ("certs/controller", Attribute::Images, "ghcr.io/certs:v1"),
            ("issuers.certs.io", Attribute::Schema, "ff"),
            ("issuers.certs.io", Attribute::Scope, "Cluster"),
        ] {
            assert_eq!(with(subject, name, value), [(DeviationType::Changed, Severity::Error)], "{value}");
        }
    }

    #[test]
    fn a_kubelet_may_only_follow_the_apiserver_to_another_patch() {
        let severity = |apiserver, kubelet: &str| {
            let sample = Sample::under("objects: {Kubernetes: {nodes: {worker: {kubelet: [v1.33.4]}}}}")
                .of_version(apiserver)
                .object("worker", |nodes| {
                    _ = nodes.attributes.insert(Attribute::Kubelet, kubelet.to_owned())
                });
            sample.detect(changed)[0].severity
        };
        assert_eq!(severity("v1.33.5", "v1.33.5"), Severity::Info);
        assert_eq!([severity("v1.33.4", "v1.33.5"), severity("v1.33.5", "v1.33.1")], [Severity::Error; 2]);
    }

    #[test]
    fn nodes_are_counted_against_a_range() {
        assert_eq!(with("worker", Attribute::Count, "3"), []);
        assert_eq!(with("worker", Attribute::Count, "1"), [(DeviationType::Missing, Severity::Error)]);
        assert_eq!(with("worker", Attribute::Count, "4"), [(DeviationType::Unexpected, Severity::Error)]);
    }

    /// The severity of this health for a workload that is listed as ready, listed plainly, listed as not
    /// ready, optional, and unlisted.
    fn severities(health: &Health) -> [Severity; 5] {
        let listed =
            |attributes| format!("objects: {{shop: {{workloads: {{shop/cart: {{{attributes}}}}}}}}}");
        let optional = "optional: {workloads: [shop/cart]}".to_owned();
        [listed("ready: true"), listed(""), listed("ready: false"), optional, String::new()].map(|yaml| {
            let mut cart = Object::new(Kind::Workload, "shop/cart".to_owned(), Place::default());
            cart.health = Some(health.clone());
            Sample::under(&yaml).changed(|run| run.objects = vec![cart]).detect(unready)[0].severity
        })
    }

    #[test]
    fn what_has_failed_is_an_error_unless_it_is_known() {
        use Severity::{Error, Info};
        let reason = Some(Reason::Stated { code: "CrashLoopBackOff".to_owned(), message: String::new() });
        for health in [Health::Unready { ready: 0, desired: 1, reason }, Health::Failed { reason: None }] {
            assert_eq!(severities(&health), [Error, Error, Info, Error, Error], "{health}");
        }
    }

    #[test]
    fn what_is_coming_up_or_rolled_back_is_an_error_if_the_baseline_says_otherwise() {
        use Severity::{Error, Info, Warning};
        let starting = Health::Unready { ready: 0, desired: 1, reason: None };
        assert_eq!(severities(&starting), [Error, Warning, Info, Warning, Warning]);
        assert_eq!(severities(&Health::RolledBack { from: None }), [Error, Error, Info, Warning, Warning]);
    }
}
