//! The health of one object of any kind, from its own JSON.
//!
//! `conditions` and `fields` read a status as a list of signals, with the words in `vocabulary`, and
//! `general` weighs them. `built_in` and `operators` list the kinds for which these rules are not enough.
//! `learned` is what a baseline adds. A false alarm is worse than a miss, so a word that is not known counts
//! for nothing.

mod built_in;
mod conditions;
mod fields;
mod general;
mod learned;
mod operators;
mod signal;
#[cfg(test)]
mod tests;
mod vocabulary;

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

pub(crate) use self::built_in::node_fault;
pub(crate) use self::learned::conditions;
use super::read::status::stated;
use crate::model::{ObjectKind, Reason};

/// How long a deletion or an approval may take before it counts as hanging.
const GRACE: SignedDuration = SignedDuration::from_mins(5);

/// The health that an object's own status reports.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum ReportedHealth {
    Ready,
    /// The object is suspended, unused, or being deleted.
    Idle,
    /// The object is not ready, and names no failure.
    ComingUp(Stated),
    Failed(Stated),
}

/// The most specific reason that an object gives, in the cluster's own words. The text has any length, and
/// may hold secrets.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Stated {
    /// A word such as `DependencyNotReady`, or else what was read, such as `Ready=False`.
    pub code: String,
    /// The sentence that goes with it, or nothing.
    pub message: String,
}

impl Stated {
    fn new(code: impl Into<String>, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into() }
    }

    /// Shortened and without secrets, for a report.
    pub fn redacted(&self) -> Reason {
        stated(&self.code, &self.message)
    }
}

/// `None` if the object says nothing of its health. `taken` is about when the dump was taken.
///
/// Workloads, pods and nodes are judged together elsewhere, so only a deletion that hangs is found in them.
pub(crate) fn judge(kind: &ObjectKind, object: &Value, taken: Option<Timestamp>) -> Option<ReportedHealth> {
    let state = match kind.custom_group() {
        Some(_) => operators::judge(kind, object),
        None => built_in::judge(kind, object, taken),
    };
    let deleted = &object["metadata"]["deletionTimestamp"];
    match state {
        _ if !deleted.is_string() => state,
        _ if is_overdue(deleted, taken) => Some(ReportedHealth::Failed(hanging_deletion(object, state))),
        Some(ReportedHealth::Failed(_)) => Some(ReportedHealth::Failed(hanging_deletion(object, state))),
        _ => Some(ReportedHealth::Idle),
    }
}

/// Whether an object that has no settings is worth keeping until it is known when the dump was taken.
pub(crate) fn may_be_unwell(kind: &ObjectKind, json: &str) -> bool {
    let has_health = kind.custom_group().is_some() || kind.is("CertificateSigningRequest");
    let state = || judge(kind, &serde_json::from_str(json).ok()?, Some(Timestamp::MAX));
    has_health && matches!(state(), Some(ReportedHealth::ComingUp(_) | ReportedHealth::Failed(_)))
}

/// Whether the object is being deleted, and that will not finish by itself.
pub(crate) fn hangs_in_deletion(kind: &ObjectKind, object: &Value, taken: Option<Timestamp>) -> bool {
    is_overdue(&object["metadata"]["deletionTimestamp"], taken)
        || *kind == ObjectKind::Namespace
            && matches!(judge(kind, object, taken), Some(ReportedHealth::Failed(_)))
}

fn hanging_deletion(object: &Value, state: Option<ReportedHealth>) -> Stated {
    let finalizers = list(&object["metadata"]["finalizers"]).iter().map(text).join(", ");
    let message = match state {
        Some(ReportedHealth::Failed(why) | ReportedHealth::ComingUp(why)) if !why.message.is_empty() => {
            why.message
        }
        _ if finalizers.is_empty() => "its deletion has not finished".to_owned(),
        _ => format!("its deletion waits for {finalizers}"),
    };
    Stated::new("Terminating", message)
}

fn is_overdue(since: &Value, taken: Option<Timestamp>) -> bool {
    text(since).parse().ok().zip(taken).is_some_and(|(since, taken)| taken.duration_since(since) > GRACE)
}

/// Empty for any other type.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Empty for any other type.
pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The items of a list, or the values of a map.
fn members(value: &Value) -> impl Iterator<Item = &Value> {
    list(value).iter().chain(entries(value).map(|(_, member)| member))
}

/// Empty for any other type.
pub(super) fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
