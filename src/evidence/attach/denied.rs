//! Which denials are problems of the run.

use crate::evidence::log::messages::cause::innermost;
use crate::evidence::log::messages::diagnosis;
use crate::model::thresholds::{DENIED_FOR, DENIED_TIMES};
use crate::model::{Cause, Denial, Failing, Problem, ProblemKind, Refuser, Run, Sighting};

/// A webhook's or etcd's refusals are a problem with that, unless the log has told of it already.
pub(super) fn add_problems(run: &mut Run) {
    for problem in run.denials.iter().filter(|denial| is_repeated(denial)).map(problem) {
        if !run.problems.iter().any(|known| (known.kind, &known.subject) == (problem.kind, &problem.subject))
        {
            run.problems.push(problem);
        }
    }
    run.problems.sort_by_key(|problem| problem.at);
}

fn is_repeated(denial: &Denial) -> bool {
    denial.count >= DENIED_TIMES && denial.last.saturating_sub(denial.at) >= DENIED_FOR
}

fn problem(denial: &Denial) -> Problem {
    let Denial { at, last, count, ref message, .. } = *denial;
    let subject = denial.subject();
    let refused = |kind| Problem { class: Cause::Rejected, ..Problem::new(kind, &subject, message) };
    // As the log would have it, so that a baseline knows it from either source.
    let failed = |kind| {
        let cause = String::from_utf8_lossy(innermost(message.as_bytes()));
        Problem {
            message: message.clone(),
            class: Cause::of(&cause),
            diagnosis: diagnosis::of_error(message),
            ..Problem::new(kind, &subject, &cause)
        }
    };
    let failing = Some(Failing::Closed);
    let problem = match denial.by {
        Refuser::Webhook(_) => Problem { failing, ..refused(ProblemKind::Webhook) },
        Refuser::FailedWebhook(_) => Problem { failing, ..failed(ProblemKind::Webhook) },
        Refuser::Etcd => failed(ProblemKind::Etcd),
        Refuser::Rbac => Problem { target: denial.who.clone(), ..refused(ProblemKind::Denied) },
        _ => Problem { target: denial.by.to_string(), ..refused(ProblemKind::Denied) },
    };
    problem.seen(denial.place.clone(), vec![Sighting { last, count, ..Sighting::one(at, denial.place.line) }])
}
