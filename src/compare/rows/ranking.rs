//! The table of causes: for each kind of finding, the rules that may explain it, the most specific first.

use super::FindingId;
use super::candidates::Candidates;
use super::rules::*;
use crate::model::{
    Attribute, Change, Finding, Health, InfoReason, Kind, ObjectChange, Reason, Topic, WhyNotChecked,
};

/// Finds the cause of a finding among the candidates.
type CauseRule = fn(&Candidates<'_, '_>, &Finding) -> Option<FindingId>;

pub(super) fn rules_for(finding: &Finding) -> &'static [CauseRule] {
    match (&finding.change, finding.kind()) {
        _ if finding.info_reason == Some(InfoReason::Placeholder) => &[another_of_its_settings_changed],
        // What is waived keeps a row of its own, which gives the waiver's reason.
        _ if finding.waiver.is_some() => &[],
        (Change::Object(change), Some(kind)) => rules_for_object(change, kind),

        (Change::Missing, Some(Kind::Resource)) => &[
            log_is_incomplete,
            its_api_group_is_gone,
            its_crd_is_gone,
            its_component_is_denied,
            its_component_does_not_run,
            its_stage_is_incomplete,
            stopped_by_its_stage,
            log_ends_too_soon,
            its_api_group_has_other_crds,
            writes_failed_later,
            // An add-on may first write its resources several stages after it is installed.
            stopped_early,
            any_writer_is_gone,
        ],
        (Change::Missing, Some(Kind::Service)) => &[
            log_is_incomplete,
            service_range_was_full,
            its_write_was_refused,
            its_component_is_denied,
            writes_failed_in_its_stage,
            stopped_by_its_stage,
        ],
        (Change::Missing, Some(Kind::Crd | Kind::Aggregated)) => &[
            log_is_incomplete,
            its_write_was_refused,
            its_component_is_denied,
            writes_failed_in_its_stage,
            stopped_by_its_stage,
        ],
        (Change::Missing, _) => &[log_is_incomplete],
        (Change::Unexpected, Some(Kind::Resource)) => &[its_api_group_is_new],
        (Change::Unexpected, Some(Kind::Api | Kind::Admission)) => &[members_disagree],
        (Change::Count { usual, found, .. }, _) if *found < usual.min => &[
            its_api_group_has_other_versions,
            its_stage_was_interrupted,
            stopped_by_its_stage,
            log_ends_too_soon,
        ],
        (Change::Count { .. }, _) => &[its_api_group_has_other_versions],

        (Change::ByDefault { .. }, _) => &[kubernetes_upgraded],
        (Change::Moved { .. }, _) => &[minor_release_changed],
        // A release logs a warning for each gate that it has made GA.
        (Change::Replaced { .. }, _) if finding.key.topic == Topic::Gates => &[kubernetes_upgraded],
        (Change::Replaced { .. }, _) if finding.key.topic == Topic::Address => &[service_range_changed],

        (Change::NotChecked(it), _) if it.why == WhyNotChecked::ExistingCluster => &[apiserver_crash_looped],
        (Change::NotRestarted { .. }, _) => &[stopped_early],
        (Change::StoppedEarly { .. }, _) => &[writes_failed_in_its_stage],
        (Change::Problem(_), _) => {
            &[outage_with_this_reason, outage_with_a_like_reason, outage_if_fatal, underlying_problem]
        }

        (Change::Order { .. }, _) => &[overtaken_stage_was_slow],
        (Change::Slow { .. }, _) => &[apiserver_was_down, later_deadline_was_missed, whole_bring_up_was_slow],
        (Change::Overdue { .. }, _) => &[awaited_thing_is_missing],
        _ => &[],
    }
}

fn rules_for_object(change: &ObjectChange, kind: Kind) -> &'static [CauseRule] {
    use Attribute::{Images, Kubelet, Schema, Stored, Versions};
    match (change, kind) {
        (_, Kind::Flag) => &[log_shows_the_flag],
        (ObjectChange::Missing(_), Kind::Node) => &[],
        (ObjectChange::Missing(None), _) => &[
            its_write_was_refused,
            its_component_is_denied,
            its_component_is_not_installed,
            // An object has no stage, so it may belong to any that the stop left out.
            stopped_early,
            it_led_to_a_denial,
            kubernetes_changed_its_own_object,
        ],
        (ObjectChange::Missing(Some(_)), _) => &[it_led_to_a_denial, kubernetes_changed_its_own_object],
        (ObjectChange::Unexpected, _) => {
            &[its_component_is_new, it_led_to_a_denial, kubernetes_changed_its_own_object]
        }
        (ObjectChange::Idle, _) => &[its_nodes_are_gone],
        (ObjectChange::Health(Health::Unready { reason: Some(Reason::NodesDown(_)), .. }), _) => &[],
        (ObjectChange::Health(_), Kind::Workload) => &[its_write_was_refused, its_component_is_denied],
        (ObjectChange::Health(_), _) => &[],
        (ObjectChange::Field(change), _) => match change.field.attribute() {
            Some(Images | Kubelet) => &[version_of_kubernetes_changed],
            Some(Versions | Stored | Schema) => &[its_api_group_has_other_versions],
            Some(_) => &[its_release_was_rolled_back],
            None => &[it_led_to_a_denial, kubernetes_changed_its_own_object],
        },
    }
}
