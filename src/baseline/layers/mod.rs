//! Baselines that extend others. `file` reads a baseline with its layers, and `folder` reads several baselines.
//! `combine` applies a layer, and `removal` applies its `without`. `subtract` and `lacking` do the reverse:
//! they work out the layer that gives a wanted baseline. `carry` moves a change into an extended file.

mod apply_without;
pub(super) mod combine;
mod derive_without;
pub(super) mod file;
pub(super) mod folder;
pub(super) mod into_parent;
pub(super) mod subtract;
