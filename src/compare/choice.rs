//! Which of several baselines judges a run: the one that pins it, or else the nearest.

use std::cmp::Reverse;

use hashbrown::HashSet;
use itertools::Itertools;

use super::case::CompareOptions;
use super::judge::judge;
use super::report::{Choice, Deviation, Item, Report, RunReport, Verdict};
use crate::baseline::Baseline;
use crate::error::Error;
use crate::model::pattern::matches;
use crate::model::{Change, DeviationType, Finding, Key, Kind, Run, Severity};

/// A run's report against the best of the baselines that were tried.
pub(crate) struct BaselineCandidate {
    nearest: BaselineFit,
    /// Another baseline that has all of `nearest` and more. The run may be such a cluster that lost an add-on.
    larger: Option<BaselineFit>,
}

/// A run against one of the baselines.
struct BaselineFit {
    baseline: usize,
    /// The run's path has the baseline's name as a word, as `edge-07.log` has `edge`.
    is_in_run_name: bool,
    /// The baseline lists its clusters.
    has_pins: bool,
    report: RunReport,
}

impl BaselineCandidate {
    /// Compares the run with each baseline that `is_tried`, unless another pins it, and keeps the nearest.
    pub fn best(
        baselines: &[&Baseline],
        is_tried: impl Fn(&Baseline) -> bool,
        run: &Run,
        options: CompareOptions,
    ) -> Result<Option<Self>, Error> {
        let pin = pin(baselines, run)?;
        let eligible = (0..baselines.len())
            .filter(|&index| is_tried(baselines[index]) && pin.is_none_or(|(pinning, _)| pinning == index));
        let compare = |index: usize| {
            let baseline = baselines[index];
            let mut report = judge(Some(baseline), run, options);
            report.chosen_by = Some(if pin.is_some() { Choice::Pin } else { Choice::Nearest });
            report.against += if pin.is_some() { ", pinned" } else { ", the nearest" };
            let is_in_run_name = has_words(&run.name, &baseline.name);
            BaselineFit { baseline: index, is_in_run_name, has_pins: !baseline.clusters.is_empty(), report }
        };
        Ok(Self::choose(eligible.map(compare)))
    }

    pub fn nearer(self, other: Self) -> Self {
        let all = [self.nearest, other.nearest].into_iter().chain(self.larger).chain(other.larger);
        Self::choose(all).expect("there are at least two comparisons")
    }

    fn choose(all: impl Iterator<Item = BaselineFit>) -> Option<Self> {
        let mut all = all.sorted_by_cached_key(BaselineFit::distance);
        let nearest = all.next()?;
        let larger = all.find(|other| nearest.could_be(other));
        Some(Self { nearest, larger })
    }
}

impl BaselineFit {
    /// Differences count whatever their severity. Otherwise the most lenient baseline would get every run.
    fn distance(&self) -> (usize, Reverse<usize>, Verdict) {
        use DeviationType::{Changed, Missing, Unexpected};
        let differences = self.report.all_findings().filter(|finding| {
            finding.waiver.is_none() && matches!(finding.deviation_type(), Missing | Unexpected | Changed)
        });
        (differences.count(), Reverse(self.report.matched), self.report.verdict)
    }

    /// Whether the run could be a cluster of the other baseline that lost something.
    fn could_be(&self, other: &Self) -> bool {
        // A baseline with no pins is taken as the default for the runs that the others' pins leave out.
        let is_clearly_ours = self.is_in_run_name || (other.has_pins && !self.has_pins);
        if is_clearly_ours && !other.is_in_run_name {
            return false;
        }
        let [own, others] = [self, other].map(|side| side.report.additions_and_changes());
        others.is_subset(&own) && !self.report.further_losses(&other.report).is_empty()
    }
}

/// Whether a path has the words of a name in a row, whatever their case and the numbers after them.
fn has_words(path: &str, name: &str) -> bool {
    let words = |text: &str| {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        words.map(str::to_lowercase).collect_vec()
    };
    let (path, name) = (words(path), words(name));
    let is_same = |(own, word): (&String, &String)| {
        own.strip_prefix(word).is_some_and(|rest| rest.chars().all(|c| c.is_ascii_digit()))
    };
    !name.is_empty() && path.windows(name.len()).any(|own| own.iter().zip(&name).all(is_same))
}

/// Whether a finding helps to choose a baseline. Which resources are written before a log ends is partly chance,
/// and a release's defaults only repeat the change of version.
fn distinguishes_baselines(finding: &Finding) -> bool {
    finding.severity > Severity::Info
        && finding.kind() != Some(Kind::Resource)
        && !matches!(finding.change, Change::ByDefault { .. })
}

