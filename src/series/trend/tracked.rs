//! For each milestone, object and problem of any run, when it appeared or disappeared, or whether it is flaky.

use std::ops::Range;

use hashbrown::HashMap;
use itertools::Itertools;

use super::history::{JudgedRun, RunEnding, RunHistory};
use super::presence::{PresencePattern, blocks, classify};
use crate::model::{Health, Object, Problem, ProblemKind};
use crate::series::contents::{GeneratedNames, RunContent, contents};

/// Something that a run has or lacks.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Tracked<'a> {
    RunContent(RunContent<'a>),
    /// An object that is not ready at the end, or has failed.
    Unwell(RunContent<'a>),
    Problem(ProblemKind, &'a str),
    Failure,
}

impl Tracked<'_> {
    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::RunContent(content) | Self::Unwell(content) => Some(&content.subject),
            Self::Problem(_, subject) => Some(subject),
            Self::Failure => None,
        }
    }

    /// A key that is equal for two subjects if the same runs could show them.
    fn category(&self) -> Tracked<'static> {
        match self {
            Self::RunContent(content) => Tracked::RunContent(content.category()),
            Self::Unwell(content) => Tracked::Unwell(content.category()),
            Self::Problem(kind, _) => Tracked::Problem(*kind, ""),
            Self::Failure => Tracked::Failure,
        }
    }

    fn could_show_in(&self, history: &RunHistory<'_>, judged: &JudgedRun<'_>) -> bool {
        let is_whole = judged.ending == RunEnding::Complete;
        match self {
            Self::RunContent(content) => is_whole && content.could_show_in(judged.run, history.scope),
            Self::Unwell(_) => is_whole && judged.run.objects.iter().any(|object| object.health.is_some()),
            Self::Problem(..) => is_whole,
            Self::Failure => true,
        }
    }
}

/// One subject's appearance, disappearance or flakiness. The numbers are indexes of runs.
pub(super) struct PresenceChange<'a> {
    pub tracked: Tracked<'a>,
    pub presence: PresencePattern,
    pub having: Vec<Range<usize>>,
    pub lacking: Vec<Range<usize>>,
}

impl PresenceChange<'_> {
    pub fn content(&self) -> Option<&RunContent<'_>> {
        match &self.tracked {
            Tracked::RunContent(content) => Some(content),
            _ => None,
        }
    }
}

pub(super) fn presence_changes<'a>(history: &RunHistory<'a>) -> Vec<PresenceChange<'a>> {
    // For each category, the runs whose sources could show it. The other runs are ignored.
    let mut showing_by_category: HashMap<Tracked<'_>, Vec<usize>> = HashMap::new();
    let mut changes = Vec::new();
    for (tracked, runs) in runs_that_have(history).into_iter().sorted() {
        let find_showing =
            || history.runs.iter().positions(|judged| tracked.could_show_in(history, judged)).collect();
        let showing = &*showing_by_category.entry(tracked.category()).or_insert_with(find_showing);
        if runs == *showing {
            continue;
        }
        // Positions count only the runs in `showing`.
        let (present, absent): (Vec<usize>, Vec<usize>) =
            (0..showing.len()).partition(|&position| runs.binary_search(&showing[position]).is_ok());
        let run_ranges = |positions: &[usize]| {
            blocks(positions)
                .into_iter()
                .map(|block| showing[block.start]..showing[block.end - 1] + 1)
                .collect()
        };
        changes.extend(classify(&present, showing.len()).into_iter().map(|presence| PresenceChange {
            tracked: tracked.clone(),
            presence: presence.map(|position| showing[position]),
            having: run_ranges(&present),
            lacking: run_ranges(&absent),
        }));
    }
    changes
}

/// The indexes of the runs that have each subject, in order and without duplicates.
fn runs_that_have<'a>(history: &RunHistory<'a>) -> HashMap<Tracked<'a>, Vec<usize>> {
    let names = GeneratedNames::from_runs(history.runs.iter().map(|judged| judged.run));
    let mut seen: HashMap<Tracked<'a>, Vec<usize>> = HashMap::new();
    for (index, judged) in history.runs.iter().enumerate() {
        for tracked in tracked_in(history, judged, &names) {
            let runs = seen.entry(tracked).or_default();
            runs.extend((runs.last() != Some(&index)).then_some(index));
        }
    }
    seen
}

fn tracked_in<'a>(
    history: &RunHistory<'a>,
    judged: &JudgedRun<'a>,
    names: &GeneratedNames,
) -> impl Iterator<Item = Tracked<'a>> {
    let run = judged.run;
    let is_excused = |problem: &Problem| {
        let given = history.baseline.as_ref().filter(|_| history.has_given_baseline);
        given.is_some_and(|baseline| baseline.known_problems.iter().any(|known| known.describes(problem)))
    };
    let problems =
        run.problems.iter().filter(move |problem| problem.kind != ProblemKind::Fatal && !is_excused(problem));
    let is_unwell = |object: &&Object| object.health.as_ref().is_some_and(Health::is_broken);
    contents(run, names)
        .map(Tracked::RunContent)
        .chain(
            run.objects
                .iter()
                .filter(is_unwell)
                .map(|object| Tracked::Unwell(RunContent::object(object, names))),
        )
        .chain(problems.map(|problem| Tracked::Problem(problem.kind, &problem.subject)))
        .chain((judged.ending != RunEnding::Complete).then_some(Tracked::Failure))
}
