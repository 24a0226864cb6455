//! Reads the fields of a status other than its conditions: phases, flags, errors and counts.

use serde_json::Value;

use super::signal::{Meaning, Signal, Weight};
use super::vocabulary::Words;
use super::{Stated, entries, list, text};
use crate::kubernetes::is_among;

/// The last word in the name of a field that holds a state, as in `phase` or `applicationState`.
const STATES: &str = "phase state status health result compliant robustness sync";
/// Fields that sum up the object.
const SUMMARIES: &str = "phase state status health healthStatus printableStatus ready healthy \
    readyToUse robustness health.status status.phase status.state";
/// Values with these words sum up the object.
const VERDICTS: &str = "true false ready healthy green succeeded successful";
/// Fields with these words are about the past or the future.
pub(super) const NOT_CURRENT: &str = "desired events history log previous runs target";
/// The names under which operators count what is ready, and what should be.
const COUNTS: [(&str, &str); 6] = [
    ("readyReplicas", "replicas"),
    ("availableReplicas", "replicas"),
    ("readyInstances", "instances"),
    ("numberReady", "desiredNumberScheduled"),
    ("currentHealthy", "expectedMachines"),
    ("ready", "size"),
];
const MESSAGES: [&str; 7] =
    ["message", "errorMessage", "failureMessage", "error", "reason", "description", "msg"];

pub(super) fn read(object: &Value) -> Vec<Signal> {
    let status = &object["status"];
    let mut signals = Vec::from_iter(field("status", status, object).filter(|_| status.is_string()));
    for (key, value) in entries(status) {
        signals.extend(field(key, value, status));
        if Words::new(key).ends_with(STATES) {
            signals
                .extend(entries(value).filter_map(|(inner, it)| field(&format!("{key}.{inner}"), it, value)));
        }
    }
    signals.extend(replicas(object));
    signals
}

/// The phase or state of a part of a status.
pub(super) fn part_states(part: &Value) -> impl Iterator<Item = Signal> {
    entries(part).filter(|(key, _)| is_among(key, STATES)).filter_map(|(key, value)| field(key, value, part))
}

fn field(name: &str, value: &Value, parent: &Value) -> Option<Signal> {
    let words = Words::new(name);
    let is_summary = is_among(name, SUMMARIES);
    let (value, meaning, why) = match value {
        _ if words.has(NOT_CURRENT) => return None,
        Value::Bool(flag) if is_summary => {
            let meaning = if *flag { Meaning::Good } else { Meaning::Waiting };
            (flag.to_string(), meaning, Stated::new(format!("{name}={flag}"), message(parent)))
        }
        // What has run to its end is not ready, and need not be.
        Value::String(word)
            if is_summary && is_among(&word.to_lowercase(), "complete completed finished") =>
        {
            (word.clone(), Meaning::Idle, Stated::new(word, ""))
        }
        Value::String(word) if words.ends_with(STATES) => {
            (word.clone(), Words::new(word).meaning(), Stated::new(word, message(parent)))
        }
        _ if words.ends_with("error errors")
            || words.has("error failure") && words.ends_with("message reason") =>
        {
            let error = list(value).first().unwrap_or(value);
            let error = error.as_str().unwrap_or_else(|| message(error));
            if error.is_empty() || error.eq_ignore_ascii_case("none") {
                return None;
            }
            (String::new(), Meaning::Bad, Stated::new("Error", error))
        }
        _ => return None,
    };
    let weight = match meaning {
        _ if !is_summary => Weight::Hint,
        // `Running` and `Updating` tell how far an object has come, and not whether all of it works.
        Meaning::Good | Meaning::Waiting if !Words::new(&value).has(VERDICTS) => Weight::Part,
        _ => Weight::Whole,
    };
    Some(Signal { name: name.to_owned(), value, meaning, weight, why })
}

fn message(parent: &Value) -> &str {
    MESSAGES.iter().map(|key| text(&parent[key])).find(|it| !it.is_empty()).unwrap_or_default()
}

fn replicas(object: &Value) -> Option<Signal> {
    let status = &object["status"];
    let (ready, desired) = COUNTS.iter().find_map(|(ready, desired)| {
        Some((status[ready].as_u64()?, object["spec"][desired].as_u64().or(status[desired].as_u64())?))
    })?;
    Some(Signal {
        name: "replicas".to_owned(),
        value: "ready".to_owned(),
        meaning: if ready < desired { Meaning::Waiting } else { Meaning::Good },
        weight: Weight::Hint,
        why: Stated::new("ReplicasNotReady", format!("{ready} of {desired} ready")),
    })
}
