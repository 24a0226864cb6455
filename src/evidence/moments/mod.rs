//! The times of what happened to each object, from dumps and from the audit log.
//!
//! `read` finds the moments in one object or event, and `Moments` collects them. `settle` puts those of all
//! sources on the run's clock, `startups` makes startups of them, and `phases` divides a pod's.

mod phases;
mod read;
mod settle;
mod startups;

use hashbrown::HashMap;

pub(super) use self::settle::add_startups;
use super::audit::position::Position;
use super::objects::MAX_OBJECTS;
use crate::model::{Happening, ObjectId, ObjectKind};

/// An object's events and messages can differ without end, so it keeps only its earliest.
const MOST_MOMENTS: usize = 48;

/// They merge in any order, and a repeat changes nothing.
#[derive(Debug, Clone, Default)]
pub(crate) struct Moments {
    /// A request names a resource and not a kind, so the ids have the resource.
    objects: HashMap<ObjectId, ObjectMoments>,
    /// The kind of each resource that a body has told.
    kinds: HashMap<ObjectKind, ObjectKind>,
}

#[derive(Debug, Clone, Default)]
struct ObjectMoments {
    owner: Option<ObjectId>,
    /// Each with its first and last time.
    moments: Vec<(Happening, Position, Position)>,
}

impl Moments {
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    pub fn add(&mut self, id: &ObjectId, what: Happening, position: Position) {
        self.object(id).into_iter().for_each(|object| object.add(what.clone(), position, position));
    }

    fn object(&mut self, id: &ObjectId) -> Option<&mut ObjectMoments> {
        if self.objects.len() < MAX_OBJECTS && !self.objects.contains_key(id) {
            self.objects.insert(id.clone(), ObjectMoments::default());
        }
        self.objects.get_mut(id)
    }

    pub fn merge(&mut self, other: Self) {
        self.kinds.extend(other.kinds);
        for (id, ObjectMoments { owner, moments }) in other.objects {
            let Some(object) = self.object(&id) else { continue };
            object.owner = object.owner.take().max(owner);
            moments.into_iter().for_each(|(what, first, last)| object.add(what, first, last));
        }
    }

    /// Makes its files and lines count from these.
    pub fn shift(&mut self, files: u32, lines: u64) {
        for (_, first, last) in self.objects.values_mut().flat_map(|object| &mut object.moments) {
            for position in [first, last] {
                (position.file, position.line) = (position.file + files, position.line + lines);
            }
        }
    }
}

impl ObjectMoments {
    fn add(&mut self, what: Happening, first: Position, last: Position) {
        if let Some((_, known_first, known_last)) = self.moments.iter_mut().find(|(known, ..)| *known == what)
        {
            (*known_first, *known_last) = (first.min(*known_first), last.max(*known_last));
            return;
        }
        self.moments.reserve_exact(1);
        self.moments.push((what, first, last));
        let has_message = |what: &Happening| {
            matches!(what, Happening::Event { .. } | Happening::Condition { is_true: false, .. })
        };
        if self.moments.len() > MOST_MOMENTS {
            let latest = self
                .moments
                .iter()
                .enumerate()
                .max_by_key(|(_, (what, first, _))| (has_message(what), *first));
            latest.map(|(index, _)| index).into_iter().for_each(|index| _ = self.moments.swap_remove(index));
        }
    }
}
