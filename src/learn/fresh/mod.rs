//! Makes a baseline from healthy runs. The result does not depend on their order.

mod addresses;
mod known_problems;
mod likeness;
pub(super) mod stages;

use std::collections::BTreeMap;
use std::time::Duration;

use itertools::Itertools;
use strum::VariantArray;

use self::likeness::ensure_alike;
use self::stages::Required;
use super::merge::{self, OnConflict};
use crate::baseline::{Baseline, Document, Entry, Names};
use crate::error::Error;
use crate::model::generated::patterns_for;
use crate::model::values::Time;
use crate::model::{Components, Count, Datastore, Evidence, Kind, Milestone, Run, Scope, words};

/// How to learn.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct LearnOptions {
    /// What reports will call the baseline.
    pub name: String,
    /// Restarts of an existing cluster are learned as [`Scope::Restart`] whatever this says.
    pub scope: Scope,
    /// The window with which the runs were read, to be kept in the baseline.
    pub window: Option<Duration>,
    /// Learns from runs however unlike they are, even if some stopped earlier or have fewer sources.
    pub allow_mixed: bool,
    /// Patterns for the objects, aggregated APIs and requests that may be failing at a run's end.
    /// The baseline lists those faults as known.
    pub allow_broken: Vec<String>,
    /// Lists the runs' faults as known. Without this, a run with a fault fails the baseline that was learned
    /// from it.
    pub(crate) writes_faults_as_known: bool,
}

/// A new baseline, with notes on what it does not enforce.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Learned {
    /// The baseline.
    pub baseline: Baseline,
    /// What became optional or excused, and because of which runs.
    pub notes: Vec<String>,
}

/// For each kind and subject, the milestone in each run that has it.
type Presence<'a> = BTreeMap<(Kind, String), Vec<Option<&'a Milestone>>>;

/// The scope that was asked for, unless all runs are restarts of an existing cluster.
pub(crate) fn scope_to_learn<'a>(runs: impl IntoIterator<Item = &'a Run>, asked: Scope) -> Scope {
    let are_restarts = runs.into_iter().all(|run| run.apiservers.datastore == Datastore::Existing);
    if are_restarts { Scope::Restart } else { asked }
}

/// Learns what the runs have in common. The caller has made sure that they are fit for it.
pub(crate) fn learn_unchecked(runs: &[&Run], options: &LearnOptions) -> Result<Learned, Error> {
    let scope = scope_to_learn(runs.iter().copied(), options.scope);
    let runs = runs
        .iter()
        .copied()
        .sorted_by_key(|run| (run.sources.fingerprint, &run.name))
        .dedup_by(|a, b| a.sources.fingerprint == b.sources.fingerprint)
        .collect_vec();
    if runs.is_empty() {
        return Err(Error::unfit(&options.name, "there is no run to learn from"));
    }
    let all = runs;
    let runs = with_the_fullest_milestones(&all);
    let presence = presence(&runs, scope);
    let timed =
        |run: usize| presence.iter().filter(move |((kind, _), seen)| kind.is_timed() && seen[run].is_some());
    let subjects = (0..runs.len())
        .map(|run| timed(run).map(|((_, subject), _)| subject.as_str()).collect())
        .collect_vec();
    ensure_alike(&runs, &subjects, scope, options.allow_mixed)?;

    let mut baseline = Document::empty(&options.name);
    baseline.learned_from = u32::try_from(all.len()).ok();
    // A later run need not have a source that a golden one optional_by_lacking_runs.
    baseline.evidence =
        Evidence::VARIANTS.iter().copied().filter(|&it| runs.iter().all(|run| run.has_any(&[it]))).collect();
    if baseline.evidence == [Evidence::Log] {
        baseline.evidence.clear();
    }
    baseline.scope = scope;
    baseline.window = options.window.map(Time);
    let mut learner =
        Learner { runs: &runs, baseline, notes: Vec::new(), optional_by_lacking_runs: BTreeMap::new() };
    if scope != options.scope {
        learner.notes.push("the runs are restarts of an existing cluster, or later HA members, so the baseline has `scope: restart`".to_owned());
    }
    let components = Components::from_runs(all.iter().copied());
    learner.version();
    learner.admission();
    learner.feature_gates();
    learner.stages(&presence, &components);
    if scope == Scope::Full {
        learner.service_range(&presence);
        learner.restarts();
        learner.baseline.startups = crate::model::UsualStartup::learn(all.iter().map(|run| &run.startups));
    }
    learner.problems(options.writes_faults_as_known);
    let common = merge::common_objects(&all, &components, options.writes_faults_as_known);
    merge::merge_objects(&mut learner.baseline, &common, OnConflict::Replace, |_, _| true);
    if !common.objects.is_empty() {
        learner.baseline.set_coverage(&common.coverage);
    }
    learner.notes.extend(merge::notes(&common));
    Ok(learner.finish())
}

/// The runs that teach milestones. A run with no log teaches only objects, or it would make every milestone
/// optional.
fn with_the_fullest_milestones<'a>(runs: &[&'a Run]) -> Vec<&'a Run> {
    runs.iter().copied().max_set_by_key(|run| (run.has_any(&[Evidence::Log]), run.from_start))
}

