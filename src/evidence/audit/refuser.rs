//! What refused a request, and which object, as the response tells.

use super::request::{Request, RequestTarget};
use crate::evidence::secrets::hide_secrets;
use crate::model::{Refuser, words};

/// Every cluster has these races: a write to a namespace that is being deleted, and a kubelet that asks for a
/// pod just before the node authorizer has seen its binding.
const RACES: [&str; 2] = ["because it is being terminated", "no relationship found between node"];
/// The characters of a generated name.
const GENERATED: &str = "bcdfghjklmnpqrstvwxz2456789";
/// The apiserver cuts a `generateName` to this length, and then adds the suffix.
const LONGEST_PREFIX: usize = 58;
const SUFFIX: usize = 5;
const LONGEST_MESSAGE: usize = 400;

/// An object's name, or for a pod that of its workload. `name` may be a `generateName`.
pub(super) fn stable_name<'a>(target: &RequestTarget<'_>, name: &'a str) -> &'a str {
    if target.resource != "pods" {
        return name;
    }
    let is_generated = |text: &str| text.chars().all(|c| GENERATED.contains(c));
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let is_suffix = |text: &str| text.len() == SUFFIX && is_generated(text);
    // A ReplicaSet adds a hash to its Deployment's name, and a Job the scheduled time to its CronJob's.
    let without_hash = |owner: &'a str, shortest: usize| match owner.rsplit_once('-') {
        Some((workload, hash)) if hash.len() >= shortest && (is_generated(hash) || is_number(hash)) => {
            workload
        }
        _ => owner,
    };
    match (name.split_at_checked(LONGEST_PREFIX), name.rsplit_once('-')) {
        (Some((prefix, rest)), _) if !prefix.ends_with('-') && (is_suffix(rest) || rest.ends_with('-')) => {
            without_hash(prefix, 1)
        }
        // A `generateName` ends in a dash, so its suffix is empty and passes for an ordinal.
        (_, Some((owner, suffix))) if is_number(suffix) || is_suffix(suffix) => {
            without_hash(owner, SUFFIX + 1)
        }
        _ => name,
    }
}

pub(super) fn refuser(request: &Request<'_>) -> Option<Refuser> {
    // A failed authentication has no ResponseComplete stage.
    if request.code == 401 {
        return Some(Refuser::Authentication);
    }
    if !request.is_complete || request.succeeded() || request.user == "system:anonymous" {
        return None;
    }
    let message = request.message;
    let named =
        |before: &str, after: char| Some(message.split_once(before)?.1.split(after).next()?.to_owned());
    let by_name = (named("failed calling webhook \"", '"').map(Refuser::FailedWebhook))
        .or_else(|| named("admission webhook \"", '"').map(Refuser::Webhook))
        .or_else(|| named("ValidatingAdmissionPolicy '", '\'').map(Refuser::Policy))
        .or_else(|| named("exceeded quota: ", ',').or(named("failed quota: ", ':')).map(Refuser::Quota));
    // The authorizer says `User "x" cannot`. Older releases log no message, but do log the authorizer's decision.
    let is_past_authorizer =
        request.is_authorized || (message.contains("forbidden: ") && !message.contains("User \""));
    by_name.or_else(|| match request.code {
        403 if RACES.iter().any(|race| message.contains(race)) => None,
        403 if message.contains("violates PodSecurity") => Some(Refuser::PodSecurity),
        403 if message.contains("attempting to grant RBAC permissions") => Some(Refuser::Escalation),
        403 if request.is_write() && is_past_authorizer => Some(Refuser::Admission),
        403 => Some(Refuser::Rbac),
        500.. if request.is_write() && message.contains("etcdserver: ") => Some(Refuser::Etcd),
        404 if request.verb != "create" && !message.starts_with("namespaces \"") => None,
        400 | 404 | 405 | 413 | 415 | 422 | 500.. => {
            let RequestTarget { resource, subresource, .. } = request.target;
            let writes_object =
                matches!(request.verb, "create" | "update" | "patch") && subresource.is_empty();
            let is_installed = !matches!(resource, "events" | "leases") && !resource.ends_with("reviews");
            (writes_object && is_installed).then_some(Refuser::Apiserver)
        }
        _ => None,
    })
}

/// The name of the refused object. A generated one is only in the response, or in the request as a prefix.
pub(super) fn refused_name(request: &Request<'_>) -> String {
    let given = [request.target.name, request.refused].into_iter().find(|name| !name.is_empty());
    stable_name(&request.target, given.unwrap_or_else(|| request.generate_name())).to_owned()
}

/// The response's message, without what it may repeat of the object's data.
pub(super) fn quotable_message(request: &Request<'_>, by: &Refuser) -> String {
    let may_quote_data = !matches!(by, Refuser::Rbac | Refuser::Authentication | Refuser::Etcd)
        && matches!(request.target.resource, "secrets" | "configmaps");
    if may_quote_data || request.message.is_empty() {
        return format!("refused by {by} with status {}", request.code);
    }
    // Validation prints the invalid value, which can be a whole pod template, or a diff on further lines.
    let first_line = request.message.lines().next().unwrap_or_default();
    let message = match (by, first_line.split_once("Invalid value: ")) {
        (Refuser::Apiserver, Some((field, rest))) => {
            format!("{field}{}", rest.rsplit_once(": ").map_or("invalid value", |(_, reason)| reason))
        }
        (Refuser::Apiserver, None) => first_line.to_owned(),
        (Refuser::Escalation, _) => request.message.replace('\n', " "),
        _ => request.message.to_owned(),
    };
    words::beginning(&hide_secrets(&message), LONGEST_MESSAGE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pod_and_its_generate_name_give_the_same_workload_at_any_length() {
        let pods = RequestTarget { resource: "pods", ..RequestTarget::default() };
        for length in 1..=63 {
            let workload = "a".repeat(length);
            for prefix in [format!("{workload}-"), format!("{workload}-c857dd8f5-")] {
                let pod = format!("{}q6sm5", &prefix[..prefix.len().min(LONGEST_PREFIX)]);
                let expected = &workload[..length.min(LONGEST_PREFIX)];
                assert_eq!([stable_name(&pods, &pod), stable_name(&pods, &prefix)], [expected; 2], "{pod}");
            }
        }
        assert_eq!(stable_name(&pods, "backup-29310000-q6sm5"), "backup");
    }
}
