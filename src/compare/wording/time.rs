//! Rows about order, slowness and deadlines.

use std::path::Path;
use std::time::Duration;

use itertools::Itertools;

use super::problems;
use super::sentence::{NAMED, Wording, deadline_name};
use crate::compare::case::Case;
use crate::compare::rows::Row;
use crate::kubernetes::Release;
use crate::model::thresholds::STARTUP_MARGIN;
use crate::model::{Change, Evidence, Finding, Holdup, Sighting, SlowStartup, Takes, Wait, words};

pub(super) fn stages(case: &Case<'_>, stages: &[usize]) -> String {
    words::some(stages.iter().map(|&stage| case.stage_in_words(stage)), NAMED)
}

pub(super) fn usual_and_actual_order(is_early: bool) -> (&'static str, &'static str) {
    if is_early { ("after", "before") } else { ("before", "after") }
}

pub(super) fn arrival(finding: &Finding) -> String {
    finding.at.map_or("never".to_owned(), |at| format!("at {}", words::offset(at)))
}

pub(super) fn order<'a>(case: &Case<'_>, row: &Row<'a>, passed: &[usize], is_early: bool) -> Wording<'a> {
    let (usual, now) = usual_and_actual_order(is_early);
    Wording::new(format!(
        "{} came {now} {}",
        stages(case, row.heads[0].stage.as_slice()),
        stages(case, passed)
    ))
    .values_in_summary(usual, now)
    .covers(&row.heads)
}

pub(super) fn slow<'a>(
    case: &Case<'_>,
    row: &Row<'a>,
    wait: &Wait,
    usual: Takes,
    took: Duration,
) -> Wording<'a> {
    let (head, delay) = (row.heads[0], slow_summary(wait, &words::time(excess(wait, usual, took))));
    let wording = match (holdup(head), wait) {
        // No evidence is listed, since it would be everything in the log.
        (_, Wait::Whole) => Wording::new(delay).advice(Some(
            "many stages are slow at once, so look at what they share: the hosts, the network, the registry, etcd's disk",
        )),
        (None, _) => Wording { evidence: meanwhile(case, head), ..Wording::new(delay) },
        (Some(holdup), _) => {
            let summary = match (holdup, wait) {
                (Holdup::Idle(_), Wait::Between(_, next) | Wait::Before(next)) => format!("{holdup} before {next}"),
                _ => holdup.to_string(),
            };
            let is_its_own = holdup.slow_startup().is_some_and(|it| *wait == Wait::Ready(it.startup.id.to_string()));
            let evidence = (!is_its_own).then_some(delay).into_iter().chain(meanwhile(case, head)).collect();
            Wording { evidence, ..Wording::new(summary) }.advice(explain_command(case, holdup))
        }
    };
    wording.values(usual, words::time(took)).covers(&row.heads)
}

fn holdup(finding: &Finding) -> Option<&Holdup> {
    if let Change::Slow { holdup, .. } = &finding.change { holdup.as_ref() } else { None }
}

fn explain_command(case: &Case<'_>, holdup: &Holdup) -> Option<String> {
    let paths = &case.run?.sources.paths;
    let folder = paths.iter().map(|path| Path::new(path).parent()?.to_str()).all_equal_value().ok().flatten();
    let run = match (&paths[..], folder) {
        ([path], _) if path != "-" => words::shell_path(path),
        ([_, _, ..], Some(folder)) if !folder.is_empty() => words::shell_path(folder),
        _ => "RUN".to_owned(),
    };
    Some(match holdup.slow_startup() {
        Some(slow) => {
            format!("`bootdiff explain {run} {}` shows its events", words::shell(&slow.startup.id.path()))
        }
        None => format!("`bootdiff explain {run}` shows what came before and after"),
    })
}

fn about_startup(slow: &SlowStartup) -> impl Iterator<Item = String> {
    let pod = slow.span.pod.as_ref().map(|pod| format!("pod {pod}"));
    let detail = pod.iter().chain(&slow.span.warning).join(": ");
    let followers = slow
        .followers
        .iter()
        .map(|it| format!("after it, {} was ready at {}", it.id, words::offset(it.ready)));
    (!detail.is_empty()).then_some(detail).into_iter().chain(followers)
}

