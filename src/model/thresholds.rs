//! The thresholds that decide verdicts in several modules, each with its reason.

use std::time::Duration;

/// Fewer runs than this do not show how healthy ones vary.
pub(crate) const ENOUGH_RUNS: u32 = 3;

/// One `kubectl apply` or `helm install` writes its objects within this time of each other.
pub(crate) const STAGE_GAP: Duration = Duration::from_secs(1);
/// A component that pauses for longer than this waited for something, which is worth timing by itself.
pub(crate) const LONG_WAIT: Duration = Duration::from_secs(10);

/// Healthy runs' stages differ by up to about this factor.
pub(crate) const SLOW_FACTOR: u32 = 2;
/// A delay below this is not worth a person's time, whatever its factor.
pub(crate) const SLOW_MARGIN: Duration = Duration::from_secs(10);

/// A bring-up is slow as a whole from this factor. A healthy host is seldom that much slower than usual.
pub(crate) const WHOLE_FACTOR: f64 = 1.33;
/// The same factor for a baseline of one or two runs, which may have had a quick host.
pub(crate) const LONE_WHOLE_FACTOR: f64 = 1.5;
/// A busy host can double a short bring-up, so a bring-up is slow as a whole only if it also takes this much
/// longer.
pub(crate) const WHOLE_MARGIN: Duration = Duration::from_secs(60);
/// The factor for a stage against a run or two. A retry can nearly double a wait on either side.
pub(crate) const LONE_FACTOR: f64 = 2.5;
/// With this many stages slow, the cause is more likely one that they share.
pub(crate) const SLOW_STAGES: usize = 3;
/// No retry makes a wait this many times longer, so even one such run among many is reported.
pub(crate) const STALL_FACTOR: u32 = 4;

/// Two clusters can have the same fault, so in all but a small fleet a group takes this many.
pub(crate) const GROUP_RUNS: usize = 3;
/// Clusters that others outnumber by this factor are odd, if they are otherwise like them.
pub(crate) const OUTNUMBERED: usize = 10;
/// Clusters that differ in more components than this are another flavour, however few they are.
pub(crate) const VARIANT_COMPONENTS: usize = 2;

/// Standard errors by which two sides must differ. Of some twenty stages, none should do so by chance.
pub(crate) const SIDES_APART: f64 = 3.6;
/// Over many runs, a shift counts from this factor. Less is what one CI host differs from another by.
pub(crate) const SHIFT_FACTOR: f64 = 1.25;
/// Standard errors by which a step or a drift must stand out. It is high because every run is tested as a step.
pub(crate) const HISTORY_APART: f64 = 5.0;
/// A new level must hold for this many runs. Fewer can be retries that fell close together.
pub(crate) const SETTLED_RUNS: usize = 5;
/// A shift that is larger than a retry could explain needs only this many runs.
pub(crate) const FEWEST_RUNS: usize = 3;
/// A change that takes fewer runs than this is a step or two, and no drift.
pub(crate) const DRIFT_RUNS: usize = 12;

/// A flavour's stage gets its own time when that differs from the inherited time by this share and by the
/// margin below.
pub(crate) const OWN_TIME_SHARE: f64 = 0.25;
/// A smaller difference is well within what `slow` allows, and is not worth a line in the flavour's file.
pub(crate) const OWN_TIME_MARGIN: Duration = Duration::from_secs(3);
/// A waiver for something rare is needed by few runs, so one is called unused only after this many.
pub(crate) const WAIVER_RUNS: usize = 10;

