//! Baselines: what a bring-up should look like, learned from runs and kept as YAML.
//!
//! `format` is the file's shape and `yaml` reads and writes it. `learn` makes one from runs, and
//! `stock` has those built in. `outline` and `edit` work on a file's text, to keep what people wrote.

mod edit;
mod fitness;
mod format;
mod inventory;
mod learn;
mod outline;
mod pattern;
mod selector;
mod severity;
mod stages;
pub(crate) mod stock;
mod values;
mod yaml;

pub(crate) use edit::rewrite;
pub(crate) use fitness::ensure_fit;
pub use format::{Baseline, Scope};
pub(crate) use inventory::{Entry, Inventory, Stage};
pub(crate) use learn::ENOUGH_RUNS;
pub use learn::{LearnOptions, Learned, learn};
pub(crate) use outline::Lines;
pub(crate) use pattern::{generalise, is_pattern, matches};
pub(crate) use selector::{KnownProblem, Topic, Waiver};
pub use severity::{DeviationType, Severity};
pub(crate) use stages::{BOUNDARY, homes, stage_name};
pub(crate) use values::{Count, Takes, parse_duration};
pub(crate) use yaml::{BaselineFile, looks_like_baseline};