/// The other startups that were slow in this time, and had no row because of it.
fn also_slow(case: &Case<'_>, named: Option<&SlowStartup>, from: Duration, to: Duration) -> Option<String> {
    let is_named =
        |id| named.is_some_and(|it| it.followers.iter().chain([&it.startup]).any(|it| it.id == id));
    let during = case.run?.startups.exact().filter(|it| it.began() < to && from < it.ready);
    let known = during.filter(|it| case.baseline.startups.contains_key(&it.name));
    let slow =
        known.filter(|it| it.excess(&case.baseline.startups) >= STARTUP_MARGIN && !is_named(it.id.clone()));
    let slow = slow.map(|it| format!("{} ({})", it.id, words::time(it.took()))).collect_vec();
    (!slow.is_empty()).then(|| format!("also slow meanwhile: {}", words::some(slow, NAMED)))
}

/// How much longer than usual a wait took. The whole bring-up is compared with the middle of its range, since no
/// golden run was slowest in every stage.
pub(super) fn excess(wait: &Wait, usual: Takes, took: Duration) -> Duration {
    took.saturating_sub(if *wait == Wait::Whole { usual.middle() } else { usual.max })
}

pub(super) fn slow_summary(wait: &Wait, longer: &str) -> String {
    format!("{wait} took {longer} longer than {}", if *wait == Wait::Whole { "usual" } else { "it ever did" })
}

pub(super) fn late<'a>(case: &Case<'_>, row: &Row<'a>, by: Duration) -> Wording<'a> {
    let names = words::some(row.heads.iter().map(|head| deadline_name(case, head.subject())), 2);
    let summary =
        format!("{names} missed {}", if row.heads.len() == 1 { "its deadline" } else { "their deadlines" });
    let slow = row.effects.iter().filter(|effect| matches!(effect.change, Change::Slow { .. }));
    Wording {
        evidence: slow
            .clone()
            .flat_map(|slow| holdup(slow).map(Holdup::to_string).into_iter().chain(meanwhile(case, slow)))
            .collect(),
        stage: slow.filter_map(|slow| slow.stage).next_back(),
        ..Wording::new(summary)
            .values(format!("by {}", words::offset(by)), arrival(row.heads[0]))
            .covers(&row.heads)
    }
}

pub(super) fn overdue(case: &Case<'_>, finding: &Finding) -> Option<String> {
    let Change::Overdue { by, .. } = finding.change else { return None };
    Some(format!(
        "the deadline for {}, {}, has passed",
        deadline_name(case, finding.subject()),
        words::offset(by)
    ))
}

/// What the objects and the log show in a slow wait's time.
fn meanwhile(case: &Case<'_>, slow: &Finding) -> Vec<String> {
    let (&Change::Slow { from, took, .. }, Some(run)) = (&slow.change, case.run) else { return Vec::new() };
    let to = from + took;
    let problems = run.problems.iter().chain(&run.apiservers.etcd_waits).filter_map(|problem| {
        let count = Sighting::count_within(&problem.sightings, from, to);
        (count > 0)
            .then(|| format!("meanwhile {}, {}", problems::describe(problem), words::count(count, "time")))
    });
    let slow_startup = holdup(slow).and_then(Holdup::slow_startup);
    let mut evidence = slow_startup.into_iter().flat_map(about_startup).collect_vec();
    if let Some(Holdup::Idle(_)) = holdup(slow) {
        evidence.push(
            "nothing was created then, so it may have waited for something outside the cluster".to_owned(),
        );
    }
    evidence.extend(also_slow(case, slow_startup, from, to).into_iter().chain(problems.take(NAMED)));
    evidence.extend(match Sighting::count_within(&run.slow_requests.sightings, from, to) {
        0 if !evidence.is_empty() || slow_startup.is_some() || run.evidence == [Evidence::Objects] => None,
        0 if run.release().is_some_and(Release::logs_traces) => {
            Some("the log shows no error or slow request then, so look outside the apiserver".to_owned())
        }
        0 => Some("the log shows no error then; from 1.31, slow requests are logged only at -v=2".to_owned()),
        count => Some(format!("meanwhile the apiserver traced {}", words::count(count, "slow request"))),
    });
    evidence
}
