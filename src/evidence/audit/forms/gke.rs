//! A Cloud Audit Logs entry, which is how GKE gives an event.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::{Str, Take, Unreadable, first};
use crate::evidence::audit::request::{Request, RequestTarget};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct LogEntry<'a> {
    proto_payload: Payload<'a>,
    timestamp: Str<'a>,
    labels: ResourceLabels,
    operation: Option<Operation>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ResourceLabels {
    #[serde(rename = "command.gke.io/dryRun")]
    dry_run: Option<IgnoredAny>,
    #[serde(rename = "authorization.k8s.io/decision")]
    decision: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Operation {
    first: bool,
    last: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct Payload<'a> {
    service_name: Str<'a>,
    method_name: Str<'a>,
    resource_name: Str<'a>,
    authentication_info: Caller<'a>,
    request_metadata: Caller<'a>,
    status: RpcStatus<'a>,
    request: Option<&'a RawValue>,
    response: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct Caller<'a> {
    principal_email: Str<'a>,
    caller_supplied_user_agent: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct RpcStatus<'a> {
    code: u16,
    message: Str<'a>,
}

pub(super) fn read(text: &str, take: Take<'_>) -> Result<(), Unreadable> {
    let LogEntry { proto_payload: payload, timestamp, labels, operation } = first(text)?;
    // The project's other services log in the same form.
    if &*payload.service_name != "k8s.io" {
        return Ok(());
    }
    let verb = payload.method_name.rsplit('.').next().unwrap_or_default();
    let target = match payload.resource_name.splitn(3, '/').collect::<Vec<_>>()[..] {
        ["core", _version, path] => RequestTarget::from_path("", path),
        [group, _version, path] => RequestTarget::from_path(group, path),
        _ => RequestTarget::default(),
    };
    // The entry's own message may be only a word.
    let answer = payload.response.filter(|_| payload.status.code != 0);
    let failure = answer
        .and_then(|answer| first::<RpcStatus<'_>>(answer.get()).ok())
        .filter(|it| !it.message.is_empty());
    take(&Request {
        time: timestamp.parse().ok(),
        is_complete: operation.is_none_or(|operation| operation.last || !operation.first),
        user: &payload.authentication_info.principal_email,
        agent: &payload.request_metadata.caller_supplied_user_agent,
        verb,
        target,
        uri: None,
        has_dry_run_label: labels.dry_run.is_some(),
        is_authorized: labels.decision == "allow",
        code: http_status(payload.status.code, verb),
        message: &failure.as_ref().unwrap_or(&payload.status).message,
        refused: "",
        sent: payload.request.map(RawValue::get),
        returned: payload.response.map(RawValue::get),
    });
    Ok(())
}

fn http_status(grpc: u16, verb: &str) -> u16 {
    match grpc {
        0 if verb == "create" => 201,
        0 => 200,
        3 => 400,
        5 => 404,
        6 | 10 => 409,
        7 => 403,
        8 => 429,
        16 => 401,
        _ => 500,
    }
}
