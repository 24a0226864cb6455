//! Rows about order, slowness and deadlines.

use std::time::Duration;

use super::problems;
use super::sentence::{NAMED, Wording};
use crate::compare::case::Case;
use crate::compare::explain::Row;
use crate::kubernetes::Release;
use crate::model::{Change, Finding, Sighting, Takes, Wait};
use crate::words;

pub(super) fn stages(case: &Case<'_>, stages: &[usize]) -> String {
    words::some(stages.iter().map(|&stage| case.stage_title(stage)), NAMED)
}

/// Where a stage usually is, and where it is now.
pub(super) fn sides(is_early: bool) -> (&'static str, &'static str) {
    if is_early { ("after", "before") } else { ("before", "after") }
}

pub(super) fn came(finding: &Finding) -> String {
    finding.at.map_or("never".to_owned(), |at| format!("at {}", words::offset(at)))
}

pub(super) fn order<'a>(case: &Case<'_>, row: &Row<'a>, passed: &[usize], is_early: bool) -> Wording<'a> {
    let (usual, now) = sides(is_early);
    Wording::new(format!(
        "{} came {now} {}",
        stages(case, row.heads[0].stage.as_slice()),
        stages(case, passed)
    ))
    .said(usual, now)
    .names(&row.heads)
}

pub(super) fn slow<'a>(
    case: &Case<'_>,
    row: &Row<'a>,
    wait: &Wait,
    usual: Takes,
    took: Duration,
) -> Wording<'a> {
    let summary = slow_summary(wait, &words::time(excess(wait, usual, took)));
    let advice = "many stages are slow at once, so look at what they share: the hosts, the network, the registry, etcd's disk";
    Wording {
        // All that the log has happened during the whole.
        evidence: if *wait == Wait::Whole { Vec::new() } else { meanwhile(case, row.heads[0]) },
        ..Wording::new(summary)
            .versus(usual, words::time(took))
            .names(&row.heads)
            .advice((*wait == Wait::Whole).then_some(advice))
    }
}

/// No run had every stage at its slowest, so the whole is set against the middle.
pub(super) fn excess(wait: &Wait, usual: Takes, took: Duration) -> Duration {
    took.saturating_sub(if *wait == Wait::Whole { usual.middle() } else { usual.max })
}

pub(super) fn slow_summary(wait: &Wait, longer: &str) -> String {
    format!("{wait} took {longer} longer than {}", if *wait == Wait::Whole { "usual" } else { "it ever did" })
}

pub(super) fn late<'a>(case: &Case<'_>, row: &Row<'a>, by: Duration) -> Wording<'a> {
    let names = words::some(row.heads.iter().map(|head| head.subject()), 2);
    let summary =
        format!("{names} missed {}", if row.heads.len() == 1 { "its deadline" } else { "their deadlines" });
    let slow = row.effects.iter().filter(|effect| matches!(effect.change, Change::Slow { .. }));
    Wording {
        evidence: slow.clone().flat_map(|slow| meanwhile(case, slow)).collect(),
        stage: slow.filter_map(|slow| slow.stage).next_back(),
        ..Wording::new(summary)
            .versus(format!("by {}", words::offset(by)), came(row.heads[0]))
            .names(&row.heads)
    }
}

pub(super) fn overdue(finding: &Finding) -> Option<String> {
    let Change::Overdue { by, .. } = finding.change else { return None };
    Some(format!("the deadline for {}, {}, has passed", finding.subject(), words::offset(by)))
}

/// What the log shows in a slow stage's time.
fn meanwhile(case: &Case<'_>, slow: &Finding) -> Vec<String> {
    let (&Change::Slow { from, took, .. }, Some(run)) = (&slow.change, case.run) else { return Vec::new() };
    let to = from + took;
    let problems = run.problems.iter().chain(&run.etcd_waits).filter_map(|problem| {
        let count = Sighting::count_within(&problem.sightings, from, to);
        (count > 0)
            .then(|| format!("meanwhile {}, {}", problems::describe(problem), words::count(count, "time")))
    });
    let mut evidence: Vec<String> = problems.take(NAMED).collect();
    evidence.extend(match Sighting::count_within(&run.slow_requests.sightings, from, to) {
        0 if !evidence.is_empty() => None,
        0 if run.release().is_some_and(Release::logs_traces) => {
            Some("the log shows no error or slow request then, so look outside the apiserver".to_owned())
        }
        0 => Some("the log shows no error then; from 1.31, slow requests are logged only at -v=2".to_owned()),
        count => Some(format!("meanwhile the apiserver traced {}", words::count(count, "slow request"))),
    });
    evidence
}
