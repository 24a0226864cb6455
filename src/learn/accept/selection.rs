//! Which findings `accept` takes into a baseline, and how it applies those that are about objects.

use std::collections::HashSet;

use super::AcceptOptions;
use crate::baseline::Document;
use crate::compare::{Deviation, RunReport};
use crate::kubernetes::Component;
use crate::learn::merge::{self, OnConflict};
use crate::model::generated::generalise;
use crate::model::pattern::matches;
use crate::model::{Attribute, Change, Field, Finding, InfoReason, Key, ObjectChange, ObjectId, ObjectSet};

/// The findings of a row that `--only` selects and that can be accepted. A waived finding is left as it is.
pub(super) fn findings_to_accept<'a>(row: &'a Deviation, only: &[String]) -> Vec<&'a Finding> {
    let is_selected = |finding: &Finding| {
        let component = finding.kind().and_then(|kind| kind.addon(finding.subject()));
        let named = format!("{} {}", finding.key.topic, finding.subject());
        let new = match &finding.change {
            Change::Renamed { to: new, .. } | Change::Replaced { new, .. } => Some(new.as_str()),
            _ => None,
        };
        let names = [
            Some(finding.subject()),
            new,
            Some(&named),
            row.stage.as_deref(),
            component.as_ref().map(Component::name),
        ];
        only.is_empty()
            || only.iter().any(|pattern| names.iter().flatten().any(|name| matches(pattern, name)))
    };
    let can_be_accepted = |finding: &&Finding| {
        let is_routine = finding.outage().is_some_and(|outage| outage.is_routine);
        // A reinstall logs its CRDs twice. Accepting that count would let a deleted CRD pass from then on.
        let is_reinstall = matches!(finding.change, Change::Count { is_reinstall: true, .. });
        finding.waiver.is_none() && !is_routine && !is_reinstall
    };
    let is_row_selected = row.heads().iter().all(is_selected);
    row.findings
        .iter()
        .filter(can_be_accepted)
        .filter(|finding| is_row_selected || is_selected(finding))
        .collect()
}

/// Applies the report's findings about objects. `common` is the join of all the runs that are being accepted.
pub(super) fn accept_objects(
    baseline: &mut Document,
    common: &ObjectSet,
    report: &RunReport,
    options: AcceptOptions<'_>,
) {
    let difference = |finding: &Finding| {
        let field: Option<Field> = match finding.object_change()? {
            ObjectChange::Field(change) => Some(change.field.clone()),
            ObjectChange::Idle => Some(Attribute::Ready.into()),
            // The baseline's sources could not show this, so the baseline cannot come to require it.
            ObjectChange::Unexpected if finding.info_reason == Some(InfoReason::Untaught) => return None,
            ObjectChange::Missing(_) | ObjectChange::Unexpected => None,
            // An object that is not well is never accepted. A person must fix it or list it as known.
            ObjectChange::Health(_) => return None,
        };
        Some((finding.key.clone(), field))
    };
    let findings = report.deviations.iter().flat_map(|row| findings_to_accept(row, options.only));
    let differences: HashSet<_> = findings.filter_map(difference).collect();
    // Where this run has a generated name such as `web-x7kqp`, `common` may have the pattern `web-*`.
    let patterns = differences.iter().filter(|(_, field)| field.is_none());
    let patterns: HashSet<_> =
        patterns.filter_map(|(key, _)| Some(Key::new(key.topic, &generalise(&key.subject)?))).collect();
    let is_wanted = |id: &ObjectId, field: Option<&Field>| {
        differences.contains(&(id.into(), field.cloned()))
            || (field.is_none() && patterns.contains(&id.into()))
    };
    merge::merge_objects(
        baseline,
        common,
        if options.is_optional { OnConflict::Widen } else { OnConflict::Replace },
        is_wanted,
    );
}
