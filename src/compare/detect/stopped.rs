//! `stopped-early`: nothing after some stage happened.

use itertools::Itertools;

use crate::compare::case::Case;
use crate::model::thresholds::STOPPED_COMPONENTS;
use crate::model::{Change, Finding, Key, Kind, Severity, Topic};

pub(super) fn early(case: &Case<'_>, differences: &[Finding]) -> Option<Finding> {
    let (reached, span) =
        case.aligned.spans.iter().enumerate().rev().find_map(|(stage, span)| Some((stage, (*span)?)))?;
    let rest =
        differences.iter().filter(|gap| gap.lacks(Kind::is_timed) && gap.stage > Some(reached)).collect_vec();
    let next = rest.first()?;
    // If the installer went on to something else, it did not stop, and the rest is only missing.
    let went_on = case.aligned.timed_extras().any(|extra| extra.at > span.last.at);
    if went_on || case.by_component(&rest).len() < STOPPED_COMPONENTS {
        return None;
    }
    let key = Key::new(Topic::Stage, case.stage_name(next.stage?));
    Some(
        Finding::new(key, Change::StoppedEarly { reached }, Severity::Error)
            .in_stage(next.stage?)
            .pending(next.is_pending),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::samples::Sample;

    const LAST_TWO: &[&str] = &["certs.io/v1", "certs/webhook", "shop/web"];

    #[test]
    fn two_last_components_that_are_absent_are_a_stop() {
        let found = Sample::healthy().without(LAST_TWO).conclude(early).unwrap();
        assert_eq!((found.change, found.stage), (Change::StoppedEarly { reached: 1 }, Some(2)));
    }

    #[test]
    fn one_is_not_nor_two_with_a_waiver_or_with_something_after_them() {
        assert_eq!(Sample::healthy().conclude(early), None);
        assert_eq!(Sample::healthy().without(&["shop/web"]).conclude(early), None);
        assert_eq!(
            Sample::under("waivers: [{service: shop/*, reason: r}]").without(LAST_TWO).conclude(early),
            None
        );
        assert_eq!(
            Sample::healthy().without(LAST_TWO).with(Kind::Crd, "other.io/v1", 50).conclude(early),
            None
        );
    }
}
