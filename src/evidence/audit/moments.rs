//! Adds a request to the moments of the object that it wrote.

use super::position::Position;
use super::request::{Request, shown};
use crate::evidence::moments::Moments;
use crate::evidence::objects::read::kinds::stored_id;
use crate::evidence::secrets::hide_secrets;
use crate::model::{Happening, ObjectKind, Write};

/// These are rewritten all the time, and tell nothing of a startup.
const LEFT_OUT: [&str; 5] = ["leases", "endpoints", "endpointslices", "replicasets", "controllerrevisions"];

pub(super) fn add_request(moments: &mut Moments, request: &Request<'_>, position: Position) {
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
    let id =
        stored_id(&ObjectKind::for_resource(target.group, target.resource), target.namespace, target.name);
    // The bodies of other kinds can be large, and the request says all that is needed of them.
    let has_moments = match id.kind {
        ObjectKind::Pod | ObjectKind::Node | ObjectKind::Job | ObjectKind::Event => write != Write::Delete,
        ObjectKind::Other(_) => {
            write == Write::Create || (write == Write::Status && id.kind.custom_group().is_some())
        }
        _ => id.name.is_empty(),
    };
    let body = request.returned.or(request.sent).filter(|_| has_moments);
    let id = body.and_then(|body| moments.read(&id, body, position)).unwrap_or(id);
    if id.kind != ObjectKind::Event && !id.name.is_empty() {
        moments.add(
            &id,
            Happening::Written { write, user: hide_secrets(&shown(request.user)).into() },
            position,
        );
    }
}
