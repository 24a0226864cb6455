//! Decides whether something that not every run has appeared, disappeared or is flaky.

use std::ops::Range;

use crate::model::thresholds::FEWEST_RUNS;

/// An absence at the start or end of a history is a real change if flakiness would cause it with less than this
/// probability.
const MAX_CHANCE: f64 = 0.001;

/// Positions and counts refer only to the runs whose sources could have shown the subject.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum PresencePattern {
    Appeared(usize),
    Disappeared(usize),
    Flaky { first: usize, having: usize, of: usize },
}

impl PresencePattern {
    pub fn first(&self) -> usize {
        let (Self::Appeared(first) | Self::Disappeared(first) | Self::Flaky { first, .. }) = self;
        *first
    }

    /// Converts the position of the first run, for example to an index among all runs.
    pub fn map(mut self, recount: impl Fn(usize) -> usize) -> Self {
        let (Self::Appeared(first) | Self::Disappeared(first) | Self::Flaky { first, .. }) = &mut self;
        *first = recount(*first);
        self
    }
}

/// Groups consecutive indexes into ranges: `[1, 2, 5]` gives `1..3` and `5..6`.
pub(super) fn blocks(runs: &[usize]) -> Vec<Range<usize>> {
    runs.chunk_by(|a, b| a + 1 == *b).map(|block| block[0]..block[block.len() - 1] + 1).collect()
}

/// `having` has the sorted positions of the runs that have the subject, out of `runs` runs. A few changes that
/// each last are reported one by one, and anything else as flaky.
pub(super) fn classify(having: &[usize], runs: usize) -> Vec<PresencePattern> {
    let blocks = blocks(having);
    let edges = blocks
        .iter()
        .flat_map(|block| [PresencePattern::Appeared(block.start), PresencePattern::Disappeared(block.end)]);
    let is_inner = |edge: &PresencePattern| {
        !matches!(edge, PresencePattern::Appeared(0)) && *edge != PresencePattern::Disappeared(runs)
    };
    let inner: Vec<usize> =
        blocks.iter().flat_map(|block| [block.start, block.end]).filter(|&at| 0 < at && at < runs).collect();
    if inner.len() <= 4 && inner.windows(2).all(|pair| pair[1] - pair[0] >= FEWEST_RUNS) {
        return edges.filter(is_inner).collect();
    }

    let (first, end) = (blocks[0].start, blocks[blocks.len() - 1].end);
    let absent_share = (end - first - having.len() + 1) as f64 / (end - first + 2) as f64;
    let is_lasting = |absence: usize| {
        having.len() >= FEWEST_RUNS
            && absent_share.powi(absence as i32) < MAX_CHANCE
            && absence >= FEWEST_RUNS
    };
    let during =
        (if is_lasting(first) { first } else { 0 })..(if is_lasting(runs - end) { end } else { runs });
    // The finding begins at the first run that has the rarer state.
    let first_absence = if during.start < first { during.start } else { blocks[0].end };
    let flaky = PresencePattern::Flaky {
        first: if having.len() * 2 >= during.len() { first_absence } else { first },
        having: having.len(),
        of: during.len(),
    };
    [PresencePattern::Appeared(during.start), flaky, PresencePattern::Disappeared(during.end)]
        .into_iter()
        .filter(is_inner)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::PresencePattern::{Appeared, Disappeared, Flaky};
    use super::*;

    fn patterns_in(history: &str) -> Vec<PresencePattern> {
        classify(&history.match_indices('x').map(|(at, _)| at).collect::<Vec<_>>(), history.len())
    }

    #[test]
    fn a_lasting_change_is_told_with_its_first_run() {
        assert_eq!(patterns_in("xxxxxx"), []);
        assert_eq!(patterns_in("....xx"), [Appeared(4)]);
        assert_eq!(patterns_in("xxxxx."), [Disappeared(5)]);
        assert_eq!(patterns_in("xx....xxx"), [Disappeared(2), Appeared(6)]);
    }

    #[test]
    fn what_comes_and_goes_is_flaky() {
        assert_eq!(patterns_in("xxx.xxxx.xxx"), [Flaky { first: 3, having: 10, of: 12 }]);
        assert_eq!(patterns_in(".xx.xxxx.xx."), [Flaky { first: 0, having: 8, of: 12 }]);
        assert_eq!(patterns_in("............x......."), [Flaky { first: 12, having: 1, of: 20 }]);
        assert_eq!(
            patterns_in("..........xxxx.xxxxx"),
            [Appeared(10), Flaky { first: 14, having: 9, of: 10 }]
        );
    }
}
