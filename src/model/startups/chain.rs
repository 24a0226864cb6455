//! The critical chain: from the end of a bring-up back to its start, what was ready just before each thing began.
//! Nothing in a cluster records what an installer waited for, so this is inferred from the times.

use std::time::Duration;

use hashbrown::HashSet;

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

    /// A startup that the installer did not wait for ends the chain only if it made the bring-up a tenth
    /// longer.
    fn last_ready(&self) -> Option<&Startup> {
        let last = self.exact().next_back()?;
        let awaited = self.exact().rfind(|startup| !startup.is_background);
        awaited.filter(|awaited| last.ready - awaited.ready < last.ready / 10).or(Some(last))
    }

    /// The chain that ends with this startup.
    pub fn chain_to<'a>(&'a self, last: &'a Startup) -> Vec<Link<'a>> {
        let (mut chain, mut current) = (vec![Link::Startup(last)], last);
        let mut seen = HashSet::<_>::from([&last.id]);
        loop {
            let awaited = current.spans.iter().rev().filter_map(|span| awaited_in(&self.all, current, span));
            let before = ready_before(&self.all, current.began());
            let Some(next) = awaited.chain(before).find(|next| seen.insert(&next.id)) else { return chain };
            let idle = (next.ready + REACTION < current.began())
                .then(|| self.longest_idle(next.ready, current.began()));
            let idle = idle.flatten().filter(|(from, to)| *to - *from > REACTION);
            chain.extend(idle.map(|(from, to)| Link::Idle { from, to }));
            chain.push(Link::Startup(next));
            current = next;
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

/// The last that was ready by this time. One in the background counts only if no other fits as well.
fn ready_before(startups: &[Startup], time: Duration) -> Option<&Startup> {
    let ready = &startups[..startups.partition_point(|it| it.ready <= time + CLOCK_ERROR)];
    let last = |in_background: bool| {
        ready.iter().rfind(|it| it.is_exact && it.began() < time && it.is_background == in_background)
    };
    let is_recent = |startup: &&Startup| startup.ready + REACTION >= time;
    last(false).filter(is_recent).or_else(|| last(true).filter(is_recent)).or_else(|| last(false))
}

/// The startup that this phase seems to have waited for: one that came up during most of the phase, and was ready
/// as it ended.
pub(super) fn awaited_in<'a>(
    startups: &'a [Startup],
    waiting: &Startup,
    span: &PhaseSpan,
) -> Option<&'a Startup> {
    let is_node = |startup: &Startup| startup.id.kind == ObjectKind::Node;
    let can_wait_for = |other: &Startup| match span.phase {
        Phase::Scheduling => is_node(other),
        // A node is not ready until its network plugin runs.
        Phase::NotReady if is_node(waiting) => {
            other.id.kind == ObjectKind::DaemonSet && other.time_in(Phase::Scheduling) * 2 < other.took()
        }
        Phase::NotReady => !is_node(other) && !other.is_background,
        Phase::InitContainers | Phase::Crashing | Phase::Running | Phase::CreatingContainers => {
            other.id.namespace == waiting.id.namespace && other.ready <= span.to
        }
        Phase::CreatingPods => other.is_workload(),
        Phase::Pulling | Phase::Probe => false,
    };
    if span.took() < REACTION && span.phase != Phase::Scheduling && !is_node(waiting) {
        return None;
    }
    // The plugin's pod passes its probe a little after the node has noticed it.
    let latest = span.to + if is_node(waiting) { REACTION } else { CLOCK_ERROR };
    let earliest = (span.from + span.took() / 2).max(span.to.saturating_sub(REACTION));
    let near = startups[..startups.partition_point(|it| it.ready <= latest)].iter().rev();
    let lasted =
        |other: &Startup| other.began() < span.to && (is_node(other) || other.took() * 2 >= span.took());
    let mut near = near.take_while(|other| other.ready >= earliest);
    near.find(|other| other.is_exact && other.id != waiting.id && lasted(other) && can_wait_for(other))
}
