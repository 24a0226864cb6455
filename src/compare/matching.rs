//! Pairs the objects that a baseline expects with those of a run.

use hashbrown::HashMap;
use itertools::Itertools;

use crate::baseline::{Baseline, Expected, generalise, is_pattern, matches};
use crate::model::{Kind, Object, Run};

/// An apiserver that is given this flag does not start, so only a log's list of all flags has it.
const NEVER_GIVEN: &str = "--help";

#[derive(Default)]
pub(super) struct Matching<'a> {
    /// A pattern has a pair for each object that it matches.
    pub pairs: Vec<(Expected<'a>, &'a Object)>,
    pub absent: Vec<Expected<'a>>,
    /// The run lacks these, but would not show them either way.
    pub unseen: Vec<Expected<'a>>,
    pub extra: Vec<&'a Object>,
    /// How many of the baseline's objects the run has.
    pub matched: usize,
}

impl<'a> Matching<'a> {
    pub fn new(baseline: &'a Baseline, run: &'a Run) -> Self {
        let index: HashMap<_, _> = run
            .objects
            .iter()
            .enumerate()
            .map(|(at, object)| ((object.kind, object.subject.as_str()), at))
            .collect();
        let (mut matching, mut is_listed, mut unmet) =
            (Self::default(), vec![false; run.objects.len()], Vec::new());
        for expected in baseline
            .objects
            .iter()
            .filter(|expected| run.wanted.contains_any(expected.kind.about().object_in))
        {
            let fits =
                |object: &Object| object.kind == expected.kind && matches(expected.subject, &object.subject);
            let found = match index.get(&(expected.kind, expected.subject)) {
                None if is_pattern(expected.subject) => run.objects.iter().positions(fits).collect(),
                exact => Vec::from_iter(exact.copied()),
            };
            found.iter().for_each(|&at| is_listed[at] = true);
            matching.pairs.extend(found.iter().map(|&at| (expected, &run.objects[at])));
            if found.is_empty() { unmet.push(expected) } else { matching.matched += 1 }
        }

        // A name that differs only in a generated part is the same object.
        let unlisted = (0..run.objects.len()).filter(|&at| !is_listed[at] && !unmet.is_empty());
        let mut by_shape = unlisted
            .filter_map(|at| Some(((run.objects[at].kind, generalise(&run.objects[at].subject)?), at)))
            .into_group_map();
        for expected in unmet {
            match generalise(expected.subject)
                .and_then(|shape| by_shape.get_mut(&(expected.kind, shape))?.pop())
            {
                Some(at) => {
                    is_listed[at] = true;
                    matching.pairs.push((expected, &run.objects[at]));
                    matching.matched += 1;
                }
                // A known fault of something optional, such as a failed Job, need not come again.
                None if baseline.allows(expected.kind, expected.subject) => {}
                None if run.sight.shows(
                    expected.kind,
                    expected.attributes.workload_type(),
                    expected.subject,
                ) =>
                {
                    matching.absent.push(expected)
                }
                None => matching.unseen.push(expected),
            }
        }
        matching.extra = run
            .objects
            .iter()
            .zip(is_listed)
            .filter(|(_, is_listed)| !is_listed)
            .map(|(object, _)| object)
            .collect();
        matching.leave_out_defaults(baseline, run);
        matching
    }

    /// A log lists the flags that were not given too, and each release adds some. So where either side
    /// has a log's flags, none is unexpected, and where only one has, none is missing.
    fn leave_out_defaults(&mut self, baseline: &Baseline, run: &Run) {
        let in_baseline =
            baseline.objects.iter().any(|it| (it.kind, it.subject) == (Kind::Flag, NEVER_GIVEN));
        let in_run = run.object(Kind::Flag, NEVER_GIVEN).is_some();
        if in_baseline || in_run {
            self.extra.retain(|object| object.kind != Kind::Flag);
        }
        if in_baseline != in_run {
            self.absent.retain(|expected| expected.kind != Kind::Flag);
        }
    }
}
