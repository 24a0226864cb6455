//! A baseline and a run to a [`Report`].
//!
//! A `case` holds both, aligned. Each detector in `detect` turns that into findings, and `policy` gives
//! each finding its severity. `rows` then puts effects under their causes, and `wording` makes a
//! deviation of each such row. A row is as severe as its worst finding, so the last two steps cannot
//! change a verdict.

mod alignment;
mod case;
mod choice;
mod contents;
mod detect;
mod judge;
mod lookups;
mod policy;
mod renames;
mod report;
mod rows;
#[cfg(test)]
mod samples;
mod stage_names;
mod wording;

pub use case::CompareOptions;
pub(crate) use choice::BaselineCandidate;
pub use judge::compare;
pub(crate) use judge::{between, judge};
pub(crate) use policy::Policy;
pub use report::{Deviation, Item, Pointer, Report, RunReport, Verdict};
pub(crate) use report::{Incident, Install, Readiness, StageReport, StageState};
