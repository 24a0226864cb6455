//! Decides which files are apiserver logs, and which logs, audit logs and dumps make one run.
//!
//! `gather` reads the arguments, and `intake` sorts the files into logs and attachments (audit logs and dumps).
//! `logs` joins each apiserver's files into a history, with the help of `path_info`. `attachments` finds the
//! logs to which each attachment belongs.
//!
//! `grouping` joins a cluster's members, as `--merge` says or as `membership` finds them, and `naming` names
//! such a cluster. `sources` hands each group to `assembly`, which makes the run, and `cluster` merges the
//! members' logs. `skipped` and `folders` report what was left out.

mod assembly;
mod attachments;
mod cluster;
mod folders;
mod found;
pub(super) mod gather;
mod grouping;
pub(super) mod intake;
mod logs;
mod membership;
mod naming;
pub(super) mod options;
pub(super) mod path_info;
pub(super) mod skipped;
pub(super) mod sources;
