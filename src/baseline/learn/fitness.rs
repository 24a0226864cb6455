//! Which runs may teach a baseline. One bad or foreign run must not quietly weaken it.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::model::thresholds::LONGEST_TIME;
use crate::model::{Datastore, Member, Run, Scope};
use crate::{Error, words};

/// Refuses a run that is not whole, or that ends with a problem that stops all work.
pub(crate) fn ensure_fit(run: &Run, scope: Scope) -> Result<(), Error> {
    ensure_whole(run, scope)?;
    match run.still_broken() {
        Some(problem) => Err(unfit(
            run,
            &format!("it ends with a problem that stops writes or readiness ({})", problem.cause),
        )),
        None => Ok(()),
    }
}

/// Refuses a run that crashed, never served, is cut off or is longer than a baseline can say.
pub(crate) fn ensure_whole(run: &Run, scope: Scope) -> Result<(), Error> {
    let last =
        if scope == Scope::Full { run.milestones.iter().map(|it| it.at).max() } else { run.served_at() };
    if last > Some(LONGEST_TIME) {
        let cause =
            "its milestones span more than a year; if its clock is right, choose the beginning with --window";
        return Err(Error::unfit(&run.name, cause.to_owned()));
    }
    // With no log there is no process to find fault with, and what the rest cannot show is not learned.
    if run.members.is_empty() {
        return run.damage.first().map_or(Ok(()), |damage| Err(Error::log(&damage.file, &damage.cause)));
    }
    let was_killed = |member: &Member| member.starts.len() > member.graceful_restarts().count() + 1;
    let flaw = if run.each_start().any(|start| start.never_served()) {
        "it has a start that never served"
    } else if run.each_start().any(|start| start.fatal.is_some()) {
        "it crashed"
    } else if !run.each_start().any(|start| start.place.is_some())
        || (scope == Scope::Full && !run.from_start)
    {
        "it is incomplete: its start is cut off"
    } else if scope == Scope::Full && run.members.iter().any(was_killed) {
        "the apiserver restarted in it with no graceful stop"
    } else if !run.disagreements.is_empty() {
        "its members disagree on their version, plugins or APIs"
    } else if scope == Scope::Full && run.datastore == Datastore::Unknown {
        "it is incomplete: it is cut off just as serving began"
    } else {
        return Ok(());
    };
    Err(unfit(run, flaw))
}

fn unfit(run: &Run, flaw: &str) -> Error {
    let check = run.paths.iter().map(|path| words::shell(path)).join(" ");
    Error::unfit(
        &run.name,
        format!("{flaw}, so it is no model of a healthy run; see why with `bootdiff check {check}`"),
    )
}

/// Refuses runs that are too unlike for one baseline. `subjects` has each run's CRD groups and services.
pub(super) fn ensure_alike(
    runs: &[&Run],
    subjects: &[Vec<&str>],
    scope: Scope,
    allow_mixed: bool,
) -> Result<(), Error> {
    let is_restart = |run: &Run| scope == Scope::Full && run.datastore == Datastore::Existing;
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
    } else if !runs.iter().map(|run| series(run)).all_equal() {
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
    // Runs that are the same come first, so that they gather before an odd one can draw some away.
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
    let paths =
        |members: Vec<&Run>| members.iter().flat_map(|run| run.paths.clone()).sorted().dedup().collect();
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
