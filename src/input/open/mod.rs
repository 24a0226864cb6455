//! Opens folders, compressed files and archives, down to the texts in them.

pub(super) mod container;
mod counter;
pub(super) mod exclusion;
pub(super) mod failure;
mod format;
pub(super) mod growing;
mod gzip;
pub(super) mod listing;
mod zip;
