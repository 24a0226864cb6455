//! One object's story: who wrote it, what happened to it and its pods, and what it came after.

use std::cmp::Reverse;
use std::time::Duration;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Explainer, StartupStep, Step};
use crate::error::Error;
use crate::model::pattern::matches;
use crate::model::thresholds::CLOCK_ERROR;
use crate::model::{
    Happening, History, Kind, Moment, ObjectId, ObjectKind, Place, Run, Write, seconds, words,
};

const NEAREST_NAMES: usize = 3;
const MOST_PODS: usize = 3;

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Story {
    #[serde(flatten)]
    pub id: ObjectId,
    /// How it came up, if it became ready.
    pub startup: Option<StartupStep>,
    /// The chain from it back to the start.
    pub after: Vec<Step>,
    /// The object's own, and those of the pods that were ready last or never, in order.
    pub moments: Vec<StoryMoment>,
}

/// A write, a change of a condition, or an event.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct StoryMoment {
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub at: Duration,
    /// When it last happened, which is `at` unless it was repeated.
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub last: Duration,
    /// The pod that it happened to, unless it was the object itself.
    pub pod: Option<String>,
    pub what: String,
    #[serde(flatten)]
    pub place: Place,
}

impl Explainer<'_> {
    /// Where a name is shared, as by a Deployment and its Service, only the workload or Job is shown.
    pub(super) fn stories(&self, subject: &str) -> Vec<Story> {
        let startups = &self.run.startups;
        let pattern = subject.to_lowercase();
        let named = known_ids(self.run).filter(|id| names(id).iter().any(|name| matches(&pattern, name)));
        let named =
            named.max_set_by_key(|id| id.kind.listed_as() == Kind::Workload || id.kind == ObjectKind::Job);
        let pods =
            startups.histories.iter().filter_map(|pod| Some((pod.1.owner.as_ref()?, pod))).into_group_map();
        let by_id: hashbrown::HashMap<_, _> = startups.all.iter().map(|it| (&it.id, it)).collect();
        let story = |id: &ObjectId| {
            let startup = by_id.get(id).copied();
            let is_timed = |pod: &ObjectId| {
                startup.is_some_and(|it| it.spans.iter().any(|span| span.pod.as_ref() == Some(&pod.name)))
            };
            let own_pods = pods
                .get(id)
                .into_iter()
                .flatten()
                .filter(|(id, pod)| is_timed(id) || pod.became("Ready").is_none());
            let own_pods = own_pods.sorted_by_key(|(id, _)| Reverse(is_timed(id))).take(MOST_PODS);
            let own = startups.histories.get(id).into_iter().flat_map(|history| moments(history, None));
            let all = own.chain(own_pods.flat_map(|(id, pod)| moments(pod, Some(&id.name))));
            Story {
                id: id.clone(),
                startup: startup.map(|startup| self.step(startup)),
                after: startup
                    .map(|startup| self.steps(&startups.chain_to(startup)[1..]))
                    .unwrap_or_default(),
                moments: all.sorted_by_key(|moment| moment.at).collect(),
            }
        };
        named.into_iter().map(story).collect()
    }
}

/// Writes of the status are left out, since the conditions say what they changed. So is what the
/// scheduler's events repeat.
fn moments<'a>(history: &'a History, pod: Option<&'a str>) -> impl Iterator<Item = StoryMoment> {
    let created = history.first(|what| matches!(what, Happening::Written { write: Write::Create, .. }));
    let is_listed = move |moment: &&Moment| match moment.what {
        Happening::Created => created.is_none(),
        Happening::Condition { ref name, .. } if &**name == "PodScheduled" => {
            history.event("Scheduled").is_none()
        }
        Happening::Written { write, .. } => write != Write::Status,
        _ => true,
    };
    // Other times are cut to whole seconds, and would seem to come before the request that created it.
    let not_before =
        created.map(|it| it.at).filter(|at| *at <= history.moments[0].at + CLOCK_ERROR).unwrap_or_default();
    let in_order =
        history.moments.iter().sorted_by_key(move |it| (it.at.max(not_before), Some(*it) != created));
    in_order.filter(is_listed).map(move |Moment { what, at, last, place }| StoryMoment {
        at: not_before.max(*at),
        last: not_before.max(*last),
        pod: pod.map(str::to_owned),
        what: what.to_string(),
        place: place.clone(),
    })
}

fn known_ids(run: &Run) -> impl Iterator<Item = &ObjectId> {
    let histories = &run.startups.histories;
    histories.keys().chain(run.startups.all.iter().map(|it| &it.id).filter(|id| !histories.contains_key(id)))
}

/// The ways to name an object, in lower case: as reports do, and as kubectl does.
fn names(id: &ObjectId) -> [String; 6] {
    let (kind, path, name) = (id.kind.to_string(), id.path(), &id.name);
    let kind = kind.split('.').next().unwrap_or_default();
    let listed = format!("{} {path}", id.kind.listed_as());
    [id.to_string(), listed, format!("{kind}/{path}"), format!("{kind}/{name}"), path, name.to_string()]
        .map(|name| name.to_lowercase())
}

pub(super) fn unmatched(runs: &[Run], subject: &str) -> Error {
    let wanted = subject.to_lowercase();
    let likeness = |id: &ObjectId| {
        let likeness = names(id).map(|name| strsim::normalized_damerau_levenshtein(&wanted, &name));
        likeness.into_iter().fold(0.0, f64::max) + if id.name.contains(&wanted) { 0.5 } else { 0.0 }
    };
    let ranked =
        runs.iter().flat_map(known_ids).map(|id| (likeness(id), id)).sorted_by(|a, b| b.0.total_cmp(&a.0));
    let nearest = ranked.map(|(_, id)| id.path()).unique().take(NEAREST_NAMES);
    let name = words::some(runs.iter().map(|run| &run.name), NEAREST_NAMES);
    Error::unfit(
        &name,
        format!("no object is named `{subject}`; the nearest names are {}", words::and(nearest)),
    )
}
