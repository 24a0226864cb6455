//! An `audit.k8s.io` Event.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Str, Take, Unreadable, in_order};
use crate::evidence::audit::request::{Request, RequestTarget};
use crate::input::AUDIT_EVENT;

/// The fields before these say who did what, and how it went.
const BODIES: [&str; 2] = [",\"requestObject\":", ",\"responseObject\":"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct AuditEvent<'a> {
    stage: Str<'a>,
    #[serde(rename = "requestURI")]
    uri: Str<'a>,
    verb: Str<'a>,
    user: User<'a>,
    impersonated_user: Option<User<'a>>,
    user_agent: Str<'a>,
    object_ref: Option<ObjectReference<'a>>,
    response_status: Option<ResponseStatus<'a>>,
    request_object: Option<&'a RawValue>,
    response_object: Option<&'a RawValue>,
    stage_timestamp: Str<'a>,
    annotations: Option<Annotations<'a>>,
    /// The only time before 1.9.
    timestamp: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Annotations<'a> {
    #[serde(rename = "authorization.k8s.io/decision")]
    decision: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct User<'a> {
    username: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct ObjectReference<'a> {
    api_group: Str<'a>,
    resource: Str<'a>,
    subresource: Str<'a>,
    namespace: Str<'a>,
    name: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct ResponseStatus<'a> {
    code: u16,
    message: Str<'a>,
    details: Option<Details<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Details<'a> {
    name: Str<'a>,
}

pub(super) fn read(text: &str, take: Take<'_>) -> Result<(), Unreadable> {
    if let Some(request) = in_order::read(text) {
        take(&request);
        return Ok(());
    }
    let mut rest = text;
    // Several events are on one line if line ends were lost, or if a process died in mid-line.
    loop {
        let mut events = serde_json::Deserializer::from_str(rest).into_iter::<AuditEvent<'_>>();
        let end = match events.next() {
            Some(Ok(event)) => {
                event.pass_to(take);
                events.byte_offset()
            }
            _ => {
                let end =
                    rest.get(1..).and_then(|after| after.find(AUDIT_EVENT)).map_or(rest.len(), |at| at + 1);
                read_truncated(&rest[..end], take)?;
                end
            }
        };
        let Some(next) = rest[end..].find(AUDIT_EVENT) else { return Ok(()) };
        rest = &rest[end + next..];
    }
}

/// Collectors cut long lines, which is within their bodies.
fn read_truncated(text: &str, take: Take<'_>) -> Result<(), Unreadable> {
    let end = BODIES.iter().find_map(|key| text.find(key)).ok_or(Unreadable)?;
    let head = [&text[..end], "}"].concat();
    serde_json::from_str::<AuditEvent<'_>>(&head).map(|event| event.pass_to(take)).map_err(|_| Unreadable)
}

impl AuditEvent<'_> {
    fn pass_to(&self, take: Take<'_>) {
        let old_time = || self.timestamp?.get().trim_matches('"').parse().ok();
        let target = self.object_ref.as_ref().map(|it| RequestTarget {
            group: &it.api_group,
            resource: &it.resource,
            subresource: &it.subresource,
            namespace: &it.namespace,
            name: &it.name,
        });
        let status = self.response_status.as_ref();
        take(&Request {
            time: self.stage_timestamp.parse().ok().or_else(old_time),
            is_complete: &*self.stage == "ResponseComplete",
            user: &self.impersonated_user.as_ref().unwrap_or(&self.user).username,
            agent: &self.user_agent,
            verb: &self.verb,
            target: target.unwrap_or_default(),
            uri: Some(&self.uri),
            has_dry_run_label: false,
            is_authorized: self.annotations.as_ref().is_some_and(|it| &*it.decision == "allow"),
            code: status.map_or(0, |status| status.code),
            message: status.map_or("", |status| &status.message),
            refused: status.and_then(|status| status.details.as_ref()).map_or("", |details| &details.name),
            sent: self.request_object.map(RawValue::get),
            returned: self.response_object.map(RawValue::get),
        });
    }
}
