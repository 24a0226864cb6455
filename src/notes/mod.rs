//! What changed between two sides, as the people who use a cluster see it.
//!
//! [`sides`] makes a baseline of each side that is fit. Each finding between the two becomes a [`Difference`].
//! [`schema`] says whether a CRD's change is breaking, [`access`] and [`grants`] say whether a change bears on
//! security, and [`components`] says what became of each component.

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
