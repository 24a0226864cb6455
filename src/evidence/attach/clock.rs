//! Finds the instant of a run's time zero. klog has no zone, and an audit log's times are in UTC.

use jiff::Timestamp;

use crate::evidence::audit::summary::AuditSummary;
use crate::model::{Kind, ObjectKind, Run, WallClock};

/// Also sets the year and the time zone of `run.began`.
pub(super) fn zero(run: &mut Run, audit: &AuditSummary) -> Timestamp {
    let (Some(first), Some(last)) = (audit.first, audit.last) else { return Timestamp::UNIX_EPOCH };
    let began = match run.began {
        None => WallClock::utc(first.time),
        Some(began) if began.instant().is_some() => began,
        Some(began) => {
            // Align on the creation of a service that both logs show, or else on their starts or ends.
            let made = audit.creation_times().filter(|(id, _)| id.kind == ObjectKind::Service);
            let made: hashbrown::HashMap<_, _> = made.map(|(id, time)| (id.path(), time)).collect();
            let shared = run
                .milestones_of(Kind::Service)
                .find_map(|service| Some((service.at, *made.get(&service.subject)?)));
            let moments = shared
                .into_iter()
                .chain([(run.served_at().unwrap_or_default(), first.time), (run.end, last)]);
            let anchored = moments.filter_map(|(at, instant)| {
                let clock = began.anchored(at, instant);
                Some((clock.plus(at).instant()?.duration_since(instant).abs(), clock))
            });
            anchored.min_by_key(|(error, _)| error.as_secs() / 2).map_or(began, |(_, clock)| clock)
        }
    };
    run.began = Some(began);
    // A log from another day than the audit log's is taken to be in UTC.
    began
        .instant()
        .or_else(|| first.time.checked_add(began.since(WallClock::utc(first.time))).ok())
        .unwrap_or(first.time)
}
