//! `slow`, as an error: a deadline that a person wrote was missed.

use std::time::Duration;

use crate::baseline::Deadline;
use crate::compare::case::Case;
use crate::model::{
    Change, Evidence, Finding, Health, Key, Kind, Object, Scope, Severity, Topic, WorkloadType,
};

pub(super) fn missed(case: &Case<'_>, differences: &[Finding]) -> Vec<Finding> {
    let judge = |deadline: &Deadline| match object_kind(deadline) {
        Some(_) => missed_by_objects(case, differences, deadline),
        None => missed_by_milestones(case, differences, deadline),
    };
    in_scope(case).filter(|deadline| can_time(case, deadline)).filter_map(judge).collect()
}

/// The deadlines that the run cannot time. `is_chosen` is given the sources that could time one.
pub(super) fn untimed(case: &Case<'_>, is_chosen: impl Fn(&[Evidence]) -> bool) -> Vec<String> {
    let untimed = in_scope(case).filter(|deadline| !can_time(case, deadline) && is_chosen(sources(deadline)));
    untimed.map(|deadline| deadline.selector().to_string()).collect()
}

/// `--scope restart` leaves some deadlines out on purpose. A baseline with that scope must meet all of its own.
fn in_scope<'a>(case: &Case<'a>) -> impl Iterator<Item = &'a Deadline> {
    let is_in_scope =
        |deadline: &&Deadline| case.baseline.scope == case.scope || covers(case.scope, deadline);
    case.baseline.deadlines.iter().filter(is_in_scope)
}

fn covers(scope: Scope, deadline: &Deadline) -> bool {
    let kind = deadline.selector().topic.kind().filter(|_| object_kind(deadline).is_none());
    scope == Scope::Full || kind.is_some_and(|kind| scope.covers(kind))
}

/// The deadline's kind, if that is an object and no milestone.
fn object_kind(deadline: &Deadline) -> Option<Kind> {
    deadline.selector().topic.kind().filter(|kind| kind.is_object() && !kind.is_staged())
}

/// The sources that can always time the deadline. A dump can time an object only while its cluster is new.
fn sources(deadline: &Deadline) -> &'static [Evidence] {
    match (object_kind(deadline), deadline.selector().topic.kind()) {
        (Some(_), _) => &[Evidence::Audit],
        (None, Some(kind)) => kind.about().milestone_in,
        (None, None) => &[Evidence::Log, Evidence::Audit],
    }
}

fn can_time(case: &Case<'_>, deadline: &Deadline) -> bool {
    let has_times = match (object_kind(deadline), deadline.selector().topic.kind()) {
        // An object that is not well needs no time, since it is reported as unready.
        (Some(_), _) => selected(case, deadline).all(|object| {
            ready_at(case, object, deadline).is_some()
                || object.health.as_ref().is_some_and(|it| !it.is_well())
        }),
        (None, Some(kind)) => case.found.can_show(kind),
        (None, None) => case.found.has_any(&[Evidence::Log]) || case.run.is_some_and(|run| run.from_start),
    };
    let is_dumped_early =
        object_kind(deadline).is_some() && case.run.is_some_and(|run| !run.startups.all.is_empty());
    has_times && covers(case.scope, deadline) && (is_dumped_early || case.found.has_any(sources(deadline)))
}

fn selected<'a>(case: &Case<'a>, deadline: &Deadline) -> impl Iterator<Item = &'a Object> {
    case.run_objects()
        .filter(|object| object.id.summary().is_none() && deadline.selector().selects_object(&object.id))
}

/// When the object was ready. An object with no pods to wait for is ready once it is created.
fn ready_at(case: &Case<'_>, object: &Object, deadline: &Deadline) -> Option<Duration> {
    let must_become_ready = matches!(object.kind(), Kind::Workload | Kind::Node)
        && object.workload_type() != Some(WorkloadType::CronJob)
        && object.health != Some(Health::Idle);
    let audited = object.ready_at.or(object.at.filter(|_| !must_become_ready));
    audited.or_else(|| {
        let run = case.run.filter(|run| !run.startups.all.is_empty())?;
        let (at, is_exact) = run.startups.ready_at(run, object, must_become_ready)?;
        // An upper bound can show that a deadline was met, and not that it was missed.
        (is_exact || at <= deadline.by.0).then_some(at)
    })
}

