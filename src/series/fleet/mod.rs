//! `fleet`: groups similar clusters and finds those that differ, with no baseline.
//!
//! `inventories` lists what each run has, `grouping` finds the groups, and `difference` says how they differ.
//! `typical` learns a baseline for each group, and `judging` compares every run with its group's baseline.

mod difference;
mod grouping;
mod inventories;
mod judging;
mod naming;
mod odd;
mod typical;

use std::time::Duration;

use hashbrown::HashSet;
use itertools::Itertools;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use odd::Odd;

use self::difference::GroupDifference;
use self::grouping::{AlikeRuns, FleetGrouping};
use self::inventories::Inventories;
use self::judging::GroupJudge;
use super::contents::{is_fit_reference, scope_for_runs};
use crate::baseline::{Baseline, Names};
use crate::compare::{CompareOptions, Report, RunReport, Verdict};
use crate::error::Error;
use crate::model::pattern::matches;
use crate::model::{Components, Run, words};

/// This many runs are enough to work out the components' names.
const SAMPLED: usize = 100;
/// The most names in a list within a sentence.
const MOST_NAMED: usize = 4;

pub(crate) struct Fleet<'a> {
    pub report: Report,
    /// The largest group is first.
    pub groups: Vec<Group>,
    /// For each group, the runs from which its baseline was learned.
    pub typical: Vec<Vec<&'a Run>>,
}

/// A set of alike runs, together with the runs that are nearest to them.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Group {
    /// The words with which its runs' names begin, or else a name such as `group-1`.
    pub name: String,
    /// The names of its runs, odd ones included.
    pub runs: Vec<String>,
    /// The Kubernetes versions of its typical runs.
    pub versions: Vec<String>,
    /// The components that this group has and some other group lacks.
    pub components: Vec<String>,
    #[serde(flatten)]
    pub difference: GroupDifference,
    /// The group's runs that did not pass.
    pub odd: Vec<Odd>,
    /// The short names of its runs.
    #[serde(skip)]
    pub clusters: Vec<String>,
    #[serde(skip)]
    pub baseline: Baseline,
}

impl<'a> Fleet<'a> {
    /// The name of the baseline that the groups' baselines extend.
    pub const CORE: &'static str = "core";

    pub fn new(runs: &'a [Run], options: CompareOptions, window: Option<Duration>) -> Result<Self, Error> {
        let scope = scope_for_runs(runs.iter(), options.scope);
        let components = Components::from_runs(runs.iter().step_by(runs.len().div_ceil(SAMPLED).max(1)));
        let inventories = Inventories::new(runs, scope, &components);
        let paths = runs.iter().map(|run| run.name.as_str()).collect_vec();
        let clusters = naming::clusters(&paths);
        let labels = naming::labels(&paths, &clusters);
        let healthy = runs.iter().positions(|run| is_fit_reference(run, scope)).collect_vec();
        let grouping = FleetGrouping::new(&inventories, &clusters, &healthy);
        if grouping.groups.is_empty() {
            let cause = "no two healthy runs are alike, so none can be called odd; give more clusters, \
                         compare two with `bootdiff diff`, or see what is wrong with `bootdiff check`";
            return Err(Error::unfit(&words::count(runs.len(), "run"), cause));
        }

        let typical_runs =
            |alike: &AlikeRuns| typical::runs(alike.runs.iter().map(|&run| &runs[run]).collect());
        let typical: Vec<_> = grouping.groups.par_iter().map(typical_runs).collect();
        let named = names(&grouping.groups, &clusters).into_par_iter().enumerate();
        let learn = |(index, name): (usize, String)| {
            Group::learn(name, &grouping.groups[index], &typical[index], &grouping, &inventories, window)
        };
        let mut groups: Vec<Group> = named.map(learn).collect::<Result<_, Error>>()?;
        let judging = GroupJudge::new(&inventories, &grouping, &groups, options);
        let (group_of, reports): (Vec<usize>, Vec<RunReport>) =
            (0..runs.len()).into_par_iter().map(|run| judging.judge(run)).unzip();

        for (index, group) in groups.iter_mut().enumerate() {
            let own = group_of.iter().positions(|&group| group == index).collect_vec();
            let odd = own.iter().copied().filter(|&run| reports[run].verdict != Verdict::Pass).collect_vec();
            // If every run of a group is odd, each is still like the others.
            let others =
                if odd.len() == own.len() { own.len().saturating_sub(1) } else { own.len() - odd.len() };
            let describe = |run: usize| Odd::new(labels[run], others, &runs[run], &reports[run], &components);
            group.odd = odd.into_iter().map(describe).collect();
            group.runs = own.iter().map(|&run| runs[run].name.clone()).collect();
            group.clusters = own.iter().map(|&run| labels[run].to_owned()).collect();
            let cluster_patterns =
                Names(cluster_patterns(&group.name, &clusters, |run| group_of[run] == index));
            group.baseline = group.baseline.changed(|baseline| baseline.clusters = cluster_patterns);
        }

        let mut report = Report::new(None, reports, options);
        if scope > options.scope {
            report
                .notes
                .push("most runs are restarts of running clusters, which do not show services".to_owned());
        }
        if !grouping.ignored.is_empty() {
            let subjects =
                grouping.ignored.iter().map(|&id| &inventories.content(id).subject).sorted().dedup();
            report.notes.push(format!(
                "most clusters have something of their own, so these were not compared: {}",
                words::some(subjects, MOST_NAMED)
            ));
        }
        Ok(Self { report, groups, typical })
    }
}

