//! The types and severities of deviations, which a baseline's `severity` maps one to the other.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How much a deviation matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// Shown, and never a reason to fail.
    Info,
    /// Worth a look.
    Warning,
    /// The run differs from the baseline.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The ways in which a run can deviate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DeviationType {
    /// The apiserver did not come to serve.
    NeverServed,
    /// The log cannot show what the baseline asks.
    Incomplete,
    /// The process started again, or died after serving.
    Restart,
    /// Nothing after some stage happened.
    StoppedEarly,
    /// Something required never happened.
    Missing,
    /// Something was renamed, moved, reordered or upgraded.
    Changed,
    /// Something happened that the baseline does not list.
    Unexpected,
    /// Errors that the baseline does not know.
    Problem,
    /// A CRD group was announced more or less often.
    Count,
    /// A later stage came before an earlier one.
    Order,
    /// A stage took far longer than it did, or a deadline was missed.
    Slow,
    /// At the end, a workload or a node is not ready, or a Job or a release has failed.
    Unready,
    /// The run lacks a source that could show what the baseline asks.
    Unseen,
}

impl fmt::Display for DeviationType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
