//! `unseen`: the run lacks a source that taught the baseline, or no source shows something that it asks.

use super::deadlines;
use crate::compare::case::Case;
use crate::model::{
    Attribute, Change, DeviationType, Evidence, Expect, Finding, InfoReason, Key, Kind, RequiredHealth,
    Severity, Topic, Unseen,
};

pub(super) fn asked_for(case: &Case<'_>) -> Vec<Finding> {
    let found = case.found;
    let (lacking, left_out): (Vec<_>, Vec<_>) = case
        .baseline
        .evidence()
        .iter()
        .filter(|source| !found.evidence.contains(source))
        .partition(|&&source| !is_left_out(case, &[source]));
    // If `--evidence` leaves out a source that taught the baseline, the others are expected to show less.
    let is_narrowed = lacking.is_empty() && !left_out.is_empty();
    let unseen = Unseen {
        sources: lacking,
        damaged: case.run.map(|run| run.sources.damage.clone()).unwrap_or_default(),
        deadlines: deadlines::untimed(case, |sources| !is_left_out(case, sources)),
        types: undetectable_types(case),
        compared_nothing: case.required() == 0 && !(case.is_stock() && case.healths().next().is_some()),
        ..if is_narrowed { Unseen::default() } else { not_shown(case) }
    };
    if unseen.is_empty() {
        return Vec::new();
    }
    let is_unasked =
        case.is_stock() && !unseen.is_unusable() && unseen.deadlines.is_empty() && unseen.types.is_empty();
    let finding = Finding::new(Key::new(Topic::Evidence, ""), Change::Unseen(unseen), Severity::Error);
    vec![finding.info_if(is_unasked, InfoReason::Stock).pending(true)]
}

/// What the baseline asks that was not checked because `--evidence` left a source out.
pub(in crate::compare) fn left_out(case: &Case<'_>) -> Option<Unseen> {
    let taught = case.baseline.evidence().iter().copied();
    let sources: Vec<_> = taught.filter(|&source| is_left_out(case, &[source])).collect();
    let deadlines = deadlines::untimed(case, |sources| is_left_out(case, sources));
    match sources[..] {
        [] if deadlines.is_empty() => None,
        [] => Some(Unseen { deadlines, ..Unseen::default() }),
        _ => {
            let mut unseen = Unseen { sources, deadlines, ..not_shown(case) };
            let kinds = case.baseline.objects.keys().map(|id| id.kind.listed_as());
            unseen.kinds.extend(kinds.filter(|kind| is_left_out(case, kind.about().object_in)));
            Some(unseen)
        }
    }
}

fn is_left_out(case: &Case<'_>, sources: &[Evidence]) -> bool {
    case.run.is_some_and(|run| !run.sources.wanted.contains_any(sources))
}

/// The kinds and attributes that the baseline asks for, and the run does not show.
fn not_shown(case: &Case<'_>) -> Unseen {
    let (baseline, found) = (case.baseline, case.found);
    let is_hidden = |kind: &Kind| {
        // A log is silent on these only if its release or its plugins differ, which has a row of its own.
        let has_own_row = found.has_any(&[Evidence::Log])
            && (case.is_stock() || case.crossings().next().is_some() || *kind == Kind::Resource);
        case.scope.covers(*kind) && !found.can_show(*kind) && !has_own_row
    };
    let plugins = baseline.admission.plugins().map(|_| Kind::Admission);
    let milestones = baseline.required().map(|(_, entry)| entry.kind).chain(plugins).filter(is_hidden);
    let attributes = case.objects.pairs.iter().flat_map(|pair| {
        let own = &found.objects.objects[&pair.new];
        let asked =
            case.expected.objects[&pair.old].fields.iter().filter(|(_, expect)| asks_something(expect));
        // Even a source that shows all has these only for some objects.
        let has_status = case.object(&pair.new).is_some_and(|object| object.conditions.is_some());
        let is_always_shown = move |name: &Attribute| match name {
            Attribute::App | Attribute::FailsOpen | Attribute::Conditions => false,
            Attribute::Ready => !has_status,
            _ => true,
        };
        asked
            .filter_map(|(field, _)| field.attribute())
            .filter(is_always_shown)
            .filter(|&name| own.get(name).is_none())
    });
    let objects = case.objects.unseen.iter().map(|id| &id.kind);
    let (derived, settings): (Vec<_>, Vec<_>) = objects
        .filter(|kind| !is_left_out(case, kind.listed_as().about().object_in))
        .partition(|kind| kind.is_derived());
    Unseen {
        kinds: milestones.chain(derived.iter().map(|kind| kind.listed_as())).collect(),
        settings: settings.into_iter().cloned().collect(),
        attributes: attributes.collect(),
        ..Unseen::default()
    }
}

