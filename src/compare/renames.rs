//! Finds the missing and the unexpected milestones that are one thing under a new name or version.

use itertools::Itertools;
use similar::TextDiff;

use super::alignment::{Alignment, Extra, Gap, Rename};
use super::contents::Contents;
use crate::baseline::Baseline;
use crate::kubernetes::{group_of, last_part};
use crate::model::Kind;
use crate::model::generated::generalise;
use crate::model::pattern::is_pattern;
use crate::model::pattern::matches;
use crate::model::thresholds::ALIKE_NAMES;

/// Scoring every pair is quadratic, so beyond this many pairs no renames are looked for.
const MAX_PAIRS: usize = 10_000;

pub(super) fn versions<'a>(found: &Contents<'_>, aligned: &Alignment<'a>) -> Vec<Rename<'a>> {
    let is_versioned = |kind: Kind| kind.is_group() || kind == Kind::Api;
    let losses = aligned.gaps.iter().filter(|gap| is_versioned(gap.kind)).collect_vec();
    if losses.is_empty() {
        return Vec::new();
    }
    // CRDs can also move to a version that was there, which is then announced more often.
    let grown = aligned.pairs.iter().filter(|pair| {
        found.has_counts && pair.entry.kind == Kind::Crd && pair.milestone.count > pair.entry.count.max
    });
    let new = aligned.extras.iter().rev().copied().filter(|extra| is_versioned(extra.kind));
    let mut gains = grown
        .map(|pair| Extra::from_milestone(pair.milestone))
        .chain(new)
        .into_group_map_by(|extra| group_of(extra.subject));
    let moved = |&old: &Gap<'a>| {
        Some(Rename { old, new: gains.get_mut(group_of(old.subject))?.pop()?, is_generated: false })
    };
    losses.into_iter().filter_map(moved).collect()
}

pub(super) fn services<'a>(baseline: &Baseline, aligned: &Alignment<'a>) -> Vec<Rename<'a>> {
    let gaps = aligned.gaps.iter().copied().filter(|gap| gap.kind == Kind::Service).collect_vec();
    let extras = aligned.extras.iter().copied().filter(|extra| extra.kind == Kind::Service).collect_vec();
    if gaps.len() * extras.len() > MAX_PAIRS {
        return Vec::new();
    }
    let is_sole = |namespace: &str| {
        gaps.iter().filter(|gap| group_of(gap.subject) == namespace).count() == 1
            && extras.iter().filter(|extra| group_of(extra.subject) == namespace).count() == 1
    };
    let scored = gaps.iter().cartesian_product(&extras).filter_map(|(&old, &new)| {
        let rename = Rename { old, new, is_generated: is_regenerated(old.subject, new.subject) };
        Some((likeness(baseline, aligned, &rename, is_sole)?, rename))
    });
    let mut renames: Vec<Rename<'_>> = Vec::new();
    for (_, rename) in scored.sorted_by(|a, b| b.0.total_cmp(&a.0)) {
        if !renames
            .iter()
            .any(|taken| taken.old.subject == rename.old.subject || taken.new.subject == rename.new.subject)
        {
            renames.push(rename);
        }
    }
    renames.sort_by_key(|rename| rename.old.subject);
    renames
}

/// The new side of a diff may be a baseline, whose names can be patterns.
fn is_regenerated(old: &str, new: &str) -> bool {
    (is_pattern(new) && matches(new, old))
        || generalise(old).is_some_and(|pattern| Some(pattern) == generalise(new))
}

/// How likely it is that the new service replaced the old, or `None` if it is unlikely. `is_sole` tells whether
/// a namespace has only one missing and one unexpected service.
fn likeness(
    baseline: &Baseline,
    aligned: &Alignment<'_>,
    &Rename { old: gap, new: extra, is_generated }: &Rename<'_>,
    is_sole: impl Fn(&str) -> bool,
) -> Option<f32> {
    let (namespace, old, new) = (group_of(gap.subject), last_part(gap.subject), last_part(extra.subject));
    let has_its_address =
        baseline.addresses.get(gap.subject).is_some_and(|address| extra.milestone.values().contains(address));
    if has_its_address || is_generated {
        return Some(2.0);
    }
    let ratio = || TextDiff::from_chars(old, new).ratio();
    let (from, to) = aligned.due(gap.stage);
    let is_in_its_time = (from..=to).contains(&extra.milestone.at);
    if namespace != group_of(extra.subject) {
        let components = gap.kind.addon(gap.subject).zip(extra.kind.addon(extra.subject));
        let is_related = components.is_some_and(|(a, b)| a.is_related(&b));
        return (old == new && (is_in_its_time || is_related))
            .then_some(1.0)
            .or_else(|| is_related.then(ratio).filter(|&ratio| ratio >= ALIKE_NAMES));
    }
    // If a component's own namespace lost one service and gained one at the same point, they are the same.
    let takes_its_place =
        || is_in_its_time && !["kube-system", "default"].contains(&namespace) && is_sole(namespace);
    Some(ratio())
        .filter(|&ratio| ratio >= ALIKE_NAMES || new.contains(old) || old.contains(new) || takes_its_place())
}