impl RunReport {
    fn all_findings(&self) -> impl Iterator<Item = &Finding> {
        self.deviations.iter().flat_map(|row| &row.findings)
    }

    fn differences(&self, kinds: &[DeviationType]) -> HashSet<&Key> {
        let findings = self.all_findings().filter(|finding| distinguishes_baselines(finding));
        findings
            .filter(|finding| kinds.contains(&finding.deviation_type()))
            .map(|finding| &finding.key)
            .collect()
    }

    fn additions_and_changes(&self) -> HashSet<&Key> {
        self.differences(&[DeviationType::Unexpected, DeviationType::Changed])
    }

    /// What the same run lacks against another baseline, and not against this one.
    fn further_losses(&self, other: &Self) -> HashSet<Key> {
        let [own, others] = [self, other].map(|report| report.differences(&[DeviationType::Missing]));
        others.difference(&own).map(|&key| key.clone()).collect()
    }

    /// Adds one warning with what the run lacks according to `larger`, its report against a larger baseline.
    pub(crate) fn warn_of_larger_flavour(&mut self, larger: &Self, summary: String, advice: String) {
        let lost = self.further_losses(larger);
        let is_lost = |finding: &&Finding| lost.contains(&finding.key);
        let rows =
            larger.deviations.iter().filter(|row| row.findings.iter().any(|finding| is_lost(&finding)));
        let Some(first) = rows.clone().next() else { return };
        let warning =
            |finding: &Finding| Finding { severity: Severity::Warning, stage: None, ..finding.clone() };
        let findings = larger.all_findings().filter(is_lost).map(warning).collect_vec();
        let items =
            rows.flat_map(|row| &row.items).filter(|item| lost.contains(&Key::new(item.kind, &item.subject)));
        let row = Deviation {
            kind: DeviationType::Missing,
            severity: Severity::Warning,
            summary,
            expected: None,
            found: None,
            stage: None,
            evidence: Vec::new(),
            advice: Some(advice),
            items: items
                .map(|item| Item {
                    effect: false,
                    is_in_summary: false,
                    is_verbose_only: false,
                    ..item.clone()
                })
                .collect(),
            heads: findings.len(),
            findings,
            ..first.clone()
        };
        let at = self.deviations.partition_point(|row| row.severity > Severity::Warning);
        self.deviations.insert(at, row);
        self.verdict = self.verdict.max(Verdict::Warn);
    }
}

/// The index of the baseline that pins the run, and its pattern.
fn pin<'a>(baselines: &[&'a Baseline], run: &Run) -> Result<Option<(usize, &'a str)>, Error> {
    let steps =
        || run.sources.name_steps.iter().flat_map(|step| [step, step.split('.').next().unwrap_or(step)]);
    let fits = |pattern: &&String| matches(pattern, &run.name) || steps().any(|step| matches(pattern, step));
    let pins = baselines
        .iter()
        .enumerate()
        .filter_map(|(index, baseline)| Some((index, baseline.clusters.iter().find(fits)?.as_str())));
    pins.at_most_one().map_err(|pins| {
        let describe = |(index, pattern): (usize, &str)| format!("{} by {pattern}", title(baselines[index]));
        Error::unfit(
            &run.name,
            format!("it is pinned to {}; narrow their `clusters`", pins.map(describe).join(" and to ")),
        )
    })
}

fn title(baseline: &Baseline) -> &str {
    baseline.path().unwrap_or(&baseline.name)
}

impl Report {
    /// The report on runs that each had their choice of these baselines.
    pub(crate) fn among(
        baselines: &[&Baseline],
        chosen: Vec<BaselineCandidate>,
        options: CompareOptions,
    ) -> Self {
        let mut notes = Vec::new();
        for (index, baseline) in baselines.iter().enumerate() {
            let own = chosen
                .iter()
                .map(|candidate| &candidate.nearest)
                .filter(|own| own.baseline == index)
                .map(|own| &own.report);
            let remarks = super::policy::notes(baseline, &own.collect_vec(), options);
            notes.extend(remarks.into_iter().map(|note| format!("for {}, {note}", baseline.name)));
        }
        let report = |BaselineCandidate { nearest, larger }| {
            let mut report = nearest.report;
            if let Some(larger) = larger {
                let [own, other] = [nearest.baseline, larger.baseline].map(|index| &baselines[index].name);
                let summary =
                    format!("it fits {own}, but could as well be a {other} cluster that lost something");
                let advice = "pin it to its baseline, by adding its name to `clusters` there".to_owned();
                report.warn_of_larger_flavour(&larger.report, summary, advice);
            }
            report
        };
        let runs = chosen.into_iter().map(report).collect();
        Self { notes, ..Self::new(None, runs, options) }
    }
}
