//! The milestones and objects of each run in a fleet, as sorted numbers, so that thousands of runs can be
//! compared quickly.

use hashbrown::HashMap;
use itertools::Itertools;

use crate::kubernetes::Component;
use crate::model::{Components, Kind, Run, Scope};
use crate::series::contents::{GeneratedNames, RunContent, contents};

/// The index of one plugin, API, service or object in [`Inventories`].
pub(super) type ContentId = usize;

pub(super) struct Inventories<'a> {
    pub runs: &'a [Run],
    pub scope: Scope,
    contents: Vec<RunContent<'a>>,
    /// For each run, what it has, sorted.
    by_run: Vec<Vec<ContentId>>,
    components: &'a Components,
}

impl<'a> Inventories<'a> {
    pub fn new(runs: &'a [Run], scope: Scope, components: &'a Components) -> Self {
        let names = GeneratedNames::from_runs(runs);
        let mut ids = HashMap::new();
        let inventory = |run: &'a Run| {
            let series = run.release().map(|release| release.series());
            let release =
                series.map(|(major, minor)| RunContent::milestone(Kind::Version, format!("{major}.{minor}")));
            // Which resources were written before a log ends is partly chance, so resources are left out.
            let all = contents(run, &names).filter(|content| content.kind != Kind::Resource);
            let shown = all
                .filter(|content| content.kind.about().survives_restart || content.could_show_in(run, scope));
            let id = |content| {
                let next = ids.len();
                *ids.entry(content).or_insert(next)
            };
            shown.chain(release).map(id).sorted_unstable().dedup().collect()
        };
        let by_run = runs.iter().map(inventory).collect();
        let contents = ids.into_iter().sorted_by_key(|(_, id)| *id).map(|(content, _)| content).collect();
        Self { runs, scope, contents, by_run, components }
    }

    pub fn in_run(&self, run: usize) -> &[ContentId] {
        &self.by_run[run]
    }

    pub fn content(&self, id: ContentId) -> &RunContent<'a> {
        &self.contents[id]
    }

    /// `None` for what is Kubernetes' own.
    pub fn component(&self, id: ContentId) -> Option<Component> {
        self.components.component_of(self.contents[id].kind, &self.contents[id].subject)
    }

    /// Whether the run's sources would show it if the cluster had it.
    pub fn could_show(&self, run: usize, id: ContentId) -> bool {
        self.contents[id].could_show_in(&self.runs[run], self.scope)
    }
}

/// The ids that are in `first` and not in `second`. Both must be sorted.
pub(super) fn only_in<'s>(
    first: &'s [ContentId],
    second: &'s [ContentId],
) -> impl Iterator<Item = ContentId> + 's {
    first.iter().copied().filter(|id| second.binary_search(id).is_err())
}
