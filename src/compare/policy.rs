//! What a baseline's waivers and `severity` make of each finding, whatever else was found.

use hashbrown::HashSet;
use itertools::Itertools;
use jiff::civil::Date;

use super::case::CompareOptions;
use super::report::RunReport;
use crate::baseline::{Baseline, KnownProblem, Selector, Stage, Waiver};
use crate::kubernetes::group_of;
use crate::model::thresholds::WAIVER_RUNS;
use crate::model::{
    Change, Course, DeviationType, Finding, InfoReason, Kind, Manner, ObjectChange, Scope, Severity, Topic,
};

/// What was not seen never passes.
const NEVER_LOWERED: [DeviationType; 2] = [DeviationType::NeverServed, DeviationType::Incomplete];

pub(crate) struct Policy<'a> {
    baseline: &'a Baseline,
    /// The waivers in force, each with its index.
    waivers: Vec<(usize, &'a Selector)>,
}

impl<'a> Policy<'a> {
    pub fn new(baseline: &'a Baseline, today: Date) -> Self {
        let in_force =
            baseline.waivers.iter().enumerate().filter(|(_, waiver)| expiry(waiver, today).is_none());
        Self { baseline, waivers: in_force.map(|(index, waiver)| (index, waiver.selector())).collect() }
    }

    pub fn apply(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        for finding in &mut findings {
            finding.waiver = self.waiver(finding);
            let kind = can_override(finding).then(|| finding.deviation_type());
            finding.severity = self.severity(finding.waiver, kind, finding.severity);
        }
        findings
    }

    /// The same for a stage that `diff`'s table calls slower.
    pub fn of_slower(&self, stage: &str, found: Severity) -> Severity {
        self.severity(self.find(Topic::Stage, stage), Some(DeviationType::Slow), found)
    }

    fn severity(&self, waiver: Option<usize>, kind: Option<DeviationType>, found: Severity) -> Severity {
        let written = kind.and_then(|kind| self.baseline.severity.get(&kind).copied());
        if waiver.is_some() { Severity::Info } else { written.unwrap_or(found) }
    }

    fn waiver(&self, finding: &Finding) -> Option<usize> {
        let (topic, subject) = (finding.key.topic, finding.subject());
        let own = || self.find(topic, subject);
        match &finding.change {
            Change::NeverServed(_) | Change::Incomplete(_) | Change::StoppedEarly { .. } => None,
            Change::Late { .. } | Change::Overdue { .. } => None,
            Change::Restart(outage) => {
                own().filter(|_| outage.manner != Manner::Failed && outage.course == Course::CameBack)
            }
            Change::Replaced { new, .. } => own().or_else(|| self.find(topic, new)),
            Change::Unseen(_) => None,
            // A webhook's waiver is for its failed calls, and does not let it vanish or come to fail open.
            Change::Object(ObjectChange::Missing(_) | ObjectChange::Field(_))
                if finding.kind() == Some(Kind::Webhook) =>
            {
                None
            }
            Change::Object(ObjectChange::Missing(_) | ObjectChange::Unexpected)
                if finding.kind() == Some(Kind::Definition) =>
            {
                own().or_else(|| self.of_group(Kind::Definition.group(subject)?))
            }
            Change::Missing => own().or_else(|| self.of_what_it_needs(finding)),
            // A rename is a guess, so a waiver for the new name does not excuse the loss of the old one.
            Change::Renamed { .. }
            | Change::Object(_)
            | Change::Unexpected
            | Change::ByDefault { .. }
            | Change::Moved { .. }
            | Change::Disagreed { .. }
            | Change::NotRestarted { .. }
            | Change::Problem(_)
            | Change::Count { .. }
            | Change::Order { .. }
            | Change::Slow { .. } => own(),
        }
    }

    fn find(&self, topic: Topic, subject: &str) -> Option<usize> {
        self.waivers.iter().find(|(_, selector)| selector.selects(topic, subject)).map(|(index, _)| *index)
    }

    /// A resource cannot be written without its API group or its add-on, so a waiver for those covers it.
    fn of_what_it_needs(&self, missing: &Finding) -> Option<usize> {
        if self.waivers.is_empty() || missing.kind() != Some(Kind::Resource) {
            return None;
        }
        let stage = &self.baseline.stages[missing.stage?];
        self.of_group(Kind::Resource.group(missing.subject())?).or_else(|| self.of_install(stage))
    }

    fn of_group(&self, group: &str) -> Option<usize> {
        let versions = self.baseline.required().map(|(_, entry)| entry).filter(|entry| {
            (entry.kind.is_group() || entry.kind == Kind::Api) && group_of(entry.subject) == group
        });
        self.of_all(versions.map(|entry| (entry.kind, entry.subject)))
    }

    fn of_install(&self, stage: &Stage) -> Option<usize> {
        self.of_all(
            stage
                .lists
                .entries()
                .filter(|entry| entry.kind.is_timed())
                .map(|entry| (entry.kind, entry.subject)),
        )
    }

    /// The first one's waiver, if every one has one.
    fn of_all<'e>(&self, things: impl Iterator<Item = (Kind, &'e str)>) -> Option<usize> {
        let waivers: Option<Vec<_>> =
            things.map(|(kind, subject)| self.find(Topic::Milestone(kind), subject)).collect();
        waivers?.first().copied()
    }
}

fn can_override(finding: &Finding) -> bool {
    match (&finding.change, finding.info_reason) {
        // A person wrote the deadline too.
        (Change::Late { .. } | Change::Overdue { .. }, _) => false,
        (Change::Unseen(unseen), _) if unseen.is_unusable() => false,
        (Change::Unexpected, Some(InfoReason::Stock)) | (_, Some(InfoReason::FewRuns)) => true,
        (_, Some(_)) => false,
        (_, None) => !NEVER_LOWERED.contains(&finding.deviation_type()),
    }
}

fn expiry(waiver: &Waiver, today: Date) -> Option<Date> {
    waiver.until.filter(|&until| until < today)
}

/// What in a baseline's policy has no effect. `runs` are those that it judged.
pub(super) fn notes(baseline: &Baseline, runs: &[&RunReport], options: CompareOptions) -> Vec<String> {
    let findings = runs.iter().flat_map(|run| &run.deviations).flat_map(|row| &row.findings);
    let used: HashSet<usize> = findings.filter_map(|finding| finding.waiver).collect();
    let is_judged = |waiver: &Waiver| match waiver.selector().topic {
        Topic::Milestone(kind) => options.scope.max(baseline.scope).covers(kind),
        _ => options.scope == Scope::Full,
    };
    let of_waiver = |(index, waiver): (usize, &Waiver)| {
        let selector = waiver.selector();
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
        .filter_map(of_waiver)
        .chain(ignored)
        .chain(catch_all)
        .chain(baseline.remarks.clone())
        .collect_vec()
}
