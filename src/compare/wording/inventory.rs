//! Rows about CRD groups, services and resources that came, went or were renamed.

use std::cmp::Reverse;

use itertools::Itertools;

use super::sentence::{
    NAMED, Wording, components, counts_by_kind, kind_and_name, log_or_window_ends, stage_or_components,
    subjects,
};
use crate::compare::case::Case;
use crate::compare::rows::{Row, looks_like_one_ha_member};
use crate::kubernetes::{group_of, last_part};
use crate::model::{Change, Finding, Kind, Takes, words};

pub(super) fn missing<'a>(case: &Case<'_>, row: &Row<'a>) -> Wording<'a> {
    let (gaps, stage) = (&row.heads[..], row.heads[0].stage.unwrap_or_default());
    if gaps[0].kind() == Some(Kind::Resource) {
        return unwritten(case, row);
    }
    if looks_like_one_ha_member(case, gaps) {
        let summary = format!(
            "{} of {} are missing, though every CRD group is there",
            counts_by_kind(gaps),
            components(case, gaps)
        );
        let advice = "this may be one of several apiservers, each of which logs only the writes that it served; \
                      if so, pass every member's log with --merge";
        return with_due_time(case, Wording::new(summary), stage).advice(Some(advice));
    }
    let has_some = gaps.iter().filter_map(|gap| case.component(gap)).any(|it| case.has_a_milestone_of(&it));
    let wording = match gaps {
        [only] if has_some || only.kind() == Some(Kind::Service) => {
            Wording::new(format!("{} is missing", kind_and_name(only))).covers(gaps)
        }
        _ if has_some => {
            Wording::new(format!("{} lacks {}", stage_or_components(case, gaps), counts_by_kind(gaps)))
        }
        _ if case.ends_before(stage) => Wording::new(format!(
            "{} before {} was due",
            log_or_window_ends(case),
            stage_or_components(case, gaps)
        )),
        _ => Wording::new(format!("{} was not installed", stage_or_components(case, gaps))),
    };
    with_due_time(case, wording, stage)
}

pub(super) fn stopped_early<'a>(case: &Case<'_>, row: &Row<'a>, reached: usize) -> Wording<'a> {
    let next = row.heads[0].stage.unwrap_or(reached);
    let is_within = row.effects.iter().any(|gap| gap.lacks(Kind::is_timed) && gap.stage == Some(reached));
    let point = if is_within { "in" } else { "after" };
    let (last, name) = (case.stage_in_words(reached), case.stage_in_words(next));
    let summary = match case.ends_before(next) {
        true => format!("{} {point} {last}, before {name} was due", log_or_window_ends(case)),
        false => format!("the bring-up stopped {point} {last}; {name} was next"),
    };
    let advice = match case.window() {
        Some(_) => "widen the window, or look at the installer's log for that step",
        None => "look at the installer's log for that step; or if the log was saved too early, save it again",
    };
    with_due_time(case, Wording::new(summary), next).advice(Some(advice))
}

/// Adds when a stage was due, and what became of the apiserver meanwhile.
fn with_due_time<'a>(case: &Case<'_>, mut wording: Wording<'a>, stage: usize) -> Wording<'a> {
    let mut times = case.baseline.stages[..=stage].iter().map(|stage| stage.takes);
    let usual_end = times.try_fold(Takes::default(), |sum, takes| Some(sum.plus(takes?)));
    if let Some(stopped) = case.stopped_at().filter(|_| case.aligned.due(stage).1 > case.found.end) {
        wording.evidence.push(format!("the apiserver was told to stop at {}", words::offset(stopped)));
    }
    let by = usual_end.map(|end| format!("by {}", words::offset(end.max)));
    let found = if case.ends_before(stage) {
        format!("{} at {}", log_or_window_ends(case), words::offset(case.now))
    } else if let Some(window) = case.window() {
        format!("not within the {} window", words::time(window))
    } else {
        "never".to_owned()
    };
    wording.expected(by).found(found).after(case.aligned.place_due(stage))
}

/// As `missing 3 CRD groups and 9 services of Cilium, MetalLB`, in place of a long list.
pub(super) fn absent(case: &Case<'_>, head: &Finding, gaps: &[&Finding]) -> Option<String> {
    const MOST: usize = 20;
    let timed = gaps.iter().copied().filter(|gap| gap.lacks(Kind::is_timed)).collect_vec();
    let names = timed.iter().filter_map(|gap| case.component(gap)).unique();
    let word = if head.not_checked().is_some() { "unseen" } else { "missing" };
    (!timed.is_empty()).then(|| format!("{word} {} of {}", counts_by_kind(&timed), words::some(names, MOST)))
}

