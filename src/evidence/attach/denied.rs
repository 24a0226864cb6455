//! Which denials are problems of the run.

use crate::evidence::log::messages::cause::innermost;
use crate::evidence::log::messages::diagnosis;
use crate::input::lossy_text;
use crate::model::thresholds::{DENIED_FOR, DENIED_TIMES};
use crate::model::{Cause, Denial, Diagnosis, Failing, Problem, ProblemKind, Refuser, Run, Sighting};

/// Adds a problem for each repeated denial, unless the log has reported the same webhook or etcd already.
pub(super) fn add_problems(run: &mut Run) {
    for problem in run.denials.iter().filter(|denial| is_repeated(denial)).map(problem) {
        if !run.problems.iter().any(|known| (known.kind, &known.subject) == (problem.kind, &problem.subject))
        {
            run.problems.push(problem);
        }
    }
    run.problems.sort_by_key(|problem| problem.at);
}

/// A write that merely failed is no problem by itself. It is quoted if its object is missing.
fn is_repeated(denial: &Denial) -> bool {
    denial.by != Refuser::Apiserver
        && denial.count >= DENIED_TIMES
        && denial.last.saturating_sub(denial.at) >= DENIED_FOR
}

fn problem(denial: &Denial) -> Problem {
    let Denial { at, last, count, ref message, .. } = *denial;
    let subject = denial.subject();
    let refused = |kind| Problem { class: Cause::Rejected, ..Problem::new(kind, &subject, message) };
    // A failed call gets the class that the log would give it, so a known problem matches either source.
    let failed = |kind| {
        let cause = lossy_text(innermost(message.as_bytes()));
        Problem {
            message: message.clone(),
            class: diagnosis::class(&cause),
            diagnosis: diagnosis::for_error(message),
            ..Problem::new(kind, &subject, &cause)
        }
    };
    let failing = Some(Failing::Closed);
    let problem = match denial.by {
        Refuser::Webhook(_) => Problem { failing, ..refused(ProblemKind::Webhook) },
        Refuser::FailedWebhook(_) => Problem { failing, ..failed(ProblemKind::Webhook) },
        Refuser::Etcd => failed(ProblemKind::Etcd),
        Refuser::Authentication => Problem {
            target: denial.who.clone(),
            diagnosis: Some(Diagnosis::Unauthenticated),
            ..refused(ProblemKind::Denied)
        },
        Refuser::Rbac => Problem { target: denial.who.clone(), ..refused(ProblemKind::Denied) },
        _ => Problem { target: denial.by.to_string(), ..refused(ProblemKind::Denied) },
    };
    problem.seen(denial.place.clone(), vec![Sighting { last, count, ..Sighting::one(at, denial.place.line) }])
}
