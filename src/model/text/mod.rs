//! How values are written: in messages, in baselines and in JSON.

pub(crate) mod checksum;
pub(crate) mod seconds;
pub(crate) mod values;
pub(crate) mod words;
