//! Rows about what an apiserver's binary and flags decide.

use itertools::Itertools;

use super::sentence::{Wording, subjects};
use crate::baseline::stock;
use crate::compare::case::Case;
use crate::compare::detect::emulated;
use crate::compare::rows::Row;
use crate::model::{Change, DeviationType, Finding, InfoReason, Kind, Topic};

pub(super) fn version<'a>(case: &Case<'_>, row: &Row<'a>, old: &str, new: &str) -> Wording<'a> {
    let summary = match case.other_minor_release() {
        Some((from, to)) => format!(
            "Kubernetes was {} from {old} to {new}",
            if to > from { "upgraded" } else { "downgraded" }
        ),
        None => format!("Kubernetes {old} is now {new}, another patch"),
    };
    let mut wording = Wording::new(summary).values_in_summary(old, new).covers(&row.heads);
    if case.other_minor_release().is_some_and(|(from, to)| !stock::is_known(from) || !stock::is_known(to)) {
        wording.evidence.push(
            "bootdiff does not know both releases' defaults, so a flag may be behind some of these"
                .to_owned(),
        );
    }
    wording
}

/// Plugins and APIs that differ from stock, though no flag need be the cause.
pub(super) fn other_defaults<'a>(case: &Case<'_>) -> Wording<'a> {
    let version = case.found.version.unwrap_or_default();
    let stock = case.baseline.release().map(|release| release.to_string()).unwrap_or_default();
    let wording = match (emulated(case), case.other_minor_release()) {
        (Some(older), _) => Wording::new(format!(
            "{version} serves exactly the APIs of {older}, as with --emulated-version={older}"
        ))
        .advice(Some("if that is not meant, compare --emulated-version and --runtime-config")),
        (None, Some(_)) => Wording::new(format!(
            "{version} has other plugins or APIs than stock {stock}, the nearest known release"
        )),
        (None, None) => Wording::new(format!(
            "{version} lacks defaults of stock {stock} that no real start has confirmed"
        )),
    };
    Wording { kind: Some(DeviationType::Changed), ..wording }
}

pub(super) fn feature_gates<'a>(row: &Row<'a>, old: &str, new: &str) -> Wording<'a> {
    let wording = match row.heads[0].info_reason {
        Some(InfoReason::Untaught) => Wording::new(format!("feature gates are set: {new}")),
        _ => Wording::new(format!("feature gates changed from {old} to {new}")).values_in_summary(old, new),
    };
    wording.covers(&row.heads).advice(Some("compare --feature-gates"))
}

pub(super) fn members<'a>(case: &Case<'_>, row: &Row<'a>) -> Wording<'a> {
    let all = case.run.iter().flat_map(|run| &run.apiservers.members).map(|member| &member.name);
    // The members on the smaller side of a disagreement, if there is one.
    let minority = |finding: &&Finding| {
        let Change::Disagreed { lacking } = &finding.change else { return None };
        let (without, with): (Vec<_>, Vec<_>) = all.clone().partition(|name| lacking.contains(name));
        (without.len() != with.len()).then(|| std::cmp::min_by_key(without, with, Vec::len))
    };
    let what = subjects(&row.heads);
    let summary = match row.heads.iter().map(minority).all_equal_value() {
        Ok(Some(odd)) if odd.len() == 1 => format!("member {} disagrees with the others on {what}", odd[0]),
        _ => format!("the members disagree on {what}"),
    };
    Wording::new(summary).advice(Some("give every apiserver the same image and flags"))
}

/// `admission plugins A, B are <state>`, where `state` has the word for being on.
fn plugins_or_apis<'a>(row: &Row<'a>, state: impl Fn(&str) -> String) -> Wording<'a> {
    let (kind, is_on, flags) = match row.heads[0].kind() {
        Some(Kind::Admission) => {
            (Kind::Admission, "loaded", "--enable-admission-plugins and --disable-admission-plugins")
        }
        _ => (Kind::Api, "served", "--runtime-config and --feature-gates"),
    };
    let (plural, verb) = if row.heads.len() == 1 { ("", "is") } else { ("s", "are") };
    Wording::new(format!("{}{plural} {} {verb} {}", kind.noun(), subjects(&row.heads), state(is_on)))
        .covers(&row.heads)
        .stage(Some(0))
        .advice(Some(format!("compare {flags}")))
}

pub(super) fn missing<'a>(case: &Case<'_>, row: &Row<'a>) -> Wording<'a> {
    let (wording, head) = (plugins_or_apis(row, |is_on| format!("not {is_on}")), row.heads[0]);
    if head.kind() == Some(Kind::Api) {
        return wording.after(case.found.milestones_of(Kind::Api).last().map(|api| &api.place));
    }
    let lists_it =
        |chain: &str| case.baseline.admission.chain(chain).iter().any(|plugin| plugin == head.subject());
    wording.at(case
        .found
        .milestones_of(Kind::Admission)
        .min_by_key(|chain| !lists_it(&chain.subject))
        .map(|chain| &chain.place))
}

pub(super) fn unexpected<'a>(case: &Case<'_>, row: &Row<'a>) -> Wording<'a> {
    let beyond = if case.is_stock() { "beyond the defaults" } else { "but not in the baseline" };
    plugins_or_apis(row, |is_on| format!("{is_on} {beyond}"))
}

pub(super) fn plugin_order<'a>(row: &Row<'a>) -> Wording<'a> {
    Wording::new(format!("admission plugins run in another order: {} moved", subjects(&row.heads)))
        .covers(&row.heads)
}

pub(super) fn addresses<'a>(row: &Row<'a>) -> Wording<'a> {
    const ADVICE: Option<&str> = Some("compare --service-cluster-ip-range");
    // Where the range is not logged, its first address stands in for it.
    let first = row.heads.iter().find(|head| head.subject() == "default/kubernetes");
    let head = first.unwrap_or(&row.heads[0]);
    let Change::Replaced { old, new } = &head.change else { return Wording::default() };
    let wording = match (head.key.topic, first) {
        (Topic::Address, None) => {
            Wording::new(format!("service {} has another fixed address", head.subject())).values(old, new)
        }
        (Topic::Address, Some(_)) => {
            Wording::new("the service range differs: default/kubernetes has another address")
                .values(old, new)
                .advice(ADVICE)
        }
        _ => Wording::new(format!("the service range {old} is now {new}"))
            .values_in_summary(old, new)
            .advice(ADVICE),
    };
    wording.covers(&row.heads)
}
