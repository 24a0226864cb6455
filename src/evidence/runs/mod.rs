//! Which streams are an apiserver's, and which sources are one run.
//!
//! `gather` reads the arguments. `logs` finds each apiserver's history in the texts, and `beside` finds
//! the logs to which audit logs and dumps belong. `grouping` joins a cluster's members, as `--merge` says
//! or as `membership` finds them, and `naming` names such a cluster. `harvest` makes the runs, alone or as a
//! `cluster`. `skipped` and `folders` say which files and folders were left out.

mod beside;
mod cluster;
mod folders;
mod found;
pub(super) mod gather;
mod grouping;
pub(super) mod harvest;
pub(super) mod identity;
pub(super) mod intake;
mod logs;
mod membership;
mod naming;
pub(super) mod options;
pub(super) mod skipped;
