//! The critical chain: from the end of a bring-up back to its start, what was ready just before each thing began.
//! Nothing in a cluster records what an installer waited for, so this is inferred from the times.

use std::time::Duration;

use super::Startups;
use super::startup::{Phase, PhaseSpan, Startup};
use crate::model::ObjectKind;
use crate::model::thresholds::{CLOCK_ERROR, REACTION};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Link<'a> {
    Startup(&'a Startup),
    /// Nothing was installed in this time, and nothing became ready that the installer waited for.
    Idle {
        from: Duration,
        to: Duration,
    },
}

impl<'a> Link<'a> {
    pub fn startup(&self) -> Option<&'a Startup> {
        if let Self::Startup(startup) = self { Some(startup) } else { None }
    }
}

impl Startups {
    /// The last link is the earliest.
    pub fn critical_chain(&self) -> Vec<Link<'_>> {
        self.last_ready().map(|last| self.chain_to(last)).unwrap_or_default()
    }

    /// Something in the background ends the chain only if it made the bring-up a tenth longer.
    fn last_ready(&self) -> Option<&Startup> {
        let last = self.exact().next_back()?;
        let awaited = self.exact().rfind(|startup| !startup.is_background);
        awaited.filter(|awaited| last.ready - awaited.ready < last.ready / 10).or(Some(last))
    }

    /// The chain that ends with this startup.
    pub fn chain_to<'a>(&'a self, last: &'a Startup) -> Vec<Link<'a>> {
        let (mut chain, mut current) = (vec![Link::Startup(last)], last);
        // Each link is earlier in `all` than the one before it, so the chain ends.
        let mut earlier = &self.all[..self.all.iter().position(|it| it.id == last.id).unwrap_or(0)];
        loop {
            let awaited = current.spans.iter().rev().find_map(|span| awaited_in(earlier, current, span));
            let Some(index) = awaited.or_else(|| ready_before(earlier, current.began())) else {
                return chain;
            };
            let idle = self.longest_idle(earlier[index].ready, current.began());
            chain.extend(
                idle.filter(|(from, to)| *to - *from > REACTION).map(|(from, to)| Link::Idle { from, to }),
            );
            (current, earlier) = (&earlier[index], &earlier[..index]);
            chain.push(Link::Startup(current));
        }
    }

    /// The longest part of a time in which nothing was installed, and nothing came up but in the background.
    pub fn longest_idle(&self, from: Duration, to: Duration) -> Option<(Duration, Duration)> {
        let installs = self.installs[self.installs.partition_point(|at| *at < from)..].iter();
        let ready_later = self.all[self.all.partition_point(|it| it.ready < from)..].iter();
        let startups = ready_later.filter(|it| it.is_exact && !it.is_background && it.began() < to);
        let mut busy: Vec<_> = startups.map(|it| (it.began(), it.ready)).collect();
        busy.extend(installs.take_while(|at| **at < to).chain([&to]).map(|at| (*at, *at)));
        busy.sort();
        let mut busy_until = from;
        let gaps = busy.into_iter().filter_map(|(begins, ends)| {
            let gap = (busy_until < begins).then_some((busy_until, begins));
            busy_until = busy_until.max(ends);
            gap
        });
        gaps.max_by_key(|(from, to)| *to - *from)
    }
}

/// The index of the last that was ready by this time. One in the background counts only if no other fits as well.
fn ready_before(startups: &[Startup], time: Duration) -> Option<usize> {
    let ready = &startups[..startups.partition_point(|it| it.ready <= time + CLOCK_ERROR)];
    let last = |in_background: bool| {
        ready.iter().rposition(|it| it.is_exact && it.began() < time && it.is_background == in_background)
    };
    let is_recent = |index: &usize| ready[*index].ready + REACTION >= time;
    last(false).filter(is_recent).or(last(true).filter(is_recent)).or(last(false))
}

/// The index of the startup that this phase seems to have waited for: one that came up during most of the phase,
/// and was ready as it ended.
pub(super) fn awaited_in(startups: &[Startup], waiting: &Startup, span: &PhaseSpan) -> Option<usize> {
    let can_wait_for = |other: &Startup| match span.phase {
        Phase::Scheduling => other.id.kind == ObjectKind::Node,
        // A node is not ready until its network plugin runs.
        Phase::NotReady if waiting.id.kind == ObjectKind::Node => {
            other.id.kind == ObjectKind::DaemonSet && other.time_in(Phase::Scheduling) * 2 < other.took()
        }
        Phase::NotReady => other.id.kind != ObjectKind::Node,
        Phase::InitContainers | Phase::Crashing | Phase::Running | Phase::CreatingContainers => {
            other.id.namespace == waiting.id.namespace && other.ready <= span.to
        }
        Phase::CreatingPods => other.is_workload(),
        Phase::Pulling | Phase::Probe => false,
    };
    // The plugin's pod passes its probe a little after the node has noticed it.
    let latest = span.to + if waiting.id.kind == ObjectKind::Node { REACTION } else { CLOCK_ERROR };
    let earliest = (span.from + span.took() / 2).max(span.to.saturating_sub(REACTION));
    let first = startups.partition_point(|it| it.ready < earliest);
    let near = &startups[first..startups.partition_point(|it| it.ready <= latest).max(first)];
    let is_long = span.took() >= REACTION || span.phase == Phase::Scheduling;
    let lasted = |other: &Startup| other.id.kind == ObjectKind::Node || other.took() * 2 >= span.took();
    let fits =
        |other: &Startup| other.is_exact && other.id != waiting.id && can_wait_for(other) && lasted(other);
    near.iter().rposition(|other| is_long && fits(other)).map(|index| first + index)
}
