//! Findings about milestones, objects, problems and failures that appeared, disappeared or are flaky.

use std::ops::Range;

use itertools::Itertools;

use super::finding::TrendType;
use super::history::RunHistory;
use super::presence::{PresencePattern, blocks};
use super::tracked::{PresenceChange, Tracked, presence_changes};
use super::{Picture, TrendFinding, values};
use crate::kubernetes::title;
use crate::model::{KUBERNETES, ObjectId, ProblemKind, Severity, Topic, words};

const MOST_NAMES: usize = 12;
const MOST_CAUSES: usize = 3;

pub(super) fn findings(history: &RunHistory<'_>) -> Vec<TrendFinding> {
    let (listed, problems): (Vec<_>, Vec<_>) =
        presence_changes(history).into_iter().partition(|event| event.content().is_some());
    let (flaky, lasting): (Vec<_>, Vec<_>) =
        listed.iter().partition(|event| matches!(event.presence, PresencePattern::Flaky { .. }));

    let mut findings = values::findings(history);
    let component = |event: &PresenceChange<'_>| {
        event.content().map(|content| history.component(content.kind, &content.subject))
    };
    let by_run_and_component =
        lasting.into_iter().into_group_map_by(|event| (event.presence.first(), component(event)));
    for ((first, component), events) in by_run_and_component {
        let component = component.unwrap_or_default();
        // If the component's version changed in the same run, these changes become part of that finding.
        match findings.iter_mut().find(|change| change.first == first && change.what == component) {
            Some(change) => {
                change.evidence.extend(lines(&events));
                change.milestones.extend(subjects(&events));
            }
            None => findings.push(presence_finding(history, component, &events)),
        }
    }
    let together = flaky.into_iter().into_group_map_by(|event| &event.having);
    findings.extend(together.values().map(|events| flaky_together(history, events)));
    findings.extend(problems.iter().map(|event| problem_finding(history, event)));
    findings.sort_by(|a, b| (a.first, &a.summary, &a.milestones).cmp(&(b.first, &b.summary, &b.milestones)));
    findings
}

