//! What an apiserver's binary and flags decide: its version, its defaults and the order of its plugins.

use itertools::Itertools;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::baseline::{Baseline, stock};
use crate::compare::case::Case;
use crate::kubernetes::{Release, is_stable};
use crate::model::{ChainPosition, Change, Finding, InfoReason, Key, Kind, Milestone, Severity, Topic};

pub(super) fn version(case: &Case<'_>) -> Vec<Finding> {
    let (Some(_), Some(_), Some(milestone)) =
        (case.baseline.release(), case.found.release(), case.found.milestones_of(Kind::Version).next())
    else {
        return Vec::new();
    };
    let found = &milestone.subject;
    let severity = match case.other_minor_release() {
        None if !case.baseline.expects(found) => Severity::Warning,
        Some(_) if !has_no_stock_baseline(case) => Severity::Error,
        _ => return Vec::new(),
    };
    let change = Change::Replaced { old: case.baseline.kubernetes.join(" or "), new: found.clone() };
    vec![Finding::new(Key::for_kind(Kind::Version, found), change, severity).shown_by(milestone)]
}

/// Whether the run has no baseline and shows no version. Only what all releases share can then be expected.
fn lacks_baseline_and_version(case: &Case<'_>) -> bool {
    case.is_stock() && case.found.release().is_none()
}

/// Whether the run's release has no stock baseline, so that it is judged by the nearest one.
fn has_no_stock_baseline(case: &Case<'_>) -> bool {
    case.is_stock() && case.found.release().is_some_and(|release| !stock::is_known(release))
}

/// Whether the run's release explains that it has, or lacks, a plugin or an API.
pub(super) fn is_by_default(case: &Case<'_>, kind: Kind, subject: &str, is_added: bool) -> bool {
    let explains = |(old, new)| {
        has_no_stock_baseline(case)
            || if is_added {
                comes_with(old, new, kind, subject)
            } else {
                comes_with(new, old, kind, subject)
            }
    };
    matches!(kind, Kind::Api | Kind::Admission)
        && (case.minor_release_changes().any(explains)
            || (kind == Kind::Api && emulated(case).is_some())
            || (lacks_baseline_and_version(case) && stock::depends_on_release(kind, subject))
            || (!is_added && is_unconfirmed(case, kind, subject)))
}

/// Whether only a derived stock baseline says that the release has this by default.
fn is_unconfirmed(case: &Case<'_>, kind: Kind, subject: &str) -> bool {
    case.baseline.is_derived() && !stock::newest_recorded().has(kind, subject)
}

/// The release that `--emulated-version` seems to name: an older one with exactly the run's APIs. This is looked
/// for only against a stock baseline.
pub(in crate::compare) fn emulated(case: &Case<'_>) -> Option<Release> {
    let own = case.found.release().filter(|&own| case.is_stock() && stock::is_known(own))?;
    let lacks_one = case
        .aligned
        .gaps
        .iter()
        .any(|gap| gap.kind == Kind::Api && !is_unconfirmed(case, gap.kind, gap.subject));
    if !lacks_one && !case.aligned.extras.iter().any(|extra| extra.kind == Kind::Api) {
        return None;
    }
    let served = case.found.milestones_of(Kind::Api).map(|api| api.subject.as_str()).sorted().collect_vec();
    let is_served = |older: &Release| {
        stock::nearest(Some(*older)).stages[0]
            .lists
            .with_kind(Kind::Api)
            .map(|api| api.subject)
            .sorted()
            .eq(served.iter().copied())
    };
    own.can_emulate().find(is_served)
}

/// Whether going from one release to another brings a plugin or an API by default.
fn comes_with(from: Release, to: Release, kind: Kind, subject: &str) -> bool {
    let has = |release| stock::nearest(Some(release)).has(kind, subject);
    match (has(from), has(to)) {
        (false, true) => true,
        (true, false) => false,
        // In a release that bootdiff does not know, any beta API may have come or gone. Any plugin may be a new
        // default too, except NodeRestriction, which installers turn on.
        (true, true) => !stock::is_known(from) && kind == Kind::Api && !is_stable(subject),
        (false, false) => !stock::is_known(to) && subject != "NodeRestriction",
    }
}

