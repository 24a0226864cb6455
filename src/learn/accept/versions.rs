//! Runs of several versions cannot be accepted together.

use itertools::Itertools;

use crate::baseline::Baseline;
use crate::error::Error;
use crate::model::{Run, words};

/// Refuses runs of several versions. Each version would replace the baseline's, so only the last would stay.
pub(super) fn ensure_one_version(baseline: &Baseline, runs: &[Run]) -> Result<(), Error> {
    let versions = runs
        .iter()
        .filter_map(|run| Some((run.version.as_deref()?, run)))
        .unique_by(|(version, _)| *version)
        .collect_vec();
    match versions.iter().find(|(version, _)| versions.len() > 1 && !baseline.expects(version)) {
        Some((_, run)) if !baseline.kubernetes.0.is_empty() => {
            let all = words::some(versions.iter().map(|(version, _)| version), 3);
            let cause = format!(
                "these runs are of different versions ({all}); accept those of one, or pass --optional to allow each"
            );
            Err(Error::unfit(&run.name, cause))
        }
        _ => Ok(()),
    }
}
