//! Finds the object and phase that made a stage slower in most runs.

use std::time::Duration;

use itertools::Itertools;

use crate::compare::RunReport;
use crate::model::{Holdup, Run, UsualStartups, Wait};

/// Describes what held the stage up, if at least half of these runs show the same object in the same phase. `old`
/// is the stage's earlier time, and `usual` has the workloads' earlier times.
pub(super) fn common_holdup<'a>(
    runs: impl Iterator<Item = (&'a Run, &'a RunReport)>,
    (stage, wait): (usize, &Wait),
    old: Duration,
    usual: &UsualStartups,
) -> Option<String> {
    let holdups = runs.filter(|(run, _)| !run.startups.all.is_empty()).filter_map(|(run, report)| {
        if let Wait::Ready(name) = wait {
            return Some(run.startups.root_of(run.startups.slowest_named(name)?, usual));
        }
        let stage = report.stages.get(stage)?;
        Some(run.startups.holdup((stage.from, stage.from + stage.took?), old, usual))
    });
    let holdups = holdups.collect_vec();
    let alike = holdups.iter().flatten().into_group_map_by(|holdup| holdup.cause());
    let (_, commonest) = alike.into_iter().max_by_key(|(cause, alike)| (alike.len(), *cause))?;
    let typical: &Holdup = commonest.iter().sorted_by_key(|holdup| holdup.took()).nth(commonest.len() / 2)?;
    (commonest.len() * 2 >= holdups.len()).then(|| typical.to_string())
}
