//! Whether runs are alike enough for one baseline. A run of another cluster must not quietly weaken it.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::error::Error;
use crate::model::{Datastore, Run, Scope};

/// Refuses runs that are too unlike for one baseline. `subjects` has each run's CRD groups and services.
pub(super) fn ensure_alike(
    runs: &[&Run],
    subjects: &[Vec<&str>],
    scope: Scope,
    allow_mixed: bool,
) -> Result<(), Error> {
    let is_restart = |run: &Run| scope == Scope::Full && run.apiservers.datastore == Datastore::Existing;
    let series = |run: &Run| run.release().map(|release| release.series());
    let restarts = |run: &Run| if scope == Scope::Full { run.graceful_restarts() } else { 0 };
    let mut all = Tally::default();
    subjects.iter().for_each(|subjects| all.add(subjects));
    let cause = if !runs.iter().map(|run| is_restart(run)).all_equal() {
        "some of these runs are fresh starts and some are restarts of an existing cluster; learn each group apart, \
         or pass --scope restart, or --merge if they are members of one cluster"
            .to_owned()
    } else if allow_mixed {
        return Ok(());
    } else if !runs.iter().filter_map(|run| series(run)).all_equal() {
        "these runs are of different Kubernetes releases; learn each group apart, or pass --allow-mixed"
            .to_owned()
    } else if !runs.iter().map(|run| restarts(run)).all_equal() {
        "the apiserver restarted more often in some of these runs than in others; learn each group apart, or pass --allow-mixed"
            .to_owned()
    } else if all.is_mixed() {
        let (optional, total) = (all.optional(), all.seen.len());
        format!(
            "these runs are too unlike: {optional} of {total} CRD groups and services would be optional, so a cluster without them \
             would pass; learn each group apart, or pass --allow-mixed"
        )
    } else {
        return Ok(());
    };

    let mut groups: Vec<(Tally<'_>, Vec<&Run>)> = Vec::new();
    // Group the identical runs first, so that an odd run cannot pull some of them into its own group.
    let same = subjects.iter().counts();
    for (&run, subjects) in runs
        .iter()
        .zip(subjects)
        .sorted_by_key(|(_, subjects)| (std::cmp::Reverse(same[subjects]), *subjects))
    {
        let fits = |(tally, members): &(Tally<'_>, Vec<&Run>)| {
            let mut with = tally.clone();
            with.add(subjects);
            !with.is_mixed()
                && is_restart(members[0]) == is_restart(run)
                && series(members[0]) == series(run)
                && restarts(members[0]) == restarts(run)
        };
        let at = groups.iter().position(fits).unwrap_or_else(|| {
            groups.push(Default::default());
            groups.len() - 1
        });
        groups[at].0.add(subjects);
        groups[at].1.push(run);
    }
    let paths = |members: Vec<&Run>| {
        members.iter().flat_map(|run| run.sources.paths.clone()).sorted().dedup().collect()
    };
    Err(Error::Mixed { cause, groups: groups.into_iter().map(|(_, members)| paths(members)).collect() })
}

#[derive(Clone, Default)]
struct Tally<'a> {
    runs: usize,
    seen: BTreeMap<&'a str, usize>,
}

impl<'a> Tally<'a> {
    fn add(&mut self, subjects: &[&'a str]) {
        self.runs += 1;
        subjects.iter().for_each(|subject| *self.seen.entry(subject).or_default() += 1);
    }

    fn optional(&self) -> usize {
        self.seen.values().filter(|&&runs| runs < self.runs).count()
    }

    fn is_mixed(&self) -> bool {
        self.optional() * 5 > self.seen.len()
    }
}
