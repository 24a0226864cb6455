//! What audit logs and dumps add to a run: the objects that exist at its end, and what was refused.

pub(super) mod conditions;
pub(super) mod coverage;
pub(super) mod damage;
pub(super) mod denial;
pub(super) mod field;
pub(super) mod health;
pub(super) mod id;
pub(super) mod links;
pub(super) mod object;
pub(super) mod path;
pub(super) mod rights;
pub(super) mod value;
