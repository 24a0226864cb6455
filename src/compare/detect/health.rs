//! `unready`: an object is not well at the end. This is judged against any baseline: what may be absent, or is
//! not listed, must still not be broken.

use hashbrown::HashMap;

use super::object_diff::object_finding;
use crate::compare::case::Case;
use crate::model::{
    Attribute, Expect, Expected, Finding, Health, InfoReason, Object, ObjectChange, RequiredHealth, Severity,
};

pub(super) fn unready(case: &Case<'_>) -> Vec<Finding> {
    let listed_as: HashMap<_, _> = case.objects.pairs.iter().map(|pair| (&pair.new, &pair.old)).collect();
    let judge = |object: &Object| {
        let listed = listed_as.get(&object.id).copied();
        let expected = listed.map(|id| &case.expected.objects[id]);
        let required = expected.and_then(Expected::required_health);
        let lost = expected.and_then(|expected| lost_condition(expected, object));
        let health = object.health.as_ref().filter(|health| !health.is_well()).or(lost.as_ref())?;
        let is_error = match health {
            // The release works, and only a baseline can say that it should be another one.
            Health::RolledBack { .. } => listed.is_some(),
            _ if health.has_few_restarts() => false,
            _ => required == Some(RequiredHealth::Ready) || lost.is_some() || !health.is_coming_up(),
        };
        let finding = Finding {
            severity: if is_error { Severity::Error } else { Severity::Warning },
            ..object_finding(
                case,
                listed.unwrap_or(&object.id),
                &object.id,
                ObjectChange::Health(health.clone()),
            )
        };
        // A Job and a release fail for good, while an operator tries again.
        let may_recover = !object.id.kind.is_derived()
            || !matches!(health, Health::Failed { .. } | Health::RolledBack { .. });
        Some(
            finding
                .info_if(required == Some(RequiredHealth::MayFail), InfoReason::Known)
                .pending(may_recover),
        )
    };
    case.run_objects().filter_map(judge).collect()
}

/// A good condition that held in every golden run must hold again.
fn lost_condition(expected: &Expected, object: &Object) -> Option<Health> {
    let Expect::Includes(learned) = expected.get(Attribute::Conditions)? else { return None };
    let conditions = object.conditions.as_ref()?;
    learned.iter().find_map(|it| conditions.why_lost(it)).map(|reason| Health::Waiting { reason })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::samples::Sample;
    use crate::model::{Kind, ObjectId, Place, Reason};

    /// The severity of this health for a workload that is listed as ready, listed plainly, listed as not
    /// ready, optional, and unlisted.
    fn severities(health: &Health) -> [Severity; 5] {
        let listed =
            |attributes| format!("objects: {{shop: {{workloads: {{shop/cart: {{{attributes}}}}}}}}}");
        let optional = "optional: {workloads: [shop/cart]}".to_owned();
        [listed("ready: true"), listed(""), listed("ready: false"), optional, String::new()].map(|yaml| {
            let mut cart = Object::new(ObjectId::parse(Kind::Workload, "shop/cart"), Place::default());
            cart.health = Some(health.clone());
            Sample::under(&yaml).changed(|run| run.objects = vec![cart]).detect(unready)[0].severity
        })
    }

    #[test]
    fn what_has_failed_is_an_error_unless_it_is_known() {
        use Severity::{Error, Info};
        let reason = Some(Reason::Stated { code: "CrashLoopBackOff".to_owned(), message: String::new() });
        for health in [Health::Unready { ready: 0, desired: 1, reason }, Health::Failed { reason: None }] {
            assert_eq!(severities(&health), [Error, Error, Info, Error, Error], "{health}");
        }
    }

    #[test]
    fn what_is_coming_up_or_rolled_back_is_an_error_if_the_baseline_says_otherwise() {
        use Severity::{Error, Info, Warning};
        let starting = Health::Unready { ready: 0, desired: 1, reason: None };
        assert_eq!(severities(&starting), [Error, Warning, Info, Warning, Warning]);
        assert_eq!(severities(&Health::RolledBack { from: None }), [Error, Error, Info, Warning, Warning]);
    }
}
