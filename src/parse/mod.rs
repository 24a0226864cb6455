//! Records to runs.
//!
//! `rules` and `problems` say what each message means. A `summary` folds those events in constant
//! memory. `gather` decides which summaries are one apiserver's `history`, and `settle` works out
//! all that depends on position, which gives a [`Run`].

mod cause;
mod clock;
mod cluster;
mod event;
mod gather;
mod history;
mod identity;
mod lives;
mod message;
mod milestones;
mod occurrences;
mod problems;
mod rules;
mod run;
mod settle;
mod summary;
mod timed;
mod troubles;

pub(crate) use cause::Cause;
pub(crate) use gather::{Gathered, Text, gather, gather_texts};
pub use gather::{Merge, ReadOptions, read, read_from};
pub(crate) use identity::is_another_pods;
pub(crate) use run::{Datastore, Disagreement, Failing, Life, Mark, Member, optional_seconds, seconds};
pub use run::{Kind, Milestone, Place, Problem, ProblemKind, Run, SlowRequests};
pub(crate) use summary::Summary;
