//! Fits inherited objects to a flavour's runs.

use hashbrown::HashSet;

use crate::baseline::{Attributes, Document, Expected, Objects, SubjectIndex, is_as_expected, matches};
use crate::model::{Attribute, Key, ObjectChange};

/// Takes out the objects that the runs lack, of the kinds that they have any of.
pub(super) fn drop_absent(whole: &mut Document, learned: &Document) {
    let objects = learned.objects.iter().map(|object| (object.kind, object.subject, ()));
    let optional = learned.optional.lists.entries().map(|entry| (entry.kind, entry.subject, ()));
    let index = SubjectIndex::new(objects.chain(optional));
    let shown: HashSet<_> = learned.objects.iter().map(|object| object.kind).collect();
    whole.objects.retain(|object| {
        !shown.contains(&object.kind) || index.matching(object.kind, object.subject).next().is_some()
    });
}

/// The learned objects that the base has not, and of the others the attributes that it would not pass.
pub(super) fn news(base: &Document, learned: &Document) -> Objects {
    let mut news = Objects::default();
    for object in learned.objects.iter().filter(|object| !base.allows(object.kind, object.subject)) {
        let fits =
            |listed: &Expected<'_>| listed.kind == object.kind && matches(listed.subject, object.subject);
        let Some(listed) =
            base.objects.get(object.kind, object.subject).or_else(|| base.objects.iter().find(fits))
        else {
            news.insert(object);
            continue;
        };
        let mut differing = object.attributes.0.clone();
        differing.retain(|&name, found| {
            let is_known_fault = name == Attribute::Ready && !object.attributes.must_be_ready();
            listed.attributes.get(name).map_or(is_known_fault, |own| !is_as_expected(name, own, found))
        });
        news.insert(Expected { attributes: &Attributes(differing), ..listed });
    }
    news
}

/// Stops asking for what a run contradicts.
pub(super) fn give_way(whole: &mut Document, key: &Key, change: &ObjectChange) {
    let Some(kind) = key.topic.kind() else { return };
    let name = match change {
        ObjectChange::Missing(_) => {
            return whole.objects.retain(|object| object.kind != kind || object.subject != &*key.subject);
        }
        // A fault is known only where `learn` has written it so.
        ObjectChange::Unexpected | ObjectChange::Health(_) => return,
        ObjectChange::Attribute { name, .. } => *name,
        ObjectChange::Count { .. } => Attribute::Count,
        ObjectChange::Idle => Attribute::Ready,
    };
    if let Some(attributes) = whole.objects.attributes_mut(kind, &key.subject) {
        attributes.0.remove(&name);
    }
}
