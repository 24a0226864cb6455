//! Works out from one apiserver's summary all that depends on position.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;

use super::clock::Clock;
use super::event::Event;
use super::history::History;
use super::lives::{Lives, Phase};
use super::summary::MAX_PROBLEMS;
use super::{
    Cause, Datastore, Failing, Kind, Mark, Member, Milestone, Place, Problem, ProblemKind, Run, SlowRequests,
};
use crate::Error;
use crate::kubernetes::{self, group_of};

/// Flag dumps and warnings precede a start's first marker by no more than this.
const PREAMBLE: Duration = Duration::from_secs(10);
/// A restart announces the existing groups within this long of each other, and of serving.
const REPLAY: Duration = Duration::from_secs(1);
/// In a log shared with other components, only errors from these files are the apiserver's.
const OWN_FILES: [&str; 8] = [
    "status.go",
    "writers.go",
    "fieldmanager.go",
    "dispatcher.go",
    "cacher.go",
    "watcher.go",
    "aggregator.go",
    "repairip.go",
];

/// One occurrence, or several that share a span of time.
#[derive(Debug, Clone)]
pub(super) struct Hit {
    mark: Mark,
    line: u64,
    file: Option<Arc<str>>,
    millis: u32,
}

/// An event with its occurrences in elapsed time, earliest first. There is at least one.
pub(super) struct Timed {
    pub event: Event,
    subject: String,
    pub detail: String,
    value: Box<[u8]>,
    excerpt: Option<Arc<str>>,
    hits: Vec<Hit>,
}

impl Timed {
    pub fn first(&self) -> Duration {
        self.hits[0].mark.at
    }

    pub fn count(&self) -> u64 {
        self.hits.iter().map(|hit| hit.mark.count).sum()
    }

    /// The times at which it is known to have happened.
    pub fn moments(&self) -> impl Iterator<Item = (Duration, &Hit)> {
        self.hits.iter().flat_map(|hit| {
            [(hit.mark.at, hit), (hit.mark.last, hit)].into_iter().take(if hit.mark.last > hit.mark.at {
                2
            } else {
                1
            })
        })
    }

    pub fn place(&self, hit: &Hit) -> Place {
        let is_quoted = hit.mark.at == self.first();
        Place { line: hit.line, file: hit.file.clone(), excerpt: self.excerpt.clone().filter(|_| is_quoted) }
    }

    /// The problem that these occurrences make. There must be some.
    pub fn problem(&self, hits: &[Hit]) -> Problem {
        let (subject, cause) = (self.subject.as_str(), self.detail.as_str());
        let (kind, failing, class, subject, cause) = match self.event {
            Event::Problem(kind @ (ProblemKind::Fatal | ProblemKind::Other), _) => {
                (kind, None, Cause::Other, subject, cause)
            }
            Event::Problem(kind, failing) => (kind, failing, Cause::of(cause), subject, cause),
            Event::Echo => (ProblemKind::Etcd, None, Cause::RequestTimeout, "etcd", "handler timeout"),
            Event::Rejection => {
                (ProblemKind::Webhook, Some(Failing::Closed), Cause::Rejected, subject, cause)
            }
            Event::Surplus => {
                (ProblemKind::Other, None, Cause::Other, "further errors", "too many kinds to keep apart")
            }
            _ => (ProblemKind::Fatal, None, Cause::Other, subject, cause),
        };
        Problem {
            kind,
            subject: subject.to_owned(),
            at: hits[0].mark.at,
            last: hits.iter().map(|hit| hit.mark.last).max().unwrap_or_default(),
            count: hits.iter().map(|hit| hit.mark.count).sum(),
            place: self.place(&hits[0]),
            cause: cause.to_owned(),
            failing,
            class,
            target: if kind == ProblemKind::Other {
                String::new()
            } else {
                String::from_utf8_lossy(&self.value).into_owned()
            },
            marks: hits.iter().map(|hit| hit.mark).collect(),
        }
    }

    fn milestone(&self, kind: Kind, subject: &str, value: Option<Vec<String>>) -> Milestone {
        Milestone {
            kind,
            subject: subject.to_owned(),
            at: self.first(),
            count: 1,
            place: self.place(&self.hits[0]),
            value,
        }
    }
}

/// One apiserver's events on a clock that it may share with others.
pub(super) struct Timeline {
    name: String,
    events: Vec<Timed>,
    span: (Duration, Duration),
    is_named: bool,
    is_shared: bool,
}

