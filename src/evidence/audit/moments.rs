//! Adds a request to the moments of the object that it wrote.

use super::bodies::Bodies;
use super::position::Position;
use super::request::{Request, shown};
use crate::evidence::moments::{FoundMoments, Moments};
use crate::evidence::objects::read::kinds::stored_id;
use crate::evidence::secrets::hide_secrets;
use crate::model::{Happening, ObjectKind, Write};

/// These are rewritten all the time, and tell nothing of a startup.
const LEFT_OUT: [&str; 5] = ["leases", "endpoints", "endpointslices", "replicasets", "controllerrevisions"];

pub(super) fn add_request(
    moments: &mut Moments,
    request: &Request<'_>,
    bodies: &Bodies<'_>,
    position: Position,
) {
    let target = &request.target;
    let write = match (request.verb, target.subresource) {
        ("create" | "update" | "patch", "") if request.code == 201 => Write::Create,
        ("update" | "patch", "" | "scale") => Write::Change,
        ("update" | "patch", "status") => Write::Status,
        ("delete", "") | ("create", "eviction") => Write::Delete,
        _ => return,
    };
    let is_left_out = LEFT_OUT.contains(&target.resource) || target.resource.ends_with("reviews");
    if is_left_out || !request.is_complete || !request.succeeded() {
        return;
    }
    let mut id = stored_id(&bodies.resource, target.namespace, target.name);
    // The bodies of other kinds can be large, and the request says all that is needed of them.
    let has_moments = match id.kind {
        ObjectKind::Pod | ObjectKind::Node | ObjectKind::Job | ObjectKind::Event => write != Write::Delete,
        ObjectKind::Other(_) => {
            write == Write::Create || (write == Write::Status && id.kind.custom_group().is_some())
        }
        _ => id.name.is_empty(),
    };
    if has_moments && let Some(body) = bodies.returned().or_else(|| bodies.sent()) {
        let found = FoundMoments::in_request(&id, body, position);
        if let Some(found) = found.as_ref().filter(|_| id.kind != ObjectKind::Event) {
            id = found.id.clone();
        }
        moments.extend(found);
    }
    if id.kind != ObjectKind::Event && !id.name.is_empty() {
        moments.add(
            id,
            Happening::Written { write, user: hide_secrets(&shown(request.user)).into() },
            position,
        );
    }
}