/// The plugins and APIs that came or went with the release. They are info, since the change of version is the
/// error, unless the apiserver emulates an older release.
pub(super) fn defaults(case: &Case<'_>) -> Vec<Finding> {
    if (case.other_minor_release().is_none() && !case.is_stock()) || lacks_baseline_and_version(case) {
        return Vec::new();
    }
    let is_implied = emulated(case).is_none();
    let finding = |kind, subject, is_added| {
        Finding::new(Key::for_kind(kind, subject), Change::ByDefault { is_added }, Severity::Warning)
            .info_if(is_implied, InfoReason::Implied)
    };
    let gone = case.aligned.gaps.iter().filter(|gap| is_by_default(case, gap.kind, gap.subject, false));
    let added =
        case.aligned.extras.iter().filter(|extra| is_by_default(case, extra.kind, extra.subject, true));
    let mut findings = gone.map(|gap| finding(gap.kind, gap.subject, false)).collect_vec();
    findings.extend(added.map(|extra| finding(extra.kind, extra.subject, true).shown_by(extra.milestone)));

    let Some((old, new)) = case.other_minor_release() else { return findings };
    // Where a log does not show the APIs, the defaults still tell what the upgrade did to them.
    let are_shown = case.baseline.can_show(Kind::Api) && case.found.can_show(Kind::Api);
    if !are_shown && stock::is_known(old) && stock::is_known(new) {
        let only_in = |one: &'static Baseline, other: &'static Baseline| {
            one.stages[0].lists.entries().filter(|entry| !other.has(entry.kind, entry.subject))
        };
        let (before, after) = (stock::nearest(Some(old)), stock::nearest(Some(new)));
        findings.extend(only_in(before, after).map(|entry| finding(entry.kind, entry.subject, false)));
        findings.extend(only_in(after, before).map(|entry| finding(entry.kind, entry.subject, true)));
    }
    findings
}

/// Any gates are only info for a baseline that does not list them.
pub(super) fn feature_gates(case: &Case<'_>) -> Vec<Finding> {
    let (listed, Some(set)) = (case.baseline.feature_gates.as_deref(), case.found.feature_gates) else {
        return Vec::new();
    };
    if set.iter().sorted().eq(listed.unwrap_or_default().iter().sorted()) {
        return Vec::new();
    }
    let list = |gates: &[String]| {
        if gates.is_empty() { "none".to_owned() } else { gates.iter().sorted().join(", ") }
    };
    let change = Change::Replaced { old: list(listed.unwrap_or_default()), new: list(set) };
    // The log names only gates that are GA or deprecated, so another release names other ones.
    let severity = if case.other_minor_release().is_some() { Severity::Warning } else { Severity::Error };
    let finding = Finding::new(Key::new(Topic::Gates, "kube-apiserver"), change, severity);
    vec![finding.info_if(listed.is_none(), InfoReason::Untaught)]
}

pub(super) fn members(case: &Case<'_>) -> Vec<Finding> {
    let findings = case.run.iter().flat_map(|run| &run.apiservers.disagreements).map(|odd| Finding {
        place: Some(odd.place.clone()),
        ..Finding::new(
            Key::for_kind(odd.kind, &odd.subject),
            Change::Disagreed { lacking: odd.lacking.clone() },
            Severity::Error,
        )
    });
    findings.collect()
}

pub(super) fn plugin_order(case: &Case<'_>) -> Vec<Finding> {
    // The order is compiled in, so only another release explains a new one.
    let is_explained = case.minor_release_changes().next().is_some() || lacks_baseline_and_version(case);
    let moves = case
        .found
        .milestones_of(Kind::Admission)
        .flat_map(|chain| moves_in(case, chain).into_iter().map(move |moved| (chain, moved)));
    let finding = |(chain, (plugin, change))| {
        Finding::new(Key::for_kind(Kind::Admission, plugin), change, Severity::Error)
            .info_if(is_explained, InfoReason::Implied)
            .shown_by(chain)
            .in_stage(0)
    };
    moves.map(finding).collect()
}

