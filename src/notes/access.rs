//! Which changes widen or narrow access: to the host, to a workload, or past an admission check.

use std::cmp::Ordering;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{Expect, Expected, Field, FieldPath, Kind, ObjectId, ObjectKind, ObjectSet};

/// What a change does to access.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Access {
    Wider,
    Narrower,
    /// The change affects access, but does not show by itself in which direction.
    Changed,
}

/// Boolean settings of a pod, each with the value that gives more access, and its default.
const SWITCHES: [(&str, bool, bool); 11] = [
    ("privileged", true, false),
    ("allowPrivilegeEscalation", true, true),
    ("readOnlyRootFilesystem", false, false),
    ("runAsNonRoot", false, false),
    ("hostNetwork", true, false),
    ("hostPID", true, false),
    ("hostIPC", true, false),
    ("hostProcess", true, false),
    ("hostUsers", true, true),
    ("shareProcessNamespace", true, false),
    ("automountServiceAccountToken", true, true),
];

const ROUTES: [&str; 6] = ["Gateway", "HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"];

impl Access {
    /// `None` for a setting that has nothing to do with access, or that only spells out its default.
    pub(super) fn for_setting(
        kind: &ObjectKind,
        path: &FieldPath,
        old: &Expect,
        new: &Expect,
    ) -> Option<Self> {
        let [before, after] = [old, new].map(|it| (*it != Expect::Absent).then(|| it.to_string()));
        // `rank` returns a higher number for a value that allows more.
        let by_rank =
            |rank: &dyn Fn(Option<&str>) -> u8| match rank(after.as_deref()).cmp(&rank(before.as_deref())) {
                _ if *new == Expect::Varies => Some(Self::Changed),
                Ordering::Greater => Some(Self::Wider),
                Ordering::Less => Some(Self::Narrower),
                Ordering::Equal => None,
            };
        let or_changed = |access: Option<Self>| access.or(Some(Self::Changed));
        // For a list whose members each allow something.
        let by_members = || match old.lost_and_gained(new).map(|members| members.is_empty()) {
            [true, false] => Self::Wider,
            [false, true] => Self::Narrower,
            _ if after.as_deref() == Some(ANYWHERE) => Self::Wider,
            _ if before.as_deref() == Some(ANYWHERE) => Self::Narrower,
            _ => Self::Changed,
        };
        let is_service = *kind == ObjectKind::Service;
        match path.steps().collect_vec()[..] {
            ["labels", "pod-security.kubernetes.io/enforce"] => by_rank(&|level| match level {
                Some("restricted") => 0,
                Some("baseline") => 1,
                None => 2,
                // The cluster's default level may be stricter than this.
                Some(_) => 3,
            }),
            ["labels", label] if label.starts_with("pod-security.kubernetes.io/") => Some(Self::Changed),
            ["labels", label] if label.starts_with("rbac.authorization.k8s.io/aggregate-to-") => {
                by_rank(&|value| u8::from(value == Some("true")))
            }
            ["labels" | "annotations" | "data", ..] | [.., "labels" | "annotations" | "env", _] => None,
            ["type"] if is_service => by_rank(&|name| match name {
                Some("LoadBalancer") => 2,
                Some("NodePort") => 1,
                _ => 0,
            }),
            ["externalIPs"] if is_service => Some(by_members()),
            ["loadBalancerSourceRanges"] if is_service => {
                by_rank(&|it| u8::from(it.is_none())).or(Some(by_members()))
            }
            ["rules", _, "host"] if kind.is("Ingress") => by_rank(&|host| u8::from(host.is_some())),
            ["tls", _, "secretName"] if kind.is("Ingress") => by_rank(&|secret| u8::from(secret.is_none())),
            ["ingress" | "egress", _] if kind.is("NetworkPolicy") => Some(by_members()),
            ["policyTypes"] if kind.is("NetworkPolicy") => Some(by_members().reversed()),
            ["aggregationRule", ..] => Some(Self::Changed),
            ["webhooks", _, "rules" | "namespaceSelector" | "objectSelector" | "matchConditions", ..] => {
                Some(Self::Changed)
            }
            _ if is_policy(kind) => Some(Self::Changed),
            [.., "capabilities", "add"] => Some(by_members()),
            [.., "capabilities", "drop"] if new.members().contains(&"ALL") => Some(Self::Narrower),
            [.., "capabilities", "drop"] if old.members().contains(&"ALL") => Some(Self::Wider),
            [.., "capabilities", "drop"] => Some(by_members().reversed()),
            [.., "runAsUser" | "runAsGroup"] => {
                or_changed(by_rank(&|id| id.map_or(1, |id| 2 * u8::from(id == "0"))))
            }
            [.., "seccompProfile" | "appArmorProfile", "type"] => {
                or_changed(by_rank(&|profile| profile.map_or(1, |it| 2 * u8::from(it == "Unconfined"))))
            }
            [.., "hostPath", "path"] | [.., "hostPort"] => or_changed(by_rank(&|it| u8::from(it.is_some()))),
            [.., "serviceAccountName"] => Some(Self::Changed),
            [.., last] => match SWITCHES.iter().find(|(name, ..)| *name == last) {
                Some(&(_, wider, default)) => {
                    by_rank(&|it| u8::from(it.map_or(default, |it| it == "true") == wider))
                }
                None => path.steps().contains(&"securityContext").then_some(Self::Changed),
            },
            [] => None,
        }
    }

