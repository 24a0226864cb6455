//! What refused a request, and which object, as its answer tells.

use super::request::{Request, Target};
use crate::evidence::objects::read::body::AnyBody;
use crate::model::Refuser;

/// Races that every cluster has: with a namespace's end, and a kubelet with its pod's binding.
const RACES: [&str; 2] = ["because it is being terminated", "no relationship found between node"];
/// The characters of a generated name.
const GENERATED: &str = "bcdfghjklmnpqrstvwxz2456789";

/// An object's name, or for a pod that of its workload.
pub(super) fn stable_name<'a>(target: &Target<'_>, name: &'a str) -> &'a str {
    let is_generated = |suffix: &str| suffix.chars().all(|c| GENERATED.contains(c));
    let is_ordinal = |suffix: &str| suffix.bytes().all(|byte| byte.is_ascii_digit());
    match name.rsplit_once('-').filter(|_| target.resource == "pods") {
        // Of a prefix, the suffix is empty, which passes for an ordinal.
        Some((owner, suffix)) if is_ordinal(suffix) || (suffix.len() == 5 && is_generated(suffix)) => owner
            .rsplit_once('-')
            .filter(|(_, hash)| hash.len() > 5 && is_generated(hash))
            .map_or(owner, |(deployment, _)| deployment),
        _ => name,
    }
}

pub(super) fn refuser(request: &Request<'_>) -> Option<Refuser> {
    let message = request.message;
    let named =
        |before: &str, after: char| Some(message.split_once(before)?.1.split(after).next()?.to_owned());
    let by_name = (named("failed calling webhook \"", '"').map(Refuser::FailedWebhook))
        .or_else(|| named("admission webhook \"", '"').map(Refuser::Webhook))
        .or_else(|| named("ValidatingAdmissionPolicy '", '\'').map(Refuser::Policy))
        .or_else(|| named("exceeded quota: ", ',').or(named("failed quota: ", ':')).map(Refuser::Quota));
    // Admission gives a reason, and the authorizer names the user.
    let is_admissions = message.contains("forbidden: ") && !message.to_lowercase().contains("user \"");
    by_name.or_else(|| match request.code {
        403 if RACES.iter().any(|race| message.contains(race)) => None,
        403 if message.contains("violates PodSecurity") => Some(Refuser::PodSecurity),
        403 if request.is_write() && is_admissions => Some(Refuser::Admission),
        403 => Some(Refuser::Rbac),
        500.. if request.is_write() && message.contains("etcdserver: ") => Some(Refuser::Etcd),
        _ => None,
    })
}

/// The name of what admission refused. A generated one is only in the answer, or in the body as a prefix.
pub(super) fn refused_name(request: &Request<'_>) -> String {
    let given = [request.target.name, request.refused].into_iter().find(|name| !name.is_empty());
    let name = given
        .map(str::to_owned)
        .or_else(|| Some(serde_json::from_str::<AnyBody>(request.sent?).ok()?.metadata.generate_name));
    stable_name(&request.target, &name.unwrap_or_default()).to_owned()
}
