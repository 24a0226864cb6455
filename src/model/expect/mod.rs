//! What is expected of objects, and the two operations on that.
//!
//! One run is the narrowest expectation: exactly what it has. `join` widens two expectations to one that
//! admits both, so learning is a fold. `ObjectDiff` lists where one expectation does not admit another, for
//! every command that tells of changes. `leaf` has these for one field, `object` for one object, and `set`
//! for all objects of a run or a baseline.

pub(super) mod diff;
pub(crate) mod generated;
#[cfg(test)]
mod laws;
pub(super) mod leaf;
pub(super) mod object;
pub(crate) mod pattern;
pub(super) mod set;
