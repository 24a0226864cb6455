//! Finds the stalls that are logged only as information: waits and slow requests that go on for minutes.

use std::time::Duration;

use itertools::Itertools;

use super::logged::LoggedEvent;
use super::starts::Starts;
use crate::evidence::log::messages::event::Event;
use crate::model::{Diagnosis, Problem, ProblemKind, Sighting};

/// A healthy start finishes all its waits well within this time.
const SHORTEST: Duration = Duration::from_secs(120);
/// A component that waits logs so every 10 to 30 seconds, so a longer pause ends the stall.
const LONGEST_PAUSE: Duration = Duration::from_secs(45);
/// Controllers give a lease renewal this long, so slower requests cost them their leadership.
const SLOW_MILLIS: u32 = 5_000;

pub(super) fn find(events: &[LoggedEvent], starts: &Starts, is_shared: bool) -> Vec<Problem> {
    let stall = |logged: &LoggedEvent| {
        let (subject, message, least_millis) = match logged.event {
            Event::SlowRequest => ("slow requests", "requests took 5s or more", SLOW_MILLIS),
            // In a shared log, only k3s's own lines, which have no Go file, are known to be about the apiserver.
            Event::Waiting if !is_shared || logged.example.source.is_empty() => {
                (&*logged.subject, &*logged.example.error, 0)
            }
            _ => return None,
        };
        // A sighting may stand for many traces, and has the `millis` of the slowest. If it spans a long time,
        // the others may have been fast.
        let is_slow =
            |it: &Sighting| it.millis >= least_millis && (least_millis == 0 || it.span() <= LONGEST_PAUSE);
        let mut sightings = logged.sightings.iter().copied().filter(is_slow).collect_vec();
        starts.keep_long_streaks(&mut sightings, LONGEST_PAUSE, |streak| streak.span() >= SHORTEST);
        let place = logged.place(sightings.first()?);
        let problem = Problem {
            diagnosis: Some(Diagnosis::Stall),
            ..Problem::new(ProblemKind::Other, subject, message)
        };
        Some(problem.seen(place, sightings))
    };
    events.iter().filter_map(stall).collect()
}