/// One failure and its retry are routine, so a problem persists from this many occurrences.
pub(crate) const PERSISTENT_COUNT: u64 = 3;
/// Quick retries end within this time, so a problem that persists spans at least as much.
pub(crate) const PERSISTENT_SPAN: Duration = Duration::from_secs(10);
/// Retries make a burst's size vary, so a known problem is excused up to this many times its highest count.
pub(crate) const KNOWN_FACTOR: u64 = 3;
/// A factor means little on a count of one or two, so this many more are always excused.
pub(crate) const KNOWN_MARGIN: u64 = 5;
/// A problem that stops work for about a minute has outlasted a leader election or a pod's restart.
pub(crate) const LASTING_SPAN: Duration = Duration::from_secs(55);
/// Fewer records than this in that time are stray failures, not an outage.
pub(crate) const LASTING_COUNT: u64 = 4;
/// The apiserver's own clients retry at least this often, so records with less between them are one outage.
pub(crate) const USUAL_RETRY: Duration = Duration::from_secs(120);
/// Controllers back off to 1,000 s at the most.
pub(crate) const LONGEST_RETRY: Duration = Duration::from_secs(1_100);
/// A problem that was frequent is taken to be over after this long without it.
pub(crate) const RECOVERED_AFTER: Duration = Duration::from_secs(30);
/// Hooks, leases and liveness probes give up within this time, so an earlier problem did not end the process.
pub(crate) const LAST_MOMENTS: Duration = Duration::from_secs(90);
/// Requests that were under way fail for about this long before and after etcd's own errors.
pub(crate) const AFTERSHOCK: Duration = Duration::from_secs(5);

/// The likeness of two names, from 0 to 1, above which they are rarely unrelated services.
pub(crate) const ALIKE_NAMES: f32 = 0.6;
/// One last component that is absent is only missing. With this many, the installer more likely stopped.
pub(crate) const STOPPED_COMPONENTS: usize = 2;
/// Services missing in this many stages are what one member of an HA cluster shows.
pub(crate) const SCATTERED_STAGES: usize = 3;

/// Hooks and installers remove what they made for themselves within about this time.
pub(crate) const PASSING_OBJECT: Duration = Duration::from_secs(30);
/// A client that only probes for a permission asks once or twice, so a denial takes this many refusals.
pub(crate) const DENIED_TIMES: u64 = 3;
/// A controller sends a batch at once, so the refusals must also span this long.
pub(crate) const DENIED_FOR: Duration = Duration::from_secs(3);

/// The most that a baseline can hold. It is more than klog's clock can span, and keeps sums far from overflow.
pub(crate) const LONGEST_TIME: Duration = Duration::from_hours(366 * 24);

/// Objects have their times in whole seconds, so two of them can seem this far out of order.
pub(crate) const CLOCK_ERROR: Duration = Duration::from_secs(1);
/// An installer or a controller that waits for something goes on within this time of its being ready.
pub(crate) const REACTION: Duration = Duration::from_secs(10);
/// The workloads of one chart are created within this time, even in several namespaces.
pub(crate) const ONE_INSTALL: Duration = Duration::from_secs(3);
/// A baseline lists a phase of a startup from this length. A shorter one cannot explain a slow row.
pub(crate) const LONG_PHASE: Duration = Duration::from_secs(10);
/// Two restarts, which healthy pods have, cost 30 s of back-off. A startup is slow only from this delay.
pub(crate) const STARTUP_MARGIN: Duration = Duration::from_secs(35);
/// A container that ran this long before its first trouble was probably ready in between.
pub(crate) const LONG_RUN: Duration = Duration::from_secs(30);
/// Events expire after this time, so a later dump cannot show that a pod lost its readiness for a while.
pub(crate) const EVENTS_LAST: Duration = Duration::from_hours(1);
/// In a cluster of this age, too many pods have been replaced for a dump to show how it came up.
pub(crate) const OLD_CLUSTER: Duration = Duration::from_hours(6);
/// No installer does nothing for this long, so the bring-up was over.
pub(crate) const BRING_UP_PAUSE: Duration = Duration::from_mins(30);
/// Fewer startups than this cannot tell a slow host from one slow workload.
pub(crate) const PACE_SAMPLES: usize = 4;
