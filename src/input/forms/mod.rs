//! The syntax of each thing that a line can be or be wrapped in, a file for each.

pub(super) mod audit;
pub(super) mod bare;
pub(super) mod clean;
pub(super) mod client;
pub(super) mod columns;
pub(super) mod cri;
pub(super) mod docker;
pub(super) mod dump;
pub(super) mod fields;
pub(super) mod journal;
pub(super) mod json;
mod keys;
pub(super) mod klog;
pub(super) mod logfmt;
pub(super) mod logrus;
pub(super) mod prefix;
pub(super) mod role;
pub(super) mod section;
pub(super) mod structured;
