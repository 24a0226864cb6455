//! Applies a baseline's waivers and `severity` to each finding, without regard to the other findings.

use hashbrown::HashSet;
use itertools::Itertools;
use jiff::civil::Date;

use super::case::CompareOptions;
use super::report::RunReport;
use crate::baseline::{Baseline, Entry, KnownProblem, Waiver};
use crate::kubernetes::group_of;
use crate::model::thresholds::WAIVER_RUNS;
use crate::model::{
    Change, DeviationType, Finding, InfoReason, Key, Kind, ObjectChange, Recovery, Scope, Severity, Shutdown,
    Topic,
};

/// A run with such a deviation shows nothing that could pass, so `severity` cannot lower them.
const NEVER_LOWERED: [DeviationType; 2] = [DeviationType::NeverServed, DeviationType::Incomplete];

pub(crate) struct Policy<'a> {
    baseline: &'a Baseline,
    /// The waivers in force, each with its index.
    waivers: Vec<(usize, &'a Waiver)>,
}

impl<'a> Policy<'a> {
    pub fn new(baseline: &'a Baseline, today: Date) -> Self {
        let in_force =
            baseline.waivers.iter().enumerate().filter(|(_, waiver)| expiry(waiver, today).is_none());
        Self { baseline, waivers: in_force.collect() }
    }

    pub fn apply(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        for finding in &mut findings {
            finding.waiver = self.waiver(finding);
            let kind = severity_can_be_overridden(finding).then(|| finding.deviation_type());
            finding.severity = self.severity(finding.waiver, kind, finding.severity);
        }
        findings
    }

    /// The severity of a stage that `diff`'s table calls slower.
    pub fn severity_of_slower(&self, stage: &str, found: Severity) -> Severity {
        self.severity(
            self.find(&Key::new(Topic::Stage, stage), DeviationType::Slow),
            Some(DeviationType::Slow),
            found,
        )
    }

    fn severity(&self, waiver: Option<usize>, kind: Option<DeviationType>, found: Severity) -> Severity {
        let written = kind.and_then(|kind| self.baseline.severity.get(&kind).copied());
        if waiver.is_some() { Severity::Info } else { written.unwrap_or(found) }
    }

    fn waiver(&self, finding: &Finding) -> Option<usize> {
        if self.waivers.is_empty() || !can_be_waived(finding) {
            return None;
        }
        let (deviation_type, field) = (finding.deviation_type(), finding.field_change().map(|it| &it.field));
        let covering =
            || self.waivers.iter().filter(|(_, waiver)| waiver.covers(&finding.key, deviation_type, field));
        let own = || covering().next().map(|(index, _)| *index);
        match &finding.change {
            Change::Replaced { new, .. } => {
                own().or_else(|| self.find(&Key::new(finding.key.topic, new), deviation_type))
            }
            // A webhook's waiver is for its failed calls. Only a narrow one lets it vanish or come to fail open.
            Change::Object(ObjectChange::Missing(_) | ObjectChange::Field(_))
                if finding.kind() == Some(Kind::Webhook) =>
            {
                covering().find(|(_, waiver)| waiver.is_narrow()).map(|(index, _)| *index)
            }
            Change::Object(ObjectChange::Missing(_) | ObjectChange::Unexpected)
                if finding.kind() == Some(Kind::Definition) =>
            {
                own().or_else(|| {
                    self.waiver_of_group(Kind::Definition.group(finding.subject())?, deviation_type)
                })
            }
            Change::Missing => own().or_else(|| self.waiver_of_source(finding)),
            // A rename is a guess, so a waiver for the new name does not excuse the loss of the old one.
            _ => own(),
        }
    }

    fn find(&self, key: &Key, deviation_type: DeviationType) -> Option<usize> {
        self.waivers
            .iter()
            .find(|(_, waiver)| waiver.covers(key, deviation_type, None))
            .map(|(index, _)| *index)
    }

    /// A resource cannot be written without its API group or its add-on, so a waiver for those covers it.
    fn waiver_of_source(&self, missing: &Finding) -> Option<usize> {
        if missing.kind() != Some(Kind::Resource) {
            return None;
        }
        let installed = self.baseline.stages[missing.stage?].lists.entries().filter(|it| it.kind.is_timed());
        self.waiver_of_group(Kind::Resource.group(missing.subject())?, DeviationType::Missing)
            .or_else(|| self.waiver_of_all(installed, DeviationType::Missing))
    }

