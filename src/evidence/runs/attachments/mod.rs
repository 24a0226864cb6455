//! Finds the logs to which audit logs and dumps belong.

pub(super) mod batch;
pub(super) mod nearest;
