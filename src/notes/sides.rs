//! The two sides of release notes as baselines. What is absent because something failed was not removed.

use std::collections::BTreeSet;

use super::NotesOptions;
use crate::Error;
use crate::baseline::Baseline;
use crate::compare::{RunReport, between, judge};
use crate::fitness::{Comparison, Purpose, ensure_fit};
use crate::learn::scope_to_learn;
use crate::model::{Attribute, Namespaces, ObjectClass, Scope};
use crate::series::Side;

/// The old and the new side as baselines, and the report on how they differ. An unfit side is refused.
pub(super) fn fit_baselines(
    old: &Side,
    new: &Side,
    NotesOptions { compare: options, is_recorded, force }: NotesOptions,
) -> Result<([Baseline; 2], RunReport), Error> {
    let ensure_runs_fit = |side: &Side, purpose, other: &Baseline| {
        let scope = scope_to_learn(side.runs(), options.scope);
        side.runs().iter().try_for_each(|run| {
            ensure_fit(run, scope, purpose, &[Comparison::new(other, &judge(Some(other), run, options))])
        })
    };
    let as_new = Purpose::NewRelease { is_recorded, force };
    let before = as_baseline(old, options.scope)?;
    ensure_runs_fit(new, as_new, &before)?;
    let after = as_baseline(new, options.scope)?;
    ensure_runs_fit(old, Purpose::OldRelease { force }, &after)?;

    // A side that is given as a baseline has no runs, and may have been learned from one that stopped early.
    let report = between(&before, &after, options);
    as_new.ensure_tolerated(&after.name, &[], &Comparison::new(&before, &report).flaws())?;
    Ok(([before, after], report))
}

fn as_baseline(side: &Side, scope: Scope) -> Result<Baseline, Error> {
    let baseline = side.baseline(scope)?;
    if baseline.scope > scope {
        let cause = "it is incomplete: a restart of an existing cluster, or one HA member, does not show the services; \
                     pass --scope restart to compare the rest, or --merge=each with all members";
        return Err(Error::unfit(&baseline.name, cause));
    }
    // Notes tell what happened, whatever a gate would let pass.
    Ok(baseline.changed(|baseline| {
        baseline.waivers.clear();
        baseline.severity.clear();
        baseline.stock = None;
    }))
}

/// A word for each source, kind of object and attribute that both sides have, and for the whole bring-up.
pub(super) fn compared(sides: [&Baseline; 2], scope: Scope) -> BTreeSet<String> {
    let [old, new] = sides.map(|side| {
        let coverage = side.coverage();
        let sources = side.evidence().iter().map(ToString::to_string);
        // A kind that is seen in some namespaces only is not seen in full.
        let kinds =
            coverage.iter().filter(|(_, shown)| **shown == Namespaces::ALL).map(|(class, _)| match class {
                ObjectClass::Derived(kind) => kind.to_string(),
                ObjectClass::Workloads(workload) => workload.to_string().to_lowercase(),
                ObjectClass::Settings(_) | ObjectClass::AllSettings => "settings".to_owned(),
            });
        let is_shown = |name: &&Attribute| side.objects.values().any(|it| it.get(**name).is_some());
        let attributes = [Attribute::Images, Attribute::Schema, Attribute::Chart].iter().filter(is_shown);
        let bring_up = (scope == Scope::Full).then(|| "bring-up".to_owned());
        sources
            .chain(kinds)
            .chain(attributes.map(ToString::to_string))
            .chain(bring_up)
            .collect::<BTreeSet<_>>()
    });
    &old & &new
}