impl Timeline {
    pub fn new(history: History, clock: &Clock, names_files: bool) -> Self {
        let name = history.name();
        let History { files, summary, is_named, .. } = history;
        let names_files = names_files || files.iter().any(|file| *file != files[0]);
        let span = summary
            .coverage
            .span()
            .map_or_else(Default::default, |(first, last)| (clock.elapsed(first), clock.elapsed(last)));
        let is_shared = summary.has(|event| event == Event::Foreign);
        let mut events = Vec::with_capacity(summary.events.len());
        for (key, seen) in summary.events {
            let hit = |tally: &super::occurrences::Tally| Hit {
                mark: Mark {
                    at: clock.elapsed(tally.first),
                    last: clock.elapsed(tally.last),
                    count: tally.count,
                },
                line: tally.line,
                file: files.get(tally.file as usize).filter(|_| names_files).cloned(),
                millis: tally.millis,
            };
            let mut hits = seen.occurrences.iter().map(hit).collect_vec();
            hits.sort_by_key(|hit| hit.mark.at);
            let (subject, detail) = key.subject_and_detail();
            events.push(Timed {
                event: key.event,
                subject,
                detail,
                value: seen.value,
                excerpt: seen.excerpt,
                hits,
            });
        }
        events.sort_unstable_by(|a, b| {
            (a.first(), a.hits[0].line, a.event, &a.subject, &a.detail).cmp(&(
                b.first(),
                b.hits[0].line,
                b.event,
                &b.subject,
                &b.detail,
            ))
        });
        Self { name, events, span, is_named, is_shared }
    }

    /// The time of the apiserver's first record.
    pub fn zero(&self) -> Duration {
        let is_own = |timed: &&Timed| {
            timed.event.shows_activity() || matches!(timed.event, Event::Starting | Event::Version)
        };
        let is_fatal =
            |timed: &&Timed| matches!(timed.event, Event::BareError | Event::Problem(ProblemKind::Fatal, _));
        let own = self.events.iter().find(|timed| {
            is_own(timed)
                || (self.is_named && is_fatal(timed))
                || (is_fatal(timed) && timed.detail.contains("flag"))
        });
        match own {
            Some(own)
                if self.is_shared
                    || (!own.event.shows_activity() && own.first() > self.span.0 + PREAMBLE) =>
            {
                own.first()
            }
            _ => self.span.0,
        }
    }

    /// Counts time from `zero`, and drops what lies outside the window.
    fn frame(&mut self, zero: Duration, window: Option<Duration>) {
        let (from, window) = (self.zero(), window.unwrap_or(Duration::MAX));
        for timed in &mut self.events {
            timed.hits.retain_mut(|Hit { mark, .. }| {
                let is_within = mark.last >= from && mark.at.saturating_sub(zero) <= window;
                (mark.at, mark.last) =
                    (mark.at.saturating_sub(zero), mark.last.saturating_sub(zero).min(window));
                is_within
            });
        }
        self.events.retain(|timed| !timed.hits.is_empty());
        self.span = (from.saturating_sub(zero), self.span.1.saturating_sub(zero).min(window));
    }

    fn of(&self, event: Event) -> impl Iterator<Item = &Timed> {
        self.events.iter().filter(move |timed| timed.event == event)
    }

    pub fn settle(mut self, zero: Duration, window: Option<Duration>) -> Result<Run, Error> {
        self.frame(zero, window);
        let notes = self.notes()?;
        let lives = Lives::of(&self.events, self.is_shared, self.is_named);
        let milestones = self.milestones(&lives);
        let (problems, etcd_waits) = self.problems(&lives);
        let slow = self.of(Event::SlowRequest).flat_map(|timed| &timed.hits).collect_vec();
        Ok(Run {
            version: milestones
                .iter()
                .find(|milestone| milestone.kind == Kind::Version)
                .map(|version| version.subject.clone()),
            starts: lives.starts,
            from_start: lives.lives.first().is_some_and(|life| life.start.is_some()),
            end: self.span.1,
            slow_requests: SlowRequests {
                count: slow.iter().map(|hit| hit.mark.count).sum(),
                max: Duration::from_millis(slow.iter().map(|hit| hit.millis).max().unwrap_or(0).into()),
                marks: slow.iter().map(|hit| hit.mark).collect(),
            },
            datastore: self.datastore(&milestones),
            peers: self.of(Event::Peers).filter_map(|timed| timed.subject.parse().ok()).max().unwrap_or(1),
            members: vec![Member { name: self.name.clone(), lives: lives.lives }],
            name: self.name,
            milestones,
            problems,
            etcd_waits,
            notes,
            ..Run::default()
        })
    }

