//! The good conditions that a baseline learns from an object, and asks for again.

use serde_json::Value;

use super::ReportedHealth;
use super::conditions::is_transient;
use super::general::own_signals;
use super::signal::{Meaning, Signal};
use super::vocabulary::Words;
use crate::evidence::secrets::holds_credential;
use crate::model::Conditions;

/// An idle object can lose no condition. A ready one loses only a good condition that has turned false, so it
/// may move from `Running` to `Succeeded`.
pub(crate) fn conditions(object: &Value, state: Option<&ReportedHealth>) -> Conditions {
    let is_well = matches!(state, Some(ReportedHealth::Ready | ReportedHealth::Idle));
    let is_fault = |signal: &Signal| match signal.meaning {
        _ if state == Some(&ReportedHealth::Idle) => false,
        Meaning::Good | Meaning::Idle => false,
        Meaning::Unknown => !is_well && !Words::new(&signal.name).names_fault(),
        Meaning::Waiting | Meaning::Bad => !is_well || signal.value == "False",
    };
    let signals = own_signals(object);
    let good = signals.iter().filter(|it| is_lasting(it)).map(Signal::in_baseline);
    Conditions {
        good: good.filter(|written| !holds_credential(written)).collect(),
        reported: signals
            .iter()
            .map(|it| (it.name.clone(), is_fault(it).then(|| it.why.redacted())))
            .collect(),
        is_well,
    }
}

/// Whether a baseline may ask for the signal in every later run.
fn is_lasting(signal: &Signal) -> bool {
    let words = Words::new(&signal.name);
    let is_good = match signal.meaning {
        Meaning::Good => true,
        // A type that is not known, such as `Advertised` or `Discoverable`, is good by its form.
        Meaning::Unknown => {
            signal.value == "True"
                && words.meaning() == Meaning::Unknown
                && ["ed", "able"].iter().any(|ending| signal.name.ends_with(ending))
        }
        _ => false,
    };
    // A state may be a sentence with an address or a password in it, which no baseline should hold.
    let is_plain = signal.value.chars().all(|it| it.is_ascii_alphabetic() || " _-".contains(it))
        && signal.name.chars().all(|it| it.is_ascii_alphabetic() || "._-/".contains(it));
    is_good
        && is_plain
        && !is_transient(&signal.name)
        && !words.has("last step operation needed required requested deprecated")
}
