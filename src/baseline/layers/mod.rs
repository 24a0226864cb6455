//! Baselines that extend others. `file` reads a baseline with its layers, and `folder` reads several baselines.
//! `combine` applies a layer, and `removal` applies its `without`. `subtract` and `lacking` do the reverse:
//! they work out the layer that gives a wanted baseline. `carry` moves a change into an extended file.

pub(super) mod carry;
pub(super) mod combine;
pub(super) mod file;
pub(super) mod folder;
mod lacking;
mod removal;
pub(super) mod subtract;
