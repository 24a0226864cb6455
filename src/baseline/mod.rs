//! Baselines: what a bring-up should look like, learned from runs and kept as YAML.
//!
//! `format` is the file's shape, and `text` reads, writes and edits it. `layers` lets one extend others.
//! `stock` has those that are built in.

mod format;
mod layers;
pub(crate) mod stock;
mod text;

pub use format::baseline::Baseline;
pub(crate) use format::document::Document;
pub(crate) use format::inventory::Entry;
pub(crate) use format::names::Names;
pub(crate) use format::selector::{Deadline, KnownProblem, Waiver};
pub(crate) use format::stage::Stage;
pub(crate) use layers::combine::combine;
pub(crate) use layers::file::BaselineFile;
pub(crate) use layers::folder::read_all;
pub(crate) use layers::into_parent::apply_to_parent;
pub(crate) use text::yaml::{Layer, ensure_readable_size, looks_like_baseline};
