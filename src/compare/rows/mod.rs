//! Sorts findings into rows, one for each cause. It changes no finding.
//!
//! First each effect is linked to its cause: by the `rules`, in the order of their `ranking`, and then along the
//! `references` between objects. The findings that have no cause head the rows, and `messages` and `groups` say
//! which of those share one.

mod by_object;
mod candidates;
mod denied_by;
mod groups;
mod interruptions;
mod messages;
mod problems;
mod ranking;
mod references;
mod rules;

use hashbrown::HashMap;
use itertools::Itertools;

use self::candidates::Candidates;
pub(super) use self::groups::looks_like_one_ha_member;
use super::case::Case;
use crate::model::{Finding, Severity};

/// The index of a finding among those of its run.
type FindingId = usize;

/// One cause, with all that it led to.
pub(super) struct Row<'a> {
    /// The findings that are the cause. There is at least one, and the summary is about the first.
    pub heads: Vec<&'a Finding>,
    pub effects: Vec<&'a Finding>,
}

impl<'a> Row<'a> {
    pub fn findings(&self) -> impl Iterator<Item = &'a Finding> + Clone {
        self.heads.iter().chain(&self.effects).copied()
    }

    pub fn severity(&self) -> Severity {
        self.findings().map(|finding| finding.severity).max().unwrap_or(Severity::Info)
    }
}

/// For each finding, the finding that explains it. These links never form a circle.
struct Causes(Vec<Option<FindingId>>);

impl Causes {
    fn get(&self, effect: FindingId) -> Option<FindingId> {
        self.0[effect]
    }

    /// The finding itself, its cause, the cause of that, and so on.
    fn chain(&self, finding: FindingId) -> impl Iterator<Item = FindingId> {
        std::iter::successors(Some(finding), |&effect| self.0[effect])
    }

    /// Gives a finding that has no cause yet the first of `candidates` that does not follow from it.
    fn link(&mut self, effect: FindingId, candidates: impl IntoIterator<Item = FindingId>) {
        if self.0[effect].is_none() {
            self.0[effect] = candidates.into_iter().find(|&cause| !self.chain(cause).contains(&effect));
        }
    }
}

pub(super) fn group<'a>(case: &Case<'_>, findings: &'a [Finding]) -> Vec<Row<'a>> {
    let candidates = Candidates::new(case, findings);
    let mut causes = Causes(vec![None; findings.len()]);
    for (id, finding) in findings.iter().enumerate() {
        causes.link(id, ranking::rules_for(finding).iter().filter_map(|rule| rule(&candidates, finding)));
    }
    references::follow(case, findings, &mut causes);

    let (roots, effects): (Vec<_>, Vec<_>) = (0..findings.len()).partition(|&id| causes.get(id).is_none());
    let (with_one_message, roots) =
        messages::split_shared(case, roots.iter().map(|&id| &findings[id]).collect());
    let groups = with_one_message.into_iter().chain(groups::into_rows(case, &roots));
    let mut rows = groups.map(|heads| Row { heads, effects: Vec::new() }).collect_vec();

    let mut row_by_head = HashMap::new();
    for (index, row) in rows.iter().enumerate() {
        row_by_head.extend(row.heads.iter().map(|&head| (std::ptr::from_ref(head), index)));
    }
    for effect in effects {
        let root = causes.chain(effect).last().unwrap_or(effect);
        rows[row_by_head[&std::ptr::from_ref(&findings[root])]].effects.push(&findings[effect]);
    }
    rows
}
