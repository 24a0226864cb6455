//! What the audit log says of the requests behind a problem or a missing object.

use itertools::Itertools;

use super::sentence::{NAMED, Wording};
use crate::compare::case::Case;
use crate::compare::rows::Row;
use crate::model::{Change, Denial, Finding, ObjectChange, Problem, Refuser, words};

/// The refusals that some problems stand for.
pub(super) struct Denials<'a>(Vec<&'a Denial>);

impl<'a> Denials<'a> {
    pub fn behind(case: &Case<'a>, problems: &[&Problem]) -> Self {
        let distinct = problems.iter().unique_by(|problem| &problem.subject);
        Self(distinct.flat_map(|problem| case.denials_behind(problem)).copied().collect())
    }

    /// Whether one of the refused requests would have made one of these missing things.
    pub fn refused_any(&self, case: &Case<'_>, missing: &[&Finding]) -> bool {
        let mut refused = missing.iter().flat_map(|finding| case.refused_writes(finding));
        refused.any(|denial| self.0.iter().any(|own| std::ptr::eq(*own, denial)))
    }

    pub fn summary(&self) -> Option<String> {
        let Denial { who, by, .. } = self.0.first()?;
        let requests = words::some(self.0.iter().map(|denial| request(denial)).unique(), NAMED);
        Some(match by {
            Refuser::Rbac => format!("RBAC does not let {who} {requests}"),
            Refuser::Authentication => format!("{who} could not authenticate to {requests}"),
            _ => format!("{by} refused to {requests}"),
        })
    }

    /// Who asked, and what they were told.
    pub fn evidence(&self) -> impl Iterator<Item = String> {
        // RBAC's answer only repeats the request.
        self.0.iter().filter(|denial| denial.by != Refuser::Rbac).take(NAMED).map(|denial| quote(denial))
    }

    pub fn advice(&self) -> Option<&'static str> {
        Some(match self.0.first()?.by {
            Refuser::Rbac => "restore the role or the binding that gave it this right",
            Refuser::PodSecurity => {
                "mend the pod's securityContext, or the namespace's pod-security.kubernetes.io/enforce label"
            }
            Refuser::Quota(_) => "raise the quota, or ask for less",
            Refuser::Policy(_) => {
                "change the object to suit the policy, or exempt it in the policy's binding"
            }
            Refuser::Escalation => {
                "give the writer the rights that it grants, or the `escalate` or `bind` verb"
            }
            Refuser::Authentication => {
                "renew that client's token or certificate; the apiserver's log has the reason"
            }
            Refuser::Apiserver => "correct what that write's error names, and run the installer again",
            _ => return None,
        })
    }
}

/// Adds to a row about missing objects the last refused write of one of them. A bring-up that stopped early
/// gets any write that was refused after its last step.
pub(super) fn add_failed_write(case: &Case<'_>, row: &Row<'_>, wording: &mut Wording<'_>) {
    let is_missing = |finding: &&Finding| {
        matches!(finding.change, Change::Missing | Change::Object(ObjectChange::Missing(None)))
    };
    let head = row.heads[0];
    let stopped_at = match head.change {
        Change::StoppedEarly { .. } => head.stage.map(|stage| case.aligned.due(stage).0),
        _ if is_missing(&head) => None,
        _ => return,
    };
    let writes = case.run.iter().flat_map(|run| &run.denials).filter(|denial| denial.is_write());
    let own = row.findings().filter(is_missing).flat_map(|missing| case.refused_writes(missing));
    let after_stop = writes.filter(|denial| stopped_at.is_some_and(|stop| denial.last >= stop));
    let Some(denial) = own.max_by_key(|it| it.last).or_else(|| after_stop.max_by_key(|it| it.last)) else {
        return;
    };
    let denials = Denials(vec![denial]);
    wording.summary.extend(denials.summary().map(|refusal| format!("; {refusal}")));
    wording.evidence.push(quote(denial));
    wording.advice = denials.advice().map(str::to_owned).or(wording.advice.take());
}

fn quote(denial: &Denial) -> String {
    let times = words::count(denial.count, "time");
    format!("{} asked {times} to {}: {}", denial.who, request(denial), denial.message)
}

fn request(Denial { verb, resource, namespace, names, .. }: &Denial) -> String {
    let place = namespace.as_ref().map(|namespace| format!(" in {namespace}")).unwrap_or_default();
    match (words::some(names, NAMED), resource.as_str()) {
        _ if names.is_empty() => format!("{verb} {resource}{place}"),
        (workloads, "pods") if verb == "create" => format!("{verb} pods for {workloads}{place}"),
        (names, _) => format!("{verb} {resource} {names}{place}"),
    }
}
