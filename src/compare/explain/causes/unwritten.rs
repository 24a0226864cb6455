//! Why no resource of some kind was ever written.

use std::time::Duration;

use super::Causes;
use crate::compare::explain::FindingId;
use crate::kubernetes;
use crate::model::{Change, Finding};

/// It is given the missing resource's finding and the index of its stage.
type WriterRule = fn(&Causes<'_>, &Finding, usize) -> Option<FindingId>;

/// The most specific cause first.
const RULES: [WriterRule; 9] = [
    // Its API group is gone, or has another version.
    |causes, gap, _| causes.in_group(gap, is_loss),
    // Its CRD is gone, or the operator that writes it is denied, missing or not ready.
    |causes, gap, _| causes.objects.of_unwritten(gap),
    // Its stage lacks a CRD group or a service.
    |causes, _, stage| causes.first_gap[stage],
    // The bring-up stopped in or before its stage.
    |causes, _, stage| causes.stop(stage),
    // The log ends in or just after its stage.
    |causes, _, stage| causes.cut_short(stage),
    // Its group has another number of CRDs.
    |causes, gap, _| causes.in_group(gap, |change| matches!(change, Change::Count { .. })),
    // Writes failed at some time after its stage was due.
    |causes, _, stage| causes.interruptions.within(causes.case.aligned.due(stage).0, Duration::MAX),
    // The bring-up stopped later, and an add-on may first write its resources stages after its install.
    |causes, _, _| causes.stop(usize::MAX),
    // It is a built-in kind, which any lost add-on, API or plugin, or the old release, may have written first.
    |causes, gap, _| {
        let is_built_in = kubernetes::is_built_in(kubernetes::resource_group(gap.subject()));
        causes.any_gap.or(causes.objects.any_loss).or_else(|| causes.upgrade()).filter(|_| is_built_in)
    },
];

pub(super) fn cause(causes: &Causes<'_>, gap: &Finding, stage: usize) -> Option<FindingId> {
    RULES.iter().find_map(|rule| rule(causes, gap, stage))
}

fn is_loss(change: &Change) -> bool {
    matches!(change, Change::Missing | Change::ByDefault { is_added: false } | Change::Renamed { .. })
}
