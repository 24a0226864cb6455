//! Divides what every run has into stages.
//!
//! Healthy runs race, so a boundary stands only where all that is before it precedes all that is
//! after it, in every run. Neighbours of one component are then joined, unless both are long waits.

use std::collections::HashMap;
use std::time::Duration;

use itertools::Itertools;

use crate::baseline::{Entry, Stage};
use crate::kubernetes::{Component, group_of, resource_group};
use crate::model::generated::generalise;
use crate::model::thresholds::{LONG_WAIT, STAGE_GAP};
use crate::model::{Components, Kind, Takes};

/// A long-lived log could have a stage for every service. The last one takes all the rest.
const MOST_STAGES: usize = 200;
const FIRST_STAGE: &str = "api-server";
/// The apiserver makes this service itself, so its stage is always called `core services`.
const KUBERNETES_SERVICE: &str = "default/kubernetes";

/// Something that every run has, with its time in each.
pub(super) struct Required<'a> {
    pub entry: Entry<'a>,
    pub times: Vec<Duration>,
}

impl Required<'_> {
    /// The sum of its times, which sorts as their mean does but needs no rounding.
    fn total(&self) -> Duration {
        self.times.iter().sum()
    }
}

/// The items that will become one stage.
struct LearnedSpan<'a> {
    items: Vec<&'a Required<'a>>,
    components: Vec<Component>,
    /// In each run, when the stage before it ended.
    from: Vec<Duration>,
    to: Vec<Duration>,
}

impl<'a> LearnedSpan<'a> {
    /// The entries, with the one that names the stage first. The order of a stage's components differs from run to
    /// run, so the first in the alphabet is taken.
    fn entries_by_precedence(&self, components: &Components) -> Vec<Entry<'a>> {
        let precedence = |item: &&&Required<'_>| {
            let component = components.name_of(item.entry.kind, item.entry.subject);
            (item.entry.subject != KUBERNETES_SERVICE, component.to_lowercase())
        };
        self.items.iter().sorted_by_cached_key(precedence).map(|item| item.entry).collect()
    }

    fn times(&self) -> impl Iterator<Item = Duration> {
        self.from.iter().zip(&self.to).map(|(from, to)| to.saturating_sub(*from))
    }

    fn is_long(&self) -> bool {
        self.times().sum::<Duration>() > LONG_WAIT * self.to.len() as u32
    }

    fn continues_in(&self, next: &Self) -> bool {
        let is_within = |part: &Self, whole: &Self| {
            let [only] = &part.components[..] else { return false };
            whole.components.iter().any(|component| component.is_related(only))
        };
        (is_within(next, self) || is_within(self, next)) && !(self.is_long() && next.is_long())
    }

    fn join(&mut self, next: Self) {
        self.items.extend(next.items);
        self.components = Component::first_few(self.components.drain(..).chain(next.components)).0;
        self.to = next.to;
    }
}

