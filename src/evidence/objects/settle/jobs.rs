//! The health of Jobs and CronJobs. One that runs or has succeeded has none.

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use super::store::Stored;
use super::workloads::{Workloads, unready};
use crate::evidence::objects::health::{list, text};
use crate::evidence::objects::read::snapshot::{Snapshot, State, Workload};
use crate::evidence::objects::read::status::Job;
use crate::model::{Health, ObjectId, ObjectKind, Reason};

/// A Job often fails once or twice while what it needs is still coming up.
const USUAL_RETRIES: u32 = 2;
/// Three times what Helm waits for a hook by default.
const LONGEST_HOOK: SignedDuration = SignedDuration::from_mins(15);

impl<'a> Workloads<'a> {
    pub fn latest_job(&self, cron_job: &ObjectId) -> Option<(&'a ObjectId, &'a Snapshot)> {
        self.context.owned_by(cron_job).iter().rfind(|(id, _)| id.kind == ObjectKind::Job).copied()
    }

    /// A CronJob is reported in place of its Jobs. If no source has the CronJob, its latest Job is reported.
    pub fn is_left_to_cron_job(&self, id: &ObjectId, job: &Snapshot) -> bool {
        job.owner.as_ref().is_some_and(|owner| {
            self.context.store.0.contains_key(owner) || self.latest_job(owner).is_some_and(|(it, _)| it != id)
        })
    }

    /// A CronJob is as well as its last run. History limits and a time to live delete Jobs, so the
    /// CronJob's own status says how that run ended if its Job is gone.
    pub fn cron_job_health(&self, id: &ObjectId, stored: &Stored) -> Option<Health> {
        let json = stored.parsed();
        let (spec, status) = (&json["spec"], &json["status"]);
        let time = |name| text(&status[name]).parse::<Timestamp>().ok().filter(|_| stored.has_status());
        let (scheduled, succeeded) = (time("lastScheduleTime"), time("lastSuccessfulTime"));
        if let Some((job, snapshot)) = self.latest_job(id) {
            let is_last_run = snapshot.created.is_none() || snapshot.created >= scheduled;
            let health = self.job_health(job, snapshot);
            if is_last_run || (health.is_some() && succeeded < snapshot.created) {
                return health;
            }
        }
        // The controller may miss a success whose Job is deleted at once.
        let may_miss_success = spec["successfulJobsHistoryLimit"] == 0
            || spec["jobTemplate"]["spec"]["ttlSecondsAfterFinished"] == 0;
        let has_failed = succeeded? < scheduled? && list(&status["active"]).is_empty() && !may_miss_success;
        let reason =
            Reason::new("LastRunFailed", "its last Job ended without success, and no source has that Job");
        has_failed.then_some(Health::Failed { reason: Some(reason) })
    }

    pub fn job_health(&self, id: &ObjectId, snapshot: &Snapshot) -> Option<Health> {
        let State::Workload(Workload { job: Some(job), .. }) = &snapshot.state else { return None };
        let pods = self.context.pods(id);
        let last_failure =
            pods.iter().rev().filter(|(_, pod)| pod.has_ended).find_map(|(_, pod)| pod.obstacle.clone());
        let reason = match *job {
            Job::Failed(ref reason) => {
                let cause = last_failure.map(|cause| Reason::new(reason.code(), cause.to_string()));
                return Some(Health::Failed { reason: cause.or_else(|| Some(reason.clone())) });
            }
            Job::Running { failed_pods, is_hook } if !snapshot.is_status_unknown => {
                let running = pods.iter().copied().filter(|(_, pod)| !pod.has_ended).collect_vec();
                let blocked_pod =
                    self.pods_reason(id, &unready(&pods)).filter(|reason| reason.code() != "PodInitializing");
                let crashes =
                    || self.context.restarting(&running).filter(Health::is_broken)?.reason().cloned();
                let retries = || {
                    let message =
                        format!("{failed_pods} of its pods have failed{}", Reason::suffix(&last_failure));
                    (failed_pods > USUAL_RETRIES).then(|| Reason::new("Retrying", message))
                };
                let refused_pods = || self.refusal(id).filter(|_| pods.is_empty());
                let hanging_hook = || {
                    let hangs = is_hook && self.context.is_older(snapshot.created, LONGEST_HOOK);
                    hangs.then(|| Reason::new("StillRunning", "this Helm hook has not finished"))
                };
                blocked_pod.or_else(crashes).or_else(retries).or_else(refused_pods).or_else(hanging_hook)?
            }
            Job::Running { .. } | Job::Idle => return None,
        };
        Some(Health::Unready { ready: 0, desired: 1, reason: Some(reason) })
    }
}
