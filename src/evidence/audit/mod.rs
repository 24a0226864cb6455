//! The audit log. `forms` reads each form of event as a `Request`. A `summary` collects each object's
//! `history` and the `refusals`, from which `replay` and `milestones` work out the cluster's last state.

mod bodies;
mod deletions;
mod forms;
mod history;
pub(super) mod milestones;
mod moments;
pub(super) mod position;
mod refusals;
mod refuser;
pub(super) mod replay;
mod request;
mod selector;
pub(super) mod summary;
