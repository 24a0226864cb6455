//! Divides a history into the lives of its processes.

use std::time::Duration;

use super::event::Event;
use super::timed::Timed;
use super::{Life, Problem, ProblemKind};

/// The two lines that mark one start are at most this far apart.
const ONE_START: Duration = Duration::from_secs(30);
/// Errors are a graceful stop's own for this long.
const SHUTDOWN: Duration = Duration::from_secs(120);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    /// Before serving, in a start that came to serve.
    Waiting,
    Running,
    Stopping,
}

pub(super) struct Lives {
    pub lives: Vec<Life>,
    /// More than the lives, when there were too many to keep apart.
    pub starts: usize,
}

impl Lives {
    /// `is_shared` says that other components write to the same log.
    pub fn of(events: &[Timed], is_shared: bool, is_named: bool) -> Self {
        let is_marker = |event| {
            matches!(
                event,
                Event::Starting
                    | Event::Version
                    | Event::Serving
                    | Event::Stopping
                    | Event::BareError
                    | Event::Problem(ProblemKind::Fatal, _)
            )
        };
        let mut markers: Vec<_> = events
            .iter()
            .filter(|timed| is_marker(timed.event))
            .flat_map(|timed| timed.moments().map(move |(at, hit)| (at, timed, hit)))
            .collect();
        markers.sort_by_key(|(at, timed, _)| (*at, timed.event));
        let has_starting = markers.iter().any(|(_, timed, _)| timed.event == Event::Starting);
        let first_start = markers
            .iter()
            .find(|(_, timed, _)| matches!(timed.event, Event::Starting | Event::Version))
            .map(|(at, ..)| *at);

        let mut lives = Vec::new();
        let earliest = events.iter().filter(|timed| timed.event.shows_activity()).map(Timed::first).min();
        // Records can step backwards a little.
        if let Some(at) =
            earliest.filter(|&at| first_start.is_none_or(|start| at + Duration::from_millis(100) < start))
        {
            lives.push(Life { at, ..Life::default() });
        }
        let mut awaits_version = false;
        for (at, timed, hit) in markers {
            let begun = || Life { at, start: Some(timed.place(hit)), ..Life::default() };
            let fatal =
                || Some(Problem { at, last: at, count: 1, ..timed.problem(std::slice::from_ref(hit)) });
            match (timed.event, lives.last_mut()) {
                (Event::Version, Some(life))
                    if awaits_version && at <= life.at + ONE_START && life.fatal.is_none() =>
                {
                    awaits_version = false
                }
                // Old schedulers and proxies log a version too.
                (Event::Version, _) if is_shared && has_starting => {}
                (Event::Starting | Event::Version, _) => {
                    awaits_version = timed.event == Event::Starting;
                    lives.push(begun());
                }
                (Event::Serving, Some(life)) if life.stopped.is_some() || life.fatal.is_some() => {
                    lives.push(Life { at, served: Some(at), ..Life::default() })
                }
                (Event::Serving, Some(life)) => _ = life.served.get_or_insert(at),
                (Event::Stopping, Some(life)) => _ = life.stopped.get_or_insert(at),
                (Event::Serving | Event::Stopping, None) => {}
                (Event::BareError, _) if is_shared => {}
                (_, Some(life)) if life.never_served() && life.fatal.is_none() => life.fatal = fatal(),
                // A crash can say more than one thing.
                (_, Some(Life { fatal: Some(first), .. })) if at <= first.at + Duration::from_secs(1) => {}
                (Event::BareError, life) => {
                    if timed.detail.contains("flag")
                        || (is_named && life.is_none_or(|life| life.fatal.is_some()))
                    {
                        lives.push(Life { fatal: fatal(), ..begun() });
                    }
                }
                (_, Some(life)) if life.stopped.is_some_and(|stop| at <= stop + SHUTDOWN) => {}
                (_, Some(life)) if life.fatal.is_none() && life.stopped.is_none() => life.fatal = fatal(),
                (_, None) if !is_named && first_start.is_some() => {}
                _ => lives.push(Life { fatal: fatal(), ..begun() }),
            }
        }
        let logged = |event| {
            events.iter().filter(|timed| timed.event == event).map(Timed::count).sum::<u64>() as usize
        };
        let starts = lives.iter().filter(|life| life.start.is_some()).count().max(logged(if has_starting {
            Event::Starting
        } else {
            Event::Version
        }));
        Self { lives, starts }
    }

    /// The index of the life in which something happened.
    pub fn index(&self, at: Duration) -> usize {
        self.lives.partition_point(|life| life.at <= at).saturating_sub(1)
    }

    pub fn phase(&self, at: Duration) -> Phase {
        match self.lives.get(self.index(at)) {
            Some(Life { stopped: Some(stop), .. }) if (*stop..=*stop + SHUTDOWN).contains(&at) => {
                Phase::Stopping
            }
            Some(Life { served: Some(served), .. }) if at < *served => Phase::Waiting,
            _ => Phase::Running,
        }
    }

    /// Whether it happened between a start and its serving, where only built-in groups are announced.
    pub fn is_booting(&self, at: Duration) -> bool {
        self.lives
            .get(self.index(at))
            .is_some_and(|life| life.start.is_some() && life.served.is_some_and(|served| at < served))
    }

    /// The life whose configuration stands for the run: the last that started and served.
    pub fn decisive(&self) -> Option<usize> {
        let last = |test: fn(&Life) -> bool| self.lives.iter().rposition(test);
        last(|life| life.start.is_some() && life.served.is_some())
            .or_else(|| last(|life| life.start.is_some()))
    }
}
