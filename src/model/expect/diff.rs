//! Pairs the objects of two sets, and lists what differs. Every command that tells of changes uses this.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::generated::generalise;
use super::leaf::Expect;
use super::object::FieldChange;
use super::pattern::{SubjectIndex, is_pattern, matches};
use super::set::ObjectSet;
use crate::model::{Attribute, Kind, ObjectId, ObjectKind};

/// An apiserver that is given this flag does not start, so only a log's list of all flags has it.
const NEVER_GIVEN: &str = "--help";

#[derive(Debug, Default)]
pub(crate) struct ObjectDiff {
    /// A pattern has a pair for each object that it matches.
    pub pairs: Vec<ObjectPair>,
    /// The old side requires these, and the new side shows that they are not there.
    pub missing: Vec<ObjectId>,
    /// The new side lacks these, but would not show them either way.
    pub unseen: Vec<ObjectId>,
    /// The old side neither requires nor allows these.
    pub extra: Vec<ObjectId>,
}

/// One object under the name that each side has for it.
#[derive(Debug)]
pub(crate) struct ObjectPair {
    pub old: ObjectId,
    pub new: ObjectId,
    pub changes: Vec<FieldChange>,
}

impl ObjectDiff {
    /// Where `new` is not as `old` expects.
    pub fn new(old: &ObjectSet, new: &ObjectSet) -> Self {
        Self::by(old, new, Expect::admits)
    }

    /// The same for two baselines, between which a narrower range is a difference too.
    pub fn between_baselines(old: &ObjectSet, new: &ObjectSet) -> Self {
        Self::by(
            old,
            new,
            |old, new| if matches!(old, Expect::Range(_)) { old == new } else { old.admits(new) },
        )
    }

    fn by(old: &ObjectSet, new: &ObjectSet, is_same: fn(&Expect, &Expect) -> bool) -> Self {
        let (named, unmet) = pair_by_name(old, new);
        let paired: BTreeSet<_> = named.iter().map(|(_, new)| *new).collect();
        let mut extra: BTreeSet<_> = new.objects.keys().filter(|id| !paired.contains(id)).collect();
        let (alike, unmet) = pair_by_shape(unmet, &mut extra);
        let (releases, unmet) = pair_stored_releases(old, new, unmet, &mut extra);
        let pair = |(listed, found): (&ObjectId, &ObjectId)| ObjectPair {
            old: listed.clone(),
            new: found.clone(),
            changes: old.objects[listed].changes(&new.objects[found], is_same),
        };
        // A dump without Helm's records cannot show that a release is gone. But a namespace with no objects has
        // no release.
        let in_use: BTreeSet<_> = new.objects.keys().map(ObjectId::namespace).collect();
        let went_with_namespace = |id: &ObjectId| {
            id.kind == ObjectKind::Derived(Kind::Release)
                && !in_use.contains(id.namespace())
                && old.objects.keys().any(|other| other.kind != id.kind && other.namespace == id.namespace)
                && new.coverage.shows(&ObjectId::derived(Kind::Workload, id.namespace(), ""), None)
        };
        let (missing, unseen) = (unmet.into_iter().filter(|id| !old.allows(id) && !new.allows(id)).cloned())
            .partition(|id| {
                new.coverage.shows(id, old.objects[id].workload_type()) || went_with_namespace(id)
            });
        let mut diff = Self {
            pairs: named.into_iter().chain(alike).chain(releases).map(pair).collect(),
            missing,
            unseen,
            extra: extra.into_iter().filter(|id| !old.allows(id)).cloned().collect(),
        };
        diff.leave_out_default_flags(old, new);
        diff.leave_out_unshared_programs(old, new);
        diff
    }

    /// A program that came or went is reported as its workload, and not flag by flag.
    fn leave_out_unshared_programs(&mut self, old: &ObjectSet, new: &ObjectSet) {
        self.extra.retain(|id| old.objects.is_empty() || !old.lacks_program_of(id));
        self.missing.retain(|id| !new.lacks_program_of(id));
        self.unseen.retain(|id| !new.lacks_program_of(id));
    }

