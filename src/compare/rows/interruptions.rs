//! What kept writes from happening, and when.

use std::time::Duration;

use itertools::Itertools;

use super::{FindingId, problems};
use crate::model::{Cause, Change, Finding, ProblemKind, Severity, Sighting};

/// The outages and the problems that refuse writes, the likeliest cause first.
pub(super) struct Interruptions {
    ranked: Vec<(FindingId, Vec<Sighting>)>,
    /// If the bring-up stopped early, the denial that was refused last, and when.
    last_denial: Option<(Duration, FindingId)>,
}

impl Interruptions {
    pub fn new(findings: &[Finding]) -> Self {
        let ranked = findings.iter().enumerate().filter_map(|(id, finding)| match &finding.change {
            Change::Restart(outage) if !outage.is_routine => {
                Some((0, id, vec![Sighting { last: outage.to, ..Sighting::one(outage.from, 0) }]))
            }
            // A failing webhook explains more than one that only said no.
            Change::Problem(problem) if problems::can_block(problem) => {
                Some((if problem.class == Cause::Rejected { 2 } else { 1 }, id, problem.sightings.clone()))
            }
            _ => None,
        });
        let has_stopped =
            findings.iter().any(|finding| matches!(finding.change, Change::StoppedEarly { .. }));
        let denials = findings.iter().enumerate().filter_map(|(id, finding)| {
            let denial = finding.problem().filter(|problem| problem.kind == ProblemKind::Denied)?;
            (has_stopped && finding.severity > Severity::Info).then_some((denial.last, id))
        });
        Self {
            ranked: ranked.sorted_by_key(|(rank, ..)| *rank).map(|(_, id, times)| (id, times)).collect(),
            last_denial: denials.max(),
        }
    }

    /// The likeliest interruption within this time. A denial concerns one client, so it counts only if nothing
    /// at all was installed after `from`, which is when `to` is `Duration::MAX`.
    pub fn within(&self, from: Duration, to: Duration) -> Option<FindingId> {
        let first = self.ranked.iter().find(|(_, times)| Sighting::count_within(times, from, to) > 0);
        let denial = self.last_denial.filter(|(last, _)| to == Duration::MAX && *last >= from);
        first.map(|(id, _)| *id).or(denial.map(|(_, id)| id))
    }
}
