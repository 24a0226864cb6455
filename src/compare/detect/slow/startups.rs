//! `slow`, by the objects' own times: a workload took far longer to be ready than it ever did, or was created
//! far later. This needs no log.

use std::time::Duration;

use itertools::Itertools;

use crate::compare::case::Case;
use crate::model::thresholds::{PACE_SAMPLES, SLOW_FACTOR, STARTUP_MARGIN};
use crate::model::{
    Change, Finding, Holdup, InfoReason, Key, ObjectKind, Severity, Startup, Startups, Takes, UsualStartup,
    Wait,
};

/// A startup that the baseline knows.
type Known<'a> = (&'a Startup, &'a UsualStartup);

pub(super) struct StartupTimes<'a, 'c> {
    case: &'a Case<'c>,
    startups: &'a Startups,
    /// In the order of their creation.
    known: Vec<Known<'a>>,
    /// How much longer than usual most things take in this run, as on a slow host. It is at least 1.
    pace: f64,
}

impl<'a, 'c> StartupTimes<'a, 'c> {
    pub fn new(case: &'a Case<'c>) -> Option<Self> {
        let startups = &case.run?.startups;
        let judged = startups.all.iter().filter(|it| it.is_workload() || it.id.kind == ObjectKind::Job);
        let known = judged.filter_map(|startup| Some((startup, case.baseline.startups.get(&startup.name)?)));
        let known = known.sorted_by_key(|(startup, _)| startup.created).collect_vec();
        let measurable = known.iter().filter(|(it, usual)| it.is_exact && !usual.takes.max.is_zero());
        let ratios = measurable.map(|(it, usual)| it.took().div_duration_f64(usual.takes.middle()));
        let ratios = ratios.sorted_by(f64::total_cmp).collect_vec();
        // The lower third, since one late node or network plugin can hold up half of a small cluster's workloads.
        let pace = if ratios.len() >= PACE_SAMPLES { ratios[ratios.len() / 3].max(1.0) } else { 1.0 };
        Some(Self { case, startups, known, pace })
    }

    fn is_slow(&self, took: Duration, slowest: Duration) -> bool {
        let slowest = slowest.mul_f64(self.pace);
        took > slowest * SLOW_FACTOR
            && took >= slowest + STARTUP_MARGIN
            && self.case.baseline.tolerance.is_none_or(|tolerance| took > tolerance.limit(slowest))
    }

    /// The long waits from one workload's creation to the next one's. They stand in for stages where a run has none.
    pub fn late_installs(&self) -> Vec<Finding> {
        // An installer waits in vain for what never becomes ready, and that has its own row.
        if self.case.healths().any(|health| !health.is_well()) {
            return Vec::new();
        }
        let workloads = self.known.iter().filter(|(startup, _)| startup.is_workload());
        let late = workloads.tuple_windows().filter_map(|((before, usual_before), (next, usual))| {
            let wait = usual.created.middle().saturating_sub(usual_before.created.middle());
            let (from, to) = (before.created, next.created);
            (self.is_slow(to - from, wait) && to >= usual.created.max + STARTUP_MARGIN / 2).then(|| {
                let holdup = self.startups.holdup((from, to), wait, &self.case.baseline.startups);
                self.finding(next, Wait::Before(next.id.to_string()), Takes::single(wait), (from, to), holdup)
            })
        });
        late.collect()
    }

    /// The slow startups. `judged` has the periods that already have a finding, and a startup in one is left out.
    pub fn slow_startups(&self, mut judged: Vec<(Duration, Duration)>) -> Vec<Finding> {
        let (slow, usual): (Vec<Known<'_>>, Vec<_>) = self
            .known
            .iter()
            .partition(|(it, usual)| it.is_exact && self.is_slow(it.took(), usual.takes.max));
        let awaited = slow.iter().filter(|(startup, _)| !startup.is_background);
        let end = usual.iter().filter(|(it, _)| it.is_exact).chain(awaited).map(|(it, _)| it.ready).max();
        let mut findings = Vec::new();
        for (startup, usual) in
            slow.iter().sorted_by_key(|(it, _)| (it.is_background, std::cmp::Reverse(it.took())))
        {
            let (from, to) = (startup.began(), startup.ready);
            if judged.iter().any(|&(begins, ends)| from < ends && begins < to && to < ends + STARTUP_MARGIN) {
                continue;
            }
            judged.push((from, to));
            let holdup = self.startups.root_of(startup, &self.case.baseline.startups);
            let held_nothing_up = startup.is_background && end.is_some_and(|end| to < end + STARTUP_MARGIN);
            let finding =
                self.finding(startup, Wait::Ready(startup.id.to_string()), usual.takes, (from, to), holdup);
            findings.push(finding.info_if(held_nothing_up, InfoReason::Routine));
        }
        findings
    }

    fn finding(
        &self,
        startup: &Startup,
        wait: Wait,
        usual: Takes,
        (from, to): (Duration, Duration),
        holdup: Option<Holdup>,
    ) -> Finding {
        let change = Change::Slow { wait, usual, from, took: to - from, late: Vec::new(), holdup };
        Finding::new(Key::for_kind(startup.id.kind.listed_as(), &startup.name), change, Severity::Warning)
            .info_if(!self.case.has_enough_golden_runs(), InfoReason::FewRuns)
            .logged(to, Some(&startup.place))
    }
}