    /// Says what was lost in reading, or refuses a log that has lost too much to be trusted.
    fn notes(&self) -> Result<Vec<String>, Error> {
        let mut notes = Vec::new();
        for timed in &self.events {
            let (line, count) = (timed.hits[0].line, timed.count());
            match timed.event {
                Event::Broken if count > 1 => {
                    let cause = format!(
                        "line {line} and {} more break off in the middle of a record, so the log was hard-wrapped or cut at a terminal's width; \
                         save it by redirecting to a file",
                        count - 1
                    );
                    return Err(Error::log(&self.name, cause));
                }
                Event::Broken => {
                    notes.push(format!("the record at line {line} is cut short, and was ignored"))
                }
                Event::Oversized => {
                    notes.push(format!("records over 1 MiB were cut: {count}, the first at line {line}"))
                }
                Event::Surplus => notes
                    .push(format!("errors beyond {MAX_PROBLEMS} distinct kinds are folded into one problem")),
                _ => {}
            }
        }
        Ok(notes)
    }

    /// Events of this kind as the decisive life logged them, or all of them if it logged none.
    fn configured<'a>(
        &'a self,
        lives: &Lives,
        candidates: impl Iterator<Item = &'a Timed>,
    ) -> Vec<&'a Timed> {
        let all = candidates.collect_vec();
        let decisive = lives.decisive().filter(|_| lives.lives.len() > 1);
        let is_current = |timed: &&Timed| timed.moments().any(|(at, _)| Some(lives.index(at)) == decisive);
        let current = all.iter().copied().filter(is_current).collect_vec();
        if current.is_empty() { all } else { current }
    }

    fn milestones(&self, lives: &Lives) -> Vec<Milestone> {
        let list =
            |text: &str| Some(text.split(',').filter(|item| !item.is_empty()).map(str::to_owned).collect());
        let is_built_in = |timed: &&Timed| {
            kubernetes::is_built_in(group_of(&timed.subject)) || lives.is_booting(timed.first())
        };
        let (built_in, added): (Vec<_>, Vec<_>) = self.of(Event::Announced).partition(is_built_in);

        let mut milestones = Vec::with_capacity(self.events.len());
        let versions = self.configured(lives, self.of(Event::Version));
        milestones.extend(versions.first().map(|timed| timed.milestone(Kind::Version, &timed.subject, None)));
        let chains =
            self.configured(lives, self.of(Event::Admission)).into_iter().unique_by(|timed| &timed.subject);
        milestones.extend(
            chains.map(|timed| timed.milestone(Kind::Admission, &timed.subject, list(&timed.detail))),
        );
        milestones.extend(
            self.configured(lives, built_in.into_iter())
                .iter()
                .map(|timed| timed.milestone(Kind::Api, &timed.subject, None)),
        );
        milestones.extend(
            self.of(Event::Serving).map(|timed| timed.milestone(Kind::Serving, "kube-apiserver", None)),
        );
        let aggregated = self.aggregated();
        milestones.extend(added.into_iter().filter(|timed| !self.is_metrics_servers_own(timed)).map(
            |timed| {
                let is_aggregated = kubernetes::is_aggregated(group_of(&timed.subject))
                    || aggregated.contains(&timed.subject.as_str());
                let kind = if is_aggregated { Kind::Aggregated } else { Kind::Crd };
                Milestone {
                    count: announcements(timed, lives),
                    ..timed.milestone(kind, &timed.subject, None)
                }
            },
        ));
        milestones.extend(self.of(Event::Service).map(|timed| Milestone {
            count: timed.count(),
            ..timed.milestone(Kind::Service, &timed.subject, list(&String::from_utf8_lossy(&timed.value)))
        }));
        let ranges = self
            .of(Event::ServiceCidr)
            .flat_map(|timed| timed.subject.split_whitespace().map(move |range| (range, timed)));
        milestones.extend(
            ranges
                .unique_by(|(range, _)| *range)
                .map(|(range, timed)| timed.milestone(Kind::ServiceCidr, range, None)),
        );
        milestones.extend(
            self.of(Event::Resource).map(|timed| timed.milestone(Kind::Resource, &timed.subject, None)),
        );
        milestones.sort_by_key(|milestone| milestone.at);
        milestones
    }

    /// The group-versions that the log shows to have an APIService.
    fn aggregated(&self) -> hashbrown::HashSet<&str> {
        let shows = |timed: &&Timed| {
            matches!(timed.event, Event::Aggregated | Event::Problem(ProblemKind::Apiservice, _))
        };
        self.events.iter().filter(shows).map(|timed| timed.subject.as_str()).collect()
    }

    /// metrics-server announces its group in the same words, just before it serves.
    fn is_metrics_servers_own(&self, announced: &Timed) -> bool {
        let serves = || {
            self.of(Event::Foreign).filter(|timed| timed.subject == "metrics-server").flat_map(Timed::moments)
        };
        group_of(&announced.subject) == "metrics.k8s.io"
            && announced
                .moments()
                .all(|(at, _)| serves().any(|(served, _)| (at..at + REPLAY).contains(&served)))
    }

    fn problems(&self, lives: &Lives) -> (Vec<Problem>, Vec<Problem>) {
        let (mut problems, mut waits) = (Vec::new(), Vec::new());
        for timed in &self.events {
            match timed.event {
                Event::Problem(ProblemKind::Fatal, _) => continue,
                Event::Problem(ProblemKind::Other, _)
                    if self.is_shared && !OWN_FILES.iter().any(|file| *file.as_bytes() == *timed.value) =>
                {
                    continue;
                }
                Event::Problem(..) | Event::Echo | Event::Rejection | Event::Surplus => {}
                _ => continue,
            }
            // The kubelet starts etcd and the apiserver together, so a healthy start can find it absent.
            let waits_for_etcd = timed.event == Event::Problem(ProblemKind::Etcd, None);
            let phase = |hit: &Hit| match lives.phase(hit.mark.last) {
                Phase::Waiting if !waits_for_etcd => Phase::Running,
                Phase::Stopping if lives.phase(hit.mark.at) == Phase::Running => Phase::Running,
                phase => phase,
            };
            for (wanted, list) in [(Phase::Running, &mut problems), (Phase::Waiting, &mut waits)] {
                let hits = timed.hits.iter().filter(|hit| phase(hit) == wanted).cloned().collect_vec();
                if !hits.is_empty() {
                    list.push(timed.problem(&hits));
                }
            }
        }
        problems.extend(lives.lives.iter().filter_map(|life| life.fatal.clone()));
        (fold(problems), fold(waits))
    }

    fn datastore(&self, milestones: &[Milestone]) -> Datastore {
        let has = |event| self.of(event).next().is_some();
        if has(Event::Bootstrapped)
            || self.of(Event::Service).any(|timed| timed.subject == "default/kubernetes")
        {
            return Datastore::Fresh;
        }
        let served = self.of(Event::Serving).next().map(Timed::first);
        let is_replayed = milestones.iter().any(|milestone| {
            milestone.kind.is_group() && served.is_some_and(|served| milestone.at < served + REPLAY)
        });
        if has(Event::Bootstrapping) || is_replayed { Datastore::Existing } else { Datastore::Unknown }
    }
}

