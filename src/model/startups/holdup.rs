//! What made a wait longer than usual.

use std::fmt;
use std::time::Duration;

use super::Startups;
use super::chain::awaited_in;
use super::startup::{Phase, PhaseSpan, Startup};
use super::usual::{UsualStartup, UsualStartups};
use crate::model::thresholds::{CLOCK_ERROR, REACTION};
use crate::model::words;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Holdup {
    Startup(Box<SlowStartup>),
    /// Nothing was installed or awaited for this long.
    Idle(Duration),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct SlowStartup {
    pub startup: Startup,
    /// The longest span of the phase that took the time.
    pub span: PhaseSpan,
    pub usual: Option<UsualStartup>,
    /// The startups that waited for this one, directly or through each other. The nearest is first.
    pub followers: Vec<Startup>,
}

impl Startup {
    /// How much longer the startup took than in any golden run. If the baseline does not know it, all of its
    /// time counts.
    pub fn excess(&self, usual: &UsualStartups) -> Duration {
        self.took().saturating_sub(usual.get(&self.name).map_or(Duration::ZERO, |usual| usual.takes.max))
    }

    fn slowest_span(&self, usual: &UsualStartups) -> Option<&PhaseSpan> {
        self.main_span(|phase| usual.get(&self.name).map_or(Duration::ZERO, |usual| usual.time_in(phase)))
    }
}

impl Startups {
    /// What made the wait from `from` to `to` longer than `usual_wait`. A holdup must account for at least a
    /// third of the delay.
    pub fn holdup(
        &self,
        (from, to): (Duration, Duration),
        usual_wait: Duration,
        usual: &UsualStartups,
    ) -> Option<Holdup> {
        let least = (to.saturating_sub(from).saturating_sub(usual_wait) / 3).max(CLOCK_ERROR);
        let delay = |it: &Startup| it.excess(usual).min(it.ready.saturating_sub(from));
        // A slow startup may end well before `to`, since the work that the wait usually holds can come after
        // it.
        let ended_in_time = |it: &&Startup| {
            let slack = if it.is_background { REACTION } else { usual_wait + REACTION };
            it.ready <= to + CLOCK_ERROR && it.ready + slack >= to
        };
        let slow = self.exact().filter(ended_in_time).filter(|it| delay(it) > least);
        let slowest = slow.max_by_key(|it| (!it.is_background, delay(it)));
        let idle = self.longest_idle(from, to).map(|(from, to)| to - from).filter(|idle| *idle > least);
        match slowest {
            Some(slowest) if slowest.is_background || Some(delay(slowest)) >= idle => {
                self.root_of(slowest, usual)
            }
            _ => idle.filter(|_| self.exact().any(Startup::is_workload)).map(Holdup::Idle),
        }
    }

    /// Follows a slow startup back to what it waited for, as from a pod to its node and on to the network plugin.
    pub fn root_of(&self, slow: &Startup, usual: &UsualStartups) -> Option<Holdup> {
        let (mut root, mut followers) = (slow, Vec::<Startup>::new());
        loop {
            let span = root.slowest_span(usual)?;
            let awaited = awaited_in(&self.all, root, span);
            let is_cause = |it: &&Startup| {
                it.excess(usual) * 2 >= root.excess(usual) && followers.iter().all(|seen| seen.id != it.id)
            };
            let Some(cause) = awaited.filter(is_cause) else {
                let (startup, span, usual) = (root.clone(), span.clone(), usual.get(&root.name).cloned());
                return Some(Holdup::Startup(Box::new(SlowStartup { startup, span, usual, followers })));
            };
            followers.insert(0, root.clone());
            root = cause;
        }
    }
}

impl Holdup {
    pub fn slow_startup(&self) -> Option<&SlowStartup> {
        if let Self::Startup(slow) = self { Some(slow) } else { None }
    }

    /// The startup's name and its phase, which are equal for the same holdup in another run.
    pub fn cause(&self) -> Option<(&str, Phase)> {
        self.slow_startup().map(|slow| (slow.startup.name.as_str(), slow.span.phase))
    }

    pub fn took(&self) -> Duration {
        match self {
            Self::Idle(time) => *time,
            Self::Startup(slow) => slow.startup.time_in(slow.span.phase),
        }
    }
}

/// As `Deployment shop/web spent 1m15s pulling web:1.4 (usually ready in 2.0s)`.
impl fmt::Display for Holdup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = words::time(self.took());
        let Self::Startup(slow) = self else { return write!(f, "the installer was idle for {time}") };
        write!(f, "{} spent {time} {}", slow.startup.id, slow.span)?;
        match slow.usual.as_ref().map(|usual| (usual.takes, usual.time_in(slow.span.phase))) {
            Some((takes, Duration::ZERO)) => {
                write!(f, " (usually {} in {takes})", slow.startup.final_state())
            }
            Some((_, in_phase)) => write!(f, " (usually up to {})", words::time(in_phase)),
            None => Ok(()),
        }
    }
}
