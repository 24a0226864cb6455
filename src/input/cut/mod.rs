//! Decodes one text and cuts it into blocks, which are scanned in parallel.

pub(super) mod blocks;
mod json_export;
pub(super) mod lines;
mod lists;
mod table;
pub(super) mod text;
