//! The result of a comparison. Every output format is a function of this.

mod deviation;
mod installs;
mod runs;
mod sequences;
mod stages;

pub use deviation::{Deviation, Item, Pointer};
pub(super) use installs::installs;
pub(crate) use installs::{Install, Readiness};
pub(crate) use runs::Choice;
pub use runs::{Report, RunReport, Verdict};
pub(super) use sequences::sequences;
pub(crate) use stages::{Incident, StageReport, StageState};
pub(super) use stages::{incidents, stages};
