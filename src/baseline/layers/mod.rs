//! Baselines that extend others.
//!
//! `file` reads a baseline with its layers, and `folder` reads several baselines. `combine` applies a layer, and
//! `apply_without` applies the layer's `without`. `subtract` and `derive_without` do the reverse: they work out
//! the layer that gives a wanted baseline. `into_parent` moves a change into an extended file.

mod apply_without;
pub(super) mod combine;
mod derive_without;
pub(super) mod file;
pub(super) mod folder;
pub(super) mod into_parent;
pub(super) mod subtract;
