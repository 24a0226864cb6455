//! Judges each run against the baseline of its group.

use itertools::Itertools;

use super::difference::GroupContrast;
use super::grouping::FleetGrouping;
use super::inventories::Inventories;
use super::{Group, MOST_NAMED};
use crate::compare::{CompareOptions, RunReport, judge};
use crate::model::pattern::matches;
use crate::model::{Datastore, DeviationType, Finding, Kind, Scope, words};

pub(super) struct GroupJudge<'a> {
    inventories: &'a Inventories<'a>,
    grouping: &'a FleetGrouping<'a>,
    groups: &'a [Group],
    /// For each group that may have lost something: the group that still has it, and a sentence that says so.
    superset: Vec<Option<(&'a Group, String)>>,
    options: CompareOptions,
}

impl<'a> GroupJudge<'a> {
    pub fn new(
        inventories: &'a Inventories<'a>,
        grouping: &'a FleetGrouping<'a>,
        groups: &'a [Group],
        options: CompareOptions,
    ) -> Self {
        let superset = grouping.groups.iter().zip(groups).map(|(alike, group)| {
            let index = grouping.superset_group(alike)?;
            let lacked =
                GroupContrast::new(inventories, alike, &grouping.groups[index]).lacks.names(inventories);
            let (lacked, other) = (words::some(lacked, MOST_NAMED), &groups[index]);
            Some((other, format!("all of {} lacks {lacked}, which {} has", group.name, other.name)))
        });
        Self { inventories, grouping, groups, superset: superset.collect(), options }
    }

    /// The index of the run's group, and its report.
    pub fn judge(&self, index: usize) -> (usize, RunReport) {
        let run = &self.inventories.runs[index];
        // A restart of an existing cluster does not show services, so it is judged with the narrower scope.
        let is_restart = run.apiservers.datastore == Datastore::Existing && run.starts == 1;
        let scope = if is_restart { Scope::Restart } else { self.inventories.scope };
        let options = CompareOptions { scope, ..self.options };
        let nearest = self.grouping.nearest(index, scope);
        let group = &self.groups[nearest];

        let mut report = judge(Some(&group.baseline), run, options);
        self.dismiss_ignored(index, &mut report);
        if let Some((superset, summary)) = &self.superset[nearest] {
            let advice =
                "if that is intended, write baselines with -o, and use `bootdiff check` with them".to_owned();
            report.warn_of_larger_flavour(
                &judge(Some(&superset.baseline), run, options),
                summary.clone(),
                advice,
            );
        }
        // JUnit has no list of groups, so the difference is added to each run.
        let difference = group.difference.summary(MOST_NAMED);
        if !difference.is_empty() {
            report.against += &format!(", which unlike {} {difference}", self.groups[0].name);
        }
        (nearest, report)
    }

    /// Drops the `unexpected` findings about what the grouping ignored. The baseline lists those things only for
    /// the runs that it was learned from.
    fn dismiss_ignored(&self, run: usize, report: &mut RunReport) {
        let ignored = self.inventories.in_run(run).iter().filter(|id| self.grouping.ignored.contains(*id));
        let own = ignored.map(|&id| self.inventories.content(id)).collect_vec();
        let is_ignored = |finding: &Finding| {
            finding.kind() == Some(Kind::Resource)
                || own.iter().any(|own| matches(&own.subject, finding.subject()))
        };
        if !own.is_empty() {
            report.dismiss(|finding| {
                finding.deviation_type() == DeviationType::Unexpected && is_ignored(finding)
            });
        }
    }
}
