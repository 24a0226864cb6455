//! Finds the moments in one object, status patch or event.

use jiff::Timestamp;
use serde::Deserialize;

use super::Moments;
use crate::evidence::audit::position::Position;
use crate::evidence::objects::read::kinds::stored_id;
use crate::evidence::secrets::hide_secrets;
use crate::model::{Happening, ObjectId, ObjectKind, words};

const LONGEST_MESSAGE: usize = 200;
/// Beyond this many objects, a pod that came up without a restart keeps only its creation and its readiness.
const MANY_OBJECTS: usize = 20_000;
const POD_CONDITIONS: [&str; 3] = ["PodScheduled", "Initialized", "Ready"];

/// Declares structs whose fields may all be absent or null.
macro_rules! optional_fields {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct $name { $($(#[$attribute])* $field: Option<$type>,)* }
    )*};
}

optional_fields! {
    Timed { api_version: String, kind: String, metadata: Metadata, status: Status, }
    Metadata { name: String, creation_timestamp: String, owner_references: Vec<Reference>, }
    Reference { api_version: String, kind: String, namespace: String, name: String, field_path: String, }
    Status {
        conditions: Vec<Condition>,
        container_statuses: Vec<Container>,
        init_container_statuses: Vec<Container>,
    }
    Condition {
        r#type: String,
        status: String,
        reason: String,
        message: String,
        last_transition_time: String,
        last_update_time: String,
    }
    Container { name: String, state: ContainerState, last_state: ContainerState, last_log_lines: Vec<String>, }
    ContainerState { running: ContainerRun, terminated: ContainerRun, }
    ContainerRun { started_at: String, finished_at: String, exit_code: i64, }
    // The aliases are the names in events.k8s.io.
    Event {
        #[serde(alias = "regarding")] involved_object: Reference,
        #[serde(alias = "note")] message: String,
        #[serde(alias = "deprecatedFirstTimestamp")] first_timestamp: String,
        #[serde(alias = "deprecatedLastTimestamp")] last_timestamp: String,
        reason: String,
        r#type: String,
        event_time: String,
        series: Series,
    }
    Series { last_observed_time: String, }
}

impl Moments {
    /// Reads an object of a dump.
    pub fn read_dumped(&mut self, id: &ObjectId, json: &str, line: u64) {
        let resource = id.kind.likely_resource();
        self.kinds.insert(resource.clone(), id.kind.clone());
        self.read(&ObjectId { kind: resource, ..id.clone() }, json, Position { line, ..Position::default() });
    }

    /// Reads an object or a patch, and gives its id, of which the name may have been generated.
    /// A custom resource whose status has other types shows nothing.
    pub fn read(&mut self, id: &ObjectId, json: &str, position: Position) -> Option<ObjectId> {
        if id.kind == ObjectKind::Event {
            self.read_event(serde_json::from_str(json).ok()?, position);
            return None;
        }
        let Timed { api_version, kind, metadata, status } = serde_json::from_str(json).ok()?;
        let (metadata, status) = (metadata.unwrap_or_default(), status.unwrap_or_default());
        let id = ObjectId {
            name: if id.name.is_empty() { metadata.name?.into() } else { id.name.clone() },
            ..id.clone()
        };
        if let (ObjectKind::Other(_), Some(api_version), Some(kind)) = (&id.kind, api_version, kind) {
            self.kinds.insert(id.kind.clone(), ObjectKind::new(&api_version, &kind));
        }
        let mut found = vec![(Happening::Created, metadata.creation_timestamp)];
        found.extend(
            status.conditions.into_iter().flatten().flat_map(|it| in_condition(&id.kind, it)).flatten(),
        );
        let containers =
            status.init_container_statuses.into_iter().chain(status.container_statuses).flatten();
        found.extend(containers.flat_map(in_container));
        let has_crashed =
            found.iter().any(|(what, _)| matches!(what, Happening::ContainerEnded { exit_code: 1.., .. }));
        if id.kind == ObjectKind::Pod && self.objects.len() > MANY_OBJECTS && !has_crashed {
            found.retain(|(what, _)| match what {
                Happening::Condition { name, .. } => &**name == "Ready",
                other => *other == Happening::Created,
            });
        }
        let object = self.object(&id)?;
        let owner = metadata.owner_references.iter().flatten().find_map(|owner| workload(&id, owner));
        object.owner = object.owner.take().max(owner);
        for (what, time) in found {
            timed(position, &time)
                .into_iter()
                .for_each(|position| object.add(what.clone(), position, position));
        }
        Some(id)
    }

    fn read_event(&mut self, event: Event, position: Position) -> Option<()> {
        let first = timed(position, &event.first_timestamp).or(timed(position, &event.event_time));
        let last =
            timed(position, &event.series.and_then(|it| it.last_observed_time).or(event.last_timestamp));
        let (first, last) = (first.or(last)?, last.max(first)?);
        let about = event.involved_object?;
        let kind = ObjectKind::new(about.api_version.as_deref().unwrap_or_default(), about.kind.as_deref()?);
        let mut id = stored_id(&kind, about.namespace.as_deref().unwrap_or_default(), about.name.as_deref()?);
        if kind.is("ReplicaSet") {
            id = workload(&id, &about)?;
        }
        let (reason, message) = (event.reason?, event.message.unwrap_or_default());
        let image = message.split('"').nth(1).map(quoted);
        let named = about.field_path.as_deref().and_then(|path| path.split(['{', '}']).nth(1));
        let container = named.or(message.strip_prefix("Started container ")).map(quoted);
        let what = match (reason.as_str(), image, container) {
            ("Pulling", Some(image), _) => Happening::Pulling { image },
            ("Pulled", Some(image), _) => Happening::Pulled { image },
            ("Started", _, Some(container)) => Happening::ContainerStarted { container },
            ("Created", ..) if kind == ObjectKind::Pod => return None,
            _ => Happening::Event {
                reason: quoted(&reason),
                message: quoted(&message),
                is_warning: event.r#type.as_deref() == Some("Warning"),
            },
        };
        self.kinds.insert(id.kind.likely_resource(), id.kind.clone());
        self.object(&ObjectId { kind: id.kind.likely_resource(), ..id })?.add(what, first, last);
        Some(())
    }
}

/// Go writes a time that was never set as the year 1, and a container runtime as 1970.
fn timed(position: Position, time: &Option<String>) -> Option<Position> {
    let time = time.as_deref()?.parse::<Timestamp>().ok()?;
    (time.as_second() > 0).then_some(Position { time, ..position })
}

fn quoted(text: &str) -> Box<str> {
    words::beginning(hide_secrets(text).trim(), LONGEST_MESSAGE).into()
}

fn in_condition(kind: &ObjectKind, condition: Condition) -> [Option<(Happening, Option<String>)>; 2] {
    let Condition { r#type, status, reason, message, last_transition_time, last_update_time } = condition;
    let name = r#type.filter(|name| *kind != ObjectKind::Pod || POD_CONDITIONS.contains(&name.as_str()));
    let changed = name.zip(status).map(|(name, status)| {
        let is_true = status == "True";
        let message = message.filter(|_| !is_true).unwrap_or_default();
        (
            Happening::Condition { name: quoted(&name), is_true, message: quoted(&message) },
            last_transition_time,
        )
    });
    let is_rolled_out = reason.as_deref() == Some("NewReplicaSetAvailable");
    [changed, is_rolled_out.then_some((Happening::RolledOut, last_update_time))]
}

fn in_container(
    Container { name, state, last_state, last_log_lines }: Container,
) -> Vec<(Happening, Option<String>)> {
    let container = quoted(&name.unwrap_or_default());
    // `collect` keeps the last lines from before the latest exit.
    let ended =
        state.iter().chain(&last_state).find_map(|state| state.terminated.as_ref()?.finished_at.clone());
    let logged = last_log_lines.into_iter().flatten().enumerate().map(|(number, line)| {
        (Happening::Logged { container: container.clone(), number, line: quoted(&line) }, ended.clone())
    });
    let runs = state.into_iter().chain(last_state).filter_map(|state| state.running.or(state.terminated));
    let moments = runs.flat_map(|run| {
        let ended = |exit_code| Happening::ContainerEnded { container: container.clone(), exit_code };
        let started = (Happening::ContainerStarted { container: container.clone() }, run.started_at);
        [started].into_iter().chain(run.exit_code.map(|code| (ended(code), run.finished_at)))
    });
    logged.chain(moments).collect()
}

/// The workload that an owner stands for. A ReplicaSet has its Deployment's name and a hash, and a static pod
/// has its own name and its node's.
fn workload(owned: &ObjectId, owner: &Reference) -> Option<ObjectId> {
    let name = owner.name.as_deref()?;
    let (kind, name) = match owner.kind.as_deref()? {
        "ReplicaSet" => (ObjectKind::Deployment, name.rsplit_once('-')?.0),
        "Node" if owned.kind == ObjectKind::Pod => {
            (ObjectKind::Pod, owned.name.strip_suffix(name)?.strip_suffix('-')?)
        }
        kind @ ("DaemonSet" | "StatefulSet" | "CronJob" | "Job") => (kind.into(), name),
        _ => return None,
    };
    Some(ObjectId::new(kind, owned.namespace(), name))
}
