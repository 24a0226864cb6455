//! `slow`: a stage, or the whole bring-up, took far longer than it ever did. Time is per stage, so one
//! delay is one finding.

mod startups;

use std::time::Duration;

use itertools::Itertools;

use self::startups::StartupTimes;
use crate::baseline::Stage;
use crate::compare::alignment::Span;
use crate::compare::case::Case;
use crate::model::thresholds::{
    LONE_WHOLE_FACTOR, SLOW_FACTOR, SLOW_MARGIN, SLOW_STAGES, WHOLE_FACTOR, WHOLE_MARGIN,
};
use crate::model::{Change, Finding, InfoReason, Key, Kind, Severity, Takes, Tolerance, Topic, WHOLE, Wait};

/// A stage that has a time, both learned and in this run.
struct Measured<'a> {
    index: usize,
    stage: &'a Stage,
    span: Span<'a>,
    usual: Takes,
    /// The stage's learned time, plus that of any incomplete stages just before it.
    allowed: Takes,
    from: Duration,
    took: Duration,
    tolerance: Option<Tolerance>,
}

impl Measured<'_> {
    /// The geometric middle of its range, since times vary by a factor and not by a fixed amount.
    fn typical(&self) -> Duration {
        Duration::from_secs_f64((self.allowed.min.as_secs_f64() * self.allowed.max.as_secs_f64()).sqrt())
    }

    fn is_slow(&self) -> bool {
        let slowest = self.allowed.max;
        match self.tolerance {
            Some(tolerance) => self.took > tolerance.limit(slowest),
            None => self.took > slowest * SLOW_FACTOR && self.took >= slowest + SLOW_MARGIN,
        }
    }
}

pub(super) fn stages(case: &Case<'_>) -> Vec<Finding> {
    let measured = measure(case);
    let slow = measured.iter().filter(|stage| stage.is_slow());
    let mut findings = slow.map(|stage| slow_stage(case, stage)).collect_vec();
    if is_slow_throughout(case, &measured) {
        findings.push(slow_bring_up(case, &measured));
    } else if let Some(startups) = StartupTimes::new(case) {
        if measured.iter().all(|stage| stage.index == 0) {
            findings.extend(startups.late_installs());
        }
        // Where a person wrote a tolerance for a stage, nothing else in that stage is judged slow.
        let tolerated =
            measured.iter().filter(|it| it.tolerance.is_some()).map(|it| (it.from, it.from + it.took));
        let reported = findings.iter().filter_map(|finding| match finding.change {
            Change::Slow { from, took, .. } => Some((from, from + took)),
            _ => None,
        });
        let judged = reported.chain(tolerated).collect();
        findings.extend(startups.slow_startups(judged));
    }
    findings
}

fn measure<'a>(case: &Case<'a>) -> Vec<Measured<'a>> {
    let (aligned, mut measured) = (&case.aligned, Vec::new());
    // An incomplete stage has no end, so its time is added to the next stage's.
    let mut carried = Takes::default();
    for (index, stage) in case.baseline.stages.iter().enumerate() {
        let (allowed, span) = (carried.plus(stage.takes.unwrap_or_default()), aligned.spans[index]);
        let is_short = aligned.gaps.iter().any(|gap| gap.stage == index && gap.kind.is_timed());
        let is_unseen = !case.found.can_show(Kind::Crd) && stage.lists.with_kind(Kind::Crd).next().is_some();
        carried = if span.is_none() || is_short || is_unseen { allowed } else { Takes::default() };
        let (Some(span), Some(usual)) = (span, stage.takes) else { continue };
        let from = aligned.begins(index);
        let took = span.last.at.saturating_sub(from);
        let tolerance = stage.tolerance.or(case.baseline.tolerance);
        measured.push(Measured { index, stage, span, usual, allowed, from, took, tolerance });
    }
    measured
}

