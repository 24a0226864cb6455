//! The runs that are being accepted, with an index of their milestones.

use std::cell::RefCell;

use hashbrown::HashMap;
use rayon::prelude::*;

use crate::model::pattern::SubjectIndex;
use crate::model::{Kind, Milestone, Run};

pub(super) struct IndexedRun<'a> {
    pub run: &'a Run,
    index: SubjectIndex<'a, &'a Milestone>,
}

impl<'a> IndexedRun<'a> {
    /// The first milestone with this name, or that fits this pattern.
    pub fn find(&self, kind: Kind, subject: &str) -> Option<&'a Milestone> {
        self.index.matching(kind, subject).min_by_key(|milestone| milestone.at)
    }
}

pub(super) struct AcceptedRuns<'a> {
    pub runs: Vec<IndexedRun<'a>>,
    counted: RefCell<HashMap<(Kind, String), usize>>,
}

impl<'a> AcceptedRuns<'a> {
    pub fn new(runs: &'a [Run]) -> Self {
        let index = |run: &'a Run| {
            let milestones = run
                .milestones
                .iter()
                .map(|milestone| (milestone.kind, milestone.subject.as_str(), milestone));
            IndexedRun { run, index: SubjectIndex::new(milestones) }
        };
        Self { runs: runs.par_iter().map(index).collect(), counted: RefCell::default() }
    }

    /// How many runs have this milestone or plugin.
    pub fn count(&self, kind: Kind, subject: &str) -> usize {
        let has = |own: &&IndexedRun<'_>| match kind {
            Kind::Admission => own.run.loads(subject),
            _ => own.find(kind, subject).is_some(),
        };
        *self
            .counted
            .borrow_mut()
            .entry((kind, subject.to_owned()))
            .or_insert_with(|| self.runs.iter().filter(has).count())
    }
}
