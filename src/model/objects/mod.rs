//! What audit logs and dumps add to a run: the objects that exist at its end, and what was refused.

pub(super) mod attribute;
pub(super) mod denial;
pub(super) mod health;
pub(super) mod object;
pub(super) mod sight;
