//! Reads conditions, wherever they lie in a status.

use itertools::Itertools;
use serde_json::Value;

use super::signal::{Meaning, Signal, Weight};
use super::vocabulary::Words;
use super::{Stated, list, members, text};
use crate::kubernetes::is_among;

/// Types that sum up the object, whether true or false.
const SUMMARIES: &str = "Ready Available Healthy Succeeded";
/// Types that must be true for the object to work, though that does not prove that it works.
const REQUIRED: &str = "Accepted Admitted Established Programmed Reconciled ResolvedRefs Synced Valid";
const PAUSES: &str = "Disabled Hibernated Paused Stopped Suspended";
/// A type that ends in one of these is about a part that should work, as `DatabaseReady` is.
const PART_WORKS: &str =
    "ready available healthy synced synchronized reconciled succeeded success valid installed deployed";
/// Types with these words come and go on a healthy cluster, as `UpdateAvailable` and `ScalingActive` do.
const TRANSIENT: &str = "active allowed backup limited new progress progressing update updates upgrade \
    upgradeable scaling scaled warning warnings";

/// The conditions of a status, or of a part of one. They come as a list, as a map, or as a single one.
pub(super) fn read_all(status: &Value) -> Vec<Signal> {
    let all = members(&status["conditions"]).chain(status.get("condition"));
    let all = all.filter(|it| it["type"].is_string()).collect_vec();
    // Some operators append to the list, so only the latest of each type holds.
    let by_type = all.iter().copied().into_grouping_map_by(|it| text(&it["type"]));
    let latest = by_type.max_by_key(|_, it| changed_at(it));
    // Some operators never clear a failure. So a failure is over unless it is at least as recent as `Ready=True`.
    let ready = latest.get("Ready").filter(|it| it["status"] == "True");
    let signal = |name| {
        let mut signal = read(latest[name]);
        let time = changed_at(latest[name]);
        let is_older = ready.is_some_and(|ready| time.is_empty() || time < changed_at(ready));
        if is_older && name != "Degraded" && Words::new(name).names_fault() {
            signal.weight = Weight::Hint;
        }
        signal
    };
    all.iter().map(|it| text(&it["type"])).unique().map(signal).collect()
}

/// The API writes all times in UTC and in one form, so their text sorts as they do.
fn changed_at(condition: &Value) -> &str {
    text(&condition["lastTransitionTime"])
}

/// The reason and message of the condition of this type, if that has this status.
pub(super) fn find(object: &Value, name: &str, value: &str) -> Option<Stated> {
    let mut conditions = list(&object["status"]["conditions"]).iter();
    conditions.rfind(|it| it["type"] == name && status(it) == value).map(|it| read(it).why)
}

pub(super) fn is_transient(name: &str) -> bool {
    Words::new(name).has(TRANSIENT)
}

fn status(condition: &Value) -> &'static str {
    match &condition["status"] {
        // Argo CD, and signing requests before 1.19, list a condition only while it holds, with no status.
        Value::Null | Value::Bool(true) => "True",
        Value::Bool(false) => "False",
        status => ["True", "False"]
            .into_iter()
            .find(|it| it.eq_ignore_ascii_case(text(status)))
            .unwrap_or("Unknown"),
    }
}

fn read(condition: &Value) -> Signal {
    let (name, reason) = (text(&condition["type"]), text(&condition["reason"]));
    let value = status(condition);
    let (meaning, weight) = weigh(name, value, &Words::new(reason));
    // Knative and Cluster API say how much a condition matters.
    let is_minor = condition["severity"] == "Info" && !is_among(name, SUMMARIES);
    let code = if reason.is_empty() { format!("{name}={value}") } else { reason.to_owned() };
    Signal {
        name: name.to_owned(),
        value: value.to_owned(),
        meaning: if is_minor && meaning >= Meaning::Waiting { Meaning::Unknown } else { meaning },
        weight,
        why: Stated::new(code, text(&condition["message"])),
    }
}

fn weigh(name: &str, value: &str, reason: &Words) -> (Meaning, Weight) {
    let words = Words::new(name);
    let has_failed = reason.meaning() == Meaning::Bad;
    let not_met = match reason.meaning() {
        meaning @ (Meaning::Idle | Meaning::Bad) => meaning,
        _ => Meaning::Waiting,
    };
    if words.names_fault() {
        return match value {
            // A reason such as `AllReplicasAvailable` contradicts the type.
            "True" if name == "Degraded" || !reason.ends_with_good_word() => (Meaning::Bad, Weight::Whole),
            "False" => (Meaning::Good, Weight::Hint),
            _ => (Meaning::Unknown, Weight::Hint),
        };
    }
    let is_lasting_good = words.meaning() == Meaning::Good && !is_transient(name);
    match value {
        "True" if is_among(name, SUMMARIES) => (Meaning::Good, Weight::Whole),
        "True" if is_among(name, PAUSES) => (Meaning::Idle, Weight::Whole),
        // As `Complete` with the reason `JobFailed`.
        "True" if is_lasting_good && has_failed => (Meaning::Bad, Weight::Hint),
        "True" if is_lasting_good => (Meaning::Good, Weight::Hint),
        "True" => (Meaning::Unknown, Weight::Hint),
        _ if is_among(name, SUMMARIES) => (not_met, Weight::Whole),
        "False" if is_among(name, REQUIRED) => (not_met, Weight::Whole),
        _ if is_among(name, REQUIRED) => (not_met, Weight::Hint),
        // A Deployment's way to say that a rollout has given up, which operators have copied.
        "False" if has_failed && name == "Progressing" => (Meaning::Bad, Weight::Whole),
        "False" if has_failed && words.meaning() != Meaning::Bad => (Meaning::Bad, Weight::Part),
        "False" if is_lasting_good && words.ends_with(PART_WORKS) => (not_met, Weight::Part),
        _ => (Meaning::Unknown, Weight::Hint),
    }
}
