//! The rules that hold for any kind.

use std::iter::successors;

use serde_json::Value;

use super::signal::{Meaning, Signal, Weight};
use super::vocabulary::Words;
use super::{ReportedHealth, Stated, conditions, entries, fields, list};

/// How far below the status its parts are looked for. `parents[0]` is two levels down.
const DEEPEST: usize = 3;

pub(super) fn judge(object: &Value) -> Option<ReportedHealth> {
    if is_suspended(object) {
        return Some(ReportedHealth::Idle);
    }
    let mut signals = own_signals(object);
    signals.extend(part_signals(&object["status"]));
    match weigh(&signals) {
        state @ (None | Some(ReportedHealth::Ready)) => {
            unobserved_change(object).map(ReportedHealth::ComingUp).or(state)
        }
        state => state,
    }
}

pub(super) fn own_signals(object: &Value) -> Vec<Signal> {
    let mut signals = conditions::read_all(&object["status"]);
    signals.extend(fields::read(object));
    signals
}

/// What the parts of a status say of themselves, such as a Gateway's listeners or a route's parents.
fn part_signals(status: &Value) -> Vec<Signal> {
    let mut signals = Vec::new();
    for part in all_parts(status) {
        signals.extend(conditions::read_all(part).into_iter().filter(|it| it.weight == Weight::Whole));
        signals.extend(fields::part_states(part).filter(|it| it.meaning == Meaning::Bad));
    }
    let current = signals.into_iter().filter(|it| it.meaning != Meaning::Idle);
    current.map(|signal| Signal { weight: Weight::Hint, ..signal }).collect()
}

/// The parts of a status at any depth, the outermost first.
pub(super) fn all_parts(status: &Value) -> impl Iterator<Item = &Value> {
    let levels =
        successors(Some(vec![status]), |level| Some(level.iter().copied().flat_map(parts).collect()));
    levels.skip(1).take(DEEPEST).flatten()
}

fn parts(value: &Value) -> impl Iterator<Item = &Value> {
    let is_part = |key: Words| !key.has(fields::NOT_CURRENT) && !key.has("condition conditions last");
    entries(value).filter(move |(key, _)| is_part(Words::new(key))).map(|(_, part)| part).chain(list(value))
}

fn is_suspended(object: &Value) -> bool {
    let mut annotations = entries(&object["metadata"]["annotations"]);
    ["suspend", "suspended", "pause", "paused"].iter().any(|key| object["spec"][key] == true)
        || object["spec"]["replicas"] == 0
        || annotations.any(|(key, value)| key.ends_with("/paused") && value != "false")
}

fn weigh(signals: &[Signal]) -> Option<ReportedHealth> {
    let heaviest = |meaning| signals.iter().filter(|it| it.meaning == meaning).map(|it| it.weight).max();
    let (good, idle) = (heaviest(Meaning::Good), heaviest(Meaning::Idle));
    let unwell = heaviest(Meaning::Bad).max(heaviest(Meaning::Waiting));
    // A stopped object is idle even if it says `Ready=False`. Only a failure such as `phase: Failed` still counts.
    if idle.is_some() && idle >= unwell.max(good) && heaviest(Meaning::Bad) != Some(Weight::Whole) {
        return Some(ReportedHealth::Idle);
    }
    if unwell.is_none() || unwell < good {
        // `Degraded=False` alone does not say that anything works.
        return signals
            .iter()
            .any(|it| it.meaning == Meaning::Good && it.value != "False")
            .then_some(ReportedHealth::Ready);
    }
    // The most specific reason is a failure with a message. Of equals, the first is taken.
    let reasons = signals.iter().rev().filter(|it| it.is_unwell());
    let worst = reasons.max_by_key(|it| (it.meaning, !it.why.message.is_empty(), it.weight))?;
    let why = worst.why.clone();
    Some(if worst.meaning == Meaning::Bad {
        ReportedHealth::Failed(why)
    } else {
        ReportedHealth::ComingUp(why)
    })
}

/// The status is about an older spec. Some controllers never fill in the field, and leave it at 0.
fn unobserved_change(object: &Value) -> Option<Stated> {
    let generation = object["metadata"]["generation"].as_i64()?;
    let seen_by = |part: &Value| part["observedGeneration"].as_i64().filter(|it| *it != 0);
    // Gateway API and cert-manager write it only in each condition.
    let status = &object["status"];
    let observed =
        seen_by(status).or_else(|| list(&status["conditions"]).iter().filter_map(seen_by).max())?;
    let message = || format!("its controller has not yet seen generation {generation}");
    (observed < generation).then(|| Stated::new("NotObserved", message()))
}
