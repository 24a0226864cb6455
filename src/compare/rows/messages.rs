//! Finds the objects that are not well for one reason, though nothing links them.

use itertools::Itertools;

use crate::compare::case::Case;
use crate::model::{Finding, Kind, Severity};

/// Unrelated containers end, and fail their probes, with the same words.
const UNSPECIFIC: [&str; 7] = [
    "CrashLoopBackOff",
    "Error",
    "OOMKilled",
    "Unhealthy",
    "BackoffLimitExceeded",
    "Retrying",
    "ProgressDeadlineExceeded",
];
/// From these words on, a message is about the network or a server, and not about the object.
const SHARED_FAILURES: [&str; 4] = ["dial tcp", "x509:", "toomanyrequests", "failed calling webhook"];
/// A word that is longer than this is an id.
const LONGEST_WORD: usize = 60;

/// Splits off a group for each message that is found in several components, or in several roles of nodes.
pub(super) fn split_shared<'a>(
    case: &Case<'_>,
    roots: Vec<&'a Finding>,
) -> (Vec<Vec<&'a Finding>>, Vec<&'a Finding>) {
    let messages = roots.iter().map(|root| message(case, root)).collect_vec();
    let by_message =
        messages.iter().zip(&roots).filter_map(|(message, &root)| Some((message.as_ref()?, root)));
    let mut groups = by_message.into_group_map();
    groups.retain(|_, group| {
        group.len() > 1
            && (group[0].kind() == Some(Kind::Node) || !group.iter().map(|it| case.component(it)).all_equal())
    });
    let is_shared = |message: &Option<String>| message.as_ref().is_some_and(|it| groups.contains_key(it));
    let rest = roots
        .iter()
        .zip(&messages)
        .filter(|(_, message)| !is_shared(message))
        .map(|(root, _)| *root)
        .collect();
    (groups.into_values().sorted_by_key(|group| &group[0].key).collect(), rest)
}

/// Why the object is not well, without the words that name the object itself.
fn message(case: &Case<'_>, finding: &Finding) -> Option<String> {
    let health = finding.object_change()?.health().filter(|_| finding.severity > Severity::Info)?;
    let object = case.object(finding.object.as_ref()?)?;
    if object.kind() == Kind::Node {
        return Some(format!("node {}", object.detail.as_ref().map(ToString::to_string).unwrap_or_default()));
    }
    let reason = health.reason().filter(|it| !it.message().is_empty() && !UNSPECIFIC.contains(&it.code()))?;
    let start = SHARED_FAILURES.iter().filter_map(|words| reason.message().find(words)).min().unwrap_or(0);
    let words = reason.message()[start..].split_whitespace();
    let mut shared = words.filter(|word| word.len() <= LONGEST_WORD && !word.contains(&*object.id.name));
    // Any image may be missing, but two that are missing are two faults.
    (start > 0 || !reason.code().contains("Image")).then(|| format!("{} {}", reason.code(), shared.join(" ")))
}