    fn waiver_of_group(&self, group: &str, deviation_type: DeviationType) -> Option<usize> {
        let versions = self.baseline.required().map(|(_, entry)| entry).filter(|entry| {
            (entry.kind.is_group() || entry.kind == Kind::Api) && group_of(entry.subject) == group
        });
        self.waiver_of_all(versions, deviation_type)
    }

    /// The first entry's waiver, if every entry has one.
    fn waiver_of_all<'e>(
        &self,
        entries: impl Iterator<Item = Entry<'e>>,
        deviation_type: DeviationType,
    ) -> Option<usize> {
        let waivers: Option<Vec<_>> =
            entries.map(|it| self.find(&Key::for_kind(it.kind, it.subject), deviation_type)).collect();
        waivers?.first().copied()
    }
}

/// No waiver covers a run that is broken or unchecked, or a deadline, which a person wrote.
pub(super) fn can_be_waived(finding: &Finding) -> bool {
    match &finding.change {
        Change::NeverServed(_) | Change::NotChecked(_) | Change::StoppedEarly { .. } => false,
        Change::Late { .. } | Change::Overdue { .. } => false,
        Change::Restart(outage) => {
            outage.shutdown != Shutdown::Failed && outage.recovery == Recovery::CameBack
        }
        _ => Waiver::narrowest_for(finding, "", None).is_some(),
    }
}

fn severity_can_be_overridden(finding: &Finding) -> bool {
    match (&finding.change, finding.info_reason) {
        // A person wrote the deadline too.
        (Change::Late { .. } | Change::Overdue { .. }, _) => false,
        (Change::NotChecked(not_checked), _) if not_checked.is_unusable() => false,
        (Change::Unexpected, Some(InfoReason::Stock)) | (_, Some(InfoReason::FewRuns)) => true,
        (_, Some(_)) => false,
        (_, None) => !NEVER_LOWERED.contains(&finding.deviation_type()),
    }
}

fn expiry(waiver: &Waiver, today: Date) -> Option<Date> {
    waiver.until.filter(|&until| until < today)
}

/// Notes on the waivers and overrides that had no effect on these runs.
pub(super) fn notes(baseline: &Baseline, runs: &[&RunReport], options: CompareOptions) -> Vec<String> {
    let findings = runs.iter().flat_map(|run| &run.deviations).flat_map(|row| &row.findings);
    let used: HashSet<usize> = findings.filter_map(|finding| finding.waiver).collect();
    let is_judged = |waiver: &Waiver| match waiver.selector().topic {
        Topic::Milestone(kind) => options.scope.max(baseline.scope).covers(kind),
        _ => options.scope == Scope::Full,
    };
    let waiver_note = |(index, waiver): (usize, &Waiver)| {
        let selector = format!("{} {}", waiver.selector().topic.noun(), waiver.selector().pattern);
        match expiry(waiver, options.today()) {
            Some(until) => {
                Some(format!("the waiver for {selector} expired on {until}, and no longer applies"))
            }
            None if runs.len() >= WAIVER_RUNS && is_judged(waiver) && !used.contains(&index) => {
                Some(format!("none of these {} runs needed the waiver for {selector}", runs.len()))
            }
            None => None,
        }
    };
    let is_lowered = |kind: &DeviationType| {
        baseline.severity.get(kind).is_some_and(|&severity| severity < Severity::Error)
    };
    let ignored = NEVER_LOWERED.into_iter().filter(is_lowered).map(|kind| {
        format!("`severity` cannot lower {kind}, since such a run shows nothing to pass; it stays an error")
    });
    let catch_all = baseline.known_problems.iter().any(KnownProblem::is_catch_all).then(|| {
        "known-problems has `other: '*'`, which excuses every unknown error; remove it and run `bootdiff learn --update`".to_owned()
    });
    baseline
        .waivers
        .iter()
        .enumerate()
        .filter_map(waiver_note)
        .chain(ignored)
        .chain(catch_all)
        .chain(baseline.remarks.clone())
        .collect_vec()
}
