//! Makes a run of a summary. This is the first step that sees the events in order.
//!
//! `timeline` puts each event on the run's clock as a `LoggedEvent`, and finds time zero. `starts` divides the
//! log at each restart. `milestones` and `problems` then make the run's lists, and `inferred` adds what only a
//! whole cluster's logs show.

mod clock_steps;
pub(crate) mod inferred;
mod logged;
mod milestones;
pub(crate) mod problems;
mod stalls;
mod starts;
pub(crate) mod timeline;
