//! The objects that have no health: definitions, services, webhooks and flags.

use itertools::Itertools;

use super::store::{Store, set};
use crate::evidence::objects::read::resource::Resource;
use crate::evidence::objects::read::snapshot::State;
use crate::model::{Attribute, Kind, Object};

pub(super) fn definitions(store: &Store) -> Vec<Object> {
    let objects = store.of(Resource::Definition).map(|(id, stored)| {
        let mut object = stored.object(Kind::Definition, id.subject());
        if let State::Definition(definition) = stored.state() {
            set(&mut object, Attribute::Versions, &definition.versions);
            set(&mut object, Attribute::Stored, [&definition.stored]);
            set(&mut object, Attribute::Scope, [&definition.scope]);
            set(&mut object, Attribute::Schema, &definition.digest());
            if definition.versions.is_empty() && !definition.stored.is_empty() {
                let nothing =
                    [Attribute::Versions, Attribute::Schema].map(|it| (it, Attribute::NONE.to_owned()));
                object.attributes.extend(nothing);
            }
            object.schemas = definition.schemas.clone();
        }
        object
    });
    objects.collect()
}

pub(super) fn services(store: &Store) -> Vec<Object> {
    store.of(Resource::Service).map(|(id, stored)| stored.object(Kind::Service, id.subject())).collect()
}

/// A mutating and a validating webhook often share a name. `has_all` says that neither was overlooked.
pub(super) fn webhooks(store: &Store, has_all: bool) -> Vec<Object> {
    let configurations = store.of(Resource::MutatingWebhooks).chain(store.of(Resource::ValidatingWebhooks));
    let hooks = configurations.flat_map(|(id, stored)| {
        let phase = if id.resource == Resource::MutatingWebhooks { "mutating" } else { "validating" };
        let hooks = if let State::Webhooks(hooks) = stored.state() { &hooks[..] } else { &[] };
        hooks.iter().map(move |(name, policy)| (name, (stored, policy, phase.to_owned())))
    });
    let objects = hooks.into_group_map().into_iter().map(|(name, alike)| {
        let mut object = alike[0].0.object(Kind::Webhook, name.clone());
        set(&mut object, Attribute::FailurePolicy, alike.iter().map(|(_, policy, _)| *policy));
        if has_all {
            set(&mut object, Attribute::Phases, alike.iter().map(|(.., phase)| phase));
        }
        object
    });
    objects.collect()
}

/// Where HA members differ, a flag has each of their values.
pub(super) fn flags(store: &Store) -> Vec<Object> {
    let flags = store
        .static_pods()
        .flat_map(|(_, stored, pod)| pod.flags.iter().map(move |(name, value)| (name, (stored, value))));
    let objects = flags.into_group_map().into_iter().map(|(name, members)| {
        let mut object = Object::new(Kind::Flag, name.clone(), members[0].0.place.clone());
        set(&mut object, Attribute::Value, members.iter().filter_map(|(_, value)| value.as_ref()));
        object
    });
    objects.collect()
}
