//! Links each finding to the one that explains it.
//!
//! A link always points to a more basic kind of finding, in this order: resources and times, counts,
//! what is missing, problems, the process and the version. So links form no circle.

mod settings;
mod unwritten;

use std::time::Duration;

use hashbrown::HashMap;

use super::interruptions::Interruptions;
use super::objects::ObjectCauses;
use super::{FindingId, problems};
use crate::compare::case::Case;
use crate::model::{
    Attribute, Change, Course, Diagnosis, Field, FieldChange, Finding, Key, Kind, ObjectChange, Problem,
    ProblemKind, Topic, Wait, WhyNotChecked,
};

pub(super) fn find_causes(case: &Case<'_>, findings: &[Finding]) -> Vec<Option<FindingId>> {
    let causes = Causes::new(case, findings);
    let mut causes: Vec<_> = findings.iter().map(|finding| causes.cause_of(finding)).collect();
    settings::link(case, findings, &mut causes);
    causes
}

/// The findings that can explain others, indexed by what they would explain.
struct Causes<'a> {
    case: &'a Case<'a>,
    findings: &'a [Finding],
    interruptions: Interruptions,
    objects: ObjectCauses<'a>,
    /// All but what came, went or was counted, of which there can be very many.
    few: Vec<(FindingId, &'a Finding)>,
    /// The findings about each API group.
    by_group: HashMap<&'a str, Vec<FindingId>>,
    /// The first timed thing that each stage lacks.
    first_gap: Vec<Option<FindingId>>,
    /// The first thing missing that could have been the first to write a built-in kind.
    any_gap: Option<FindingId>,
}

impl<'a> Causes<'a> {
    fn new(case: &'a Case<'a>, findings: &'a [Finding]) -> Self {
        let (mut by_group, mut first_gap) =
            (HashMap::<_, Vec<_>>::new(), vec![None; case.baseline.stages.len()]);
        for (id, finding) in findings.iter().enumerate() {
            let versioned = finding.kind().filter(|&kind| kind.is_group() || kind == Kind::Api);
            if let Some(group) = versioned.and_then(|kind| kind.group(finding.subject())) {
                by_group.entry(group).or_default().push(id);
            }
            if let Some(stage) = finding.stage.filter(|_| finding.lacks(Kind::is_timed)) {
                first_gap[stage].get_or_insert(id);
            }
        }
        let is_many = |finding: &Finding| {
            matches!(finding.change, Change::Missing | Change::Unexpected | Change::Count { .. })
        };
        let few = findings.iter().enumerate().filter(|(_, finding)| !is_many(finding)).collect();
        let any_gap = first_gap.iter().flatten().next().copied().or_else(|| {
            findings
                .iter()
                .position(|finding| finding.lacks(|kind| matches!(kind, Kind::Api | Kind::Admission)))
        });
        Self {
            case,
            findings,
            interruptions: Interruptions::new(findings),
            objects: ObjectCauses::new(case, findings),
            few,
            by_group,
            first_gap,
            any_gap,
        }
    }

    fn cause_of(&self, finding: &Finding) -> Option<FindingId> {
        // What is waived keeps a row of its own, which gives the reason.
        if finding.waiver.is_some() {
            return None;
        }
        match &finding.change {
            // What crashed again and again cannot show that it found etcd empty.
            Change::NotChecked(it) if it.why == WhyNotChecked::ExistingCluster => {
                self.find(|crash| crash.outage().is_some_and(|outage| outage.course == Course::CrashLoop))
            }
            Change::NeverServed(_) | Change::Restart(_) | Change::NotChecked(_) => None,
            // A bring-up that broke off did not get to it.
            Change::NotRestarted { .. } => self.stop(usize::MAX),
            Change::Renamed { .. } | Change::Disagreed { .. } | Change::Late { .. } => None,
            Change::StoppedEarly { .. } => self.interrupter(finding.stage?),
            Change::Object(change) => {
                self.objects.cause_of(finding, change).or_else(|| self.of_object(finding, change))
            }
            Change::Missing => self.of_missing(finding),
            Change::Unexpected => self.of_unexpected(finding),
            Change::ByDefault { .. } => self.upgrade(),
            Change::Moved { .. } => self.upgrade().filter(|_| self.case.releases().is_some()),
            Change::Replaced { .. } if finding.key.topic == Topic::Address => {
                self.find(|range| range.kind() == Some(Kind::ServiceCidr))
            }
            // A release warns of the gates that it has made GA.
            Change::Replaced { .. } if finding.key.topic == Topic::Gates => self.upgrade(),
            Change::Replaced { .. } => None,
            Change::Problem(problem) => self.of_problem(problem),
            Change::Count { usual, found, .. } => self.of_count(finding, *found < usual.min),
            // A stage that was overtaken because it was slow has its row.
            Change::Order { passed, is_early, .. } => {
                let late = if *is_early { passed.first().copied() } else { finding.stage };
                self.find(|slow| matches!(slow.change, Change::Slow { .. }) && slow.stage == late)
            }
            Change::Slow { from, took, .. } => self.of_slow(*from, *from + *took).or_else(|| {
                let is_whole = |slow: &Finding| matches!(slow.change, Change::Slow { wait: Wait::Whole, .. });
                self.find(is_whole).filter(|_| !is_whole(finding))
            }),
            Change::Overdue { awaited, .. } => self.findings.iter().position(|gap| gap.key == *awaited),
        }
    }

    fn find(&self, test: impl Fn(&Finding) -> bool) -> Option<FindingId> {
        self.few.iter().find(|(_, finding)| test(finding)).map(|(id, _)| *id)
    }

