//! The commands that compare many runs: `diff`, `trend` and `fleet`.
//!
//! `times` has each stage's time in each run, and decides when a change in it is significant. `contents` has each
//! run's milestones and objects. `timing` makes the table of times for `diff`.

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