/// `served` has the time at which each run began to serve.
pub(super) fn divide(required: &[Required<'_>], served: &[Duration], components: &Components) -> Vec<Stage> {
    let mut stages = vec![Stage {
        name: FIRST_STAGE.to_owned(),
        takes: served
            .iter()
            .copied()
            .filter(|served| !served.is_zero())
            .map(Takes::around)
            .reduce(Takes::union),
        ..Stage::default()
    }];
    let mut begins = vec![Duration::ZERO];
    for span in spans(required, served, components) {
        let mut stage = Stage {
            name: stage_name(&span.entries_by_precedence(components), &stages, components),
            takes: span.times().map(Takes::around).reduce(Takes::union),
            ..Stage::default()
        };
        let entries = span.items.iter().map(|item| item.entry);
        entries.sorted_by_key(|entry| entry.subject).for_each(|entry| stage.lists.push(entry));
        stages.push(stage);
        begins.push(span.items[0].total());
    }

    let stage_of_group = stage_of_each_group(&stages);
    for item in required.iter().filter(|item| !item.entry.kind.is_timed()) {
        let begun =
            || (begins.partition_point(|&begin| begin <= item.total()) - 1).max(1).min(stages.len() - 1);
        let index = if item.entry.kind == Kind::Api {
            0
        } else {
            stage_of_group.get(resource_group(item.entry.subject)).copied().unwrap_or_else(begun)
        };
        stages[index].lists.push(item.entry);
    }
    stages
}

/// The timed items in order, split wherever every run pauses between two components.
fn spans<'a>(
    required: &'a [Required<'a>],
    served: &[Duration],
    components: &Components,
) -> Vec<LearnedSpan<'a>> {
    let timed = required.iter().filter(|item| item.entry.kind.is_timed());
    let timed = timed.sorted_by_key(|item| (item.total(), item.entry.subject)).collect_vec();

    // For each position, each run's earliest time from there on.
    let mut earliest = vec![vec![Duration::MAX; served.len()]];
    for item in timed.iter().rev() {
        earliest.push(earliest[earliest.len() - 1].iter().zip(&item.times).map(|(a, b)| *a.min(b)).collect());
    }
    earliest.reverse();

    let mut spans: Vec<LearnedSpan<'a>> = Vec::new();
    let mut latest = served.to_vec();
    let mut first = 0;
    for (at, item) in timed.iter().enumerate() {
        latest.iter_mut().zip(&item.times).for_each(|(latest, time)| *latest = *time.max(latest));
        let pauses =
            || latest.iter().zip(&earliest[at + 1]).all(|(before, after)| *before + STAGE_GAP <= *after);
        if at + 1 < timed.len() && (spans.len() + 2 >= MOST_STAGES || !pauses()) {
            continue;
        }
        let items = timed[first..=at].to_vec();
        let own =
            items.iter().filter_map(|item| components.component_of(item.entry.kind, item.entry.subject));
        let span = LearnedSpan {
            components: Component::first_few(own).0,
            items,
            from: spans.last().map_or(served, |before| &before.to).to_vec(),
            to: latest.clone(),
        };
        match spans.last_mut().filter(|before| before.continues_in(&span)) {
            Some(before) => before.join(span),
            None => spans.push(span),
        }
        first = at + 1;
    }
    spans
}

/// The stage that first installs each group, which is where its resources are listed.
pub(crate) fn stage_of_each_group(stages: &[Stage]) -> HashMap<String, usize> {
    let groups = stages.iter().enumerate().rev().flat_map(|(index, stage)| {
        stage
            .lists
            .entries()
            .filter(|entry| entry.kind.is_group())
            .map(move |served| (group_of(served.subject).to_owned(), index))
    });
    groups.collect()
}

/// Names a stage after the component of its first entry, and apart from the other stages. The rest of its
/// components are left out of the name, because which of them fall into one stage depends on the runs' timing.
pub(crate) fn stage_name(entries: &[Entry<'_>], others: &[Stage], components: &Components) -> String {
    let is_free = |name: &String| others.iter().all(|stage| stage.name != *name);
    stage_names(entries[0], entries, components).find(is_free).unwrap_or_default()
}

/// The names of a stage that is called after `first`, the best first and without end: `shop`, `shop (CRDs)`,
/// `shop 2` and so on.
pub(crate) fn stage_names(
    first: Entry<'_>,
    entries: &[Entry<'_>],
    components: &Components,
) -> impl Iterator<Item = String> + use<> {
    let component = components.name_of(first.kind, first.subject);
    let is_own = |entry: &Entry<'_>| components.name_of(entry.kind, entry.subject) == component;
    let own = entries.iter().copied().filter(is_own).collect_vec();
    // A namespace such as `smoke-f78pl` has another name in every run.
    let name = generalise(&component).unwrap_or(component);
    let detailed = format!("{name} ({})", detail(&own, &name));
    [name.clone(), detailed].into_iter().chain((2..).map(move |number| format!("{name} {number}")))
}

/// What sets a stage apart from an earlier one of its component.
fn detail<'a>(entries: &[Entry<'a>], component: &str) -> &'a str {
    match entries {
        _ if entries.iter().any(|entry| entry.kind != Kind::Service) => "CRDs",
        [only] => {
            let name = only.subject.rsplit('/').next().unwrap_or(only.subject);
            match name.strip_prefix(&component.to_lowercase().replace(' ', "-")) {
                Some("") => "service",
                rest => rest.and_then(|rest| rest.strip_prefix('-')).unwrap_or(name),
            }
        }
        _ => "services",
    }
}
