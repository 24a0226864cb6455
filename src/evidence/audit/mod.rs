//! The audit log. `forms` reads each form of event as a `Request`; `trail` folds those into each
//! object's `life` and the `refusals`; `replay` and `milestones` settle what came of them.

mod bodies;
mod forms;
mod life;
pub(super) mod milestones;
mod moments;
mod refusals;
mod refuser;
pub(super) mod replay;
mod request;
pub(super) mod spot;
pub(super) mod trail;
