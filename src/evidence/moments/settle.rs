//! Puts the moments of all of a run's sources on its clock, and gives the run its startups.

use std::collections::BTreeMap;
use std::time::Duration;

use hashbrown::HashMap;
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use rayon::prelude::*;

use super::startups::StartupSources;
use super::{Moments, ObjectMoments};
use crate::evidence::audit::position::{Position, Timeframe};
use crate::evidence::objects::settings::has_settings;
use crate::evidence::objects::settle::{role, store::Store};
use crate::model::thresholds::{BRING_UP_PAUSE, OLD_CLUSTER, REACTION};
use crate::model::{Happening, History, Kind, Moment, ObjectId, ObjectKind, Place, Run, Startups};

/// A source's moments, with the number to add to their file indexes.
type NumberedSource<'a> = (u32, &'a Moments);
type KindsByResource<'a> = HashMap<&'a ObjectKind, &'a ObjectKind>;

/// `dumps` has each dump's index among the frame's files.
pub(crate) fn add_startups<'a>(
    run: &mut Run,
    audited: &'a Moments,
    dumps: impl Iterator<Item = NumberedSource<'a>>,
    frame: &Timeframe,
    store: &Store,
) {
    let sources = [(0, audited)].into_iter().chain(dumps).collect_vec();
    let kinds: HashMap<_, _> = sources.iter().flat_map(|(_, source)| &source.kinds).collect();
    quote_audit_records(run, audited, &kinds, frame);
    let is_audited = !audited.is_empty();
    let Some(zero) = is_audited.then_some(frame.zero).or_else(|| zero_of_dumps(run, &sources)) else {
        return;
    };
    let (histories, older) =
        histories(&sources, &kinds, &Timeframe { zero, until: frame.until, files: frame.files.clone() });
    let end = histories.values().flat_map(|it| &it.moments).map(|it| it.last).max().unwrap_or_default();
    let too_old = (!is_audited && end > OLD_CLUSTER).then_some(end);

    let mut all = if too_old.is_some() {
        Vec::new()
    } else {
        StartupSources { run, histories: &histories, end }.startups()
    };
    all.retain(|startup| older.binary_search(&startup.id).is_err() && startup.created <= startup.ready);
    for node in all.iter_mut().filter(|startup| startup.id.kind == ObjectKind::Node) {
        node.name = format!("Node {}", store.0.get(&node.id).map_or("*", role));
    }
    // What begins after a long pause is no part of the bring-up.
    all.sort_by_key(|startup| startup.began());
    let mut busy_until = Duration::ZERO;
    all.retain(|startup| {
        let is_part = startup.began() <= busy_until + BRING_UP_PAUSE;
        busy_until = busy_until.max(if is_part && startup.is_exact { startup.ready } else { Duration::ZERO });
        is_part
    });
    all.sort_by(|a, b| (a.ready, b.began(), &a.id).cmp(&(b.ready, a.began(), &b.id)));

    let installed = histories.iter().filter(|(id, _)| has_settings(&id.kind) || id.kind == ObjectKind::Node);
    let installs =
        installed.filter_map(|(_, history)| Some(history.created()?.at)).sorted().dedup().collect();
    run.startups = Startups { all, histories, installs, too_old };
    run.startups.mark_background();
}

/// The log's time zero, by a service that it saw created. Without a log, the creation of the oldest object.
fn zero_of_dumps(run: &Run, sources: &[NumberedSource<'_>]) -> Option<Timestamp> {
    let created_at = |object: &ObjectMoments| {
        let found = object.moments.iter().find(|(what, ..)| *what == Happening::Created);
        found.map(|(_, position, _)| position.time)
    };
    let created =
        |id: &ObjectId| sources.iter().filter_map(|(_, source)| created_at(source.objects.get(id)?)).min();
    let by_service = run.milestones_of(Kind::Service).filter_map(|service| {
        let (namespace, name) = service.subject.split_once('/')?;
        created(&ObjectId::new(ObjectKind::Service, namespace, name))?.checked_sub(service.at).ok()
    });
    let by_service = by_service.sorted().collect_vec();
    let logged = by_service.get(by_service.len() / 2).copied().or_else(|| run.began?.instant());
    logged.or_else(|| {
        sources.iter().flat_map(|(_, source)| source.objects.values()).filter_map(created_at).min()
    })
}

/// Each object's history from all sources, and the sorted ids of the objects that are older than the run.
fn histories(
    sources: &[NumberedSource<'_>],
    kinds: &KindsByResource<'_>,
    frame: &Timeframe,
) -> (BTreeMap<ObjectId, History>, Vec<ObjectId>) {
    let all =
        sources.iter().flat_map(|&(file, source)| source.objects.iter().map(move |(id, it)| (id, file, it)));
    let mut all = all.collect_vec();
    all.par_sort_by_key(|&(id, ..)| id);
    let mut older = Vec::new();
    let lead = SignedDuration::try_from(REACTION).unwrap_or_default();
    let histories = all.chunk_by(|a, b| a.0 == b.0).map(|copies| {
        let id = copies[0].0;
        let id = ObjectId { kind: kinds.get(&id.kind).copied().unwrap_or(&id.kind).clone(), ..id.clone() };
        let mut object = ObjectMoments::default();
        for &(_, file, copy) in copies {
            let mut copy = copy.clone();
            copy.shift(file, 0);
            object.merge(copy);
        }
        if object.moments.iter().any(|(_, first, _)| frame.zero.duration_since(first.time) > lead) {
            older.push(id.clone());
        }
        (id, history(object, frame))
    });
    let histories = histories.collect();
    older.sort();
    (histories, older)
}

fn history(mut object: ObjectMoments, frame: &Timeframe) -> History {
    object.moments.retain(|(_, first, _)| first.time <= frame.until);
    object.moments.sort_by(|a, b| (a.1.time, &a.0).cmp(&(b.1.time, &b.0)));
    let moments = object.moments.into_iter().map(|(what, first, last)| Moment {
        what,
        at: frame.at(first.time),
        last: frame.at(last.time.min(frame.until)),
        place: frame.place(first),
    });
    History { owner: object.owner, moments: moments.collect() }
}

/// Gives each place in the audit log what its request did, for `-v` to quote. A body is never quoted.
fn quote_audit_records(run: &mut Run, moments: &Moments, kinds: &KindsByResource<'_>, frame: &Timeframe) {
    let mut records = HashMap::new();
    for (id, object) in &moments.objects {
        let written = object.moments.iter().filter(|(what, ..)| matches!(what, Happening::Written { .. }));
        for (what, position) in written.flat_map(|(what, first, last)| [(what, first), (what, last)]) {
            let Place { file, line, .. } = frame.place(*position);
            // Where a line has several events, the first is quoted.
            let record = (*position, id, what);
            records.entry((file, line)).and_modify(|known| *known = record.min(*known)).or_insert(record);
        }
    }
    let objects = run.objects.iter_mut().chain(&mut run.settings).map(|it| &mut it.place);
    let others = run
        .deletions
        .iter_mut()
        .map(|it| &mut it.place)
        .chain(run.milestones.iter_mut().map(|it| &mut it.place));
    for place in objects.chain(others).filter(|place| place.excerpt.is_none()) {
        if let Some((Position { time, .. }, id, what)) = records.get(&(place.file.clone(), place.line)) {
            let kind = kinds.get(&id.kind).copied().unwrap_or(&id.kind);
            place.excerpt = Some(format!("{time:.3} {kind} {} {what}", id.path()).into());
        }
    }
}
