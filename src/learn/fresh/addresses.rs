//! Learns the service range, and which services have a fixed address in it.

use std::net::IpAddr;

use itertools::Itertools;

use super::{Learner, Presence};
use crate::model::thresholds::ENOUGH_RUNS;
use crate::model::{Kind, Milestone};

impl Learner<'_> {
    pub(super) fn service_range(&mut self, presence: &Presence<'_>) {
        let ranges = self.runs.iter().map(|run| {
            run.milestones_of(Kind::ServiceCidr).map(|range| range.subject.clone()).sorted().collect_vec()
        });
        match ranges.filter(|ranges| !ranges.is_empty()).unique().at_most_one() {
            Ok(ranges) => self.baseline.service_cidrs = ranges.unwrap_or_default(),
            Err(_) => self
                .notes
                .push("the runs have different service ranges, so the range is not checked".to_owned()),
        }
        let address = |seen: &[Option<&Milestone>]| {
            seen.iter()
                .map(|seen| seen.and_then(|service| service.values().first()))
                .all_equal_value()
                .ok()
                .flatten()
                .cloned()
        };
        let first =
            presence.get(&(Kind::Service, "default/kubernetes".to_owned())).and_then(|seen| address(seen));
        for ((_, subject), seen) in presence.iter().filter(|((kind, _), _)| *kind == Kind::Service) {
            // Addresses are random unless asked for. A few runs cannot tell, but kube-dns is near the range's start.
            let is_system = subject == "default/kubernetes" || subject.starts_with("kube-system/");
            let is_fixed = |address: &String| {
                self.runs.len() >= ENOUGH_RUNS as usize
                    || (is_system && first.as_ref().is_some_and(|first| is_at_start_of_range(first, address)))
            };
            if let Some(address) = address(seen).filter(is_fixed) {
                self.baseline.addresses.insert(subject.clone(), address);
            }
        }
    }
}

/// Whether an address is at the start of the range, which Kubernetes keeps for fixed addresses.
fn is_at_start_of_range(first: &str, address: &str) -> bool {
    let number = |text: &str| match text.parse().ok()? {
        IpAddr::V4(address) => Some(u128::from(address.to_bits())),
        IpAddr::V6(address) => Some(address.to_bits()),
    };
    number(address).zip(number(first)).is_some_and(|(address, first)| address.wrapping_sub(first) < 16)
}
