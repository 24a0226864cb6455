//! Puts one apiserver's events in order on the run's clock, and makes a run of them.

use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use jiff::civil::Date;

use super::clock_steps::{self, PREAMBLE};
use super::logged::{self, LoggedEvent};
use super::starts::{Starts, Writers};
use super::{milestones, problems};
use crate::error::Error;
use crate::evidence::log::clock::Clock;
use crate::evidence::log::messages::event::Event;
use crate::evidence::log::summary::{MAX_PROBLEMS, Summary};
use crate::model::{
    Apiservers, ClockStep, Evidence, Kind, Member, Roster, Run, SlowRequests, WallClock, words,
};

/// One apiserver's events on a clock that it may share with others.
pub(crate) struct Timeline {
    name: String,
    /// In the order of their first sightings.
    events: Vec<LoggedEvent>,
    span: (Duration, Duration),
    /// The clock time from which times count.
    began: Option<WallClock>,
    steps: Vec<ClockStep>,
    writers: Writers,
}

fn writers(events: &[LoggedEvent], is_named: bool) -> Writers {
    let is_one_process = events.iter().any(|logged| match logged.event {
        Event::K3sStarting | Event::Launching => true,
        Event::Version => logged.subject.contains("k3s"),
        Event::OtherComponentFatal => logged.example.source == "daemon.go",
        _ => false,
    });
    let has_other_components = events.iter().any(|logged| logged.event == Event::OtherComponent);
    Writers { is_named, is_shared: has_other_components || is_one_process, is_one_process }
}

impl Timeline {
    /// `names_files` asks for a file name in each place, even if this apiserver has only one file.
    pub fn new(
        name: String,
        files: &[Arc<str>],
        summary: Summary,
        is_named: bool,
        clock: &Clock,
        names_files: bool,
    ) -> Self {
        let names: Arc<[_]> =
            if names_files || !files.iter().all_equal() { files.into() } else { Arc::default() };
        let logged = summary
            .events
            .into_iter()
            .map(|(key, sightings)| LoggedEvent::new(key, sightings, names.clone(), clock));
        let mut events = logged.collect_vec();
        let mut span = summary
            .coverage
            .span()
            .map_or_else(Default::default, |(first, last)| (clock.elapsed(first), clock.elapsed(last)));
        // Only within one file is the order of the lines known.
        let mut steps = Vec::new();
        if files.len() == 1 && summary.coverage.runs_forwards() {
            steps = clock_steps::correct(&mut events, &mut span, &summary.jumps, clock);
        }
        events.iter_mut().for_each(|logged| logged.sightings.sort());
        events.sort_unstable_by(|a, b| {
            let key = |logged: &LoggedEvent| (logged.first(), logged.sightings[0].line, logged.event);
            (key(a), &a.subject, &a.detail).cmp(&(key(b), &b.subject, &b.detail))
        });

        let trace = logged::with_event(&events, Event::SlowRequest).next();
        let day = trace
            .and_then(|trace| Some((trace.first(), Date::strptime("%d-%b-%Y", &trace.example.value).ok()?)));
        Self {
            name,
            span,
            began: clock.began(summary.dated, day),
            steps,
            writers: writers(&events, is_named),
            events,
        }
    }

    /// The time of the apiserver's first record. Other components' records and earlier errors may come before
    /// it.
    pub fn zero(&self) -> Duration {
        let is_own = |logged: &&LoggedEvent| match logged.event {
            Event::OtherComponentFatal => false,
            event if event.is_fatal() => self.writers.is_named || logged.detail.contains("flag"),
            event => event.begins_start() || event.shows_activity(),
        };
        match self.events.iter().find(is_own) {
            Some(own) if matches!(own.event, Event::K3sStarting | Event::Launching) => {
                self.first_launched().unwrap_or(own.first())
            }
            Some(own) if self.writers.is_shared => own.first(),
            Some(own) if !own.event.shows_activity() && own.first() > self.span.0 + PREAMBLE => own.first(),
            _ => self.span.0,
        }
    }

    /// When the apiserver within k3s or microk8s began, unless that took several attempts.
    fn first_launched(&self) -> Option<Duration> {
        let at = self
            .events
            .iter()
            .find(|logged| matches!(logged.event, Event::Starting | Event::Version))?
            .first();
        let tries = |event| {
            self.with_event(event).flat_map(LoggedEvent::moments).filter(|(tried, _)| *tried <= at).count()
        };
        (tries(Event::K3sStarting) <= 1 && tries(Event::Launching) <= 1).then_some(at)
    }

    /// The time of the last record.
    pub fn end(&self) -> Duration {
        self.span.1
    }

    /// Counts time from `zero`, and drops what came before the apiserver's first record.
    fn count_from(&mut self, zero: Duration) {
        let from = self.zero();
        for logged in &mut self.events {
            // Feature gates are logged just before the first record that is surely the apiserver's.
            let from = if logged.event == Event::FeatureGate { from.saturating_sub(PREAMBLE) } else { from };
            logged.sightings.retain(|sighting| sighting.last >= from);
            for sighting in &mut logged.sightings {
                sighting.at = sighting.at.saturating_sub(zero);
                sighting.last = sighting.last.saturating_sub(zero);
            }
        }
        self.events.retain(|logged| !logged.sightings.is_empty());
        self.steps.iter_mut().for_each(|step| step.at = step.at.saturating_sub(zero));
        self.began = self.began.map(|began| began.plus(zero));
        self.span = (from.saturating_sub(zero), self.span.1.saturating_sub(zero));
    }

