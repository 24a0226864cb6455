//! The good conditions that a baseline learns from an object, and asks for again.

use serde_json::Value;

use super::built_in::has_address;
use super::conditions::{is_transient, read_all};
use super::general::{all_parts, own_signals};
use super::signal::{Meaning, Signal, Weight};
use super::vocabulary::Words;
use super::{ReportedHealth, Stated};
use crate::evidence::secrets::holds_credential;
use crate::kubernetes::is_among;
use crate::model::{Conditions, ObjectKind};

/// Many healthy clusters are in one of these states for good, so they count only where the golden runs were not.
const LESSER_STATES: &str = "drifted outofsync yellow";

pub(crate) fn conditions(kind: &ObjectKind, object: &Value, state: Option<&ReportedHealth>) -> Conditions {
    let signals = signals(kind, object);
    let good = signals.iter().filter(|it| is_lasting(it)).map(Signal::in_baseline);
    Conditions {
        good: good.filter(|written| !holds_credential(written)).collect(),
        reported: signals
            .iter()
            .map(|it| (it.name.clone(), is_loss(it, state).then(|| it.why.redacted())))
            .collect(),
        is_well: matches!(state, Some(ReportedHealth::Ready | ReportedHealth::Idle)),
    }
}

fn signals(kind: &ObjectKind, object: &Value) -> Vec<Signal> {
    if kind.is("Ingress") && object["status"].is_object() {
        return vec![address(object)];
    }
    // Kubernetes' other kinds are known well enough without a baseline.
    if kind.custom_group().is_none() {
        return Vec::new();
    }
    // A route has no conditions of its own, only those that each of its gateways gives it.
    let own = own_signals(object);
    if own.is_empty() { all_parts(&object["status"]).flat_map(read_all).collect() } else { own }
}

/// Many healthy controllers publish no address, so only a baseline can ask for one.
fn address(ingress: &Value) -> Signal {
    let (value, meaning) =
        if has_address(ingress) { ("True", Meaning::Good) } else { ("False", Meaning::Waiting) };
    let why = Stated::new("Pending", "its controller has given it no address");
    Signal { name: "Addressed".to_owned(), value: value.to_owned(), meaning, weight: Weight::Whole, why }
}

/// Whether the signal is a fault in an object that had a good value for it in the golden runs. An idle object can
/// lose nothing. A ready one may move from `Running` to `Updating`, and may keep an old `Failed=True`.
fn is_loss(signal: &Signal, state: Option<&ReportedHealth>) -> bool {
    let is_ready = state == Some(&ReportedHealth::Ready);
    match signal.meaning {
        _ if state == Some(&ReportedHealth::Idle) => false,
        _ if is_among(&signal.value.to_lowercase(), LESSER_STATES) => true,
        Meaning::Good | Meaning::Idle => false,
        Meaning::Unknown => !is_ready && !Words::new(&signal.name).names_fault(),
        Meaning::Waiting => !is_ready || signal.value == "False",
        Meaning::Bad => !is_ready || signal.value != "True",
    }
}

/// Whether a baseline may ask for the signal in every later run.
fn is_lasting(signal: &Signal) -> bool {
    let words = Words::new(&signal.name);
    let is_good = match signal.meaning {
        Meaning::Good => true,
        // A type that is not known is good by its form, as `Advertised` is, or by a reason such as `Success`.
        Meaning::Unknown => {
            let has_good_form = ["ed", "able"].iter().any(|ending| signal.name.ends_with(ending));
            signal.value == "True"
                && words.meaning() == Meaning::Unknown
                && (has_good_form || Words::new(&signal.why.code).ends_with_good_word())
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
