//! Reduces one item of a dump to what is kept of it. This needs no other item, so any thread can do it.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::read::body::{AnyBody, Body};
use super::read::helm::{self, Listed};
use super::read::kinds::stored_id;
use super::read::snapshot::{Snapshot, compact};
use super::record::CollectionRecord;
use crate::evidence::moments::FoundMoments;
use crate::input::Flaw;
use crate::kubernetes::Release;
use crate::model::{ObjectId, ObjectKind};

#[derive(Debug, Clone)]
pub(super) enum DumpItem {
    Object(ParsedObject),
    /// A pod that does not name its kind. There can be too many to keep their text until the list ends.
    UntypedPod(ParsedObject),
    /// The JSON of any other object that does not name its kind. The end of its list may name it.
    Untyped(String),
    /// A filter has put a list within a list, or on one line. `kind` is the kind of item that the list names.
    List {
        items: Vec<DumpItem>,
        kind: Option<ObjectKind>,
    },
    Record(CollectionRecord),
    ServerVersion(String),
    /// A manifest, or anything else that is no state of a cluster.
    Other,
}

#[derive(Debug, Clone)]
pub(super) struct ParsedObject {
    pub id: ObjectId,
    /// `None` for an event that is no warning.
    pub snapshot: Option<Arc<Snapshot>>,
    pub moments: Option<FoundMoments>,
}

#[derive(Deserialize)]
struct NestedList<'a> {
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

impl DumpItem {
    /// `listed_kind` is the kind that its list gives it, if the item names none.
    pub fn parse(json: &str, listed_kind: Option<&ObjectKind>, line: u64) -> Result<Self, Flaw> {
        let (body, type_mismatch) = match Flaw::parse_json::<Body>(json) {
            Ok(body) => (body, None),
            Err(flaw) => (Flaw::parse_json::<AnyBody>(json)?.into(), Some(flaw)),
        };
        if body.kind.ends_with("List") && body.metadata.name.is_empty() {
            let NestedList { items } = Flaw::parse_json(json)?;
            let items = items.iter().flatten().map(|item| Self::parse(item.get(), None, line));
            let kind = ObjectKind::listed_in(&body.api_version, &body.kind);
            return Ok(Self::List { items: items.collect::<Result<_, _>>()?, kind });
        }
        if body.api_version == CollectionRecord::API_VERSION {
            return Flaw::parse_json(json).map(Self::Record);
        }
        if !body.metadata.is_stored() {
            return if body.kind.is_empty() { Self::parse_tool_output(json) } else { Ok(Self::Other) };
        }
        if body.metadata.name.is_empty() {
            return Ok(Self::Other);
        }
        let own_kind = (!body.kind.is_empty()).then(|| ObjectKind::new(&body.api_version, &body.kind));
        match (own_kind.as_ref().or(listed_kind), type_mismatch) {
            (Some(kind), Some(flaw)) if kind.has_typed_body() => Err(flaw),
            (Some(kind), _) => Ok(Self::Object(ParsedObject::new(kind, &body, json, line))),
            (None, _) if body.spec.containers.is_empty() => Ok(Self::Untyped(compact(json).into())),
            (None, _) => Ok(Self::UntypedPod(ParsedObject::new(&ObjectKind::Pod, &body, json, line))),
        }
    }

    /// A row of `helm list`, or the server's version.
    fn parse_tool_output(json: &str) -> Result<Self, Flaw> {
        if let Some(release) = Listed::from_json(json)? {
            let name = format!("{}{}.v{}", helm::REVISION, release.name, release.revision);
            let id = ObjectId::new(ObjectKind::HelmRevision, &release.namespace, &name);
            let snapshot = Some(Snapshot::from_helm_list(release).into());
            return Ok(Self::Object(ParsedObject { id, snapshot, moments: None }));
        }
        let document = Flaw::parse_json(json)?;
        Ok(server_version(&document).map_or(Self::Other, |version| Self::ServerVersion(version.to_owned())))
    }
}

impl ParsedObject {
    fn new(kind: &ObjectKind, body: &Body, json: &str, line: u64) -> Self {
        let mut id = stored_id(kind, &body.metadata.namespace, &body.metadata.name);
        // A Secret of another type only has a name like that of a Helm revision.
        if *kind == ObjectKind::Secret && !matches!(body.r#type.as_str(), "" | helm::SECRET_TYPE) {
            id.kind = ObjectKind::Secret;
        }
        let snapshot = Snapshot::new(&id.kind, body, Some(json)).map(Arc::new);
        Self { moments: FoundMoments::in_dumped(&id, body, line), id, snapshot }
    }
}

/// The version in the output of `kubectl version` or of `/version`, or in a bundle's own record of it.
fn server_version(document: &Json) -> Option<&str> {
    let places = ["/serverVersion/gitVersion", "/gitVersion", "/info/gitVersion", "/kubernetesversion"];
    let version = places.iter().find_map(|place| document.pointer(place)?.as_str())?;
    let is_plain = version.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".+-_".contains(&byte));
    (is_plain && Release::parse(version)?.major == 1).then_some(version)
}
