//! Rows about objects that are not well.

use std::mem::discriminant;

use hashbrown::HashSet;
use itertools::Itertools;

use super::first_and_more;
use crate::compare::case::Case;
use crate::compare::rows::Row;
use crate::compare::wording::sentence::{Wording, kind_and_name};
use crate::model::{DeviationType, Finding, Health, Kind, ObjectChange, ObjectKind, Reason, words};

pub(super) fn unwell<'a>(case: &Case<'_>, heads: &[&'a Finding], health: &Health) -> Wording<'a> {
    // The summary gives one state and reason, so it speaks only of the objects that have them.
    let fault = |health: &Health| (discriminant(health), health.reason().map(|it| it.code().to_owned()));
    let (alike, others): (Vec<&Finding>, Vec<_>) = heads.iter().partition(|head| {
        head.object_change().and_then(ObjectChange::health).is_none_or(|own| fault(own) == fault(health))
    });
    let mut summary = summary(case, &alike, health);
    if !others.is_empty() {
        let is = if others.len() == 1 { "is" } else { "are" };
        summary += &format!("; {} {is} not well either", first_and_more(case, &others));
    }
    let wording = Wording::new(summary).advice(advice(heads[0], health)).covers(heads);
    match health {
        Health::Unready { ready, desired, .. } => wording.found(format!("{ready} of {desired} ready")),
        _ => wording,
    }
}

/// A change that has broken something is a fault, and its row says what it broke.
pub(super) fn with_effects<'a>(case: &Case<'_>, row: &Row<'a>, mut wording: Wording<'a>) -> Wording<'a> {
    let unwell = row.effects.iter().filter_map(|&it| Some((it, it.object_change()?.health()?)));
    // The object that was changed is the nearest to the cause.
    let changed: HashSet<_> = row.heads.iter().map(|head| &head.key).collect();
    let is_changed = |effect: &Finding| changed.contains(&effect.key);
    let Some((effect, health)) = unwell.min_by_key(|(it, health)| {
        (!is_changed(it), health.reason().is_none(), it.kind() == Some(Kind::Workload))
    }) else {
        return wording;
    };
    wording.summary = format!("{}; {}", wording.summary, summary(case, &[effect], health));
    if row.heads[0].field_change().is_some() {
        wording.kind = Some(DeviationType::Unready);
        wording.advice = Some(match advice(effect, health).filter(|_| is_changed(effect)) {
            Some(advice) => format!("undo the change, or {advice}"),
            None => "undo the change, or correct it".to_owned(),
        });
    }
    wording
}

fn summary(case: &Case<'_>, heads: &[&Finding], health: &Health) -> String {
    let (who, is) = (first_and_more(case, heads), if heads.len() == 1 { "is" } else { "are" });
    match health {
        Health::Unready { reason, .. } if heads[0].kind() == Some(Kind::Node) => nodes(case, heads, reason),
        Health::Unready { reason, .. } => format!("{who} {is} not ready{}", Reason::suffix(reason)),
        Health::Waiting { reason } => format!("{who} {is} not ready: {reason}"),
        Health::Restarting { .. } => format!("{who} {health}"),
        Health::Failed { reason: Some(reason) } if reason.code() == "Terminating" => {
            format!("{who} {is} stuck in deletion: {}", reason.message())
        }
        Health::Failed { reason } => format!("{who} failed{}", Reason::suffix(reason)),
        Health::Pending { status } => format!("{who} {is} still {status}"),
        Health::RolledBack { .. } | Health::Ready | Health::Idle => {
            format!("{} was {health}", kind_and_name(heads[0]))
        }
    }
}

fn nodes(case: &Case<'_>, heads: &[&Finding], reason: &Option<Reason>) -> String {
    let counts = heads.iter().filter_map(|head| match head.object_change()?.health()? {
        Health::Unready { ready, desired, .. } => Some(format!("{ready} of {desired} {}", head.subject())),
        _ => None,
    });
    let counts = words::and(counts.collect_vec());
    let detail = heads[0].object.as_ref().and_then(|id| case.object(id)?.detail.as_ref());
    match (reason, detail) {
        (Some(Reason::NodesDown(_)), Some(detail)) if heads.len() > 1 => {
            format!("only {counts} nodes are ready: {detail}")
        }
        (Some(down @ Reason::NodesDown(_)), Some(detail)) => {
            format!("only {counts} nodes are ready: {down}: {detail}")
        }
        (Some(fault @ Reason::Stated { .. }), _) => format!("only {counts} nodes are usable: {fault}"),
        _ => format!("only {counts} nodes are ready{}", Reason::suffix(reason)),
    }
}

fn advice(finding: &Finding, health: &Health) -> Option<&'static str> {
    let reason = match health {
        Health::RolledBack { .. } => return Some("`helm history` says why the upgrade was given up"),
        _ => health.reason()?,
    };
    let kind = &finding.object.as_ref()?.kind;
    Some(match reason.code() {
        _ if matches!(reason, Reason::NodesDown(_)) => {
            "look at the kubelet and the network plugin on that node"
        }
        "Terminating" => "repair or reinstall the controller that should clean up after it",
        _ if kind.custom_group().is_some() => return None,
        "ImagePullBackOff" | "ErrImagePull" | "InvalidImageName" => {
            "check that the image exists, and the nodes' access to its registry"
        }
        "CrashLoopBackOff" | "Error" => "read the container's log with `kubectl logs --previous`",
        "OOMKilled" => "raise the container's memory limit, or find out why it needs more",
        "CreateContainerConfigError" => "check that the Secrets and ConfigMaps that the pod names exist",
        "FailedMount" => "check that the volume's Secret, ConfigMap or storage driver is there",
        "FailedCreatePodSandBox" => "look at the network plugin and the container runtime on the pod's node",
        "Unhealthy" => "read the container's log to see why its probe fails",
        "Unschedulable" if reason.message().contains("PersistentVolumeClaim") => {
            "find out why its claim is not bound"
        }
        "Unschedulable" => "compare the pod's requests, selectors and tolerations with the nodes",
        "NotObserved" => "check that kube-controller-manager runs",
        "Tainted" => "find the controller that should remove that taint, or whoever added it",
        "Cordoned" => "if nothing is draining that node, run `kubectl uncordon`",
        "ServiceNotFound" => "install what serves this API, or delete the APIService if it was left behind",
        _ if *kind == ObjectKind::ApiService => {
            "check that its service has ready pods, and that the control plane can reach them"
        }
        _ if *kind == ObjectKind::Service => {
            "check that a load balancer controller runs, and has an address to give"
        }
        _ if kind.is("PersistentVolumeClaim") => {
            "check its storage class, and the log of that class's provisioner"
        }
        _ => return None,
    })
}
