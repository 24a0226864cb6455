//! An event with its times on the run's clock, from which a milestone or a problem is made.

use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;

use crate::evidence::log::clock::Clock;
use crate::evidence::log::example::Example;
use crate::evidence::log::messages::diagnosis;
use crate::evidence::log::messages::event::{Call, Event};
use crate::evidence::log::sightings::Sightings;
use crate::evidence::log::summary::EventKey;
use crate::input::Stamp;
use crate::model::{Callee, Cause, Failing, Kind, Milestone, Place, Problem, ProblemKind, Sighting};

/// The Go files in which post-start hooks log why they must try again.
const HOOK_SOURCES: [&str; 6] = [
    "repair.go",
    "repairip.go",
    "storage_rbac.go",
    "storage_scheduling.go",
    "storage_flowcontrol.go",
    "client_ca_hook.go",
];

/// An event with its sightings, earliest first. There is at least one.
pub(crate) struct LoggedEvent {
    pub event: Event,
    pub subject: String,
    pub detail: String,
    pub example: Arc<Example>,
    pub sightings: Vec<Sighting>,
    /// The names of the log's files. It is empty if a line number alone is clear.
    files: Arc<[Arc<str>]>,
}

pub(super) fn with_event(events: &[LoggedEvent], event: Event) -> impl Iterator<Item = &LoggedEvent> {
    events.iter().filter(move |logged| logged.event == event)
}

impl LoggedEvent {
    /// The caller sorts the sightings, once it has corrected their times.
    pub fn new(key: EventKey, sightings: Sightings, files: Arc<[Arc<str>]>, clock: &Clock) -> Self {
        let on_clock = |&Sighting { at, file, line, last, count, millis }: &Sighting<Stamp>| {
            let first = clock.elapsed(at);
            let last = if last == at { first } else { clock.elapsed(last) };
            Sighting { at: first, last, file, line, count, millis }
        };
        let elapsed = sightings.iter().map(on_clock).collect();
        let (subject, detail) = key.subject_and_detail();
        Self { event: key.event, subject, detail, example: sightings.example, sightings: elapsed, files }
    }

    pub fn first(&self) -> Duration {
        self.sightings[0].at
    }

    pub fn count(&self) -> u64 {
        self.sightings.iter().map(|sighting| sighting.count).sum()
    }

    /// The times at which the event is known to have happened: the first and last of each sighting.
    pub fn moments(&self) -> impl Iterator<Item = (Duration, &Sighting)> {
        self.sightings.iter().flat_map(|sighting| {
            [sighting.at, sighting.last].into_iter().dedup().map(move |at| (at, sighting))
        })
    }

    pub fn place(&self, sighting: &Sighting) -> Place {
        Place {
            line: sighting.line,
            file: self.files.get(sighting.file as usize).cloned(),
            at: Some(sighting.at),
            excerpt: Some(self.example.record.clone()),
        }
    }

    pub fn milestone(&self, kind: Kind) -> Milestone {
        let place = self.place(&self.sightings[0]);
        Milestone { kind, subject: self.subject.clone(), at: self.first(), count: 1, place, value: None }
    }

    /// The problem that consists of these sightings, of which there must be at least one.
    pub fn problem(&self, sightings: Vec<Sighting>) -> Problem {
        let said = |kind| Problem {
            message: self.example.error.clone(),
            masked_cause: self.detail.clone(),
            target: self.example.value.clone(),
            ..Problem::new(kind, &self.subject, &self.example.cause)
        };
        let problem = match self.event {
            Event::Problem(ProblemKind::Fatal, _) | Event::OtherComponentFatal | Event::HeaderlessError => {
                Problem {
                    diagnosis: diagnosis::for_fatal_error(&self.example.error),
                    ..said(ProblemKind::Fatal)
                }
            }
            Event::Problem(kind, call) => self.with_cause(said(kind), call),
            Event::Rejection => Problem {
                failing: Some(Failing::Closed),
                class: Cause::Rejected,
                ..said(ProblemKind::Webhook)
            },
            Event::HandlerTimeout => Problem {
                class: Cause::RequestTimeout,
                ..Problem::new(ProblemKind::Etcd, "etcd", "handler timeout")
            },
            _ => Problem::new(ProblemKind::Other, "further errors", "too many kinds to keep apart"),
        };
        let place = self.place(&sightings[0]);
        problem.seen(place, sightings)
    }

    fn with_cause(&self, problem: Problem, Call { failing, callee }: Call) -> Problem {
        let callee =
            diagnosis::is_from_konnectivity(&self.example.error).then_some(Callee::Konnectivity).or(callee);
        let is_unknown = problem.kind == ProblemKind::Other && callee.is_none();
        let class = if is_unknown { Cause::Other } else { diagnosis::class(&self.detail) };
        Problem {
            failing,
            callee,
            class,
            diagnosis: diagnosis::for_error(&self.example.error),
            is_only_dials: problem.kind == ProblemKind::Etcd
                && callee.is_none()
                && !problem.target.is_empty(),
            is_from_hook: HOOK_SOURCES.contains(&self.example.source.as_str()),
            ..problem
        }
    }
}
