//! One object to the little that is kept of it. `body` names every field that is read, so that data
//! and environment values cannot reach anything.

pub(crate) mod body;
mod definition;
pub(crate) mod flags;
pub(crate) mod helm;
mod image;
pub(crate) mod resource;
mod schema;
pub(crate) mod snapshot;
pub(crate) mod status;
