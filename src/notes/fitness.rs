//! Which sides may be announced. What is absent because something failed was not removed.

use crate::Error;
use crate::baseline::Baseline;
use crate::compare::{CompareOptions, Deviation, RunReport, Side, judge};
use crate::model::{Change, DeviationType, Run, Severity};

/// The side as a baseline that hides nothing.
pub(super) fn whole(side: &Side, options: CompareOptions) -> Result<Baseline, Error> {
    side.runs().iter().try_for_each(ensure_ready)?;
    let mut baseline = side.baseline(options.scope)?;
    if baseline.scope > options.scope {
        let cause = "it is incomplete: a restart of an existing cluster, or one HA member, does not show the services; \
                     pass --scope restart to compare the rest, or --merge=each with all members";
        return Err(Error::unfit(&baseline.name, cause));
    }
    // Notes tell what happened, whatever a gate would let pass.
    baseline.waivers.clear();
    baseline.severity.clear();
    baseline.stock = None;
    Ok(baseline)
}

fn ensure_ready(run: &Run) -> Result<(), Error> {
    let mut healths = run.objects.iter().filter_map(|object| Some((object, object.health.as_ref()?)));
    match healths.find(|(_, health)| health.is_broken()) {
        Some((object, health)) => Err(Error::unfit(
            &run.name,
            format!(
                "it did not come up, so it is no release: {} {} ({health})",
                object.kind.noun(),
                object.subject
            ),
        )),
        None => Ok(()),
    }
}

/// Refuses a side that lacks some of what the other has, for a reason that its evidence shows.
pub(super) fn ensure_unblocked(side: &Side, other: &Baseline, options: CompareOptions) -> Result<(), Error> {
    side.runs().iter().try_for_each(|run| ensure_visible(&judge(Some(other), run, options)))
}

pub(super) fn ensure_visible(report: &RunReport) -> Result<(), Error> {
    let hides = |row: &&Deviation| {
        let is_failure = matches!(row.kind, DeviationType::Problem | DeviationType::Restart);
        row.findings.iter().any(|finding| match finding.change {
            Change::Incomplete(_) => true,
            Change::Unseen(_) => finding.severity == Severity::Error,
            _ => is_failure && finding.deviation_type() == DeviationType::Missing,
        })
    };
    match report.deviations.iter().find(hides) {
        Some(row) => Err(Error::unfit(
            &report.name,
            format!("it is incomplete, and notes would announce false changes: {}", row.summary),
        )),
        None => Ok(()),
    }
}
