//! The times of what happened to each object, from dumps and from the audit log.
//!
//! `read` finds the moments in one object or event, and `Moments` collects them. `settle` puts the moments of all
//! sources on the run's clock, `startups` makes each workload's startup from them, and `phases` divides a pod's.

mod phases;
mod read;
mod settle;
mod startups;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use jiff::Timestamp;

pub(crate) use self::read::FoundMoments;
pub(super) use self::settle::add_startups;
use super::audit::position::Position;
use super::objects::MAX_OBJECTS;
use crate::model::{Happening, ObjectId, ObjectKind};

/// An object's events and messages can differ without end, so it keeps only its earliest.
const MOST_MOMENTS: usize = 48;
/// Beyond this many objects, less is kept of the pods that came up without a crash.
const MANY_OBJECTS: usize = 20_000;

/// The moments of many objects. Two such sets merge in any order, and a repeated moment changes nothing.
#[derive(Debug, Clone, Default)]
pub(crate) struct Moments {
    /// A request names a resource and not a kind, so the ids have the resource.
    objects: HashMap<ObjectId, ObjectMoments>,
    /// The kind of each resource that a body has told.
    kinds: HashMap<ObjectKind, ObjectKind>,
    /// For each workload, from the first creation to the last readiness of its pods beyond [`MANY_OBJECTS`].
    pod_spans: HashMap<ObjectId, (Timestamp, Timestamp)>,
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

    pub fn add(&mut self, id: ObjectId, what: Happening, position: Position) {
        self.add_object(id, ObjectMoments { owner: None, moments: vec![(what, position, position)] });
    }

    fn add_object(&mut self, id: ObjectId, mut object: ObjectMoments) {
        let count = self.objects.len();
        if count > MANY_OBJECTS && id.kind == ObjectKind::Pod && !object.has_crashed() {
            if self.is_like_earlier_pods(&object) {
                return;
            }
            object.drop_details();
        }
        match self.objects.entry(id) {
            Entry::Occupied(known) => known.into_mut().merge(object),
            Entry::Vacant(_) if count >= MAX_OBJECTS => {}
            Entry::Vacant(new) => new.insert(object).moments.shrink_to_fit(),
        }
    }

    /// Whether a pod came up within the time that other pods of its workload span. It then changes nothing about
    /// the workload's startup. A StatefulSet's pods all count, since each waits for the one before it.
    fn is_like_earlier_pods(&mut self, pod: &ObjectMoments) -> bool {
        let time = |is_wanted: fn(&Happening) -> bool| {
            pod.moments.iter().find(|(what, ..)| is_wanted(what)).map(|(_, first, _)| first.time)
        };
        let created = time(|what| *what == Happening::Created);
        let ready = time(
            |what| matches!(what, Happening::Condition { name, is_true: true, .. } if &**name == "Ready"),
        );
        let owner = pod.owner.as_ref().filter(|owner| owner.kind != ObjectKind::StatefulSet);
        let (Some(owner), Some(created), Some(ready)) = (owner, created, ready) else { return false };
        let span = self.pod_spans.entry(owner.clone()).or_insert((Timestamp::MAX, Timestamp::MIN));
        let is_within = span.0 <= created && ready <= span.1;
        *span = (span.0.min(created), span.1.max(ready));
        is_within
    }

    pub fn merge(&mut self, other: Self) {
        if self.objects.is_empty() && self.kinds.is_empty() {
            *self = other;
            return;
        }
        self.kinds.extend(other.kinds);
        // A hash map's order differs from run to run, and the order decides which pods keep their details.
        let mut objects = Vec::from_iter(other.objects);
        if self.objects.len() + objects.len() > MANY_OBJECTS {
            objects.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        }
        objects.into_iter().for_each(|(id, object)| self.add_object(id, object));
    }

    /// Adds these offsets to every file index and line number.
    pub fn shift(&mut self, files: u32, lines: u64) {
        self.objects.values_mut().for_each(|object| object.shift(files, lines));
    }
}

impl Extend<FoundMoments> for Moments {
    fn extend<I: IntoIterator<Item = FoundMoments>>(&mut self, found: I) {
        for FoundMoments { id, kind, moments } in found {
            self.kinds.extend(kind.map(|kind| (id.kind.clone(), kind)));
            self.add_object(id, moments);
        }
    }
}

impl ObjectMoments {
    fn shift(&mut self, files: u32, lines: u64) {
        for (_, first, last) in &mut self.moments {
            first.shift(files, lines);
            last.shift(files, lines);
        }
    }

    fn merge(&mut self, other: Self) {
        self.owner = self.owner.take().max(other.owner);
        other.moments.into_iter().for_each(|(what, first, last)| self.add(what, first, last));
    }

    fn add(&mut self, what: Happening, first: Position, last: Position) {
        if let Some((_, known_first, known_last)) = self.moments.iter_mut().find(|(known, ..)| *known == what)
        {
            (*known_first, *known_last) = (first.min(*known_first), last.max(*known_last));
            return;
        }
        self.moments.push((what, first, last));
        if self.moments.len() > MOST_MOMENTS {
            self.drop_latest_message();
        }
    }

    fn drop_latest_message(&mut self) {
        let has_message = |what: &Happening| {
            matches!(what, Happening::Event { .. } | Happening::Condition { is_true: false, .. })
        };
        let numbered = self.moments.iter().enumerate();
        if let Some((index, _)) = numbered.max_by_key(|(_, (what, first, _))| (has_message(what), *first)) {
            self.moments.swap_remove(index);
        }
    }

    fn has_crashed(&self) -> bool {
        self.moments.iter().any(|(what, ..)| matches!(what, Happening::ContainerEnded { exit_code: 1.., .. }))
    }

    fn drop_details(&mut self) {
        self.moments.retain(|(what, ..)| match what {
            Happening::Condition { name, is_true, .. } => &**name == "Ready" || !is_true,
            Happening::ContainerStarted { .. } | Happening::ContainerEnded { .. } => false,
            _ => true,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pod([created, ready]: [i64; 2], exit_code: i64) -> ObjectMoments {
        let owner = Some(ObjectId::new(ObjectKind::Deployment, "shop", "web"));
        let mut pod = ObjectMoments { owner, moments: Vec::new() };
        let is_ready = Happening::Condition { name: "Ready".into(), is_true: true, message: "".into() };
        let ended = Happening::ContainerEnded { container: "app".into(), exit_code };
        for (what, second) in [(Happening::Created, created), (ended, created), (is_ready, ready)] {
            let position = Position { time: Timestamp::from_second(second).unwrap(), ..Position::default() };
            pod.add(what, position, position);
        }
        pod
    }

    #[test]
    fn a_large_cluster_keeps_the_pods_that_decide_a_startup() {
        let mut moments = Moments::default();
        for number in 0..=MANY_OBJECTS {
            let id = ObjectId::new(ObjectKind::Namespace, "", &number.to_string());
            moments.add(id, Happening::Created, Position::default());
        }
        let pods =
            [("first", [1, 9], 0), ("within", [2, 8], 0), ("later", [2, 12], 0), ("crashed", [2, 8], 1)];
        let kept = pods.map(|(name, times, exit_code)| {
            let id = ObjectId::new(ObjectKind::Pod, "shop", name);
            moments.add_object(id.clone(), pod(times, exit_code));
            moments.objects.get(&id).map(|pod| pod.moments.len())
        });
        assert_eq!(kept, [Some(2), None, Some(2), Some(3)]);
    }
}
