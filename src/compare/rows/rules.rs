//! The possible causes of a finding. Each rule is named for the cause that it looks for, and `ranking` says
//! which rules are tried for which finding.

use std::time::Duration;

use super::candidates::{Candidates, ComponentState};
use super::{FindingId, denied_by, problems};
use crate::kubernetes::{self, Image};
use crate::model::{
    Attribute, Change, Diagnosis, Finding, Health, KUBERNETES, Key, Kind, Problem, ProblemKind, Recovery,
    Wait, WorkloadType,
};

pub(super) fn log_is_incomplete(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    let kind = effect.kind()?;
    all.general(|it| it.not_checked().is_some_and(|it| it.why.hides(kind)))
}

/// After the first crash, the apiserver finds etcd no longer empty.
pub(super) fn apiserver_crash_looped(all: &Candidates<'_, '_>, _: &Finding) -> Option<FindingId> {
    all.general(|it| it.outage().is_some_and(|outage| outage.recovery == Recovery::CrashLoop))
}

pub(super) fn kubernetes_upgraded(all: &Candidates<'_, '_>, _: &Finding) -> Option<FindingId> {
    all.general(|it| it.kind() == Some(Kind::Version) && matches!(it.change, Change::Replaced { .. }))
}

pub(super) fn minor_release_changed(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    kubernetes_upgraded(all, effect).filter(|_| all.case.other_minor_release().is_some())
}

pub(super) fn service_range_changed(all: &Candidates<'_, '_>, _: &Finding) -> Option<FindingId> {
    all.general(|it| it.kind() == Some(Kind::ServiceCidr))
}

pub(super) fn members_disagree(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    all.general(|it| matches!(it.change, Change::Disagreed { .. }) && it.key == effect.key)
}

pub(super) fn stopped_early(all: &Candidates<'_, '_>, _: &Finding) -> Option<FindingId> {
    all.general(|it| matches!(it.change, Change::StoppedEarly { .. }))
}

pub(super) fn stopped_by_its_stage(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    let stage = effect.stage?;
    all.general(|it| matches!(it.change, Change::StoppedEarly { reached } if reached <= stage))
}

pub(super) fn writes_failed_in_its_stage(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    let (from, to) = all.case.aligned.due(effect.stage?);
    all.interruptions.within(from, to)
}

pub(super) fn writes_failed_later(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    let (from, _) = all.case.aligned.due(effect.stage?);
    all.interruptions.within(from, Duration::MAX)
}

pub(super) fn its_stage_is_incomplete(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    all.missing_in_stage[effect.stage?]
}

pub(super) fn its_stage_was_interrupted(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    its_stage_is_incomplete(all, effect).and_then(|_| writes_failed_in_its_stage(all, effect))
}

/// The log ends in or just after the effect's stage. The cause is what was still due then.
pub(super) fn log_ends_too_soon(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    let stage = effect.stage?;
    if all.case.aligned.spans[stage + 1..].iter().any(Option::is_some) {
        return None;
    }
    let mut later = stage..all.missing_in_stage.len();
    later.find_map(|next| all.missing_in_stage[next].filter(|_| all.case.ends_before(next)))
}

pub(super) fn service_range_was_full(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    let (_, until) = all.case.aligned.due(effect.stage?);
    all.problem(|problem| problem.diagnosis == Some(Diagnosis::RangeFull) && problem.at <= until)
}

pub(super) fn its_api_group_is_gone(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    all.in_api_group(effect, |it| {
        matches!(it, Change::Missing | Change::ByDefault { is_added: false } | Change::Renamed { .. })
    })
}

pub(super) fn its_api_group_is_new(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    all.in_api_group(effect, |it| {
        matches!(it, Change::Unexpected | Change::ByDefault { is_added: true } | Change::Renamed { .. })
    })
}

pub(super) fn its_api_group_has_other_versions(
    all: &Candidates<'_, '_>,
    effect: &Finding,
) -> Option<FindingId> {
    all.in_api_group(effect, |it| matches!(it, Change::Missing | Change::Unexpected | Change::Renamed { .. }))
}

pub(super) fn its_api_group_has_other_crds(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    all.in_api_group(effect, |it| matches!(it, Change::Count { .. }))
}

pub(super) fn its_crd_is_gone(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    all.missing_or_unwell.get(&Key::for_kind(Kind::Definition, effect.subject())).copied()
}

/// Any lost add-on, API or plugin, or the old release, may have been the one to write a built-in kind.
pub(super) fn any_writer_is_gone(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    if !kubernetes::is_built_in(kubernetes::resource_group(effect.subject())) {
        return None;
    }
    let add_on = all.missing_in_stage.iter().flatten().copied().next();
    [add_on, all.missing_api_or_plugin, all.missing_workload, kubernetes_upgraded(all, effect)]
        .into_iter()
        .flatten()
        .next()
}

pub(super) fn its_write_was_refused(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    all.reporting(all.case.refused_writes(effect))
}

pub(super) fn its_component_is_denied(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    all.in_component(effect, ComponentState::Denied)
}

pub(super) fn its_component_is_not_installed(
    all: &Candidates<'_, '_>,
    effect: &Finding,
) -> Option<FindingId> {
    all.in_component(effect, ComponentState::NotInstalled)
}

pub(super) fn its_component_is_new(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    all.in_component(effect, ComponentState::Added)
}

