//! Divides a log into starts, one for each time that the apiserver's process began.
//!
//! The records that begin, advance or end a start become [`Marker`]s. A [`StartSplitter`] takes those in order,
//! and the result is [`Starts`].

use std::time::Duration;

use itertools::Itertools;

use super::logged::{self, LoggedEvent};
use crate::evidence::log::messages::event::Event;
use crate::model::{Diagnosis, Problem, Sighting, Start};

/// `Event::Starting` and `Event::Version` of one start are at most this far apart.
const SAME_START: Duration = Duration::from_secs(30);
/// Fatal errors within this time of each other belong to one crash.
const SAME_CRASH: Duration = Duration::from_secs(1);
/// Errors within this time after a graceful stop began are caused by the stop.
const SHUTDOWN: Duration = Duration::from_secs(120);
/// Records can be out of order by this much.
const MAX_DISORDER: Duration = Duration::from_millis(100);
/// In k3s or microk8s, the apiserver's own fatal errors come from these Go files, or have no file.
const FATAL_SOURCES: [&str; 7] =
    ["", "hooks.go", "instance.go", "run.go", "daemon.go", "controller.go", "storage_decorator.go"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum StartPhase {
    /// The start is not serving yet, but will be.
    Waiting,
    Running,
    Stopping,
}

/// Which programs write to a log.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Writers {
    /// The log's path or a label names the apiserver.
    pub is_named: bool,
    /// Other components write to the log too.
    pub is_shared: bool,
    /// The components share one process, as in k3s, so a fatal error in any of them ends the apiserver.
    pub is_one_process: bool,
}

pub(crate) struct Starts {
    pub all: Vec<Start>,
    /// The number of starts. In a long crash loop it is higher than the length of `all`.
    pub count: usize,
}

/// One record that opens, advances or ends a start.
#[derive(Clone, Copy)]
struct Marker<'a> {
    at: Duration,
    logged: &'a LoggedEvent,
    sighting: &'a Sighting,
}

impl Marker<'_> {
    fn start(self) -> Start {
        Start { at: self.at, place: Some(self.logged.place(self.sighting)), ..Start::default() }
    }

    fn fatal(self, writers: Writers) -> Problem {
        let mut fatal =
            self.logged.problem(vec![Sighting { at: self.at, last: self.at, count: 1, ..*self.sighting }]);
        let is_own = FATAL_SOURCES.contains(&self.logged.example.source.as_str());
        if writers.is_one_process && self.logged.event != Event::OtherComponentFatal && !is_own {
            fatal.subject = "another component".to_owned();
        }
        fatal
    }
}

/// Takes the markers in order of time.
struct StartSplitter {
    starts: Vec<Start>,
    writers: Writers,
    /// Whether the log has any opening line, and whether it has `Event::Starting`.
    has_opening: bool,
    has_starting: bool,
    /// The last opening line, and its time.
    opened: Option<(Event, Duration)>,
    /// Whether the last start has printed its `Error:` line. A second such line must be another process's.
    has_printed_error: bool,
}

impl StartSplitter {
    fn take(&mut self, marker: Marker<'_>) {
        match marker.logged.event {
            // Old schedulers and proxies log a version too.
            Event::Version
                if self.writers.is_shared && self.has_starting && !self.continues_start(marker) => {}
            event if event.begins_start() => self.open(marker),
            Event::Serving => self.serve(marker.at),
            Event::Stopping => {
                if let Some(start) = self.starts.last_mut() {
                    start.stopped.get_or_insert(marker.at);
                }
            }
            Event::OtherComponentFatal if !self.writers.is_one_process => {}
            Event::HeaderlessError => self.headerless_error(marker),
            _ => self.fatal_error(marker),
        }
    }

    /// Whether an opening line belongs to the last start. The opening lines of one start come in a fixed order,
    /// and k3s may wait any time for etcd between them.
    fn continues_start(&self, marker: Marker<'_>) -> bool {
        let is_alive = self.starts.last().is_some_and(|start| start.fatal.is_none());
        let follows = |(event, at): (Event, Duration)| match event {
            Event::Starting => marker.at <= at + SAME_START,
            _ => self.starts.last().is_some_and(Start::never_served),
        };
        is_alive && self.opened.is_some_and(|opened| opened.0 < marker.logged.event && follows(opened))
    }

    fn open(&mut self, marker: Marker<'_>) {
        if !self.continues_start(marker) {
            self.starts.push(marker.start());
            self.has_printed_error = false;
        }
        self.opened = Some((marker.logged.event, marker.at));
    }

    fn serve(&mut self, at: Duration) {
        match self.starts.last_mut() {
            Some(start) if start.stopped.is_none() && start.fatal.is_none() => {
                _ = start.served.get_or_insert(at)
            }
            Some(_) => self.starts.push(Start { at, served: Some(at), ..Start::default() }),
            None => {}
        }
    }

    /// Any program may print `Error:`. With no start before it, the line counts as a failed start only if it is
    /// about a flag, or if the log is named as the apiserver's.
    fn headerless_error(&mut self, marker: Marker<'_>) {
        let Writers { is_named, is_shared, is_one_process } = self.writers;
        let fatal = marker.fatal(self.writers);
        let is_about_flag = matches!(
            fatal.diagnosis,
            Some(Diagnosis::UnknownFlag | Diagnosis::BadFlagValue | Diagnosis::UnknownGate)
        );
        match self.starts.last_mut() {
            _ if is_shared && !is_one_process => return,
            Some(start) if start.never_served() && start.fatal.is_none() => start.fatal = Some(fatal),
            _ if is_shared => return,
            Some(Start { fatal: Some(first), .. })
                if !self.has_printed_error && first.cause == fatal.cause => {}
            Some(Start { fatal: None, .. }) if !is_about_flag => return,
            _ if is_about_flag || is_named => {
                self.starts.push(Start { fatal: Some(fatal), ..marker.start() })
            }
            _ => return,
        }
        self.has_printed_error = true;
    }

