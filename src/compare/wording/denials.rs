//! What the audit log says of the requests behind a problem.

use itertools::Itertools;

use super::sentence::NAMED;
use crate::compare::case::Case;
use crate::model::{Denial, Finding, Problem, Refuser};
use crate::words;

/// The refusals that some problems stand for.
pub(super) struct Denials<'a>(Vec<&'a Denial>);

impl<'a> Denials<'a> {
    pub fn behind(case: &Case<'a>, problems: &[&Problem]) -> Self {
        let is_behind = |denial: &&Denial| problems.iter().any(|problem| problem.subject == denial.subject());
        Self(case.run.iter().flat_map(|run| &run.denials).filter(is_behind).collect())
    }

    /// Whether one of them was for one of these.
    pub fn prove(&self, gaps: &[&Finding]) -> bool {
        let refuses = |gap: &Finding, denial: &Denial| {
            gap.kind().is_some_and(|kind| denial.refuses(kind, gap.subject()))
        };
        gaps.iter().cartesian_product(&self.0).any(|(gap, denial)| refuses(gap, denial))
    }

    pub fn summary(&self) -> Option<String> {
        let Denial { who, by, .. } = self.0.first()?;
        let requests = words::some(self.0.iter().map(|denial| request(denial)).unique(), NAMED);
        Some(match by {
            Refuser::Rbac => format!("RBAC does not let {who} {requests}"),
            _ => format!("{by} refused to {requests}"),
        })
    }

    /// Who asked, and what they were told.
    pub fn evidence(&self) -> impl Iterator<Item = String> {
        // RBAC's answer only repeats the request.
        self.0.iter().filter(|denial| denial.by != Refuser::Rbac).take(NAMED).map(|denial| {
            let times = words::count(denial.count, "time");
            format!("{} asked {times} to {}: {}", denial.who, request(denial), denial.message)
        })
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
            _ => return None,
        })
    }
}

fn request(Denial { verb, resource, namespace, names, .. }: &Denial) -> String {
    let names = if names.is_empty() { String::new() } else { format!(" for {}", words::some(names, NAMED)) };
    let place = namespace.as_ref().map(|namespace| format!(" in {namespace}")).unwrap_or_default();
    format!("{verb} {resource}{names}{place}")
}
