//! Makes and changes baselines from runs.
//!
//! `fresh` learns a new baseline, and `golden` first makes sure that the runs are fit. `accept` takes deviations
//! into a baseline, `waive` adds waivers, `update` learns its times again, and `extend` and `factor` write
//! layers. For objects they all use `merge`, which merges the join of the runs into a baseline.

mod accept;
mod extend;
mod factor;
mod fresh;
mod golden;
mod merge;
mod update;
mod waive;

pub(crate) use accept::{AcceptOptions, AcceptSummary, accept};
pub(crate) use extend::extend;
pub(crate) use factor::factor;
pub use fresh::{LearnOptions, Learned};
pub(crate) use fresh::{learn_unchecked, scope_to_learn};
pub use golden::learn;
pub(crate) use golden::{ExistingBaseline, learn_against};
pub(crate) use update::update;
pub(crate) use waive::{WaiveOptions, waive};