/// How often a group was announced, apart from the burst in which each later start repeats it.
fn announcements(timed: &Timed, lives: &Lives) -> u64 {
    let (mut life, mut replay_ends) = (lives.index(timed.first()), None);
    let is_new = |hit: &&Hit| {
        if lives.index(hit.mark.at) != life {
            (life, replay_ends) = (lives.index(hit.mark.at), Some(hit.mark.at + REPLAY));
        }
        replay_ends.is_none_or(|end| hit.mark.at > end)
    };
    timed.hits.iter().filter(is_new).map(|hit| hit.mark.count).sum()
}

/// Joins problems with the same subject and class of cause. Handler timeouts join the etcd trouble that they echo.
pub(super) fn fold(mut problems: Vec<Problem>) -> Vec<Problem> {
    problems.sort_by_key(|problem| (problem.class == Cause::RequestTimeout, problem.at));
    let mut folded: Vec<Problem> = Vec::new();
    let mut index = BTreeMap::new();
    for problem in problems {
        let is_echo = problem.class == Cause::RequestTimeout;
        let echoed = || {
            let overlaps =
                |other: &Problem| other.at <= problem.last + PREAMBLE && problem.at <= other.last + PREAMBLE;
            folded.iter().position(|other| other.kind == ProblemKind::Etcd && overlaps(other))
        };
        let fatal = if problem.kind == ProblemKind::Fatal { problem.cause.clone() } else { String::new() };
        let key = (problem.kind, problem.subject.clone(), problem.failing, problem.class, fatal);
        let at = is_echo.then(echoed).flatten().unwrap_or_else(|| *index.entry(key).or_insert(folded.len()));
        let Some(kept) = folded.get_mut(at) else {
            folded.push(problem);
            continue;
        };
        if problem.last >= kept.last && !is_echo {
            kept.cause = problem.cause;
        }
        if kept.target.is_empty() {
            kept.target = problem.target;
        }
        if problem.at < kept.at {
            (kept.at, kept.place) = (problem.at, problem.place);
        }
        kept.last = kept.last.max(problem.last);
        kept.count += problem.count;
        kept.marks.extend(problem.marks);
    }
    folded.sort_by_key(|problem| problem.at);
    folded
}