fn missed_by_milestones(case: &Case<'_>, differences: &[Finding], deadline: &Deadline) -> Option<Finding> {
    let (selector, by) = (deadline.selector(), deadline.by.0);
    let selects = |stage: usize, kind: Kind, subject: &str| {
        selector.selects(Topic::Milestone(kind), subject)
            || (kind != Kind::Resource && selector.selects(Topic::Stage, case.stage_name(stage)))
    };
    let finding =
        |change| Finding::new(Key::new(Topic::Deadline, &selector.to_string()), change, Severity::Error);

    if case.aligned.gaps.iter().any(|gap| selects(gap.stage, gap.kind, gap.subject)) {
        let is_awaited = |gap: &&Finding| {
            gap.lacks(|kind| gap.stage.is_some_and(|stage| selects(stage, kind, gap.subject())))
        };
        let awaited = differences.iter().find(is_awaited).filter(|_| case.now > by)?;
        return Some(finding(Change::Overdue { by, awaited: awaited.key.clone() }));
    }
    // Every required milestone that matches must be in time. If none is required, the first that matches must be.
    let required = case
        .aligned
        .pairs
        .iter()
        .filter(|pair| selects(pair.stage, pair.entry.kind, &pair.milestone.subject));
    let any = || {
        case.found.milestones.iter().find(|any| selector.selects(Topic::Milestone(any.kind), &any.subject))
    };
    match required.map(|pair| pair.milestone).max_by_key(|milestone| milestone.at).or_else(any) {
        Some(last) => (last.at > by).then(|| finding(Change::Late { by }).shown_by(last)),
        None => Some(finding(Change::Late { by }).pending(case.now <= by)),
    }
}

/// An object is in time once it is ready.
fn missed_by_objects(case: &Case<'_>, differences: &[Finding], deadline: &Deadline) -> Option<Finding> {
    let (selector, by) = (deadline.selector(), deadline.by.0);
    let finding =
        |change| Finding::new(Key::new(Topic::Deadline, &selector.to_string()), change, Severity::Error);
    let is_awaited = |it: &&Finding| {
        it.is_missing_or_unwell()
            && it.is_pending
            && it.waiver.is_none()
            && selector.selects(it.key.topic, it.subject())
    };
    if let Some(awaited) = differences.iter().find(is_awaited) {
        return (case.now > by).then(|| finding(Change::Overdue { by, awaited: awaited.key.clone() }));
    }
    let is_missing = |id| selector.selects_object(id);
    if selected(case, deadline).next().is_none() && !case.objects.missing.iter().any(is_missing) {
        return Some(finding(Change::Late { by }).pending(case.now <= by));
    }
    let times =
        selected(case, deadline).filter_map(|object| Some((ready_at(case, object, deadline)?, object)));
    let (at, last) = times.max_by_key(|(at, _)| *at)?;
    (at > by).then(|| finding(Change::Late { by }).logged(at, Some(&last.place)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::samples::{Sample, secs};

    fn changes(sample: Sample) -> Vec<Change> {
        sample.conclude(missed).into_iter().map(|finding| finding.change).collect()
    }

    #[test]
    fn what_comes_after_its_deadline_is_late() {
        let sample = || Sample::under("deadlines: [{stage: certs, by: 35s}]");
        assert_eq!(changes(sample()), []);
        assert_eq!(changes(sample().delayed(20, 10)), [Change::Late { by: secs(35) }]);
    }

    fn audited(deadline: &str) -> Sample {
        Sample::with_objects(&format!("deadlines: [{{{deadline}, by: 10s}}]"))
            .changed(|run| run.evidence.push(Evidence::Audit))
    }

    #[test]
    fn a_deadline_that_matches_nothing_is_missed() {
        for deadline in ["workload: certs/controler", "release: certs/*", "stage: cert", "service: cert/*"] {
            assert_eq!(changes(audited(deadline)), [Change::Late { by: secs(10) }], "{deadline}");
        }
    }

    #[test]
    fn a_workload_is_timed_by_its_readiness_and_not_by_its_creation() {
        let made = || audited("workload: certs/*").object("certs/controller", |it| it.at = Some(secs(5)));
        assert_eq!(made().detect(|case| untimed(case, |_| true)), ["workload certs/*"]);
        let ready = |at| changes(made().object("certs/controller", |it| it.ready_at = Some(secs(at))));
        assert_eq!((ready(9), ready(11)), (vec![], vec![Change::Late { by: secs(10) }]));
    }

    #[test]
    fn a_baseline_for_restarts_keeps_its_deadlines() {
        let sample =
            Sample::under("scope: restart\ndeadlines: [{serving: '*', by: 1s}, {stage: shop, by: 1h}]");
        assert_eq!(sample.detect(|case| untimed(case, |_| true)), ["stage shop"]);
        assert_eq!(changes(sample), [Change::Late { by: secs(1) }]);
    }

    #[test]
    fn what_is_missing_is_overdue_once_its_deadline_has_passed() {
        let by = |by| {
            Sample::under(&format!("deadlines: [{{service: certs/*, by: {by}s}}]"))
                .without(&["certs/webhook"])
        };
        assert_eq!(changes(by(600)), []);
        assert_eq!(
            changes(by(35)),
            [Change::Overdue { by: secs(35), awaited: Key::for_kind(Kind::Service, "certs/webhook") }]
        );
    }
}
