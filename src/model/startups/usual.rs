//! What a baseline keeps of its runs' startups.

use std::collections::BTreeMap;
use std::time::Duration;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Startups;
use super::startup::{Phase, Startup};
use crate::model::Takes;
use crate::model::thresholds::LONG_PHASE;
use crate::model::values::Time;

/// By [`Startup::name`].
pub(crate) type UsualStartups = BTreeMap<String, UsualStartup>;

/// How a workload, a Job, a custom resource or the nodes of a role usually come up.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct UsualStartup {
    /// When it is created, counted from the beginning of the run.
    pub created: Takes,
    /// How long it takes to become ready.
    pub takes: Takes,
    /// The longest time in each phase that can take 10 s or more.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub phases: BTreeMap<Phase, Time>,
}

impl UsualStartup {
    pub fn new(startup: &Startup) -> Self {
        let times = startup.spans.iter().map(|span| (span.phase, startup.time_in(span.phase)));
        let long = times.filter(|(_, time)| *time >= LONG_PHASE);
        Self {
            created: whole_seconds(startup.created),
            takes: whole_seconds(startup.took()),
            phases: long.map(|(phase, time)| (phase, Time(whole_seconds(time).max))).collect(),
        }
    }

    pub fn widen(&mut self, other: &Self) {
        self.created = self.created.union(other.created);
        self.takes = self.takes.union(other.takes);
        for (phase, time) in &other.phases {
            self.phases.insert(*phase, Time(self.time_in(*phase).max(time.0)));
        }
    }

    /// Zero for a phase that was always short.
    pub fn time_in(&self, phase: Phase) -> Duration {
        self.phases.get(&phase).map_or(Duration::ZERO, |time| time.0)
    }

    /// The ranges of the startups that all runs have. A run that shows no startup at all does not count.
    pub fn learn<'a>(runs: impl IntoIterator<Item = &'a Startups>) -> UsualStartups {
        let runs = runs.into_iter().filter(|run| !run.all.is_empty()).collect_vec();
        let names = runs.iter().flat_map(|run| run.exact().map(|startup| &startup.name).unique()).counts();
        let mut usual = UsualStartups::new();
        for startup in runs.iter().flat_map(|run| run.exact()).filter(|it| names[&it.name] == runs.len()) {
            let own = Self::new(startup);
            usual.entry(startup.name.clone()).and_modify(|usual| usual.widen(&own)).or_insert(own);
        }
        usual
    }
}

/// Objects have their times in whole seconds.
fn whole_seconds(time: Duration) -> Takes {
    let time = Duration::from_secs((time + Duration::from_millis(500)).as_secs());
    Takes { min: time, max: time }
}
