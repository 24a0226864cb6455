//! Infers the problems that no record states: a member that left the cluster, and a full service range. This
//! needs the logs of all members together.

use std::net::Ipv4Addr;
use std::time::Duration;

use itertools::Itertools;

use crate::model::{Diagnosis, Kind, Problem, ProblemKind, Roster, Run, Sighting};

/// After a member stops gracefully, the others remove it from the endpoints within this time.
const MAX_REMOVAL_DELAY: Duration = Duration::from_secs(30);

/// Adds the inferred problems to the run's own.
pub(crate) fn add(run: &mut Run) {
    let inferred = departures(run).into_iter().chain(full_range(run)).collect_vec();
    run.problems.extend(inferred);
    run.problems.sort_by_key(|problem| problem.at);
}

/// A problem for the members that left the endpoints and never returned, unless their logs show a graceful
/// stop.
fn departures(run: &Run) -> Option<Problem> {
    let follows_a_stop = |roster: &&Roster| {
        let mut stops = run.each_start().filter_map(|start| start.stopped);
        stops.any(|stop| (stop..stop + MAX_REMOVAL_DELAY).contains(&roster.at))
    };
    let rosters = run.apiservers.rosters.iter().sorted_by_key(|roster| roster.at).collect_vec();
    let last = rosters.last()?;
    let mut lost = Vec::new();
    for (before, after) in rosters.iter().tuple_windows() {
        // If the number stays the same, a node only came back under a new address.
        if after.addresses.len() < before.addresses.len() && !follows_a_stop(after) {
            let is_gone =
                |address: &&String| !after.addresses.contains(address) && !last.addresses.contains(address);
            lost.extend(before.addresses.iter().filter(is_gone).map(|address| (address, *after)));
        }
    }
    let lost = lost.into_iter().unique_by(|(address, _)| *address).collect_vec();
    let (_, first) = lost.first()?;

    let target = lost.iter().map(|(address, _)| address).join(", ");
    let plural = if lost.len() > 1 { "s" } else { "" };
    let cause = format!("the apiserver{plural} at {target} left the cluster");
    let problem = Problem {
        diagnosis: Some(Diagnosis::MemberLeft),
        target,
        ..Problem::new(ProblemKind::Other, "a member left", &cause)
    };
    Some(problem.seen(
        first.place.clone(),
        lost.iter().map(|(_, after)| Sighting::one(after.at, after.place.line)).collect(),
    ))
}

/// A problem if the service range is full. The apiserver does not log that, but it logs each address that it
/// hands out.
fn full_range(run: &Run) -> Option<Problem> {
    let ranges = run.milestones_of(Kind::ServiceCidr).map(|range| &range.subject);
    let (range, size) =
        ranges.filter_map(|range| Some((range, usable_ipv4_addresses(range)?))).exactly_one().ok()?;
    if run.milestones_of(Kind::Service).count() < size {
        return None;
    }
    let addresses =
        run.milestones_of(Kind::Service).filter_map(|service| Some((service.values().first()?, service)));
    let (_, last) = addresses.unique_by(|(address, _)| *address).nth(size.checked_sub(1)?)?;
    // If a service was created after that, an earlier one had been deleted.
    if run.milestones_of(Kind::Service).any(|service| service.at > last.at) {
        return None;
    }
    let cause = format!("the service range {range} is full: all its {size} addresses were handed out");
    let problem = Problem {
        diagnosis: Some(Diagnosis::RangeFull),
        target: range.clone(),
        ..Problem::new(ProblemKind::Other, "the service range is full", &cause)
    };
    Some(problem.seen(last.place.clone(), vec![Sighting::one(last.at, last.place.line)]))
}

/// 254 for `10.96.0.0/24`, since the network's own address and its broadcast address are not used.
fn usable_ipv4_addresses(range: &str) -> Option<usize> {
    let (network, prefix) = range.split_once('/')?;
    network.parse::<Ipv4Addr>().ok()?;
    let host_bits = 32_u32.checked_sub(prefix.parse().ok()?)?;
    1_usize.checked_shl(host_bits)?.checked_sub(2)
}
