//! `changed`: the range of cluster IPs, and the addresses that are fixed within it.

use itertools::Itertools;

use crate::compare::case::Case;
use crate::model::{Change, Finding, InfoReason, Key, Kind, Scope, Severity, Topic};

pub(super) fn changed(case: &Case<'_>) -> Vec<Finding> {
    if case.scope != Scope::Full {
        return Vec::new();
    }
    let range = range(case);
    // A new range changes every address, so only the range is an error.
    let is_implied = range.is_some();
    let moved = case.found.milestones_of(Kind::Service).filter_map(|service| {
        let fixed = case.baseline.addresses.get(&service.subject)?;
        (!service.values().is_empty() && !service.values().contains(fixed)).then(|| {
            let change = Change::Replaced { old: fixed.clone(), new: service.values().join(", ") };
            Finding::new(Key::new(Topic::Address, &service.subject), change, Severity::Error)
                .info_if(is_implied, InfoReason::Implied)
                .shown_by(service)
        })
    });
    range.into_iter().chain(moved).collect()
}

fn range(case: &Case<'_>) -> Option<Finding> {
    let (expected, found) =
        (&case.baseline.service_cidrs, case.found.milestones_of(Kind::ServiceCidr).collect_vec());
    if expected.is_empty() || found.iter().map(|range| &range.subject).sorted().eq(expected.iter().sorted()) {
        return None;
    }
    let new_range = found.iter().find(|range| !expected.contains(&range.subject)).or(found.first())?;
    let old = expected.join(", ");
    let key = Key::for_kind(Kind::ServiceCidr, &old);
    let change = Change::Replaced { old, new: found.iter().map(|range| &range.subject).join(", ") };
    Some(Finding::new(key, change, Severity::Error).shown_by(new_range))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::samples::Sample;

    fn severities(sample: &Sample) -> Vec<(Topic, Severity)> {
        sample.detect(changed).into_iter().map(|finding| (finding.key.topic, finding.severity)).collect()
    }

    #[test]
    fn the_same_range_or_one_that_is_not_logged_is_silent() {
        assert_eq!(severities(&Sample::healthy()), []);
        assert_eq!(severities(&Sample::healthy().without(&["10.96.0.0/12"])), []);
    }

    #[test]
    fn an_address_counts_unless_the_range_explains_it() {
        let moved =
            Sample::healthy().milestone("kube-system/dns", |dns| dns.value = Some(vec!["10.43.0.10".into()]));
        assert_eq!(severities(&moved), [(Topic::Address, Severity::Error)]);
        let both = moved.milestone("10.96.0.0/12", |range| range.subject = "10.43.0.0/16".into());
        assert_eq!(
            severities(&both),
            [(Topic::Milestone(Kind::ServiceCidr), Severity::Error), (Topic::Address, Severity::Info)]
        );
    }
}
