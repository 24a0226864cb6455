//! A side of `diff` or `notes`: some runs, or a baseline.

use crate::baseline::Baseline;
use crate::error::Error;
use crate::learn::{LearnOptions, learn_unchecked};
use crate::model::{Run, Scope};

pub(crate) enum Side {
    Runs { name: String, runs: Vec<Run> },
    Baseline { name: String, baseline: Box<Baseline> },
}

impl Side {
    pub fn runs(&self) -> &[Run] {
        match self {
            Self::Runs { runs, .. } => runs,
            Self::Baseline { .. } => &[],
        }
    }

    /// The side as a baseline, learned on the spot if need be. Its runs must be fit for that.
    pub fn baseline(&self, scope: Scope) -> Result<Baseline, Error> {
        match self {
            Self::Runs { name, runs } => Ok(learn_unchecked(
                runs,
                &LearnOptions { name: name.clone(), scope, ..LearnOptions::default() },
            )?
            .baseline),
            Self::Baseline { name, baseline } => Ok(baseline.changed(|it| it.name.clone_from(name))),
        }
    }
}
