//! Writes the narrowest waivers that make one row of a report info.

use itertools::Itertools;
use jiff::civil::Date;

use crate::baseline::{Baseline, Waiver};
use crate::compare::{CompareOptions, compare};
use crate::model::{Finding, Run, Severity, words};

pub(crate) struct WaiveOptions<'a> {
    /// The row's id.
    pub id: &'a str,
    pub reason: &'a str,
    pub until: Option<Date>,
    pub compare: CompareOptions,
}

/// The baseline with a waiver for the row's cause, and one for each of the row's effects that would still be a
/// warning or an error.
pub(crate) fn waive(
    baseline: &Baseline,
    runs: &[Run],
    options: &WaiveOptions<'_>,
) -> Result<Baseline, String> {
    let WaiveOptions { id, reason, until, .. } = *options;
    if reason.trim().is_empty() {
        return Err("a waiver needs a reason".to_owned());
    }
    if let Some(until) = until.filter(|&until| until < options.compare.today()) {
        return Err(format!("--until {until} is in the past, so the waiver would never apply"));
    }
    let report = compare(Some(baseline), runs, options.compare);
    // An id that was copied from a terminal may have been wrapped.
    let rows =
        report.deviations().filter(|row| row.id.split_whitespace().eq(id.split_whitespace())).collect_vec();
    if rows.is_empty() {
        let ids =
            report.deviations().filter(|row| row.severity > Severity::Info).map(|row| words::shell(&row.id));
        let ids = words::some(ids.unique(), 10);
        let others = if ids.is_empty() { "the run passes".to_owned() } else { format!("the ids are {ids}") };
        return Err(format!("no row has the id {id}; {others}"));
    }

    let narrowest = |finding: &Finding| Waiver::narrowest_for(finding, reason, until);
    let identity = |finding: &Finding| {
        (finding.key.clone(), finding.deviation_type(), finding.field_change().map(|it| it.field.clone()))
    };
    let in_row = rows.iter().flat_map(|row| &row.findings).map(identity).collect::<hashbrown::HashSet<_>>();
    let still_counting = |baseline: &Baseline| {
        let report = compare(Some(baseline), runs, options.compare);
        let findings = report.deviations().flat_map(|row| &row.findings);
        findings
            .filter(|it| it.severity > Severity::Info && in_row.contains(&identity(it)))
            .cloned()
            .collect_vec()
    };
    let with_waivers = |baseline: &Baseline, findings: &[Finding]| {
        baseline.changed(|document| {
            for waiver in findings.iter().filter(|it| it.severity > Severity::Info).filter_map(narrowest) {
                // An expired waiver for the same thing is replaced.
                document.waivers.retain(|old| !old.is_about_the_same(&waiver));
                document.waivers.push(waiver);
            }
        })
    };
    let waived = with_waivers(baseline, &rows.iter().flat_map(|row| row.heads()).cloned().collect_vec());
    let waived = with_waivers(&waived, &still_counting(&waived));
    match still_counting(&waived).first() {
        None => Ok(waived),
        Some(left) => Err(format!(
            "no waiver can cover {id}, since a row of type {} like this one must be fixed",
            left.deviation_type()
        )),
    }
}