fn presence<'a>(runs: &[&'a Run], scope: Scope) -> Presence<'a> {
    let patterns = patterns_for(
        runs.iter()
            .map(|run| run.milestones_of(Kind::Service).map(|service| service.subject.as_str()).collect()),
    );
    let mut presence = Presence::new();
    for (index, run) in runs.iter().enumerate() {
        let is_listed = |kind: Kind| scope.covers(kind) && kind.is_staged() && run.can_show(kind);
        for milestone in run.milestones.iter().filter(|milestone| is_listed(milestone.kind)) {
            let subject = patterns.get(milestone.subject.as_str()).unwrap_or(&milestone.subject);
            let seen = presence
                .entry((milestone.kind.family(), subject.clone()))
                .or_insert_with(|| vec![None; runs.len()]);
            seen[index].get_or_insert(milestone);
        }
    }
    presence
}

struct Learner<'a> {
    runs: &'a [&'a Run],
    baseline: Document,
    notes: Vec<String>,
    /// What became optional, by the runs that lack it.
    optional_by_lacking_runs: BTreeMap<Vec<&'a str>, Vec<String>>,
}

impl<'a> Learner<'a> {
    fn note_optional(&mut self, what: String, has: impl Fn(usize) -> bool) {
        let lacking = (0..self.runs.len())
            .filter(|&run| !has(run))
            .map(|run| self.runs[run].name.as_str())
            .sorted()
            .collect();
        self.optional_by_lacking_runs.entry(lacking).or_default().push(what);
    }

    fn version(&mut self) {
        let versions = self
            .runs
            .iter()
            .filter_map(|run| Some((run.release()?, run.version.clone()?)))
            .sorted()
            .dedup()
            .collect_vec();
        let by_series = versions.chunk_by(|(a, _), (b, _)| a.series() == b.series());
        let newest = by_series.filter_map(|patches| Some(patches.last()?.1.clone())).collect_vec();
        if versions.len() > newest.len() {
            let (count, kept) = (versions.len(), newest.join(" and "));
            self.notes.push(format!("the runs have {count} versions; the baseline has the newest, {kept}"));
        }
        self.baseline.kubernetes = Names(newest);
    }

    fn restarts(&mut self) {
        let restarts =
            self.runs.iter().map(|run| Count::exactly(run.graceful_restarts())).reduce(Count::union);
        self.baseline.restarts = restarts.filter(|restarts| restarts.max > 0);
        if let Some(restarts) = self.baseline.restarts {
            self.notes.push(format!("the apiserver is restarted gracefully on the way up, so the baseline has `restarts: {restarts}`"));
        }
    }

    fn feature_gates(&mut self) {
        let logged = self.runs.iter().filter(|run| run.shows_a_start());
        let gates = logged.map(|run| run.feature_gates.iter().sorted().cloned().collect_vec());
        self.baseline.feature_gates = gates.into_iter().all_equal_value().ok();
    }

    fn admission(&mut self) {
        let plugins = self
            .runs
            .iter()
            .flat_map(|run| run.milestones_of(Kind::Admission))
            .flat_map(Milestone::values)
            .sorted()
            .dedup();
        let (runs, optional) = (
            self.runs,
            plugins.filter(|plugin| !self.runs.iter().all(|run| run.loads(plugin))).cloned().collect_vec(),
        );
        for plugin in &optional {
            self.note_optional(format!("plugin {plugin}"), |run| runs[run].loads(plugin));
        }
        for (name, chain) in self.baseline.admission.chains_mut() {
            let loaded = runs[0]
                .milestones_of(Kind::Admission)
                .filter(|loaded| loaded.subject == name)
                .flat_map(Milestone::values);
            *chain = loaded.filter(|plugin| !optional.contains(plugin)).cloned().collect();
        }
        optional
            .iter()
            .for_each(|plugin| self.baseline.optional.lists.push(Entry::new(Kind::Admission, plugin)));
    }

    fn stages(&mut self, presence: &Presence<'_>, components: &Components) {
        let mut required = Vec::new();
        for ((family, subject), seen) in presence {
            let counted = seen
                .iter()
                .zip(self.runs)
                .filter_map(|(seen, run)| Some(seen.filter(|_| run.has_counts())?.count));
            let count = counted
                .map(Count::exactly)
                .reduce(Count::union)
                .filter(|_| self.baseline.scope == Scope::Full)
                .unwrap_or(Count::ANY);
            let kind = seen.iter().flatten().map(|milestone| milestone.kind).max().unwrap_or(*family);
            let entry = Entry { kind, subject, count };
            match seen.iter().map(|seen| seen.map(|milestone| milestone.at)).collect() {
                Some(times) => required.push(Required { entry, times }),
                None => {
                    self.baseline.optional.lists.push(Entry { count: Count::ANY, ..entry });
                    self.note_optional(format!("{} {subject}", kind.noun()), |run| seen[run].is_some());
                }
            }
        }
        let served = self.runs.iter().map(|run| run.served_at().unwrap_or_default()).collect_vec();
        self.baseline.stages = stages::divide(&required, &served, components);
    }

    fn finish(mut self) -> Learned {
        for (lacking, what) in self.optional_by_lacking_runs {
            self.notes.push(format!(
                "optional, since absent from {}: {}",
                words::some(lacking, 5),
                words::some(what, 20)
            ));
        }
        Learned { baseline: self.baseline.into(), notes: self.notes }
    }
}
