//! The text of `--audit-log-format=legacy`. It has no bodies, and does not name what a POST makes.

use super::{Take, Unreadable};
use crate::evidence::audit::request::{Request, RequestTarget};

pub(super) fn read(text: &str, take: Take<'_>) -> Result<(), Unreadable> {
    let (time, pairs) = text.split_once(" AUDIT:").ok_or(Unreadable)?;
    // A quote within a value has a backslash before it, so it cannot pass for a key's.
    let value = |key: &str| Some(pairs.split_once(&format!(" {key}=\""))?.1.split_once('"')?.0);
    let (uri, response) = value("uri").zip(value("response")).ok_or(Unreadable)?;
    let path = uri.split('?').next().unwrap_or(uri);
    take(&Request {
        time: time.rsplit(' ').next().and_then(|time| time.parse().ok()),
        is_complete: value("stage") == Some("ResponseComplete"),
        user: value("as").filter(|user| !user.starts_with('<')).or(value("user")).unwrap_or_default(),
        agent: value("user-agent").unwrap_or_default(),
        verb: value("method").unwrap_or_default(),
        target: target(path).unwrap_or_default(),
        uri: Some(uri),
        code: response.parse().unwrap_or(0),
        ..Request::default()
    });
    Ok(())
}

fn target(path: &str) -> Option<RequestTarget<'_>> {
    let (group, versioned) = match path.strip_prefix("/api/") {
        Some(versioned) => ("", versioned),
        None => path.strip_prefix("/apis/")?.split_once('/')?,
    };
    Some(RequestTarget::from_path(group, versioned.split_once('/')?.1))
}