/// Aligns a chain with the baseline's, apart from the plugins that only one side has at all.
fn moves_in<'a>(case: &Case<'a>, chain: &'a Milestone) -> Vec<(&'a str, Change)> {
    let listed = case.baseline.admission.chain(&chain.subject);
    if chain.values() == listed {
        return Vec::new();
    }
    let is_sure = |plugin: &&String| !is_unconfirmed(case, Kind::Admission, plugin);
    let old = listed.iter().filter(|plugin| case.found.loads(plugin)).filter(is_sure).collect_vec();
    let new = chain
        .values()
        .iter()
        .filter(|plugin| case.baseline.has(Kind::Admission, plugin))
        .filter(is_sure)
        .collect_vec();
    let position = |plugin: &String, list: &[&String]| match list.iter().position(|other| *other == plugin) {
        Some(0) => ChainPosition::FirstIn(chain.subject.clone()),
        Some(at) => ChainPosition::After(list[at - 1].clone()),
        None => ChainPosition::NotIn(chain.subject.clone()),
    };
    let changes =
        capture_diff_slices(Algorithm::Myers, &old, &new).into_iter().filter(|op| op.tag() != DiffTag::Equal);
    let moved =
        changes.flat_map(|op| old[op.old_range()].iter().chain(&new[op.new_range()])).copied().unique();
    moved
        .map(|plugin| {
            (plugin.as_str(), Change::Moved { old: position(plugin, &old), new: position(plugin, &new) })
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::samples::{Sample, summaries};
    use crate::model::Disagreement;

    #[test]
    fn the_same_binary_is_silent() {
        let sample = Sample::healthy();
        assert!(
            [version, defaults, members, plugin_order]
                .into_iter()
                .all(|detect| sample.detect(detect).is_empty())
        );
    }

    #[test]
    fn another_patch_is_a_warning_and_another_minor_an_error() {
        let severity = |found| Sample::healthy().with_version(found).detect(version)[0].severity;
        assert_eq!(["v1.33.9", "v1.34.0"].map(severity), [Severity::Warning, Severity::Error]);
    }

    #[test]
    fn only_what_the_release_brings_is_by_default() {
        let sample =
            Sample::healthy().with(Kind::Api, "resource.k8s.io/v1", 1).with(Kind::Api, "batch/v2", 1);
        assert_eq!(sample.detect(defaults), []);
        assert_eq!(
            summaries(sample.with_version("v1.34.0").detect(defaults)),
            [("resource.k8s.io/v1".to_owned(), Change::ByDefault { is_added: true }, Severity::Info)]
        );
    }

    #[test]
    fn the_plugin_that_jumped_is_the_one_that_moved() {
        let sample = Sample::healthy().changed(|run| {
            let chain =
                run.milestones.iter_mut().find(|milestone| milestone.subject == "validating").unwrap();
            chain.value.as_mut().unwrap().rotate_right(1);
        });
        let moved = Change::Moved {
            old: ChainPosition::After("Priority".into()),
            new: ChainPosition::FirstIn("validating".into()),
        };
        assert_eq!(
            summaries(sample.detect(plugin_order)),
            [("ResourceQuota".to_owned(), moved, Severity::Error)]
        );
    }

    #[test]
    fn members_that_disagree_are_an_error() {
        let lacking = vec!["b".to_owned()];
        let odd = Disagreement {
            kind: Kind::Api,
            subject: "apps/v1".into(),
            lacking: lacking.clone(),
            place: Default::default(),
        };
        assert_eq!(
            summaries(
                Sample::healthy().changed(|run| run.apiservers.disagreements.push(odd)).detect(members)
            ),
            [("apps/v1".to_owned(), Change::Disagreed { lacking }, Severity::Error)]
        );
    }
}
