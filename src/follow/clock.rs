//! Estimates the present time on the log's clock: the time of the last record, plus the time since that was
//! read.

use std::time::{Duration, Instant, SystemTime};

use jiff::Timestamp;

use crate::model::{Run, WallClock};

/// If a log is further than this from the present, its time zone cannot be the reason.
const ANOTHER_DAY: Duration = Duration::from_secs(24 * 3600);

#[derive(Default)]
pub(super) struct LogClock {
    /// The time of the last record, and when that was read.
    last: Option<(Duration, Instant)>,
}

impl LogClock {
    pub fn set(&mut self, runs: &[Run]) {
        let end = runs.iter().map(|run| run.end).max();
        if end != self.last.map(|(end, _)| end) {
            self.last = end.map(|end| (end, Instant::now()));
        }
    }

    pub fn now(&self) -> Option<Duration> {
        self.last.map(|(end, read)| end + read.elapsed())
    }
}

/// A note if the log's last record is more than a day from when the watch `began`. This is no error: the file
/// was written recently, so the log may be replayed on purpose, or the node's clock may be wrong.
pub(super) fn other_day(runs: &[Run], began: SystemTime) -> Option<String> {
    let now = WallClock::utc(Timestamp::try_from(began).ok()?);
    let ends = runs.iter().filter_map(|run| run.clock_at(run.end));
    let last = ends.min_by_key(|end| now.since(*end).unsigned_abs())?;
    (now.since(last).unsigned_abs() > ANOTHER_DAY).then(|| {
        format!("the log ends on {last}, so it may be of an earlier bring-up; --new-start waits for the next")
    })
}
