//! Which of a run's problems are still there when it ends.

use crate::model::{Problem, ProblemKind, Run, Standing};

/// Whether the problem still stops work at the end, an aggregated API still fails, or a request is still denied.
pub(crate) fn lasts_to_the_end(run: &Run, problem: &Problem) -> bool {
    let standing = run.standing_of_any(problem, run.end);
    if problem.stops_work() || problem.kind == ProblemKind::Apiservice {
        return standing.is_broken();
    }
    // The audit log proves that the request was never allowed, so even a recent denial counts.
    standing >= Standing::Recent && run.denials.iter().any(|denial| denial.subject() == problem.subject)
}
