//! Finds the logs to which each attachment belongs. An attachment is an audit log or a dump.
//!
//! `batch` groups the attachments of one cluster, and `nearest` assigns each group to logs.

pub(super) mod batch;
pub(super) mod nearest;
