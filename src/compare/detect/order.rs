//! `order`: a whole later stage came before a whole earlier one.

use itertools::Itertools;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::compare::alignment::Span;
use crate::compare::case::Case;
use crate::model::{Change, Finding, InfoReason, Key, Severity, Topic};

#[derive(Clone, Copy)]
struct TimedStageSpan<'a> {
    stage: usize,
    span: Span<'a>,
    is_provisional: bool,
}

impl TimedStageSpan<'_> {
    fn overtakes(self, earlier: Self) -> bool {
        self.stage > earlier.stage && self.span.last.at < earlier.span.first.at
    }

    /// Two stages that were accepted on different branches have never been seen together.
    fn is_swapped_with(self, other: Self) -> bool {
        !(self.is_provisional && other.is_provisional) && (self.overtakes(other) || other.overtakes(self))
    }
}

pub(super) fn out_of_order(case: &Case<'_>) -> Vec<Finding> {
    let stages = case.baseline.stages.iter().zip(&case.aligned.spans).enumerate();
    let seen = stages
        .filter(|(_, (listed, _))| !listed.has_unknown_order)
        .filter_map(|(stage, (listed, span))| {
            Some(TimedStageSpan { stage, span: (*span)?, is_provisional: listed.is_provisional() })
        })
        .collect_vec();
    let swapped = seen.iter().copied().filter(|a| seen.iter().any(|&b| a.is_swapped_with(b))).collect_vec();

    // The alignment blames the fewest stages: one that jumped five places, not the five.
    let found = swapped.iter().copied().sorted_by_key(|placed| placed.span.first.at).collect_vec();
    let [old, new] = [&swapped, &found].map(|list| list.iter().map(|placed| placed.stage).collect_vec());
    let changes =
        capture_diff_slices(Algorithm::Myers, &old, &new).into_iter().filter(|op| op.tag() != DiffTag::Equal);
    let (mut blamed, mut findings) = (Vec::new(), Vec::new());
    for &moved in changes.flat_map(|op| &found[op.new_range()]) {
        let is_passed =
            |other: &&TimedStageSpan<'_>| moved.is_swapped_with(**other) && !blamed.contains(&other.stage);
        let passed = swapped.iter().filter(is_passed).collect_vec();
        let Some(&&first) = passed.first() else { continue };
        blamed.push(moved.stage);
        let change = Change::Order {
            passed: passed.iter().map(|placed| placed.stage).collect(),
            is_early: moved.overtakes(first),
            involved: [moved, first]
                .iter()
                .flat_map(|placed| case.aligned.timed(placed.stage))
                .cloned()
                .collect(),
        };
        let finding =
            Finding::new(Key::new(Topic::Stage, case.stage_name(moved.stage)), change, Severity::Warning)
                .info_if(!case.has_enough_golden_runs(), InfoReason::FewRuns);
        findings.push(finding.in_stage(moved.stage).shown_by(moved.span.first));
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::samples::{Sample, secs};

    #[test]
    fn stages_that_only_overlap_are_in_order() {
        assert_eq!(Sample::healthy().detect(out_of_order), []);
        assert_eq!(
            Sample::healthy().milestone("certs/webhook", |late| late.at = secs(50)).detect(out_of_order),
            []
        );
    }

    #[test]
    fn the_stage_that_jumped_is_blamed() {
        let found = Sample::healthy().milestone("shop/web", |early| early.at = secs(3)).detect(out_of_order);
        let [Finding { stage: Some(3), change: Change::Order { passed, is_early: true, .. }, .. }] =
            &found[..]
        else {
            panic!("{found:?}")
        };
        assert_eq!(passed, &[1, 2]);
    }
}
