//! What `bootdiff explain` tells, as data: why a run took as long as it did, or what happened to one object.

mod subject;

use std::cmp::Reverse;
use std::time::Duration;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::subject::Story;
use crate::baseline::Baseline;
use crate::error::Error;
use crate::model::{
    Components, Link, ObjectId, Phase, Place, Run, Startup, Takes, UsualStartup, optional_seconds, seconds,
    words,
};

/// What `explain` found.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Explanations {
    /// The version of this format.
    pub schema: u32,
    pub runs: Vec<Explanation>,
}

/// One run. All times are in seconds, and count from its beginning.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Explanation {
    pub name: String,
    /// From the end of the bring-up back to its start, each step after the one below it. Empty with a subject.
    pub chain: Vec<Step>,
    /// What came up beside the chain, the longest first. Empty with a subject.
    pub others: Vec<StartupStep>,
    /// The objects that the subject matches.
    pub objects: Vec<Story>,
    /// What the run cannot show.
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub(crate) enum Step {
    /// Something came up.
    Startup(Box<StartupStep>),
    /// Nothing was installed, and nothing that was waited for came up.
    Idle {
        #[serde(serialize_with = "seconds")]
        #[schemars(with = "f64")]
        from: Duration,
        #[serde(serialize_with = "seconds")]
        #[schemars(with = "f64")]
        to: Duration,
    },
}

/// How a workload, a Job, a node or a custom resource came up.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct StartupStep {
    #[serde(flatten)]
    pub id: ObjectId,
    pub component: String,
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub created: Duration,
    /// When it was ready; for a Job, complete.
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub ready: Duration,
    /// From the beginning of its first phase until then.
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub took: Duration,
    /// The object may have been ready earlier too, since a dump has only a condition's last change.
    pub at_the_latest: bool,
    /// The baseline's range for `took`, as `2.0s..4.0s`.
    pub usual: Option<Takes>,
    /// In order, for the pods that were ready last.
    pub phases: Vec<PhaseStep>,
    /// Where its readiness is recorded.
    #[serde(flatten)]
    pub place: Place,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct PhaseStep {
    pub phase: Phase,
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub from: Duration,
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    pub took: Duration,
    /// The longest time that the baseline has for this phase, if that is 10 s or more.
    #[serde(serialize_with = "optional_seconds")]
    #[schemars(with = "Option<f64>")]
    pub usual: Option<Duration>,
    /// The phase in words, with its image or container.
    pub summary: String,
    pub pod: Option<String>,
    /// The warning that lasted longest in it.
    pub warning: Option<String>,
    /// This is the phase that took the time: the longest, or with a baseline the one most beyond its usual time.
    pub is_main: bool,
}

struct Explainer<'a> {
    run: &'a Run,
    baseline: Option<&'a Baseline>,
    components: Components,
}

impl Explanations {
    /// A subject must match something in at least one run.
    pub fn new(runs: &[Run], baseline: Option<&Baseline>, subject: Option<&str>) -> Result<Self, Error> {
        if let Some(run) = runs.iter().find(|run| run.startups.histories.is_empty()) {
            let cause =
                "it shows no object's times; `explain` needs an audit log, or a dump with pods and events";
            return Err(Error::unfit(&run.name, cause));
        }
        let explain = |run| {
            let mut components = Components::from_runs([run]);
            baseline.into_iter().for_each(|baseline| baseline.name_components(&mut components));
            Explainer { run, baseline, components }.explain(subject)
        };
        let explained = runs.iter().map(explain).collect_vec();
        match subject {
            Some(subject) if explained.iter().all(|run| run.objects.is_empty()) => {
                Err(subject::unmatched(runs, subject))
            }
            _ => Ok(Self { schema: 1, runs: explained }),
        }
    }
}

impl Explainer<'_> {
    fn explain(&self, subject: Option<&str>) -> Explanation {
        let startups = &self.run.startups;
        let chain = if subject.is_some() { Vec::new() } else { startups.critical_chain() };
        let on_chain: hashbrown::HashSet<_> =
            chain.iter().filter_map(Link::startup).map(|it| &it.id).collect();
        let others = startups.all.iter().filter(|it| subject.is_none() && !on_chain.contains(&it.id));
        Explanation {
            name: self.run.name.clone(),
            chain: self.steps(&chain),
            others: others
                .sorted_by_key(|it| (!it.is_exact, Reverse(it.took())))
                .map(|it| self.step(it))
                .collect(),
            objects: subject.map(|subject| self.stories(subject)).unwrap_or_default(),
            notes: self.notes(),
        }
    }

    fn steps(&self, chain: &[Link<'_>]) -> Vec<Step> {
        let step = |link: &Link<'_>| match *link {
            Link::Startup(startup) => Step::Startup(self.step(startup).into()),
            Link::Idle { from, to } => Step::Idle { from, to },
        };
        chain.iter().map(step).collect()
    }

    fn step(&self, startup: &Startup) -> StartupStep {
        let usual = self.baseline.and_then(|baseline| baseline.startups.get(&startup.name));
        let usual_time =
            |phase| usual.map(|usual: &UsualStartup| usual.time_in(phase)).filter(|it| !it.is_zero());
        let main = startup.main_span(|phase| usual_time(phase).unwrap_or_default());
        let phases = startup.spans.iter().map(|span| PhaseStep {
            phase: span.phase,
            from: span.from,
            took: span.took(),
            usual: usual_time(span.phase),
            summary: span.to_string(),
            pod: span.pod.as_deref().map(str::to_owned),
            warning: span.warning.clone(),
            is_main: main == Some(span),
        });
        StartupStep {
            id: startup.id.clone(),
            component: startup.component(&self.components),
            created: startup.created,
            ready: startup.ready,
            took: startup.took(),
            at_the_latest: !startup.is_exact,
            usual: usual.map(|usual| usual.takes),
            phases: phases.collect(),
            place: startup.place.clone(),
        }
    }

    fn notes(&self) -> Vec<String> {
        let startups = &self.run.startups;
        let unwell = self.run.all_objects().filter(|it| it.health.as_ref().is_some_and(|it| !it.is_well()));
        let unwell = unwell.map(|object| &object.id).collect_vec();
        let has_events = startups.histories.values().any(|history| history.has_events());
        let missing = match startups.too_old {
            Some(age) => Some(format!(
                "the cluster is at least {} old, so its dump has no timeline of the bring-up; dump it sooner, or add its audit log",
                words::time(age)
            )),
            None if startups.exact().next().is_none() => Some(
                "there is no timeline, since no source shows a pod or a node becoming ready in this run"
                    .to_owned(),
            ),
            None if !has_events => {
                Some("no source has events, so image pulls count as creating containers".to_owned())
            }
            None => None,
        };
        let unready = (!unwell.is_empty()).then(|| {
            format!("the chain shows only what became ready; not well at the end: {}", words::some(unwell, 5))
        });
        missing
            .into_iter()
            .chain(unready)
            .chain(self.run.sources.damage.iter().map(ToString::to_string))
            .collect()
    }
}
