//! The objects that have no health: definitions, services, webhooks and flags.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::store::{Store, known_set, known_text};
use crate::evidence::objects::health::{list, text};
use crate::evidence::objects::read::snapshot::State;
use crate::model::{Attribute, Kind, Object, ObjectId, ObjectKind, Reference, Value};

pub(super) fn definitions(store: &Store) -> Vec<Object> {
    let objects = store.with_kind(ObjectKind::CustomResourceDefinition).map(|(id, stored)| {
        let mut object = stored.object(ObjectId::derived(Kind::Definition, "", &id.name));
        if let State::Definition(definition) = stored.state() {
            let serves_none = definition.versions.is_empty() && !definition.stored.is_empty();
            let none = || serves_none.then(|| Value::Set(Default::default()));
            object.set(Attribute::Versions, known_set(&definition.versions).map(Value::Set).or_else(none));
            object.set(Attribute::Stored, known_text(&definition.stored));
            object.set(Attribute::Scope, known_text(&definition.scope));
            object.set(Attribute::Schema, definition.digest().as_deref().map(Value::text).or_else(none));
            object.schemas = definition.schemas.clone();
        }
        object
    });
    objects.collect()
}

pub(super) fn services(store: &Store) -> Vec<Object> {
    store
        .with_kind(ObjectKind::Service)
        .filter_map(|(id, stored)| Some(stored.object(id.summary()?)))
        .collect()
}

/// A mutating and a validating webhook often share a name. `has_all` says that neither was overlooked.
pub(super) fn webhooks(store: &Store, has_all: bool) -> Vec<Object> {
    let phases = [
        (ObjectKind::MutatingWebhookConfiguration, "mutating"),
        (ObjectKind::ValidatingWebhookConfiguration, "validating"),
    ];
    let hooks = phases.clone().into_iter().flat_map(|(kind, phase)| {
        store.with_kind(kind).flat_map(move |(_, stored)| {
            let hooks = if let State::Webhooks(hooks) = stored.state() { &hooks[..] } else { &[] };
            hooks.iter().map(move |(name, policy)| (name, (stored, policy, phase)))
        })
    });
    let objects = hooks.into_group_map().into_iter().map(|(name, alike)| {
        let mut object = alike[0].0.object(ObjectId::derived(Kind::Webhook, "", name));
        let policies = known_set(alike.iter().map(|(_, policy, _)| *policy));
        let open = alike.iter().filter(|(_, policy, _)| *policy == "Ignore").map(|(.., phase)| phase);
        object
            .set(Attribute::FailsOpen, policies.as_ref().filter(|it| it.len() > 1).map(|_| Value::set(open)));
        object.set(Attribute::FailurePolicy, policies.map(Value::Set));
        object.set(Attribute::Phases, has_all.then(|| Value::set(alike.iter().map(|(.., phase)| phase))));
        object
    });
    let mut objects: BTreeMap<_, _> = objects.map(|object| (object.id.name.clone(), object)).collect();
    for (_, stored) in phases.iter().flat_map(|(kind, _)| store.with_kind(kind.clone())) {
        for hook in list(&stored.parsed()["webhooks"]) {
            let service = &hook["clientConfig"]["service"];
            if let Some((object, name)) = objects.get_mut(text(&hook["name"])).zip(service["name"].as_str()) {
                object.links.needs.push(Reference::new("Service", text(&service["namespace"]), name));
            }
        }
    }
    objects.into_values().collect()
}

/// Where HA members differ, a flag's value lists each of theirs.
pub(super) fn flags(store: &Store) -> Vec<Object> {
    let programs =
        store.static_pods().filter_map(|(_, stored, (_, pod))| Some((stored, pod.flags.as_ref()?)));
    let flags = programs.flat_map(|(stored, own)| {
        let id = |name| ObjectId::derived(Kind::Flag, own.program.unwrap_or_default(), name);
        own.flags.iter().map(move |(name, value)| (id(name), (stored, value)))
    });
    let objects = flags.into_group_map().into_iter().map(|(id, members)| {
        let mut object = Object::new(id, members[0].0.place.clone());
        let values = known_set(members.iter().filter_map(|(_, value)| value.as_ref()));
        object.set(Attribute::Value, values.map(|values| Value::text(&values.iter().join(", "))));
        object
    });
    objects.collect()
}
