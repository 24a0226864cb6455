//! What takes many runs: whether a change made a bring-up slower, when in a history something began, and
//! which clusters of a fleet are odd.
//!
//! `times` has each stage's time in each run, and says when a shift in it counts; `contents` has what each
//! run has. `diff` sets two sides' times against each other in `timing`. `trend` and `fleet` are the commands
//! of those names.

mod contents;
mod diff;
mod fleet;
mod holdup;
mod outcome;
mod side;
mod statistics;
mod times;
mod timing;
mod trend;

pub(crate) use diff::{Diff, bring_up};
pub(crate) use fleet::{Fleet, Group, Odd};
pub(crate) use outcome::CommandOutcome;
pub(crate) use side::Side;
pub(crate) use timing::{Speed, StageTiming};
pub(crate) use trend::{Picture, Trend, TrendFinding, TrendRun};
