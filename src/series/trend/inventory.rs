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
        presence_changes(history).into_iter().partition(|change| change.content().is_some());
    let (flaky, lasting): (Vec<_>, Vec<_>) =
        listed.iter().partition(|change| matches!(change.presence, PresencePattern::Flaky { .. }));

    let mut findings = values::findings(history);
    let component = |change: &PresenceChange<'_>| {
        change.content().map(|content| history.component(content.kind, &content.subject))
    };
    let by_run_and_component =
        lasting.into_iter().into_group_map_by(|change| (change.presence.first(), component(change)));
    for ((first, component), changes) in by_run_and_component {
        let component = component.unwrap_or_default();
        // If the component's version changed in the same run, these changes become part of that finding.
        match findings.iter_mut().find(|finding| finding.first == first && finding.what == component) {
            Some(finding) => {
                finding.evidence.extend(lines(&changes));
                finding.milestones.extend(subjects(&changes));
            }
            None => findings.push(presence_finding(history, component, &changes)),
        }
    }
    let together = flaky.into_iter().into_group_map_by(|change| &change.having);
    findings.extend(together.values().map(|changes| flaky_together(history, changes)));
    findings.extend(problems.iter().map(|change| problem_finding(history, change)));
    findings.sort_by(|a, b| (a.first, &a.summary, &a.milestones).cmp(&(b.first, &b.summary, &b.milestones)));
    findings
}

fn subjects(changes: &[&PresenceChange<'_>]) -> Vec<String> {
    changes.iter().filter_map(|change| change.tracked.subject()).unique().map(str::to_owned).collect()
}

/// `new service a, b`: a line for each kind and direction.
fn lines(changes: &[&PresenceChange<'_>]) -> Vec<String> {
    let label = |change: &&PresenceChange<'_>| {
        let noun = change.content().map_or("", |content| content.kind.noun());
        match change.presence {
            PresencePattern::Appeared(_) => format!("new {noun}"),
            PresencePattern::Disappeared(_) => format!("no more {noun}"),
            PresencePattern::Flaky { .. } => noun.to_owned(),
        }
    };
    let by_label =
        changes.iter().copied().into_group_map_by(label).into_iter().sorted_by(|a, b| a.0.cmp(&b.0));
    by_label
        .map(|(label, changes)| format!("{label} {}", words::some(subjects(&changes), MOST_NAMES)))
        .collect()
}

/// The name of a finding: the subject without its namespace if there is only one, and otherwise the component.
fn short_name(changes: &[&PresenceChange<'_>], component: String) -> String {
    let has_namespace =
        changes[0].content().is_some_and(|content| content.kind.group(&content.subject).is_none());
    match &subjects(changes)[..] {
        [only] if has_namespace => only.rsplit('/').next().unwrap_or(only).to_owned(),
        [only] => only.clone(),
        _ => component,
    }
}

fn presence_finding(
    history: &RunHistory<'_>,
    component: String,
    changes: &[&PresenceChange<'_>],
) -> TrendFinding {
    let first = changes[0].presence.first();
    let (kind, picture) = match changes.iter().map(|change| &change.presence).all_equal_value() {
        Ok(PresencePattern::Appeared(_)) => (TrendType::Appeared, Picture::New(changes[0].having.clone())),
        Ok(_) => (TrendType::Disappeared, Picture::Bad(changes[0].lacking.clone())),
        Err(_) => (TrendType::Changed, Picture::New(blocks(&[first]))),
    };
    let what = short_name(changes, component);
    TrendFinding {
        milestones: subjects(changes),
        evidence: lines(changes),
        ..TrendFinding::new(history, kind, first, [what, format!("{kind} {}", history.when(first))], picture)
    }
}

/// One finding for the flaky subjects that appear in exactly the same runs, since they probably have one cause.
fn flaky_together(history: &RunHistory<'_>, changes: &[&PresenceChange<'_>]) -> TrendFinding {
    let contents = changes.iter().filter_map(|change| change.content());
    let name =
        title(contents.filter_map(|content| history.components.component_of(content.kind, &content.subject)));
    let name = if name.is_empty() { KUBERNETES.to_owned() } else { name };
    let (headline, picture) = match changes[0].presence {
        PresencePattern::Flaky { having, of, .. } if having * 2 >= of => (
            format!("flaky: absent in {}", words::count(of - having, "run")),
            Picture::Bad(changes[0].lacking.clone()),
        ),
        _ => (
            format!("flaky: only in {}", words::count(runs_in(&changes[0].having), "run")),
            Picture::New(changes[0].having.clone()),
        ),
    };
    TrendFinding {
        milestones: subjects(changes),
        evidence: lines(changes),
        ..TrendFinding::new(
            history,
            TrendType::Flaky,
            changes[0].presence.first(),
            [short_name(changes, name), headline],
            picture,
        )
    }
}

fn runs_in(blocks: &[Range<usize>]) -> usize {
    blocks.iter().map(Range::len).sum()
}

/// The finding for a problem, an object that is not well, or failed runs.
fn problem_finding(history: &RunHistory<'_>, change: &PresenceChange<'_>) -> TrendFinding {
    let (kind, first, headline) = match change.presence {
        PresencePattern::Appeared(first) => {
            (TrendType::Appeared, first, format!("began {}", history.when(first)))
        }
        PresencePattern::Disappeared(first) => {
            (TrendType::Disappeared, first, format!("ended {}", history.when(first)))
        }
        PresencePattern::Flaky { having, .. } => {
            (TrendType::Flaky, change.having[0].start, format!("flaky: in {}", words::count(having, "run")))
        }
    };
    let runs = change.having.iter().flat_map(|block| &history.runs[block.clone()]);
    let (what, causes): (_, Vec<String>) = match &change.tracked {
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
        milestones: subjects(&[change]),
        evidence: causes.into_iter().filter(|cause| !cause.is_empty()).unique().take(MOST_CAUSES).collect(),
        brief: format!("{what} {}", if kind == TrendType::Appeared { "began" } else { "ended" }),
        ..TrendFinding::new(history, kind, first, [what, headline], Picture::Bad(change.having.clone()))
    }
}
