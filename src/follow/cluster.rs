//! Follows a cluster that has no log to tail, by collecting it again and again. Nothing is written to disk.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use super::stop_rule::{Ending, StopRule};
use super::{POLL_INTERVAL, Progress, Watch};
use crate::collect::{CollectError, Collection, FailureLogs, Kubectl, KubectlError, Target, collect};
use crate::compare::{Report, compare};
use crate::error::Error;
use crate::evidence::{Gathered, ReadOptions, gather_texts};
use crate::model::{DeviationType, Run};

/// The run's name, which also serves as the folder in its files' paths.
const NAME: &str = "cluster";
/// The pause after a collection is as long as the collection took, to spare the apiserver, and at least this
/// long.
const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
const REQUEST_LIMIT: Duration = Duration::from_secs(60);

pub(super) fn follow(
    target: &Target,
    watch: &Watch<'_>,
    is_interrupted: &AtomicBool,
    mut observe: impl FnMut(&Progress<'_>),
) -> (Report, Gathered<Run>) {
    let (began, mut stop_rule) = (Instant::now(), StopRule::new(watch));
    let is_interrupted = || is_interrupted.load(Ordering::Relaxed);
    let is_over = || is_interrupted() || began.elapsed() >= watch.timeout;
    let mut gathered = gather_texts(Vec::new(), watch.read);
    // Why the last attempt gave nothing. It is `None` only after a complete collection.
    let mut failure = Some(CollectError::Kubectl(KubectlError::Cancelled));
    let mut is_first = true;
    loop {
        // The timeout does not cut the first collection short, so that there is something to report.
        let is_cancelled = move || if is_first { is_interrupted() } else { is_over() };
        let kubectl = Kubectl { target, limit: REQUEST_LIMIT, is_cancelled: &is_cancelled };
        let attempt = Instant::now();
        match collect(kubectl, FailureLogs::Skipped, &ProgressBar::hidden()) {
            Ok(collection) => (gathered, failure) = (read(collection, watch.read), None),
            Err(CollectError::Kubectl(KubectlError::Cancelled)) => {}
            Err(error) => failure = Some(error),
        }
        is_first = false;
        let error = failure.as_ref().map(|failure| failure.about(target));
        let mut report = compare(watch.baseline, &gathered.runs, watch.compare);
        let ending = match failure {
            _ if is_interrupted() => Some(Ending::Interrupted),
            Some(CollectError::Kubectl(_)) => Some(Ending::InputEnded),
            _ => stop_rule.decide(&report, error.is_none() && gathered.errors.is_empty(), true),
        };
        if let Some(ending) = ending {
            report.notes.extend(stop_rule.explain(ending, &report).filter(|_| !report.runs.is_empty()));
            gathered.errors.extend(error.or_else(|| never_came_up(&stop_rule, &report, watch)));
            return (report, gathered);
        }
        let outstanding = stop_rule.outstanding(&report).collect();
        observe(&Progress {
            report: &report,
            outstanding,
            awaits_start: false,
            cluster_error: error.as_ref(),
        });

        let next = Instant::now() + attempt.elapsed().max(SHORTEST_PAUSE);
        while Instant::now() < next && !is_over() {
            thread::sleep(POLL_INTERVAL);
        }
    }
}

/// An error if the wait ended while something was unready. With no baseline that is only a warning, so the
/// check would otherwise pass.
fn never_came_up(stop_rule: &StopRule<'_>, report: &Report, watch: &Watch<'_>) -> Option<Error> {
    let row = stop_rule.outstanding(report).find(|row| row.kind == DeviationType::Unready)?;
    let would_pass = watch.baseline.is_none() && !report.reaches(Some(watch.stops_on));
    would_pass.then(|| Error::unfit(NAME, format!("the wait ended while {}", row.summary)))
}

fn read(collection: Collection, options: ReadOptions) -> Gathered<Run> {
    let (progress, mut texts, mut errors) = (AtomicU64::new(0), Vec::new(), Vec::new());
    for (name, content) in collection.files {
        match options.reader(&progress).stream(&format!("{NAME}/{name}"), &mut &content[..]) {
            Ok(own) => texts.extend(own),
            Err(error) => errors.push(error),
        }
    }
    let mut gathered = gather_texts(vec![(NAME.to_owned(), texts)], options);
    gathered.errors.extend(errors);
    gathered
}
