//! What a report says of a run beside its rows.

use itertools::Itertools;

use super::not_checked;
use crate::baseline::stock;
use crate::compare::case::Case;
use crate::compare::detect;
use crate::model::{Evidence, Kind, words};

/// What the run was compared with.
pub(crate) fn against(case: &Case<'_>) -> String {
    let baseline = case.baseline;
    if case.is_stock() {
        let release =
            baseline.release().filter(|_| case.found.version.is_some() && !case.checks_only_health());
        return release
            .map_or("stock Kubernetes".to_owned(), |release| format!("stock Kubernetes {release}"));
    }
    let learned = baseline.learned_from.map(|runs| format!("learned from {}", words::count(runs, "run")));
    let details = [baseline.kubernetes.join(" or ")]
        .into_iter()
        .filter(|versions| !versions.is_empty())
        .chain(learned)
        .join(", ");
    if details.is_empty() { baseline.name.clone() } else { format!("{} ({details})", baseline.name) }
}

/// What was not compared, and why.
pub(crate) fn notes(case: &Case<'_>) -> Vec<String> {
    let (baseline, found) = (case.baseline, case.found);
    let mut notes = case.run.map(|run| run.notes.clone()).unwrap_or_default();
    let (sources, checks) = detect::left_out(case);
    notes.extend(not_checked::left_out(case, &sources, &checks));
    if !case.is_stock()
        && !baseline.objects.is_empty()
        && baseline.settings.is_empty()
        && found.objects.coverage.has_settings()
    {
        notes.push(
            "the baseline has no settings, so none were compared; `bootdiff learn --update` adds them"
                .to_owned(),
        );
    }
    if case.scope > baseline.scope {
        notes.push("--scope restart left out services, first writes, counts, order and times".to_owned());
    }
    for (kind, what) in [(Kind::Api, "APIs and CRDs"), (Kind::Service, "services")] {
        let silent =
            found.release().filter(|_| found.has_any(&[Evidence::Log]) && !found.can_show(kind)).or(baseline
                .release()
                .filter(|_| baseline.was_learned_from(&[Evidence::Log]) && !baseline.can_show(kind)));
        if let Some(release) = silent.filter(|_| kind == Kind::Api || !case.is_stock()) {
            notes.push(format!("Kubernetes {release} does not log {what}, so they were not compared"));
        }
    }
    if let Some(release) = found.release().filter(|_| found.has_any(&[Evidence::Log, Evidence::Audit])) {
        let nearest = stock::nearest_release(release);
        let is_new = release.series() > nearest.series();
        if nearest.series() != release.series() && case.is_stock() {
            let age = if is_new { "newer" } else { "older" };
            notes.push(format!(
                "Kubernetes {release} is {age} than any that this bootdiff knows, so its differences from {nearest} are only info"
            ));
        } else if is_new {
            notes.push(format!(
                "Kubernetes {release} is newer than any that this bootdiff knows, so some of its messages may be misread"
            ));
        }
    }
    notes
}
