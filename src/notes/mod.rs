//! Release notes: what changed between two sides, for the people who use a cluster.
//!
//! [`sides`] makes a baseline of each side. Each finding between the two becomes a [`Difference`]. [`schema`]
//! says whether a CRD's change is breaking, [`access`] and [`grants`] say whether a change affects security, and
//! [`components`] says how each component's version changed.

mod access;
mod components;
mod difference;
mod grants;
mod release_notes;
mod schema;
mod sides;

pub(crate) use access::Access;
pub(crate) use components::{ComponentChange, VersionStep};
pub(crate) use difference::{Difference, Effect};
pub(crate) use grants::{Grant, GrantState, Granted};
pub(crate) use release_notes::{NotesOptions, ReleaseNotes, Upgrade};
pub(crate) use schema::{FieldEffect, Keyword, SchemaChange};
