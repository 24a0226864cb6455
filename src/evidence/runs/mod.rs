//! Finds which texts are an apiserver's log, and which sources belong to one run.
//!
//! `gather` reads the arguments. `logs` finds each apiserver's history in the texts, and `attachments` finds
//! the logs to which audit logs and dumps belong. `grouping` joins a cluster's members, as `--merge` says
//! or as `membership` finds them, and `naming` names such a cluster. `sources` hands each group to `assembly`,
//! which makes the run; `cluster` merges its members' logs. `skipped` and `folders` report what was left out.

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
