//! Puts a row of findings into words. No code parses these sentences.

mod across_runs;
mod advice;
mod configuration;
mod denials;
mod inventory;
mod items;
mod not_checked;
mod objects;
mod problems;
mod process;
mod run_notes;
mod sentence;
mod time;

pub(super) use run_notes::{against, notes};

use self::sentence::Wording;
use super::case::Case;
use super::policy::can_be_waived;
use super::report::Deviation;
use super::rows::Row;
use crate::model::{Change, DeviationType, Kind, Severity, Topic};

pub(super) fn deviation(case: &Case<'_>, row: &Row<'_>) -> Deviation {
    let (head, severity) = (row.heads[0], row.severity());
    let mut wording = describe(case, row);
    denials::add_failed_write(case, row, &mut wording);
    wording.evidence.extend(row.effects.iter().flat_map(|effect| time::overdue(case, effect)));
    wording.evidence.extend(objects::behind_denial(case, row));
    wording.evidence.splice(..0, inventory::absent(case, head, &items::many_missing(row)));
    let waiver =
        head.waiver.filter(|_| severity == Severity::Info).map(|index| &case.baseline.waivers[index]);
    let items = items::list(case, row, &wording);
    let logged = items.iter().map(|item| &item.pointer).find(|pointer| pointer.line.is_some());
    let stage = wording.stage.or(head.stage);
    let origin = case.baseline.origin(row.heads.iter().map(|head| &head.key), stage);
    // A layered baseline has several files, so the row says which one asks for it.
    let names_its_layer = case.baseline.origins.is_layered
        && !matches!(head.deviation_type(), DeviationType::Unexpected | DeviationType::Problem)
        && head.key.topic != Topic::Process;
    wording.evidence.extend(
        origin
            .filter(|_| names_its_layer)
            .map(|origin| format!("asked for in {}:{}", origin.file, origin.line)),
    );

    // `--follow` stops waiting for a row that has an error which cannot go away.
    let has_final_error =
        row.findings().any(|finding| !finding.is_pending && finding.severity == Severity::Error);
    let awaits = row.findings().any(|finding| finding.is_pending && finding.severity > Severity::Info);
    let kind = wording.kind.unwrap_or(head.deviation_type());
    let pointer = wording.pointer.or(logged.cloned()).unwrap_or_default();
    Deviation {
        id: id(kind, row),
        kind,
        severity,
        summary: wording.summary,
        expected: wording.expected,
        found: wording.found,
        clock: pointer.at.and_then(|at| case.run?.clock_at(at)),
        record: pointer.excerpt.clone(),
        shares_line: case.shares_line(&pointer),
        pointer,
        stage: stage.map(|stage| case.stage_title(stage).to_owned()),
        baseline_file: origin.map(|origin| origin.file.clone()),
        baseline_line: origin.map(|origin| origin.line),
        evidence: wording.evidence,
        advice: wording.advice.filter(|_| severity > Severity::Info),
        waived: waiver.map(|waiver| match waiver.until {
            Some(until) => format!("{} (until {until})", waiver.reason),
            None => waiver.reason.clone(),
        }),
        items,
        findings: row.findings().cloned().collect(),
        heads: row.heads.len(),
        summary_has_values: wording.summary_has_values,
        is_waivable: severity > Severity::Info
            && case.baseline.path().is_some()
            && case.run.is_some()
            && row.heads.iter().all(|head| can_be_waived(head)),
        pending: awaits && !has_final_error,
    }
}

/// As `missing:service:shop/web`. Of several heads it names the first in the alphabet, since their order varies.
fn id(kind: DeviationType, row: &Row<'_>) -> String {
    let head = row.heads.iter().min_by_key(|head| &head.key).unwrap_or(&row.heads[0]);
    let mut parts = vec![kind.to_string(), head.key.topic.to_string(), head.subject().to_owned()];
    parts.extend(head.outage().and_then(|outage| outage.member.clone()));
    if let Some(problem) = head.problem() {
        parts.extend(problem.failing.map(|failing| failing.to_string()));
        parts.push(problem.callee.map_or(problem.class.to_string(), |callee| callee.to_string()));
    }
    parts.join(":")
}

fn describe<'a>(case: &Case<'_>, row: &Row<'a>) -> Wording<'a> {
    let head = row.heads[0];
    let is_configured = matches!(head.kind(), Some(Kind::Api | Kind::Admission));
    match &head.change {
        Change::NeverServed(outage) => process::never_served(case, row, outage),
        Change::Restart(outage) => process::restart(row, outage),
        Change::NotRestarted { planned, found } => process::not_restarted(case, row, *planned, *found),
        Change::NotChecked(not_checked) => not_checked::row(case, not_checked),
        Change::StoppedEarly { reached } => inventory::stopped_early(case, row, *reached),
        Change::Missing | Change::Unexpected if head.waiver.is_some() => inventory::waived(case, row),
        Change::Missing if is_configured => configuration::missing(case, row),
        Change::Unexpected if is_configured => configuration::unexpected(case, row),
        Change::Missing => inventory::missing(case, row),
        Change::Unexpected => inventory::unexpected(case, row),
        Change::Renamed { to, is_generated } => inventory::renamed(case, row, to, *is_generated),
        Change::Replaced { old, new } => match head.key.topic {
            Topic::Milestone(Kind::Version) => configuration::version(case, row, old, new),
            Topic::Process => Wording::new(format!("the planned restarts are now {new}, and were {old}"))
                .values_in_summary(old, new)
                .covers(&row.heads),
            Topic::Gates => configuration::feature_gates(row, old, new),
            _ => configuration::addresses(row),
        },
        Change::Object(change) => objects::object(case, row, change),
        Change::ByDefault { .. } => configuration::other_defaults(case),
        Change::Moved { .. } => configuration::plugin_order(row),
        Change::Disagreed { .. } => configuration::members(case, row),
        Change::Problem(problem) => problems::problem(case, row, problem),
        Change::Count { .. } => inventory::count(row),
        Change::Order { passed, is_early, .. } => time::order(case, row, passed, *is_early),
        Change::Slow { wait, usual, took, .. } => time::slow(case, row, wait, *usual, *took),
        Change::Late { by } | Change::Overdue { by, .. } => time::late(case, row, *by),
    }
}
