//! One object to what is kept of it. `body` names the fields that derived objects are made from, and `snapshot`
//! keeps those, with the text from which the settings are read.

pub(crate) mod body;
mod definition;
pub(crate) mod flags;
pub(crate) mod helm;
pub(crate) mod kinds;
pub(crate) mod pod;
mod schema;
pub(crate) mod snapshot;
pub(crate) mod status;
