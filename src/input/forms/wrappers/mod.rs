//! What container runtimes, terminals and collecting tools put around the lines of a log.

pub(crate) mod clean;
pub(crate) mod cri;
pub(crate) mod docker;
pub(crate) mod journal;
pub(crate) mod prefix;
pub(crate) mod section;
pub(crate) mod timestamps;