impl Group {
    /// Makes the group with its baseline. Its runs are filled in after they are judged.
    fn learn(
        name: String,
        alike: &AlikeRuns,
        typical: &[&Run],
        grouping: &FleetGrouping<'_>,
        inventories: &Inventories<'_>,
        window: Option<Duration>,
    ) -> Result<Self, Error> {
        let baseline = typical::baseline(&name, typical, inventories.scope, window)?;
        let holders = |id: &usize| {
            grouping.groups.iter().filter(|group| group.contents.binary_search(id).is_ok()).count()
        };
        let distinctive = alike.contents.iter().filter(|id| holders(id) < grouping.groups.len());
        let components =
            distinctive.sorted_by_cached_key(|id| holders(id)).filter_map(|&id| inventories.component(id));
        Ok(Self {
            name,
            runs: Vec::new(),
            versions: baseline.kubernetes.to_vec(),
            components: components.unique().map(|component| component.to_string()).collect(),
            difference: GroupDifference::new(inventories, alike, &grouping.groups[0]),
            odd: Vec::new(),
            clusters: Vec::new(),
            baseline,
        })
    }
}

/// A name for each group. They become file names, so no two differ only in case, and none is `core`.
fn names(groups: &[AlikeRuns], clusters: &[&str]) -> Vec<String> {
    let words = groups
        .iter()
        .map(|group| naming::common_words(group.runs.iter().map(|&run| clusters[run])))
        .collect_vec();
    let uses = words.iter().flatten().map(|name| name.to_lowercase()).counts();
    let is_free = |name: &&str| {
        uses[&name.to_lowercase()] == 1
            && !name.eq_ignore_ascii_case(Fleet::CORE)
            && !name.starts_with("group")
    };
    let name = |(words, number): (&Option<&str>, usize)| {
        words.filter(is_free).map_or_else(|| format!("group-{number}"), str::to_owned)
    };
    words.iter().zip(1..).map(name).collect()
}

/// The `clusters` key of a group's baseline: a pattern that matches the group's clusters and no other, or else
/// their names.
fn cluster_patterns(name: &str, clusters: &[&str], is_member: impl Fn(usize) -> bool) -> Vec<String> {
    let pattern = format!("{name}*");
    if clusters.iter().enumerate().all(|(run, cluster)| matches(&pattern, cluster) == is_member(run)) {
        return vec![pattern];
    }
    let (own, others): (Vec<_>, Vec<_>) = clusters.iter().enumerate().partition(|(run, _)| is_member(*run));
    let others: HashSet<_> = others.into_iter().map(|(_, cluster)| cluster).collect();
    if own.iter().any(|(_, cluster)| others.contains(cluster)) {
        return Vec::new();
    }
    own.into_iter().map(|(_, cluster)| (*cluster).to_owned()).unique().collect()
}
