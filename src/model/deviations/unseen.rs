//! What a baseline asks that a run's sources cannot show.

use std::collections::BTreeSet;

use crate::model::{Attribute, Damage, DeviationType, Evidence, Kind, ObjectKind};

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Unseen {
    /// The sources that taught the baseline, and that the run lacks.
    pub sources: Vec<Evidence>,
    /// The files that could be read only in part.
    pub damaged: Vec<Damage>,
    pub kinds: BTreeSet<Kind>,
    /// The kinds whose settings no source shows.
    pub settings: BTreeSet<ObjectKind>,
    /// The unknown attributes of objects that are there.
    pub attributes: BTreeSet<Attribute>,
    /// The deadlines that no source can time, as `workload shop/web`.
    pub deadlines: Vec<String>,
    /// The types that the baseline's `severity` makes errors, and that no source could give rise to.
    pub types: Vec<DeviationType>,
    pub compared_nothing: bool,
}

impl Unseen {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether no conclusion can be drawn from the run, as opposed to conclusions about only some things.
    pub fn is_unusable(&self) -> bool {
        self.compared_nothing || !self.damaged.is_empty()
    }
}
