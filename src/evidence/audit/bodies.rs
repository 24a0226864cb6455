//! Parses the object in a request or an answer. Most writes are to a status, and repeat a spec that has
//! been parsed already, which for a CRD can be most of a megabyte.

use std::cell::{OnceCell, RefCell};
use std::sync::{Arc, LazyLock};

use hashbrown::HashMap;
use memchr::memmem::Finder;

use super::request::Request;
use crate::evidence::hash::hash;
use crate::evidence::objects::read::body::{AnyBody, Body, Spec};
use crate::model::ObjectKind;

const SPEC: &str = ",\"spec\":";
const STATUS: &str = ",\"status\":";
const MOST_REMEMBERED: usize = 512;

static MARKERS: LazyLock<[Finder<'static>; 2]> =
    LazyLock::new(|| ["},\"spec\":{", "},\"status\":{"].map(Finder::new));

thread_local! {
    /// By the hash of their text.
    static SPECS: RefCell<HashMap<u64, Arc<Spec>>> = RefCell::default();
}

/// The bodies of one request. Each is parsed when it is first asked for, and only once.
pub(super) struct Bodies<'a> {
    pub resource: ObjectKind,
    request: &'a Request<'a>,
    sent: OnceCell<Option<Box<Body>>>,
    returned: OnceCell<Option<Box<Body>>>,
}

impl<'a> Bodies<'a> {
    pub fn new(request: &'a Request<'a>) -> Self {
        let resource = ObjectKind::for_resource(request.target.group, request.target.resource);
        Self { resource, request, sent: OnceCell::new(), returned: OnceCell::new() }
    }

    pub fn sent(&self) -> Option<&Body> {
        self.sent.get_or_init(|| parse(&self.resource, self.request.sent).map(Box::new)).as_deref()
    }

    pub fn returned(&self) -> Option<&Body> {
        self.returned.get_or_init(|| parse(&self.resource, self.request.returned).map(Box::new)).as_deref()
    }
}

/// A JSON patch is a list, and AKS puts a string in place of a large object.
fn parse(kind: &ObjectKind, json: Option<&str>) -> Option<Body> {
    let json = json.filter(|json| json.starts_with('{'))?;
    if !kind.has_typed_body() {
        return serde_json::from_str::<AnyBody>(json).ok().map(Body::from);
    }
    around_spec(json).or_else(|| serde_json::from_str(json).ok())
}

/// The apiserver writes the metadata, the spec and the status in that order. If the marks are not those of
/// the object's own keys, one of the parts does not parse.
fn around_spec(json: &str) -> Option<Body> {
    let [spec, status] = &*MARKERS;
    let start = spec.find(json.as_bytes())? + 1;
    let end = start + status.find_iter(&json.as_bytes()[start..]).last()? + 1;
    let head: Body = serde_json::from_str(&[&json[..start], "}"].concat()).ok()?;
    let status = serde_json::from_str(json[end + STATUS.len()..].strip_suffix('}')?).ok()?;
    Some(Body { spec: remembered(&json[start + SPEC.len()..end])?, status, ..head })
}

fn remembered(json: &str) -> Option<Arc<Spec>> {
    SPECS.with_borrow_mut(|specs| {
        let key = hash(json);
        if let Some(spec) = specs.get(&key) {
            return Some(spec.clone());
        }
        if specs.len() == MOST_REMEMBERED {
            specs.clear();
        }
        let spec = serde_json::from_str(json).ok()?;
        Some(specs.entry(key).or_insert(spec).clone())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_give_what_the_whole_does() {
        let claim = r#""claims":[{"metadata":{},"spec":{"replicas":9},"status":{"replicas":9}}]"#;
        for (json, is_split) in [
            (r#"{"kind":"A","metadata":{},"spec":{"replicas":2},"status":{"replicas":1}}"#.to_owned(), true),
            (r#"{"kind":"B","metadata":{},"spec":{"replicas":2},"status":{"replicas":2}}"#.to_owned(), true),
            (
                format!(r#"{{"metadata":{{}},"spec":{{"replicas":2,{claim}}},"status":{{"replicas":1}}}}"#),
                true,
            ),
            (format!(r#"{{"metadata":{{}},"spec":{{"replicas":2,{claim}}}}}"#), false),
            (format!(r#"{{"spec":{{"replicas":2,{claim}}},"status":{{"replicas":1}}}}"#), false),
            (r#"{"metadata":{},"spec":{"replicas":2},"status":{},"kind":"C"}"#.to_owned(), false),
        ] {
            let whole = serde_json::from_str::<Body>(&json).ok();
            assert_eq!(format!("{:?}", parse(&ObjectKind::Deployment, Some(&json))), format!("{whole:?}"));
            assert_eq!(around_spec(&json).is_some(), is_split, "{json}");
        }
    }
}
