//! Learns a baseline that will be saved, after making sure that every run is fit for that.

use std::cmp::Reverse;

use itertools::Itertools;
use rayon::prelude::*;

use super::{LearnOptions, Learned, learn_unchecked, scope_to_learn};
use crate::baseline::Baseline;
use crate::compare::{CompareOptions, judge};
use crate::error::Error;
use crate::fitness::{Comparison, Purpose, ensure_fit};
use crate::model::Run;

/// A baseline that exists already, and that the runs are compared with to see whether they are fit.
#[derive(Clone, Copy)]
pub(crate) struct ExistingBaseline<'a> {
    pub baseline: &'a Baseline,
    /// The baseline will be overwritten, rather than updated or extended.
    pub is_replaced: bool,
}

/// Learns what the runs have in common. Copies of one log count once.
///
/// # Errors
///
/// If there is no run, if the runs are too unlike, or if one is unfit: it is broken, blocked, damaged or
/// cut off, it stopped earlier or has fewer sources than another, or it may be one member of an HA cluster.
pub fn learn(runs: &[Run], options: &LearnOptions) -> Result<Learned, Error> {
    learn_against(&[], &runs.iter().collect_vec(), options)
}

/// Like [`learn`], but the runs must also be fit in comparison with the existing baselines.
pub(crate) fn learn_against(
    existing: &[ExistingBaseline<'_>],
    runs: &[&Run],
    options: &LearnOptions,
) -> Result<Learned, Error> {
    ensure_all_fit(existing, runs, options)?;
    // Any fault that the runs still have was allowed by `--allow-broken`, or is known to an existing baseline.
    let learned = learn_unchecked(runs, &LearnOptions { writes_faults_as_known: true, ..options.clone() })?;
    if let Some(fullest) = fullest(runs).filter(|_| runs.len() > 1) {
        let alone = LearnOptions { name: fullest.name.clone(), ..options.clone() };
        let baseline = learn_unchecked(&[fullest], &alone)?.baseline;
        // Compare every run with the most complete one, but require only the sources that all runs have.
        let baseline = &baseline.changed(|alone| alone.evidence.clone_from(&learned.baseline.evidence));
        ensure_all_fit(
            &[existing, &[ExistingBaseline { baseline, is_replaced: false }]].concat(),
            runs,
            options,
        )?;
    }
    Ok(learned)
}

fn ensure_all_fit(
    existing: &[ExistingBaseline<'_>],
    runs: &[&Run],
    options: &LearnOptions,
) -> Result<(), Error> {
    let scope = scope_to_learn(runs.iter().copied(), options.scope);
    let purpose = Purpose::Learn { allow_mixed: options.allow_mixed, allow_broken: &options.allow_broken };
    let refusal = |run: &&Run| {
        let options = CompareOptions { scope, ..CompareOptions::default() };
        let reports =
            existing.iter().map(|existing| judge(Some(existing.baseline), run, options)).collect_vec();
        let comparisons = existing.iter().zip(&reports).map(|(existing, report)| {
            let mut comparison = Comparison::new(existing.baseline, report);
            comparison.is_replaced = existing.is_replaced;
            comparison
        });
        ensure_fit(run, scope, purpose, &comparisons.collect_vec()).err()
    };
    let by_name = runs.iter().copied().sorted_by_key(|run| &run.name).collect_vec();
    by_name.par_iter().find_map_first(refusal).map_or(Ok(()), Err)
}

/// The run with the most sources, and among those the one with the most milestones.
fn fullest<'a>(runs: &[&'a Run]) -> Option<&'a Run> {
    let timed = |run: &Run| run.milestones.iter().filter(|milestone| milestone.kind.is_timed()).count();
    runs.iter()
        .copied()
        .max_by_key(|run| (run.evidence.len(), timed(run), run.objects.len(), Reverse(&run.name)))
}
