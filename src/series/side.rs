//! A side of `diff` or `notes`: some runs, or a baseline.

use crate::baseline::Baseline;
use crate::error::Error;
use crate::learn::{LearnOptions, learn_unchecked};
use crate::model::{Run, Scope};

pub(crate) enum Side {
    Runs { name: String, runs: Vec<Run> },
    Baseline { name: String, baseline: Baseline },
}

impl Side {
    pub fn runs(&self) -> &[Run] {
        match self {
            Self::Runs { runs, .. } => runs,
            Self::Baseline { .. } => &[],
        }
    }

    pub fn given_baseline(&self) -> Option<&Baseline> {
        if let Self::Baseline { baseline, .. } = self { Some(baseline) } else { None }
    }

    /// The side as a baseline. If the side is runs, one is learned from them, and the caller must have checked
    /// that they are fit.
    pub fn baseline(&self, scope: Scope) -> Result<Baseline, Error> {
        match self {
            Self::Runs { name, runs } => {
                let options = LearnOptions { name: name.clone(), scope, ..LearnOptions::default() };
                Ok(learn_unchecked(&Vec::from_iter(runs), &options)?.baseline)
            }
            Self::Baseline { name, baseline } => Ok(baseline.changed(|it| it.name.clone_from(name))),
        }
    }
}
