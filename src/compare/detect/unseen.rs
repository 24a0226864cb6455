//! `unseen`: the run lacks a source that taught the baseline, or no source shows something that it asks.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::deadlines;
use crate::compare::case::Case;
use crate::model::{
    Attribute, Change, Check, DeviationType, Evidence, Expect, Finding, InfoReason, Key, Kind, NotChecked,
    RequiredHealth, Severity, Topic, WhyNotChecked,
};

pub(super) fn asked_for(case: &Case<'_>) -> Vec<Finding> {
    let absent = case.baseline.evidence().iter().filter(|source| !case.found.evidence.contains(source));
    let (left_out, lacking): (Vec<_>, Vec<_>) = absent.partition(|&&source| is_left_out(case, &[source]));

    let untimed = deadlines::untimed(case, |sources| !is_left_out(case, sources));
    let mut what: BTreeSet<_> = untimed.into_iter().map(Check::Deadline).collect();
    what.extend(undetectable_types(case).into_iter().map(Check::Severity));
    let was_written_by_hand = !what.is_empty();
    // If `--evidence` leaves out a source that taught the baseline, the others are expected to show less.
    if left_out.is_empty() || !lacking.is_empty() {
        what.extend(not_shown(case));
    }
    let compared_nothing = case.required() == 0 && !(case.is_stock() && case.healths().next().is_some());
    let why = match case.run.map(|run| &run.sources.damage) {
        Some(damage) if !damage.is_empty() => WhyNotChecked::Damaged(damage.clone()),
        _ if !lacking.is_empty() => WhyNotChecked::LacksSources(lacking),
        _ if !what.is_empty() || compared_nothing => WhyNotChecked::NotCollected,
        _ => return Vec::new(),
    };
    let not_checked = NotChecked { why, what, compared_nothing };
    let is_only_stock = case.is_stock() && !not_checked.is_unusable() && !was_written_by_hand;
    let change = Change::NotChecked(Box::new(not_checked));
    let finding = Finding::new(Key::new(Topic::Evidence, ""), change, Severity::Error);
    vec![finding.info_if(is_only_stock, InfoReason::Stock).pending(true)]
}

/// The baseline's sources that `--evidence` left out, and what was not checked because of that flag.
pub(in crate::compare) fn left_out(case: &Case<'_>) -> (Vec<Evidence>, BTreeSet<Check>) {
    let sources = case.baseline.evidence().iter().copied();
    let sources = sources.filter(|&source| is_left_out(case, &[source])).collect_vec();
    let untimed = deadlines::untimed(case, |sources| is_left_out(case, sources));
    let mut what: BTreeSet<_> = untimed.into_iter().map(Check::Deadline).collect();
    if !sources.is_empty() {
        what.extend(not_shown(case));
        let kinds = case.baseline.objects.keys().map(|id| id.kind.listed_as());
        what.extend(kinds.filter(|kind| is_left_out(case, kind.about().object_in)).map(Check::Objects));
    }
    (sources, what)
}

fn is_left_out(case: &Case<'_>, sources: &[Evidence]) -> bool {
    case.run.is_some_and(|run| !run.sources.wanted.contains_any(sources))
}

/// The milestones, objects and attributes that the baseline asks for, and the run's sources do not show.
fn not_shown(case: &Case<'_>) -> Vec<Check> {
    let (baseline, found) = (case.baseline, case.found);
    let is_hidden = |kind: &Kind| {
        // A log is silent on these only if its release or its plugins differ, which has a row of its own.
        let has_own_row = found.has_any(&[Evidence::Log])
            && (case.is_stock() || case.minor_release_changes().next().is_some() || *kind == Kind::Resource);
        case.scope.covers(*kind) && !found.can_show(*kind) && !has_own_row
    };
    let plugins = baseline.admission.plugins().map(|_| Kind::Admission);
    let required_kinds: BTreeSet<_> =
        baseline.required().map(|(_, entry)| entry.kind).chain(plugins).collect();
    let milestones = required_kinds.into_iter().filter(is_hidden);
    let attributes = case.objects.pairs.iter().flat_map(|pair| {
        let own = &found.objects.objects[&pair.new];
        let asked =
            case.expected.objects[&pair.old].fields.iter().filter(|(_, expect)| asks_something(expect));
        // Even a complete dump has these attributes only for some objects.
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
            .map(|name| Check::Attribute(name, pair.new.clone()))
    });
    let kinds = case.objects.unseen.iter().map(|id| &id.kind).dedup();
    let objects = kinds.filter(|kind| !is_left_out(case, kind.listed_as().about().object_in)).map(|kind| {
        if kind.is_derived() { Check::Objects(kind.listed_as()) } else { Check::Settings(kind.clone()) }
    });
    milestones.map(Check::Milestones).chain(objects).chain(attributes).collect()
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
    use crate::model::ObjectId;

    fn unseen(sample: Sample) -> Option<(WhyNotChecked, Vec<Check>, Severity)> {
        let finding = sample.detect(asked_for).pop()?;
        let NotChecked { why, what, .. } = finding.not_checked()?.clone();
        Some((why, Vec::from_iter(what), finding.severity))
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
        let (why, what, severity) = unseen(plain).unwrap();
        assert_eq!((why, severity), (WhyNotChecked::LacksSources(vec![Evidence::Objects]), Severity::Error));
        assert_eq!(what, [Kind::Definition, Kind::Workload, Kind::Node].map(Check::Objects));
    }

    #[test]
    fn a_source_is_missed_though_the_others_show_all_that_is_listed() {
        let no_audit =
            || Sample::under("evidence: [log, audit]").changed(|run| run.evidence = vec![Evidence::Log]);
        assert_eq!(unseen(no_audit()).unwrap().0, WhyNotChecked::LacksSources(vec![Evidence::Audit]));
        let meant = no_audit().changed(|run| run.sources.wanted = [Evidence::Log].into_iter().collect());
        assert_eq!(meant.detect(left_out).0, [Evidence::Audit]);
        assert_eq!(unseen(meant), None);
    }

    #[test]
    fn a_severity_that_no_source_can_give_effect_to_is_unseen() {
        let (_, what, _) = unseen(Sample::under("severity: {unready: error, slow: error}")).unwrap();
        assert_eq!(what, [Check::Severity(DeviationType::Unready)]);
    }

    #[test]
    fn an_attribute_that_is_unknown_is_unseen() {
        let (_, what, _) =
            unseen(Sample::with_objects("").object("certs/controller", |it| it.health = None)).unwrap();
        let controller = ObjectId::parse(Kind::Workload, "certs/controller");
        assert_eq!(what, [Check::Attribute(Attribute::Ready, controller)]);
    }

    #[test]
    fn a_run_that_shows_nothing_of_it_fails() {
        let dump = Sample::healthy()
            .changed(|run| (run.evidence, run.milestones) = (vec![Evidence::Objects], Vec::new()));
        assert_eq!(unseen(dump).unwrap().2, Severity::Error);
    }
}
