//! Whether a run is fit to learn from. Every command that learns from runs or writes release notes uses this.
//!
//! [`flaws`] lists what makes a run unfit, by looking at the run itself and at its `comparison` with a baseline.
//! The `purpose` says which flaws a command tolerates.

mod comparison;
mod flaw;
mod lasting;
mod purpose;

pub(crate) use comparison::Comparison;
pub(crate) use flaw::Unfitness;
pub(crate) use lasting::lasts_to_the_end;
pub(crate) use purpose::Purpose;

use crate::error::Error;
use crate::model::thresholds::LONGEST_TIME;
use crate::model::{Datastore, Member, Run, Scope};

/// Everything that makes the run unfit, the most basic flaw first.
///
/// Some flaws show only in comparison with a baseline. A fault that a baseline lists as known is no flaw.
pub(crate) fn flaws(run: &Run, scope: Scope, comparisons: &[Comparison<'_>]) -> Vec<Unfitness> {
    let has_log = !run.apiservers.members.is_empty();
    let mut flaws = Vec::from_iter(spans_too_long(run, scope).then_some(Unfitness::TooLong));
    flaws.extend(has_log.then(|| process_flaw(run, scope)).flatten());
    flaws.extend(
        run.sources.damage.iter().map(|damage| Unfitness::Damaged { damage: damage.clone(), has_log }),
    );

    let lasting = run.problems.iter().filter(|problem| lasts_to_the_end(run, problem));
    let unknown = lasting.filter(|problem| !comparisons.iter().any(|it| it.knows_problem(problem)));
    flaws.extend(unknown.map(Unfitness::lasting));

    let objects = run.all_objects().filter_map(|object| Some((object, Unfitness::unwell(object)?)));
    let known = Vec::from_iter(comparisons.iter().map(Comparison::known_unwell));
    let unknown = objects.filter(|(object, _)| !known.iter().any(|is_known| is_known(&object.id)));
    flaws.extend(unknown.map(|(_, flaw)| flaw));

    if scope == Scope::Full && has_log && run.apiservers.peers > run.apiservers.members.len() {
        flaws.push(Unfitness::OneMember { apiservers: run.apiservers.peers });
    }
    flaws.extend(comparisons.iter().flat_map(Comparison::flaws));
    flaws
}

/// Refuses a run that has a flaw which this purpose does not tolerate.
pub(crate) fn ensure_fit(
    run: &Run,
    scope: Scope,
    purpose: Purpose<'_>,
    comparisons: &[Comparison<'_>],
) -> Result<(), Error> {
    purpose.ensure_tolerated(&run.name, &run.sources.paths, &flaws(run, scope, comparisons))
}

fn spans_too_long(run: &Run, scope: Scope) -> bool {
    let last = match scope {
        Scope::Full => run.milestones.iter().map(|milestone| milestone.at).max(),
        Scope::Restart => run.served_at(),
    };
    last > Some(LONGEST_TIME)
}

/// What is wrong with the apiserver's process, or with the log of it.
fn process_flaw(run: &Run, scope: Scope) -> Option<Unfitness> {
    let is_full = scope == Scope::Full;
    let was_killed = |member: &Member| member.starts.len() > member.graceful_restarts().count() + 1;
    if run.each_start().any(|start| start.never_served()) {
        Some(Unfitness::NeverServed)
    } else if run.each_start().any(|start| start.fatal.is_some()) {
        Some(Unfitness::Crashed)
    } else if run.each_start().all(|start| start.place.is_none()) || (is_full && !run.from_start) {
        Some(Unfitness::StartCutOff)
    } else if is_full && run.apiservers.members.iter().any(was_killed) {
        Some(Unfitness::Killed)
    } else if !run.apiservers.disagreements.is_empty() {
        Some(Unfitness::MembersDisagree)
    } else {
        (is_full && run.apiservers.datastore == Datastore::Unknown).then_some(Unfitness::EndCutOff)
    }
}
