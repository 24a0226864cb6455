//! The ways in which a run can deviate, as values.

pub(super) mod finding;
pub(super) mod not_checked;
pub(super) mod object_change;
pub(super) mod outage;
pub(super) mod severity;
pub(super) mod topic;
