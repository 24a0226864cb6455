//! A resource's first write shows that an add-on really works. One that is missing or unexpected is
//! nearly always the effect of something with a row of its own.

use itertools::Itertools;

use super::Item;
use super::alignment::{Extra, Gap};
use super::judge::{Judge, Row};
use crate::baseline::{DeviationType, ENOUGH_RUNS, Severity};
use crate::kubernetes::{self, group_of, resource_group};
use crate::parse::Kind;
use crate::words;

pub(super) fn judge(judge: &mut Judge<'_>) {
    missing(judge);
    unexpected(judge);
}

fn has(row: &Row, test: impl Fn(Kind, &Item) -> bool) -> bool {
    row.deviation.items.iter().any(|item| item.milestone_kind().is_some_and(|kind| test(kind, item)))
}

fn is_about_group(row: &Row, group: &str, changes: &[DeviationType]) -> bool {
    has(row, |kind, item| {
        (kind.is_group() || kind == Kind::Api)
            && changes.contains(&item.change)
            && group_of(&item.subject) == group
    })
}

fn severity(judge: &Judge<'_>, gap: &Gap<'_>) -> Severity {
    let is_custom = !kubernetes::is_built_in(resource_group(gap.subject));
    if is_custom && judge.baseline.learned_from.is_none_or(|runs| runs >= ENOUGH_RUNS) {
        Severity::Error
    } else {
        Severity::Warning
    }
}

/// The row that best explains why a resource was never written.
fn cause_of(judge: &Judge<'_>, gap: &Gap<'_>) -> Option<usize> {
    let group = resource_group(gap.subject);
    let is_built_in = kubernetes::is_built_in(group);
    let lacks = |row: &Row, wanted: Kind, subject: Option<&str>| {
        has(row, |kind, item| {
            kind == wanted
                && item.change == DeviationType::Missing
                && subject.is_none_or(|subject| item.subject == subject)
        })
    };
    let (due, _) = judge.aligned.due(gap.stage);
    let tests: [&dyn Fn(&Row) -> bool; 6] = [
        // That plugin is what logs the first writes.
        &|row| lacks(row, Kind::Admission, Some("ResourceQuota")),
        &|row| {
            is_about_group(
                row,
                group,
                &[DeviationType::Missing, DeviationType::Changed, DeviationType::Count],
            )
        },
        &|row| row.stages.contains(&gap.stage),
        &|row| row.blocks.is_some_and(|(_, to)| to >= due),
        // Any add-on, API, plugin or release may be the first to write a built-in kind.
        &|row| is_built_in && !row.stages.is_empty(),
        &|row| {
            is_built_in
                && (lacks(row, Kind::Api, None)
                    || lacks(row, Kind::Admission, None)
                    || has(row, |kind, _| kind == Kind::Version))
        },
    ];
    tests.iter().find_map(|test| judge.rows.iter().position(test))
}

fn missing(judge: &mut Judge<'_>) {
    let mut alone = Vec::new();
    for gap in judge.aligned.take_gaps(|gap| gap.kind == Kind::Resource) {
        let Some(cause) = cause_of(judge, &gap) else {
            alone.push(gap);
            continue;
        };
        let own = severity(judge, &gap);
        let row = &mut judge.rows[cause];
        row.deviation.items.push(gap.item().into_effect());
        if row.deviation.waived.is_none() && row.deviation.severity < own {
            (row.deviation.severity, row.deviation.pending, row.is_fixed) = (own, true, false);
        }
    }
    let Some(worst) = alone.iter().max_by_key(|gap| (severity(judge, gap), std::cmp::Reverse(gap.stage)))
    else {
        return;
    };
    let severity = severity(judge, worst);
    let summary = format!("no {} were ever written", words::some(alone.iter().map(|gap| gap.subject), 3));
    let advice = worst
        .kind
        .addon(worst.subject)
        .map(|addon| format!("the CRDs of {} are there, so check that its pods run", addon.name()));
    let row = Row::new(DeviationType::Missing, severity, summary, Vec::new())
        .with_gaps(&alone, false)
        .versus("", "never")
        .advice(advice);
    judge.rows.push(
        row.after(judge.aligned.place_due(worst.stage)).stage(judge.stage_name(worst.stage)).pending(true),
    );
}

fn unexpected(judge: &mut Judge<'_>) {
    let extras = judge.aligned.take_extras(|extra| extra.kind == Kind::Resource);
    let mut alone = Vec::new();
    for (group, extras) in extras
        .into_iter()
        .into_group_map_by(|extra| resource_group(extra.subject))
        .into_iter()
        .sorted_by_key(|(group, _)| *group)
    {
        match judge
            .rows
            .iter_mut()
            .find(|row| is_about_group(row, group, &[DeviationType::Unexpected, DeviationType::Changed]))
        {
            Some(row) => row.deviation.items.extend(extras.iter().map(|extra| extra.item().into_effect())),
            None => alone.extend(extras),
        }
    }
    if !alone.is_empty() {
        let summary = format!("also written: {}", words::some(alone.iter().map(|extra| extra.subject), 3));
        judge.rows.push(Row::new(
            DeviationType::Unexpected,
            Severity::Info,
            summary,
            alone.iter().map(Extra::item).collect(),
        ));
    }
}