/// Whether the bring-up is slow as a whole. It is if the slow stages make up most of its usual time. It also is if
/// many stages took somewhat longer, for example a third longer each, though none is slow by itself.
fn is_slow_throughout(case: &Case<'_>, measured: &[Measured<'_>]) -> bool {
    let usual = |stages: &[&Measured<'_>]| {
        stages.iter().map(|stage| stage.allowed).fold(Takes::default(), Takes::plus)
    };
    let (slow, rest): (Vec<_>, Vec<_>) = measured.iter().partition(|stage| stage.is_slow());
    if slow.len() >= SLOW_STAGES && usual(&slow).middle() > usual(&rest).middle() {
        return true;
    }
    // Stages with a tolerance or a waiver do not count towards the whole.
    let is_excused = |stage: &Measured<'_>| {
        let is_waived = case
            .baseline
            .waivers
            .iter()
            .any(|waiver| waiver.selector().selects(Topic::Stage, &stage.stage.name));
        stage.tolerance.is_some() || stage.stage.is_provisional() || is_waived
    };
    let rest = rest.into_iter().filter(|stage| !is_excused(stage)).collect_vec();
    let (took, usual) = (rest.iter().map(|stage| stage.took).sum::<Duration>(), usual(&rest));
    let factor = if case.has_enough_golden_runs() { WHOLE_FACTOR } else { LONE_WHOLE_FACTOR };
    // No golden run was slowest in every stage, so the sum of the slowest times is too lenient to be the only
    // test.
    let stretched = rest.iter().filter(|stage| stage.took > stage.typical().mul_f64(factor)).count();
    let are_most = stretched * 2 > rest.len();
    let is_beyond_all = took >= usual.max + SLOW_MARGIN && took > usual.middle().mul_f64(factor);
    // A retry in one stage must not make the whole bring-up slow.
    (are_most || is_beyond_all) && stretched >= SLOW_STAGES && took >= usual.middle() + WHOLE_MARGIN
}

fn slow_stage(case: &Case<'_>, stage: &Measured<'_>) -> Finding {
    let Measured { index, usual, from, took, .. } = *stage;
    let late = case.aligned.timed(index).filter(|milestone| milestone.at > from + stage.allowed.max);
    let holdup = case
        .run
        .and_then(|run| run.startups.holdup((from, from + took), stage.allowed.max, &case.baseline.startups));
    let change =
        Change::Slow { wait: case.wait(index), usual, from, took, late: late.cloned().collect(), holdup };
    // A tolerance that a person wrote holds however few runs were learned.
    let is_unsure =
        stage.tolerance.is_none() && (stage.stage.is_provisional() || !case.has_enough_golden_runs());
    let finding = Finding::new(Key::new(Topic::Stage, &stage.stage.name), change, Severity::Warning);
    finding.info_if(is_unsure, InfoReason::FewRuns).in_stage(index).shown_by(stage.span.last)
}

/// The finding for the bring-up as a whole, which has no stage.
fn slow_bring_up(case: &Case<'_>, measured: &[Measured<'_>]) -> Finding {
    let change = Change::Slow {
        wait: Wait::Whole,
        usual: measured.iter().map(|stage| stage.allowed).fold(Takes::default(), Takes::plus),
        from: Duration::ZERO,
        took: measured.iter().map(|stage| stage.took).sum(),
        late: Vec::new(),
        holdup: None,
    };
    let finding = Finding::new(Key::new(Topic::Stage, WHOLE), change, Severity::Warning)
        .info_if(!case.has_enough_golden_runs(), InfoReason::FewRuns);
    measured.last().into_iter().fold(finding, |finding, last| finding.shown_by(last.span.last))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::samples::Sample;

    fn slow(sample: Sample) -> Vec<Option<usize>> {
        sample.detect(stages).iter().map(|finding| finding.stage).collect()
    }

    fn stretched(sample: Sample, factor: f64) -> Sample {
        sample.changed(|run| {
            run.milestones.iter_mut().for_each(|milestone| milestone.at = milestone.at.mul_f64(factor))
        })
    }

    #[test]
    fn one_delay_is_one_finding() {
        assert_eq!(slow(Sample::healthy().delayed(20, 10)), []);
        assert_eq!(slow(Sample::healthy().delayed(20, 19)), []);
        assert_eq!(slow(Sample::healthy().delayed(20, 60)), [Some(2)]);
    }

    #[test]
    fn the_time_of_a_missing_stage_passes_to_the_next() {
        assert_eq!(slow(Sample::healthy().without(&["certs.io/v1", "certs/webhook"])), []);
    }

    #[test]
    fn a_short_bring_up_is_slow_as_a_whole_only_if_its_stages_are() {
        assert_eq!(slow(stretched(Sample::healthy(), 1.25)), []);
        assert_eq!(slow(stretched(Sample::healthy(), 1.8)), []);
        assert_eq!(slow(stretched(Sample::healthy(), 3.0)), [Some(1), Some(2), Some(3), None]);
    }

    #[test]
    fn a_tolerance_replaces_the_default_rule_either_way() {
        assert_eq!(slow(Sample::under("tolerance: 25%").delayed(20, 4)), []);
        assert_eq!(slow(Sample::under("tolerance: 25%").delayed(20, 6)), [Some(2)]);
        assert_eq!(slow(stretched(Sample::under("tolerance: 300%"), 3.0)), []);
    }
}
