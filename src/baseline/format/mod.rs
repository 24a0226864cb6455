//! The shape of a baseline file.

pub(super) mod baseline;
mod coverage;
pub(super) mod document;
mod fields;
pub(super) mod inventory;
mod keyed;
pub(super) mod names;
pub(super) mod object_sections;
pub(super) mod origins;
pub(super) mod selector;
pub(super) mod stage;
mod titles;
pub(super) mod validate;
pub(super) mod without;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