fn asks_something(expect: &Expect) -> bool {
    !matches!(expect, Expect::Varies | Expect::Health(RequiredHealth::MayIdle | RequiredHealth::MayFail))
}

/// For example, `severity: {unready: error}` has no effect on a run that is only a log.
fn undetectable_types(case: &Case<'_>) -> Vec<DeviationType> {
    let is_undetectable = |kind: &DeviationType| {
        let sources: &[Evidence] = match kind {
            DeviationType::Unready => &[Evidence::Audit, Evidence::Objects],
            DeviationType::Problem | DeviationType::Order | DeviationType::Slow => {
                &[Evidence::Log, Evidence::Audit]
            }
            _ => return false,
        };
        !case.found.has_any(sources) && !is_left_out(case, sources)
    };
    let errors = case.baseline.severity.iter().filter(|(_, severity)| **severity == Severity::Error);
    errors.map(|(kind, _)| *kind).filter(is_undetectable).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::samples::Sample;

    fn unseen(sample: Sample) -> Option<(Unseen, Severity)> {
        let finding = sample.detect(asked_for).pop()?;
        let Change::Unseen(unseen) = finding.change else { return None };
        Some((unseen, finding.severity))
    }

    #[test]
    fn a_run_that_shows_all_is_silent() {
        assert_eq!((unseen(Sample::healthy()), unseen(Sample::with_objects(""))), (None, None));
    }

    #[test]
    fn a_plain_log_cannot_show_objects() {
        let plain = Sample::with_objects("").changed(|run| {
            (run.evidence, run.objects, run.sources.coverage) =
                (vec![Evidence::Log], Vec::new(), Default::default());
        });
        let (unseen, severity) = unseen(plain).unwrap();
        assert_eq!((unseen.sources, severity), (vec![Evidence::Objects], Severity::Error));
        assert_eq!(Vec::from_iter(unseen.kinds), [Kind::Definition, Kind::Workload, Kind::Node]);
    }

    #[test]
    fn a_source_is_missed_though_the_others_show_all_that_is_listed() {
        let no_audit =
            || Sample::under("evidence: [log, audit]").changed(|run| run.evidence = vec![Evidence::Log]);
        assert_eq!(unseen(no_audit()).unwrap().0.sources, [Evidence::Audit]);
        let meant = no_audit().changed(|run| run.sources.wanted = [Evidence::Log].into_iter().collect());
        assert_eq!(meant.detect(left_out).unwrap().sources, [Evidence::Audit]);
        assert_eq!(unseen(meant), None);
    }

    #[test]
    fn a_severity_that_no_source_can_give_effect_to_is_unseen() {
        let (unseen, _) = unseen(Sample::under("severity: {unready: error, slow: error}")).unwrap();
        assert_eq!(unseen.types, [DeviationType::Unready]);
    }

    #[test]
    fn an_attribute_that_is_unknown_is_unseen() {
        let (unseen, _) =
            unseen(Sample::with_objects("").object("certs/controller", |it| it.health = None)).unwrap();
        assert_eq!(Vec::from_iter(unseen.attributes), [Attribute::Ready]);
    }

    #[test]
    fn a_run_that_shows_nothing_of_it_fails() {
        let dump = Sample::healthy()
            .changed(|run| (run.evidence, run.milestones) = (vec![Evidence::Objects], Vec::new()));
        assert_eq!(unseen(dump).unwrap().1, Severity::Error);
    }
}
