//! Each finding as an item under its row.

use super::sentence::Wording;
use super::{objects, problems, time};
use crate::compare::case::Case;
use crate::compare::report::Item;
use crate::compare::rows::Row;
use crate::model::{
    Cause, Change, Finding, InfoReason, Kind, Milestone, Problem, ProblemKind, Recovery, Topic, words,
};

pub(super) fn list(case: &Case<'_>, row: &Row<'_>, wording: &Wording<'_>) -> Vec<Item> {
    // `stopped-early` has no item of its own. Its items are the things that never came.
    let is_stop = matches!(row.heads[0].change, Change::StoppedEarly { .. });
    let heads = row.heads.iter().map(|&head| (head, false));
    let effects = row.effects.iter().map(|&effect| (effect, !(is_stop && effect.lacks(Kind::is_timed))));
    let folds_gaps = !many_missing(row).is_empty();
    let folds_errors = problems::has_many_effects(row);
    let mut items = Vec::new();
    for (finding, effect) in heads.chain(effects) {
        let Some((expected, actual)) = values(case, finding) else { continue };
        let change = finding.deviation_type();
        items.push(Item {
            kind: finding.key.topic,
            subject: finding.subject().to_owned(),
            field: finding.field_change().map(|change| change.field.to_string()),
            expected,
            actual,
            short_change: finding.field_change().and_then(objects::short_change),
            pointer: finding.place.as_ref().into(),
            change,
            effect,
            is_in_summary: finding.not_checked().is_some()
                || wording.covered.is_some_and(|summarized| std::ptr::eq(summarized, finding)),
            is_verbose_only: (folds_gaps && finding.change == Change::Missing)
                || (folds_errors && effect && finding.problem().is_some())
                || repeats_summary(row, finding)
                || finding.outage().is_some_and(|outage| outage.recovery != Recovery::CameBack),
        });
        items.extend(moved_in_time(finding).iter().filter(|_| !effect).map(|milestone| Item {
            kind: Topic::Milestone(milestone.kind),
            subject: milestone.subject.clone(),
            field: None,
            expected: None,
            actual: None,
            short_change: None,
            pointer: Some(&milestone.place).into(),
            change,
            effect: true,
            is_in_summary: false,
            is_verbose_only: false,
        }));
    }
    items
}

/// What is missing for this row's cause, if that is too much to list by name.
pub(super) fn many_missing<'a>(row: &Row<'a>) -> Vec<&'a Finding> {
    const FEW: usize = 8;
    let gaps: Vec<_> =
        row.effects.iter().copied().filter(|effect| effect.change == Change::Missing).collect();
    if gaps.len() > FEW && gaps.iter().any(|gap| gap.lacks(Kind::is_timed)) { gaps } else { Vec::new() }
}

/// Whether a problem adds nothing to the one that the summary describes.
fn repeats_summary(row: &Row<'_>, finding: &Finding) -> bool {
    let head = row.heads[0];
    let summarized =
        head.outage().map_or(head.problem().into_iter().collect(), |outage| Vec::from_iter(&outage.reasons));
    let is_brief = |problem: &Problem| {
        problem.kind == ProblemKind::Other && problem.callee.is_none() && !problem.persists()
    };
    let is_like = |own: &Problem, summarized: &Problem| {
        own.masked_cause == summarized.masked_cause
            || own.class == Cause::RequestTimeout
            || (own.callee.is_some() && own.callee == summarized.callee)
    };
    let is_listing = head.problem().is_some_and(is_brief);
    !is_listing
        && finding.problem().is_some_and(|own| summarized.iter().any(|summarized| is_like(own, summarized)))
}

fn moved_in_time(finding: &Finding) -> &[Milestone] {
    match &finding.change {
        Change::Slow { late: milestones, .. } | Change::Order { involved: milestones, .. } => milestones,
        _ => &[],
    }
}

/// What the baseline has and what the run has, if the finding is listed at all.
fn values(case: &Case<'_>, finding: &Finding) -> Option<(Option<String>, Option<String>)> {
    fn both(old: impl ToString, new: impl ToString) -> (Option<String>, Option<String>) {
        (Some(old.to_string()), Some(new.to_string()))
    }
    fn only_new(new: impl ToString) -> (Option<String>, Option<String>) {
        (None, Some(new.to_string()))
    }

    let subject = finding.subject();
    Some(match &finding.change {
        Change::StoppedEarly { .. } | Change::Overdue { .. } => return None,
        _ if finding.info_reason == Some(InfoReason::Placeholder) => return None,
        Change::Object(change) => objects::values(finding, change, case),
        Change::NotChecked(it) if it.why.is_incomplete_log() => (None, None),
        Change::NotChecked(_) => return None,
        Change::NeverServed(_) => only_new("never served"),
        Change::Restart(_) => match finding.at {
            Some(at) => only_new(format!("started again at {}", words::offset(at))),
            None => only_new("died"),
        },
        Change::Missing | Change::ByDefault { is_added: false } => (Some(subject.to_owned()), None),
        Change::Unexpected | Change::ByDefault { is_added: true } => only_new(subject),
        Change::Renamed { to, .. } => both(subject, to),
        Change::Replaced { old, new } => both(old, new),
        Change::Moved { old, new } => both(old, new),
        Change::Disagreed { lacking } => only_new(format!("not on {}", lacking.join(", "))),
        Change::Problem(problem) => {
            // An unknown error's subject is masked, so it is shown in full.
            let error = problems::shortened(if problem.kind == ProblemKind::Other {
                &problem.message
            } else {
                &problem.cause
            });
            only_new(if problem.count > 1 { format!("{error}, {} times", problem.count) } else { error })
        }
        Change::NotRestarted { planned, found } => both(planned, found),
        Change::Count { usual, found, .. } => both(usual, found),
        Change::Order { passed, is_early, .. } => {
            let ((usual, now), others) =
                (time::usual_and_actual_order(*is_early), time::stages(case, passed));
            both(format!("{usual} {others}"), format!("{now} {others}"))
        }
        Change::Slow { usual, took, .. } => both(usual, words::time(*took)),
        Change::Late { by } => both(format!("by {}", words::offset(*by)), time::arrival(finding)),
    })
}