fn subjects(events: &[&PresenceChange<'_>]) -> Vec<String> {
    events.iter().filter_map(|event| event.tracked.subject()).unique().map(str::to_owned).collect()
}

/// `new service a, b`: a line for each kind and direction.
fn lines(events: &[&PresenceChange<'_>]) -> Vec<String> {
    let label = |event: &&PresenceChange<'_>| {
        let noun = event.content().map_or("", |content| content.kind.noun());
        match event.presence {
            PresencePattern::Appeared(_) => format!("new {noun}"),
            PresencePattern::Disappeared(_) => format!("no more {noun}"),
            PresencePattern::Flaky { .. } => noun.to_owned(),
        }
    };
    let by_label =
        events.iter().copied().into_group_map_by(label).into_iter().sorted_by(|a, b| a.0.cmp(&b.0));
    by_label
        .map(|(label, events)| format!("{label} {}", words::some(subjects(&events), MOST_NAMES)))
        .collect()
}

/// The name of a finding: the subject without its namespace if there is only one, and otherwise the component.
fn short_name(events: &[&PresenceChange<'_>], component: String) -> String {
    let has_namespace =
        events[0].content().is_some_and(|content| content.kind.group(&content.subject).is_none());
    match &subjects(events)[..] {
        [only] if has_namespace => only.rsplit('/').next().unwrap_or(only).to_owned(),
        [only] => only.clone(),
        _ => component,
    }
}

fn presence_finding(
    history: &RunHistory<'_>,
    component: String,
    events: &[&PresenceChange<'_>],
) -> TrendFinding {
    let first = events[0].presence.first();
    let (kind, picture) = match events.iter().map(|event| &event.presence).all_equal_value() {
        Ok(PresencePattern::Appeared(_)) => (TrendType::Appeared, Picture::New(events[0].having.clone())),
        Ok(_) => (TrendType::Disappeared, Picture::Bad(events[0].lacking.clone())),
        Err(_) => (TrendType::Changed, Picture::New(blocks(&[first]))),
    };
    let what = short_name(events, component);
    TrendFinding {
        milestones: subjects(events),
        evidence: lines(events),
        ..TrendFinding::new(history, kind, first, [what, format!("{kind} {}", history.when(first))], picture)
    }
}

/// One finding for the flaky subjects that appear in exactly the same runs, since they probably have one cause.
fn flaky_together(history: &RunHistory<'_>, events: &[&PresenceChange<'_>]) -> TrendFinding {
    let contents = events.iter().filter_map(|event| event.content());
    let name =
        title(contents.filter_map(|content| history.components.component_of(content.kind, &content.subject)));
    let name = if name.is_empty() { KUBERNETES.to_owned() } else { name };
    let (headline, picture) = match events[0].presence {
        PresencePattern::Flaky { having, of, .. } if having * 2 >= of => (
            format!("flaky: absent in {}", words::count(of - having, "run")),
            Picture::Bad(events[0].lacking.clone()),
        ),
        _ => (
            format!("flaky: only in {}", words::count(runs_in(&events[0].having), "run")),
            Picture::New(events[0].having.clone()),
        ),
    };
    TrendFinding {
        milestones: subjects(events),
        evidence: lines(events),
        ..TrendFinding::new(
            history,
            TrendType::Flaky,
            events[0].presence.first(),
            [short_name(events, name), headline],
            picture,
        )
    }
}

fn runs_in(blocks: &[Range<usize>]) -> usize {
    blocks.iter().map(Range::len).sum()
}

/// The finding for a problem, an object that is not well, or failed runs.
fn problem_finding(history: &RunHistory<'_>, event: &PresenceChange<'_>) -> TrendFinding {
    let (kind, first, headline) = match event.presence {
        PresencePattern::Appeared(first) => {
            (TrendType::Appeared, first, format!("began {}", history.when(first)))
        }
        PresencePattern::Disappeared(first) => {
            (TrendType::Disappeared, first, format!("ended {}", history.when(first)))
        }
        PresencePattern::Flaky { having, .. } => {
            (TrendType::Flaky, event.having[0].start, format!("flaky: in {}", words::count(having, "run")))
        }
    };
    let runs = event.having.iter().flat_map(|block| &history.runs[block.clone()]);
    let (what, causes): (_, Vec<String>) = match &event.tracked {
        &Tracked::Problem(kind, subject) => {
            let problems = runs.flat_map(|judged| &judged.run.problems);
            let own = problems.filter(|problem| problem.kind == kind && problem.subject == subject);
            let what = if kind == ProblemKind::Other {
                "an unknown error".to_owned()
            } else {
                format!("{} {subject}", Topic::Problem(kind))
            };
            (what, own.map(|problem| problem.cause.clone()).collect())
        }
        Tracked::Unwell(content) => {
            let healths = runs.filter_map(|judged| {
                judged.run.object(&ObjectId::parse(content.kind, &content.subject))?.health.as_ref()
            });
            (format!("unready {}", content.subject), healths.map(ToString::to_string).collect())
        }
        _ => (
            "failed runs".to_owned(),
            runs.filter_map(|judged| Some(judged.cause()?.summary.clone())).collect(),
        ),
    };
    TrendFinding {
        severity: if kind == TrendType::Disappeared { Severity::Info } else { Severity::Warning },
        milestones: subjects(&[event]),
        evidence: causes.into_iter().filter(|cause| !cause.is_empty()).unique().take(MOST_CAUSES).collect(),
        brief: format!("{what} {}", if kind == TrendType::Appeared { "began" } else { "ended" }),
        ..TrendFinding::new(history, kind, first, [what, headline], Picture::Bad(event.having.clone()))
    }
}