    fn fatal_error(&mut self, marker: Marker<'_>) {
        let (at, fatal) = (marker.at, Some(marker.fatal(self.writers)));
        match self.starts.last_mut() {
            Some(start) if start.never_served() && start.fatal.is_none() => start.fatal = fatal,
            Some(Start { fatal: Some(first), .. }) if at <= first.at + SAME_CRASH => {}
            // k3s logs each of its starts, and logs further fatal errors while it goes down.
            Some(Start { fatal: Some(_), .. }) if self.writers.is_one_process => {}
            Some(Start { stopped: Some(stop), .. }) if at <= *stop + SHUTDOWN => {}
            Some(start) if start.fatal.is_none() && start.stopped.is_none() => start.fatal = fatal,
            None if !self.writers.is_named && self.has_opening => {}
            _ => self.starts.push(Start { fatal, ..marker.start() }),
        }
    }
}

/// The records that begin, advance or end a start, in the order of time.
fn markers(events: &[LoggedEvent], writers: Writers) -> Vec<Marker<'_>> {
    let is_marker = |event: Event| {
        event.begins_start() || event.is_fatal() || matches!(event, Event::Serving | Event::Stopping)
    };
    let marking = events.iter().filter(|logged| is_marker(logged.event));
    let markers = marking
        .flat_map(|logged| logged.moments().map(move |(at, sighting)| Marker { at, logged, sighting }));
    let order = |marker: &Marker<'_>| {
        // Equal times are common here: a headerless line takes another line's time, and k3s logs whole seconds.
        let goes_by_line = marker.logged.example.source.is_empty() || writers.is_one_process;
        (marker.at, goes_by_line.then_some(marker.sighting.line), marker.logged.event)
    };
    markers.sorted_by_key(order).collect()
}

impl Starts {
    pub fn new(events: &[LoggedEvent], writers: Writers) -> Self {
        let markers = markers(events, writers);
        let first_opening =
            markers.iter().find(|marker| marker.logged.event.begins_start()).map(|marker| marker.at);
        let has_starting = logged::with_event(events, Event::Starting).next().is_some();

        let first_activity =
            events.iter().filter(|logged| logged.event.shows_activity()).map(LoggedEvent::first).min();
        // Activity before any opening line is from a start whose beginning was rotated away.
        let cut_off =
            first_activity.filter(|&at| first_opening.is_none_or(|opening| at + MAX_DISORDER < opening));
        let mut splitter = StartSplitter {
            starts: cut_off.map(|at| Start { at, ..Start::default() }).into_iter().collect(),
            writers,
            has_opening: first_opening.is_some(),
            has_starting,
            opened: None,
            has_printed_error: false,
        };
        markers.into_iter().for_each(|marker| splitter.take(marker));

        let listed = splitter.starts.iter().filter(|start| start.place.is_some()).count();
        let openings =
            logged::with_event(events, if has_starting { Event::Starting } else { Event::Version });
        Self {
            count: listed.max(openings.map(LoggedEvent::count).sum::<u64>() as usize),
            all: splitter.starts,
        }
    }

    /// When a process last crashed or was killed. A kill logs nothing, so its time is that of the next start.
    pub fn last_crash_or_kill(&self) -> Option<Duration> {
        let crashes = self.all.iter().filter_map(|start| Some(start.fatal.as_ref()?.at));
        let kills = self.all.iter().tuple_windows().filter_map(|(start, next)| {
            (start.stopped.is_none() && start.fatal.is_none()).then_some(next.at)
        });
        crashes.chain(kills).max()
    }

    /// The index of the start in which something happened.
    pub fn index(&self, at: Duration) -> usize {
        self.all.partition_point(|start| start.at <= at).saturating_sub(1)
    }

    /// Keeps the sightings that are part of a long streak. A streak ends at a longer pause than `max_pause`, and at a restart.
    pub fn keep_long_streaks(
        &self,
        sightings: &mut Vec<Sighting>,
        max_pause: Duration,
        is_long: impl Fn(&Sighting) -> bool,
    ) {
        let by_start = sightings.chunk_by(|a, b| self.index(a.at) == self.index(b.at));
        let streaks = by_start.flat_map(|sightings| Sighting::streaks(sightings.iter().copied(), max_pause));
        let long = streaks.filter(is_long).collect_vec();
        sightings.retain(|sighting| Sighting::count_within(&long, sighting.at, sighting.last) > 0);
    }

    pub fn phase(&self, at: Duration) -> StartPhase {
        match self.all.get(self.index(at)) {
            Some(Start { stopped: Some(stop), .. }) if (*stop..=*stop + SHUTDOWN).contains(&at) => {
                StartPhase::Stopping
            }
            Some(Start { served: Some(served), .. }) if at < *served => StartPhase::Waiting,
            _ => StartPhase::Running,
        }
    }

    /// Whether this time is between a start and its serving. Only built-in groups are announced then.
    pub fn is_booting(&self, at: Duration) -> bool {
        self.all
            .get(self.index(at))
            .is_some_and(|start| start.place.is_some() && start.served.is_some_and(|served| at < served))
    }

    /// The index of the start whose version and plugins stand for the run: the last that served, or else the
    /// last of all.
    pub fn configuring_start(&self) -> Option<usize> {
        let last = |test: fn(&Start) -> bool| self.all.iter().rposition(test);
        last(|start| start.place.is_some() && start.served.is_some())
            .or_else(|| last(|start| start.place.is_some()))
    }
}
