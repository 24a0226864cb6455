//! A run as `parse --format json` prints it. These fields are promised to users, whatever `Run` holds.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::{Deletion, Denial, Evidence, Milestone, Object, Problem, Run, SlowRequests, WallClock, seconds};

/// One cluster's bring-up. Times are seconds since its first record.
#[derive(Serialize, JsonSchema)]
#[serde(rename = "Run")]
pub(crate) struct RunJson<'a> {
    /// The file or folder, and the pod where that holds several.
    name: &'a str,
    /// The kinds of source that the run was read from.
    evidence: &'a [Evidence],
    /// The Kubernetes version, if a source gives it.
    version: Option<&'a str>,
    /// How many process starts the log shows.
    starts: usize,
    /// Whether the log begins with a start.
    from_start: bool,
    /// The clock time from which all other times count, if any record has a time.
    began: Option<WallClock>,
    /// The time of the last record.
    #[serde(serialize_with = "seconds")]
    #[schemars(with = "f64")]
    end: Duration,
    /// In the order in which they first happened.
    milestones: &'a [Milestone],
    /// What exists at the end, by kind and subject.
    objects: &'a [Object],
    /// What is installed, with its settings as `attributes`.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    settings: &'a [Object],
    /// What was created and deleted again.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    deletions: &'a [Deletion],
    /// The refused requests that were never allowed afterwards. The repeated ones are problems too.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    denials: &'a [Denial],
    /// One for each cause, in the order in which they began.
    problems: &'a [Problem],
    /// The requests that were traced for being slow.
    slow_requests: &'a SlowRequests,
    /// The feature gates that the log says were set, as `Name=false`. It names only GA and deprecated gates.
    feature_gates: &'a [String],
    /// What was left out or merged while reading.
    notes: &'a [String],
}

impl Serialize for Run {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = RunJson {
            name: &self.name,
            evidence: &self.evidence,
            version: self.version.as_deref(),
            starts: self.starts,
            from_start: self.from_start,
            began: self.began,
            end: self.end,
            milestones: &self.milestones,
            objects: &self.objects,
            settings: &self.settings,
            deletions: &self.deletions,
            denials: &self.denials,
            problems: &self.problems,
            slow_requests: &self.slow_requests,
            feature_gates: &self.feature_gates,
            notes: &self.notes,
        };
        json.serialize(serializer)
    }
}