    fn upgrade(&self) -> Option<FindingId> {
        self.find(|finding| {
            finding.kind() == Some(Kind::Version) && matches!(finding.change, Change::Replaced { .. })
        })
    }

    /// The first unwaived finding of such a change in the API group that another is about.
    fn in_group(&self, finding: &Finding, is_such: impl Fn(&Change) -> bool) -> Option<FindingId> {
        let ids = self.by_group.get(finding.kind()?.group(finding.subject())?)?;
        ids.iter()
            .copied()
            .find(|&id| self.findings[id].waiver.is_none() && is_such(&self.findings[id].change))
    }

    fn interrupter(&self, stage: usize) -> Option<FindingId> {
        let (from, to) = self.case.aligned.due(stage);
        self.interruptions.within(from, to)
    }

    /// The stop, if the bring-up broke off in or before this stage.
    fn stop(&self, stage: usize) -> Option<FindingId> {
        self.find(|stop| matches!(stop.change, Change::StoppedEarly { reached } if reached <= stage))
    }

    /// What was still due when the log ended, if it ended in or just after this stage.
    fn cut_short(&self, stage: usize) -> Option<FindingId> {
        let is_last = self.case.aligned.spans[stage + 1..].iter().all(Option::is_none);
        let mut later = (stage..self.first_gap.len()).filter(|_| is_last);
        later.find_map(|next| self.first_gap[next].filter(|_| self.case.ends_before(next)))
    }

    fn of_missing(&self, gap: &Finding) -> Option<FindingId> {
        let (kind, stage) = (gap.kind()?, gap.stage?);
        let log_limit = self.find(|cause| cause.not_checked().is_some_and(|it| it.why.hides(kind)));
        log_limit.or_else(|| match kind {
            Kind::Resource => unwritten::cause(self, gap, stage),
            Kind::Service if let Some(full) = self.full_range(stage) => Some(full),
            _ if kind.is_timed() => {
                self.objects.denial(gap).or_else(|| self.interrupter(stage)).or_else(|| self.stop(stage))
            }
            _ => None,
        })
    }

    /// The range, if it was full before this stage was over.
    fn full_range(&self, stage: usize) -> Option<FindingId> {
        let (_, until) = self.case.aligned.due(stage);
        let is_full =
            |problem: &Problem| problem.diagnosis == Some(Diagnosis::RangeFull) && problem.at <= until;
        self.find(|cause| cause.problem().is_some_and(is_full))
    }

    fn of_object(&self, finding: &Finding, change: &ObjectChange) -> Option<FindingId> {
        match (change, finding.kind()?) {
            (
                ObjectChange::Field(FieldChange {
                    field: Field::Attribute(Attribute::Versions | Attribute::Stored | Attribute::Schema),
                    ..
                }),
                _,
            ) => self.in_group(finding, |change| {
                matches!(change, Change::Missing | Change::Unexpected | Change::Renamed { .. })
            }),
            // A component with no milestone has no stage, so it may be any that the stop left out.
            (ObjectChange::Missing(None), kind) if !matches!(kind, Kind::Node | Kind::Flag) => {
                self.stop(usize::MAX)
            }
            _ => None,
        }
    }

    fn of_unexpected(&self, extra: &Finding) -> Option<FindingId> {
        let is_gain = |change: &Change| {
            matches!(
                change,
                Change::Unexpected | Change::ByDefault { is_added: true } | Change::Renamed { .. }
            )
        };
        let is_odd =
            |key: &Key| self.find(|odd| matches!(odd.change, Change::Disagreed { .. }) && odd.key == *key);
        match extra.kind()? {
            Kind::Resource => self.in_group(extra, is_gain),
            Kind::Api | Kind::Admission => is_odd(&extra.key),
            _ => None,
        }
    }

    /// CRDs that moved to another version, or whose install broke off, already have a row.
    fn of_count(&self, count: &Finding, is_short: bool) -> Option<FindingId> {
        let is_move =
            |change: &Change| matches!(change, Change::Missing | Change::Unexpected | Change::Renamed { .. });
        let broke_off = |stage: usize| {
            self.first_gap[stage]
                .and(self.interrupter(stage))
                .or_else(|| self.stop(stage))
                .or_else(|| self.cut_short(stage))
        };
        self.in_group(count, is_move).or_else(|| broke_off(count.stage?).filter(|_| is_short))
    }

    fn of_problem(&self, problem: &Problem) -> Option<FindingId> {
        let is_reason = |reason: &Problem| {
            (reason.kind, &reason.subject) == (problem.kind, &problem.subject)
                && (reason.class == problem.class || problem.kind == ProblemKind::Etcd)
                || (reason.callee.is_some() && reason.callee == problem.callee)
        };
        let outage = |explains: &dyn Fn(&Problem) -> bool| {
            self.find(|cause| cause.outage().is_some_and(|outage| outage.reasons.iter().any(explains)))
        };
        outage(&|reason| reason == problem)
            .or_else(|| outage(&is_reason))
            .or_else(|| outage(&|_| problem.kind == ProblemKind::Fatal))
            .or_else(|| {
                self.find(|cause| cause.problem().is_some_and(|cause| problems::follows_from(problem, cause)))
            })
    }

    fn of_slow(&self, from: Duration, to: Duration) -> Option<FindingId> {
        let was_down = |cause: &Finding| matches!(&cause.change, Change::Restart(outage) if outage.from <= to && from <= outage.to);
        // One delay misses every later deadline, and the deadline is what a person asked for.
        let made_late = |late: &Finding| matches!(late.change, Change::Late { .. }) && late.at >= Some(to);
        self.find(was_down).or_else(|| self.find(made_late))
    }
}
