//! The apiserver logs that were found. Copies are dropped here, and logs that continue each other are joined.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::logs::history::LogHistory;
use super::logs::signature;
use super::logs::signature::Signature;
use super::membership::Membership;
use super::skipped::{SkipReason, Skipped};
use crate::error::Error;
use crate::input::Location;

/// One apiserver's log, with what grouping needs to know about it. `T` is what the caller makes of a run.
pub(super) struct FoundLog<T> {
    pub argument: usize,
    pub name: String,
    pub files: Vec<Location>,
    pub signature: Signature,
    pub membership: Membership,
    pub state: LogState<T>,
    /// The indices of the batches of audit logs and dumps that belong to this log.
    pub batches: BTreeSet<usize>,
}

pub(super) enum LogState<T> {
    InMemory(Box<LogHistory>),
    /// The log was made into a run and used at once, so that a fleet is never in memory as a whole.
    AlreadyUsed(Result<T, Error>),
}

impl<T> FoundLog<T> {
    pub fn new(history: LogHistory, keep: impl FnOnce(LogHistory) -> LogState<T>) -> Self {
        Self {
            argument: history.argument,
            name: history.name(),
            files: history.files.clone(),
            signature: Signature::new(&history.summary),
            membership: Membership::new(&history),
            state: keep(history),
            batches: BTreeSet::new(),
        }
    }

    fn history(&self) -> Option<&LogHistory> {
        match &self.state {
            LogState::InMemory(history) => Some(history),
            LogState::AlreadyUsed(_) => None,
        }
    }

    /// The cluster's name, where a cloud's export gives one.
    pub fn cluster(&self) -> &str {
        self.history().map_or("", |history| &history.cluster)
    }
}

/// Leaves out each log that is a copy of another, unless each of the two has audit logs or dumps that the other
/// lacks.
pub(super) fn without_copies<T>(mut found: Vec<FoundLog<T>>) -> (Vec<FoundLog<T>>, Vec<Skipped>) {
    if found.len() == 1 {
        return (found, Vec::new());
    }
    let originals = signature::originals(&found.iter().map(|found| &found.signature).collect_vec());
    let (mut copies, mut is_kept) = (Vec::new(), vec![true; found.len()]);
    for (at, original) in originals.into_iter().enumerate() {
        let Some(Ok([copy, original])) = original.map(|original| found.get_disjoint_mut([at, original]))
        else {
            continue;
        };
        if copy.batches.is_subset(&original.batches) || copy.batches.is_superset(&original.batches) {
            original.batches.append(&mut copy.batches);
            let reason = SkipReason::Duplicate(original.name.clone());
            copies.push(Skipped { location: copy.files[0].clone(), reason, argument: copy.argument });
            is_kept[at] = false;
        }
    }
    (found.into_iter().zip(is_kept).filter_map(|(found, is_kept)| is_kept.then_some(found)).collect(), copies)
}

/// Joins a labelled stream to the earlier one with the same label, as for hourly exports, unless both have a
/// start.
pub(super) fn join_continuations<T>(found: Vec<FoundLog<T>>) -> Vec<FoundLog<T>> {
    let mut joined: Vec<FoundLog<T>> = Vec::with_capacity(found.len());
    let mut latest = BTreeMap::<String, usize>::new();
    for mut next in found {
        let label = next.history().map(LogHistory::label).unwrap_or_default();
        let earlier = latest.get(&label).filter(|_| !label.is_empty()).map(|&at| &mut joined[at]);
        match (earlier, next.state) {
            (
                Some(FoundLog { name, batches, membership, state: LogState::InMemory(earlier), .. }),
                LogState::InMemory(later),
            ) if !(later.has_start() && earlier.has_start()) => {
                earlier.join(*later);
                batches.append(&mut next.batches);
                (*name, *membership) = (earlier.name(), Membership::new(earlier));
            }
            (_, state) => {
                latest.insert(label, joined.len());
                joined.push(FoundLog { state, ..next });
            }
        }
    }
    joined
}