    /// Drops the events after the window. If the apiserver crashed or was killed after it, returns the starts
    /// of the whole log, so that this is still reported.
    fn cut(&mut self, window: Duration) -> Option<Starts> {
        let all_starts = Starts::new(&self.events, self.writers);
        for logged in &mut self.events {
            logged.sightings.retain(|sighting| sighting.at <= window);
            logged.sightings.iter_mut().for_each(|sighting| sighting.last = sighting.last.min(window));
        }
        self.events.retain(|logged| !logged.sightings.is_empty());
        self.span.1 = self.span.1.min(window);
        all_starts.last_crash_or_kill().is_some_and(|at| at > window).then_some(all_starts)
    }

    /// Whether the apiserver crashed or was killed at any time.
    pub fn was_crashed_or_killed(&self) -> bool {
        Starts::new(&self.events, self.writers).last_crash_or_kill().is_some()
    }

    fn with_event(&self, event: Event) -> impl Iterator<Item = &LoggedEvent> {
        logged::with_event(&self.events, event)
    }

    /// Makes the run, with times that count from `zero`.
    pub fn settle(mut self, zero: Duration, window: Option<Duration>) -> Result<Run, Error> {
        self.count_from(zero);
        let with_late_crash = window.and_then(|window| self.cut(window));
        let notes = self.notes()?;
        let starts = Starts::new(&self.events, self.writers);
        let milestones = milestones::settle(&self.events, &starts);
        let starts = with_late_crash.unwrap_or(starts);
        let (problems, etcd_waits) =
            problems::settle(&self.events, &starts, self.writers.is_shared, self.span.1);
        let rosters = self.rosters();
        let version = milestones.iter().find(|milestone| milestone.kind == Kind::Version);
        let feature_gates = self.with_event(Event::FeatureGate).map(|gate| gate.subject.clone()).collect();
        Ok(Run {
            evidence: vec![Evidence::Log],
            version: version.map(|version| version.subject.clone()),
            starts: starts.count,
            from_start: starts.all.first().is_some_and(|start| start.place.is_some()),
            began: self.began,
            end: self.span.1,
            slow_requests: self.slow_requests(),
            apiservers: Apiservers {
                datastore: milestones::datastore(&self.events, &milestones),
                peers: rosters.iter().map(|roster| roster.addresses.len()).max().unwrap_or(1),
                rosters,
                members: vec![Member { name: self.name.clone(), starts: starts.all }],
                clock_steps: self.steps,
                etcd_waits,
                ..Apiservers::default()
            },
            feature_gates,
            name: self.name,
            milestones,
            problems,
            notes,
            ..Run::default()
        })
    }

    fn slow_requests(&self) -> SlowRequests {
        let sightings =
            self.with_event(Event::SlowRequest).flat_map(|logged| &logged.sightings).copied().collect_vec();
        let max_millis = sightings.iter().map(|sighting| sighting.millis).max().unwrap_or(0);
        let count = sightings.iter().map(|sighting| sighting.count).sum();
        SlowRequests { count, max: Duration::from_millis(max_millis.into()), sightings }
    }

    /// The apiservers' addresses, each time that the log lists them.
    fn rosters(&self) -> Vec<Roster> {
        let rosters = self.with_event(Event::Peers).flat_map(|peers| {
            let addresses = peers.subject.split_whitespace().map(str::to_owned).collect_vec();
            peers.moments().map(move |(at, sighting)| Roster {
                at,
                addresses: addresses.clone(),
                place: peers.place(sighting),
            })
        });
        rosters.collect()
    }

    /// Says what was lost in reading, or refuses a log that has lost too much to be trusted.
    fn notes(&self) -> Result<Vec<String>, Error> {
        let mut notes = Vec::new();
        for ClockStep { at, by, line } in &self.steps {
            let (by, at) = (words::time(*by), words::offset(*at));
            notes.push(format!(
                "the clock stepped back by {by} at {at} (line {line}); later times allow for that"
            ));
        }
        for logged in &self.events {
            let (line, count) = (logged.sightings[0].line, logged.count());
            match logged.event {
                // Any file can end in the middle of a record, but only once.
                Event::CutShort if !logged.sightings.iter().map(|sighting| sighting.file).all_unique() => {
                    let cause = format!(
                        "line {line} and {} more break off in the middle of a record, so the log was hard-wrapped or cut at a terminal's width; \
                         save it by redirecting to a file",
                        count - 1
                    );
                    return Err(Error::log(&self.name, cause));
                }
                Event::CutShort => {
                    notes.push(format!("the record at line {line} is cut short, and was ignored"))
                }
                Event::Reworded => notes.push(format!(
                    "milestones in words that this bootdiff does not know were ignored: {count}, the first at line {line}"
                )),
                Event::Oversized => {
                    notes.push(format!("records over 1 MiB were cut: {count}, the first at line {line}"))
                }
                Event::OverLimit => notes
                    .push(format!("errors beyond {MAX_PROBLEMS} distinct kinds are folded into one problem")),
                _ => {}
            }
        }
        Ok(notes)
    }
}
