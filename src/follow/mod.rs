//! Follows logs as they grow, until the bring-up has passed or can no longer pass.
//!
//! A `source` keeps what has arrived for one argument, from a `pipe` or from a `folder` with a `tail` for each
//! file. `inputs` holds all sources, and `new_start` leaves out an earlier bring-up. Whenever something
//! arrives, the runs are judged as they would be offline, and `stop_rule` says whether waiting could change the
//! result. `cluster` does the same with repeated collections in place of files.

mod clock;
mod cluster;
mod folder;
mod inputs;
mod new_start;
mod pipe;
mod source;
mod stop_rule;
mod tail;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use self::clock::{LogClock, other_day};
use self::inputs::FollowedInputs;
use self::stop_rule::{Ending, StopRule};
use crate::baseline::Baseline;
use crate::collect::Target;
use crate::compare::{CompareOptions, Deviation, Report, compare};
use crate::error::Error;
use crate::evidence::{Gathered, ReadOptions};
use crate::model::{Run, Severity};

/// Files are polled, which works on every file system and costs a few system calls.
const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// What to follow, and when to stop.
pub(crate) struct Watch<'a> {
    pub paths: &'a [PathBuf],
    /// The cluster to collect, in place of any paths.
    pub cluster: Option<Target>,
    pub baseline: Option<&'a Baseline>,
    pub read: ReadOptions,
    pub compare: CompareOptions,
    /// The least severity that ends the wait.
    pub stops_on: Severity,
    /// Leaves out what the files hold from before the next start.
    pub new_start: bool,
    pub settle: Duration,
    pub timeout: Duration,
}

/// How far a watch has got.
pub(crate) struct Progress<'a> {
    pub report: &'a Report,
    /// The rows that are waited for.
    pub outstanding: Vec<&'a Deviation>,
    /// Whether the files' content is being left out until the apiserver starts again.
    pub awaits_start: bool,
    /// Why the cluster could not be collected just now.
    pub cluster_error: Option<&'a Error>,
}

/// Calls `observe` after each look at the input. Returns the last report, with what was gathered for it.
pub(crate) fn follow(
    watch: &Watch<'_>,
    is_interrupted: &AtomicBool,
    mut observe: impl FnMut(&Progress<'_>),
) -> (Report, Gathered<Run>) {
    if let Some(target) = &watch.cluster {
        return cluster::follow(target, watch, is_interrupted, observe);
    }
    let began = SystemTime::now();
    let mut inputs = FollowedInputs::open(watch);
    let (mut stop_rule, mut clock) = (StopRule::new(watch), LogClock::default());
    let mut gathered = inputs.gather();
    clock.set(&gathered.runs);
    loop {
        let has_grown = inputs.poll();
        if has_grown {
            gathered = inputs.gather();
            clock.set(&gathered.runs);
        }
        let has_ended = inputs.have_ended();
        // While the input is open, time goes on after the last record, up to the end of any window.
        let now = clock.now().filter(|_| !has_ended).map(|now| now.min(watch.read.window.unwrap_or(now)));
        let mut report = compare(watch.baseline, &gathered.runs, CompareOptions { now, ..watch.compare });
        let outstanding = stop_rule.outstanding(&report).collect();
        observe(&Progress {
            report: &report,
            outstanding,
            awaits_start: inputs.awaits_start(),
            cluster_error: None,
        });

        let forced = if is_interrupted.load(Ordering::Relaxed) {
            Some(Ending::Interrupted)
        } else if has_ended || inputs.have_failed() {
            Some(Ending::InputEnded)
        } else {
            (now.is_some() && now == watch.read.window).then_some(Ending::WindowClosed)
        };
        if let Some(ending) =
            forced.or_else(|| stop_rule.decide(&report, gathered.errors.is_empty(), has_grown))
        {
            let other_day = other_day(&gathered.runs, began).filter(|_| !has_ended && !watch.new_start);
            report.notes.extend(stop_rule.explain(ending, &report).into_iter().chain(other_day));
            let failures = inputs.failures();
            if !failures.is_empty() {
                gathered.errors = failures;
            }
            return (report, gathered);
        }
        inputs.wait(POLL_INTERVAL);
    }
}
