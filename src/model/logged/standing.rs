//! Whether a problem is still going on when the log ends. Recovery is never logged, so
//! this goes by how the problem's records are spaced.

use std::time::Duration;

use itertools::Itertools;

use crate::model::thresholds::{
    LASTING_COUNT, LASTING_SPAN, LONGEST_RETRY, PERSISTENT_COUNT, PERSISTENT_SPAN, RECOVERED_AFTER,
    USUAL_RETRY,
};
use crate::model::{
    Callee, Cause, Datastore, Diagnosis, Evidence, Failing, Kind, Problem, ProblemKind, Run, Sighting,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    /// The problem ended, or never stopped any work.
    Over,
    /// The problem goes on at the end of the log, but began too recently to tell whether it will last.
    Recent,
    /// The problem has been repeated for some seconds, and its retries go on right up to the end of the log.
    Persistent,
    /// The problem goes on at the end of a start that did not get as far as a healthy start does.
    Stuck,
    /// The problem has lasted for about a minute or more, and goes on at the end of the log.
    Lasting,
}

impl Standing {
    pub fn is_broken(self) -> bool {
        self >= Self::Persistent
    }
}

impl Problem {
    /// Whether writes or the apiserver's readiness fail for as long as the problem lasts.
    pub(crate) fn stops_work(&self) -> bool {
        match (self.callee, self.kind) {
            (_, ProblemKind::Webhook) => {
                self.failing == Some(Failing::Closed) && self.class != Cause::Rejected
            }
            (Some(Callee::KmsPlugin | Callee::AuthorizationWebhook), _) | (_, ProblemKind::Storage) => true,
            (None, ProblemKind::Etcd) | (Some(Callee::Datastore), _) => {
                self.class != Cause::RequestTimeout && self.diagnosis != Some(Diagnosis::TooLarge)
            }
            _ => self.diagnosis == Some(Diagnosis::FailingCheck),
        }
    }

    /// Whether only connections to an etcd on another host failed. Other etcd members may still answer.
    pub(crate) fn may_be_one_etcd_member(&self) -> bool {
        self.is_only_dials && !self.is_local()
    }

    /// Whether the other side is on the apiserver's own host.
    pub(crate) fn is_local(&self) -> bool {
        self.target.contains(".sock")
            || ["127.", "localhost", "[::1]"].iter().any(|host| self.target.starts_with(host))
    }

    /// The last series of records that are close enough to be one outage's retries, and the longest pause in
    /// that series.
    fn last_streak(&self) -> Option<(Sighting, Duration)> {
        let mut sightings = self.sightings.iter().sorted();
        let (mut streak, mut longest) = (*sightings.next()?, Duration::ZERO);
        // A denial's refusals are one sighting. If the client backs off, its last pause is half of their span.
        if self.kind == ProblemKind::Denied {
            longest = streak.span().min(LONGEST_RETRY) / 2;
        }
        for next in sightings {
            // Retries back off, doubling their pause.
            let pause = next.at.saturating_sub(streak.last);
            if pause <= (streak.span() * 2).clamp(USUAL_RETRY, LONGEST_RETRY) {
                streak.absorb(next);
                longest = longest.max(pause);
            } else {
                streak = *next;
                longest = Duration::ZERO;
            }
        }
        Some((streak, longest))
    }
}

impl Run {
    /// How a problem that stops work stands at the end. Any other problem is `Over`.
    pub(crate) fn standing(&self, problem: &Problem, now: Duration) -> Standing {
        if problem.stops_work() { self.standing_of_any(problem, now) } else { Standing::Over }
    }

    /// Like `standing`, for a problem that may not stop work. `now` is the run's end, or later if `--follow`
    /// has waited since the last record.
    pub(crate) fn standing_of_any(&self, problem: &Problem, now: Duration) -> Standing {
        let Some((streak, pause)) = problem.last_streak() else { return Standing::Over };
        let reaches = |end: Duration, silence: Duration| {
            self.stopped_at().unwrap_or(end) <= streak.last + silence.max(pause * 2)
        };
        let end = self.end_for(problem);
        let now = if now > self.end { now.max(end) } else { end };
        let is_proven = !problem.may_be_one_etcd_member();

        if !reaches(end, RECOVERED_AFTER) || (problem.stops_work() && self.writes_resume_after(streak)) {
            Standing::Over
        } else if is_proven && streak.span() >= LASTING_SPAN && streak.count >= LASTING_COUNT {
            Standing::Lasting
        } else if problem.stops_work() && problem.persists() && self.is_stuck() {
            Standing::Stuck
        } else if streak.count < PERSISTENT_COUNT || !reaches(now, RECOVERED_AFTER) {
            Standing::Over
        } else if is_proven && streak.span() >= PERSISTENT_SPAN && reaches(now, PERSISTENT_SPAN) {
            Standing::Persistent
        } else {
            Standing::Recent
        }
    }

    /// Where the source that shows the problem ends.
    pub(crate) fn end_for(&self, problem: &Problem) -> Duration {
        let source = if problem.kind == ProblemKind::Denied { Evidence::Audit } else { Evidence::Log };
        self.sources.source_ends.get(&source).copied().unwrap_or(self.end)
    }

    /// A write after a time with none is as near as the log comes to saying that a problem is over.
    fn writes_resume_after(&self, streak: Sighting) -> bool {
        let writes = self.milestones.iter().filter(|it| it.kind.is_timed() || it.kind == Kind::Resource);
        let lately = streak.at.max(streak.last.saturating_sub(RECOVERED_AFTER));
        writes.map(|write| write.at).filter(|&at| at > lately).min().is_some_and(|at| at > streak.last)
    }

    /// Whether the run lacks what every healthy start logs within seconds of serving.
    fn is_stuck(&self) -> bool {
        let lacks_own_service =
            self.can_show(Kind::Service) && self.milestones_of(Kind::Service).next().is_none();
        self.shows_a_start()
            && match self.apiservers.datastore {
                Datastore::Unknown => true,
                Datastore::Fresh => {
                    lacks_own_service && self.apiservers.peers <= self.apiservers.members.len()
                }
                Datastore::Existing => false,
            }
    }
}
