//! Finds the moments in one object, status patch or event.

use jiff::Timestamp;

use super::ObjectMoments;
use crate::evidence::audit::position::Position;
use crate::evidence::objects::read::body::{Body, Condition, ContainerStatus, Reference};
use crate::evidence::objects::read::kinds::stored_id;
use crate::evidence::secrets::hide_secrets;
use crate::model::{Happening, ObjectId, ObjectKind, words};

const LONGEST_MESSAGE: usize = 200;
const POD_CONDITIONS: [&str; 3] = ["PodScheduled", "Initialized", "Ready"];

/// What one body tells of one object. An event tells of the object that it is about.
#[derive(Debug, Clone)]
pub(crate) struct FoundMoments {
    /// It has a resource in place of a kind, as a request does.
    pub id: ObjectId,
    /// A patch does not tell the kind.
    pub(super) kind: Option<ObjectKind>,
    pub(super) moments: ObjectMoments,
}

impl FoundMoments {
    pub fn in_dumped(id: &ObjectId, body: &Body, line: u64) -> Option<Self> {
        let resource = ObjectId { kind: id.kind.likely_resource(), ..id.clone() };
        Self::new(resource, Some(id.kind.clone()), body, Position { line, ..Position::default() })
    }

    /// `id` is what the request names, which is no name where the apiserver generates one.
    pub fn in_request(id: &ObjectId, body: &Body, position: Position) -> Option<Self> {
        let name = if id.name.is_empty() { body.metadata.name.as_str().into() } else { id.name.clone() };
        let tells_kind = !id.kind.has_typed_body() && !body.kind.is_empty() && !body.api_version.is_empty();
        let kind = tells_kind.then(|| ObjectKind::new(&body.api_version, &body.kind));
        Self::new(ObjectId { name, ..id.clone() }, kind, body, position)
    }

    fn new(id: ObjectId, kind: Option<ObjectKind>, body: &Body, position: Position) -> Option<Self> {
        if id.kind == ObjectKind::Event {
            return Self::in_event(body, position);
        }
        let Body { metadata, status, .. } = body;
        let owner = metadata.owner_references.iter().find_map(|owner| workload(&id, owner));
        let mut moments = ObjectMoments { owner, ..ObjectMoments::default() };
        let mut add = |what: Happening, time: &str| {
            if let Some(position) = timed(position, time) {
                moments.add(what, position, position);
            }
        };
        add(Happening::Created, &metadata.creation_timestamp);
        for condition in &status.conditions {
            add_condition(&id.kind, condition, &mut add);
        }
        for container in status.init_container_statuses.iter().chain(&status.container_statuses) {
            add_container(container, &mut add);
        }
        (!id.name.is_empty()).then_some(Self { id, kind, moments })
    }

    fn in_event(event: &Body, position: Position) -> Option<Self> {
        let first = timed(position, &event.first_timestamp).or(timed(position, &event.event_time));
        let last =
            timed(position, &event.series.last_observed_time).or(timed(position, &event.last_timestamp));
        let about = &event.involved_object;
        if [&about.kind, &about.name, &event.reason].iter().any(|text| text.is_empty()) {
            return None;
        }
        let kind = ObjectKind::new(&about.api_version, &about.kind);
        let id = match kind.is("ReplicaSet") {
            true => about.workload(&about.namespace)?,
            false => stored_id(&kind, &about.namespace, &about.name),
        };
        let mut moments = ObjectMoments::default();
        moments.add(event_happening(&kind, event)?, first.or(last)?, last.max(first)?);
        let resource = id.kind.likely_resource();
        Some(Self { kind: Some(id.kind.clone()), id: ObjectId { kind: resource, ..id }, moments })
    }
}

fn event_happening(kind: &ObjectKind, event: &Body) -> Option<Happening> {
    let image = event.message.split('"').nth(1);
    // As in `spec.containers{server}`.
    let container = event.involved_object.field_path.split(['{', '}']).nth(1);
    let container = container.or(event.message.strip_prefix("Started container "));
    Some(match (event.reason.as_str(), image, container) {
        ("Pulling", Some(image), _) => Happening::Pulling { image: quoted(image) },
        ("Pulled", Some(image), _) => Happening::Pulled { image: quoted(image) },
        ("Started", _, Some(container)) => Happening::ContainerStarted { container: quoted(container) },
        ("Created", ..) if *kind == ObjectKind::Pod => return None,
        _ => Happening::Event {
            reason: quoted(&event.reason),
            message: quoted(&event.message),
            is_warning: event.r#type == "Warning",
        },
    })
}

/// Go writes a time that was never set as the year 1, and a container runtime as 1970.
fn timed(position: Position, time: &str) -> Option<Position> {
    let time = Some(time).filter(|time| !time.is_empty())?.parse::<Timestamp>().ok()?;
    (time.as_second() > 0).then_some(Position { time, ..position })
}

fn quoted(text: &str) -> Box<str> {
    words::beginning(hide_secrets(text).trim(), LONGEST_MESSAGE).into()
}

fn add_condition(kind: &ObjectKind, condition: &Condition, add: &mut impl FnMut(Happening, &str)) {
    let Condition { r#type, status, .. } = condition;
    let is_wanted = *kind != ObjectKind::Pod || POD_CONDITIONS.contains(&r#type.as_str());
    if is_wanted && !r#type.is_empty() && !status.is_empty() {
        let is_true = status == "True";
        let message = if is_true { Box::default() } else { quoted(&condition.message) };
        add(Happening::Condition { name: quoted(r#type), is_true, message }, &condition.last_transition_time);
    }
    if condition.reason == "NewReplicaSetAvailable" {
        add(Happening::RolledOut, &condition.last_update_time);
    }
}

fn add_container(status: &ContainerStatus, add: &mut impl FnMut(Happening, &str)) {
    let container = quoted(&status.name);
    let states = [&status.state, &status.last_state];
    for state in states {
        let started = state.terminated.as_ref().map_or(&state.running.started_at, |ended| &ended.started_at);
        add(Happening::ContainerStarted { container: container.clone() }, started);
        if let Some(ended) = &state.terminated {
            let what = Happening::ContainerEnded { container: container.clone(), exit_code: ended.exit_code };
            add(what, &ended.finished_at);
        }
    }
    // `collect` keeps the last lines from before the latest exit.
    let Some(ended) = states.into_iter().find_map(|state| state.terminated.as_ref()) else { return };
    for (number, line) in status.last_log_lines.iter().enumerate() {
        add(
            Happening::Logged { container: container.clone(), number, line: quoted(line) },
            &ended.finished_at,
        );
    }
}

/// A static pod is owned by its node, and its workload is its own name without the node's.
fn workload(owned: &ObjectId, owner: &Reference) -> Option<ObjectId> {
    if owner.kind == "Node" && owned.kind == ObjectKind::Pod {
        let name = owned.name.strip_suffix(&owner.name)?.strip_suffix('-')?;
        return Some(ObjectId::new(ObjectKind::Pod, owned.namespace(), name));
    }
    owner.workload(owned.namespace())
}
