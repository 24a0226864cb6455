//! Corrects a log's times where the node's clock was set back. Time can also jump back because two logs were
//! concatenated, and such jumps are left alone.

use std::time::Duration;

use itertools::Itertools;

use super::logged::LoggedEvent;
use crate::evidence::log::clock::Clock;
use crate::evidence::log::jumps::{Jump, Jumps};
use crate::evidence::log::messages::event::Event;
use crate::model::{ClockStep, Sighting};

/// A start logs its flags and warnings at most this long before its first recognised record.
pub(super) const PREAMBLE: Duration = Duration::from_secs(10);
/// The kubelet waits at most this long to start a container again.
const LONGEST_BACK_OFF: Duration = Duration::from_secs(300);

/// Adds each step's size to all times after that step, and corrects `span` to match.
pub(super) fn correct(
    events: &mut [LoggedEvent],
    span: &mut (Duration, Duration),
    jumps: &Jumps,
    clock: &Clock,
) -> Vec<ClockStep> {
    let Some((first, last)) = jumps.ends() else { return Vec::new() };
    let ends = (clock.elapsed(first), clock.elapsed(last));
    let real = jumps.if_few().iter().filter(|jump| is_clock_step(jump, events, ends, clock)).collect_vec();
    let (mut steps, mut lost) = (Vec::new(), Duration::ZERO);
    for jump in real {
        let by = clock.elapsed(jump.from).saturating_sub(clock.elapsed(jump.to));
        let later = events.iter_mut().flat_map(|logged| &mut logged.sightings);
        for sighting in later.filter(|sighting| sighting.line >= jump.line) {
            sighting.at += by;
            sighting.last += by;
        }
        steps.push(ClockStep { at: clock.elapsed(jump.from) + lost, by, line: jump.line });
        lost += by;
        *span = (ends.0, ends.1 + lost);
    }
    steps
}

/// Whether the clock was set back at this jump, so that the same process wrote the records on both sides.
fn is_clock_step(
    jump: &Jump,
    events: &[LoggedEvent],
    (first, last): (Duration, Duration),
    clock: &Clock,
) -> bool {
    let (from, to) = (clock.elapsed(jump.from), clock.elapsed(jump.to));
    let all =
        events.iter().flat_map(|logged| logged.sightings.iter().map(|sighting| (logged.event, sighting)));
    let (before, after): (Vec<_>, Vec<_>) =
        all.sorted_by_key(|(_, sighting)| sighting.line).partition(|(_, sighting)| sighting.line < jump.line);
    let is_start = |(event, _): &(Event, &Sighting)| event.begins_start();

    let is_another_start = after.iter().any(|found| is_start(found) && found.1.at <= to + PREAMBLE);
    let is_previous_log = last < first
        && first - last <= LONGEST_BACK_OFF
        && after.iter().any(|(event, _)| *event == Event::Stopping || event.is_fatal());
    let earlier: hashbrown::HashSet<_> = before.iter().map(|(_, sighting)| sighting.at).collect();
    let is_copy = after.iter().any(|(_, sighting)| earlier.contains(&sighting.at));
    // If the jump was to an old record that is only quoted, time soon jumps forward again.
    let times = std::iter::once(to).chain(after.iter().map(|(_, sighting)| sighting.at)).chain([last]);
    let returns_to_old_time =
        times.tuple_windows().any(|(a, b)| a < from && b >= from && b - a >= from.saturating_sub(to) / 2);
    before.iter().any(is_start) && !(is_another_start || is_previous_log || is_copy || returns_to_old_time)
}
