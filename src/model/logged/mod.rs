//! What the apiserver's log tells: milestones, problems and process starts.

pub(crate) mod apiservers;
pub(crate) mod diagnosis;
pub(crate) mod milestone;
pub(crate) mod problem;
pub(crate) mod sighting;
pub(crate) mod standing;
pub(crate) mod start;
pub(crate) mod wall_clock;
