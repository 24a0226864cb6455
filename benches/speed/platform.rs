//! Generates large audit logs and dumps from a recorded bring-up.

use std::fs;
use std::io;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};

use crate::files::{cached, fixture, write_sized};

/// Just after the recording.
const TRAFFIC_BEGINS: Timestamp = Timestamp::constant(1_798_210_800, 0);
const STEP: SignedDuration = SignedDuration::from_micros(2_003);
const READS_PER_WRITE: usize = 9;
const TIME_KEY: &str = "\"stageTimestamp\":\"";

/// The bring-up, then its reads and its updates of existing objects, with their bodies, again and again.
pub fn audit_log(megabytes: usize) -> io::Result<PathBuf> {
    cached(&format!("audit-{megabytes}.log"), |path| {
        let recorded = fixture("platform/healthy-1/audit.log.gz")?;
        let with = |verbs: [&'static str; 2]| {
            let is_wanted = move |line: &&str| {
                line.contains("\"code\":200")
                    && verbs.iter().any(|verb| line.contains(&format!("\"verb\":\"{verb}\"")))
            };
            recorded.lines().filter(is_wanted).collect::<Vec<_>>().into_iter().cycle()
        };
        let (mut reads, mut writes) = (with(["get", "list"]), with(["update", "patch"]));
        let times = std::iter::successors(Some(TRAFFIC_BEGINS), |&time| Some(time + STEP));
        let traffic = times.enumerate().filter_map(|(number, time)| {
            let event = if number % (READS_PER_WRITE + 1) == 0 { writes.next() } else { reads.next() };
            let (before, after) = event?.split_once(TIME_KEY)?;
            Some(format!("{before}{TIME_KEY}{time:.6}\"{}", after.split_once('"')?.1))
        });
        write_sized(path, megabytes, ["", "\n", "\n"], recorded.lines().map(str::to_owned).chain(traffic))
    })
}

/// The whole bring-up again and again, each time an hour later, so most events are writes with bodies.
pub fn repeated_audit_log(megabytes: usize) -> io::Result<PathBuf> {
    cached(&format!("audit-repeated-{megabytes}.log"), |path| {
        let recorded = fixture("platform/healthy-1/audit.log.gz")?;
        let later = |event: &str, hours: i64| {
            let (before, after) = event.split_once(TIME_KEY)?;
            let (time, after) = after.split_once('"')?;
            let time = time.parse::<Timestamp>().ok()? + SignedDuration::from_hours(hours);
            Some(format!("{before}{TIME_KEY}{time:.6}\"{after}"))
        };
        let events = (0..).flat_map(|hours| recorded.lines().filter_map(move |event| later(event, hours)));
        write_sized(path, megabytes, ["", "\n", "\n"], events)
    })
}

/// A folder of YAML lists, as a must-gather has: the recorded objects, again and again in other namespaces.
pub fn dump(megabytes: usize) -> io::Result<PathBuf> {
    cached(&format!("dump-{megabytes}"), |folder| {
        let recorded = fixture("platform/healthy-1/objects.yaml.gz")?;
        for number in 0..megabytes * 1_000_000 / recorded.len() {
            let namespace = folder.join(format!("namespaces/team-{number}"));
            let moved = recorded.replace("\n    namespace: ", &format!("\n    namespace: team-{number}-"));
            fs::create_dir_all(&namespace)?;
            fs::write(namespace.join("objects.yaml"), moved)?;
        }
        Ok(())
    })
}
