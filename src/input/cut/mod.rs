//! Decodes one text and cuts it into blocks, which are scanned in parallel.

pub(super) mod blocks;
mod document;
pub(super) mod lines;
mod table;
pub(super) mod text;
mod values;
