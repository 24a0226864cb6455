//! What changed between two sides, as the people who use a cluster see it.
//!
//! `sides` makes a baseline of each side that is fit. Each finding between the two becomes a `difference`,
//! with its `schema`'s fields, and `components` sums them up.

mod components;
mod difference;
mod release_notes;
mod schema;
mod sides;

pub(crate) use components::{ComponentChange, Step};
pub(crate) use difference::{Difference, Effect};
pub(crate) use release_notes::{NotesOptions, ReleaseNotes, Upgrade};
pub(crate) use schema::{FieldEffect, SchemaChange};
