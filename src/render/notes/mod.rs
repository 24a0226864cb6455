//! Release notes as Markdown, in the manner of Keep a Changelog.

mod bullet;
mod changelog;
mod consequences;
mod edit;
mod page;
mod schemas;
mod security;
mod settings;
mod updates;

pub(crate) use changelog::prepend;
pub(crate) use page::{NotesStyle, notes};
