//! What the words in phases, reasons and condition types mean. Each list is separated by spaces.

use itertools::Itertools;

use super::signal::Meaning;
use crate::kubernetes::is_among;

/// Words that name a fault even as the type of a condition, as in `FetchFailed`.
const FAULTS: &str = "aborted broken conflicted crashed dangling degraded denied err error errored errors fail failed \
    failing failure failures fatal faulted invalid misconfigured noncompliant orphan orphaned rejected \
    stalled stuck unavailable unhealthy unreachable unready unrecoverable unschedulable unsuccessful";
/// Words that name a fault only in a phase or a reason. A type such as `InstallPlanMissing` is often harmless.
const FAULTS_IN_REASONS: &str = "backoff cannot conflict crash critical disconnected exceeded exception expired \
    forbidden insufficient lost missing offline red refused timed timeout unable unauthorized warning";
const WAITING: &str = "awaiting bootstrapping configuring creating deploying initialising initializing \
    installing pending progressing provisioning reconciling restarting retrying starting stopping updating \
    upgrading waiting";
const IDLE: &str = "disabled halted hibernated hibernating hibernation ignored inactive paused skipped \
    stopped superseded suspended unmanaged";
const GOOD: &str = "accepted active admitted applied attached available bound complete completed compliant \
    configured connected created deployed done established finished found green health healthy initialized \
    installed ok online passed programmed provisioned reachable ready reconciled running succeeded success \
    successful successfully synced synchronized valid validated verified";

/// The lower-case words of `ReconcileError`, `CREATE_FAILED`, `TLSReady` or `Cluster in healthy state`.
pub(super) struct Words(Vec<String>);

impl Words {
    pub fn new(text: &str) -> Self {
        let mut spaced = String::new();
        for (before, letter, after) in [' '].into_iter().chain(text.chars()).chain([' ']).tuple_windows() {
            if letter.is_uppercase() && (!before.is_uppercase() || after.is_lowercase()) {
                spaced.push(' ');
            }
            spaced.push(if letter.is_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
        }
        Self(spaced.split_whitespace().map(str::to_owned).collect())
    }

    pub fn has(&self, list: &str) -> bool {
        self.0.iter().any(|word| is_among(word, list))
    }

    pub fn ends_with(&self, list: &str) -> bool {
        self.0.last().is_some_and(|word| is_among(word, list))
    }

    /// Whether a condition of this type is true when something is wrong: `Degraded`, `NotReady`.
    pub fn names_fault(&self) -> bool {
        let is_about_faults = self.has("on tolerant tolerance policy detection recovery");
        self.has(FAULTS) && !self.is_negated() && !self.ends_with(GOOD) && !is_about_faults
            || self.has("not partially") && self.ends_with("ready available healthy found synced")
    }

    /// The meaning of a phase or a reason. The worst word decides, so `CompletedWithErrors` is bad.
    pub fn meaning(&self) -> Meaning {
        if self.has("not non") && self.ends_with("found valid compliant healthy") {
            Meaning::Bad
        } else if self.has("not partially") && self.ends_with("ready available") {
            Meaning::Waiting
        } else if self.is_negated() {
            Meaning::Unknown
        } else if self.has(FAULTS) || self.has(FAULTS_IN_REASONS) {
            Meaning::Bad
        } else if self.has(IDLE) {
            Meaning::Idle
        } else if self.has(WAITING) && !self.ends_with(GOOD) {
            Meaning::Waiting
        } else if self.has(GOOD) {
            Meaning::Good
        } else {
            Meaning::Unknown
        }
    }

    /// As `AllReplicasAvailable` does.
    pub fn ends_with_good_word(&self) -> bool {
        self.meaning() == Meaning::Good && self.ends_with(GOOD)
    }

    fn is_negated(&self) -> bool {
        self.has("no not non without")
    }
}