fn unwritten<'a>(case: &Case<'_>, row: &Row<'a>) -> Wording<'a> {
    let worst =
        row.heads.iter().max_by_key(|gap| (gap.severity, Reverse(gap.stage))).unwrap_or(&row.heads[0]);
    let advice = case
        .component(worst)
        .map(|component| format!("the CRDs of {component} are there, so check that its pods run"));
    Wording::new(format!("no {} were ever written", subjects(&row.heads)))
        .covers(&row.heads)
        .found("never")
        .advice(advice)
        .stage(worst.stage)
        .after(worst.stage.and_then(|stage| case.aligned.place_due(stage)))
}

pub(super) fn unexpected<'a>(case: &Case<'_>, row: &Row<'a>) -> Wording<'a> {
    let extras = &row.heads[..];
    let at = format!("at {}", words::offset(extras[0].at.unwrap_or_default()));
    match extras {
        _ if extras[0].kind() == Some(Kind::Resource) => {
            Wording::new(format!("also written: {}", subjects(extras))).covers(extras)
        }
        _ if case.is_stock() => Wording::new(format!("add-ons: {}", components(case, extras))),
        [only] => {
            Wording::new(format!("{} is not in the baseline", kind_and_name(only))).covers(extras).found(at)
        }
        _ => Wording::new(format!("{} added {}", components(case, extras), counts_by_kind(extras))).found(at),
    }
}

pub(super) fn waived<'a>(case: &Case<'_>, row: &Row<'a>) -> Wording<'a> {
    let (heads, head) = (&row.heads[..], row.heads[0]);
    let name = match heads {
        [only] => kind_and_name(only),
        _ if heads.iter().filter_map(|head| head.kind()).any(Kind::is_timed) => components(case, heads),
        _ => subjects(heads),
    };
    let wording = match head.change {
        Change::Missing => Wording::new(format!("missing: {name}"))
            .after(head.stage.and_then(|stage| case.aligned.place_due(stage))),
        _ => Wording::new(format!("not in the baseline: {name}")),
    };
    wording.covers(heads)
}

pub(super) fn renamed<'a>(case: &Case<'_>, row: &Row<'a>, to: &str, is_generated: bool) -> Wording<'a> {
    let (heads, head) = (&row.heads[..], row.heads[0]);
    let from = head.subject();
    let (old, new) =
        if group_of(from) == group_of(to) { (last_part(from), last_part(to)) } else { (from, to) };
    let summary = match (head.kind(), heads.len()) {
        _ if is_generated => format!("the name of service {from} differs only in a generated part"),
        (Some(Kind::Service), 1) => format!("service {from} is now {new}"),
        (Some(Kind::Service), count) => {
            format!("{count} services of {} were renamed", components(case, heads))
        }
        (_, 1) => format!("{} moved to {new}", kind_and_name(head)),
        _ => format!(
            "{} moved to other versions",
            words::some(heads.iter().map(|head| group_of(head.subject())).dedup(), NAMED)
        ),
    };
    match heads.len() {
        1 if is_generated => Wording::new(summary).values(old, new).covers(heads),
        1 => Wording::new(summary).values_in_summary(old, new).covers(heads),
        _ => Wording::new(summary),
    }
}

pub(super) fn count<'a>(row: &Row<'a>) -> Wording<'a> {
    let counts = |finding: &&Finding| match finding.change {
        Change::Count { usual, found, .. } => Some((usual, found)),
        _ => None,
    };
    let counts = row.heads.iter().filter_map(counts).collect_vec();
    let is_reinstall =
        row.heads.iter().all(|head| matches!(head.change, Change::Count { is_reinstall: true, .. }));
    // Deleting n CRDs announces their group 2n − 1 more times.
    let is_deletion =
        counts.iter().all(|(usual, found)| usual.min > 1 && found + 1 == usual.min.saturating_mul(3));
    let guess = match counts.iter().map(|(usual, found)| *found > usual.max).all_equal_value() {
        _ if is_reinstall => "again, as when an add-on is removed and reinstalled",
        _ if is_deletion => "more often, exactly as when all the CRDs are deleted again",
        Ok(true) => "more often, as when a CRD is added, edited or deleted",
        Ok(false) => "less often, as when a CRD is missing",
        Err(_) => "more or less often, as when a CRD moves between versions",
    };
    let verb = if counts.len() == 1 { "was" } else { "were" };
    let wording = Wording::new(format!("{} {verb} announced {guess}", subjects(&row.heads)))
        .covers(&row.heads)
        .advice(Some("the log does not name CRDs; compare `kubectl get crd` on both clusters"));
    match counts[..] {
        [(usual, found)] => wording.values(usual, found),
        _ => wording,
    }
}