    /// A log lists every flag, given or not, and each release adds flags. So no flag is unexpected if either
    /// side's flags come from a log, and none is missing if only one side's do.
    fn leave_out_default_flags(&mut self, old: &ObjectSet, new: &ObjectSet) {
        let mark = ObjectId::derived(Kind::Flag, "", NEVER_GIVEN);
        let [is_old_logged, is_new_logged] = [old, new].map(|side| side.objects.contains_key(&mark));
        let is_no_flag = |id: &ObjectId| !id.is_apiserver_flag();
        if (is_old_logged || is_new_logged) && !old.objects.is_empty() {
            self.extra.retain(is_no_flag);
        }
        if is_old_logged != is_new_logged {
            self.missing.retain(is_no_flag);
        }
    }
}

impl ObjectSet {
    /// Whether the object may be absent. A Deployment may be if its workload may.
    pub fn allows(&self, id: &ObjectId) -> bool {
        let listed = &id.summary().unwrap_or_else(|| id.clone());
        let fits = |own: &ObjectId| {
            own.has_wildcard()
                && own.kind.listed_as() == id.kind.listed_as()
                && matches(&own.subject(), &id.subject())
        };
        self.optional.contains(id) || self.optional.contains(listed) || self.optional.iter().any(fits)
    }
}

impl ObjectId {
    fn has_wildcard(&self) -> bool {
        is_pattern(&self.name)
            || is_pattern(self.namespace())
            || self.kind == ObjectKind::Derived(Kind::Object)
    }
}

type Paired<'a> = (Vec<(&'a ObjectId, &'a ObjectId)>, Vec<&'a ObjectId>);

/// Gives the pairs, and the old objects that have none.
fn pair_by_name<'a>(old: &'a ObjectSet, new: &'a ObjectSet) -> Paired<'a> {
    let (mut pairs, mut unmet) = (Vec::new(), Vec::new());
    let has_patterns = old.objects.keys().any(ObjectId::has_wildcard);
    let paths = new.objects.keys().filter(|_| has_patterns).map(|id| (id, id.path())).collect_vec();
    let index = SubjectIndex::new(paths.iter().map(|(id, path)| (id.kind.listed_as(), path.as_str(), *id)));
    for id in old.objects.keys() {
        let found = match new.objects.get_key_value(id) {
            Some((same, _)) => vec![same],
            // An object that the old side names is not also judged by a pattern.
            None => (index.matching(id.kind.listed_as(), &id.path()))
                .filter(|found| found.kind == id.kind && !old.objects.contains_key(found))
                .collect(),
        };
        unmet.extend(found.is_empty().then_some(id));
        pairs.extend(found.into_iter().map(|found| (id, found)));
    }
    (pairs, unmet)
}

/// Flux may store a release outside the release's own namespace. An audit log without bodies shows only where
/// it is stored, and no chart. Such a release is the one of that name whose chart the other side knows.
fn pair_stored_releases<'a>(
    old: &ObjectSet,
    new: &ObjectSet,
    unmet: Vec<&'a ObjectId>,
    extra: &mut BTreeSet<&'a ObjectId>,
) -> Paired<'a> {
    let has_chart = |side: &ObjectSet, id| side.objects[id].get(Attribute::Chart).is_some();
    unmet.into_iter().partition_map(|id| {
        let same_name = extra.iter().copied().filter(|found| found.kind == id.kind && found.name == id.name);
        let only = (id.kind == ObjectKind::Derived(Kind::Release)).then(|| same_name.exactly_one().ok());
        match only.flatten().filter(|&found| has_chart(old, id) != has_chart(new, found)) {
            Some(found) => {
                extra.remove(found);
                itertools::Either::Left((id, found))
            }
            None => itertools::Either::Right(id),
        }
    })
}

/// Two names that differ only in a generated part are the same object.
fn pair_by_shape<'a>(unmet: Vec<&'a ObjectId>, extra: &mut BTreeSet<&'a ObjectId>) -> Paired<'a> {
    let shape = |id: &ObjectId| Some((id.kind.clone(), generalise(&id.path())?));
    let candidates = extra.iter().filter(|_| !unmet.is_empty());
    let mut by_shape = candidates.filter_map(|&id| Some((shape(id)?, id))).into_group_map();
    unmet.into_iter().partition_map(|id| match shape(id).and_then(|shape| by_shape.get_mut(&shape)?.pop()) {
        Some(found) => {
            extra.remove(found);
            itertools::Either::Left((id, found))
        }
        None => itertools::Either::Right(id),
    })
}
