//! Sorts findings into rows, one for each cause. It changes no finding.
//!
//! `causes` links each effect to its cause, with the help of `interruptions` and `problems`, and `roots` adds
//! the links between objects. `messages` and `groups` say which of the findings that are left are one cause between them.

mod causes;
mod groups;
mod interruptions;
mod lookup;
mod messages;
mod objects;
mod problems;
mod roots;

use hashbrown::HashMap;

pub(super) use self::groups::is_scattered;
use super::case::Case;
use crate::model::{Finding, Severity};

/// The index of a finding among those of its run.
type FindingId = usize;

/// One cause, with all that it led to.
pub(super) struct Row<'a> {
    /// There is at least one, and the first is the most telling.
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

pub(super) fn rows<'a>(case: &Case<'_>, findings: &'a [Finding]) -> Vec<Row<'a>> {
    if findings.is_empty() {
        return Vec::new();
    }
    let mut causes = causes::find_causes(case, findings);
    roots::follow(case, findings, &mut causes);
    let roots: Vec<_> =
        findings.iter().zip(&causes).filter(|(_, cause)| cause.is_none()).map(|(root, _)| root).collect();
    let (shared, roots) = messages::split_shared(case, roots);
    let mut rows: Vec<_> = shared
        .into_iter()
        .chain(groups::into_rows(case, &roots))
        .map(|heads| Row { heads, effects: Vec::new() })
        .collect();

    let heads = rows
        .iter()
        .enumerate()
        .flat_map(|(index, row)| row.heads.iter().map(move |&head| (std::ptr::from_ref(head), index)));
    let row_of: HashMap<_, _> = heads.collect();
    for (effect, cause) in findings.iter().zip(&causes) {
        if let Some(root) = std::iter::successors(*cause, |&cause| causes[cause]).last() {
            rows[row_of[&std::ptr::from_ref(&findings[root])]].effects.push(effect);
        }
    }
    rows
}