    /// For an object that was added or removed as a whole. `without` is the side that lacks it.
    pub(super) fn for_object(
        id: &ObjectId,
        [without, with]: [&ObjectSet; 2],
        is_added: bool,
    ) -> Option<Self> {
        let when_added = match &id.kind {
            ObjectKind::Derived(Kind::Webhook) => Self::Narrower,
            kind if is_route(kind) => Self::Wider,
            kind if kind.is("NetworkPolicy") && !is_isolated(id, with.objects.get(id)?, without) => {
                Self::Narrower
            }
            kind if is_policy(kind) => Self::Changed,
            _ => return None,
        };
        Some(if is_added { when_added } else { when_added.reversed() })
    }

    fn reversed(self) -> Self {
        match self {
            Self::Wider => Self::Narrower,
            Self::Narrower => Self::Wider,
            Self::Changed => Self::Changed,
        }
    }
}

/// The peer of a network policy's rule that names none.
const ANYWHERE: &str = "anywhere";

fn is_policy(kind: &ObjectKind) -> bool {
    matches!(kind, ObjectKind::Other(name) if name.contains("NetworkPolicy") || name.contains("AdmissionPolicy"))
}

fn is_route(kind: &ObjectKind) -> bool {
    let ObjectKind::Other(name) = kind else { return false };
    kind.is("Ingress")
        || name.strip_suffix(".gateway.networking.k8s.io").is_some_and(|it| ROUTES.contains(&it))
}

/// Whether a network policy of `side` already selects all the pods that `policy` does. Policies add up, so
/// `policy` may then allow more traffic rather than less.
fn is_isolated(id: &ObjectId, policy: &Expected, side: &ObjectSet) -> bool {
    let neighbours = side.objects.range(ObjectId::new(id.kind.clone(), id.namespace(), "")..);
    neighbours.take_while(|(other, _)| other.kind == id.kind && other.namespace == id.namespace).any(
        |(_, other)| {
            let mut selector =
                other.fields.iter().filter(|(field, _)| field.to_string().starts_with("podSelector."));
            selector.all(|(field, value)| policy.fields.get(field) == Some(value))
        },
    )
}

/// The settings of a new workload or Service that give it more access than the defaults do.
pub(super) fn wider_than_default<'a>(
    id: &'a ObjectId,
    object: &'a Expected,
) -> impl Iterator<Item = (&'a Field, &'a Expect)> {
    let fields = object.fields.iter().filter(|_| !id.kind.is("NetworkPolicy") && !id.kind.is("Ingress"));
    fields.filter(|(field, value)| {
        matches!(field, Field::Setting(path)
            if Access::for_setting(&id.kind, path, &Expect::Absent, value) == Some(Access::Wider))
    })
}
