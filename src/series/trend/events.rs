//! Each thing that some run of a history has, with when it came, went or was flaky.

use std::ops::Range;

use hashbrown::HashMap;
use itertools::Itertools;

use super::history::{Night, RunEnding, RunHistory};
use super::presence::{PresencePattern, blocks, classify};
use crate::model::{Health, Object, Problem, ProblemKind};
use crate::series::contents::{GeneratedNames, RunContent, contents};

/// Something that a run has or lacks.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Thing<'a> {
    RunContent(RunContent<'a>),
    /// An object that is not ready at the end, or has failed.
    Unwell(RunContent<'a>),
    Problem(ProblemKind, &'a str),
    Failure,
}

impl Thing<'_> {
    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::RunContent(content) | Self::Unwell(content) => Some(&content.subject),
            Self::Problem(_, subject) => Some(subject),
            Self::Failure => None,
        }
    }

    /// A key that is equal for two things if the same runs could show them.
    fn sort(&self) -> Thing<'static> {
        match self {
            Self::RunContent(content) => Thing::RunContent(content.sort()),
            Self::Unwell(content) => Thing::Unwell(content.sort()),
            Self::Problem(kind, _) => Thing::Problem(*kind, ""),
            Self::Failure => Thing::Failure,
        }
    }

    fn could_show_in(&self, history: &RunHistory<'_>, night: &Night<'_>) -> bool {
        let is_whole = night.ending == RunEnding::Whole;
        match self {
            Self::RunContent(content) => is_whole && content.could_show_in(night.run, history.scope),
            Self::Unwell(_) => is_whole && night.run.objects.iter().any(|object| object.health.is_some()),
            Self::Problem(..) => is_whole,
            Self::Failure => true,
        }
    }
}

/// One thing's coming, going or flakiness. Its numbers are indexes of runs.
pub(super) struct PresenceChange<'a> {
    pub thing: Thing<'a>,
    pub presence: PresencePattern,
    pub having: Vec<Range<usize>>,
    pub lacking: Vec<Range<usize>>,
}

impl PresenceChange<'_> {
    pub fn content(&self) -> Option<&RunContent<'_>> {
        match &self.thing {
            Thing::RunContent(content) => Some(content),
            _ => None,
        }
    }
}

pub(super) fn events<'a>(history: &RunHistory<'a>) -> Vec<PresenceChange<'a>> {
    // For each sort of thing, the runs that could show it. The other runs are ignored.
    let mut able: HashMap<Thing<'_>, Vec<usize>> = HashMap::new();
    let mut events = Vec::new();
    for (thing, runs) in sightings(history).into_iter().sorted() {
        let could_show =
            || history.nights.iter().positions(|night| thing.could_show_in(history, night)).collect();
        let able = &*able.entry(thing.sort()).or_insert_with(could_show);
        if runs == *able {
            continue;
        }
        let having = runs.iter().filter_map(|run| able.binary_search(run).ok()).collect_vec();
        let in_runs =
            |block: Range<usize>| (!block.is_empty()).then(|| able[block.start]..able[block.end - 1] + 1);
        let edges = blocks(&having).into_iter().flat_map(|block| [block.start, block.end]);
        let gaps = [0].into_iter().chain(edges).chain([able.len()]).tuples().map(|(start, end)| start..end);
        events.extend(classify(&having, able.len()).into_iter().map(|presence| PresenceChange {
            thing: thing.clone(),
            presence: presence.map(|position| able[position]),
            having: blocks(&having).into_iter().filter_map(in_runs).collect(),
            lacking: gaps.clone().filter_map(in_runs).collect(),
        }));
    }
    events
}

/// The runs that have each thing, in order and once each.
fn sightings<'a>(history: &RunHistory<'a>) -> HashMap<Thing<'a>, Vec<usize>> {
    let names = GeneratedNames::from_runs(history.nights.iter().map(|night| night.run));
    let mut seen: HashMap<Thing<'a>, Vec<usize>> = HashMap::new();
    for (index, night) in history.nights.iter().enumerate() {
        for thing in things(history, night, &names) {
            let runs = seen.entry(thing).or_default();
            runs.extend((runs.last() != Some(&index)).then_some(index));
        }
    }
    seen
}

fn things<'a>(
    history: &RunHistory<'a>,
    night: &Night<'a>,
    names: &GeneratedNames,
) -> impl Iterator<Item = Thing<'a>> {
    let run = night.run;
    let is_excused = |problem: &Problem| {
        let given = history.baseline.as_ref().filter(|_| history.has_given_baseline);
        given.is_some_and(|baseline| baseline.known_problems.iter().any(|known| known.describes(problem)))
    };
    let problems =
        run.problems.iter().filter(move |problem| problem.kind != ProblemKind::Fatal && !is_excused(problem));
    let is_unwell = |object: &&Object| object.health.as_ref().is_some_and(Health::is_broken);
    contents(run, names)
        .map(Thing::RunContent)
        .chain(
            run.objects
                .iter()
                .filter(is_unwell)
                .map(|object| Thing::Unwell(RunContent::object(object, names))),
        )
        .chain(problems.map(|problem| Thing::Problem(problem.kind, &problem.subject)))
        .chain((night.ending != RunEnding::Whole).then_some(Thing::Failure))
}
