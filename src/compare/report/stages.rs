//! A run's stages and problems, with their times.

use std::time::Duration;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::compare::case::Case;
use crate::kubernetes::title;
use crate::model::{Kind, Scope, Sighting, Takes, Topic, optional_seconds, seconds};

/// One of the baseline's stages, or an install that it does not list.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub(crate) struct StageReport {
    /// What the baseline calls it.
    pub name: String,
    /// How much of it happened.
    pub state: StageState,
    /// When the stage before it ended.
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub from: Duration,
    /// From then to its last milestone.
    #[serde(serialize_with = "optional_seconds")]
    #[schemars(with = "Option<f64>")]
    pub took: Option<Duration>,
    /// The baseline's time for it, as `2.4s..4.1s`.
    pub takes: Option<Takes>,
    /// The shortest and the longest of `takes`, in seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    takes_seconds: Option<[f64; 2]>,
    /// What it still lacks.
    #[serde(skip)]
    pub awaits: Vec<String>,
}

/// How much of a stage happened.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum StageState {
    /// All of it.
    Complete,
    /// Some of it.
    Partial,
    /// None of it.
    Missing,
    /// The log cannot show it, or the scope leaves it out.
    Unjudged,
    /// The stage is not in the baseline.
    Unexpected,
}

/// A problem, or the slow requests, to mark on a time axis.
#[derive(Debug, Clone)]
pub(crate) struct Incident {
    /// `None` for slow requests.
    pub problem: Option<String>,
    /// The baseline excuses it.
    pub is_known: bool,
    pub sightings: Vec<Sighting>,
}

/// The baseline's stages, and then each install that it does not list.
pub(in crate::compare) fn stages(case: &Case<'_>) -> Vec<StageReport> {
    let mut stages = (0..case.baseline.stages.len()).map(|index| listed(case, index)).collect_vec();
    let extras = case.aligned.timed_extras().collect_vec();
    stages.extend(extras.chunk_by(|a, b| case.components().is_one_install(a, b)).map(|install| {
        StageReport {
            name: title(
                install.iter().filter_map(|extra| case.components().component_of(extra.kind, &extra.subject)),
            ),
            state: StageState::Unexpected,
            from: install[0].at,
            took: Some(install[install.len() - 1].at - install[0].at),
            takes: None,
            takes_seconds: None,
            awaits: Vec::new(),
        }
    }));
    stages
}

fn listed(case: &Case<'_>, index: usize) -> StageReport {
    let (stage, span, from) =
        (&case.baseline.stages[index], case.aligned.spans[index], case.aligned.begins(index));
    let gaps = case
        .aligned
        .gaps
        .iter()
        .filter(|gap| gap.stage == index)
        .sorted_by_key(|gap| !gap.kind.is_timed())
        .collect_vec();
    // A restart replays the components at once, so only its own time compares.
    let takes = stage.takes.filter(|_| index == 0 || case.scope == Scope::Full);
    let is_short = gaps.iter().any(|gap| gap.kind != Kind::Resource);
    StageReport {
        name: case.stage_title(index).to_owned(),
        state: match span {
            Some(_) if is_short => StageState::Partial,
            Some(_) => StageState::Complete,
            None if is_short || index == 0 => StageState::Missing,
            None if stage.lists.entries().any(|entry| entry.kind.is_timed()) => StageState::Unjudged,
            None => StageState::Complete,
        },
        from,
        took: span.map(|span| span.last.at.saturating_sub(from)),
        takes,
        takes_seconds: takes.map(|takes| [takes.min, takes.max].map(|time| time.as_millis() as f64 / 1e3)),
        awaits: gaps.iter().map(|gap| format!("{} {}", gap.kind.noun(), gap.subject)).collect(),
    }
}

pub(in crate::compare) fn incidents(case: &Case<'_>) -> Vec<Incident> {
    let Some(run) = case.run else { return Vec::new() };
    let problems = run.problems.iter().map(|problem| Incident {
        problem: Some(format!("{} {}: {}", Topic::Problem(problem.kind), problem.subject, problem.cause)),
        is_known: case.baseline.known_problems.iter().any(|known| known.excuses(problem)),
        sightings: problem.sightings.clone(),
    });
    let slow = &run.slow_requests;
    let slow = (slow.count > 0).then(|| Incident {
        problem: None,
        is_known: false,
        sightings: slow.sightings.clone(),
    });
    problems.chain(slow).collect()
}