pub(super) fn its_component_does_not_run(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    all.in_component(effect, ComponentState::LacksWorkload)
        .or_else(|| all.in_component(effect, ComponentState::Unready))
}

pub(super) fn its_nodes_are_gone(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    let workload = all.case.object(effect.object.as_ref()?)?;
    all.missing_nodes.filter(|_| workload.workload_type() == Some(WorkloadType::DaemonSet))
}

/// What a flag did, such as to load a plugin, says more than the flag itself.
pub(super) fn log_shows_the_flag(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    let kind = match &*effect.object.as_ref()?.name {
        "--enable-admission-plugins" | "--disable-admission-plugins" => Kind::Admission,
        "--runtime-config" => Kind::Api,
        "--service-cluster-ip-range" => Kind::ServiceCidr,
        _ => return None,
    };
    all.by_kind.get(&kind).copied()
}

/// For a kubelet, and for an image that has the apiserver's version.
pub(super) fn version_of_kubernetes_changed(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    let (change, version) = (effect.field_change()?, all.case.found.version?);
    let has_that_version = change.is_about(Attribute::Kubelet)
        || change.new.members().any(|image| Image::parse(image).short_version() == version);
    all.by_kind.get(&Kind::Version).copied().filter(|_| has_that_version)
}

pub(super) fn its_release_was_rolled_back(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    let health = all.case.object(effect.object.as_ref()?)?.health.as_ref()?;
    all.missing_or_unwell.get(&effect.key).copied().filter(|_| matches!(health, Health::RolledBack { .. }))
}

pub(super) fn another_of_its_settings_changed(
    all: &Candidates<'_, '_>,
    effect: &Finding,
) -> Option<FindingId> {
    all.changed_setting.get(effect.object.as_ref()?).copied()
}

/// A changed role or quota is listed under the denial that it led to, since the denial is what went wrong.
pub(super) fn it_led_to_a_denial(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    if all.denials.is_empty() {
        return None;
    }
    all.reporting(denied_by::change(all.case, effect).into_iter())
}

/// Another minor release has other default roles and flow schemas.
pub(super) fn kubernetes_changed_its_own_object(
    all: &Candidates<'_, '_>,
    effect: &Finding,
) -> Option<FindingId> {
    let id = effect.object.as_ref().filter(|id| !id.kind.is_derived())?;
    let is_labelled = all.case.object(id).is_some_and(|it| it.labels.part_of.as_deref() == Some(KUBERNETES));
    let is_listed = all.case.expected.objects.get(id).is_some_and(|it| it.component == KUBERNETES);
    let is_other_minor = all.case.minor_release_changes().next().is_some();
    kubernetes_upgraded(all, effect).filter(|_| is_other_minor && (is_labelled || is_listed))
}

pub(super) fn outage_with_this_reason(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    let problem = effect.problem()?;
    outage_with_reason(all, |reason| reason == problem)
}

pub(super) fn outage_with_a_like_reason(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    let problem = effect.problem()?;
    outage_with_reason(all, |reason| {
        let has_same_subject = (reason.kind, &reason.subject) == (problem.kind, &problem.subject);
        let has_same_class = reason.class == problem.class || problem.kind == ProblemKind::Etcd;
        let has_same_callee = reason.callee.is_some() && reason.callee == problem.callee;
        (has_same_subject && has_same_class) || has_same_callee
    })
}

pub(super) fn outage_if_fatal(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    let is_fatal = effect.problem()?.kind == ProblemKind::Fatal;
    outage_with_reason(all, |_| is_fatal)
}

pub(super) fn underlying_problem(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    let problem = effect.problem()?;
    all.problem(|cause| problems::follows_from(problem, cause))
}

pub(super) fn overtaken_stage_was_slow(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    let Change::Order { passed, is_early, .. } = &effect.change else { return None };
    let overtaken = if *is_early { passed.first().copied() } else { effect.stage };
    all.general(|it| matches!(it.change, Change::Slow { .. }) && it.stage == overtaken)
}

pub(super) fn apiserver_was_down(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    let Change::Slow { from, took, .. } = effect.change else { return None };
    all.general(
        |it| matches!(&it.change, Change::Restart(outage) if outage.from <= from + took && from <= outage.to),
    )
}

/// A delay is listed under the deadline that it broke, since the deadline is what a person asked for.
pub(super) fn later_deadline_was_missed(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    let Change::Slow { from, took, .. } = effect.change else { return None };
    all.general(|it| matches!(it.change, Change::Late { .. }) && it.at >= Some(from + took))
}

pub(super) fn whole_bring_up_was_slow(all: &Candidates<'_, '_>, _: &Finding) -> Option<FindingId> {
    all.general(|it| matches!(it.change, Change::Slow { wait: Wait::Whole, .. }))
}

pub(super) fn awaited_thing_is_missing(all: &Candidates<'_, '_>, effect: &Finding) -> Option<FindingId> {
    let Change::Overdue { awaited, .. } = &effect.change else { return None };
    all.findings.iter().position(|it| it.key == *awaited)
}

fn outage_with_reason(all: &Candidates<'_, '_>, is_such: impl Fn(&Problem) -> bool) -> Option<FindingId> {
    all.general(|it| it.outage().is_some_and(|outage| outage.reasons.iter().any(&is_such)))
}
