//! Baselines: what a bring-up should look like, learned from runs and kept as YAML.
//!
//! `format` is the file's shape, and `text` reads, writes and edits it. `layers` lets one extend others.
//! `learn` makes one from runs, and `stock` has those built in.

mod format;
mod layers;
mod learn;
pub(crate) mod stock;
mod text;

pub(crate) use format::attributes::{Attributes, image_changes, is_as_expected};
pub use format::baseline::Baseline;
pub(crate) use format::document::Document;
pub(crate) use format::inventory::{Entry, Stage};
pub(crate) use format::names::Names;
pub(crate) use format::objects::{Expected, Objects};
pub(crate) use format::pattern::{SubjectIndex, is_pattern, matches};
pub(crate) use format::selector::{Deadline, KnownProblem, Selector, Waiver};
pub(crate) use layers::carry::carry;
pub(crate) use layers::combine::combine;
pub(crate) use layers::file::BaselineFile;
pub(crate) use layers::shelf::read_all;
pub(crate) use learn::faults::lasts_to_the_end;
pub(crate) use learn::generated::{generalise, shared_patterns};
pub use learn::learner::{LearnOptions, Learned};
pub(crate) use learn::learner::{learn, scope_to_learn};
pub(crate) use learn::stages::{stage_name, stage_of_each_group};
pub(crate) use text::yaml::{Layer, looks_like_baseline};
